package schema

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/known"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// Scope says whether the objects of a kind live in a namespace.
type Scope string

// The scopes, as a CRD spells them.
const (
	UnknownScope Scope = ""
	Namespaced   Scope = "Namespaced"
	ClusterWide  Scope = "Cluster"
)

// Scope returns the scope of an object's kind. A CRD wins over what PatchSet knows. It parses no CRD.
func (c *Catalog) Scope(object manifest.ID) (Scope, error) {
	if words := c.builtins.entry("scope/" + object.Group + "/" + object.Kind); words != nil {
		return Scope(words[0]), nil
	}
	for layer := range layers {
		sources, err := c.sourcesOf(layer, groupKind{object.Group, object.Kind}, true)
		if err != nil {
			return UnknownScope, err
		}
		for _, from := range slices.Backward(sources) {
			if from.scope == Namespaced || from.scope == ClusterWide {
				return from.scope, nil
			}
		}
	}
	return knownScope(object), nil
}

func knownScope(object manifest.ID) Scope {
	switch project := known.ProjectOf(object.Group, object.Kind); {
	case project == nil:
		return UnknownScope
	case slices.Contains(project.Groups[object.Group].ClusterScoped, object.Kind):
		return ClusterWide
	}
	return Namespaced
}
