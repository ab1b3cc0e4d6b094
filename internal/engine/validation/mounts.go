package validation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// UndeclaredMount is a mount in a custom resource that declares no volume of its name. It is a fault only if
// the operator adds no such volume either.
type UndeclaredMount struct {
	Fault
	Volume string
	// InTemplate is false for a container outside any pod template.
	InTemplate bool
}

// UndeclaredMounts returns the mounts of a custom resource whose volume is nowhere in it.
func UndeclaredMounts(root workload.Site) []UndeclaredMount {
	if !root.Place.InCustomResource() {
		return nil
	}
	declared := volumeNames(root.Value, false)
	for _, template := range root.Find(schema.PodTemplate) { // workloads may keep the volumes under any key
		declared = append(declared, volumeNames(template.Value, false)...)
	}
	if slices.ContainsFunc(declared, (*node.Node).IsUnresolved) {
		return nil
	}
	var mounts []UndeclaredMount
	for _, container := range root.Find(schema.Container) {
		for _, mount := range container.Value.Get("volumeMounts").Elements() {
			name, known := text(mount.Get("name"))
			isDeclared := slices.ContainsFunc(declared, func(volume *node.Node) bool { return volume.Value() == name })
			// Tekton fills in $(...), and Argo Workflows {{...}}.
			if !known || name == "" || isDeclared || strings.ContainsAny(name, "({") || container.InheritsVolumes() {
				continue
			}
			path, _ := container.PathTo("volumeMounts")
			fault := Fault{Path: path, Line: mount.Line(), Message: fmt.Sprintf(noVolume, name), Kind: noVolume}
			mounts = append(mounts, UndeclaredMount{Fault: fault, Volume: name, InTemplate: container.Template != nil})
		}
	}
	return mounts
}

// volumeNames returns the names beneath keys such as volumes and volumeClaimTemplate, and the placeholders that
// may stand for some.
func volumeNames(value *node.Node, inVolumes bool) []*node.Node {
	if inVolumes && value.IsUnresolved() {
		return []*node.Node{value}
	}
	var names []*node.Node
	for _, item := range value.Elements() {
		names = append(names, volumeNames(item, inVolumes)...)
	}
	for _, field := range value.Entries() {
		key := strings.ToLower(field.Name)
		switch {
		case !inVolumes:
			names = append(names, volumeNames(field.Value, strings.HasSuffix(key, "volumes") || strings.HasPrefix(key, "volumeclaimtemplate"))...)
		case key == "name":
			names = append(names, field.Value)
		case key == "metadata":
			names = append(names, volumeNames(field.Value, true)...)
		}
	}
	return names
}
