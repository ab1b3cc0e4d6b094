package v1alpha1

// Variables substitutes placeholders as text, in the syntax of Flux and clusterctl.
//
// +structType=atomic
type Variables struct {
	// Values are the variables' values. None may contain a line break.
	// +optional
	Values map[string]string `json:"values,omitempty"`

	// Keep lists the names whose placeholders stay as written, for a later tool to fill.
	// +optional
	Keep []string `json:"keep,omitempty"`

	// Target picks the objects to substitute in. The default is every object that no chart gave.
	// CRDs, and objects with Flux's substitute: disabled, never are.
	// +optional
	Target *Target `json:"target,omitempty"`
}

// PodSecurity checks pod templates as Kubernetes' Pod Security admission would check their Pods.
//
// +structType=atomic
// +kubebuilder:validation:XValidation:rule="!has(self.fix) || !self.fix || has(self.level) && self.level == 'restricted'",message="fix needs level restricted"
// +kubebuilder:validation:XValidation:rule="has(self.level) || has(self.exclude) && !has(self.version)",message="level is required, unless exclude stands alone and adds to that of a library"
type PodSecurity struct {
	// Level is the Pod Security level. Without it, exclude adds to the podSecurity of a library.
	// +kubebuilder:validation:Enum=privileged;baseline;restricted
	// +optional
	Level string `json:"level,omitempty"`

	// Version is the Kubernetes version of the level, such as v1.33. The default is latest.
	// +kubebuilder:validation:Pattern=`^(latest|v1\.(0|[1-9][0-9]*))$|\$\{\w+\}`
	// +optional
	Version string `json:"version,omitempty"`

	// Fix first writes on each container what restricted requires and nothing states. It never
	// overrides a stated value.
	// +optional
	Fix bool `json:"fix,omitempty"`

	// Exclude lists objects that are neither fixed nor checked.
	// +optional
	Exclude []Target `json:"exclude,omitempty"`
}

// Output wraps the rendered manifests.
//
// +structType=atomic
type Output struct {
	// ClusterAPIProvider outputs one ConfigMap that holds the manifests, as the fetchConfig.selector
	// of a cluster-api-operator provider reads it.
	// +optional
	ClusterAPIProvider *ClusterAPIProviderOutput `json:"clusterAPIProvider,omitempty"`
}

// ClusterAPIProviderOutput describes the ConfigMap for cluster-api-operator.
type ClusterAPIProviderOutput struct {
	// Version is the provider's version, such as v2.11.1.
	// +kubebuilder:validation:Pattern=`^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$|\$\{\w+\}`
	// +required
	Version string `json:"version"`

	// Metadata is the provider's metadata.yaml.
	// +required
	Metadata Location `json:"metadata"`

	// Name is the ConfigMap's name. The default is the PatchSet's name.
	// +optional
	Name string `json:"name,omitempty"`

	// Namespace is the ConfigMap's namespace, which must be the provider object's.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Labels are added to the ConfigMap, which always has patchset.dev/provider with its name.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`
}

// ProviderLabel holds the name of a provider's ConfigMap, for fetchConfig.selector to match.
const ProviderLabel = Group + "/provider"

// ConfigDigestAnnotation is what restartOnConfigChange writes on a pod template.
const ConfigDigestAnnotation = Group + "/config-digest"
