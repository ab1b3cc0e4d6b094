package controllers

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/controllers/internal/schedule"
	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/output/publish"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// originRevisionKey is what kustomize-controller reports as lastAppliedOriginRevision.
const originRevisionKey = publish.RevisionAnnotation

// The bounds on the status, which the CRD states too.
const (
	mostPatches  = 100
	mostWarnings = 20
	mostGroups   = 1000
	mostSources  = 2322
	longestText  = 1024
)

// renderState is what the process remembers about one generation of a PatchSet. Only its reconciliation uses it.
type renderState struct {
	uid        types.UID
	generation int64
	// size is the memory that the last render needed, and superseded how many renders in a row were cancelled.
	size       schedule.Size
	superseded int
	// stall is the last render's failure, kept so that the same inputs are not rendered again.
	stall                    error
	inputDigest, requestedAt string
	asked                    lookups
	cause                    cause
	charts                   *chartWatch
}

func (r *Reconciler) stateOf(patchSet *v1alpha1.PatchSet) *renderState {
	name := client.ObjectKeyFromObject(patchSet)
	stored, _ := r.states.Load(name)
	known, found := stored.(*renderState)
	if !found || known.uid != patchSet.UID || known.generation != patchSet.Generation {
		known = &renderState{uid: patchSet.UID, generation: patchSet.Generation, charts: newChartWatch(patchSet)}
		r.states.Store(name, known)
	}
	return known
}

// render makes a new artifact, and puts it into the status. On failure the status keeps the last good one.
func (r *reconciliation) render(ctx context.Context, given *inputs) error {
	last := r.state
	requestedAt, _ := meta.ReconcileAnnotationValue(r.patchSet.Annotations)
	if last.stall != nil && last.requestedAt == requestedAt && last.inputDigest == given.digest(last.asked) {
		return last.stall
	}
	last.stall = nil
	ctx, done := r.supersedable(ctx, given)
	defer done()
	fetcher := &renderFetcher{Reconciler: r.Reconciler, inputs: given, state: r.state, joined: map[string]*transfer{}, charts: map[source.Key]input{}, owned: map[source.Key]bool{}}
	defer fetcher.close()
	progressShown := r.showProgress(ctx)
	built, err := r.attemptUntilDone(ctx, fetcher)
	progressShown()
	if errors.Is(context.Cause(ctx), errSuperseded) {
		return errSuperseded
	}
	given = given.withCharts(fetcher.charts)
	// A render that did not get as far as the releases says nothing about which charts they need.
	if err == nil || len(fetcher.charts) > 0 && ctx.Err() == nil {
		r.state.charts.narrowTo(fetcher.charts)
		if err := r.deleteOwnedSources(ctx, r.cached, r.patchSet, fetcher.owned); err != nil {
			return err
		}
	}
	if isPending(err) {
		return err
	}
	r.metrics.countRender(err)
	asked := lookups{groups: fetcher.groups[:min(mostGroups, len(fetcher.groups))], charts: fetcher.templated}
	if err == nil {
		return r.storeArtifact(ctx, built, given, asked)
	}
	if cause := failureOf(err); cause.stalled && ctx.Err() == nil {
		last.stall = stall(cause.reason, "%s", messageOf(err)) // the diagnostics themselves may be very many
		last.inputDigest, last.requestedAt, last.asked = given.digest(asked), requestedAt, asked
	}
	return err
}

// candidate is a result that is ready to be stored.
type candidate struct {
	*render.Result
	// archive is nil if the last artifact has the same manifests.
	archive []byte
	// digest is the output's. Flux wakes only for a new revision, so the revision is made of that.
	digest   string
	baseline string
}

func (c *candidate) revision() string { return "latest@" + c.digest }

func (r *reconciliation) prepare(result *pipeline.Result) (*candidate, error) {
	defer r.metrics.time(stagePack, time.Now())
	built := &candidate{Result: result.Result, digest: result.Manifests.Digest(), baseline: encodeBaseline(result.Baseline(), result.Guard)}
	if last := r.patchSet.Status.Artifact; last.HasRevision(built.revision()) && r.store.Has(last) {
		return built, nil // the file that is there stays, and with it its digest
	}
	err := r.guard(built, result.Usage.Apart())
	if err == nil {
		built.archive, err = publish.Archive(result.Manifests)
	}
	return built, err
}

// storeArtifact stores a result, and describes it in the status.
func (r *reconciliation) storeArtifact(ctx context.Context, built *candidate, given *inputs, asked lookups) error {
	artifact := r.patchSet.Status.Artifact.DeepCopy()
	if built.archive != nil {
		var err error
		if artifact, err = r.store.Put(ctx, client.ObjectKeyFromObject(r.patchSet), built.archive); err != nil {
			return fmt.Errorf("storing the artifact: %w", err)
		}
	}
	r.fileIsIntact, artifact.Revision = true, built.revision()
	artifact.Metadata = map[string]string{originRevisionKey: given.sources[0].origin, baselineKey: built.baseline}
	status := &r.patchSet.Status
	if status.Artifact.HasDigest(artifact.Digest) {
		artifact.LastUpdateTime = status.Artifact.LastUpdateTime
	}
	status.Artifact, status.InputDigest, status.ClusterSchemaGroups, status.Charts = artifact, given.digest(asked), asked.groups, asked.charts
	status.Sources, status.Patches = nil, nil
	for _, used := range given.sources[:min(mostSources, len(given.sources))] {
		status.Sources = append(status.Sources, used.SourceStatus)
	}
	for _, patch := range report.Patches(built.Result)[:min(mostPatches, len(built.Outcomes))] {
		patch.Name = diag.Shorten(patch.Name, longestText)
		status.Patches = append(status.Patches, patch.PatchStatus)
	}
	status.Warnings, status.Notes = firstOf(built.Diagnostics, "warning"), firstOf(built.Notes, "note")
	return nil
}

// firstOf returns as many diagnostics as the status holds, and counts the rest.
func firstOf(diagnostics diag.List, noun string) []string {
	folded := diagnostics.Folded()
	var texts []string
	for _, each := range folded[:min(mostWarnings, len(folded))] {
		texts = append(texts, cutAtLine(each.Error(), longestText))
	}
	if left := len(folded) - mostWarnings; left > 0 {
		texts[mostWarnings-1] = "and " + diag.Count(left+1, "more "+noun)
	}
	return texts
}
