package render_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func library(spec string) string { return fixture.PatchSet("lib", "  {"+spec+"}\n") }

func TestResources(t *testing.T) {
	a, b, c := fixture.ConfigMap("a", "1"), fixture.ConfigMap("b", "1"), fixture.ConfigMap("c", "1")
	inline := func(objects string) string { return fmt.Sprintf("resources: [{objects: %q}]", objects) }
	made := func(data string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: m, namespace: ns}, " + data + "}\n"
	}
	const asConfigMap = "resources: [{path: d, ignore: '*.bak', configMap: {name: m, namespace: ns}}]"
	check(t, map[string]rule{
		"an entry inside another is read once": {
			input: a, spec: "resources: [{path: d}, {path: d/inner}]", files: fixture.Files{"d/inner/b.yaml": b, "d/z.yaml": c}, want: fixture.Stream(a, c, b),
		},
		"nor as a patch": {
			input: a, spec: "resources: [{path: d/b.yaml}], patchesFrom: [{path: d}]", files: fixture.Files{"d/b.yaml": b}, want: fixture.Stream(a, b),
		},
		"their CRDs are schemas": {
			input: fixture.Lamp("a.test", "[{name: a}]"), spec: inline(fixture.LampCRD("a.test", "name")) + ", patches: [{target: {kind: Lamp}, patch: 'spec: {wicks: [{name: b}]}'}]",
			want: fixture.Stream(fixture.Lamp("a.test", "[{name: b}, {name: a}]"), fixture.LampCRD("a.test", "name")),
		},
		"variables reach them": {
			input: a, spec: "variables: {values: {A: '1'}}, " + inline(fixture.ConfigMap("b", "${A}")), want: fixture.Stream(a, b),
		},
		"a patch may fix an own object": {
			input: a, spec: inline(pod("containers: [{name: app}]")) + ", containerPatches: [{patch: 'image: i'}]", want: fixture.Stream(a, app("")),
		},
		"a source's faults are upstream's": {input: a, spec: "resources: [{path: p.yaml}]", files: fixture.Files{"p.yaml": app("ttty: 1")}, want: fixture.Stream(a, app("ttty: 1"))},
		"an emptied entry":                 {input: a, spec: "resources: [{path: d}]", files: fixture.Files{"d/a.txt": ""}, says: says("/d has no objects", "optional")},
		"a missing one":                    {input: a, spec: "resources: [{path: gone}]", says: says("gone: no such file")},
		"unless it is optional":            {input: a, spec: "resources: [{path: gone, optional: true}]", want: a},
		"which excuses no other fault": {
			input: a, spec: "resources: [{path: d, optional: true}]", files: fixture.Files{"d/a.yaml": fixture.LinkTo + "gone"}, says: says("a.yaml: no such file"),
		},
		"an entry that says nothing": {input: a, spec: "resources: [{optional: true}]", says: says("needs objects")},
		"or too much":                {input: a, spec: "resources: [{objects: a, path: b}]", says: says("stands alone")},
		"a patch points here":        {input: a, spec: fmt.Sprintf("patches: [{patch: %q}]", b), says: says("under resources")},
		"files keep their bytes": {
			input: a, spec: asConfigMap, files: fixture.Files{"d/a.txt": "a\r\n \tb ", "d/b.bin": "\xff\x00", "d/c.bak": "", "d/empty": ""},
			want: fixture.Stream(a, made(`data: {a.txt: "a\r\n \tb ", empty: ""}, binaryData: {b.bin: /wA=}`)),
		},
		"a subdirectory is noted": {
			input: a, spec: asConfigMap, files: fixture.Files{"d/a": "b", "d/sub/c": ""}, want: fixture.Stream(a, made("data: {a: b}")), says: says("note:", "d/sub"),
		},
		"a name that is no key": {input: a, spec: asConfigMap, files: fixture.Files{"d/a b": ""}, says: says("cannot be a key")},
		"more than fits":        {input: a, spec: asConfigMap, files: fixture.Files{"d/a": strings.Repeat("x", limit.MiB+1)}, says: says("1 MiB")},
	})
}

func TestParametersAndNestedLibraries(t *testing.T) {
	using := func(with, spec, want string, texts ...string) rule {
		return rule{
			input: pot(""), spec: "patchesFrom: [{path: lib.yaml, with: {" + with + "}}]", want: want, says: texts,
			files: fixture.Files{"lib.yaml": library("parameters: [{name: A, description: What to use}], " + spec)},
		}
	}
	sets := func(name string) string { return patchSpec(name + ": 1") }
	check(t, map[string]rule{
		"a list or map":               using("A: {z: [1, True], b: 'no'}", patch("spec:\n  a: ${A}"), pot("a: {b: 'no', z: [1, true]}")),
		"quotes make text":            using("A: 3", patchSpec("a: '${A}', b: 'x${A}${B}'"), pot("a: '3', b: 'x3${B}'")),
		"a value is not filled again": using("A: '${A}'", patchSpec("a: 'x${A}'"), pot("a: 'x${A}'")),
		"in keys and targets":         using("A: kiln", "patches: [{target: {name: '${A}'}, patch: \"spec: {'${A}': 1}\"}]", pot("kiln: 1")),
		"in JSON patches":             using("A: 2", patch("- op: add\n  path: /spec/a${A}\n  value: ${A}"), pot("a2: 2")),
		"in objects":                  using("A: b", fmt.Sprintf("resources: [{objects: %q}]", fixture.ConfigMap("${A}", "${A}")), fixture.Stream(pot(""), fixture.ConfigMap("b", "b"))),
		"no list in text":             using("A: [1]", patchSpec("a: 'x${A}'"), "", "cannot be part of a string"),
		"no number loses a digit":     using("A: 1.10", patchSpec("a: 'v${A}'"), "", "put quotes"),
		"no key turns directive":      using("A: $patch", patchSpec("'${A}': delete"), "", "directive"),
		"no key is repeated":          using("A: a", patchSpec("'${A}': 1, a: 2"), "", "one key twice"),
		"null is no value":            using("A: null", sets("a"), "", "has no value", "What to use"),
		"bare in braces is no YAML":   using("A: 1", patchSpec("a: ${A}"), "", "needs quotes"),
		"in the PatchSet itself":      {input: pot("b: '${A}'"), spec: "parameters: [{name: A, default: 2}], " + patch("spec:\n  a: ${A}"), want: pot("a: 2, b: '${A}'")},
		"unset where it occurs":       {input: pot(""), spec: "parameters: [{name: A}], " + patchSpec("a: '${A}'"), says: says("A has no value", "--set A=")},
		"unset and unused":            {input: pot(""), spec: "parameters: [{name: A}], " + sets("a"), want: pot("a: 1")},

		"company, region and cluster": {
			input: pot(""), spec: "patchesFrom: [{path: libs, with: {SIZE: 2}}]", want: pot("size: 2, region: 1"),
			files: fixture.Files{
				"libs/company.yaml": library("parameters: [{name: NUM}], " + patch("spec:\n  size: ${NUM}\n  region: 0")),
				"libs/region.yaml":  fixture.PatchSet("lib", "  parameters: [{name: SIZE}]\n  patchesFrom:\n  - path: company.yaml\n    with:\n      NUM: ${SIZE}\n  "+sets("region")),
			},
		},
		"restrictTo holds all the way down": {
			input: fixture.Stream(pot(""), app("")), spec: "patchesFrom: [{path: a.yaml, restrictTo: {kind: Pot}}]", want: fixture.Stream(pot("a: 1"), app("")),
			files: fixture.Files{"a.yaml": library("patchesFrom: [{path: b.yaml, restrictTo: {name: kiln}}]"), "b.yaml": library(sets("a"))},
		},
		"for settings too": {
			input: pot(""), spec: "patchesFrom: [{path: a.yaml, restrictTo: {kind: Pot}}]", says: says("under restrictTo may not set listRules"),
			files: fixture.Files{"a.yaml": library("patchesFrom: [{path: b.yaml}]"), "b.yaml": library("listRules: [{path: a}]")},
		},
		"a cycle within a directory": {
			input: pot(""), spec: "patchesFrom: [{path: d}]", says: says("cycle", "a.yaml -> "),
			files: fixture.Files{"d/a.yaml": library("patchesFrom: [{path: b.yaml}]"), "d/b.yaml": library("patchesFrom: [{path: a.yaml}]")},
		},
		"a library that names itself": {
			input: pot(""), spec: "patchesFrom: [{path: a.yaml}]", says: says("cycle"), files: fixture.Files{"a.yaml": library("patchesFrom: [{path: a.yaml}]")},
		},
		"a library's objects are no patches": {
			input: pot(""), spec: "patchesFrom: [{path: d}]", want: fixture.Stream(pot(""), fixture.ConfigMap("a", "1")),
			files: fixture.Files{"d/lib.yaml": library("resources: [{path: more}]"), "d/more/a.yaml": fixture.ConfigMap("a", "1")},
		},
		"no other source": {
			input: pot(""), spec: "patchesFrom: [{path: a.yaml}]", says: says("stay inside"),
			files: fixture.Files{"a.yaml": library("resources: [{sourceRef: {kind: Bucket, name: a}}]")},
		},
	})
}

func TestLibrariesThatMultiplyAreRefused(t *testing.T) {
	for with, want := range map[string]string{"x": "1000 entries", "${A}${A}${A}${A}${A}${A}${A}${A}": "128 MiB"} {
		files := fixture.Files{"30.yaml": library("parameters: [{name: A}]")}
		for i := range 30 {
			next := fmt.Sprintf("{path: %d.yaml, with: {A: '%s'}}", i+1, with)
			files[fmt.Sprint(i, ".yaml")] = library("parameters: [{name: A, default: x}], patchesFrom: [" + next + ", " + next + "]")
		}
		assert.ErrorContains(t, renderWith(t, pot(""), "patchesFrom: [{path: 0.yaml}]", files).Diagnostics.Err(), want)
	}
}

func TestNoStringValueChangesAPatchsStructure(t *testing.T) {
	pieces := []string{"a", ": ", "\n", "- ", "{", "}", "[", "]", ",", " #", `"`, "'", "\\", "$patch: delete", "null", "1", "yes", "---", "*", "&", "!", "|", " ", "${A}", "\t"}
	random := rand.New(rand.NewPCG(12, 1))
	files := fixture.Files{"lib.yaml": library("parameters: [{name: A}], " +
		patch("spec:\n  bare: ${A}\n  inside: x${A}y\n  flow: ['${A}', \"${A}\"]\n  block: |\n    ${A}\n  last: 1"))}
	for range 300 {
		var value string
		for range random.IntN(5) {
			value += pieces[random.IntN(len(pieces))]
		}
		result := renderWith(t, pot(""), fmt.Sprintf("patchesFrom: [{path: lib.yaml, with: {A: %q}}]", value), files)
		require.NoError(t, result.Diagnostics.Err(), "%q", value)
		want := fields{"bare": value, "inside": "x" + value + "y", "flow": []any{value, value}, "block": value + "\n", "last": 1.0}
		require.Equal(t, want, fixture.Decoded(t, result.Manifests.String())[0]["spec"], "%q", value)
	}
}

func TestAnUnreadableLibraryIsOneError(t *testing.T) {
	result := renderWith(t, pot(""), "patchesFrom: [{path: lib.yaml, with: {A: b}}]", fixture.Files{"lib.yaml": "["})
	require.Len(t, result.Diagnostics, 1)
	assert.ErrorContains(t, result.Diagnostics, "bad YAML")
}

func TestAnEmptyLibraryIsAnError(t *testing.T) {
	const spec = "patchesFrom: [{path: company.yaml}]"
	check(t, map[string]rule{
		"no bytes":  {input: app(""), spec: spec, files: fixture.Files{"company.yaml": ""}, says: says("company.yaml is empty")},
		"a comment": {input: app(""), spec: spec, files: fixture.Files{"company.yaml": "# none yet\n"}, want: app("")},
	})
}

func TestFluxsEscapeOfAParameterGetsANote(t *testing.T) {
	check(t, map[string]rule{"in a patch": {
		input: app(""), spec: "parameters: [{name: A, default: b}], " + containerPatch("workingDir: $${A}"), want: app("workingDir: $b"), says: says("note:", "postBuild"),
	}})
}
