package merge

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// withoutConflictingNonRoot takes runAsNonRoot: true out of a patch's securityContext if it would apply to a
// container that runs as user 0, which the kubelet refuses to start. It returns nil if nothing is left.
// The owner is a container or a pod spec, and podUser is the runAsUser that a container inherits.
func withoutConflictingNonRoot(owner, ownerPatch, podUser *node.Node) *node.Node {
	context := ownerPatch.Get("securityContext")
	if !context.Get("runAsNonRoot").IsTrue() || !runsAsRoot(owner, userOf(podUser, owner, ownerPatch)) {
		return context
	}
	context = context.With("runAsNonRoot", nil)
	if len(context.Fields) > 0 {
		return context
	}
	return nil
}

// runsAsRoot reports whether the owner's runAsNonRoot would hold for a container that runs as user 0.
func runsAsRoot(owner, user *node.Node) bool {
	isRoot := func(user *node.Node) bool { return user.Is(node.Number) && user.Value() == "0" }
	containers := slices.Concat(owner.Get("containers").Elements(), owner.Get("initContainers").Elements())
	if len(containers) == 0 {
		return isRoot(user)
	}
	return slices.ContainsFunc(containers, func(container *node.Node) bool {
		return container.Get("securityContext", "runAsNonRoot").Absent() && isRoot(userOf(user, container))
	})
}

// userOf returns the first runAsUser that one of the owners states, or else the inherited one.
func userOf(inherited *node.Node, owners ...*node.Node) *node.Node {
	for _, owner := range owners {
		if user := owner.Get("securityContext", "runAsUser"); !user.Absent() {
			return user
		}
	}
	return inherited
}
