package derive_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func podWithVariables(prefix string, count int) []manifest.Document {
	var text strings.Builder
	text.WriteString("apiVersion: v1\nkind: Pod\nmetadata: {name: kiln}\nspec:\n  containers:\n  - name: app\n    image: i\n    env:\n")
	for i := range count {
		fmt.Fprintf(&text, "    - {name: %s_%d, value: a}\n", prefix, i)
	}
	return manifest.Read(manifest.File{Name: "input.yaml", Data: text.String()}, limit.NewUsage())
}

func deriveRenamedVariables(tb testing.TB, count int) {
	upstream := podWithVariables("OLD", count)
	request := derive.Request{Wanted: podWithVariables("NEW", count)[0].Objects, Render: func(spec *node.Node) *render.Result {
		text := fixture.PatchSet("test", "  "+strings.ReplaceAll(spec.YAML(), "\n", "\n  "))
		parsed, err := project.Parse(tree.Local(project.DefaultFile), manifest.File{Name: project.DefaultFile, Data: text})
		require.NoError(tb, err)
		request := (&project.Sources{Project: parsed}).Request()
		request.Main = load.Documents(upstream)
		return render.Render(tb.Context(), load.Load(tb.Context(), request))
	}}
	spec, err := request.Complete(node.StringMap(map[string]string{"path": "input.yaml"}))
	require.NoError(tb, err)
	require.Len(tb, spec.Get("patches").Elements(), 1)
}

func TestAllocationsGrowWithTheRenamedVariables(t *testing.T) {
	allocatedBytes := func(count int) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		deriveRenamedVariables(t, count)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	allocatedBytes(1) // for what is loaded once
	assert.Less(t, allocatedBytes(1000), 15*allocatedBytes(100))
}

func BenchmarkRenamedVariables(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				deriveRenamedVariables(b, count)
			}
		})
	}
}
