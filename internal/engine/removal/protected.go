package removal

import (
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/known"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// isProtectedByDefault is true for an object that holds data, or whose deletion takes other objects with it.
func isProtectedByDefault(object *manifest.Object) bool {
	switch object.Kind {
	case "Namespace", "CustomResourceDefinition", "PersistentVolume", "PersistentVolumeClaim", "StatefulSet":
		return true
	}
	return known.IsProtected(object.Group, object.Kind) || HelmKeeps(object)
}

// HelmKeeps reports whether Helm leaves the object in the cluster when its chart drops it.
func HelmKeeps(object *manifest.Object) bool {
	return strings.EqualFold(strings.TrimSpace(object.Annotations.Get("helm.sh/resource-policy").Value()), "keep")
}

// IsPrunable is false for an object whose label or annotation tells Flux to leave it in the cluster.
func IsPrunable(object *manifest.Object) bool {
	says := func(name, value string) bool {
		key := "kustomize.toolkit.fluxcd.io/" + name
		return strings.EqualFold(object.Labels.Get(key).Value(), value) || strings.EqualFold(object.Annotations.Get(key).Value(), value)
	}
	return !says("prune", "disabled") && !says("reconcile", "disabled") && !says("ssa", "ignore")
}
