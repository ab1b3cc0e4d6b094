// Package render applies a PatchSet's steps to its input, and gives objects, a record of the changes and
// diagnostics. It does no I/O.
package render

import (
	"context"
	"errors"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/target"
	"github.com/patchset-dev/patchset/internal/engine/variables"
)

// Job is everything that a render depends on. Rendering changes none of it but Usage.
type Job struct {
	plan.Part
	plan.Settings
	// Releases are the templated HelmReleases that FindReleases named. ReleasesUnread is true if some could not be.
	Releases       []*release.Templated
	ReleasesUnread bool
	// Libraries identifies the files that were read as libraries.
	Libraries []string
	// Cluster finds the cluster's CRDs, and ClusterStandIns are schemas in its place. Both are optional.
	Cluster         schema.ClusterLookup
	ClusterStandIns []node.Parsed
	// Builtins is optional, and spares reading Kubernetes' own types again.
	Builtins *schema.Builtins
	// Provider is optional. It is passed on to whoever packs the result.
	Provider    *plan.Provider
	Destination Destination
	Usage       *limit.Usage
}

type renderer struct {
	*Job
	Result
	index *target.Index
	// stopped is true once going on has no use.
	stopped bool
	misses  int
	// unset are the variables without a value.
	unset     []variables.Unset
	usedRules map[*merge.Rule]bool
	// notePolicies has the patches that treat notes otherwise than the PatchSet does.
	notePolicies map[*diag.Step]v1alpha1.Policy
}

// Render runs a job. It goes on past an error wherever that can find further, independent ones.
func Render(ctx context.Context, job *Job) *Result {
	r := newRenderer(job)
	r.AppliedBy = job.Destination
	r.report(job.Problems...)
	r.run(ctx, append(r.steps(),
		r.checkAllowedImages, r.validateDefinitions(ctx), func() { r.validateAll(ctx) }, r.noteUnusedRules, r.checkDuplicates, r.checkProvider,
		r.checkReleasesAreChosen, r.checkReleasesLeftOut, r.writePostRenderers, r.fitDestination, r.collect, func() { r.checkCharts(ctx) },
	))
	if r.Diagnostics.Failed() {
		r.Output = nil
	}
	return &r.Result
}

func newRenderer(job *Job) *renderer {
	return &renderer{
		Result: Result{Provider: job.Provider, Guard: job.Removals, helmReleases: job.HelmReleases, releases: job.Releases, Secrets: secretsOf(job.Releases)},
		Job:    job, usedRules: map[*merge.Rule]bool{}, notePolicies: map[*diag.Step]v1alpha1.Policy{},
	}
}

// steps returns the stages that read the objects and change them as the PatchSet asks.
func (r *renderer) steps() []func() {
	stages := []func(){r.readInputs, r.readReleases, r.addSchemas, r.checkWorkloads, r.placeChartObjects, r.placeReleaseObjects, r.substituteVariables}
	for _, patch := range r.Patches {
		stages = append(stages, func() { r.applyPatch(patch) })
	}
	return append(stages,
		r.findValuesConfigMaps, r.leaveOutLocalConfig, r.moveNamespace, r.overrideImages, r.mirrorImages, r.enforcePodSecurity, r.annotateConfigDigests)
}

func (r *renderer) run(ctx context.Context, stages []func()) {
	for _, stage := range stages {
		if err := context.Cause(ctx); err != nil {
			r.report(diag.Errorf(diag.Position{}, "%w", err))
			return
		}
		if r.stopped {
			return
		}
		stage()
	}
}

func (r *renderer) report(problems ...diag.Diagnostic) {
	for _, problem := range r.withoutSecrets(problems) {
		if r.stopped {
			return
		}
		if problem.Severity == diag.Note {
			r.note(problem)
			continue
		}
		if r.Strict {
			problem.Severity = diag.Error
		}
		r.Diagnostics = append(r.Diagnostics, problem)
		r.stopped = errors.Is(problem, limit.ErrExceeded)
	}
}

// reportFrom reports problems of a built-in step, if it has begun, whose wording says which that is.
func (r *renderer) reportFrom(step *Outcome, problems ...diag.Diagnostic) {
	for _, problem := range problems {
		if step != nil {
			problem.Step = step.Step
		}
		r.report(problem)
	}
}

func (r *renderer) addSchemas() {
	r.catalog, r.workloads = schema.NewCatalog(r.Builtins, r.Cluster, r.Usage), r.Workloads
	for _, document := range r.Schemas {
		r.catalog.AddDocument(schema.FromSchemas, document)
	}
	for _, document := range r.ClusterStandIns {
		r.catalog.AddDocument(schema.FromCluster, document)
	}
	r.addSkippedCRDs()
	r.addReleaseCRDs()
	objects := make([]*manifest.Object, len(r.Objects))
	for i, history := range r.Objects {
		if objects[i] = history.Final; objects[i].IsCRD() {
			r.catalog.AddCRD(schema.FromInput, objects[i])
		}
	}
	r.index = target.NewIndex(objects)
}

// remaining returns the histories of the objects that are output: not deleted, and not inside a HelmRelease.
func (r *renderer) remaining() []*History {
	return slices.DeleteFunc(slices.Clone(r.Objects), func(history *History) bool { return history.Final == nil || history.Release != nil })
}

func (r *renderer) collect() {
	for _, history := range r.remaining() {
		r.Output = append(r.Output, history.Final)
	}
	if len(r.Output) == 0 {
		r.report(noObjects("the result has no objects: the patches delete everything, or all that is left is local-config"))
	}
}

func noObjects(message string) diag.Diagnostic {
	return diag.Errorf(diag.Position{}, "%s", message).WithHint("that is refused, because Flux and Argo CD would prune all that was there")
}
