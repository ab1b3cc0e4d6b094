package node_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

func parse(text string) (node.Parsed, error) {
	return node.Parse(text, diag.Position{File: "in.yaml", Line: 1}, limit.NewUsage())
}

func mustParse(t *testing.T, text string) *node.Node {
	t.Helper()
	parsed, err := parse(text)
	require.NoError(t, err, text)
	return parsed.Root
}

func asKubernetes(t *testing.T, text string) string {
	t.Helper()
	converted, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err, text)
	return string(converted)
}

func TestValuesAreReadAsKubernetesReadsThem(t *testing.T) {
	scalars := `y n Yes NO on Off oN ~ null Null 0640 0o17 0x1F -0b101 1_000 08 +1 1.10 1. .5 -.5e3 1e3 1e 1e400 0x 0x1p3 1:30 _1 2031-04-05
		9007199254740993 18446744073709551615 . + = inf .Info "1" '~' 1.2.3 0.0`
	texts := []string{
		"a: ! 12\nb: !\nc: &x ! yes\nd: [*x, ! 1, ! ]\ne: ! &y 2\nf: no!\ng:\n! 3: 1\n",
		"a: !!str 5\nb: !!int '5'\nyes: 1\n0640: 2\n",
		"base: &b {x: 1, z: 1}\nafter: {<<: *b, x: 2}\nboth: {<<: [*b, {x: 3, w: 3}]}\n",
	}
	for _, scalar := range strings.Fields(scalars) {
		texts = append(texts, "a: "+scalar+"\n")
	}
	for _, text := range texts {
		got, err := json.Marshal(mustParse(t, text))
		require.NoError(t, err)
		assert.JSONEq(t, asKubernetes(t, text), string(got), text)
		assert.JSONEq(t, asKubernetes(t, text), asKubernetes(t, mustParse(t, text).YAML()), text)
	}
}

func TestAKeyAboveAMergeKeyWinsExceptInValues(t *testing.T) {
	const text = "base: &b {x: 1, z: 1}\nbefore: {x: 2, <<: *b}\n"
	parsed, err := node.Parse(text, diag.Position{}, limit.NewUsage())
	require.NoError(t, err)
	assert.JSONEq(t, `{"x": 2, "z": 1}`, asKubernetes(t, parsed.Root.Get("before").YAML()))
	assert.JSONEq(t, asKubernetes(t, text), asKubernetes(t, parsed.AsValues().Root.YAML()))
}

func TestSpellingAndCommentsAreKept(t *testing.T) {
	text := `# above all
plain: ${A:=1} # beside
quoted: "caf\u00e9 😀 \x41"
single: 'it''s'
typed: !!str 5
blank:
flow: {a: [1, "b"], c: yes}
long: ` + strings.Repeat("word ", 60) + `end
script: |+ # beside a block
  one

list: # beside a list
# above an item
- a: 1
  # above a key
  b: 2
- - x
  - z
# at the end
`
	assert.Equal(t, text, mustParse(t, text).YAML())
}

func TestAPlaceholderGainsNoQuotesInAFlowMap(t *testing.T) {
	edited := mustParse(t, "spec: {a: 1}").Get("spec").With("b", mustParse(t, "b: ${B}").Get("b"))
	assert.Equal(t, "spec:\n  a: 1\n  b: ${B}\n", node.NewMap(node.NewField("spec", edited)).YAML())
}

func TestNewStringsReadBackTheSame(t *testing.T) {
	pieces := []string{
		" ", "\n", "\t", "\r", "#", ":", "-", "---", "...", "?", "'", `"`, `\`, "on", "y", "1", "~", "é", "😀", "\u0085", "\u2028", "\ufeff", "\x01",
		"{", "]", ",", "*", "&", "|", "<<", "=", "word", "${A}", strings.Repeat("k", 600),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := ""
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		value := node.NewString(text)
		root := node.NewMap(node.NewField(text, node.NewList(value, node.NewMap(node.NewField(text, value)))))
		want, err := json.Marshal(map[string]any{text: []any{text, map[string]string{text: text}}})
		require.NoError(t, err)
		require.JSONEq(t, string(want), asKubernetes(t, root.YAML()), "%q", text)
	}
}

func TestJSONIsReadByAJSONParser(t *testing.T) {
	documents, err := node.ParseJSON("{\"a\": \"\\/\\ud83d\\ude00\",\n\"on\": \"on\", \"a\": 1e3}\n[]", "in.json", limit.NewUsage())
	require.NoError(t, err)
	require.Len(t, documents, 2)
	assert.Equal(t, "a: 1e3\n\"on\": \"on\"\n", documents[0].Root.YAML())
	assert.Contains(t, documents[0].Warnings.Error(), `in.json:2: the key "a" is repeated`)

	_, err = node.ParseJSON("{\n\"a\": 1,\n}", "in.json", limit.NewUsage())
	assert.ErrorContains(t, err, "bad JSON")
}

func TestEditsLeaveTheOriginalAlone(t *testing.T) {
	original := mustParse(t, "a: 1\nb: 2\n")
	assert.Equal(t, "b: 2\nc: true\n", original.With("a", nil).With("c", node.NewBool(true)).YAML())
	assert.Equal(t, "a: 1\nb: 2\n", original.YAML())
	assert.Same(t, original, original.With("a", original.Get("a")))
}

// FuzzWrite holds the writer to the reader: whatever is read is written so that it reads the same,
// to this package and to Kubernetes.
func FuzzWrite(f *testing.F) {
	for _, seed := range []string{
		"a: >\n  one\n    two\n\n  three\n", "a: |\n  \tx\n", "a: {k: }\n", "a: 'one\n\n  two'\n", "a: one\n\n  two\n", "? [a]\n: b\n",
		"a: &x [1, {b: c}] # c\nd: *x\n", "- - # c\n    - |2-\n        x\n", "a: [-, ?x, 'b']\n", "a: !t \"\\t\"\n", "a: |+\n\n# c\nb: 1\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parse(text)
		if err != nil || parsed.Root == nil || parsed.Root.IsScalar() {
			return
		}
		written := parsed.Root.YAML()
		require.True(t, node.Equal(parsed.Root, mustParse(t, written)), "%q became %q", text, written)
		require.Equal(t, parsed.Root.Fingerprint(), mustParse(t, parsed.Root.Normalized(true).YAML()).Fingerprint())
	})
}

func TestIsPrintableSeesEachByteWhereverItStands(t *testing.T) {
	for value := range 256 {
		for before := range 20 {
			text := strings.Repeat("~", before) + string([]byte{byte(value)}) + strings.Repeat(" ", 19-before)
			assert.Equal(t, value >= ' ' && value <= '~' || value == '\t' || value == '\n', node.IsPrintable(text), "%q", text)
		}
	}
}
