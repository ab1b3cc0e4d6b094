package release

import (
	"cmp"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// SourceGroup is the API group of Flux's sources.
const SourceGroup = "source.toolkit.fluxcd.io"

// Input has the sources, ConfigMaps and Secrets of a render's input, which releases may refer to.
type Input struct {
	// byName is keyed by identities without a namespace.
	byName map[manifest.ID][]*manifest.Object
}

// NewInput indexes objects.
func NewInput(objects []*manifest.Object) *Input {
	input := &Input{byName: map[manifest.ID][]*manifest.Object{}}
	for _, object := range objects {
		key := manifest.ID{Group: object.Group, Kind: object.Kind, Name: object.Name}
		input.byName[key] = append(input.byName[key], object)
	}
	return input
}

// Find returns an object, or nil. A missing namespace matches any, since the Kustomization will set it.
func (in *Input) Find(id manifest.ID) (found *manifest.Object) {
	for _, object := range in.byName[manifest.ID{Group: id.Group, Kind: id.Kind, Name: id.Name}] {
		if object.Namespace == id.Namespace {
			return object
		}
		if object.Namespace == "" || id.Namespace == "" {
			found = object
		}
	}
	return found
}

// SourceID returns the source that a reference names, from an object of the given namespace.
func SourceID(ref *node.Node, namespace string) manifest.ID {
	return manifest.ID{
		Group: SourceGroup, Kind: ref.Get("kind").Value(), Name: ref.Get("name").Value(), Namespace: cmp.Or(ref.Get("namespace").Value(), namespace),
	}
}
