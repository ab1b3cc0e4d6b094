package validation

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"

	"github.com/patchset-dev/patchset/internal/engine/diag"
)

func unless(holds bool, why string) []string {
	if holds {
		return nil
	}
	return []string{why}
}

func startingWith(prefix string) format {
	return func(value string) []string {
		return unless(strings.HasPrefix(value, prefix), "it must start with "+prefix)
	}
}

func webhookName(name string) []string {
	return append(unless(strings.Count(name, ".") >= 2, "it must be a domain of at least three parts"), validation.IsDNS1123Subdomain(strings.TrimSuffix(name, "."))...)
}

func ipAddress(value string) []string {
	return unless(netutils.ParseIPSloppy(value) != nil, "it must be an IP address")
}

func descendingPath(value string) []string {
	return unless(!strings.HasPrefix(value, "/") && !slices.Contains(strings.Split(value, "/"), ".."), "it must be relative, and without ..")
}

func cronSchedule(value string) []string {
	const fields = 5
	return unless(strings.HasPrefix(value, "@") || len(strings.Fields(value)) == fields, "it must have five fields, or be a word such as @daily")
}

func resourceName(name string) []string {
	isStandard := slices.Contains([]string{"cpu", "memory", "ephemeral-storage"}, name) || strings.HasPrefix(name, "hugepages-")
	return unless(isStandard || strings.Contains(name, "/"), "it must be cpu, memory, ephemeral-storage, hugepages-SIZE or DOMAIN/NAME")
}

func downwardField(path string) []string {
	known := []string{
		"metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations", "spec.nodeName", "spec.host",
		"spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs",
	}
	field, _, _ := strings.Cut(path, "[")
	return unless(slices.Contains(known, field), diag.Suggest(field, known))
}

func annotations(c cursor) {
	keysFormatted(func(key string) []string { return validation.IsQualifiedName(strings.ToLower(key)) }, "annotations")(c)
}

// objectName checks the kinds that patches usually rename or add. Others, such as roles, allow more characters.
func objectName(c cursor) {
	switch kind := c.v.object.Kind; {
	case !c.v.isBuiltin:
	case kind == "Service":
		formatted(validation.IsDNS1035Label, "name")(c)
	case kind == "Namespace":
		label("name")(c)
	case slices.Contains([]string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "ConfigMap", "Secret", "ServiceAccount"}, kind):
		subdomain("name")(c)
	}
}

func valuesFitOperator(c cursor) {
	when("operator", []string{"In", "NotIn", "Gt", "Lt"}, required("values"))(c)
	when("operator", []string{"Exists", "DoesNotExist"}, forbidden("with this operator", "values"))(c)
}

func countOrPercent(names ...string) rule {
	counts, percents := notNegative(names...), formatted(validation.IsValidPercent, names...)
	return func(c cursor) {
		counts(c)
		percents(c)
	}
}
