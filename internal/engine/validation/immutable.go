package validation

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Immutable returns the fields that differ between two versions of an object, and that the API server
// does not let an update change. It is empty if either version is absent.
func Immutable(id manifest.ID, before, after *node.Node) []string {
	if before == nil || after == nil {
		return nil
	}
	var changed []string
	for field := range strings.FieldsSeq(immutableFields(id, before)) {
		names := strings.Split(field, ".")
		was, now := before.Get(names...), after.Get(names...)
		// The server fills these in, so stating one or leaving it out need not change it.
		isFilled := slices.Contains([]string{"clusterIP", "type", "podManagementPolicy", "reclaimPolicy", "volumeBindingMode", "volumeMode", "storageClassName"}, names[len(names)-1])
		if !node.Equal(was, now) && (!isFilled || !was.Absent() && !now.Absent()) && (!was.Absent() || !now.Absent()) {
			changed = append(changed, field)
		}
	}
	return changed
}

func immutableFields(id manifest.ID, before *node.Node) string {
	sealed := ""
	if before.Get("immutable").IsTrue() {
		sealed = " immutable data stringData binaryData"
	}
	return map[string]string{
		"apps/Deployment":  "spec.selector",
		"apps/ReplicaSet":  "spec.selector",
		"apps/DaemonSet":   "spec.selector",
		"apps/StatefulSet": "spec.selector spec.volumeClaimTemplates spec.serviceName spec.podManagementPolicy",
		"batch/Job":        "spec.selector spec.template spec.completionMode spec.podFailurePolicy",

		"/Service":               "spec.clusterIP",
		"/PersistentVolumeClaim": "spec.accessModes spec.storageClassName spec.volumeMode spec.selector",
		"/ConfigMap":             sealed,
		"/Secret":                "type" + sealed,

		"rbac.authorization.k8s.io/RoleBinding":         "roleRef",
		"rbac.authorization.k8s.io/ClusterRoleBinding":  "roleRef",
		"storage.k8s.io/StorageClass":                   "provisioner parameters reclaimPolicy volumeBindingMode",
		"scheduling.k8s.io/PriorityClass":               "value",
		"networking.k8s.io/IngressClass":                "spec.controller",
		"apiextensions.k8s.io/CustomResourceDefinition": "spec.scope spec.names.kind",
	}[id.Group+"/"+id.Kind]
}
