package v1alpha1

// Resource is more input: a location, a chart, files to make a ConfigMap of, or objects written in place.
//
// +kubebuilder:validation:XValidation:rule="[has(self.sourceRef), has(self.url), has(self.objects)].exists_one(given, given)",message="exactly one of sourceRef, url and objects is required: an object in a cluster has no file that a path could be relative to"
// +kubebuilder:validation:XValidation:rule="has(self.url) == has(self.digest)",message="url and digest go together: a url is always pinned"
// +kubebuilder:validation:XValidation:rule="!has(self.objects) || !(has(self.path) || has(self.ignore) || has(self.configMap))",message="objects goes with none of path, ignore and configMap"
// +kubebuilder:validation:XValidation:rule="!has(self.helm) || !(has(self.objects) || has(self.ignore) || has(self.configMap))",message="helm goes with none of objects, ignore and configMap"
// +kubebuilder:validation:XValidation:rule="!has(self.helm) || has(self.helm.__namespace__)",message="helm.namespace is required"
type Resource struct {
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
	// that the PatchSet was read from. In a source, the default is ".".
	// +kubebuilder:validation:MaxLength=4096
	// +optional
	Path string `json:"path,omitempty"`

	// Ignore leaves files of a plain directory out, in .sourceignore syntax, relative to path.
	// +optional
	Ignore string `json:"ignore,omitempty"`

	// ConfigMap makes the file, or the directory's files, the keys of one ConfigMap.
	// +optional
	ConfigMap *ConfigMapName `json:"configMap,omitempty"`

	// Helm makes the location a Helm chart.
	// +optional
	Helm *Helm `json:"helm,omitempty"`

	// Objects are Kubernetes objects, as YAML or JSON text, instead of a location.
	// +kubebuilder:validation:MinLength=1
	// +optional
	Objects string `json:"objects,omitempty"`

	// Optional lets the entry give no object, or its path be missing.
	// +optional
	Optional bool `json:"optional,omitempty"`
}

// Location returns where the entry's files are.
func (in Resource) Location() Location {
	return Location{SourceRef: in.SourceRef, URL: in.URL, Digest: in.Digest, Path: in.Path}
}

// ConfigMapName names a ConfigMap that is made of files.
type ConfigMapName struct {
	// Name is the ConfigMap's name.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +required
	Name string `json:"name"`

	// Namespace is the ConfigMap's namespace. By default it states none.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`
}
