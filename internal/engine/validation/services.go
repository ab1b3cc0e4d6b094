package validation

import "github.com/patchset-dev/patchset/internal/engine/node"

func severalPortsHaveNames(c cursor) {
	ports := c.Get("ports").Elements()
	for _, port := range ports {
		if len(ports) > 1 && port.Is(node.Map) && isUnset(port.Get("name")) {
			c.field("ports").fail("give each a name", "the port %s is one of several, and so needs a name", port.Get("port"))
		}
	}
}

func portsFitType(c cursor) {
	if c.is("type", "", "ClusterIP", "NodePort", "LoadBalancer") && c.is("clusterIP", "") && isUnset(c.Get("clusterIPs")) {
		required("ports")(c)
	}
	if c.is("type", "NodePort", "LoadBalancer") && c.is("clusterIP", "None") {
		c.field("clusterIP").fail("remove clusterIP with null", "a headless Service must have the type ClusterIP")
	}
	for _, port := range c.items("ports") {
		if c.is("type", "", "ClusterIP") && !port.is("nodePort", "0") {
			forbidden("with the type ClusterIP", "nodePort")(port)
		}
	}
}

func reachableFromOutside(c cursor) {
	if c.is("type", "ExternalName") || c.is("type", "", "ClusterIP") && isUnset(c.Get("externalIPs")) {
		forbidden("on a Service that is not reached from outside", "externalTrafficPolicy")(c)
	}
}
