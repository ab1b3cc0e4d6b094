package render

import (
	"errors"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/jsonpatch"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// patchFindings is what a patch looked for in one object.
type patchFindings struct {
	searches  []merge.Search
	usedRules []*merge.Rule
	imports   []merge.ImportedVariable
	// containers are the names of all the object's containers, and skipped those that a container patch did not pick.
	containers []string
	skipped    []skippedContainer
	// unplaced are the fields that an optional patch passed over.
	unplaced []merge.UnplacedField
	// whyUnreached is set for a custom resource that seems to run Pods which the patch did not reach.
	whyUnreached string
}

type skippedContainer struct{ name, field, image string }

type (
	patchAttempt = attemptWith[patchFindings]
	patchEditor  func(a *patchAttempt, root workload.Site) *node.Node
)

func (r *renderer) applyPatch(patch *plan.Patch) {
	step := r.begin(&patch.Step)
	step.Patch = patch
	r.notePolicies[step.Step] = patch.Options.Notes
	if patch.Optional {
		r.notePolicies[step.Step] = v1alpha1.PolicyIgnore
	}
	for _, note := range patch.Notes {
		r.reportAbout(patch, note)
	}
	// A compiled patch and its outcome take far more memory than the patch's text.
	const bytesPerDocument = 2000
	r.report(diag.From(r.Usage.Retain(bytesPerDocument*int64(len(patch.Documents))), patch.At)...)
	for _, document := range patch.Documents {
		positions, ok := r.findTargets(patch, document)
		if !ok {
			continue
		}
		r.noteTarget(patch, document)
		edit := r.editorFor(patch, document)
		if patch.Restricted {
			edit = keepingIdentity(edit)
		}
		attempts := editAllWith(r, step, document.Start, positions, edit)
		for _, a := range attempts {
			for _, rule := range a.found.usedRules {
				r.usedRules[rule] = true
			}
		}
		r.checkImportedVariables(patch, document, attempts)
		r.reportMisses(patch, document, attempts)
		r.noteDocument(patch, document, attempts)
		r.noteUnreachedPods(patch, document, attempts)
		recordSkipped(step, attempts)
	}
}

func keepingIdentity(edit patchEditor) patchEditor {
	return func(a *patchAttempt, root workload.Site) *node.Node {
		edited := edit(a, root)
		if edited != nil && manifest.Describe(edited).ID != a.object.ID {
			a.fail(errors.New("a patch under restrictTo may not change an object's group, kind, name or namespace"))
		}
		return edited
	}
}

func (r *renderer) findTargets(patch *plan.Patch, document plan.Document) (positions []int, ok bool) {
	positions = r.index.Find(document.Target, patch.RestrictTo)
	// A Helm hook and an ordinary object may share an identity. A patch that names it applies to both.
	isOther := func(position int) bool {
		return r.index.At(position).ID != r.index.At(positions[0]).ID || r.index.At(position).Generated
	}
	if document.Identifies && len(positions) > 1 && slices.ContainsFunc(positions, isOther) {
		// An object without a namespace cannot be named any more exactly than by leaving it out.
		exact := slices.DeleteFunc(slices.Clone(positions), func(position int) bool { return r.index.At(position).Namespace != "" })
		if len(exact) != 1 {
			r.reportAmbiguous(patch, document, positions)
			return nil, false
		}
		positions = exact
	}
	if len(positions) == 0 && !r.refuseReleaseCRDs(patch, document) && !patch.Optional {
		r.reportNoMatch(patch, document)
	}
	if patch.Scope != plan.Objects {
		return r.thatMayRunPods(positions), len(positions) > 0
	}
	return positions, len(positions) > 0
}

// thatMayRunPods leaves out CRDs, which have no containers and are most of a bundle's bytes to parse, and the values of HelmReleases.
func (r *renderer) thatMayRunPods(positions []int) []int {
	return slices.DeleteFunc(positions, func(position int) bool { return r.index.At(position).IsCRD() || r.HoldsValues(r.index.At(position)) })
}

func (r *renderer) editorFor(patch *plan.Patch, document plan.Document) patchEditor {
	if document.Merge == nil {
		return func(a *patchAttempt, root workload.Site) *node.Node {
			losses := merge.Merger{Options: merge.Options{Object: a.object.ID, WarnOnLoss: r.ListLoss == v1alpha1.PolicyWarn}}
			edited, changes, err := document.Operations.Apply(root.Value, jsonpatch.Options{
				Object: a.object.ID, Place: root.Place, CreateParents: patch.Options.CreateParents, Growth: &r.Usage.Growth,
				Picked:    func(pick change.Pick) { a.picks = append(a.picks, pick) },
				Overwrote: func(_ int, made change.Change) { losses.CheckAdd(made) },
			})
			a.reached, a.charged, a.changes, a.problems = true, true, changes, losses.Problems
			a.fail(err)
			return edited
		}
	}
	findEnvSources := r.envSourceFinder()
	return func(a *patchAttempt, root workload.Site) *node.Node {
		m := merging{patchAttempt: a, merger: r.newMerger(patch, a), fragment: document.Merge}
		m.merger.FindEnvSources, m.merger.ClaimTemplates = findEnvSources, root.Value.Get("spec", "volumeClaimTemplates").Elements()
		var edited *node.Node
		switch patch.Scope {
		case plan.Objects:
			edited = m.object(root)
		case plan.Pods:
			edited = m.pods(root)
		case plan.Containers:
			edited = m.containers(root, patch.Containers)
		}
		a.changes, a.lists, a.found.searches, a.problems = m.merger.Changes, m.merger.Lists, m.merger.Searches, m.merger.Problems
		a.found.usedRules, a.found.imports = m.merger.UsedRules, m.merger.Imports
		a.found.whyUnreached = whyUnreached(patch.Scope, a.object.ID, root, a.reached)
		if patch.Optional {
			a.found.unplaced = m.merger.Unplaced
			return edited
		}
		for _, field := range m.merger.Unplaced {
			a.problems = append(a.problems, unplacedError(a.object.ID, field))
		}
		return edited
	}
}

func (r *renderer) newMerger(patch *plan.Patch, a *patchAttempt) *merge.Merger {
	known := r.known.For(a.object.ID)
	options := merge.Options{
		Object: a.object.ID, IfAbsent: patch.Options.IfAbsent, Workload: patch.Scope != plan.Objects,
		WarnOnLoss: r.ListLoss == v1alpha1.PolicyWarn, CreateParents: patch.Options.CreateParents, Usage: r.Usage,
		Rules: r.RulesFor(a.object), KnownRules: known.RulesFor(a.object),
	}
	for _, rule := range known.Rules {
		options.ProjectRules = append(options.ProjectRules, rule.Rule)
	}
	return &merge.Merger{Options: options}
}
