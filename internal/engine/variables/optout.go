package variables

import "github.com/patchset-dev/patchset/internal/engine/manifest"

// OptOutKey is the label or annotation with which an object opts out of Flux's substitution.
const OptOutKey = "kustomize.toolkit.fluxcd.io/substitute"

// OptsOut reports whether Flux leaves an object's placeholders alone.
func OptsOut(object *manifest.Object) bool {
	return object.Labels.Get(OptOutKey).Value() == "disabled" || object.Annotations.Get(OptOutKey).Value() == "disabled"
}
