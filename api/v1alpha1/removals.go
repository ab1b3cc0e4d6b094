package v1alpha1

// Removals guards against a result that lacks objects of the last one, which Flux would then prune.
//
// +structType=atomic
type Removals struct {
	// Protect lists further objects that may not go. Always protected are Namespaces, CRDs, volumes and
	// their claims, StatefulSets, kinds that hold data or take other objects with them, and what Helm would keep.
	// +optional
	Protect []Target `json:"protect,omitempty"`

	// MaxPercent is how many of the objects, and of the main source's alone, may go at once; two always
	// may. The default is 50, and 100 turns this check off.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	// +optional
	MaxPercent *int32 `json:"maxPercent,omitempty"`

	// Allow lists objects that may go, and that do not count towards maxPercent. The entry
	// {kind: .*} turns the guard off.
	// +optional
	Allow []Target `json:"allow,omitempty"`
}
