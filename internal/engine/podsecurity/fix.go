package podsecurity

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Fixes reports whether containers are to be passed through Fix before the check.
func (p *Policy) Fixes() bool { return p.fixes }

// Fix returns a container with what the restricted level requires, and neither it nor its pod states.
func Fix(container workload.Site) (*node.Node, []change.Change) {
	const field = "securityContext"
	context, pod := container.Value.Get(field), container.Template.Get("spec", field)
	if container.Template == nil || !context.Absent() && !context.Is(node.Map) {
		return container.Value, nil
	}
	var changes []change.Change
	path := container.Path.Field(field)
	state := func(name string, value *node.Node, podMayState bool) {
		if context.Get(name).Absent() && (!podMayState || pod.Get(name).Absent() && !pod.IsPlaceholder()) {
			context = context.With(name, value)
			changes = append(changes, change.Change{Path: path.Field(name), After: value})
		}
	}
	// The API server refuses the Linux settings on a Windows pod, and the level does not ask for them.
	isLinux := container.Template.Get("spec", "os", "name").Value() != "windows"
	if isLinux {
		state("allowPrivilegeEscalation", node.NewBool(false), false)
	}
	state("runAsNonRoot", node.NewBool(true), true)
	if capabilities := context.Get("capabilities"); isLinux && canDropAll(capabilities) {
		drop, all := capabilities.Get("drop"), node.NewString("ALL")
		context = context.With("capabilities", capabilities.With("drop", drop.WithItems(append(slices.Clone(drop.Elements()), all))))
		changes = append(changes, change.Change{Path: path.Field("capabilities").Field("drop").Item("ALL"), After: all})
	}
	if isLinux {
		state("seccompProfile", node.NewMap(node.NewField("type", node.NewString("RuntimeDefault"))), true)
	}
	return container.Value.With(field, context), changes
}

func canDropAll(capabilities *node.Node) bool {
	drop := capabilities.Get("drop")
	return (capabilities.Absent() || capabilities.Is(node.Map)) && (drop.Absent() || drop.Is(node.List)) &&
		!slices.Contains(drop.Strings(), "ALL")
}
