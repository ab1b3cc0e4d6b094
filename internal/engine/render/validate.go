package render

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// validateDefinitions checks the PatchSet and its libraries against their CRD while the steps run. It returns the stage that reports that.
func (r *renderer) validateDefinitions(ctx context.Context) func() {
	if r.Problems.Failed() {
		return func() {} // compiling a PatchSet finds most of what its CRD refuses, and says it better
	}
	found, definitions := make(chan diag.List, 1), r.Definitions
	go func() {
		var problems diag.List
		for _, definition := range definitions {
			problems = append(problems, definition.Validate(ctx)...)
		}
		found <- problems
	}()
	return func() { r.report(<-found...) }
}

func (r *renderer) validateAll(ctx context.Context) {
	if r.Validation == v1alpha1.PolicyIgnore {
		return
	}
	patched := slices.DeleteFunc(slices.Clone(r.Objects), func(history *History) bool {
		return history.Final == nil || history.Final == history.unpatched && !history.Added
	})
	using := validators{ends: validation.NewValidatorFor(slices.Concat(parallel.Map(patched, r.openEnds)...)), steps: &validation.Validator{}}
	unchecked := map[string][]string{}
	for _, result := range parallel.Map(patched, func(history *History) validated { return r.validateObject(ctx, using, history) }) {
		r.report(result.problems...)
		if len(result.unchecked) > 0 {
			unchecked[result.origin] = append(unchecked[result.origin], result.unchecked...)
		}
	}
	for _, origin := range slices.Sorted(maps.Keys(unchecked)) {
		parts := slices.Compact(slices.Sorted(slices.Values(unchecked[origin])))
		r.report(diag.Notef(diag.Position{}, "%s has faults, so validation left out: %s", origin, diag.Join(parts)))
	}
}

// validators are one for the objects as upstream has them and as they are output, and one for the versions
// between the steps, which are looked at only to find the step that caused a fault.
type validators struct{ ends, steps *validation.Validator }

func (r *renderer) openEnds(history *History) []workload.Site {
	original, _ := r.open(history.unpatched) // validateObject reports an error
	final, _ := r.open(history.Final)
	return []workload.Site{original, final}
}

// validated is what validation found in one object.
type validated struct {
	problems diag.List
	// unchecked are the parts of the schema that could not be used, and origin is where it comes from.
	unchecked []string
	origin    string
}

// validateObject finds the faults that upstream's object did not have.
func (r *renderer) validateObject(ctx context.Context, using validators, history *History) validated {
	final, finalErr := r.open(history.Final)
	original, originalErr := r.open(history.unpatched)
	if err := cmp.Or(finalErr, originalErr); err != nil {
		return validated{problems: diag.From(err, history.Final.Start)}
	}
	id, scope := history.Masked(), validation.Everything
	if !history.Added {
		scope = validation.ScopeOf(id, original.Value, final.Value)
	}
	result := using.ends.Validate(ctx, id, final, scope)
	found := validated{unchecked: result.Unchecked}
	if len(result.Unchecked) > 0 {
		found.origin = final.Place.Definition().Origin
	}
	faults := slices.Concat(validation.CheckServed(final), result.Faults, r.mountFaults(history, final))
	introduced := faults
	if len(faults) > 0 && !history.Added {
		upstreams := slices.Concat(using.ends.Validate(ctx, id, original, scope).Faults, r.mountFaults(history, original))
		introduced = validation.Added(upstreams, faults)
	}
	found.problems = r.blame(history, faults, introduced, func(object *manifest.Object) []validation.Fault {
		root, _ := r.open(object) // it was opened when it was edited
		return slices.Concat(validation.CheckServed(root), using.steps.Validate(ctx, id, root, scope).Faults, r.mountFaults(history, root))
	})
	return found
}

// blame attributes each introduced fault to the step that last brought it in, by undoing the steps one by one.
func (r *renderer) blame(history *History, final, introduced []validation.Fault, faultsOf func(*manifest.Object) []validation.Fault) diag.List {
	severity := diag.Error
	if r.Validation == v1alpha1.PolicyWarn {
		severity = diag.Warning
	}
	var problems diag.List
	object, after := history.Final, final
	for i, edit := range slices.Backward(history.Edits) {
		if len(introduced) == 0 {
			break
		}
		var before, older []validation.Fault // the first step is blamed for all that is left
		if i > 0 {
			object = edit.Undo(object)
			before = faultsOf(object)
			older = validation.Added(validation.Added(before, after), introduced)
		}
		var own diag.List
		for _, fault := range validation.Added(older, introduced) {
			own = append(own, fault.Diagnostic(severity, history.Final.String(), edit.positionOf(fault)).About(edit.Step.Step))
		}
		problems, introduced, after = append(own, problems...), older, before
	}
	return problems
}

// positionOf returns the line of the patch that is nearest to a fault that it brought in.
func (e Edit) positionOf(fault validation.Fault) diag.Position {
	asIs := func(path change.Path) change.Path { return path }
	for _, view := range []func(change.Path) change.Path{asIs, change.Path.Shape} {
		for _, c := range e.Changes {
			inside, around := view(c.Path).Covers(view(fault.Path)), view(fault.Path).Covers(view(c.Path))
			if c.Redundant() || !inside && !around {
				continue
			}
			// The fault's own line is in the patch if what it is about was written there.
			if c.Line > 0 && (inside && c.After.Line() >= c.Line && fault.Line >= c.Line || around && c.Before == nil && fault.Unknown) {
				c.Line = fault.Line
			}
			return e.Position(c)
		}
	}
	return e.Step.At
}
