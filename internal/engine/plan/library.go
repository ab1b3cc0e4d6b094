package plan

import (
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

func isForPatches(field string) bool {
	return slices.Contains([]string{"patches", "podPatches", "containerPatches", "patchesFrom", "parameters"}, field)
}

func isForAllObjects(field string) bool {
	return slices.Contains([]string{"resources", "schemas", "listRules", "workloads", "images", "imageMirrors", "allowedImages", "podSecurity", "restartOnConfigChange"}, field)
}

// MayBeLibrary reports whether a spec has only fields that a library may have.
func MayBeLibrary(spec *node.Node) bool {
	return !slices.ContainsFunc(spec.Entries(), func(field node.Field) bool {
		return !isForPatches(field.Name) && !isForAllObjects(field.Name) && !describesCluster(field)
	})
}

// describesCluster is true for a helm field that makes no chart of the main source.
func describesCluster(field node.Field) bool {
	names := field.Value.Names()
	return field.Name == "helm" && len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return name != "kubeVersion" && name != "apiVersions" })
}

// CheckLibrary returns an error for each field of a PatchSet document that a library may not have.
func CheckLibrary(library *definition.Definition, document node.Parsed, restricted bool) diag.List {
	var problems diag.List
	for _, name := range document.Root.Get("spec").Names() {
		at := library.SpecOrigin().Field(name).Position
		switch {
		case isForPatches(name):
		case !isForAllObjects(name) && !describesCluster(document.Root.Get("spec").Field(name)):
			problems = append(problems, diag.Errorf(at, "a library may not set %s", name).
				WithHint("set it in the PatchSet that reads the library"))
		case restricted:
			problems = append(problems, diag.Errorf(at, "a library under restrictTo may not set %s, which counts for every object", name).
				WithHint("set it in the PatchSet that reads the library, or drop restrictTo"))
		}
	}
	staysInside := func(field string, index int, location v1alpha1.Location) {
		if location.HasSource() || location.Digest != "" {
			problems = append(problems, diag.Errorf(library.SpecOrigin().Field(field).Item(index).Position,
				"a library's %s stay inside the source that it came from", field).WithHint("give only a path, relative to the library's file"))
		}
	}
	for i, location := range library.Spec.Schemas {
		staysInside("schemas", i, location)
	}
	for i, resource := range library.Spec.Resources {
		staysInside("resources", i, resource.Location())
		for _, from := range resource.Helm.GetValuesFrom() {
			staysInside("resources", i, from)
		}
	}
	for i, from := range library.Spec.PatchesFrom {
		staysInside("patchesFrom", i, from.Location)
	}
	return problems
}
