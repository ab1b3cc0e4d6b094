package v1alpha1

import apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

// Location is a file or directory, in a Flux source or behind a URL.
//
// +kubebuilder:validation:XValidation:rule="has(self.sourceRef) != has(self.url)",message="exactly one of sourceRef and url is required: an object in a cluster has no file that a path could be relative to"
// +kubebuilder:validation:XValidation:rule="has(self.url) == has(self.digest)",message="url and digest go together: a url is always pinned"
type Location struct {
	// SourceRef names the Flux source that holds the files.
	// +optional
	SourceRef *SourceReference `json:"sourceRef,omitempty"`

	// URL is the address of a YAML or JSON file, or of a .tar.gz archive, instead of sourceRef.
	// The controller fetches it only if it is under --allowed-urls.
	// +kubebuilder:validation:Pattern=`^https?://.+$|\$\{\w+\}`
	// +kubebuilder:validation:MaxLength=2048
	// +optional
	URL string `json:"url,omitempty"`

	// Digest is the checksum of what url serves, as sha256:HEX.
	// +kubebuilder:validation:Pattern=`^sha256:[a-f0-9]{64}$|\$\{\w+\}`
	// +optional
	Digest string `json:"digest,omitempty"`

	// Path is a file or directory inside the source; without a source, it is relative to the file
	// that the PatchSet was read from. The default is ".".
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Path string `json:"path,omitempty"`
}

// HasSource reports whether the path lies in a source, rather than beside the PatchSet's file.
func (in Location) HasSource() bool {
	return in.SourceRef != nil || in.URL != ""
}

// SourceReference names a Flux source.
type SourceReference struct {
	// Kind is the kind of the source.
	// +kubebuilder:validation:Enum=GitRepository;OCIRepository;Bucket;ExternalArtifact;HelmChart
	// +required
	Kind string `json:"kind"`

	// Name is the name of the source.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +required
	Name string `json:"name"`

	// Namespace is the namespace of the source. The default is the PatchSet's; another one needs
	// --no-cross-namespace-refs=false on the controller.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
}

// PatchesFrom is a file or directory of merge patches and PatchSet libraries.
type PatchesFrom struct {
	Location `json:",inline"`

	// RestrictTo hides every other object from these patches, and keeps them from changing an
	// object's identity or any setting of the whole render.
	// +optional
	RestrictTo *Target `json:"restrictTo,omitempty"`

	// With gives values to the parameters that the libraries declare, by name.
	// +kubebuilder:validation:Type=object
	// +optional
	With *apiextensionsv1.JSON `json:"with,omitempty"`
}

// Parameter is something that a PatchSet or library lets its users choose.
type Parameter struct {
	// Name is what ${NAME} refers to in the spec, patches and objects.
	// +kubebuilder:validation:Pattern=`^[A-Za-z_][A-Za-z0-9_]*$`
	// +required
	Name string `json:"name"`

	// Description says what it is for. It is shown if the value is missing.
	// +optional
	Description string `json:"description,omitempty"`

	// Default is its value, of any type, unless another is given.
	// +optional
	Default *apiextensionsv1.JSON `json:"default,omitempty"`
}
