package v1alpha1

import (
	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Finalizer holds a PatchSet until its ExternalArtifact and files are removed.
const Finalizer = Group + "/finalizer"

// State sums up the conditions in one word.
type State string

// The states.
const (
	StatePending   State = "Pending"
	StateRendering State = "Rendering"
	StateReady     State = "Ready"
	StateFailed    State = "Failed"
	StateSuspended State = "Suspended"
)

// Reasons for Ready=False.
const (
	// SourceNotFoundReason means that a referenced source does not exist.
	SourceNotFoundReason = "SourceNotFound"
	// SourceNotReadyReason means that a referenced source has no artifact yet, or is failing.
	SourceNotReadyReason = "SourceNotReady"
	// FetchFailedReason means that a source could not be fetched, or had the wrong digest.
	FetchFailedReason = "FetchFailed"
	// AccessDeniedReason means that a reference or URL is not allowed.
	AccessDeniedReason = "AccessDenied"
	// SourceCycleReason means that the PatchSet is, directly or not, its own source.
	SourceCycleReason = "SourceCycle"
	// RenderFailedReason means that the renderer reported errors.
	RenderFailedReason = "RenderFailed"
	// RemovalBlockedReason means that spec.removals refused a result.
	RemovalBlockedReason = "RemovalBlocked"
	// TimeoutReason means that fetching and rendering took longer than spec.timeout.
	TimeoutReason = "Timeout"
	// ArtifactConflictReason means that someone else's ExternalArtifact has the PatchSet's name.
	ArtifactConflictReason = "ArtifactConflict"
	// PublishFailedReason means that the artifact could not be stored or published.
	PublishFailedReason = "PublishFailed"
	// DeletionFailedReason means that the ExternalArtifact or the files could not be removed.
	DeletionFailedReason = "DeletionFailed"
)

// ArtifactLostCondition is there, and true, while the last good artifact has no file and cannot be
// rendered again. It is also the reason of that condition and of its event.
const ArtifactLostCondition = "ArtifactLost"

// NewArtifactReason is the reason of the event for a new revision.
const NewArtifactReason = "NewArtifact"

// PatchSetStatus is what the controller last did.
type PatchSetStatus struct {
	meta.ReconcileRequestStatus `json:",inline"`

	// State sums up the conditions in one word.
	// +kubebuilder:validation:Enum=Pending;Rendering;Ready;Failed;Suspended
	// +optional
	State State `json:"state,omitempty"`

	// ObservedGeneration is the last generation that the controller acted on.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling, Stalled and ArtifactLost.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// Artifact is the last good result. It stays when a render fails.
	// +optional
	Artifact *meta.Artifact `json:"artifact,omitempty"`

	// InputDigest identifies everything that the artifact was rendered from. While it stays the
	// same, nothing is fetched or rendered.
	// +optional
	InputDigest string `json:"inputDigest,omitempty"`

	// Sources are the revisions that the artifact was rendered from, the main source first.
	// +kubebuilder:validation:MaxItems=2322
	// +optional
	Sources []SourceStatus `json:"sources,omitempty"`

	// ClusterSchemaGroups are the API groups in which a CRD was looked up in the cluster. A change to
	// a CRD of one of them is a new render.
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	ClusterSchemaGroups []string `json:"clusterSchemaGroups,omitempty"`

	// Charts says what each chart of the artifact was templated for. A change to an answer of the cluster is a new render.
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Charts []ChartStatus `json:"charts,omitempty"`

	// Patches says what the patches, and after them the built-in steps, did to the artifact. It has
	// the first 100.
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Patches []PatchStatus `json:"patches,omitempty"`

	// Warnings are the renderer's first warnings about the artifact.
	// +kubebuilder:validation:MaxItems=20
	// +optional
	Warnings []string `json:"warnings,omitempty"`

	// Notes are the renderer's first notes about the artifact: what is allowed, but probably not meant.
	// +kubebuilder:validation:MaxItems=20
	// +optional
	Notes []string `json:"notes,omitempty"`
}

// SourceStatus is the revision of a source that was used.
type SourceStatus struct {
	// Kind is the kind of a Flux source.
	// +optional
	Kind string `json:"kind,omitempty"`

	// Name is the name of a Flux source.
	// +optional
	Name string `json:"name,omitempty"`

	// Namespace is the namespace of a Flux source.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// URL is the address of a url source, without credentials or query.
	// +optional
	URL string `json:"url,omitempty"`

	// Revision is the source's revision; for a url, its digest.
	Revision string `json:"revision"`

	// Digest is the checksum of what was fetched.
	Digest string `json:"digest"`
}

// ChartStatus says what a chart was told about its cluster.
type ChartStatus struct {
	// Release is the NAMESPACE/NAME of the chart's release, or else names its HelmRelease.
	Release string `json:"release"`

	// KubeVersion is the version of Kubernetes that the chart saw.
	KubeVersion string `json:"kubeVersion"`

	// Discovered is true if a cluster gave the version and the APIs.
	// +optional
	Discovered bool `json:"discovered,omitempty"`

	// APIVersions has the answer for each API that the chart asked about.
	// +optional
	APIVersions map[string]bool `json:"apiVersions,omitempty"`

	// ReadsAllAPIs is true if the chart may depend on other APIs too.
	// +optional
	ReadsAllAPIs bool `json:"readsAllAPIs,omitempty"`

	// OwnCRDs are the CRDs that the chart's templates brought to the cluster. The chart does not see their APIs.
	// +optional
	OwnCRDs []string `json:"ownCRDs,omitempty"`
}

// PatchStatus says what a patch did.
type PatchStatus struct {
	// Name is the patch's name, else its file or its place in the spec.
	Name string `json:"name"`

	// Matched is the number of objects that the patch matched.
	Matched int `json:"matched"`

	// Changed is the number of objects that the patch changed.
	Changed int `json:"changed"`
}

// GetConditions returns the conditions.
func (in *PatchSet) GetConditions() []metav1.Condition {
	return in.Status.Conditions
}

// SetConditions sets the conditions.
func (in *PatchSet) SetConditions(conditions []metav1.Condition) {
	in.Status.Conditions = conditions
}
