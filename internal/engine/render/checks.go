package render

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

func (r *renderer) checkDuplicates() {
	first := make(map[manifest.ID]*History, len(r.Objects))
	for _, history := range r.remaining() {
		object := history.Final
		id := r.Identify(object.ID)
		switch earlier := first[id]; {
		case object.Generated, release.IsHook(object):
		case earlier == nil:
			first[id] = history
		default:
			problem := diag.Errorf(object.Start, "duplicate: the result already has this object, from %s", earlier.Final.Start).
				WithHint("leave one out with ignore, or delete or rename one with a patch")
			problem.Object = object.String()
			r.report(problem)
		}
	}
}

// checkAll reports what a step has against the objects at the positions.
func (r *renderer) checkAll(step *Outcome, positions []int, check func(*manifest.Object, workload.Site) diag.List) {
	if r.stopped {
		return
	}
	r.reportFrom(step, slices.Concat(parallel.Map(positions, func(position int) diag.List {
		object := r.index.At(position)
		root, err := r.open(object)
		if err != nil {
			return diag.From(err, object.Start)
		}
		return check(object, root)
	})...)...)
}
