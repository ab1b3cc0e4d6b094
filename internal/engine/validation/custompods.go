package validation

import (
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// customPods finds the faults in a custom resource's Pods that hold whatever its operator adds to them. The API server
// accepts the resource, and refuses what the operator makes of it.
func customPods(id manifest.ID, root workload.Site) []Fault {
	if !root.Place.InCustomResource() {
		return nil
	}
	w := &walker{object: id, root: root.Value, faults: CheckLimits(id, root)}
	// A Rollout with workloadRef has no template of its own.
	if id.Group == "argoproj.io" && id.Kind == "Rollout" && root.Value.Get("spec", "workloadRef").Absent() {
		selectsItsPods(cursor{Node: root.Value, v: w}.field("spec"))
	}
	return w.faults
}

// CheckLimits finds the containers that request more than their limit.
func CheckLimits(id manifest.ID, root workload.Site) []Fault {
	w := &walker{object: id, root: root.Value}
	for _, container := range root.Find(schema.Container) {
		path, _ := container.PathTo("resources")
		requestsWithinLimits(cursor{Node: container.Value.Get("resources"), v: w, at: path})
	}
	return w.faults
}
