package v1alpha1

import (
	"reflect"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// DefaultKubeVersion is what a chart is templated for if no cluster and no kubeVersion says otherwise. No release changes it.
const DefaultKubeVersion = "1.34.0"

// Helm makes a location a Helm chart: a directory or a .tgz. Its objects are those of helm template
// --include-crds. No Helm release is made. At the top of a spec, with only kubeVersion and apiVersions, it makes
// no chart, and states those for all charts of the render.
//
// +structType=atomic
// +kubebuilder:validation:XValidation:rule="has(self.__namespace__) || (has(self.kubeVersion) || has(self.apiVersions)) && !(has(self.releaseName) || has(self.valuesFiles) || has(self.valuesFrom) || has(self.values) || has(self.skipCRDs) || has(self.hooks) || has(self.lookup))",message="namespace is required, unless helm has only kubeVersion and apiVersions"
type Helm struct {
	// Namespace is the release's namespace. Objects of a namespaced kind that state none get it.
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$|\$\{\w+\}`
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// ReleaseName is the release's name. The default is the PatchSet's name.
	// +kubebuilder:validation:MaxLength=53
	// +optional
	ReleaseName string `json:"releaseName,omitempty"`

	// ValuesFiles are files inside the chart. They win over its defaults, and a later one over an earlier.
	// +kubebuilder:validation:MaxItems=20
	// +optional
	ValuesFiles []string `json:"valuesFiles,omitempty"`

	// ValuesFrom are files of values anywhere else. They win over valuesFiles.
	// +kubebuilder:validation:MaxItems=20
	// +optional
	ValuesFrom []Location `json:"valuesFrom,omitempty"`

	// Values win over all others. A null removes a default.
	// +kubebuilder:validation:Type=object
	// +optional
	Values *apiextensionsv1.JSON `json:"values,omitempty"`

	// KubeVersion is the version of Kubernetes that the chart sees, with the APIs that it serves by
	// default. Without it the cluster is asked for both, and where there is none the version is 1.34.0.
	// +optional
	KubeVersion string `json:"kubeVersion,omitempty"`

	// APIVersions are further APIs that the chart sees as served: GROUP/VERSION for all its kinds, or
	// GROUP/VERSION/KIND for one. Where no cluster is asked, even an empty list says that all others are absent.
	// +optional
	APIVersions []string `json:"apiVersions,omitzero"`

	// SkipCRDs leaves the chart's crds directory out of the result.
	// +optional
	SkipCRDs bool `json:"skipCRDs,omitempty"`

	// Hooks says what becomes of install and upgrade hooks, since no Helm release runs them. Keep outputs
	// them as they are, and Drop leaves them out. The default is Fail. Under Argo CD it is Keep, and delete
	// hooks are output too.
	// +kubebuilder:validation:Enum=Fail;Keep;Drop
	// +optional
	Hooks Policy `json:"hooks,omitempty"`

	// Lookup says what happens when a template calls lookup, which finds nothing. The default is Warn.
	// +kubebuilder:validation:Enum=Warn;Ignore
	// +optional
	Lookup Policy `json:"lookup,omitempty"`
}

// IsChart reports whether the field makes its location a chart, rather than only describe the cluster. It may be nil.
func (in *Helm) IsChart() bool {
	if in == nil {
		return false
	}
	describesCluster := in.KubeVersion != "" || in.APIVersions != nil
	return !describesCluster || !reflect.DeepEqual(*in, Helm{KubeVersion: in.KubeVersion, APIVersions: in.APIVersions})
}

// GetValuesFrom returns valuesFrom, also of a nil value.
func (in *Helm) GetValuesFrom() []Location {
	if in == nil {
		return nil
	}
	return in.ValuesFrom
}
