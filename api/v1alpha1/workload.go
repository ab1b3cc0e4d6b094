package v1alpha1

// Workload says where a custom resource keeps the settings of a Pod that its operator makes.
//
// A path has dots between its keys. NAME[key=value] is an item of a list, which is added if it is
// missing. NAME? is a key that is never added: without it the field is passed over, and a
// container whose image is passed over does not exist.
type Workload struct {
	// Target picks the objects. For them, the entry replaces the workloads that PatchSet knows.
	// +required
	Target Target `json:"target"`

	// At leads to the map that stands for the Pod, and where the other paths start. Without that map
	// there is no Pod. NAME[] is each item of a list; NAME[key=value] and NAME[key!=value] are
	// conditions on a map or on a list's items. The default is spec.
	// +optional
	At string `json:"at,omitempty"`

	// Pod maps fields of a pod template, such as spec.nodeSelector, to their paths.
	// +optional
	Pod map[string]string `json:"pod,omitempty"`

	// Containers maps the name of each container that the operator makes to its fields and their paths.
	// +optional
	Containers map[string]ContainerPaths `json:"containers,omitempty"`
}

// ContainerPaths maps fields of a container, such as env, to their paths in a custom resource.
type ContainerPaths map[string]string
