// Package schema says what is known about each place in an object: its type, how a list there
// merges, and whether it is a container.
//
// Kubernetes' own kinds, CRDs and OpenAPI documents all fill one small model, Type. It holds only
// what merging and validation ask about. Nothing is shared between two Catalogs.
package schema

import "github.com/patchset-dev/patchset/internal/engine/node"

// Kind is the sort of value that a type allows.
type Kind string

// The kinds, as OpenAPI spells them where it has a word.
const (
	Any         Kind = ""
	Object      Kind = "object"
	Array       Kind = "array"
	String      Kind = "string"
	Integer     Kind = "integer"
	Number      Kind = "number"
	Boolean     Kind = "boolean"
	IntOrString Kind = "integer-or-string"
	Quantity    Kind = "quantity"
)

// Type describes a value. Its methods accept nil, which describes nothing.
type Type struct {
	Kind Kind
	// Fields are an object's declared fields, and Values is the type of any others.
	Fields map[string]*Type
	Values *Type
	// Open is true if undeclared fields are kept.
	Open bool
	// Embedded is true for an object that has apiVersion, kind and metadata without declaring them.
	Embedded bool
	Items    *Type
	Keys     Keys
	Default  *node.Node
	Enum     []*node.Node
	Required []string
	// Implied are the fields that the API server takes for empty maps if they are left out.
	Implied []string
	// Format is OpenAPI's, such as int32 or byte.
	Format string
	// Pointers are the scalar and struct fields of one of Kubernetes' own types for which the zero value differs from absence.
	Pointers []string
	// Name is set for a struct of Kubernetes' own, as in api.core.v1.Container.
	Name string

	builtin bool
}

// Keys says what identifies an item of a list. The zero value says that nothing does.
type Keys struct {
	// Names are fields of the item, each perhaps dotted.
	Names []string
	// Ties are further fields, which count only between items that agree on Names.
	Ties []string
	// ByValue is true for a set.
	ByValue bool
}

// Known reports whether items can be told apart.
func (k Keys) Known() bool { return k.ByValue || len(k.Names) > 0 }

// IsBuiltin reports whether the type is one of Kubernetes' own.
func (t *Type) IsBuiltin() bool { return t != nil && t.builtin }

// Field returns the type of an object's field, or nil.
func (t *Type) Field(name string) *Type {
	if t == nil {
		return nil
	}
	if field := t.Fields[name]; field != nil {
		return field
	}
	return t.Values
}

// Declares reports whether the type names all these fields.
func (t *Type) Declares(names ...string) bool {
	for _, name := range names {
		if t == nil || t.Fields[name] == nil {
			return false
		}
	}
	return true
}

// Allows reports whether a value is of the type's kind.
func (t *Type) Allows(value *node.Node) bool {
	switch t.Kind {
	case Object:
		return value.Is(node.Map)
	case Array:
		return value.Is(node.List)
	case String:
		return value.Is(node.String)
	case Integer:
		return value.IsInteger()
	case Number:
		return value.Is(node.Number)
	case Boolean:
		return value.Is(node.Bool)
	case IntOrString:
		return value.IsInteger() || value.Is(node.String)
	case Quantity:
		return value.Is(node.Number) || value.Is(node.String)
	default:
		return true
	}
}

// Item returns the type of a list's items, or nil.
func (t *Type) Item() *Type {
	if t == nil {
		return nil
	}
	return t.Items
}

// isFreeForm reports whether the type leaves open what a value, or a list's items, may hold.
func (t *Type) isFreeForm() bool {
	if t != nil && t.Kind == Array {
		t = t.Items
	}
	return t == nil || t.Kind == Any || t.Open
}

func (t *Type) isContainer() bool {
	return t.Declares("image", "name", "command", "args", "env") && t.Fields["image"].Kind == String
}
