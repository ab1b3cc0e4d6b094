package merge

import (
	"cmp"
	"path"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// A pod or container patch reaches workloads that its author has never seen, so the name of its volume, or the
// path of its mount, may be in use. Merging would then cut a pod off from its own data or certificates.

const takeoverHint = "to replace it on purpose, add $patch: replace to the item"

// volumeSettings are the fields of a volume source that do not say where the data comes from.
var volumeSettings = []string{
	"defaultMode", "fsType", "items", "medium", "optional", "pullPolicy", "readOnly", "sizeLimit", "sources", "type", "volumeClaimTemplate",
}

// checkVolumeSource reports an error unless a merged volume still has the source that it had.
func (k *keyedMerge) checkVolumeSource(before, after, item *node.Node, at site) {
	if !k.guards(item, "volumes") || after == nil {
		return
	}
	kind, source := volumeSource(before)
	newKind, newSource := volumeSource(after)
	for _, setting := range volumeSettings {
		source = source.With(setting, nil)
	}
	if kind == newKind && (len(source.Entries()) == 0 || hasFields(newSource, source)) {
		return
	}
	k.fail(at, "the pod already has a volume %q with another source: %s", nameOf(before), k.show(before.With("name", nil), at)).
		Hint = "give the patch's volume another name\n" + takeoverHint
}

// volumeSource returns the field that holds a volume's source. Kubernetes defaults it to emptyDir.
func volumeSource(volume *node.Node) (kind string, source *node.Node) {
	for _, field := range volume.Entries() {
		if field.Name != "name" && !field.Value.Absent() {
			return field.Name, field.Value
		}
	}
	return "emptyDir", nil
}

// isFreeVolumeName reports whether no claim template has a new volume's name. The claim would win, and the patch's
// mounts would get the pod's data.
func (k *keyedMerge) isFreeVolumeName(item *node.Node, at site) bool {
	isTaken := k.Workload && k.at.path.Last().Name == "volumes" &&
		slices.ContainsFunc(k.ClaimTemplates, func(claim *node.Node) bool { return nameOf(claim.Get("metadata")) == nameOf(item) })
	if isTaken && !k.IfAbsent {
		k.fail(at, "the pod already has a volume %q, from volumeClaimTemplates", nameOf(item)).Hint = "give the patch's volume another name"
	}
	return !isTaken
}

// keepsMounts reports whether an item leaves each path with the volume that is mounted there. If not, ifAbsent
// skips the item as a whole, and otherwise it is an error.
func (k *keyedMerge) keepsMounts(item *node.Node, at site) bool {
	mount := k.mountInTheWay(item)
	if mount != nil && !k.IfAbsent {
		k.fail(at, "the container already mounts the volume %q at %s", nameOf(mount), pathOf(mount)).
			Hint = "mount the patch's volume at another path\n" + takeoverHint
	}
	return mount == nil
}

// mountInTheWay returns the mount of another volume at an item's path, or nil.
func (k *keyedMerge) mountInTheWay(item *node.Node) *node.Node {
	if !k.guards(item, "volumeMounts", "volumeDevices") || pathOf(item) == "" || nameOf(item) == "" {
		return nil
	}
	for _, mount := range k.entries {
		if mount.index != newItem && mount.value != nil && nameOf(mount.value) != nameOf(item) && path.Clean(pathOf(mount.value)) == path.Clean(pathOf(item)) {
			return mount.value
		}
	}
	return nil
}

func pathOf(mount *node.Node) string {
	return cmp.Or(mount.Get("devicePath"), mount.Get("mountPath")).Value()
}

// guards reports whether an item of one of the named lists may not take over what is there.
func (k *keyedMerge) guards(item *node.Node, lists ...string) bool {
	directive := item.Get(PatchDirective).Value()
	return k.Workload && slices.Contains(lists, k.at.path.Last().Name) && directive != string(Replace) && directive != Delete
}
