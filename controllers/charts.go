package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/temporary"
)

// errChartPending is for a chart that source-controller has not yet tried to fetch. That is no failure.
var errChartPending = errors.New("source-controller has not fetched its chart yet")

// resolveChart has source-controller fetch a HelmRelease's chart, before the HelmRelease itself exists.
func (f *renderFetcher) resolveChart(ctx context.Context, of *release.Release) (load.ChartSource, error) {
	key, kind, err := f.chartSourceOf(ctx, of)
	var found input
	if err == nil {
		found, err = f.chartInput(ctx, key)
	}
	if problem, isFailure := errors.AsType[*failure](err); err != nil && (!isFailure || !problem.stalled) {
		return load.ChartSource{}, temporary.Mark(err)
	}
	return load.ChartSource{Source: f.onDemand(found, cmp.Or(of.ChartTemplate().Get("chart").Value(), of.ChartSource().Name)), Kind: kind}, err
}

// chartSourceOf returns the source whose artifact is the chart, which it creates if need be, and the kind of source behind that.
func (f *renderFetcher) chartSourceOf(ctx context.Context, of *release.Release) (key source.Key, kind string, err error) {
	id, spec := of.ChartSource(), of.ChartTemplate()
	if chart := of.Input.Find(id); chart != nil && id.Kind == sourcev1.HelmChartKind {
		if spec, err = specOf(chart); err != nil {
			return key, "", err
		}
		id = release.SourceID(spec.Get("sourceRef"), chart.Namespace)
	}
	key, err = f.reachable(ctx, id, of.Input.Find(id))
	if err != nil || spec == nil {
		return key, id.Kind, err
	}
	// A HelmChart can name only a source of its own namespace.
	spec = spec.With("sourceRef", node.StringMap(map[string]string{"kind": key.Kind, "name": key.Name})).
		With("interval", cmp.Or(spec.Get("interval"), of.Spec.Get("interval"), node.NewString(v1alpha1.DefaultInterval.String())))
	key, err = f.ensureSource(ctx, sourcev1.HelmChartKind, key.Namespace, spec)
	return key, id.Kind, err
}

func specOf(object *manifest.Object) (*node.Node, error) {
	root, err := object.Root(limit.NewUsage())
	return root.Get("spec"), err
}

// reachable returns a source that source-controller has now: the named one, or a copy if that is only in the input.
func (f *renderFetcher) reachable(ctx context.Context, id manifest.ID, inInput *manifest.Object) (source.Key, error) {
	patchSet := f.inputs.patchSet
	key := source.Key{Kind: id.Kind, Namespace: cmp.Or(id.Namespace, patchSet.Namespace), Name: id.Name}
	switch {
	case fluxSources()[id.Kind] == nil && id.Kind != sourcev1.HelmRepositoryKind:
		return key, stall(v1alpha1.RenderFailedReason, "a chart cannot come from a %s", id.Kind)
	case inInput == nil || id.Kind == sourcev1.ExternalArtifactKind:
		return key, f.checkNamespace(patchSet, key)
	}
	spec, err := specOf(inInput)
	if err == nil {
		err = f.checkMayCopy(ctx, inInput, spec)
	}
	if err != nil {
		return key, err
	}
	return f.ensureSource(ctx, id.Kind, patchSet.Namespace, spec)
}

// chartInput returns the artifact of a chart's source, and notes that the PatchSet depends on it.
func (f *renderFetcher) chartInput(ctx context.Context, key source.Key) (input, error) {
	f.state.charts.watch(key) // before it is read, so that no change is missed
	object := fluxSources()[key.Kind]
	if object == nil {
		return input{}, stall(v1alpha1.RenderFailedReason, "chartRef cannot name a %s", key.Kind)
	}
	err := f.cached.Get(ctx, objectKey(key), object)
	f.lock.Lock()
	defer f.lock.Unlock()
	f.charts[key] = chartInputOf(key, object)
	switch {
	case isGone(err) && !f.owned[key]:
		return input{}, retry(v1alpha1.SourceNotFoundReason, "the source %s was not found; create it, or add it to the input", key)
	case err != nil && !isGone(err):
		return input{}, retry(v1alpha1.FetchFailedReason, "reading %s: %w", key, err)
	case object.GetArtifact() != nil:
		return f.charts[key], nil
	case conditions.IsFalse(object, meta.ReadyCondition) && conditions.GetReason(object, meta.ReadyCondition) != noSourceArtifact:
		return input{}, retry(v1alpha1.SourceNotReadyReason, "its chart cannot be fetched: %s: %s", key, conditions.GetMessage(object, meta.ReadyCondition))
	}
	return input{}, f.pending(ctx, object)
}

// noSourceArtifact is the reason of a HelmChart whose own source has no artifact.
const noSourceArtifact = "NoSourceArtifact"

// pending tells a HelmChart that waits for its source from one whose source fails.
func (f *renderFetcher) pending(ctx context.Context, object fluxSource) error {
	chart, isChart := object.(*sourcev1.HelmChart)
	if !isChart || chart.Name == "" {
		return errChartPending
	}
	key := source.Key{Kind: chart.Spec.SourceRef.Kind, Namespace: chart.Namespace, Name: chart.Spec.SourceRef.Name}
	behind := ownedKinds()[key.Kind]
	if behind == nil || f.cached.Get(ctx, objectKey(key), behind) != nil || !conditions.IsFalse(behind, meta.ReadyCondition) {
		return errChartPending
	}
	return retry(v1alpha1.SourceNotReadyReason, "its chart cannot be fetched: %s: %s", key, conditions.GetMessage(behind, meta.ReadyCondition))
}

// chartInputOf returns a source at its revision, which is empty if it has no artifact.
func chartInputOf(key source.Key, object fluxSource) input {
	artifact := cmp.Or(object.GetArtifact(), &meta.Artifact{})
	status := v1alpha1.SourceStatus{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, Revision: artifact.Revision, Digest: artifact.Digest}
	return input{SourceStatus: status, address: artifact.URL, origin: artifact.Revision, id: fmt.Sprintf("%#v@%s", key, artifact.Digest)}
}
