package render

import (
	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/change"
	"github.com/patchset-dev/patchset/internal/node"
	"github.com/patchset-dev/patchset/internal/plan"
	"github.com/patchset-dev/patchset/internal/schema"
	"github.com/patchset-dev/patchset/internal/workload"
)

func (r *renderer) mirrorImages() {
	if len(r.Mirrors) == 0 {
		return
	}
	mirrors := make([]v1alpha1.ImageMirror, len(r.Mirrors))
	for i, mirror := range r.Mirrors {
		mirrors[i] = mirror.ImageMirror
	}
	step := &plan.Patch{Name: "imageMirrors", At: r.Mirrors[0].At}
	r.editContainers(step, r.index.Find(nil, nil), func(container workload.Site) (*node.Node, []change.Change) {
		image := container.Value.Get("image")
		mirrored := workload.Mirror(mirrors, image.Value())
		if !image.Is(node.String) || image.IsEncrypted() || mirrored == image.Text {
			return container.Value, nil
		}
		rewritten := image.WithText(mirrored)
		return container.Value.With("image", rewritten), []change.Change{{Path: container.Path.Field("image"), Before: image, After: rewritten}}
	})
}

// editContainers applies one of the renderer's own steps to the containers of some objects.
func (r *renderer) editContainers(step *plan.Patch, positions []int, edit func(workload.Site) (*node.Node, []change.Change)) {
	attempts := r.editAll(step, step.At, r.withoutCRDs(positions), func(a *attempt, root workload.Site) *node.Node {
		edited := root.Edit(schema.Container, func(container workload.Site) *node.Node {
			edited, changes := edit(container)
			a.changes = append(a.changes, changes...)
			return edited
		})
		a.fail(r.Usage.Growth.Spend(a.growth()))
		return edited
	})
	for _, a := range attempts {
		r.report(a.problems...)
	}
}
