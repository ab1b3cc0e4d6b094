package podsecurity

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Fixes reports whether containers are to be passed through Fix before the check.
func (p *Policy) Fixes() bool { return p.fixes }

// Fix fills in the fields that the restricted level requires, where neither the container nor its pod
// sets them. It leaves out a field that would contradict one that is set; the check then reports that one.
func Fix(container workload.Site) (*node.Node, []change.Change) {
	const field = "securityContext"
	context, pod := container.Value.Get(field), container.Template.Get("spec", field)
	if container.Template == nil || !context.Absent() && !context.Is(node.Map) {
		return container.Value, nil
	}
	var changes []change.Change
	path := container.Path.Field(field)
	setDefault := func(name string, value *node.Node, inherited bool) {
		if context.Get(name).Absent() && (!inherited || pod.Get(name).Absent() && !pod.IsPlaceholder()) {
			context = context.With(name, value)
			changes = append(changes, change.Change{Path: path.Field(name), After: value})
		}
	}
	// The API server refuses the Linux settings on a Windows pod, and the level does not ask for them.
	isLinux := container.Template.Get("spec", "os", "name").Value() != "windows"
	if isLinux && !alwaysEscalates(context) {
		setDefault("allowPrivilegeEscalation", node.NewBool(false), false)
	}
	if !validation.RunsAsRoot(container) {
		setDefault("runAsNonRoot", node.NewBool(true), true)
	}
	if capabilities := context.Get("capabilities"); isLinux && canDropAll(capabilities) {
		drop, all := capabilities.Get("drop"), node.NewString("ALL")
		context = context.With("capabilities", capabilities.With("drop", drop.WithItems(append(slices.Clone(drop.Elements()), all))))
		changes = append(changes, change.Change{Path: path.Field("capabilities").Field("drop").Item("ALL"), After: all})
	}
	if isLinux && !hasOtherSeccompAnnotation(container) {
		setDefault("seccompProfile", node.NewMap(node.NewField("type", node.NewString("RuntimeDefault"))), true)
	}
	return container.Value.With(field, context), changes
}

// alwaysEscalates reports whether the API server would refuse allowPrivilegeEscalation: false.
func alwaysEscalates(context *node.Node) bool {
	return context.Get("privileged").IsTrue() || slices.Contains(context.Get("capabilities", "add").Strings(), "CAP_SYS_ADMIN")
}

// hasOtherSeccompAnnotation looks for the deprecated annotation, which the API server requires the field to match.
func hasOtherSeccompAnnotation(container workload.Site) bool {
	profile := container.Template.Get("metadata", "annotations", "container.seccomp.security.alpha.kubernetes.io/"+container.Name())
	return !slices.Contains([]string{"", "runtime/default", "docker/default"}, profile.Value())
}

func canDropAll(capabilities *node.Node) bool {
	drop := capabilities.Get("drop")
	return (capabilities.Absent() || capabilities.Is(node.Map)) && (drop.Absent() || drop.Is(node.List)) &&
		!slices.Contains(drop.Strings(), "ALL")
}
