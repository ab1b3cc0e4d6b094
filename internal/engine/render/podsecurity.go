package render

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/podsecurity"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/target"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

func (r *renderer) enforcePodSecurity() {
	if r.PodSecurity == nil {
		return
	}
	if r.PodSecurity.Policy == nil {
		r.report(diag.Errorf(r.PodSecurity.At, "podSecurity has no level, and no library gives one").WithHint("set level to baseline or restricted"))
		return
	}
	step := r.beginBuiltIn("podSecurity", r.PodSecurity.At)
	r.noteLints(step, r.index.LintExclusions(r.PodSecurity.Exclude, nil))
	// Skip objects on which a patch failed: that patch may have been meant to fix them.
	positions := slices.DeleteFunc(r.everyObjectButCRDs(), func(position int) bool {
		return r.Objects[position].failed || target.AnyMatches(r.PodSecurity.Exclude, r.index.At(position))
	})
	r.editAll(step, step.At, positions, func(a *attempt, root workload.Site) *node.Node {
		edited := root.WithoutLayouts().Edit(schema.Container, func(container workload.Site) *node.Node {
			if a.reached = true; !r.PodSecurity.Fixes() {
				return container.Value
			}
			fixed, changes := podsecurity.Fix(container)
			a.changes = append(a.changes, changes...)
			return fixed
		})
		return edited
	})
	r.checkAll(step, slices.DeleteFunc(positions, func(position int) bool { return r.Objects[position].failed }), r.PodSecurity.Check)
}
