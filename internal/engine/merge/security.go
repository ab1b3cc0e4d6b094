package merge

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// inheritedSettings are the fields of a pod's securityContext that hold for each container which does not set them.
var inheritedSettings = []string{"appArmorProfile", "runAsGroup", "runAsNonRoot", "runAsUser", "seLinuxOptions", "seccompProfile", "windowsOptions"}

// contextToFillIn returns what ifAbsent may set of a patch's securityContext for a container or a pod, or nil. It leaves
// out what a container has from its pod, and a runAsNonRoot with which the kubelet would not start a container.
func (f *fieldMerge) contextToFillIn(given *node.Node) *node.Node {
	context := given
	if f.at.place.Role == schema.Container && f.base != nil {
		for _, name := range inheritedSettings {
			if f.base.Get("securityContext", name).Absent() && !f.at.podContext.Get(name).Absent() {
				context = context.With(name, nil)
			}
		}
	}
	user := cmp.Or(userOf(f.base), context.Get("runAsUser"), f.at.podContext.Get("runAsUser"), f.at.podUser)
	if context.Get("runAsNonRoot").IsTrue() && runsAsRoot(f.base, user) {
		context = context.With("runAsNonRoot", nil)
	}
	if context != given && len(context.Fields) == 0 {
		return nil
	}
	return context
}

// runsAsRoot reports whether the runAsNonRoot of a container or a pod would hold for a container that runs as user 0.
func runsAsRoot(owner, user *node.Node) bool {
	isRoot := func(user *node.Node) bool { return user.Is(node.Number) && user.Value() == "0" }
	containers := slices.Concat(owner.Get("containers").Elements(), owner.Get("initContainers").Elements())
	if len(containers) == 0 {
		return isRoot(user)
	}
	return slices.ContainsFunc(containers, func(container *node.Node) bool {
		return container.Get("securityContext", "runAsNonRoot").Absent() && isRoot(cmp.Or(userOf(container), user))
	})
}

// userOf returns the runAsUser that a container or a pod states, or nil.
func userOf(owner *node.Node) *node.Node {
	if user := owner.Get("securityContext", "runAsUser"); !user.Absent() {
		return user
	}
	return nil
}
