package privilege

import (
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// describe sums up broken-down rules in one line for each set of verbs, as in "may get, list: pods, jobs.batch".
func describe(rules []rbacv1.PolicyRule) []string {
	verbs := map[string]sets.Set[string]{}
	for _, rule := range rules {
		resource := resourceOf(rule)
		if verbs[resource] == nil {
			verbs[resource] = sets.New[string]()
		}
		verbs[resource].Insert(rule.Verbs...)
	}
	resources := map[string][]string{}
	for _, resource := range slices.Sorted(maps.Keys(verbs)) {
		joined := strings.Join(sets.List(verbs[resource]), ", ")
		resources[joined] = append(resources[joined], resource)
	}
	var lines []string
	for _, joined := range slices.Sorted(maps.Keys(resources)) {
		lines = append(lines, "may "+joined+": "+strings.Join(resources[joined], ", "))
	}
	return lines
}

// resourceOf spells the one resource or URL of a rule as kubectl does.
func resourceOf(rule rbacv1.PolicyRule) string {
	if len(rule.NonResourceURLs) > 0 {
		return rule.NonResourceURLs[0]
	}
	resource, subresource, _ := strings.Cut(rule.Resources[0], "/")
	name := strings.TrimSuffix(strings.TrimSuffix(resource+"."+rule.APIGroups[0], ".")+"/"+subresource, "/")
	if len(rule.ResourceNames) > 0 {
		return name + " named " + rule.ResourceNames[0]
	}
	return name
}
