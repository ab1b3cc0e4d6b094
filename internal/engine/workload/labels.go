package workload

import "strings"

// HoldsLabels reports whether the site is a map of labels, or a selector that is written as one.
func (s Site) HoldsLabels() bool {
	field := strings.ToLower(s.Field)
	return strings.HasSuffix(field, "labels") || strings.HasSuffix(field, "selector")
}
