package manifest

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func read(data string) (objects []*Object, problems diag.List) {
	for _, document := range Read(File{Name: "in.yaml", Data: data}, limit.NewUsage()) {
		objects, problems = append(objects, document.Objects...), append(problems, document.Problems...)
	}
	return objects, problems
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	first, second := fixture.ConfigMap("a", "grüß 端"), fixture.ConfigMap("b", "x")+"  script: |\n    run\n"
	clean := fixture.Stream(first, second)
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
		require.NoError(t, err)
		return encoded
	}
	for name, saved := range map[string]string{
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":               strings.ReplaceAll(clean, "\n", "\r"),
		"byte order mark":  "\ufeff" + clean,
		"joined with cat":  "\ufeff---\n" + first + "\ufeff---\n" + second,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
		"no final newline": strings.TrimSuffix(clean, "\n"),
		"markers":          "%YAML 1.1\n--- \n" + first + "...\n\t\n---\t\n" + second + "---",
	} {
		objects, problems := read(saved)
		assert.Empty(t, problems, name)
		assert.Equal(t, clean, Write(objects).String(), name)
	}
}

func TestFaultsHaveTheirFileAndLine(t *testing.T) {
	good := fixture.ConfigMap("a", "1") + "---\n"
	for text, want := range map[string]string{
		good + "a: b\n c: d: e\n":           "in.yaml:9: bad YAML",
		good + "# note\nkind: Pod\n":        "in.yaml:9: the document has no apiVersion and no metadata.name",
		good + "a:\n\tb: c\n":               "indent with spaces",
		good + "a:\u00a0b\nc: d\n":          "no-break space",
		good + "just words\n":               "in.yaml:8: the document is not a Kubernetes object",
		good + "a: caf\xe9\n":               "in.yaml:8: this is not UTF-8 text",
		good + "a: {{ .Values.a }}\n":       "in.yaml:8: bad YAML: a map key is a map",
		good + "a: &a [*a]\n":               "in.yaml:8: bad YAML: an alias refers to a value that contains it",
		good + "kind: List\nitems:\n- {}\n": "in.yaml:10: the document has no apiVersion",
	} {
		_, problems := read(text)
		assert.ErrorContains(t, problems.Err(), want)
	}
}

func TestOnlyListsOfObjectsAreFlattened(t *testing.T) {
	objects, problems := read(fixture.Stream(
		"{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: PodList, items: [{metadata: {generateName: p-}}]}]}\n",
		"{apiVersion: v1, kind: List, items: []}\n",
		"{apiVersion: a.test/v1, kind: AllowList, metadata: {name: hosts}, items: [{host: a}]}\n",
	))
	require.Empty(t, problems)
	require.Len(t, objects, 2)
	assert.Equal(t, []string{"Pod/p-", "AllowList/hosts"}, []string{objects[0].String(), objects[1].String()})
}

func TestWhatToolsWriteIsSkimmed(t *testing.T) {
	for part := range split(fixture.Bundle("lantern", 1), diag.Position{Line: 1}) {
		outline, _, ok := skim(part.text)
		assert.True(t, ok)
		assert.Less(t, len(outline.identity), 250)
	}
}

// FuzzSkim shows that what is skimmed is valid, has no repeated key, and is identified as the parser would.
func FuzzSkim(f *testing.F) {
	for _, seed := range []string{
		fixture.Deployment("a"), fixture.ConfigMap("a", "b\n"), "kind: a\nspec:\n  group: g # c\n  names:\n    kind: K\n  x: |2-\n     t\n",
		"a:\n- - b\n  -\n- 'c''\n\n  d'\n- \"e\\\n  \\u00e9\"\n- f\n  g\n\"k\": []\n", "metadata:\n  y: 1\n  on: 2\n",
		"spec:\n  versions:\n  - name: v2\n    a: |+\n      b\n\n  - a: 'b\n      name: v2'\n    name: v1\n  -\n   a: |\n    name: v2\n   name: v1\n",
		"spec:\n  versions: 'a\n    - name: v2\n    b'\n",
		"spec:\n  a: |+\n    b\n\n  versions:\n  - c: |+\n      d\n\n  # e\n  scope: f\n", "a: >\n\n  b\n # c\nkind: |+\n  x\n\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkSkim(t, text+"\n") })
}

// TestSkimOnNearlyValidYAML reaches what mutating bytes rarely does: many lines that almost fit together.
func TestSkimOnNearlyValidYAML(t *testing.T) {
	starts := []string{"", "", "- ", "- - ", "kind: ", "spec:", "names: ", "versions:", "a: ", "b: ", "c:", "'d': ", "- e: ", "- f:", "-", "? ", ": "}
	ends := []string{"", "", "", "x", "x y", "x: y", "x:", "x # c", "# c", "|", ">-", "|2", "|+", "|-", "x ", "~", "1", "'x", "x'", "'x'", `"x`, `x"`, `x\`, "{}", "[]", "\tx", "%x", "- x", "*x", "..."}
	random, skimmed := rand.New(rand.NewPCG(7, 7)), 0
	for range 30_000 {
		text := []string{"", "", "# c\n", "# c\n\n# d\n", "\n# c\n\nz: 1\n"}[random.IntN(5)] + []string{"metadata:\n", "spec:\n"}[random.IntN(2)]
		for range 1 + random.IntN(5) {
			text += strings.Repeat(" ", []int{0, 0, 1, 2, 2, 2, 4, 6}[random.IntN(8)]) + starts[random.IntN(len(starts))] + ends[random.IntN(len(ends))] + "\n"
		}
		if checkSkim(t, text) {
			skimmed++
		}
	}
	assert.Greater(t, skimmed, 1000)
}

func checkSkim(t *testing.T, text string) (skimmed bool) {
	found, _, ok := skim(text)
	if !ok {
		return false
	}
	whole, err := node.Parse(text, diag.Position{}, limit.NewUsage())
	require.NoError(t, err, "%q", text)
	require.Empty(t, whole.Warnings)
	header, err := node.Parse(found.identity, diag.Position{}, limit.NewUsage())
	require.NoError(t, err, "%q", text)
	if quick := readTree(text, diag.Position{}); quick != nil {
		require.Equal(t, whole.Root, quick, "%q", text)
	}
	if found.identity != "" {
		require.Equal(t, header.Root, parseSkimmed(found.identity, diag.Position{}), "%q", text)
	}
	if found.versionsEnd > 0 {
		cut, expected := found.replaceVersions(text, elided)
		again, _, _ := skim(cut)
		require.Equal(t, expected, again, "%q", text)
		abridged, err := node.Parse(cut, diag.Position{}, limit.NewUsage())
		require.NoError(t, err, "%q", text)
		spec := whole.Root.Get("spec").With("versions", node.NewString(placeholder))
		require.True(t, node.Equal(whole.Root.With("spec", spec), abridged.Root), "%q", text)
		checkOneVersion(t, text, found, whole.Root)
	}
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata"}, {"spec", "group"}, {"spec", "names"}, {"spec", "scope"}, {"spec", "conversion"}} {
		require.True(t, node.Equal(whole.Root.Get(path...), header.Root.Get(path...)), "%v of %q", path, text)
	}
	return true
}

// checkOneVersion shows that leaving out other versions changes nothing else.
func checkOneVersion(t *testing.T, text string, found outline, whole *node.Node) {
	onlyV1 := func(root *node.Node) *node.Node {
		spec := root.Get("spec")
		items := slices.DeleteFunc(slices.Clone(spec.Get("versions").Elements()), func(item *node.Node) bool { return item.Get("name").Value() != "v1" })
		return root.With("spec", spec.With("versions", node.NewList(items...)))
	}
	cut, _ := found.replaceVersions(text, withoutOthers(found.versionsIn(text), "v1"))
	_, _, ok := skim(cut)
	require.True(t, ok, "%q", text)
	require.True(t, node.Equal(onlyV1(whole), onlyV1(parseSkimmed(cut, diag.Position{}))), "%q", text)
}

func TestOneVersionOfNearlyValidLists(t *testing.T) {
	lines := []string{"- name: v1", "- name: v2", "- a: b", "- a: |+", "- 'a", "-", "- # c", "- - name: v2", "name: v1", "name: v2", "name: 'v1'", "name: v1 # c", "a: |", "b:", "x'", "# c", ""}
	random, shortened := rand.New(rand.NewPCG(7, 7)), 0
	for range 60_000 {
		list, indent := "", 2+2*random.IntN(2)
		for range 1 + random.IntN(5) {
			line, deeper := lines[random.IntN(len(lines))], []int{0, 1, 2, 2, 2, 2, 4}[random.IntN(7)]
			if strings.HasPrefix(line, "-") && random.IntN(4) > 0 {
				deeper = 0
			}
			list += strings.Repeat(" ", indent+deeper) + line + "\n"
		}
		if versions := "  versions:\n" + list; checkSkim(t, "spec:\n"+versions+"  scope: a\n") && withoutOthers(versions, "v1") != versions {
			shortened++
		}
	}
	assert.Greater(t, shortened, 1000)
}

func TestACRDIsParsedInTheOneVersionThatIsNeeded(t *testing.T) {
	objects, problems := read("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: a\n" +
		"spec:\n  versions:\n  - name: v1\n  - deprecated: true\n    name: v1beta1\n  - name: v2\n")
	require.Empty(t, problems)
	versionsFor := func(version string) string {
		root, err := objects[0].RootIn(version, limit.NewUsage())
		require.NoError(t, err)
		return root.Get("spec", "versions").String()
	}
	assert.Equal(t, "[{name: v1}]", versionsFor("v1"))
	assert.Contains(t, versionsFor("v1beta1"), "v1beta1")
	assert.Contains(t, versionsFor("v1"), "{name: v1}")
}

// FuzzSplit shows that each document knows its line, and that the output reads back as the same objects.
func FuzzSplit(f *testing.F) {
	object := "apiVersion: v1\nkind: A\nmetadata: {name: a}\n"
	for _, seed := range []string{
		object + "--- # c\n" + object + "x: |\n  ---\n...\n", "--- {apiVersion: v1, kind: A, metadata: {name: a}}\n----\n", "%YAML 1.1\n---\n" + object,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		text, err := File{Data: data}.Text()
		if err != nil {
			return
		}
		lines := strings.Split(text, "\n")
		for part := range split(text, diag.Position{Line: 1}) {
			first, _, _ := strings.Cut(part.text, "\n")
			require.True(t, strings.HasSuffix(lines[part.start.Line-1], first))
		}
		objects, problems := read(data)
		if problems.Failed() {
			return
		}
		again, problems := read(Write(objects).String())
		require.Empty(t, problems)
		require.Len(t, again, len(objects))
		for i := range objects {
			before, _ := objects[i].Root(limit.NewUsage())
			after, _ := again[i].Root(limit.NewUsage())
			require.True(t, node.Equal(before, after))
		}
	})
}

func BenchmarkRead(b *testing.B) {
	file := File{Name: "in.yaml", Data: fixture.Bundle("lantern", 5<<20)}
	b.SetBytes(int64(len(file.Data)))
	for b.Loop() {
		Read(file, limit.NewUsage())
	}
}
