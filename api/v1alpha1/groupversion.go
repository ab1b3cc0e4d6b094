// Package v1alpha1 holds the types of the patchset.dev/v1alpha1 API.
//
// +kubebuilder:object:generate=true
// +groupName=patchset.dev
package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Names of this API.
const (
	Group      = "patchset.dev"
	Version    = "v1alpha1"
	APIVersion = Group + "/" + Version
	Kind       = "PatchSet"
)

// GroupVersion returns the group and version of this API.
func GroupVersion() schema.GroupVersion {
	return schema.GroupVersion{Group: Group, Version: Version}
}

// AddToScheme registers the types of this API.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion(), &PatchSet{}, &PatchSetList{})
	metav1.AddToGroupVersion(scheme, GroupVersion())
	return nil
}
