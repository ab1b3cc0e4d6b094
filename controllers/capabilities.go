package controllers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/input/temporary"
)

// The bounds on status.charts.
const (
	mostCharts      = 200
	mostOwnCRDs     = 1000
	mostAnswerBytes = 2048
)

// errHiddenTooMuch ends an attempt in which a chart did not see a CRD that turned out not to be its own.
var errHiddenTooMuch = errors.New("a CRD was hidden from a chart that does not make it")

// clusterView is what one reconciliation tells its charts about the cluster. It looks nothing up until that is needed.
type clusterView struct {
	consumers func() ([]consumer, error)
	served    func() (*servedAPIs, error)
	// applied returns the CRDs that the consumers have applied.
	applied func() ([]string, error)
	// hidden has the CRDs that each release's own templates made, by its name. If a chart saw them, one that makes a CRD
	// only while that is absent would remove it again.
	hidden map[string][]string
}

func (r *reconciliation) newClusterView(ctx context.Context) *clusterView {
	view := &clusterView{hidden: map[string][]string{}}
	for _, chart := range r.patchSet.Status.Charts {
		if chart.Discovered {
			view.hidden[chart.Release] = chart.OwnCRDs
		}
	}
	view.consumers = sync.OnceValues(func() ([]consumer, error) {
		r.discoverer.subscribe(client.ObjectKeyFromObject(r.patchSet))
		return r.consumers(ctx, r.patchSet)
	})
	view.served = sync.OnceValues(func() (*servedAPIs, error) {
		consumers, err := view.consumers()
		if err != nil || slices.ContainsFunc(consumers, func(each consumer) bool { return each.isRemote }) {
			return nil, err
		}
		return r.discoverer.get(ctx)
	})
	view.applied = sync.OnceValues(func() ([]string, error) {
		consumers, _ := view.consumers() // served has reported the error
		crds, err := r.listCRDs(ctx)
		return crds.appliedBy(consumers), err
	})
	return view
}

func (c clusterCRDs) appliedBy(consumers []consumer) (names []string) {
	prefix := kustomizev1.GroupVersion.Group
	for _, ofGroup := range c {
		for _, crd := range ofGroup {
			applier := types.NamespacedName{Namespace: crd.Labels[prefix+"/namespace"], Name: crd.Labels[prefix+"/name"]}
			if slices.ContainsFunc(consumers, func(each consumer) bool { return each.name == applier }) {
				names = append(names, crd.Name)
			}
		}
	}
	return names
}

// discover is a load.Discoverer. Only HelmReleases, which hide nothing, call it concurrently.
func (v *clusterView) discover(_ context.Context, release string) (plan.Capabilities, error) {
	served, err := v.served()
	// Without a record, as after an upgrade of the controller, any CRD that came from this PatchSet may be the chart's.
	if _, isRecorded := v.hidden[release]; served != nil && release != "" && !isRecorded {
		v.hidden[release], err = v.applied()
	}
	if err != nil {
		return plan.Capabilities{}, temporary.Mark(retry(v1alpha1.FetchFailedReason, "discovering the cluster's version and APIs: %w", err))
	}
	if served == nil {
		return plan.Capabilities{}, nil
	}
	return plan.Capabilities{KubeVersion: served.kubeVersion, APIs: sets.List(served.without(v.hidden[release]))}, nil
}

// record returns the status of the charts of an attempt. The error says that the attempt must be repeated.
func (v *clusterView) record(runs []plan.ChartRun) (charts []v1alpha1.ChartStatus, err error) {
	templated := map[string][]string{}
	for _, run := range runs {
		templated[run.Release] = append(templated[run.Release], run.TemplatedCRDs...)
	}
	for _, run := range runs {
		hidden := v.hidden[run.Release]
		isForeign := func(crd string) bool { return !slices.Contains(templated[run.Release], crd) }
		if run.Discovered && slices.ContainsFunc(hidden, isForeign) {
			v.hidden[run.Release], err = slices.DeleteFunc(slices.Clone(hidden), isForeign), errHiddenTooMuch
		}
		if run.Discovered {
			run.OwnCRDs = v.ownCRDs(templated[run.Release], hidden)
		}
		if len(fmt.Sprint(run.APIVersions)) > mostAnswerBytes {
			run.APIVersions, run.ReadsAllAPIs = nil, true
		}
		charts = append(charts, run.ChartStatus)
	}
	if len(charts) > mostCharts {
		last := &charts[mostCharts-1] // it stands for the rest
		last.Discovered = slices.ContainsFunc(charts, func(chart v1alpha1.ChartStatus) bool { return chart.Discovered })
		last.ReadsAllAPIs, charts = true, charts[:mostCharts]
	}
	return charts, err
}

// ownCRDs leaves out the templated CRDs that the cluster had from elsewhere. Those go on counting, so that no answer changes.
func (v *clusterView) ownCRDs(templated, hidden []string) []string {
	served, _ := v.served() // the chart has used it
	own := sets.New(templated...)
	for _, each := range served.kinds {
		if own.Has(each.crd) && !slices.Contains(hidden, each.crd) {
			own.Delete(each.crd)
		}
	}
	return sets.List(own)[:min(mostOwnCRDs, len(own))]
}

// checkAnswers returns an error if a chart asked for a kind of an API whose server is down, and has never been heard from.
func (v *clusterView) checkAnswers(charts []v1alpha1.ChartStatus) error {
	for _, chart := range charts {
		if !chart.Discovered {
			continue
		}
		served, _ := v.served() // the chart has used it
		for _, api := range served.unlisted {
			isKindOfIt := func(asked string) bool { return path.Dir(asked) == api && !chart.APIVersions[asked] }
			if chart.ReadsAllAPIs || slices.ContainsFunc(slices.Collect(maps.Keys(chart.APIVersions)), isKindOfIt) {
				return retry(v1alpha1.FetchFailedReason, "the chart of %s asks about the kinds of %s, whose API server does not answer; "+
					"repair that, or state helm.kubeVersion and helm.apiVersions", chart.Release, api)
			}
		}
	}
	return nil
}

// answers returns a text that changes with what the cluster would tell these charts.
func (v *clusterView) answers(charts []v1alpha1.ChartStatus) string {
	if len(charts) == 0 {
		return ""
	}
	consumers, err := v.consumers()
	text := fmt.Sprintln(slices.ContainsFunc(consumers, func(each consumer) bool { return each.isRemote }), err)
	for _, each := range consumers {
		text += string(each.postRendererPatches)
	}
	if !slices.ContainsFunc(charts, func(chart v1alpha1.ChartStatus) bool { return chart.Discovered }) {
		return text
	}
	served, err := v.served()
	if served == nil {
		return fmt.Sprint(text, err)
	}
	all, used := served.without(nil), sets.New[string]()
	for _, chart := range charts {
		if chart.Discovered && chart.ReadsAllAPIs {
			return fmt.Sprint(text, served.kubeVersion, sets.List(all))
		}
		for api := range chart.APIVersions {
			if chart.Discovered && all.Has(api) {
				used.Insert(api)
			}
		}
	}
	return fmt.Sprint(text, served.kubeVersion, sets.List(used))
}
