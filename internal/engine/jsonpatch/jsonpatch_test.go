package jsonpatch

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	reference "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

type generator struct{ *rand.Rand }

func (g generator) key() string { return []string{"a", "b", "c/d", "e~f", "0"}[g.IntN(5)] }

func (g generator) value(depth int) any {
	switch kind := g.IntN(5); {
	case depth == 0 || kind == 0:
		return []any{"x", "on", 1, 2.5, true}[g.IntN(5)]
	case kind < 3:
		items := []any{}
		for range g.IntN(4) {
			items = append(items, g.value(depth-1))
		}
		return items
	}
	fields := map[string]any{}
	for range g.IntN(4) {
		fields[g.key()] = g.value(depth - 1)
	}
	return fields
}

// pointer mostly leads to something in the value, which it also returns.
func (g generator) pointer(value any) (string, any) {
	var segment string
	var child any
	switch parent := value.(type) {
	case map[string]any:
		keys := append(slices.Sorted(maps.Keys(parent)), g.key())
		segment = keys[g.IntN(len(keys))]
		child = parent[segment]
	case []any:
		i := g.IntN(len(parent) + 2)
		if segment = fmt.Sprint(i); i < len(parent) {
			child = parent[i]
		} else if g.IntN(3) == 0 {
			segment = "-"
		}
	default:
		return "", value
	}
	if g.IntN(3) == 0 {
		return "/" + escape(segment), child
	}
	rest, found := g.pointer(child)
	return "/" + escape(segment) + rest, found
}

func toNode(t *testing.T, value any) (*node.Node, []byte) {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	documents, err := node.ParseJSON(string(text), "", limit.NewUsage())
	require.NoError(t, err)
	return documents[0].Root, text
}

func TestAgreesWithTheReferenceLibrary(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(6902, 1))}
	place, err := schema.NewCatalog(nil, nil, limit.NewUsage()).Root(&manifest.Object{})
	require.NoError(t, err)
	strict := reference.NewApplyOptions()
	strict.SupportNegativeIndices = false
	applied := 0
	for range 4000 {
		document := map[string]any{"a": g.value(3), "b": g.value(3)}
		var operations []map[string]any
		for range 1 + g.IntN(2) {
			path, found := g.pointer(document)
			from, _ := g.pointer(document)
			operation := map[string]any{"op": []string{"add", "remove", "replace", "move", "copy", "test"}[g.IntN(6)], "path": path, "from": from, "value": g.value(2)}
			if found != nil && g.IntN(2) == 0 {
				operation["value"] = found
			}
			operations = append(operations, operation)
		}
		root, documentText := toNode(t, document)
		list, patchText := toNode(t, operations)
		patch, problems := Parse(list, "")
		require.Empty(t, problems)
		got, _, gotErr := patch.Apply(root, Options{Place: place, Growth: &limit.NewUsage().Growth})

		decoded, err := reference.DecodePatch(patchText)
		require.NoError(t, err)
		want, wantErr := decoded.ApplyWithOptions(documentText, strict)
		if gotErr != nil && wantErr == nil {
			// The library lets these pass, though RFC 6902 or the contract does not.
			require.Regexp(t, "moved into itself|- needs a list", gotErr.Error(), "%s on %s", patchText, documentText)
			continue
		}
		require.Equal(t, wantErr == nil, gotErr == nil, "%s on %s: %v", patchText, documentText, wantErr)
		if gotErr == nil {
			gotText, _ := got.MarshalJSON()
			require.JSONEq(t, string(want), string(gotText), "%s on %s", patchText, documentText)
			applied++
		}
	}
	assert.Greater(t, applied, 800)
}

func FuzzPointer(f *testing.F) {
	for _, seed := range []string{"", "/", "/a~1b/~01", "/[name=a]/-", "a", "/~", "/[=]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parsePointer(text)
		if err != nil {
			return
		}
		require.Equal(t, text, parsed.String())
		for _, segment := range parsed {
			if key, value, ok := keyValue(segment); ok {
				require.Equal(t, segment, "["+key+"="+value+"]")
			}
		}
	})
}
