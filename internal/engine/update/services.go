package update

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// hasType reports whether both versions of a Service are known to have one of the types.
func (c *comparison) hasType(types ...string) bool {
	return slices.Contains(types, get(c.old, "spec.type").Value()) && slices.Contains(types, get(c.updated, "spec.type").Value())
}

func item(list *node.Node, index int) *node.Node {
	switch {
	case list.IsUnresolved():
		return list
	case index < len(list.Elements()):
		return list.Items[index]
	}
	return nil
}

func serviceAddresses(c *comparison) {
	const field, headless = "spec.clusterIP", "None"
	primary := func(service *node.Node) *node.Node {
		return cmp.Or(get(service, field), item(get(service, "spec.clusterIPs"), 0))
	}
	old, updated := primary(c.old), primary(c.updated)
	switch {
	case !c.hasType("ClusterIP", "NodePort", "LoadBalancer") || !isKnown(old, updated):
	case old != nil && updated != nil && old.Value() != updated.Value(), old == nil && updated.Value() == headless:
		c.refuse(field, field+" is immutable")
	case old.Value() == headless && get(c.updated, "spec.type").Value() != "ClusterIP":
		c.refuse(field, "a headless Service stays headless, and so must have the type ClusterIP")
	case old.Value() != headless:
		c.keepItems("spec.clusterIPs")
		c.keepItems("spec.ipFamilies")
	}
}

// keepItems lets a list gain or lose its second IP family, and refuses any other change.
func (c *comparison) keepItems(field string) {
	old, updated := get(c.old, field).Elements(), get(c.updated, field).Elements()
	shared := min(len(old), len(updated))
	c.keep(field, node.NewList(old[:shared]...), node.NewList(updated[:shared]...))
}

func loadBalancer(c *comparison) {
	if !c.hasType("LoadBalancer") {
		return
	}
	immutable("spec.loadBalancerClass")(c)
	if get(c.old, "spec.externalTrafficPolicy").Value() == "Local" && get(c.updated, "spec.externalTrafficPolicy").Value() == "Local" {
		immutableIfStated("spec.healthCheckNodePort")(c)
	}
}

func serviceRanges(c *comparison) {
	const field = "spec.cidrs"
	if updated := get(c.updated, field); updated.Is(node.List) && len(updated.Items) > len(get(c.old, field).Elements()) {
		c.keepItems(field)
	} else {
		immutable(field)(c)
	}
}
