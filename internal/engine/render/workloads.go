package render

import (
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/image"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// SkippedField is a field that an optional patch passed over, since an object's operator has no place for it.
type SkippedField struct {
	Object manifest.ID
	merge.UnplacedField
}

// openWith returns the root of an object, with the Pods that its operator makes.
func (r *Result) openWith(object *manifest.Object, usage *limit.Usage) (workload.Site, error) {
	root, err := workload.Open(object, r.catalog, usage)
	if err != nil {
		return root, err
	}
	layouts := plan.LayoutsFor(r.workloads, object)
	if len(layouts) == 0 {
		layouts = plan.LayoutsFor(r.known.For(object.ID).Workloads, object)
	}
	return root.WithLayouts(layouts), nil
}

// checkWorkloads reports the mistakes in workloads that only Kubernetes' types and the input can show.
func (r *renderer) checkWorkloads() {
	for _, entry := range r.Workloads {
		for _, problem := range entry.CheckFields(r.catalog.PodTemplate()) {
			problem.Position, problem.Field = entry.At, entry.Name
			r.report(problem)
		}
		if !entry.InLibrary && !r.Incomplete && len(r.index.Find(entry.Target, nil)) == 0 {
			r.report(diag.Notef(entry.At, "the target %s of %s matches no object", entry.Target, entry.Name).WithHint("check its group and kind"))
		}
	}
}

func unplacedError(object manifest.ID, field merge.UnplacedField) diag.Diagnostic {
	at := diag.Position{Line: field.Line}
	problem := diag.Errorf(at, "its operator has no place for the Pod's %s", field.Field)
	wayOut := "set optional: true to pass over the field, or name its place in workloads"
	if field.IsContainer {
		problem = diag.Errorf(at, "the Pod's %s cannot be removed, since its operator adds it", field.Field)
		wayOut = "set optional: true to pass over the container"
	}
	problem.Field = field.Pod.String()
	return problem.WithHint("leave the object out with parentTarget.exclude: [{group: %s, kind: %s}]\nor %s", object.Group, object.Kind, wayOut)
}

// recordSkipped keeps the fields that an optional patch passed over, for the report.
func recordSkipped(step *Outcome, attempts []*patchAttempt) {
	for _, a := range attempts {
		for _, field := range a.found.unplaced {
			step.Skipped = append(step.Skipped, SkippedField{Object: a.object.ID, UnplacedField: field})
		}
	}
}

// runsHiddenImage reports whether a custom resource names an image to run, but has no container that a patch can reach.
func runsHiddenImage(object manifest.ID, root workload.Site) bool {
	return root.Place.InCustomResource() && !root.HasLayouts() && len(root.Find(schema.Container)) == 0 && image.NamesImageToRun(object, root)
}

// isForEveryPod reports whether a pod or container patch names no particular objects or containers.
func isForEveryPod(patch *plan.Patch, document plan.Document) bool {
	return patch.Scope != plan.Objects && !document.Target.HasSelector() && len(patch.Containers.Names) == 0 && len(patch.Containers.Images) == 0
}

// hiddenImageHint tells how to reach the objects for which runsHiddenImage holds. It is empty if there are none.
func hiddenImageHint(attempts []*patchAttempt) string {
	if i := slices.IndexFunc(attempts, func(a *patchAttempt) bool { return a.found.hasHiddenImage }); i >= 0 {
		return fmt.Sprintf("if an operator makes Pods for %s, say in workloads where it takes their settings", attempts[i].object)
	}
	return ""
}

func (r *renderer) noteHiddenImages(patch *plan.Patch, document plan.Document, attempts []*patchAttempt) {
	var names []string
	for _, a := range attempts {
		if a.found.hasHiddenImage {
			names = append(names, a.object.String())
		}
	}
	if len(names) > 0 && isForEveryPod(patch, document) {
		note := diag.Notef(patch.At, "the object has an image, but no container that the patch can reach").
			WithHint("if an operator makes Pods for it, say in workloads where it takes their settings\notherwise list it under parentTarget.exclude")
		note.Object = diag.Join(names)
		r.reportAbout(patch, note)
	}
}
