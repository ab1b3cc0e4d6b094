package render

import (
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/validation"
)

func (r *renderer) validate() {
	if r.Validation == v1alpha1.PolicyIgnore {
		return
	}
	patched := slices.DeleteFunc(r.remaining(), func(history *History) bool { return history.Final == history.unpatched && !history.Added })
	r.report(slices.Concat(parallel.Map(patched, r.faultsBroughtIn)...)...)
}

func (r *renderer) faultsOf(object *manifest.Object, masked manifest.ID) ([]validation.Fault, error) {
	root, err := r.open(object)
	return validation.Validate(masked, root.Value, root.Place), err
}

// faultsBroughtIn returns the object's faults that upstream did not have, each laid at the door of
// the patch that last brought it in.
func (r *renderer) faultsBroughtIn(history *History) diag.List {
	final, err := r.faultsOf(history.Final, history.Masked())
	if len(final) == 0 || err != nil {
		return diag.From(err, history.Final.Start)
	}
	severity := diag.Error
	if r.Validation == v1alpha1.PolicyWarn {
		severity = diag.Warning
	}
	// Every earlier state was opened when it was edited, so opening it again cannot fail.
	var upstream []validation.Fault
	if !history.Added {
		upstream, _ = r.faultsOf(history.unpatched, history.Masked())
	}
	unexplained, later := validation.Added(upstream, final), final
	var problems diag.List
	for i, edit := range slices.Backward(history.Edits) {
		var earlier, older []validation.Fault // the first edit answers for all that is left
		if i > 0 {
			earlier, _ = r.faultsOf(history.Edits[i-1].Result, history.Masked())
			older = validation.Added(validation.Added(earlier, later), unexplained)
		}
		var own diag.List
		for _, fault := range validation.Added(older, unexplained) {
			own = append(own, fault.Diagnostic(severity, history.Final.String(), edit.positionOf(fault)).About(edit.Step.Step))
		}
		problems, unexplained, later = append(own, problems...), older, earlier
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
