// Command gen derives two schemas of a patchset.yaml from the CRD: a JSON Schema for editors, and the one
// that validation uses. Its arguments are the CRD's file and those two.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

type props = apiextensionsv1.JSONSchemaProps

// fileSchema holds the PatchSet's schema for its own document only, since sources may share the file.
type fileSchema struct {
	Schema string `json:"$schema"`
	Title  string `json:"title"`
	If     props  `json:"if"`
	Then   props  `json:"then"`
}

func main() {
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func run(crdFile, editorFile, validationFile string) error {
	text, err := os.ReadFile(crdFile)
	if err != nil {
		return err
	}
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal(text, &crd); err != nil {
		return err
	}
	patchSet := *crd.Spec.Versions[0].Schema.OpenAPIV3Schema
	patchSet.Properties["apiVersion"], patchSet.Properties["kind"] = constant(v1alpha1.APIVersion), constant(v1alpha1.Kind)
	patchSet.Properties["status"] = props{Type: "object", XPreserveUnknownFields: new(true)}
	validated := transform(*patchSet.DeepCopy(), forValidation)
	validated.Required = nil // the command line can supply all that a spec would
	patchSet.Properties["status"] = props{Type: "object"}
	return errors.Join(write(validationFile, validated), write(editorFile, fileSchema{
		Schema: "http://json-schema.org/draft-07/schema#",
		Title:  v1alpha1.Kind,
		If:     props{Properties: map[string]props{"kind": constant(v1alpha1.Kind)}},
		Then:   transform(patchSet, forEditors),
	}))
}

func write(file string, schema any) error {
	text, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(text, '\n'), 0o644)
}

func constant(value string) props {
	return props{Type: "string", Enum: []apiextensionsv1.JSON{{Raw: []byte(`"` + value + `"`)}}}
}

// transform applies a change to a schema and to all schemas inside it.
func transform(schema props, change func(*props)) props {
	change(&schema)
	for name, property := range schema.Properties {
		schema.Properties[name] = transform(property, change)
	}
	if schema.Items != nil {
		*schema.Items.Schema = transform(*schema.Items.Schema, change)
	}
	return schema
}

// forEditors drops the CEL rules and the limits on lists, and closes each object to unknown fields.
func forEditors(schema *props) {
	schema.XValidations, schema.MaxItems = nil, nil
	if len(schema.Properties) > 0 {
		schema.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: false}
	}
}

// forValidation drops what only a cluster demands: the limits on lists, which bound the cost of CEL rules
// there, and the rules whose message speaks of a cluster.
func forValidation(schema *props) {
	schema.Description, schema.MaxItems = "", nil
	schema.XValidations = slices.DeleteFunc(schema.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
		return strings.Contains(rule.Message, "in a cluster")
	})
}
