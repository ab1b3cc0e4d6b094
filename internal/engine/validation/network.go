package validation

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

func cidr(value string) []string {
	_, _, err := netutils.ParseCIDRSloppy(value)
	return unless(err == nil, "it must be a range such as 192.0.2.0/24")
}

// sourceRange allows the spaces that the API server trims from a load balancer's ranges.
func sourceRange(value string) []string { return cidr(strings.TrimSpace(value)) }

func hostName(value string) []string {
	if strings.Contains(value, "*") {
		return validation.IsWildcardDNS1123Subdomain(value)
	}
	return validation.IsDNS1123Subdomain(value)
}

func ingressHost(value string) []string {
	return append(unless(netutils.ParseIPSloppy(value) == nil, "it must be a DNS name, not an IP address"), hostName(value)...)
}

// cleanPath checks an Ingress path of the type Exact or Prefix.
func cleanPath(value string) []string {
	segments := strings.Split(value, "/")
	isClean := !strings.Contains(value, "//") && !strings.Contains(strings.ToLower(value), "%2f") &&
		!slices.Contains(segments, ".") && !slices.Contains(segments, "..")
	return unless(isClean, "it may not have //, %2f, or a segment that is . or ..")
}

func namesOnePort(c cursor) {
	hasNumber := isSet(c.Get("number")) && !c.is("number", "0")
	switch {
	case hasNumber && isSet(c.Get("name")):
		c.fail("remove one with null", "name and number exclude each other")
	case isUnset(c.Get("name")) && c.is("number", "", "0"):
		c.fail("", "one of name, number is required")
	}
}

func selectsOnePeer(c cursor) {
	anyOf("ipBlock", "podSelector", "namespaceSelector")(c)
	atMostOne("ipBlock", "podSelector")(c)
	atMostOne("ipBlock", "namespaceSelector")(c)
}

func portRange(c cursor) {
	if port := c.Get("port"); !port.IsUnresolved() && !port.Is(node.Number) {
		forbidden("unless port is a number", "endPort")(c)
	}
	ordered("port", "endPort")(c)
}

func exceptionsAreInside(c cursor) {
	_, outer, err := netutils.ParseCIDRSloppy(c.Get("cidr").Value())
	if err != nil {
		return
	}
	outerBits, _ := outer.Mask.Size()
	for _, exception := range c.items("except") {
		_, inner, err := netutils.ParseCIDRSloppy(exception.Value())
		if err != nil {
			continue
		}
		if innerBits, _ := inner.Mask.Size(); !outer.Contains(inner.IP) || innerBits <= outerBits {
			exception.fail("", "%s is not a smaller range inside the cidr", exception.show())
		}
	}
}
