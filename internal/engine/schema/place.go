package schema

import (
	"maps"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Place is what is known about one position in an object. It follows two schemas at once: the one
// declared for the object's kind, and Kubernetes' own, which also holds for metadata, containers and
// pod templates inside a custom resource.
type Place struct {
	Role Role

	declared, native *Type
	// isBuiltin is true where native is the schema, rather than a guess from the shape of the value.
	isBuiltin bool
	isRoot    bool
	search    search
	kind      *kindInfo
	builtins  *Builtins
}

// kindInfo is what all places of one object share.
type kindInfo struct{ definition, unserved *Definition }

// Definition returns where the schema of the object's kind comes from, or nil if no CRD or OpenAPI document has one.
func (p Place) Definition() *Definition {
	if p.kind == nil {
		return nil
	}
	return p.kind.definition
}

// Unserved returns the CRD that does not serve the object's version, or nil.
func (p Place) Unserved() *Definition {
	if p.kind == nil {
		return nil
	}
	return p.kind.unserved
}

func (p Place) origin() string {
	if p.Definition() == nil {
		return ""
	}
	return p.Definition().Origin
}

// Type returns the schema that values here must fit, or nil.
func (p Place) Type() *Type {
	if p.declared == nil && p.isBuiltin {
		return p.native
	}
	return p.declared
}

// Shape returns the best description of the fields here, even a guess, or nil.
func (p Place) Shape() *Type {
	if p.native != nil {
		return p.native
	}
	return p.declared
}

// IsBuiltin reports whether the place is part of one of Kubernetes' own types.
func (p Place) IsBuiltin() bool { return p.isBuiltin }

// IsResource reports whether a map here has apiVersion, kind and metadata, declared or not.
func (p Place) IsResource() bool { return p.isRoot || p.declared != nil && p.declared.Embedded }

// Field returns the place under a map key. The values that stand there, in the object and perhaps in
// a patch, show whether they are containers where no schema says.
func (p Place) Field(name string, values ...*node.Node) Place {
	child := p.step(name)
	if name == "metadata" && (p.IsResource() || p.search != searchNothing) {
		child.becomeMetadata(p.IsResource())
	}
	child.assumeRole(name, values)
	return child
}

// Item returns the place of a list's items.
func (p Place) Item(values ...*node.Node) Place {
	child := p.descend(p.declared.Item(), p.native.Item())
	if p.Role == ContainerList {
		child.becomeContainer()
	} else {
		child.assumeRole("", values)
	}
	return child
}

func (p Place) step(name string) Place {
	child := p.descend(p.declared.Field(name), p.native.Field(name))
	child.search = p.searchUnder(name, child.Type())
	return child
}

func (p Place) descend(declared, native *Type) Place {
	p.Role, p.isRoot, p.declared, p.native = Plain, false, declared, native
	if declared != nil && declared.builtin {
		p.declared, p.native, p.isBuiltin = nil, declared, true
	}
	return p
}

func (p *Place) becomeMetadata(ofResource bool) {
	if p.native == nil {
		p.native = p.builtins.metadata
	}
	// A CRD cannot describe a resource's metadata, and generators leave a template's empty.
	if t := p.declared; ofResource || t != nil && t.Kind == Object && t.Fields == nil && t.Values == nil && !t.Open {
		p.declared, p.native, p.isBuiltin = nil, p.builtins.metadata, true
	}
}

// AsPodSpec returns the place with lists that merge as those of a Pod's spec.
func (p Place) AsPodSpec() Place {
	p.native = p.builtins.podSpec
	return p
}

// AsPodTemplate returns the place with the schema of Kubernetes' pod template, and no other.
func (p Place) AsPodTemplate() Place {
	return Place{Role: PodTemplate, native: p.builtins.podTemplate, isBuiltin: true, builtins: p.builtins}
}

// IsNativeStruct reports whether one of Kubernetes' own types says which fields a map here has. That
// a key is called metadata is too little to go by.
func (p Place) IsNativeStruct() bool {
	return p.native != nil && p.native.Fields != nil && (p.isBuiltin || p.native != p.builtins.metadata)
}

// NativeFields returns the fields of a place of which IsNativeStruct is true, and else none.
func (p Place) NativeFields() []string {
	if !p.IsNativeStruct() {
		return nil
	}
	return slices.Sorted(maps.Keys(p.native.Fields))
}

// HasField reports whether either schema allows a key here, by its name or as any key of a map.
func (p Place) HasField(name string) bool {
	isHeader := p.IsResource() && slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, name)
	return isHeader || p.declared.Field(name) != nil || p.native.Field(name) != nil
}

// DeclaresField reports whether a schema names a key here, or else will have validation refuse it.
func (p Place) DeclaresField(name string) bool {
	t := p.Type()
	return p.Shape().Declares(name) || t.Declares(name) || t != nil && t.Kind == Object && t.Values == nil && !t.Open
}

// InText returns the place of a document that is held in a string here. Nothing describes it.
func (p Place) InText() Place { return Place{search: searchNothing, builtins: p.builtins} }
