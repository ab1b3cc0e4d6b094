package render

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/namespace"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

func (r *renderer) moveNamespace() {
	if r.Namespace == nil {
		return
	}
	step := r.beginBuiltIn("namespace", r.Namespace.At)
	r.noteLints(step, r.index.LintExclusions(r.Namespace.Exclude, nil))
	positions := r.inputPositions()
	if !r.reserve(step, r.objectsAt(r.everyObjectButCRDs())) {
		return
	}
	request := *r.Namespace
	request.ToIsNew = !r.mainSourceHas(request.To)
	move, problems := namespace.Plan(request, r.objectsAt(positions), r.catalog, r.Usage)
	r.reportFrom(step, problems...)
	if move == nil {
		return
	}
	positions = slices.DeleteFunc(positions, func(position int) bool { return !move.Concerns(r.index.At(position)) })
	var leftovers []namespace.Leftover
	for _, a := range editAllWith(r, step, step.At, positions, func(a *attemptWith[[]namespace.Leftover], root workload.Site) *node.Node {
		edit := move.Apply(a.object, root)
		a.reached, a.changes, a.found = len(edit.Changes) > 0, edit.Changes, edit.Leftovers
		return edit.Root
	}) {
		leftovers = append(leftovers, a.found...)
	}
	r.reportFrom(step, move.Report(leftovers)...)
}

func (r *renderer) mainSourceHas(name string) bool {
	return slices.ContainsFunc(r.Objects, func(history *History) bool {
		object := history.Final
		return !history.fromResources && object != nil && (object.Namespace == name || object.Kind == "Namespace" && object.Name == name)
	})
}
