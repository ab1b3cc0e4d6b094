package manifest

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestWhatToolsWriteIsSkimmed(t *testing.T) {
	for part := range split(fixture.Bundle("lantern", 1), diag.Position{Line: 1}) {
		header, _, ok := skim(part.text)
		assert.True(t, ok)
		assert.Less(t, len(header), 250)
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
	header, err := node.Parse(found, diag.Position{}, limit.NewUsage())
	require.NoError(t, err, "%q", text)
	if quick := readTree(text, diag.Position{}); quick != nil {
		require.Equal(t, whole.Root, quick, "%q", text)
	}
	if found != "" {
		require.Equal(t, header.Root, parseSkimmed(found, diag.Position{}), "%q", text)
	}
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata"}, {"spec", "group"}, {"spec", "names"}, {"spec", "scope"}, {"spec", "conversion"}} {
		require.True(t, node.Equal(whole.Root.Get(path...), header.Root.Get(path...)), "%v of %q", path, text)
	}
	return true
}
