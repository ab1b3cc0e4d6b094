package schema

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Definition is what a CRD or an OpenAPI document says about one version of a kind.
type Definition struct {
	// Origin names the CRD or the document, for messages.
	Origin string
	// Schema is the OpenAPI schema, or nil if the version has none.
	Schema *node.Node
	// Document is the OpenAPI document that a $ref points into. It is nil for a CRD.
	Document *node.Node
	// HasStatus is true if the version has the status subresource, so that a manifest's status is ignored.
	HasStatus bool
	// Listed is false if the CRD lacks the version, and Served is also false if it has served: false.
	Listed, Served bool
	// ServedVersions are all that the CRD serves.
	ServedVersions []string
}

// CRDVersions returns the versions of a CRD in the form of apiextensions.k8s.io/v1. In v1beta1, a single
// version, the schema and the subresources may stand in the spec instead.
func CRDVersions(crd *node.Node) []*node.Node {
	spec := crd.Get("spec")
	versions := slices.Clone(spec.Get("versions").Elements())
	if name := spec.Get("version"); len(versions) == 0 && name != nil {
		versions = append(versions, node.NewMap(node.NewField("name", name), node.NewField("storage", node.NewBool(true))))
	}
	for i, version := range versions {
		versions[i] = version.With("schema", cmp.Or(version.Get("schema"), spec.Get("validation"))).
			With("subresources", cmp.Or(version.Get("subresources"), spec.Get("subresources")))
	}
	return versions
}

// IsServed reports whether an item of CRDVersions is served. A CRD that was written only for its schema may not say.
func IsServed(version *node.Node) bool {
	served := version.Get("served")
	return !served.Is(node.Bool) || served.IsTrue()
}

func crdDefinition(crd *node.Node, version, origin string) *Definition {
	versions := CRDVersions(crd)
	if len(versions) == 0 {
		return &Definition{Origin: origin, Schema: crd.Get("spec", "validation", "openAPIV3Schema"), Listed: true, Served: true}
	}
	definition := &Definition{Origin: origin}
	for _, each := range versions {
		name := each.Get("name").Value()
		if IsServed(each) {
			definition.ServedVersions = append(definition.ServedVersions, name)
		}
		if name == version {
			definition.Listed, definition.Served = true, IsServed(each)
			definition.Schema, definition.HasStatus = each.Get("schema", "openAPIV3Schema"), each.Get("subresources", "status") != nil
		}
	}
	return definition
}
