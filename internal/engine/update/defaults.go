package update

import (
	"cmp"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Kubernetes' defaulting functions cannot be imported, so these tables repeat those that reach an
// immutable field. e2e/validity tests them against a real API server.

const core = "api.core.v1."

// constantDefaults are by type and field, and add to those in the types' own markers.
var constantDefaults = map[string]string{
	"api.apps.v1.StatefulSetSpec.podManagementPolicy":            "OrderedReady",
	"api.batch.v1.JobSpec.completionMode":                        "NonIndexed",
	"api.batch.v1.PodFailurePolicyOnPodConditionsPattern.status": "True",
	"api.rbac.v1.RoleRef.apiGroup":                               "rbac.authorization.k8s.io",
	"api.resource.v1.DeviceSubRequest.allocationMode":            "ExactCount",
	"api.resource.v1.DeviceSubRequest.count":                     "1",
	"api.resource.v1.ExactDeviceRequest.allocationMode":          "ExactCount",
	"api.resource.v1.ExactDeviceRequest.count":                   "1",
	"api.scheduling.v1.PriorityClass.preemptionPolicy":           "PreemptLowerPriority",
	"api.storage.v1.CSIDriverSpec.attachRequired":                "true",
	"api.storage.v1.CSIDriverSpec.volumeLifecycleModes":          "Persistent",
	"api.storage.v1.StorageClass.reclaimPolicy":                  "Delete",
	"api.storage.v1.StorageClass.volumeBindingMode":              "Immediate",
	core + "AzureDiskVolumeSource.cachingMode":                   "ReadWrite",
	core + "AzureDiskVolumeSource.kind":                          "Shared",
	core + "AzureDiskVolumeSource.readOnly":                      "false",
	core + "ConfigMapVolumeSource.defaultMode":                   "420",
	core + "Container.terminationMessagePath":                    "/dev/termination-log",
	core + "Container.terminationMessagePolicy":                  "File",
	core + "DownwardAPIVolumeSource.defaultMode":                 "420",
	core + "FileKeySelector.optional":                            "false",
	core + "HTTPGetAction.path":                                  "/",
	core + "HTTPGetAction.scheme":                                "HTTP",
	core + "HostPathVolumeSource.type":                           "",
	core + "ObjectFieldSelector.apiVersion":                      "v1",
	core + "PersistentVolumeClaim.apiVersion":                    "v1",
	core + "PersistentVolumeClaim.kind":                          "PersistentVolumeClaim",
	core + "PersistentVolumeClaimSpec.volumeMode":                "Filesystem",
	core + "PersistentVolumeClaimStatus.phase":                   "Pending",
	core + "PersistentVolumeSpec.volumeMode":                     "Filesystem",
	core + "PodSpec.dnsPolicy":                                   "ClusterFirst",
	core + "PodSpec.restartPolicy":                               "Always",
	core + "PodSpec.schedulerName":                               "default-scheduler",
	core + "PodSpec.securityContext":                             "",
	core + "PodSpec.terminationGracePeriodSeconds":               "30",
	core + "Probe.failureThreshold":                              "3",
	core + "Probe.periodSeconds":                                 "10",
	core + "Probe.successThreshold":                              "1",
	core + "Probe.timeoutSeconds":                                "1",
	core + "ProjectedVolumeSource.defaultMode":                   "420",
	core + "Secret.type":                                         "Opaque",
	core + "SecretVolumeSource.defaultMode":                      "420",
	core + "ServiceAccountTokenProjection.expirationSeconds":     "3600",
	core + "ServiceSpec.type":                                    "ClusterIP",
}

func defaultOf(owner *schema.Type, field string) *node.Node {
	t := owner.Fields[field]
	text, found := constantDefaults[owner.Name+"."+field]
	switch {
	case !found:
		return t.Default
	case t.Kind == schema.String:
		return node.NewString(text)
	case t.Kind == schema.Array:
		return node.NewList(node.NewString(text))
	case t.Kind == schema.Object:
		return node.NewMap()
	}
	return node.NewPlain(text)
}

// computedDefaults depend on other fields. They are by type, and see the manifest's own values.
var computedDefaults = map[string]func(*node.Node) *node.Node{
	core + "Container":         defaultPullPolicy("image", "imagePullPolicy"),
	core + "ImageVolumeSource": defaultPullPolicy("reference", "pullPolicy"),
	core + "Pod":               withPodDefaults,
	core + "PodSpec":           withServiceAccountName,
	core + "Secret":            withStringData,
	core + "Volume":            withEmptyDir,
}

func withDefault(value *node.Node, field string, fallback *node.Node) *node.Node {
	if given := value.Get(field); given.Absent() || given.Is(node.String) && given.Text == "" {
		return value.With(field, fallback)
	}
	return value
}

func defaultPullPolicy(imageField, policyField string) func(*node.Node) *node.Node {
	return func(value *node.Node) *node.Node {
		image := value.Get(imageField)
		name, _, hasDigest := strings.Cut(image.Value(), "@")
		_, tag, hasTag := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
		switch {
		case image.IsUnresolved():
			return withDefault(value, policyField, image)
		case tag == "latest" || !hasTag && !hasDigest:
			return withDefault(value, policyField, node.NewString("Always"))
		}
		return withDefault(value, policyField, node.NewString("IfNotPresent"))
	}
}

// withServiceAccountName folds the deprecated field serviceAccount into its successor.
func withServiceAccountName(spec *node.Node) *node.Node {
	return withDefault(spec, "serviceAccountName", spec.Get("serviceAccount")).With("serviceAccount", nil)
}

func withEmptyDir(volume *node.Node) *node.Node {
	for _, field := range volume.Fields {
		if field.Name != "name" && !field.Value.Absent() {
			return volume
		}
	}
	return volume.With("emptyDir", node.NewMap())
}

// withPodDefaults adds what a Pod gets and a template does not, from defaulting and from admission.
func withPodDefaults(pod *node.Node) *node.Node {
	spec := pod.Get("spec")
	if !spec.Is(node.Map) {
		return pod
	}
	spec = withDefault(withServiceAccountName(spec), "serviceAccountName", node.NewString("default"))
	spec = withDefault(spec, "enableServiceLinks", node.NewBool(true))
	for _, list := range containerLists {
		spec = mapItems(spec, list, withRequestsFromLimits)
		if spec.Get("hostNetwork").IsTrue() {
			spec = mapItems(spec, list, withHostPorts)
		}
	}
	return pod.With("spec", spec)
}

func withRequestsFromLimits(_ int, container *node.Node) *node.Node {
	resources := container.Get("resources")
	requests := resources.Get("requests")
	if requests.IsUnresolved() || len(resources.Get("limits").Entries()) == 0 {
		return container
	}
	for _, limit := range resources.Get("limits").Entries() {
		requests = withDefault(requests, limit.Name, limit.Value)
	}
	return container.With("resources", resources.With("requests", requests))
}

func withHostPorts(_ int, container *node.Node) *node.Node {
	return mapItems(container, "ports", func(_ int, port *node.Node) *node.Node {
		return port.With("hostPort", cmp.Or(port.Get("hostPort"), port.Get("containerPort")))
	})
}

var containerLists = []string{"containers", "initContainers"}

// mapItems changes each map in the named list.
func mapItems(owner *node.Node, list string, edit func(index int, item *node.Node) *node.Node) *node.Node {
	var items []*node.Node
	for i, item := range owner.Get(list).Elements() {
		if item.Is(node.Map) {
			item = edit(i, item)
		}
		items = append(items, item)
	}
	if items == nil {
		return owner
	}
	return owner.With(list, node.NewList(items...))
}
