package schema

import (
	"math"
	"path"
	"strings"
	"unicode"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// OldestMinor is the first version of Kubernetes, 1.16, that ServedByDefault knows.
const OldestMinor = 16

// servedKinds are kinds that Kubernetes serves without a feature gate, from one minor version until before another.
type servedKinds struct {
	api          string
	since, until int
	kinds        string
}

// servedTable is not generated: Kubernetes' source says neither what is on by default, nor what it has removed.
//
//nolint:funlen // it is one table
func servedTable() []servedKinds {
	const (
		old, today = OldestMinor, math.MaxInt
		webhooks   = "MutatingWebhookConfiguration ValidatingWebhookConfiguration"
		reviews    = "LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"
		flows      = "FlowSchema PriorityLevelConfiguration"
		roles      = "ClusterRole ClusterRoleBinding Role RoleBinding"
	)
	return []servedKinds{
		{"v1", old, today, "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume"},
		{"v1", old, today, "PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount"},
		{"admissionregistration.k8s.io/v1", old, today, webhooks},
		{"admissionregistration.k8s.io/v1", 30, today, "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding"},
		{"admissionregistration.k8s.io/v1", 36, today, "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding"},
		{"admissionregistration.k8s.io/v1beta1", old, 22, webhooks},
		{"apiextensions.k8s.io/v1", old, today, "CustomResourceDefinition"},
		{"apiextensions.k8s.io/v1beta1", old, 22, "CustomResourceDefinition"},
		{"apiregistration.k8s.io/v1", old, today, "APIService"},
		{"apiregistration.k8s.io/v1beta1", old, 22, "APIService"},
		{"apps/v1", old, today, "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"},
		{"authentication.k8s.io/v1", old, today, "TokenReview"},
		{"authentication.k8s.io/v1", 28, today, "SelfSubjectReview"},
		{"authentication.k8s.io/v1beta1", old, 22, "TokenReview"},
		{"authorization.k8s.io/v1", old, today, reviews},
		{"authorization.k8s.io/v1beta1", old, 22, reviews},
		{"autoscaling/v1", old, today, "HorizontalPodAutoscaler"},
		{"autoscaling/v2", 23, today, "HorizontalPodAutoscaler"},
		{"autoscaling/v2beta1", old, 25, "HorizontalPodAutoscaler"},
		{"autoscaling/v2beta2", old, 26, "HorizontalPodAutoscaler"},
		{"batch/v1", old, today, "Job"},
		{"batch/v1", 21, today, "CronJob"},
		{"batch/v1beta1", old, 25, "CronJob"},
		{"certificates.k8s.io/v1", 19, today, "CertificateSigningRequest"},
		{"certificates.k8s.io/v1beta1", old, 22, "CertificateSigningRequest"},
		{"coordination.k8s.io/v1", old, today, "Lease"},
		{"coordination.k8s.io/v1beta1", old, 22, "Lease"},
		{"discovery.k8s.io/v1", 21, today, "EndpointSlice"},
		{"discovery.k8s.io/v1beta1", 17, 25, "EndpointSlice"},
		{"events.k8s.io/v1", 19, today, "Event"},
		{"events.k8s.io/v1beta1", old, 25, "Event"},
		{"extensions/v1beta1", old, 22, "Ingress"},
		{"flowcontrol.apiserver.k8s.io/v1", 29, today, flows},
		{"flowcontrol.apiserver.k8s.io/v1beta1", 20, 26, flows},
		{"flowcontrol.apiserver.k8s.io/v1beta2", 23, 29, flows},
		{"flowcontrol.apiserver.k8s.io/v1beta3", 26, 32, flows},
		{"networking.k8s.io/v1", old, today, "NetworkPolicy"},
		{"networking.k8s.io/v1", 19, today, "Ingress IngressClass"},
		{"networking.k8s.io/v1", 33, today, "IPAddress ServiceCIDR"},
		{"networking.k8s.io/v1beta1", old, 22, "Ingress"},
		{"networking.k8s.io/v1beta1", 18, 22, "IngressClass"},
		{"node.k8s.io/v1", 20, today, "RuntimeClass"},
		{"node.k8s.io/v1beta1", old, 25, "RuntimeClass"},
		{"policy/v1", 21, today, "PodDisruptionBudget"},
		{"policy/v1beta1", old, 25, "PodDisruptionBudget PodSecurityPolicy"},
		{"rbac.authorization.k8s.io/v1", old, today, roles},
		{"rbac.authorization.k8s.io/v1beta1", old, 22, roles},
		{"resource.k8s.io/v1", 34, today, "DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice"},
		{"scheduling.k8s.io/v1", old, today, "PriorityClass"},
		{"scheduling.k8s.io/v1beta1", old, 22, "PriorityClass"},
		{"storage.k8s.io/v1", old, today, "StorageClass VolumeAttachment"},
		{"storage.k8s.io/v1", 17, today, "CSINode"},
		{"storage.k8s.io/v1", 18, today, "CSIDriver"},
		{"storage.k8s.io/v1", 24, today, "CSIStorageCapacity"},
		{"storage.k8s.io/v1", 34, today, "VolumeAttributesClass"},
		{"storage.k8s.io/v1beta1", old, 22, "CSIDriver CSINode StorageClass VolumeAttachment"},
		{"storage.k8s.io/v1beta1", 21, 27, "CSIStorageCapacity"},
	}
}

func servedWhere(holds func(servedKinds) bool) []string {
	var apis []string
	for _, row := range servedTable() {
		for kind := range strings.FieldsSeq(row.kinds) {
			if holds(row) {
				apis = append(apis, row.api+"/"+kind)
			}
		}
	}
	return apis
}

// ServedByDefault returns each GROUP/VERSION/KIND that a minor version of Kubernetes serves.
func ServedByDefault(minor int) []string {
	return servedWhere(func(row servedKinds) bool { return row.since <= minor && minor < row.until })
}

// KindsOf returns each GROUP/VERSION/KIND that Kubernetes has ever served in a GROUP/VERSION.
func KindsOf(api string) []string {
	return servedWhere(func(row servedKinds) bool { return row.api == api })
}

// MeantKind returns the apiVersion and kind of Kubernetes' own that an impossible kind is a typo of, or nothing.
// An unknown kind that resembles none may be newer than the table. Versions are not checked, since clusters differ.
func MeantKind(object manifest.ID) (apiVersion, kind string) {
	mayBeCustom := strings.Contains(object.Group, ".") // a CRD's group has a dot, and is none of Kubernetes' own
	for _, row := range servedTable() {
		inGroup := strings.TrimPrefix(path.Dir(row.api), ".") == object.Group
		mayBeCustom = mayBeCustom && !inGroup
		for known := range strings.FieldsSeq(row.kinds) {
			isTypo := strings.EqualFold(known, object.Kind) || inGroup && diag.Mistyped(object.Kind, []string{known}) != ""
			switch {
			case inGroup && known == object.Kind:
				return "", ""
			case isTypo && kind == "" && row.until == math.MaxInt:
				apiVersion, kind = row.api, known
			}
		}
	}
	if mayBeCustom {
		return "", ""
	}
	return apiVersion, kind
}

// NamesKind tells GROUP/VERSION/KIND from GROUP/VERSION.
func NamesKind(api string) bool {
	_, last := path.Split(api)
	return last != api && last != "" && unicode.IsUpper(rune(last[0]))
}

// ServedBy returns each GROUP/VERSION/KIND that the CRDs and OpenAPI definitions of documents serve.
func ServedBy(documents []node.Parsed) []string {
	var apis []string
	for _, document := range documents {
		for _, crd := range crdsIn(document) {
			spec := crd.Header().Get("spec")
			for _, version := range spec.Get("versions").Elements() {
				if served := version.Get("served"); served == nil || served.IsTrue() {
					apis = append(apis, path.Join(spec.Get("group").Value(), version.Get("name").Value(), spec.Get("names", "kind").Value()))
				}
			}
		}
		for _, definition := range definitionsIn(document) {
			for _, gvk := range definition.Value.Get(gvkExtension).Elements() {
				apis = append(apis, path.Join(gvk.Get("group").Value(), gvk.Get("version").Value(), gvk.Get("kind").Value()))
			}
		}
	}
	return apis
}
