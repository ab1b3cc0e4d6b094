package v1alpha1

// ImageMirror rewrites the start of an image name, by whole path segments. The longest from wins.
type ImageMirror struct {
	// From is a registry or repository prefix. For matching, redis:7 is docker.io/library/redis:7.
	// +kubebuilder:validation:MinLength=1
	// +required
	From string `json:"from"`

	// To takes the place of from. The rest of the name, the tag and the digest stay.
	// +kubebuilder:validation:MinLength=1
	// +required
	To string `json:"to"`

	// Everywhere also rewrites images outside containers, such as in flags, variables and custom
	// resources. The default is true; false keeps the mirror to containers. CRDs and Secrets are left alone.
	// +optional
	Everywhere *bool `json:"everywhere,omitempty"`
}

// IsEverywhere returns everywhere, or its default.
func (in ImageMirror) IsEverywhere() bool { return in.Everywhere == nil || *in.Everywhere }

// Image sets parts of each image of a name: in containers, image volumes and fields called image.
type Image struct {
	// Name is the image's name; redis is docker.io/library/redis. A tag in it narrows the match.
	// +kubebuilder:validation:MinLength=1
	// +required
	Name string `json:"name"`

	// NewName takes the place of the name. It has no tag.
	// +optional
	NewName string `json:"newName,omitempty"`

	// NewTag takes the place of the tag, and drops an old digest. It may be TAG@DIGEST.
	// +optional
	NewTag string `json:"newTag,omitempty"`

	// Digest takes the place of the digest, and drops an old tag.
	// +optional
	Digest string `json:"digest,omitempty"`

	// Optional lets the entry match nothing, change nothing, or leave other uses of the image, without an error or a warning.
	// +optional
	Optional bool `json:"optional,omitempty"`
}
