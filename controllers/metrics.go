package controllers

import (
	"context"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"github.com/fluxcd/pkg/runtime/controller"
	fluxmetrics "github.com/fluxcd/pkg/runtime/metrics"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/input/load"
)

// The stages of a reconciliation, as the metrics call them.
const (
	stageQueue   = "queue"
	stageFetch   = "fetch"
	stageLoad    = "load"
	stageRender  = "render"
	stagePack    = "pack"
	stagePublish = "publish"
)

// metrics holds Flux's standard metrics and the controller's own.
type metrics struct {
	flux      controller.Metrics
	renders   *prometheus.CounterVec
	downloads prometheus.Counter
	stages    *prometheus.HistogramVec
	// These have a series only for a PatchSet that needs attention.
	notReady, warnings, lost *prometheus.GaugeVec
}

func newMetrics(manager ctrl.Manager, registry prometheus.Registerer, cache *load.Cache) *metrics {
	recorder := fluxmetrics.NewRecorder()
	gauge := func(name, help string, labels ...string) *prometheus.GaugeVec {
		return prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, append([]string{"namespace", "name"}, labels...))
	}
	m := &metrics{
		flux: controller.NewMetrics(manager, recorder, v1alpha1.Finalizer),
		renders: prometheus.NewCounterVec(
			prometheus.CounterOpts{Name: "patchset_renders_total", Help: "Renders, by whether they succeeded."}, []string{"result"}),
		downloads: prometheus.NewCounter(prometheus.CounterOpts{Name: "patchset_downloads_total", Help: "Downloads of sources."}),
		stages: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "patchset_stage_duration_seconds", Help: "Time spent, by stage.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 11),
		}, []string{"stage"}),
		notReady: gauge("patchset_not_ready", "1 for a PatchSet that has Ready=False, with the reason.", "reason"),
		warnings: gauge("patchset_warnings", "The entries in a PatchSet's status.warnings, if any."),
		lost:     gauge("patchset_artifact_lost", "1 for a PatchSet whose last good artifact has no file."),
	}
	cacheSize := prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "patchset_cache_bytes", Help: "Estimated size of the cache of parsed sources."},
		func() float64 { return float64(cache.Size()) })
	registry.MustRegister(append(recorder.Collectors(), m.renders, m.downloads, m.stages, m.notReady, m.warnings, m.lost, cacheSize)...)
	return m
}

func (m *metrics) observe(ctx context.Context, patchSet *v1alpha1.PatchSet, start time.Time) {
	m.flux.RecordDuration(ctx, patchSet, start)
	m.flux.RecordReadiness(ctx, patchSet)
	m.flux.RecordSuspend(ctx, patchSet, patchSet.Spec.Suspend)
	name := client.ObjectKeyFromObject(patchSet)
	if m.forget(name); !controllerutil.ContainsFinalizer(patchSet, v1alpha1.Finalizer) {
		return
	}
	if conditions.IsFalse(patchSet, meta.ReadyCondition) {
		m.notReady.WithLabelValues(name.Namespace, name.Name, conditions.GetReason(patchSet, meta.ReadyCondition)).Set(1)
	}
	if count := len(patchSet.Status.Warnings); count > 0 {
		m.warnings.WithLabelValues(name.Namespace, name.Name).Set(float64(count))
	}
	if conditions.Has(patchSet, v1alpha1.ArtifactLostCondition) {
		m.lost.WithLabelValues(name.Namespace, name.Name).Set(1)
	}
}

func (m *metrics) forget(name types.NamespacedName) {
	for _, gauge := range []*prometheus.GaugeVec{m.notReady, m.warnings, m.lost} {
		gauge.DeletePartialMatch(prometheus.Labels{"namespace": name.Namespace, "name": name.Name})
	}
}

func (m *metrics) time(stage string, start time.Time) {
	m.stages.WithLabelValues(stage).Observe(time.Since(start).Seconds())
}

func (m *metrics) observeRun(start time.Time, loadTime time.Duration) {
	m.stages.WithLabelValues(stageLoad).Observe(loadTime.Seconds())
	m.time(stageRender, start.Add(loadTime))
}

func (m *metrics) countRender(err error) {
	result := "success"
	if err != nil {
		result = "failure"
	}
	m.renders.WithLabelValues(result).Inc()
}
