package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestEveryFieldIsDescribed(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	require.NoError(t, yaml.Unmarshal([]byte(fixture.Read(t, fixture.Root("config", "crd", "patchset.dev_patchsets.yaml"))), &crd))
	var forEditors struct {
		Then apiextensionsv1.JSONSchemaProps `json:"then"`
	}
	require.NoError(t, json.Unmarshal([]byte(patchset(t, nil).Output(t, "schema")), &forEditors))
	explained := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties
	for path, schema := range map[string]apiextensionsv1.JSONSchemaProps{
		"the CRD's spec": explained["spec"], "the CRD's status": explained["status"], "the editor's spec": forEditors.Then.Properties["spec"],
	} {
		require.NotEmpty(t, schema.Properties, path)
		assertDescribed(t, path, schema)
	}
}

func assertDescribed(t *testing.T, path string, schema apiextensionsv1.JSONSchemaProps) {
	for name, field := range schema.Properties {
		assert.NotEmpty(t, field.Description, path+"."+name)
		assertDescribed(t, path+"."+name, field)
	}
	if schema.Items != nil {
		assertDescribed(t, path+"[]", *schema.Items.Schema)
	}
}
