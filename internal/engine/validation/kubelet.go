package validation

import (
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// rootContainers finds the containers that have runAsNonRoot: true and runAsUser: 0. The API server
// accepts them, but no kubelet starts them.
func rootContainers(root workload.Site) []Fault {
	var faults []Fault
	for _, container := range root.Find(schema.Container) {
		if RunsAsRoot(container) && securitySetting(container, "runAsNonRoot").IsTrue() {
			const message = "runAsNonRoot: true does not go with runAsUser: 0, and the kubelet would not start this container"
			path, _ := container.PathTo("securityContext")
			faults = append(faults, Fault{
				Path: path, Message: message, Kind: message,
				Hint: "give the container another runAsUser, or runAsNonRoot: false",
			})
		}
	}
	return faults
}

// RunsAsRoot reports whether a container has runAsUser: 0, of its own or from its pod.
func RunsAsRoot(container workload.Site) bool {
	user := securitySetting(container, "runAsUser")
	return user.Is(node.Number) && user.Value() == "0"
}

// securitySetting returns a field of a container's security context, or else of its pod's.
func securitySetting(container workload.Site, name string) *node.Node {
	context := container.Value.Get("securityContext")
	if own := context.Get(name); !own.Absent() || context.IsUnresolved() {
		return own
	}
	return container.Template.Get("spec", "securityContext", name)
}
