package render_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/fixture"
)

type fields = map[string]any

// generator makes objects, and with isPatch set, patches for them.
type generator struct {
	*rand.Rand
	isPatch bool
}

func newGenerator(seed uint64) generator { return generator{Rand: rand.New(rand.NewPCG(seed, 1))} }

func (g generator) forPatch() generator { return generator{Rand: g.Rand, isPatch: true} }

func (g generator) word() string { return []string{"a", "b", "on", "1", "x: y"}[g.IntN(5)] }

// some drops some of the fields. In a patch, it turns some into null.
func (g generator) some(all fields) fields {
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if roll := g.IntN(10); roll < 3 {
			delete(all, name)
		} else if roll == 3 && g.isPatch {
			all[name] = nil
		}
	}
	return all
}

// keyed returns items in the order of their keys, since the contract, unlike kubectl, moves none.
func (g generator) keyed(key string, item func() fields) []any {
	items := []any{}
	for i := range 5 {
		if roll := g.IntN(8); roll == 0 && g.isPatch {
			items = append(items, fields{key: fmt.Sprint("k", i), "$patch": "delete"})
		} else if roll < 5 {
			made := item()
			made[key] = fmt.Sprint("k", i)
			items = append(items, made)
		}
	}
	return items
}

func (g generator) deployment() fields {
	container := func() fields {
		made := g.some(fields{
			"args":         []any{g.word(), g.word()},
			"env":          g.keyed("name", func() fields { return g.some(fields{"value": g.word()}) }),
			"volumeMounts": g.keyed("mountPath", func() fields { return g.some(fields{"name": g.word(), "readOnly": g.IntN(2) == 0}) }),
			"resources":    fields{"limits": g.some(fields{"cpu": g.IntN(3), "memory": "1Gi"})},
		})
		made["image"] = g.word()
		return made
	}
	return fields{
		"apiVersion": "apps/v1", "kind": "Deployment",
		"metadata": fields{"name": "kiln", "labels": g.some(fields{"a": g.word(), "b": g.word()})},
		"spec": fields{"replicas": g.IntN(3), "template": fields{"spec": g.some(fields{
			"containers":       g.keyed("name", container),
			"imagePullSecrets": g.keyed("name", func() fields { return fields{} }),
			"tolerations":      []any{fields{"key": g.word()}},
		})}},
	}
}

func toJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func toYAML(t *testing.T, value any) string {
	t.Helper()
	text, err := yaml.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func patched(t *testing.T, input, patchText string, files fixture.Files, settings string) string {
	t.Helper()
	result := renderWith(t, input, "validation: Ignore, listLoss: Warn, "+settings+patch(patchText), files)
	require.NoError(t, result.Diagnostics.Err(), "%s\n%s", input, patchText)
	return result.Manifests.String()
}

// withoutLeftovers drops what kubectl copies from a patch into a new subtree and the contract does
// not: nulls, deletes, and maps and lists that nothing went into.
func withoutLeftovers(value any) any {
	switch typed := value.(type) {
	case map[string]any:
		kept := fields{}
		for name, child := range typed {
			if child = withoutLeftovers(child); child != nil {
				kept[name] = child
			}
		}
		if len(kept) == 0 || kept["$patch"] != nil {
			return nil
		}
		return kept
	case []any:
		var kept []any
		for _, item := range typed {
			if item = withoutLeftovers(item); item != nil {
				kept = append(kept, item)
			}
		}
		if kept == nil {
			return nil
		}
		return kept
	}
	return value
}

// unordered sorts every list in a value.
func unordered(t *testing.T, value any) any {
	switch typed := value.(type) {
	case fields:
		for _, child := range typed {
			unordered(t, child)
		}
	case []any:
		for _, item := range typed {
			unordered(t, item)
		}
		slices.SortFunc(typed, func(a, b any) int { return strings.Compare(toJSON(t, a), toJSON(t, b)) })
	}
	return value
}

func TestBuiltInKindsMergeAsInKubectl(t *testing.T) {
	g := newGenerator(1)
	for range 400 {
		object, change := g.deployment(), g.forPatch().deployment()
		want, err := strategicpatch.StrategicMergePatch([]byte(toJSON(t, object)), []byte(toJSON(t, change)), appsv1.Deployment{})
		require.NoError(t, err)
		got := patched(t, toYAML(t, object), toJSON(t, change), nil, "")
		require.Equal(t, withoutLeftovers(fixture.Decoded(t, string(want))[0]), withoutLeftovers(fixture.Decoded(t, got)[0]), "%s\n%s", toJSON(t, object), toJSON(t, change))
	}
}

func TestAPatchAppliedTwiceEqualsItAppliedOnce(t *testing.T) {
	g := newGenerator(2)
	for i := range 200 {
		change := toJSON(t, g.forPatch().deployment())
		strategy := []string{"merge", "append", "prepend", "replace"}[i%4]
		rules := fmt.Sprintf("listRules: [{path: 'spec.template.spec.containers[].args', strategy: %s}, {path: 'spec.template.spec.containers[].env', strategy: %[1]s}], ", strategy)
		once := patched(t, toYAML(t, g.deployment()), change, nil, rules)
		require.Equal(t, fixture.Decoded(t, once), fixture.Decoded(t, patched(t, once, change, nil, rules)), change)
	}
}

func TestWhatAPatchDoesNotNameKeepsItsValue(t *testing.T) {
	spellings := []string{
		"yes", "0640", "0x1F", "1_000", "1.10", "~", "", "'it''s'", `"\u00e9\t\x41"`, "2031-04-05", "=", "${A:=b}", "{k: , l: [on, 'on']}", "!!str 1", "*first",
		">\n    folded\n      more\n\n    text", "|+\n    kept\n", "|2-\n      indented", "|2\n    \ttab", "one\n    two\n\n    three", "'a\n\n    b' # c",
		"\n    <<: *first\n    b: 2", "\n  - - a\n    - b: {}\n  -",
	}
	g := newGenerator(3)
	for range 300 {
		input := object("example.test/v1", "Pot", "first: &first {a: 1, b: 1}\nspec:")
		for i := range 6 {
			input += fmt.Sprintf("  k%d: %s\n", i, spellings[g.IntN(len(spellings))])
		}
		want := fixture.Decoded(t, input)
		want[0]["first"] = fields{"a": "changed", "b": float64(1)}
		require.Equal(t, want, fixture.Decoded(t, patched(t, input, "first: {a: changed}", nil, "")), input)
	}
}

// potSchema is a random structural schema, and makes values that fit it.
type potSchema struct {
	keys      []string
	defaulted bool
}

func (s potSchema) properties(t *testing.T) string {
	id := fields{"type": "integer"}
	if s.defaulted {
		id["default"] = 1
	}
	tags := fields{"type": "array", "x-kubernetes-list-type": "set", "items": fields{"type": "string"}}
	item := fields{"type": "object", "properties": fields{"name": fields{"type": "string"}, "id": id, "note": fields{"type": "string"}, "tags": tags}}
	return toJSON(t, fields{"tags": tags, "coats": fields{"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": s.keys, "items": item}})
}

func (s potSchema) value(g generator) fields {
	tags := func() (made []any) {
		for _, i := range g.Perm(5)[:1+g.IntN(3)] {
			made = append(made, fmt.Sprint("t", i))
		}
		return made
	}
	var coats []any
	for _, i := range g.Perm(3 * len(s.keys))[:1+g.IntN(3)] {
		coat := g.some(fields{"note": g.word(), "tags": tags()})
		if coat["name"] = fmt.Sprint("n", i%3); !s.defaulted || i/3 != 1 || g.IntN(2) == 0 {
			coat["id"] = i / 3
		}
		coats = append(coats, coat)
	}
	return fields{"apiVersion": "example.test/v1", "kind": "Pot", "metadata": fields{"name": "kiln"}, "spec": fields{"tags": tags(), "coats": coats}}
}

func TestCustomResourcesMergeAsUnderServerSideApply(t *testing.T) {
	g := newGenerator(4)
	for range 200 {
		shape := potSchema{keys: [][]string{{"name"}, {"name", "id"}, {"id", "name"}}[g.IntN(3)], defaulted: g.IntN(2) == 0}
		properties := shape.properties(t)
		var schema spec.Schema
		require.NoError(t, json.Unmarshal([]byte(`{"type": "object", "x-kubernetes-preserve-unknown-fields": true,
			"x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "Pot"}],
			"properties": {"spec": {"type": "object", "properties": `+properties+`}}}`), &schema))
		converter, err := managedfields.NewTypeConverter(map[string]*spec.Schema{"Pot": &schema}, true)
		require.NoError(t, err)
		object, change := toJSON(t, shape.value(g)), toJSON(t, shape.value(g))
		live, err := converter.ObjectToTyped(&unstructured.Unstructured{Object: fixture.Decoded(t, object)[0]})
		require.NoError(t, err)
		applied, err := converter.ObjectToTyped(&unstructured.Unstructured{Object: fixture.Decoded(t, change)[0]})
		require.NoError(t, err)
		merged, err := live.Merge(applied)
		require.NoError(t, err)

		got := patched(t, object, change, fixture.Files{"crd.yaml": potCRD(properties[1 : len(properties)-1])}, "schemas: [{path: crd.yaml}], ")
		want := fixture.Decoded(t, toJSON(t, merged.AsValue().Unstructured()))[0]
		require.Equal(t, unordered(t, want), unordered(t, fixture.Decoded(t, got)[0]), "%s\n%s\n%s", properties, object, change)
	}
}

func TestTheResultIsTheSameForAnyNumberOfCores(t *testing.T) {
	g := newGenerator(5)
	var documents []string
	for i := range 60 {
		documents = append(documents, strings.Replace(toYAML(t, g.deployment()), "name: kiln", fmt.Sprint("name: kiln-", i), 1))
	}
	settings := fmt.Sprintf("validation: Warn, listLoss: Warn, podSecurity: {level: restricted, fix: true}, containerPatches: [{patch: '{args: [z], bad: 1, worse: 2}'}], "+
		"patches: [{target: {kind: Deployment}, patch: %q}]", toJSON(t, g.forPatch().deployment()))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var outcomes []string
	for _, cores := range []int{1, 3, 8, 32} {
		runtime.GOMAXPROCS(cores)
		result := renderWith(t, fixture.Stream(documents...), settings, nil)
		require.NoError(t, result.Diagnostics.Err())
		outcome := result.Manifests.String()
		for _, warning := range result.Diagnostics {
			outcome += warning.Object + warning.Field + warning.Message + warning.Hint
		}
		outcomes = append(outcomes, outcome)
	}
	assert.Len(t, slices.Compact(outcomes), 1)
}

// nonsense is any value at all, from the words that mean something to the renderer.
func (g generator) nonsense(depth int) any {
	keys := []string{"spec", "containers", "initContainers", "template", "name", "name", "image", "env", "value", "valueFrom", "args", "ports", "flag", "words", "securityContext", "metadata"}
	if g.isPatch {
		keys = append(keys, "$patch", "$patch", "$patch", "$keys", "$retainKeys", "$setElementOrder/env", "$deleteFromPrimitiveList/args")
	}
	scalars := []any{nil, 2, true, "", "a", "a", "*", "name", "$(a)", "${A}", "--", "--a", "--feature-gates=a", "delete", "replace", "merge", "append", "flags"}
	switch roll := g.IntN(10); {
	case depth == 0 || roll < 2:
		return scalars[g.IntN(len(scalars))]
	case roll < 5:
		items := []any{}
		for range g.IntN(4) {
			items = append(items, g.nonsense(depth-1))
		}
		return items
	}
	made := fields{}
	for range g.IntN(4) {
		if key := keys[g.IntN(len(keys))]; key == "$patch" {
			made[key] = scalars[len(scalars)-1-g.IntN(5)]
		} else {
			made[key] = g.nonsense(depth - 1)
		}
	}
	return made
}

func TestNoPatchPanicsOrLeaksADirective(t *testing.T) {
	g := newGenerator(6)
	list := func(g generator) []any { return []any{g.nonsense(2), g.nonsense(2)}[:g.IntN(3)] }
	spec := func(g generator) fields {
		container := g.some(fields{"name": "a", "image": "i", "env": list(g), "args": list(g), "ports": list(g), "securityContext": g.nonsense(2)})
		return g.some(fields{"containers": append(list(g), container), "template": g.nonsense(4), "volumes": list(g)})
	}
	succeeded := 0
	for i := range 500 {
		input := object("v1", []string{"Pod", "Pot"}[i%2], "spec: "+toJSON(t, spec(g)))
		body, field := any(fields{"spec": spec(g.forPatch())}), []string{"patches", "podPatches", "containerPatches"}[i%3]
		if field == "containerPatches" {
			body = g.forPatch().nonsense(3)
		}
		settings := fmt.Sprintf("validation: Warn, listLoss: Warn, imageMirrors: [{from: docker.io, to: m.test}], %s: [{%s: {name: kiln}, options: {ifAbsent: %t}, patch: %q}]",
			field, []string{"target", "parentTarget", "parentTarget"}[i%3], i%5 == 0, toJSON(t, body))
		if i%7 == 0 {
			settings += ", podSecurity: {level: restricted, fix: true}"
		}
		require.NotPanics(t, func() {
			output := renderWith(t, input, settings, nil).Manifests.String()
			require.NotRegexp(t, `\$(patch|retainKeys|setElementOrder|deleteFrom)`, output, "%s\n%s", input, settings)
			succeeded += len(fixture.Decoded(t, output))
		}, "%s\n%s", input, settings)
	}
	assert.Greater(t, succeeded, 60, "too few renders succeed for this to show anything")
}
