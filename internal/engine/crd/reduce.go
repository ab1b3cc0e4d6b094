package crd

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Reduce returns the part of an openAPIV3Schema that validating the objects needs. Compiling takes time
// in proportion to the schema, and an object uses few of the thousands of fields that a CRD may declare.
func Reduce(schema *node.Node, objects []*node.Node) *node.Node { return reduce(schema, objects, "") }

// reduce keeps a property if a value has it, if it has a default, or if a rule further up may name it.
func reduce(schema *node.Node, values []*node.Node, rules string) *node.Node {
	if !schema.Is(node.Map) {
		return schema
	}
	if fallback := schema.Get("default"); fallback != nil {
		values = append(slices.Clip(values), fallback)
	}
	if len(values) == 0 {
		schema = schema.With("x-kubernetes-validations", nil) // they run only on a value that is there
	}
	for _, keyword := range []string{"x-kubernetes-validations", "allOf", "x-kubernetes-list-map-keys"} {
		if value := schema.Get(keyword); value != nil {
			rules += value.Fingerprint()
		}
	}
	var items, entries []*node.Node
	byName := map[string][]*node.Node{}
	for _, value := range values {
		items = append(items, value.Items...)
		for _, field := range value.Fields {
			entries, byName[field.Name] = append(entries, field.Value), append(byName[field.Name], field.Value)
		}
	}
	if properties := schema.Get("properties"); properties.Is(node.Map) {
		var kept []node.Field
		for _, property := range properties.Fields {
			if byName[property.Name] != nil || property.Value.Get("default") != nil || mayName(rules, property.Name) {
				property.Value = reduce(property.Value, byName[property.Name], rules)
				kept = append(kept, property)
			}
		}
		schema = schema.With("properties", node.NewMap(kept...))
	}
	return schema.With("items", reduce(schema.Get("items"), items, rules)).
		With("additionalProperties", reduce(schema.Get("additionalProperties"), entries, rules))
}

// mayName is true for any name that CEL would spell with escapes.
func mayName(rules, name string) bool {
	return rules != "" && (strings.Contains(rules, name) || strings.ContainsAny(name, "./-_"))
}
