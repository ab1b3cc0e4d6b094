package load_test

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/output/pack"
)

// chartCase is a chart whose one ConfigMap has the given data, and a PatchSet for it.
type chartCase struct {
	data, helm, spec string
	files            fixture.Files
	// gives and says are patterns for the output and the messages. Without says there may be none.
	gives, says string
}

func (c chartCase) write(t *testing.T) string {
	files := fixture.Files{
		"chart/Chart.yaml":       "apiVersion: v2\nname: kiln\nversion: 1.0.0\n",
		"chart/values.yaml":      "replicaCount: 1\nimage: {tag: a}\nlabels: {}\n",
		"chart/templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  " + cmp.Or(c.data, "a: b") + "\n",
		"patchset.yaml":          fixture.PatchSet("case", "  path: chart\n  helm: {namespace: shop, "+c.helm+"}\n"+c.spec),
	}
	maps.Copy(files, c.files)
	return files.Write(t)
}

func loadFrom(t *testing.T, dir string, cache *load.Cache) *render.Job {
	root, err := tree.Open(dir, ".")
	require.NoError(t, err)
	read, err := project.Read(root.Child("patchset.yaml"))
	require.NoError(t, err)
	return load.Load(t.Context(), load.Request{Definition: read.Definition, File: &read.File, Cache: cache})
}

func checkCharts(t *testing.T, cases map[string]chartCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := pack.Result(render.Render(t.Context(), loadFrom(t, c.write(t), nil)))
			said := result.Diagnostics.Text() + result.Notes.Text()
			assert.Regexp(t, "(?s)"+cmp.Or(c.says, "^$"), said)
			assert.Regexp(t, "(?s)"+cmp.Or(c.gives, "^$"), result.Manifests.String())
			assert.NotContains(t, said, "hunter")
		})
	}
}

func subchart(name, values string) fixture.Files {
	return fixture.Files{
		"chart/charts/" + name + "/Chart.yaml":       "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n",
		"chart/charts/" + name + "/values.yaml":      values,
		"chart/charts/" + name + "/templates/b.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: {{ .Chart.Name }}}\ndata: {size: '{{ .Values.size }}'}\n",
	}
}

func with(files fixture.Files, name, content string) fixture.Files {
	files[name] = content
	return files
}

const dependsOnClay = "apiVersion: v2\nname: kiln\nversion: 1.0.0\ndependencies: [{name: clay, version: 1.x, alias: mud, condition: mud.enabled}]\n"

func TestWhatAChartSees(t *testing.T) {
	has := func(apis ...string) (data string) {
		for _, api := range apis {
			data += fmt.Sprintf("{{ .Capabilities.APIVersions.Has %q }},", api)
		}
		return "has: " + data
	}
	crd := fixture.LampCRD("a.test", "name")
	checkCharts(t, map[string]chartCase{
		"an old version": {data: has("policy/v1beta1/PodSecurityPolicy", "autoscaling/v2"), helm: "kubeVersion: v1.22.3-eks-1", gives: "has: true,false"},
		"stated APIs":    {data: has("a.test/v1/Lamp", "b.test/v1", "b.test/v1/Other"), helm: "apiVersions: [a.test/v1, b.test/v1/One]", gives: "has: true,true,false"},
		"CRDs": {
			data: has("a.test/v1/Lamp", "a.test/v1", "b.test/v1/Lamp", "a.test/v2"), spec: "  schemas: [{path: b.yaml}]\n",
			files: fixture.Files{"chart/crds/a.yaml": crd, "b.yaml": fixture.LampCRD("b.test", "name")}, gives: "^apiVersion: apiext.*has: true,true,true,false",
		},
		"skipped CRDs are still schemas": {
			helm: "skipCRDs: true", spec: "  patches: [{target: {kind: Lamp}, patch: 'spec: {wicks: [{name: new}]}'}]\n",
			files: fixture.Files{"chart/crds/a.yaml": crd, "chart/templates/a.yaml": fixture.Lamp("a.test", "[{name: old}]")}, gives: "^# Source.*namespace: shop.*new.*old",
		},
		"scopes": {
			files: fixture.Files{"chart/templates/a.yaml": fixture.Stream("apiVersion: v1\nkind: Namespace\nmetadata: {name: a}\n", fixture.Lamp("a.test", "[]"))},
			gives: `metadata: \{name: a\}.*namespace: shop`, says: "^warning: .*nothing says whether.*Lamp/porch",
		},
		"a null removes a default": {data: "a: '{{ toJson .Values }}'", helm: "values: {image: null, labels: null}", gives: `'\{"replicaCount":1\}'`},
		"keys are sorted":          {data: "a: {{ keys .Values | join \"-\" }}", gives: "a: image-labels-replicaCount"},
		"an alias":                 {helm: "values: {mud: {size: 2}}", files: with(subchart("clay", "size: 1"), "chart/Chart.yaml", dependsOnClay), gives: "name: mud.*size: '2'"},
		".helmignore":              {data: `a: "{{ .Files.Get "x.txt" }}{{ .Files.Get ".y" }}"`, files: fixture.Files{"chart/x.txt": "x", "chart/.y": "y", "chart/.helmignore": "*.txt\r\n"}, gives: `a: "y"`},
		"hooks dropped": {
			helm: "hooks: Drop", gives: "a: b\n*$",
			files: fixture.Files{"chart/templates/b.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: b, annotations: {helm.sh/hook: post-upgrade}}\n"},
		},
		"as a library's resource": {
			files: fixture.Files{
				"a.yaml": fixture.ConfigMap("b", "c"), "patchset.yaml": fixture.PatchSet("case", "  path: a.yaml\n  patchesFrom: [{path: l.yaml, with: {TAG: 'b: c'}}]\n"),
				"l.yaml": fixture.PatchSet("l", "  parameters: [{name: TAG}]\n  resources: [{path: chart, helm: {namespace: lib, values: {image: {tag: '${TAG}'}}}}]\n"),
			},
			data: "a: '{{ .Release.Name }} {{ .Values.image.tag }}'", gives: "namespace: lib.*'case b: c'",
		},
	})
}

func TestOnlyWhatRunsCounts(t *testing.T) {
	checkCharts(t, map[string]chartCase{
		"mentioned": {
			data:  `a: ".Release.Revision{{ if false }}{{ lookup "" "" "" "" }}{{ now }}{{ $.Release.IsUpgrade }}{{ end }}{{/* .Release.Revision */}} {{ "}} .Release.Revision" }}"`,
			gives: `a: ".Release.Revision }} .Release.Revision"`,
		},
		"in the notes and a test": {gives: "a: b\n*$", files: fixture.Files{
			"chart/templates/NOTES.txt": `{{ lookup "" "" "" "" }}{{ now }}{{ .Release.Revision }}`,
			"chart/templates/b.yaml":    "apiVersion: v1\nkind: Pod\nmetadata: {name: {{ randAlpha 5 }}, annotations: {helm.sh/hook: test}}\n",
		}},
		"in a helper": {
			data: `a: '{{ include "h" (dict "top" .) }}'`, files: fixture.Files{"chart/templates/_h.tpl": `{{ define "h" }}{{ lookup "" "" "" "" }}{{ .top.Release.Revision | add 1 }}{{ end }}`},
			gives: `a: 'map\[\]2'`, says: "^warning: chart/templates/a.yaml: .*lookup.*note: chart/templates/a.yaml: .*Revision",
		},
		"lookup ignored":     {data: `a: '{{ lookup "" "" "" "" }}'`, helm: "lookup: Ignore", gives: "a: 'map"},
		"settled by a value": {data: "a: {{ .Values.token | default (randAlpha 9) }}", helm: "values: {token: fixed}", gives: "a: fixed"},
		"a fixed date":       {data: `a: x{{ toDate "2006-01-02" "2020-03-04" | date "15h" }}`, gives: "a: x00h"},
		"half settled": {
			data: "{a: {{ uuidv4 }}, b: {{ uuidv4 }}}", spec: "  patches: [{target: {name: a}, patch: 'data: {a: x}'}]\n", says: "^error: [^\n]*data.b: this differs[^\n]*\n[^\n]*\n$",
		},
		"a random object": {files: fixture.Files{"chart/templates/b.yaml": "{{ if randInt 0 2 }}" + fixture.ConfigMap("b", "c") + "{{ end }}"}, says: "ConfigMap/b in shop: whether there is"},
	})
}

func TestProblemsWithValuesPointToTheirLines(t *testing.T) {
	const encodes = "a: {{ .Values.image.tag | b64enc }}"
	checkCharts(t, map[string]chartCase{
		"unused, in a file":             {helm: "valuesFrom: [{path: v.yaml}]", files: fixture.Files{"v.yaml": "image:\n  tga: hunter2\n"}, gives: "a: b", says: `^warning: v.yaml:2: image.tga: .*no effect.*"tag"`},
		"in a list":                     {data: "a: {{ first .Values.list | b64enc }}", helm: "values: {list: ['${A}']}", says: `^error: patchset.yaml:6: list\[0\]: the chart encodes`},
		"a kept name":                   {data: encodes, helm: "values: {image: {tag: '${A}'}}", spec: "  variables: {keep: [A]}\n", gives: "a: JHtBfQ=="},
		"a version":                     {data: "a: v{{ (first .Values.list).tag }}", helm: "values: {list: [{tag: 1.10}]}", says: `^error: patchset.yaml:6: list\[0\].tag: .*another spelling`},
		"a version that stays a number": {data: "a: '{{ eq .Values.version 1.0 }}'", helm: "values: {version: 1.0}", gives: "a: 'true'"},
		"off":                           {helm: "values: {labels: {a: [Off]}}", says: `^error: patchset.yaml:6: labels.a\[0\]: Off without quotes.*write false, or "Off"`},
		"a long number":                 {helm: "values: {id: 123456789012345678}", says: `^error: patchset.yaml:6: id: .*would round it`},
		"numbers that a float holds":    {data: "a: '{{ range .Values.ids }}{{ int64 . }} {{ end }}'", helm: "values: {ids: [9007199254740992, -0, 0x10, 1e3]}", gives: "9007199254740992 0 16 1000"},
		"off in quotes":                 {data: "a: '{{ .Values.labels.a }}{{ .Values.labels.b }}'", helm: "values: {labels: {a: 'off', b: True}}", gives: "offtrue"},
		"off in a file":                 {data: "a: '{{ .Values.a }}'", helm: "valuesFrom: [{path: v.yaml}]", files: fixture.Files{"v.yaml": "a: off"}, gives: "a: 'false'"},
	})
}

func TestHooks(t *testing.T) {
	hook := func(kind, events string) string {
		return "apiVersion: v1\nkind: " + kind + "\nmetadata: {name: b, annotations: {helm.sh/hook: '" + events + "'}}\n"
	}
	only := func(documents ...string) fixture.Files {
		return fixture.Files{"chart/templates/b.yaml": fixture.Stream(documents...)}
	}
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: a, image: a, envFrom: [{secretRef: {name: b}}]}]}\n"
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: b}\n"
	inUse := only(pod, hook("Secret", "pre-install"))
	checkCharts(t, map[string]chartCase{
		"beside another error": {data: "a: {{ uuidv4 }}", files: only(hook("Secret", "pre-install")), says: "data.a: this differs.*upgrade hooks.*Secret/b"},
		"unknown":              {files: only(hook("Secret", "pre-install,later")), says: `does not know.*Secret/b \(later\)`},
		"unknown and kept":     {helm: "hooks: Keep", files: only(hook("Secret", "crd-install"), hook("Pod", "test-failure")), gives: "crd-install'}[^\n]*\n*$"},
		"unknown and dropped":  {helm: "hooks: Drop", files: only(hook("Secret", "crd-install")), gives: "a: b\n*$"},
		"dropped but in use":   {helm: "hooks: Drop", files: inUse, says: `Pod/web in shop: spec.containers\[name=a\].envFrom\[0\].secretRef.name: this names Secret/b`},
		"in use and moved":     {helm: "hooks: Drop", spec: "  namespace: {to: other}\n", files: inUse, says: "this names Secret/b"},
		"of another kind":      {helm: "hooks: Drop", files: only(pod, hook("ConfigMap", "pre-install")), gives: "web"},
		"with a plain twin":    {helm: "hooks: Drop", files: only(pod, hook("Secret", "pre-install"), secret), gives: "web"},
		"added by resources":   {helm: "hooks: Drop", spec: fmt.Sprintf("  resources: [{objects: %q}]\n", secret), files: inUse, gives: "web"},
		"no longer named":      {helm: "hooks: Drop", spec: "  containerPatches: [{patch: 'envFrom: null'}]\n", files: inUse, gives: "web"},
	})
}

func TestRepeatedCRDs(t *testing.T) {
	crd := fixture.LampCRD("a.test", "name")
	checkCharts(t, map[string]chartCase{
		"the same": {files: fixture.Files{"chart/crds/a.yaml": crd, "chart/templates/b.yaml": "# again\n" + crd}, gives: "^apiVersion: apiext.*a: b\n*$"},
		"differing": {
			files: fixture.Files{"chart/crds/a.yaml": crd, "chart/crds/b.yaml": fixture.LampCRD("a.test", "size")}, says: "duplicate",
		},
	})
}

func TestAddedObjectsJoinTheRelease(t *testing.T) {
	with := func(object string) fixture.Files { return fixture.Files{"more.yaml": "apiVersion: v1\n" + object} }
	const added = "  resources: [{path: more.yaml}]\n"
	checkCharts(t, map[string]chartCase{
		"namespaced":   {spec: added, files: with("kind: Secret\nmetadata: {name: b}"), gives: "name: b, namespace: shop"},
		"stated":       {spec: added, files: with("kind: Secret\nmetadata: {name: b, namespace: own}"), gives: "name: b, namespace: own"},
		"cluster-wide": {spec: added, files: with("kind: Namespace\nmetadata: {name: b}"), gives: `\{name: b\}`},
		"YAML only once substituted": {
			spec: added + "  variables: {values: {A: x}}\n", files: with("kind: Secret\nmetadata: {name: b}\nstringData: {a: ${A}}"), gives: "name: b, namespace: shop.*a: x",
		},
	})
}

func TestBadCharts(t *testing.T) {
	checkCharts(t, map[string]chartCase{
		"syntax":                {data: "a: {{ nosuch }}", says: `^error: chart/templates/a.yaml:5: function "nosuch" not defined`},
		"a dependency's schema": {files: with(subchart("clay", "{}"), "chart/charts/clay/values.schema.json", `{"required": ["size"]}`), says: "clay/values.schema.json: clay: .*size"},
		"a dependency's dependency": {
			files: with(subchart("pot", "{}"), "chart/charts/pot/Chart.yaml", strings.Replace(dependsOnClay, "kiln", "pot", 1)), says: "the chart pot depends on .*: clay",
		},
		"another Kubernetes": {files: fixture.Files{"chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0, kubeVersion: <1.30}"}, says: "set helm.kubeVersion"},
		"a library chart":    {files: fixture.Files{"chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0, type: library}"}, says: "library chart"},
		"settings":           {helm: "releaseName: A, kubeVersion: new, hooks: keep, apiVersions: [Lamp]", says: "releaseName.*kubeVersion.*apiVersions.*hooks"},
		"ignore":             {spec: "  ignore: a.yaml\n", says: "ignore is for plain directories"},
		"valuesFiles":        {helm: "valuesFiles: [../patchset.yaml]", says: "has no file ../patchset.yaml"},
		"values in a list":   {helm: "valuesFrom: [{path: v.yaml}]", files: fixture.Files{"v.yaml": "- hunter2"}, says: "v.yaml:1: .*are a map"},
		"encrypted values":   {helm: "valuesFrom: [{path: v.yaml}]", files: fixture.Files{"v.yaml": "sops: {mac: 'ENC[AES256_GCM,data:a,type:str]'}"}, says: "encrypted with SOPS"},
		"a link out":         {files: fixture.Files{"chart/host": fixture.LinkTo + "/"}, says: "chart/host: a link there leaves its source"},
		"missing values of an optional chart": {
			files: fixture.Files{
				"a.yaml":        fixture.ConfigMap("b", "c"),
				"patchset.yaml": fixture.PatchSet("case", "  path: a.yaml\n  resources: [{path: chart, optional: true, helm: {namespace: a, valuesFrom: [{path: gone.yaml}]}}]\n"),
			},
			says: "gone.yaml: no such file",
		},
	})
}

func TestACommitToAPatchDoesNotRunHelmAgain(t *testing.T) {
	cache := load.NewCache(1 << 20)
	object := func(c chartCase) *manifest.Object {
		return loadFrom(t, c.write(t), cache).Inputs[0].Documents[0].Objects[0]
	}
	first := object(chartCase{})
	assert.Same(t, first, object(chartCase{spec: "  patches: [{target: {name: a}, patch: 'data: {a: x}'}]\n"}))
	for _, other := range []chartCase{{data: "a: c"}, {helm: "values: {replicaCount: 2}"}, {helm: "releaseName: other"}} {
		assert.NotSame(t, first, object(other))
	}
}

func TestARoundNumberWithAnExponent(t *testing.T) {
	checkCharts(t, map[string]chartCase{"": {data: `a: "{{ .Values.size }}"`, helm: "values: {size: 10000000}", says: "size: .*with an exponent"}})
}

func TestACommitToOneReleaseDoesNotTemplateTheOthers(t *testing.T) {
	dir, cache := chartCase{data: "a: '{{ .Values.replicaCount }}'"}.write(t), load.NewCache(1<<20)
	helmRelease := func(name, count string) string {
		return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: " + name + ", namespace: " + name + "}\n" +
			"spec: {chart: {spec: {chart: chart, sourceRef: {kind: HelmRepository, name: charts}}}, values: {replicaCount: " + count + "}}\n"
	}
	objects := func(count string) (installed []*manifest.Object) {
		commit := fixture.Files{
			"releases.yaml": fixture.Stream(helmRelease("same", "2"), helmRelease("changed", count)),
			"patchset.yaml": fixture.PatchSet("case", "  path: releases.yaml\n  helmReleases: {name: .*}\n  patches: [{target: {name: a}, patch: 'data: {b: c}'}]\n"),
		}.Write(t)
		read, err := project.Read(tree.Local(commit).Child("patchset.yaml"))
		require.NoError(t, err)
		request := (&project.Sources{Project: read, Dirs: project.Dirs{"charts": dir}}).Request()
		request.Cache = cache
		result, err := pipeline.Run(t.Context(), request)
		require.NoError(t, err)
		require.NoError(t, result.Diagnostics.Err())
		require.Len(t, result.PostRenderers, 2)
		for _, renderer := range result.PostRenderers {
			installed = append(installed, renderer.Install.Objects[0])
		}
		return installed
	}
	before, after := objects("3"), objects("4")
	assert.Same(t, before[0], after[0])
	assert.Contains(t, after[1].Text(), "a: '4'")
}
