package render_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// releaseCase is a HelmRelease of a chart with one file of templates. Release and spec are the insides of flow maps.
type releaseCase struct {
	templates, release, beside, spec string
	// target is the inside of helmReleases.
	target string
	// has and lacks are texts of the output. If fails is set, a diagnostic must say that.
	has, lacks []string
	fails      string
}

func (c releaseCase) render(t *testing.T) *pipeline.Result {
	dir := fixture.Files{
		"chart/Chart.yaml": "{apiVersion: v2, name: kiln, version: 1.2.3}", "chart/values.yaml": "{tag: '1', token: '', count: 1, debug: false, size: small, version: v1.9.0}", "chart/templates/all.yaml": c.templates,
		"input.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: kiln, namespace: shop}\n" +
			"spec: {chart: {spec: {chart: chart, sourceRef: {kind: HelmRepository, name: charts}}}, " + c.release + "}\n---\n" + c.beside,
		"patchset.yaml": fixture.PatchSet("test", "  {path: input.yaml, helmReleases: {"+c.target+"}, "+c.spec+"}\n"),
	}.Write(t)
	patchSet, err := project.Read(tree.Local(filepath.Join(dir, "patchset.yaml")))
	require.NoError(t, err)
	result, err := pipeline.Run(t.Context(), (&project.Sources{Project: patchSet, Dirs: project.Dirs{"charts": dir}}).Request())
	require.NoError(t, err)
	return result
}

const (
	everyContainer = "containerPatches: [{patch: 'tty: true'}]"
	mirrored       = "imageMirrors: [{from: reg.test, to: reg.test/mirror}]"
	fromSecret     = "valuesFrom: [{kind: Secret, name: values}]"
	valuesSecret   = "{apiVersion: v1, kind: Secret, metadata: {name: values, namespace: shop}, stringData: {values.yaml: '{token: hunter2-hunter2, tag: secret-tag}'}}"
	innerRelease   = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: inner}, spec: {chartRef: {kind: OCIRepository, name: a}}}"
)

func releasePod(fields string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata: {name: kiln}\nspec:\n  containers: [{name: app, image: 'reg.test/app:{{ .Values.tag }}', " + fields + "}]\n"
}

// releasePods returns a Pod for each name, with a container of its own.
func releasePods(names ...string) (templates string) {
	for i, name := range names {
		templates += "---\n" + strings.NewReplacer("name: kiln", "name: '"+name+"'", "name: app", "name: app"+strconv.Itoa(i)).Replace(releasePod(""))
	}
	return templates
}

// Every case that succeeds has also passed the trial with kustomize.
func TestReleases(t *testing.T) {
	withToken := releasePod("args: ['--token={{ .Values.token }}', --level=1]")
	for name, c := range map[string]releaseCase{
		"a range is pinned": {templates: releasePod(""), spec: everyContainer, has: says("version: \"1.2.3\"")},
		"values are not mirrored twice": {
			templates: releasePod("args: ['--image={{ .Values.image }}']"), release: "values: {image: 'reg.test/b:1'}", spec: mirrored,
			has: says("image: 'reg.test/b:1'", "--image=reg.test/mirror/b:1"), lacks: says("mirror/mirror"),
		},
		"steps reach the release before it is templated": {
			templates: releasePod(""), spec: "namespace: {to: moved}, patches: [{target: {kind: HelmRelease}, patch: 'spec: {values: {tag: b}}'}], " + mirrored,
			has: says("reg.test/mirror/app:b", "namespace: moved"),
		},
		"its own post-renderers come first": {
			templates: releasePod(""), release: "postRenderers: [{kustomize: {images: [{name: reg.test/app, newTag: own}]}}]", spec: mirrored,
			has: says("newTag: own", "reg.test/mirror/app:own"),
		},
		"values come from a ConfigMap": {
			templates: releasePod(""), release: "valuesFrom: [{kind: ConfigMap, name: values, valuesKey: a, targetPath: tag}]", spec: mirrored,
			beside: "{apiVersion: v1, kind: ConfigMap, metadata: {name: values}, data: {a: b}}", has: says("mirror/app:b"),
		},
		"yes is text, as Flux reads it": {templates: releasePod(""), release: "values: {tag: yes}", spec: mirrored, has: says("mirror/app:yes")},
		"a random name is a pattern": {
			templates: strings.Replace(releasePod(""), "name: kiln", "name: 'kiln-{{ randAlpha 5 | lower }}-{{ .Release.Revision }}-job'", 1),
			spec:      everyContainer, has: says("name: kiln-.*-job"),
		},
		"a pattern passes over the other objects that it matches": {
			templates: releasePods("kiln-{{ .Release.Revision }}", "kiln-a-{{ .Release.Revision }}", "kiln-a-b", "other"), spec: everyContainer, has: says("name: kiln-a-.*|kiln-a-b"),
		},
		"a pattern deletes no other object": {
			templates: releasePods("kiln-{{ .Values.tag }}", "kiln-a"), release: "values: {tag: '${TAG}'}",
			spec: "patches: [{target: {kind: Pod, exclude: [{name: kiln-a}]}, patch: '$patch: delete'}]", has: says("!patchset.dev/other"),
		},
		"an object is deleted": {
			templates: releasePod("") + "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}", spec: "patches: [{target: {name: a}, patch: '$patch: delete'}]", has: says("$patch: delete"),
		},
		"items are moved and removed by index": {
			templates: releasePod("env: [{name: A, value: '{{ randAlpha 9 }}'}, {name: B}, {name: C}]"),
			spec:      `patches: [{target: {kind: Pod}, patch: '[{op: move, from: /spec/containers/0/env/0, path: /spec/containers/0/env/2}, {op: remove, path: /spec/containers/0/env/0}]'}]`,
			has:       says("op: move", "op: remove, path: /spec/containers/0/env/1"),
		},
		"a value from a Secret is not written": {
			templates: withToken, release: fromSecret, beside: valuesSecret, spec: "containerPatches: [{patch: 'args: [{$patch: flags}, --level=2]'}]",
			has: says("--level=2"), lacks: says("--token=hunter2"),
		},
		"unknown values may add variables before a patch's": {
			templates: releasePod("env: [{name: A}]"), release: fromSecret, spec: "containerPatches: [{patch: 'env: [{name: B, value: b}]'}]", has: says("0/env/-, value: {"), lacks: says(`env/1"`),
		},
		"unknown values may add no variable after a patch's": {
			templates: releasePod("env: [{name: A, value: $(B)}]"), release: fromSecret, spec: "containerPatches: [{patch: 'env: [{name: B, value: b}]'}]", has: says(`env/1", value: end`),
		},
		"a random value may be overwritten": {
			templates: releasePod("env: [{name: A, value: '{{ randAlpha 9 }}'}]"), spec: "containerPatches: [{patch: 'env: [{name: A, value: b}]'}]", has: says("env/0/value, value: b"),
		},
		"a placeholder of a patch stays, and one of the chart is hidden from postBuild": {
			templates: releasePod("workingDir: '/${HOME}'"), spec: `containerPatches: [{patch: "workingDir: {$patch: edit, append: '/${TEAM}'}"}]`,
			has: says(`"/\u0024{HOME}/${TEAM}`), lacks: says("${HOME}"),
		},
		"unknown values pin what the steps found right": {
			templates: releasePod("tty: true"), release: fromSecret, spec: "containerPatches: [{patch: 'tty: true', optional: true}], allowedImages: [reg.test]",
			has: says(`0/tty", value: true`, `0/image", value: reg.test/app:1`),
		},
		"an operator's Pod is patched and guarded": {
			templates: prometheus("image: 'reg.test/a:1'"), release: fromSecret, spec: containerPatch("resources: {limits: {cpu: 1}}") + ", allowedImages: [reg.test]",
			has:   says("path: /spec/resources", `spec/image", value: reg.test/a:1`, `spec/containers", value: null`, `spec/thanos", value: null`, "|Kafka|"),
			lacks: says("spec/spec"),
		},
		"what lookup would find is not demanded": {
			templates: `{{ if and .Release.IsUpgrade (not (lookup "v1" "Secret" "a" "b")) }}{{ fail "no password" }}{{ end }}` + "\n" + releasePod(""), spec: everyContainer, has: says("tty"),
		},
		"placeholders that the templates cannot take": {
			templates: releasePod(`args: ['{{ semverCompare ">1" .Values.tag }}', '{{ gt .Values.count 1.0 }}', {{ ternary "a" "b" .Values.debug }}]`),
			release:   "values: {tag: '${TAG}', count: '${COUNT}', debug: '${DEBUG}'}", spec: everyContainer, has: says("tty", "${TAG}"),
		},
		"a sample is the chart's default": {
			templates: releasePod(`args: ['{{ (index (dict "small" (list 1)) .Values.size) | first }}', '{{ index (list "a" "b") (int .Values.count) }}', '{{ gt .Values.count 0.0 }}']`),
			release:   "values: {size: '${SIZE}', count: '${COUNT}'}", spec: everyContainer, has: says("tty"),
		},
		"a chart's own release is excluded":          {templates: releasePod("") + "---\n" + innerRelease, target: "name: kiln, exclude: [{name: inner}]", spec: mirrored},
		"no step is meant for a chart's own release": {templates: releasePod("") + "---\n" + innerRelease, spec: "patches: [{target: {kind: Pod}, patch: 'spec: {hostname: a}'}]"},
		"a check passes over an excluded release":    {templates: releasePod(""), beside: innerRelease, target: "name: kiln, exclude: [{name: inner}]", spec: "allowedImages: [reg.test]"},
		"a mirror passes over an unselected release": {templates: releasePod(""), beside: innerRelease, target: "name: kiln", spec: mirrored},

		"allowedImages misses an unselected release": {
			templates: releasePod(""), beside: innerRelease, target: "name: kiln", spec: "allowedImages: [reg.test]", fails: "does not check the Pods of HelmRelease/inner",
		},
		"podSecurity misses an unselected release": {
			templates: releasePod(""), beside: innerRelease, target: "name: kiln", spec: "podSecurity: {level: baseline}", fails: "does not check the Pods of HelmRelease/inner",
		},
		"a step cannot reach a chart's own release": {
			templates: releasePod("") + "---\n" + innerRelease, target: "name: kiln", spec: mirrored, fails: "would not reach those of HelmRelease/inner in shop (HelmRelease/kiln in shop)",
		},
		"a mirror starts from a default that is only a sample": {
			templates: strings.ReplaceAll(releasePod(`args: ['{{ semverCompare ">1" .Values.tag }}']`), ".tag", ".version"),
			release:   "values: {version: '${VERSION}'}", spec: mirrored, fails: "starts from this value",
		},
		"a mirror starts from a placeholder in an object that may be off": {
			templates: "{{ if .Values.debug }}\n" + releasePod("") + "{{ end }}", release: "values: {tag: '${TAG}', debug: '${DEBUG}'}", spec: mirrored, fails: "starts from this value",
		},
		"a mirror starts from a placeholder's sample": {
			templates: releasePod(`args: ['{{ semverCompare ">1" .Values.tag }}']`), release: "values: {tag: '${TAG}'}", spec: mirrored, fails: "starts from this value",
		},
		"a mirror starts from a Secret's value":   {templates: releasePod(""), release: fromSecret, beside: valuesSecret, spec: mirrored, fails: "starts from this value"},
		"a mirror starts from a placeholder":      {templates: releasePod(""), release: "values: {tag: '${TAG}'}", spec: mirrored, fails: "starts from this value"},
		"a mirror starts from a Secret elsewhere": {templates: releasePod(""), release: "valuesFrom: [{kind: Secret, name: a, targetPath: tag}]", spec: mirrored, fails: "starts from this value"},
		"a patch copies a Secret's value": {
			templates: withToken, release: fromSecret, beside: valuesSecret, fails: "would be written into the HelmRelease",
			spec: "patches: [{target: {kind: Pod}, patch: '[{op: copy, from: /spec/containers/0/args, path: /spec/containers/0/command}]'}]",
		},
		"a patch sets a Secret's value": {
			templates: "{apiVersion: v1, kind: Secret, metadata: {name: a}}", spec: "patches: [{target: {kind: Secret}, patch: 'stringData: {a: b}'}]", fails: "a Secret's value would be written",
		},
		"install and upgrade differ in a container": {
			templates: releasePod("") + "  {{- if .Release.IsUpgrade }}\n  initContainers: [{name: migrate, image: a}]\n  {{- end }}", spec: everyContainer,
			fails: "one patch on install and another on upgrade",
		},
		"required is checked if all values are known": {templates: `{{ required "give a token" .Values.token }}`, spec: everyContainer, fails: "give a token"},
		"a key of valuesFrom is missing":              {release: "valuesFrom: [{kind: Secret, name: values, valuesKey: value.yaml}]", beside: valuesSecret, fails: `did you mean "values.yaml"`},
		"a check reaches inside":                      {templates: releasePod(""), spec: "allowedImages: [other.test]", fails: "reg.test/app:1 is not under other.test"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result := c.render(t)
			said := result.Diagnostics.Text() + result.Notes.Text()
			require.Equal(t, c.fails == "", said == "", said)
			assert.Contains(t, said, c.fails)
			assert.NotContains(t, said, "hunter2")
			for _, text := range c.has {
				assert.Contains(t, result.Manifests.String(), text)
			}
			for _, text := range c.lacks {
				assert.NotContains(t, result.Manifests.String(), text)
			}
		})
	}
}

func TestThePostRendererFailsClosed(t *testing.T) {
	seen := strings.Replace(releasePod(""), "{{ .Values.tag }}", "1", 1)
	entry, err := releaseCase{templates: seen, spec: mirrored}.render(t).PostRenderers[0].Entry.MarshalJSON()
	require.NoError(t, err)
	for given, want := range map[string]string{
		strings.Replace(seen, "app:1", "app:2", 1):                       "PatchSet expects in Pod kiln: spec/containers/0/image",
		strings.Replace(seen, "name: app", "name: other", 1):             "PatchSet expects in Pod kiln: spec/containers/0/name",
		strings.Replace(seen, "}]", "}, {name: b}]", 1):                  "PatchSet expects in Pod kiln: spec/containers/1",
		seen + "---\n" + innerRelease:                                    "previousNames:inner",
		seen + "  initContainers: [{name: b}]\n":                         "PatchSet expects in Pod kiln: spec/initContainers",
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}":         "PodExpectedByPatchSet.v1.[noGrp]/kiln",
		seen + "---\n{apiVersion: v1, kind: Job, metadata: {name: new}}": "PatchSet:did not see this workload, so it would run unpatched internal.config.kubernetes.io/previousKinds:Job internal.config.kubernetes.io/previousNames:new",
	} {
		_, err := kustomize.PostRenderer(entry).Run([]manifest.File{{Name: "a", Data: given}})
		assert.ErrorContains(t, err, want)
	}
}

func TestAnUnknownValueMayTurnAnObjectOff(t *testing.T) {
	for condition, release := range map[string]string{
		".Values.debug": "values: {debug: '${A}'}", ".Values.cache.enabled": "values: {cache: {enabled: '${A:=false}'}}", "gt .Values.count 0.0": "values: {count: '${A}'}",
		"and .Values.debug true": "valuesFrom: [{kind: ConfigMap, name: elsewhere, targetPath: debug}]",
	} {
		t.Run(condition, func(t *testing.T) {
			t.Parallel()
			templates := releasePods("always") + "{{ if " + condition + " }}\n---\n" + releasePod("") + "{{ end }}"
			output := releaseCase{templates: templates, release: release, spec: everyContainer}.render(t).Manifests.String()
			assert.Contains(t, output, "PatchSet expects in Pod kiln")
			assert.Contains(t, output, "metadata: {name: always}")
			assert.Equal(t, 1, strings.Count(output, "apiVersion: v1"), "only one Pod must exist")
		})
	}
}

func TestReviewsShowAReleasesObjects(t *testing.T) {
	const claim = "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}\n" +
		"---\n{apiVersion: v1, kind: Secret, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}}"
	before := releaseCase{templates: releasePod("args: ['{{ .Values.token }}']") + claim, release: fromSecret, beside: valuesSecret, spec: everyContainer}
	now := before
	now.templates = releasePod("args: ['{{ .Values.token }}', --new]")
	upgrade, err := report.Since(before.render(t).Result, now.render(t).Result, "main")
	require.NoError(t, err)
	destructive := map[string]bool{}
	for _, object := range upgrade.Objects {
		destructive[object.String()] = object.Destructive
		assert.NotContains(t, object.Diff, "hunter2")
	}
	const of = " in shop (HelmRelease/kiln in shop)"
	assert.Equal(t, map[string]bool{"Pod/kiln" + of: false, "PersistentVolumeClaim/data" + of: true, "Secret/kept" + of: false}, destructive)
	assert.Empty(t, upgrade.Diagnostics, "the guard does not block what a chart drops")
}

func TestOnlyAnObjectThatStaysCanRefuseAnUpdate(t *testing.T) {
	job := func(name string) string {
		return "{apiVersion: batch/v1, kind: Job, metadata: {name: '" + name + "'}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: 'a:{{ .Values.tag }}'}]}}}}"
	}
	for templates, stays := range map[string]bool{
		job("kiln"): true, job("kiln-{{ .Values.token | sha256sum | trunc 5 }}"): true, job("kiln-{{ .Release.IsUpgrade }}"): true,
		job("kiln-{{ .Release.Revision }}"): false, job("kiln-{{ randAlpha 5 | lower }}"): false, "{{ if .Release.IsInstall }}" + job("kiln") + "{{ end }}": false,
	} {
		t.Run(templates, func(t *testing.T) {
			t.Parallel()
			with := func(tag string) *pipeline.Result {
				return releaseCase{templates: templates, release: "values: {token: '${A}', tag: " + tag + "}", spec: everyContainer}.render(t)
			}
			upgrade, err := report.Since(with("a").Result, with("b").Result, "main")
			require.NoError(t, err)
			assert.Equal(t, report.Kept, upgrade.Fate)
			assert.Equal(t, stays, len(upgrade.Refusals) > 0)
		})
	}
}
