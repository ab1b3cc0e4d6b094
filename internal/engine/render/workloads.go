package render

import (
	"fmt"
	"maps"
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

// whyUnreached says what shows that a custom resource runs Pods or containers which a patch has not found in it. It is
// empty if nothing does, or if workloads describes the object.
func whyUnreached(scope plan.Scope, object manifest.ID, root workload.Site, reached bool) string {
	if scope == plan.Objects || !root.Place.InCustomResource() || root.HasLayouts() {
		return ""
	}
	lacksContainers := func(template workload.Site) bool {
		return len(template.Value.Get("spec", "containers").Elements()) == 0
	}
	if scope == plan.Containers && slices.ContainsFunc(root.Find(schema.PodTemplate), lacksContainers) {
		return "the object has a pod template whose main container is left to its operator, so the patch cannot reach that"
	}
	if reached {
		return ""
	}
	switch hasContainers := len(root.Find(schema.Container)) > 0; {
	case hasContainers && scope == plan.Pods:
		return "the object has containers, but no pod template that the patch can reach"
	case !hasContainers && image.NamesImageToRun(object, root):
		return "the object has an image, but no container that the patch can reach"
	}
	return ""
}

// isForEveryPod reports whether a pod or container patch names no particular objects or containers.
func isForEveryPod(patch *plan.Patch, document plan.Document) bool {
	return patch.Scope != plan.Objects && !document.Target.HasSelector() && len(patch.Containers.Names) == 0 && len(patch.Containers.Images) == 0
}

// workloadsHint tells how to reach the objects for which whyUnreached has a reason. It is empty if there are none.
func workloadsHint(attempts []*patchAttempt) string {
	if i := slices.IndexFunc(attempts, func(a *patchAttempt) bool { return a.found.whyUnreached != "" }); i >= 0 {
		return fmt.Sprintf("if an operator makes Pods for %s, say in workloads where it takes their settings", attempts[i].object)
	}
	return ""
}

func (r *renderer) noteUnreachedPods(patch *plan.Patch, document plan.Document, attempts []*patchAttempt) {
	if !isForEveryPod(patch, document) {
		return
	}
	names := map[string][]string{}
	for _, a := range attempts {
		if why := a.found.whyUnreached; why != "" {
			names[why] = append(names[why], a.object.String())
		}
	}
	for _, why := range slices.Sorted(maps.Keys(names)) {
		note := diag.Notef(patch.At, "%s", why).
			WithHint("if an operator makes Pods for it, say in workloads where it takes their settings\notherwise list it under parentTarget.exclude")
		note.Object, note.Kind = diag.Join(names[why]), why
		r.reportAbout(patch, note)
	}
}
