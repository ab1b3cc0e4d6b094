package manifest

import (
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
