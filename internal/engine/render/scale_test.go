package render_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// numbered repeats a format, in which %[1]d is the count so far.
func numbered(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func writeProject(tb testing.TB, files fixture.Files, spec string) string {
	files["patchset.yaml"] = fixture.PatchSet("test", "  {path: input.yaml, "+spec+"}\n")
	return filepath.Join(files.Write(tb), "patchset.yaml")
}

func renderFile(tb testing.TB, file string, memory *limit.Memory) (*render.Job, *render.Result) {
	read, err := project.Read(tree.Local(file))
	require.NoError(tb, err)
	request := (&project.Sources{Project: read}).Request()
	request.Memory = memory
	job := load.Load(tb.Context(), request)
	result := render.Render(tb.Context(), job)
	require.NoError(tb, result.Diagnostics.Err())
	return job, result
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A copy of the large value for each edit would take over 60 MiB in each row.
func TestMemoryGrowsWithTheSizePlusTheChanges(t *testing.T) {
	const size, edits, bound, plenty = 5000, 400, 12 * limit.MiB, 1 << 40
	const line = "key%[1]d.: the value of a setting"
	lines, oneLine := holding(numbered(size, line+"\n")), holding(numbered(size, line+" "))
	replacements := editing("replace: [" + numbered(edits, "{old: key%d., new: x}, ") + "]")
	each := func(body string) string {
		return "patches: [" + numbered(edits, "{target: {name: kiln}, patch: '"+body+"'}, ") + "]"
	}
	keys := object("v1", "ConfigMap", "data:\n"+numbered(size, "  key%d: a\n"))
	renderFile(t, writeProject(t, fixture.Files{"input.yaml": keys}, patch("data: {a: b}")), nil) // for what is loaded once
	for name, row := range map[string]struct{ input, spec string }{
		"replacements in lines":    {lines, replacements},
		"replacements in one line": {oneLine, replacements},
		"patches with an edit":     {lines, each("data: {a: {$patch: edit, replace: [{old: key%d., new: x}]}}")},
		"patches with a key":       {keys, each("data: {key%d: b}")},
		"patches with a removal":   {keys, each("data: {key%[1]d: null, new%[1]d: a}")},
		"JSON patches":             {keys, each("[{op: remove, path: /data/key%d}]")},
	} {
		file, before := writeProject(t, fixture.Files{"input.yaml": row.input}, row.spec), liveHeap()
		job, result := renderFile(t, file, &limit.Memory{Bytes: plenty})
		taken := liveHeap() - before
		_, left := job.Usage.Memory()
		t.Logf("%s: %d KiB taken, %d KiB estimated", name, taken>>10, (plenty-left)>>10)
		assert.Less(t, taken, int64(bound), name)
		assert.Greater(t, plenty-left, taken, name)
		runtime.KeepAlive(result)
	}
}

func BenchmarkLibraryUses(b *testing.B) {
	for _, library := range []struct{ name, spec string }{
		{"variable", `containerPatches: [{patch: 'env: [{name: "VARIABLE_${N}", value: a}]'}]`},
		{"label", `patches: [{target: {name: kiln}, patch: 'metadata: {labels: {"label-${N}": a}}'}]`},
		{"object", `resources: [{objects: '{apiVersion: v1, kind: ConfigMap, metadata: {name: "map-${N}"}}'}], ` +
			`listRules: [{target: {name: "map-${N}"}, path: a}], patches: [{target: {kind: ConfigMap, name: "map-${N}"}, patch: 'data: {a: b}'}]`},
	} {
		for _, uses := range []int{50, 500} {
			b.Run(fmt.Sprint(library.name, "/", uses), func(b *testing.B) {
				files := fixture.Files{"input.yaml": app(""), "library.yaml": fixture.PatchSet("library", "  {parameters: [{name: 'N'}], "+library.spec+"}\n")}
				file := writeProject(b, files, "patchesFrom: ["+numbered(uses, "{path: library.yaml, with: {'N': %d}}, ")+"]")
				for b.Loop() {
					renderFile(b, file, nil)
				}
			})
		}
	}
}
