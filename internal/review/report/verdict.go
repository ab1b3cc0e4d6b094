package report

import (
	"path"
	"reflect"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// Verdict is what becomes of a patch.
type Verdict string

// The verdicts.
const (
	Broken         Verdict = "broken"
	Overwrites     Verdict = "overwrites"
	Retargeted     Verdict = "retargeted"
	NoEffect       Verdict = "no-effect"
	Unverified     Verdict = "unverified"
	PartlyNoEffect Verdict = "partly-no-effect"
	Idle           Verdict = "idle"
	Applies        Verdict = "applies"
)

// Verdicts returns them all, the most urgent first. If several apply to a patch, it gets the most urgent.
func Verdicts() []Verdict {
	return []Verdict{Broken, Overwrites, Retargeted, NoEffect, Unverified, PartlyNoEffect, Idle, Applies}
}

// NeedsAction is false for a verdict that asks nothing of a reviewer.
func (v Verdict) NeedsAction() bool { return v != Applies && v != Idle }

// PatchUpgrade is what the other version does to one patch.
type PatchUpgrade struct {
	Name string `json:"name"`
	diag.Position
	BuiltIn     bool      `json:"-"`
	Verdict     Verdict   `json:"verdict"`
	Diagnostics diag.List `json:"diagnostics,omitempty"`
	// Needless are the fields that upstream has changed to the value that the patch sets.
	Needless []Field `json:"needless,omitempty"`
	// Overwritten are the fields that upstream changed, and that the patch hides.
	Overwritten []Field `json:"overwritten,omitempty"`
	// Shifted are list indexes that now point to another item. Missed are fields that the patch no longer reaches.
	Shifted []Field `json:"shifted,omitempty"`
	Missed  []Field `json:"missed,omitempty"`
	// Uncompared are fields that it overwrites or addresses by index, and whose earlier value could not be found.
	Uncompared []Field `json:"uncompared,omitempty"`
	// Unchecked are custom resources that it patches in another API version now, for which there is no schema.
	Unchecked []VersionChange `json:"unchecked,omitempty"`
}

// VersionChange is an object whose apiVersion differs between the two renders.
type VersionChange struct {
	Object manifest.ID `json:"object"`
	Was    string      `json:"was"`
	Now    string      `json:"now"`
}

// Field is one field that a patch writes. A value that is absent is left out.
type Field struct {
	Object manifest.ID `json:"object"`
	Path   change.Path `json:"path"`
	// Was and Now are what the patch finds there in the current version and in the other.
	Was     *node.Node `json:"was,omitempty"`
	Now     *node.Node `json:"now,omitempty"`
	Patched *node.Node `json:"patched,omitempty"`
}

// stepComparison is one step in both renders. Its field was is nil if the step is new.
type stepComparison struct {
	PatchUpgrade
	was, now *render.Outcome
	// isSamePatch is false if the patch itself was rewritten.
	isSamePatch bool
}

// judgeSteps gives each step its verdict, and the diagnostics that are about it.
func (u *Upgrade) judgeSteps(current, other *render.Result) {
	steps, byOutcome := pairSteps(current, other)
	pairs := manifest.Pair(allUpstream(current), allUpstream(other))
	unpaired := unpairedKinds(current, pairs)
	for i, history := range other.Objects {
		versions := objectVersions{now: history, hideSecrets: hideSecretsOf(current, other), mayBeRenamed: unpaired[history.Upstream.Kind]}
		if pairs[i] >= 0 {
			versions.was = current.Objects[pairs[i]]
		}
		versions.unchecked = uncheckedVersion(versions.was, history, other)
		versions.compare(byOutcome)
	}
	byStep := map[*diag.Step]*stepComparison{}
	for _, t := range steps {
		byStep[t.now.Step] = t
	}
	u.Diagnostics = slices.DeleteFunc(u.Diagnostics, func(problem diag.Diagnostic) bool {
		t := byStep[problem.Step]
		if t != nil {
			t.Diagnostics = append(t.Diagnostics, problem)
		}
		return t != nil
	})
	for _, t := range steps {
		u.Patches = append(u.Patches, t.conclude())
	}
	u.UnreadValues = slices.DeleteFunc(slices.Clone(other.UnreadValues), func(value change.Path) bool {
		return slices.ContainsFunc(current.UnreadValues, value.Covers)
	})
}

// uncheckedVersion returns the change of an object's apiVersion, if there is no schema for the new one.
func uncheckedVersion(was, now *render.History, result *render.Result) *VersionChange {
	if was == nil || was.Final == nil || now.Final == nil {
		return nil
	}
	moved := &VersionChange{Object: now.ID(), Was: path.Join(was.Final.Group, was.Final.Version), Now: path.Join(now.Final.Group, now.Final.Version)}
	if moved.Was == moved.Now {
		return nil
	}
	if root, err := result.Open(now.Final); err != nil || root.Place.Type() != nil {
		return nil
	}
	return moved
}

// pairSteps matches steps by name. Steps with the same name are matched by content, and then by order.
func pairSteps(current, other *render.Result) (steps []*stepComparison, byOutcome map[*render.Outcome]*stepComparison) {
	byOutcome = map[*render.Outcome]*stepComparison{}
	waiting := map[string][]*render.Outcome{}
	for _, outcome := range current.Outcomes {
		waiting[outcome.Name] = append(waiting[outcome.Name], outcome)
	}
	for _, outcome := range patchesFirst(other) {
		t := &stepComparison{PatchUpgrade: PatchUpgrade{Name: outcome.Name, Position: outcome.At, BuiltIn: outcome.BuiltIn}, now: outcome}
		if queue := waiting[outcome.Name]; len(queue) > 0 {
			same := slices.IndexFunc(queue, func(old *render.Outcome) bool { return samePatch(old.Patch, outcome.Patch) })
			i := max(0, same)
			t.was, t.isSamePatch = queue[i], same >= 0
			waiting[outcome.Name], byOutcome[t.was] = slices.Delete(queue, i, i+1), t
		}
		steps, byOutcome[outcome] = append(steps, t), t
	}
	return steps, byOutcome
}

func samePatch(a, b *plan.Patch) bool {
	if a == nil || b == nil {
		return a == b
	}
	return reflect.DeepEqual(a.Containers, b.Containers) && slices.EqualFunc(a.Documents, b.Documents, func(x, y plan.Document) bool {
		return node.Equal(x.Written, y.Written) && x.Target.String() == y.Target.String()
	})
}

func allUpstream(result *render.Result) []*manifest.Object {
	objects := make([]*manifest.Object, len(result.Objects))
	for i, history := range result.Objects {
		objects[i] = history.Upstream
	}
	return objects
}

// unpairedKinds returns the kinds of the current objects that have no counterpart in the other render.
func unpairedKinds(current *render.Result, pairs []int) map[string]bool {
	found, kinds := make([]bool, len(current.Objects)), map[string]bool{}
	for _, i := range pairs {
		if i >= 0 {
			found[i] = true
		}
	}
	for i, history := range current.Objects {
		kinds[history.Upstream.Kind] = kinds[history.Upstream.Kind] || !found[i]
	}
	return kinds
}

func (t *stepComparison) conclude() PatchUpgrade {
	hadEffect := t.was != nil && t.was.Changed > 0
	switch {
	case t.Diagnostics.Failed():
		t.Verdict, t.Missed = Broken, nil
	case len(t.Overwritten) > 0:
		t.Verdict = Overwrites
	case len(t.Shifted) > 0, len(t.Missed) > 0 && t.now.Changed > 0:
		t.Verdict = Retargeted
	case t.now.Changed == 0 && hadEffect:
		t.Verdict = NoEffect
	case len(t.Uncompared)+len(t.Unchecked) > 0:
		t.Verdict = Unverified
	case len(t.Needless) > 0:
		t.Verdict = PartlyNoEffect
	case t.now.Changed == 0 && !t.BuiltIn: // a built-in step may be only a check, or a precaution
		t.Verdict = Idle
	default:
		t.Verdict = Applies
	}
	return t.PatchUpgrade
}
