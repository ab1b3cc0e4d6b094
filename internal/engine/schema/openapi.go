package schema

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// converter turns the schemas of one document into types.
type converter struct {
	// document is what a $ref points into. It is nil for a CRD, which has none.
	document *node.Node
	builtins *Builtins
	types    map[*node.Node]*Type
}

func newConverter(document *node.Node, known *Builtins) *converter {
	return &converter{document: document, builtins: known, types: map[*node.Node]*Type{}}
}

// FromCRDSchema returns the root place of objects that an openAPIV3Schema describes.
func FromCRDSchema(source *node.Node, builtins *Builtins) Place {
	known := builtins.Prepared()
	definition := &Definition{Schema: source, Listed: true, Served: true}
	return Place{declared: newConverter(nil, known).convert(source), kind: &kindInfo{definition: definition}, builtins: known, search: searchNothing, isRoot: true}
}

func (c *converter) convert(schema *node.Node) *Type {
	if !schema.Is(node.Map) {
		return nil
	}
	if known := c.types[schema]; known != nil {
		return known
	}
	t := &Type{}
	c.types[schema] = t // before its fields, which may refer back to it
	for _, part := range c.parts(schema, nil) {
		c.fill(t, part)
	}
	// In OpenAPI an object without properties holds anything; in a CRD it holds nothing.
	if t.Kind == Object && t.Fields == nil && t.Values == nil && c.document != nil {
		t.Open = true
	}
	return t
}

// parts adds to found the schemas that one is made of through $ref and allOf, itself last.
func (c *converter) parts(schema *node.Node, found []*node.Node) []*node.Node {
	if !schema.Is(node.Map) || slices.Contains(found, schema) {
		return found
	}
	position := len(found)
	found = c.parts(Resolve(c.document, schema.Get("$ref").Value()), append(found, schema))
	for _, part := range schema.Get("allOf").Elements() {
		found = c.parts(part, found)
	}
	return append(slices.Delete(found, position, position+1), schema)
}

// Resolve returns what a $ref points to in a document, or nil.
func Resolve(document *node.Node, ref string) *node.Node {
	pointer, isLocal := strings.CutPrefix(ref, "#/")
	if !isLocal {
		return nil
	}
	target := document
	for segment := range strings.SplitSeq(pointer, "/") {
		target = target.Get(strings.ReplaceAll(strings.ReplaceAll(segment, "~1", "/"), "~0", "~"))
	}
	return target
}

func (c *converter) fill(t *Type, schema *node.Node) {
	if builtin := c.builtinRef(schema.Get("$ref").Value()); builtin != nil {
		*t = *builtin
		t.Fields = maps.Clone(t.Fields)
	}
	if kind := kindOf(schema); kind != Any {
		t.Kind = kind
	}
	c.fillObject(t, schema)
	if items := c.convert(schema.Get("items")); items != nil {
		t.Items = items
	}
	if keys, stated := KeysOf(schema); stated {
		t.Keys = keys
	}
	if value := schema.Get("default"); value != nil {
		t.Default = value
	}
	if values := schema.Get("enum"); values != nil {
		t.Enum = values.Items
	}
	t.Format = cmp.Or(schema.Get("format").Value(), t.Format)
}

// builtinRef returns the type of Kubernetes' own that a $ref means if the document lacks it.
// Quantities are always taken from there: a cluster's OpenAPI calls them strings, yet takes numbers.
func (c *converter) builtinRef(ref string) *Type {
	name, isKubernetes := strings.CutPrefix(ref[strings.LastIndex(ref, "/")+1:], "io.k8s.")
	if !isKubernetes || Resolve(c.document, ref) != nil && !strings.HasSuffix(name, ".resource.Quantity") {
		return nil
	}
	return c.builtins.named(name)
}

func (c *converter) fillObject(t *Type, schema *node.Node) {
	for _, property := range schema.Get("properties").Entries() {
		if t.Fields == nil {
			t.Fields = map[string]*Type{}
		}
		if t.Fields[property.Name] = c.convert(property.Value); t.Fields[property.Name] == nil {
			t.Fields[property.Name] = &Type{}
		}
	}
	if values := c.convert(schema.Get("additionalProperties")); values != nil {
		t.Values = values
	}
	t.Open = t.Open || schema.Get("x-kubernetes-preserve-unknown-fields").IsTrue() || schema.Get("additionalProperties").IsTrue()
	t.Embedded = t.Embedded || schema.Get("x-kubernetes-embedded-resource").IsTrue()
	t.Required = append(slices.Clip(t.Required), schema.Get("required").Strings()...)
}

func kindOf(schema *node.Node) Kind {
	kind := Kind(schema.Get("type").Value())
	switch {
	case schema.Get("x-kubernetes-int-or-string").IsTrue(), schema.Get("format").Value() == "int-or-string":
		return IntOrString
	case slices.Contains([]Kind{Object, Array, String, Integer, Number, Boolean}, kind):
		return kind
	case schema.Get("properties") != nil:
		return Object
	case schema.Get("items") != nil:
		return Array
	}
	return Any
}

// KeysOf reads a list's keys from its schema, and reports whether the schema speaks of merging. The
// list-type pair of extensions wins over the patch-strategy pair, and the two are never mixed.
func KeysOf(schema *node.Node) (keys Keys, stated bool) {
	switch schema.Get("x-kubernetes-list-type").Value() {
	case "map":
		return Keys{Names: schema.Get("x-kubernetes-list-map-keys").Strings()}, true
	case "set":
		return Keys{ByValue: true}, true
	case "atomic":
		return Keys{}, true
	}
	strategy := schema.Get("x-kubernetes-patch-strategy").Value()
	if !strings.Contains(strategy, "merge") {
		return Keys{}, strategy != ""
	}
	if key := schema.Get("x-kubernetes-patch-merge-key").Value(); key != "" {
		return Keys{Names: strings.Split(key, ",")}, true
	}
	return Keys{ByValue: schema.Get("items", "properties") == nil}, true
}
