package load_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

const hasWatch = `.Capabilities.APIVersions.Has "watch.example/v1"`

func monitorIf(condition, otherwise string) fixture.Files {
	return fixture.Files{
		"chart/values.yaml": "monitor: false\nsize: 1\n",
		"chart/templates/m.yaml": "{{ if " + condition + " }}\napiVersion: watch.example/v1\nkind: Monitor\nmetadata: {name: m, namespace: shop}\n" +
			"{{ else }}\n" + otherwise + "\n{{ end }}\n# {{ .Values.size }}\n",
	}
}

func TestAPIThatDefeatsAValue(t *testing.T) {
	const asksFor, on = `watch.example/v1.*apiVersions`, "values: {monitor: true}"
	wanted := "and .Values.monitor (" + hasWatch + ")"
	checkCharts(t, map[string]chartCase{
		"gives nothing":     {files: monitorIf(wanted, ""), helm: on, says: asksFor},
		"asks for a kind":   {files: monitorIf(`and .Values.monitor ($.Capabilities.APIVersions.Has "watch.example/v1/Monitor")`, ""), helm: on, says: asksFor},
		"asks twice":        {files: monitorIf(`and .Values.monitor (.Capabilities.APIVersions.Has "a.example/v1") (`+hasWatch+")", ""), helm: on, says: asksFor},
		"fails without it":  {files: monitorIf(hasWatch, `{{ fail "no CRD" }}`), says: "no CRD.*" + asksFor},
		"stated as absent":  {files: monitorIf(wanted, ""), helm: on + ", apiVersions: []", gives: "ConfigMap"},
		"stated as served":  {files: monitorIf(wanted, ""), helm: on + ", apiVersions: [watch.example/v1]", gives: "Monitor"},
		"also by default":   {files: monitorIf(hasWatch, ""), helm: "values: {size: 2}", gives: "ConfigMap"},
		"a required value":  {files: monitorIf(hasWatch, ""), data: `a: {{ required "give it" .Values.a }}`, helm: "values: {a: b}", gives: "a: b"},
		"a removed API":     {files: fixture.Files{"chart/templates/p.yaml": removedAPI}, helm: "values: {psp: true}", gives: "ConfigMap"},
		"a library says so": {files: with(monitorIf(wanted, ""), "lib.yaml", clusterLibrary), helm: on, spec: "  patchesFrom: [{path: lib.yaml}]\n", gives: "Monitor"},
	})
}

const removedAPI = `{{ if and .Values.psp (.Capabilities.APIVersions.Has "policy/v1beta1") }}
{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: p}}
{{ end }}`

var clusterLibrary = fixture.PatchSet("cluster", "  helm: {kubeVersion: 1.29.0, apiVersions: [watch.example/v1]}\n")

func TestALaterLibraryDescribesTheClusterForAnEarlierOnesChart(t *testing.T) {
	checkCharts(t, map[string]chartCase{"": {
		data: "minor: v{{ .Capabilities.KubeVersion.Minor }}", gives: "minor: v29",
		files: fixture.Files{
			"patchset.yaml": fixture.PatchSet("case", "  path: input.yaml\n  patchesFrom: [{path: a.yaml}, {path: b.yaml}]\n"),
			"input.yaml":    fixture.ConfigMap("other", "b"),
			"a.yaml":        fixture.PatchSet("a", "  resources: [{path: chart, helm: {namespace: shop}}]\n"),
			"b.yaml":        clusterLibrary,
		},
	}})
}

func TestParametersAndVariablesInValues(t *testing.T) {
	const image = "a: '{{ .Values.image.tag }}'"
	checkCharts(t, map[string]chartCase{
		"a parameter":     {data: image, helm: "values: {image: {tag: 'v${TAG}'}}", spec: "  parameters: [{name: TAG, default: 2}]\n", gives: "a: 'v2'"},
		"a kept variable": {data: image, helm: "values: {image: {tag: 'v${TAG}'}}", spec: "  variables: {values: {TAG: a}, keep: [TAG]}\n", gives: `v\$\{TAG`, says: "^$|^note"},
		"a variable":      {data: image, helm: "values: {image: {tag: 'v${TAG}'}}", spec: "  variables: {values: {TAG: a}}\n", says: "TAG.*parameters"},
	})
}

func TestDiscovery(t *testing.T) {
	loadWith := func(c chartCase, err error) *render.Job {
		read, readErr := project.Read(tree.Local(filepath.Join(c.write(t), "patchset.yaml")))
		require.NoError(t, readErr)
		return load.Load(t.Context(), load.Request{Definition: read.Definition, File: &read.File, Discover: func(context.Context, string) (plan.Capabilities, error) {
			return plan.Capabilities{KubeVersion: "v1.31.2-gke.1", APIs: []string{"watch.example/v1/Probe"}}, err
		}})
	}
	asks := chartCase{data: "a: '{{ " + hasWatch + ` }} {{ .Capabilities.APIVersions.Has "watch.example/v1/Monitor" }}'`}
	run := loadWith(asks, nil).Charts[0]
	assert.Equal(t, map[string]bool{"watch.example/v1": true, "watch.example/v1/Monitor": false}, run.APIVersions)
	assert.Equal(t, "v1.31.2-gke.1", run.KubeVersion)
	assert.True(t, run.Discovered)
	assert.False(t, run.ReadsAllAPIs)

	assert.True(t, loadWith(chartCase{data: "a: '{{ len .Capabilities.APIVersions }}'"}, nil).Charts[0].ReadsAllAPIs)
	require.ErrorContains(t, loadWith(asks, errors.New("no answer")).Problems, "no answer")

	asks.helm = "kubeVersion: 1.30.0"
	run = loadWith(asks, errors.New("no answer")).Charts[0]
	assert.False(t, run.Discovered)
	assert.False(t, run.APIVersions["watch.example/v1"])
}
