// Package crd checks custom resources with the API server's own libraries: pruning, defaults, the
// OpenAPI schema, list types and CEL rules. Its errors are the server's, and package validation words them.
package crd

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Schema is the compiled schema of one version of a kind. It may be used concurrently.
type Schema struct {
	// Unchecked describes the parts of the schema that had to be left out.
	Unchecked []string

	hasStatus  bool
	structural *structuralschema.Structural
	values     validation.SchemaValidator
	// rules compiles the CEL rules on first use, which is the slowest part.
	rules func() *cel.Validator
}

// Compile compiles an openAPIV3Schema. With hasStatus, the status of objects is ignored, as it is for a
// version that has the status subresource.
func Compile(source *node.Node, hasStatus bool) (*Schema, error) {
	s := &Schema{hasStatus: hasStatus}
	props, structural, err := convert(s.repair(source, false))
	if err != nil {
		return nil, err
	}
	s.structural = structural
	s.rules = sync.OnceValue(func() *cel.Validator { return cel.NewValidator(structural, true, celconfig.PerCallLimit) })
	s.values, _, err = validation.NewSchemaValidator(props)
	return s, err
}

func convert(source *node.Node) (*apiextensions.JSONSchemaProps, *structuralschema.Structural, error) {
	text, _ := source.MarshalJSON() // every node has a JSON form
	var external apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(text, &external); err != nil {
		return nil, nil, err
	}
	var props apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &props, nil); err != nil {
		return nil, nil, err
	}
	structural, err := structuralschema.NewStructural(&props)
	return &props, structural, err
}

// repair makes a schema usable that the API server would refuse, since the libraries would blame each
// object for the schema's faults. It also drops descriptions, which are most of a CRD's size.
func (s *Schema) repair(schema *node.Node, inChoice bool) *node.Node {
	if !schema.Is(node.Map) {
		return schema
	}
	var fields []node.Field
	for _, field := range schema.Fields {
		if field.Name == "description" || field.Name == "additionalProperties" && field.Value.Value() == "false" {
			continue // pruning finds unknown fields, and names them
		}
		switch field.Name {
		case "properties":
			properties := field.Value.Edit()
			for _, property := range field.Value.Entries() {
				properties.Set(node.Field{Name: property.Name, Value: s.repair(property.Value, inChoice)})
			}
			field.Value = properties.Node()
		case "items", "additionalProperties", "not":
			field.Value = s.repair(field.Value, inChoice || field.Name == "not")
		case "allOf", "anyOf", "oneOf":
			var alternatives []*node.Node
			for _, alternative := range field.Value.Elements() {
				alternatives = append(alternatives, s.repair(alternative, true))
			}
			field.Value = node.NewList(alternatives...)
		}
		if isUsable(field) {
			fields = append(fields, field)
		} else {
			s.Unchecked = append(s.Unchecked, fmt.Sprintf("the %s %s, which is not valid", field.Name, field.Value))
		}
	}
	if inChoice {
		return node.NewMap(fields...)
	}
	return withType(node.NewMap(fields...))
}

func isUsable(keyword node.Field) bool {
	value := keyword.Value.Value()
	switch keyword.Name {
	case "pattern":
		_, err := regexp.Compile(value)
		return err == nil
	case "multipleOf":
		return value != "0" && !strings.HasPrefix(value, "-")
	case "type":
		return slices.Contains([]string{"object", "array", "string", "integer", "number", "boolean"}, value)
	}
	return true
}

// withType fills in a missing type. A schema that says nothing about its value allows anything.
func withType(schema *node.Node) *node.Node {
	switch {
	case schema.Get("type").Value() == "array" && schema.Get("items") == nil:
		return schema.With("items", anything())
	case schema.Get("type") != nil, schema.Get("x-kubernetes-int-or-string").IsTrue():
		return schema
	case schema.Get("properties") != nil:
		return schema.With("type", node.NewString("object"))
	case schema.Get("items") != nil:
		return schema.With("type", node.NewString("array"))
	}
	return schema.With(preserveUnknownFields, node.NewBool(true))
}

const preserveUnknownFields = "x-kubernetes-preserve-unknown-fields"

func anything() *node.Node {
	return node.NewMap(node.NewField(preserveUnknownFields, node.NewBool(true)))
}
