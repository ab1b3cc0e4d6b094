package render

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/known"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/target"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// mountFaults finds the mounts of a custom resource that have no volume. An operator may add volumes of its own, so
// that is sure only if PatchSet knows those, or if a pod patch was meant to give the object this volume.
func (r *renderer) mountFaults(history *History, root workload.Site) []validation.Fault {
	if history.failed { // the patch that failed may have had the volume
		return nil
	}
	object := history.Final
	var faults []validation.Fault
	for _, mount := range validation.UndeclaredMounts(root) {
		own, knowsOwn := known.OperatorVolumes(object.Group, object.Kind)
		givenTo := r.targetsOfVolume(mount.Volume)
		switch {
		case slices.ContainsFunc(own, func(pattern string) bool { return workload.Glob(pattern, mount.Volume) }):
			continue
		case knowsOwn:
			mount.Hint = "add the volume with a pod patch"
		case slices.ContainsFunc(givenTo, func(t *target.Target) bool { return t.Matches(object) }):
			mount.Hint = "the pod patch with that volume did not put it here: say in workloads where this object takes spec.volumes\n" +
				"or leave the object out of this patch with parentTarget.exclude"
		case len(givenTo) > 0 || !mount.InTemplate:
			mount.Unsure = true
			mount.Hint = "add the volume to the object; if its operator adds it, set options.notes: Ignore"
		default:
			continue
		}
		faults = append(faults, mount.Fault)
	}
	return faults
}

// targetsOfVolume returns the targets of the pod patches that add a volume of that name.
func (r *renderer) targetsOfVolume(name string) []*target.Target {
	var targets []*target.Target
	isNamed := func(volume *node.Node) bool {
		return volume.Get("name").Value() == name && volume.Get(merge.PatchDirective).Value() != merge.Delete
	}
	for _, patch := range r.Patches {
		for _, document := range patch.Documents {
			if patch.Scope == plan.Pods && slices.ContainsFunc(document.Merge.Get("spec", "volumes").Elements(), isNamed) {
				targets = append(targets, target.Both(document.Target, patch.RestrictTo))
			}
		}
	}
	return targets
}
