package definition

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/validation"
)

// hintFor returns the way out of a mistake that users of kustomize, Helm and Flux often make in a PatchSet, or "".
func hintFor(fault validation.Fault) string {
	var names []string
	for _, step := range fault.Path {
		if !step.IsItem {
			names = append(names, step.Name)
		}
	}
	if len(names) < 2 {
		return ""
	}
	parent, name := names[len(names)-2], names[len(names)-1]
	switch {
	case fault.Unknown:
		return counterpartOf(parent, name)
	case fault.Kind == validation.WrongType:
		return formOf(parent, name)
	}
	return ""
}

// counterpartOf says what takes the place of another tool's field.
func counterpartOf(parent, name string) string {
	isIn := func(name string, names ...string) bool { return slices.Contains(names, name) }
	switch {
	case parent == "helm" && isIn(name, "chart", "repo", "repoURL", "repository", "version"):
		return "name the chart with path, or with a HelmChart or OCIRepository in sourceRef"
	case isIn(parent, "podPatches", "containerPatches") && name == "target":
		return `did you mean "parentTarget"?`
	case isIn(parent, "patches", "podPatches", "containerPatches") && isIn(name, "apiVersion", "kind", "metadata", "spec"):
		return "if this belongs to the patch, indent it further than patch:"
	case parent != "spec":
		return ""
	case name == "targetNamespace":
		return "write namespace: {to: NAME}"
	case isIn(name, "patchesStrategicMerge", "patchesJson6902"):
		return "both kinds of patch go under patches"
	case name == "values":
		return "a chart's values go under helm.values"
	case isIn(name, "labels", "commonLabels", "commonAnnotations", "commonMetadata"):
		return "write a patch of metadata, with target: {kind: .*}"
	case name == "configMapGenerator":
		return "write an entry of resources, with path and configMap"
	case isIn(name, "namePrefix", "nameSuffix", "secretGenerator"):
		return "only kustomize does this; a kustomization can be the PatchSet's input"
	}
	return ""
}

// formOf shows how a field is written.
func formOf(parent, name string) string {
	switch {
	case name == "patch":
		return "a patch is text: write patch: | and indent it below"
	case name == "labelSelector" || name == "annotationSelector":
		return "write it as for kubectl: app=web,tier!=cache"
	case name == "containers":
		return "write containers: {names: [NAME]}"
	case parent != "spec":
		return ""
	}
	return map[string]string{
		"namespace": "write namespace: {to: NAME}", "resources": "write resources: [{path: FILE}]", "helmReleases": "write helmReleases: {name: .*}",
	}[name]
}
