package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/image"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

func (r *renderer) everyObjectButCRDs() []int { return r.thatMayRunPods(r.index.Find(nil, nil)) }

func (r *renderer) overrideImages() {
	for _, entry := range r.Images {
		step := r.beginBuiltIn(entry.Name, entry.At)
		var left []string
		for _, a := range editAllWith(r, step, step.At, r.everyObjectButCRDs(), func(a *attemptWith[[]change.Path], root workload.Site) *node.Node {
			edit := entry.Edit(a.object.ID, root)
			a.reached, a.changes, a.found = len(edit.Changes) > 0, edit.Changes, edit.Left
			return edit.Root
		}) {
			for _, path := range a.found {
				left = append(left, fmt.Sprintf("%s: %s", a.object, path))
			}
		}
		if left = slices.Compact(left); len(left) > 0 && !entry.Optional && step.Matched > 0 {
			r.report(diag.Warnf(step.At, "the old image or its version stays in %s", diag.Count(len(left), "place")).About(step.Step).
				WithHint("change them with a patch; if they are meant, set optional: true\n%s", strings.Join(left, "\n")))
		}
		switch {
		case entry.Optional || r.stopped:
		case step.Matched == 0 && len(left) > 0:
			r.report(diag.Errorf(step.At, "no image field has %s, though other text names it", entry.Wanted).About(step.Step).
				WithHint("change these places with a patch, and a longer text with $patch: edit\n%s", strings.Join(left, "\n")))
		case step.Matched == 0:
			r.report(diag.Errorf(step.At, "no image is %s", entry.Wanted).About(step.Step).
				WithHint("%s\n%s", r.imagesNear(entry.Wanted, image.InField), merge.MayBeAbsent))
		case step.Changed == 0 && !r.Diagnostics.Failed():
			r.report(diag.Warnf(step.At, "no effect on %s", entry.Wanted).About(step.Step).
				WithHint("upstream may have caught up: delete the entry, or set optional: true"))
		}
	}
}

// imagesNear returns a hint that lists the current images, the most similar to the wanted one first.
func (r *renderer) imagesNear(wanted string, reach image.Reach) string {
	var images []string
	for _, object := range r.objectsAt(r.everyObjectButCRDs()) {
		root, _ := r.open(object) // the step has reported any error
		for _, use := range image.Uses(object.ID, root, reach) {
			images = append(images, use.Image)
		}
	}
	return "the images there are: " + cmp.Or(diag.Join(diag.ByNearness(wanted, images)), "none")
}

func (r *renderer) mirrorImages() {
	if len(r.Mirrors) == 0 {
		return
	}
	mirrors := make([]v1alpha1.ImageMirror, len(r.Mirrors))
	for i, mirror := range r.Mirrors {
		mirrors[i] = mirror.ImageMirror
	}
	step, used := r.beginBuiltIn("imageMirrors", r.Mirrors[0].At), make([]bool, len(mirrors))
	// The findings are the indexes of the mirrors that match one of the object's images.
	for _, a := range editAllWith(r, step, step.At, r.everyObjectButCRDs(), func(a *attemptWith[[]int], root workload.Site) *node.Node {
		edited, changes := image.Rewriter{Reach: image.Anywhere, Rewrite: func(use image.Use) (string, bool) {
			mirrored, matching, err := image.Mirror(mirrors, use)
			a.fail(err)
			a.found = append(a.found, matching...)
			return mirrored, len(matching) > 0
		}}.Apply(a.object.ID, root)
		a.reached, a.changes = len(changes) > 0, changes
		return edited
	}) {
		for _, i := range a.found {
			used[i] = true
		}
	}
	var notes diag.List
	for i, mirror := range r.Mirrors {
		if !used[i] && !mirror.InLibrary && !r.stopped {
			notes = append(notes, diag.Notef(mirror.At, "no image starts with %s, the from of this mirror", mirror.From).
				WithHint("%s", r.imagesNear(mirror.From, image.Anywhere)))
		}
	}
	r.noteUnused(step, notes)
}

func (r *renderer) checkAllowedImages() {
	if len(r.AllowedImages) == 0 {
		return
	}
	var prefixes []string
	for _, allowed := range r.AllowedImages {
		prefixes = append(prefixes, allowed.Prefix)
	}
	step := r.beginBuiltIn("allowedImages", r.AllowedImages[0].At)
	r.editAll(step, step.At, r.everyObjectButCRDs(), func(a *attempt, root workload.Site) *node.Node {
		for _, use := range image.Uses(a.object.ID, root, image.Anywhere) {
			a.reached = true
			if !image.IsAllowed(prefixes, use.Image) {
				a.fail(notAllowed(use, prefixes))
			}
		}
		return root.Value
	})
}

func notAllowed(use image.Use, prefixes []string) diag.Diagnostic {
	replaceWith := "images"
	if !use.InContainer {
		replaceWith = "a patch"
	}
	problem := diag.Errorf(diag.Position{}, "the image %s is not under %s", use.Image, diag.Join(prefixes)).
		WithHint("mirror it with imageMirrors, replace it with %s, or add its start to allowedImages", replaceWith)
	problem.Field = use.Path.String()
	return problem
}
