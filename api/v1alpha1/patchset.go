package v1alpha1

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Defaults of the controller's timing.
const (
	DefaultInterval = 10 * time.Minute
	DefaultTimeout  = time.Minute
)

// PatchSet renders a source of Kubernetes manifests with patches. In a cluster, the result is
// published as a Flux ExternalArtifact of the same name, for a Kustomization to apply.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="State",type=string,JSONPath=`.status.state`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type PatchSet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec names the manifests and says how to change them.
	// +required
	Spec PatchSetSpec `json:"spec"`

	// Status is what the controller last did.
	// +kubebuilder:default={"observedGeneration":-1,"state":"Pending"}
	// +optional
	Status PatchSetStatus `json:"status,omitzero"`
}

// PatchSetList is a list of PatchSets.
//
// +kubebuilder:object:root=true
type PatchSetList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []PatchSet `json:"items"`
}

// PatchSetSpec names the manifests and says how to change them.
//
// +kubebuilder:validation:XValidation:rule="!has(self.helm) || !has(self.helm.__namespace__) || !has(self.ignore)",message="ignore is for plain directories; a chart has its .helmignore"
type PatchSetSpec struct {
	Location `json:",inline"`

	// Ignore leaves files of a plain directory out, in .sourceignore syntax, relative to path.
	// +optional
	Ignore string `json:"ignore,omitempty"`

	// Helm makes the main source a Helm chart.
	// +optional
	Helm *Helm `json:"helm,omitempty"`

	// Resources are more input, read after the main source. Each must give an object, unless it is optional.
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Resources []Resource `json:"resources,omitempty"`

	// HelmReleases picks the Flux HelmReleases of the input to patch inside. Their charts' objects get the
	// same steps as the input, and the difference becomes one more entry of each release's postRenderers.
	// +structType=atomic
	// +optional
	HelmReleases *Target `json:"helmReleases,omitempty"`

	// Interval is how often the controller checks the artifact when nothing has happened. Changes
	// of a source are seen at once, whatever it is. The default is 10m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:MaxLength=16
	// +optional
	Interval *metav1.Duration `json:"interval,omitempty"`

	// Timeout bounds the controller's fetching and rendering. The default is 1m.
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h))+$`
	// +kubebuilder:validation:MaxLength=16
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// Suspend stops the controller from rendering. The last artifact stays.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// Patches are merge patches and JSON patches, applied in order to whole objects.
	// +kubebuilder:validation:MaxItems=5000
	// +optional
	Patches []Patch `json:"patches,omitempty"`

	// PodPatches are merged into every pod template, in any kind, after patches.
	// +kubebuilder:validation:MaxItems=5000
	// +optional
	PodPatches []PodPatch `json:"podPatches,omitempty"`

	// ContainerPatches are merged into every container, in any kind, after podPatches.
	// +kubebuilder:validation:MaxItems=5000
	// +optional
	ContainerPatches []ContainerPatch `json:"containerPatches,omitempty"`

	// PatchesFrom reads merge patches and PatchSet libraries from files. They are applied before
	// the patches written here.
	// +kubebuilder:validation:MaxItems=100
	// +optional
	PatchesFrom []PatchesFrom `json:"patchesFrom,omitempty"`

	// Parameters are filled into the whole spec wherever it has ${NAME}, before anything is read. They never
	// touch the input. In a cluster, Flux's postBuild has filled them in, or else their defaults do.
	// +optional
	Parameters []Parameter `json:"parameters,omitempty"`

	// Schemas are CRDs or OpenAPI v2 or v3 documents that say how lists merge and which fields
	// exist. They win over CRDs in the input, and are never output.
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Schemas []Location `json:"schemas,omitempty"`

	// ClusterSchemas makes the controller also use the cluster's CRDs. Outside a cluster the
	// --schemas flag must stand in for them.
	// +optional
	ClusterSchemas bool `json:"clusterSchemas,omitempty"`

	// ListRules say how lists merge, over any schema. The last matching rule wins.
	// +optional
	ListRules []ListRule `json:"listRules,omitempty"`

	// Workloads say where custom resources keep the settings of the Pods that their operators make,
	// so that pod patches, container patches and images reach them.
	// +optional
	Workloads []Workload `json:"workloads,omitempty"`

	// ListLoss says what happens when replacing a list would lose an item.
	// The default is Fail.
	// +kubebuilder:validation:Enum=Fail;Warn
	// +optional
	ListLoss Policy `json:"listLoss,omitempty"`

	// Variables substitutes ${NAME} placeholders in the input before any patch. Without it they
	// pass through.
	// +optional
	Variables *Variables `json:"variables,omitempty"`

	// Namespace moves the objects to another namespace, after the patches.
	// +optional
	Namespace *NamespaceMove `json:"namespace,omitempty"`

	// Images set the name, tag or digest of images, in order, after the patches.
	// +optional
	Images []Image `json:"images,omitempty"`

	// ImageMirrors rewrite every image of the output, after images.
	// +optional
	ImageMirrors []ImageMirror `json:"imageMirrors,omitempty"`

	// AllowedImages are prefixes, by whole path segments, one of which each image of the output
	// must start with.
	// +optional
	AllowedImages []string `json:"allowedImages,omitempty"`

	// RestartOnConfigChange annotates each pod template with a digest of the ConfigMaps of the output
	// that it uses, so that a change to their data replaces its Pods.
	// +optional
	RestartOnConfigChange bool `json:"restartOnConfigChange,omitempty"`

	// PodSecurity checks every pod template against a Pod Security level, after the patches.
	// +optional
	PodSecurity *PodSecurity `json:"podSecurity,omitempty"`

	// Validation says what happens when a patch brings in a field or value that the API
	// server would refuse. The default is Fail.
	// +kubebuilder:validation:Enum=Fail;Warn;Ignore
	// +optional
	Validation Policy `json:"validation,omitempty"`

	// Notes says what happens to notes, which mark what is allowed but probably not meant. Fail makes
	// them errors, and Ignore hides them. By default they are shown, and strict ignores them.
	// +kubebuilder:validation:Enum=Fail;Ignore
	// +optional
	Notes Policy `json:"notes,omitempty"`

	// Strict turns every warning into an error.
	// +optional
	Strict bool `json:"strict,omitempty"`

	// Removals keeps the last artifact if a new result lacks protected objects of it, or most of them.
	// The guard is on without this field.
	// +nullable
	// +optional
	Removals *Removals `json:"removals,omitempty"`

	// Output wraps the rendered manifests for a consumer that does not apply them directly.
	// +optional
	Output *Output `json:"output,omitempty"`
}

// Policy says how a finding is treated.
type Policy string

// The policies.
const (
	PolicyFail    Policy = "Fail"
	PolicyWarn    Policy = "Warn"
	PolicyIgnore  Policy = "Ignore"
	PolicyRewrite Policy = "Rewrite"
	PolicyKeep    Policy = "Keep"
	PolicyDrop    Policy = "Drop"
)

// GetInterval returns the interval, or its default.
func (in *PatchSet) GetInterval() time.Duration {
	return durationOr(in.Spec.Interval, DefaultInterval)
}

// GetTimeout returns the timeout, or its default.
func (in *PatchSet) GetTimeout() time.Duration {
	return durationOr(in.Spec.Timeout, DefaultTimeout)
}

func durationOr(given *metav1.Duration, fallback time.Duration) time.Duration {
	if given == nil || given.Duration <= 0 {
		return fallback
	}
	return given.Duration
}

// Locations returns every place that the spec reads from, the main source first.
func (in *PatchSetSpec) Locations() []Location {
	locations := append([]Location{in.Location}, in.Helm.GetValuesFrom()...)
	for _, resource := range in.Resources {
		if resource.Objects == "" {
			locations = append(append(locations, resource.Location()), resource.Helm.GetValuesFrom()...)
		}
	}
	for _, from := range in.PatchesFrom {
		locations = append(locations, from.Location)
	}
	locations = append(locations, in.Schemas...)
	if in.Output != nil && in.Output.ClusterAPIProvider != nil {
		locations = append(locations, in.Output.ClusterAPIProvider.Metadata)
	}
	return locations
}
