package validation

import "github.com/patchset-dev/patchset/internal/engine/node"

func severalPortsHaveNames(s subject) {
	ports := s.Get("ports").Elements()
	for _, port := range ports {
		if len(ports) > 1 && port.Is(node.Map) && isUnset(port.Get("name")) {
			s.field("ports").fail("give each a name", "the port %s is one of several, and so needs a name", port.Get("port"))
		}
	}
}

func portsFitType(s subject) {
	if s.is("type", "", "ClusterIP", "NodePort", "LoadBalancer") && s.is("clusterIP", "") && isUnset(s.Get("clusterIPs")) {
		required("ports")(s)
	}
	if s.is("type", "NodePort", "LoadBalancer") && s.is("clusterIP", "None") {
		s.field("clusterIP").fail("remove clusterIP with null", "a headless Service must have the type ClusterIP")
	}
	for _, port := range s.items("ports") {
		if s.is("type", "", "ClusterIP") && !port.is("nodePort", "0") {
			forbidden("with the type ClusterIP", "nodePort")(port)
		}
	}
}

func reachableFromOutside(s subject) {
	if s.is("type", "ExternalName") || s.is("type", "", "ClusterIP") && isUnset(s.Get("externalIPs")) {
		forbidden("on a Service that is not reached from outside", "externalTrafficPolicy")(s)
	}
}
