package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/known"
	"github.com/patchset-dev/patchset/internal/fixture"
)

const potCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pots.example.test}
spec:
  group: example.test
  scope: Namespaced
  names: {kind: Pot}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              runs: {type: string}
              glazes: {type: array, items: {type: object, properties: {name: {type: string}, color: {type: string}}}}
`

func TestCheck(t *testing.T) {
	crds, err := readCRDs(filepath.Join(fixture.Files{"crd.yaml": potCRD}.Write(t), "crd.yaml"))
	require.NoError(t, err)
	for data, mistake := range map[string]string{
		"listRules: [{path: spec.glazes, keys: [name]}]":                                "",
		"workloads: [{target: {kind: Pot}, containers: {a: {image: runs}}}]":            "",
		"workloads: [{at: 'spec.glazes[]', containers: {a: {image: color}}}]":           "",
		"workloads: [{containers: {a: {image: 'glazes[name=a].color'}}}]":               "",
		"workloads: [{containers: {a: {image: 'glazes[id=a].color'}}}]":                 "the CRD has no such field",
		"workloads: [{containers: {a: {env: runs}}}]":                                   "its type is string",
		"workloads: [{containers: {a: {env: glazes}}}]":                                 "a field color",
		"workloads: [{pod: {spec.nodeSelecter: runs}}]":                                 "Kubernetes has no such field",
		"listRules: [{path: spec.glaze, keys: [name]}]":                                 "the CRD has no such field",
		"listRules: [{path: spec.runs}]":                                                "not a list",
		"listRules: [{path: spec.glazes}]":                                              "no keys",
		"listRules: [{path: spec.glazes, keys: [id]}]":                                  "no field id",
		"groups: {example.test: {namespaced: [], clusterScoped: [Pot], protected: []}}": "not listed as namespaced",
	} {
		t.Run(data, func(t *testing.T) {
			project := &known.Project{Groups: map[string]known.Kinds{"example.test": {Namespaced: []string{"Pot"}}}}
			require.NoError(t, yaml.Unmarshal([]byte(data), project))
			got, err := check(project, crds)
			require.NoError(t, err)
			assert.Empty(t, got.unchecked)
			assert.Equal(t, mistake == "", len(got.mistakes) == 0, got.String())
			assert.Contains(t, got.String(), mistake)
		})
	}
}
