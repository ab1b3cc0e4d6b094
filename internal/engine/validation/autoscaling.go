package validation

import (
	"slices"
	"strings"
)

var metricTypes = []string{"Resource", "ContainerResource", "Pods", "Object", "External"}

// metricFitsType checks that a metric has the field that its type names, and no other.
func metricFitsType(c cursor) {
	for _, metricType := range metricTypes {
		field := strings.ToLower(metricType[:1]) + metricType[1:]
		if c.is("type", metricType) {
			required(field)(c)
		} else if c.is("type", metricTypes...) {
			forbidden("with this type", field)(c)
		}
	}
}

// scalesToZero allows what the API server allows with the feature gate HPAScaleToZero.
func scalesToZero(c cursor) {
	mayWakeUp := func(metric cursor) bool {
		return metric.IsUnresolved() || !metric.is("type", "Resource", "ContainerResource", "Pods")
	}
	if c.is("minReplicas", "0") && !c.Get("metrics").IsUnresolved() && !slices.ContainsFunc(c.items("metrics"), mayWakeUp) {
		c.field("minReplicas").fail("", "minReplicas may be 0 only with an Object or External metric")
	}
}
