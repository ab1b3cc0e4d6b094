package workload

import (
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// DefaultsOf returns the settings that a custom resource states elsewhere for one of its containers, in the form of a
// container, or nil. The container's own settings win over them.
func (s Site) DefaultsOf(container Site) *node.Node {
	switch {
	case container.Operator != nil || !s.Place.InCustomResource():
	case container.Field == "steps":
		const stepDepth = 2 // steps[name=x]
		return container.Path[:len(container.Path)-stepDepth].Find(s.Value).Get("stepTemplate")
	case container.Value.Get("image").Absent() && container.Name() != "" && strings.HasPrefix(strings.ToLower(s.Value.Get("kind").Value()), container.Name()):
		// It overrides the main container, which the operator makes from the resource's spec, as rabbitmq in a RabbitmqCluster.
		return node.NewMap().With("env", s.Value.Get("spec", "env")).With("resources", s.Value.Get("spec", "resources"))
	}
	return nil
}
