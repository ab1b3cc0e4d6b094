package crd

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// mostInlined bounds the schemas that Inline copies. References can make their number grow exponentially.
const mostInlined = 50_000

// Inline turns a definition of an OpenAPI document into a schema that Compile takes. Resolve returns
// what a $ref points to. A reference that recurs, or names a type of Kubernetes' own, allows anything.
func Inline(definition *node.Node, resolve func(ref string) *node.Node) *node.Node {
	return (&inliner{resolve: resolve}).inline(definition, nil)
}

type inliner struct {
	resolve func(ref string) *node.Node
	count   int
}

func (in *inliner) inline(schema *node.Node, enclosing []*node.Node) *node.Node {
	if !schema.Is(node.Map) {
		return schema
	}
	in.count++
	ref := schema.Get("$ref").Value()
	if in.count > mostInlined || slices.Contains(enclosing, schema) || strings.Contains(ref, "/io.k8s.") {
		return node.NewMap()
	}
	enclosing = append(enclosing, schema)
	// Kubernetes wraps a reference in allOf to give it a description or a default.
	if parts := schema.Get("allOf").Elements(); len(parts) == 1 && parts[0].Get("$ref") != nil {
		return in.inline(parts[0], enclosing)
	}
	if ref != "" {
		if target := in.resolve(ref); target.Is(node.Map) {
			return in.inline(target, enclosing)
		}
		return node.NewMap()
	}
	// Unknown fields are checked from the document itself, so none needs to be pruned.
	result := schema.With(preserveUnknownFields, node.NewBool(true)).Edit()
	for _, field := range schema.Fields {
		result.Set(node.Field{Name: field.Name, Value: in.inlineKeyword(field, enclosing)})
	}
	return result.Node()
}

func (in *inliner) inlineKeyword(keyword node.Field, enclosing []*node.Node) *node.Node {
	switch keyword.Name {
	case "items", "additionalProperties", "not":
		return in.inline(keyword.Value, enclosing)
	case "properties":
		var properties []node.Field
		for _, property := range keyword.Value.Entries() {
			properties = append(properties, node.NewField(property.Name, in.inline(property.Value, enclosing)))
		}
		return node.NewMap(properties...)
	case "allOf", "anyOf", "oneOf":
		var alternatives []*node.Node
		for _, alternative := range keyword.Value.Elements() {
			alternatives = append(alternatives, in.inline(alternative, enclosing))
		}
		return node.NewList(alternatives...)
	}
	return keyword.Value
}
