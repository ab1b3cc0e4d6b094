package load_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/output/pack"
)

func renderWithin(t *testing.T, memory *limit.Memory, cache *load.Cache, dir, spec string) (*render.Job, *pack.Packed) {
	var patchSet v1alpha1.PatchSet
	require.NoError(t, yaml.UnmarshalStrict([]byte("spec: {"+spec+"}"), &patchSet))
	job := load.Load(t.Context(), load.Request{
		Definition: &definition.Definition{PatchSet: &patchSet}, Main: load.Path(tree.Local(dir)), Memory: memory, Cache: cache,
	})
	return job, pack.Result(render.Render(t.Context(), job))
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestTheEstimateCoversTheHeap(t *testing.T) {
	const plenty = 1 << 40
	fleet, labelAll := fixture.Fleet(1500), "{target: {kind: .*}, patch: 'metadata: {labels: {a: b}}'}, "
	for name, row := range map[string]struct{ input, spec string }{
		"untouched":    {fleet, ""},
		"pod security": {fleet, "podSecurity: {level: restricted, fix: true}"},
		"many patches": {fleet, "patches: [" + strings.Repeat(labelAll+strings.ReplaceAll(labelAll, "b}", "c}"), 5) + "]"},
		"no effect":    {fleet, "patches: [" + strings.Repeat(labelAll, 10) + "]"},
		"CRDs":         {fixture.Bundle("lantern", 2<<20), "patches: [" + labelAll + "]"},
		"dense":        {fixture.Lamp("a.test", "["+strings.Repeat("{a: b},", 50_000)+"]"), "patches: [" + labelAll + "]"},
	} {
		dir := fixture.Files{"a.yaml": row.input}.Write(t)
		renderWithin(t, nil, nil, fixture.Files{"a.yaml": fixture.Fleet(1)}.Write(t), row.spec) // for what is loaded once
		before := liveHeap()
		job, result := renderWithin(t, &limit.Memory{Bytes: plenty}, nil, dir, row.spec)
		require.NoError(t, result.Diagnostics.Err())
		taken := liveHeap() - before
		_, left := job.Usage.Memory()
		t.Logf("%s: %d KiB taken, %d KiB estimated", name, taken>>10, (plenty-left)>>10)
		assert.Greater(t, plenty-left, taken, name)
		assert.Less(t, plenty-left, 4*taken, name)
		runtime.KeepAlive(result)
	}
}

func TestARenderIsWholeOrSaysThatItRanShort(t *testing.T) {
	const spec = "podSecurity: {level: restricted, fix: true}"
	dir := fixture.Files{"a.yaml": fixture.Fleet(50)}.Write(t)
	_, want := renderWithin(t, nil, nil, dir, spec)
	cache, outcomes := load.NewCache(limit.InputBytes), map[bool]int{}
	for bytes := int64(1000); bytes < 4*limit.MiB; bytes += bytes / 4 {
		memory := &limit.Memory{Bytes: bytes}
		_, got := renderWithin(t, memory, cache, dir, spec)
		if outcomes[memory.RanShort()]++; !memory.RanShort() {
			assert.Equal(t, want.Manifests.String(), got.Manifests.String(), "a shortage is not cached")
		}
	}
	assert.Greater(t, min(outcomes[true], outcomes[false]), 3)
}

func TestAKustomizationIsHeldToTheMemory(t *testing.T) {
	files := fixture.Files{"0/kustomization.yaml": "resources: [a.yaml]", "0/a.yaml": fixture.ConfigMap("a", strings.Repeat("x", 1<<20))}
	var fields strings.Builder
	for i := range 200 {
		fmt.Fprintf(&fields, "- {op: copy, from: /data, path: /copy%d}\n", i)
	}
	files["kustomization.yaml"] = fmt.Sprintf("resources: ['0']\npatches: [{target: {name: a}, patch: %q}]", fields.String())
	var lent int64
	memory := &limit.Memory{Bytes: 64 * limit.MiB, Lend: func(bytes int64) func() { return func() { lent = bytes } }}
	_, result := renderWithin(t, memory, nil, files.Write(t), "")
	assert.True(t, memory.RanShort())
	require.ErrorContains(t, result.Diagnostics, "kustomize: the memory needed is past the limit of 64 MiB")
	assert.InDelta(t, memory.Bytes, lent, limit.MiB)
}

func TestAChartCountsOnceHoweverOftenItIsUsed(t *testing.T) {
	dir := chartCase{
		files: fixture.Files{"chart/README.md": strings.Repeat("x", limit.MiB)},
		spec:  "  resources: [{path: chart, helm: {namespace: second}}, {path: chart, helm: {namespace: third}}]\n",
	}.write(t)
	job := loadFrom(t, dir, load.NewCache(limit.InputBytes))
	require.NoError(t, job.Problems.Err())
	assert.InDelta(t, limit.MiB, job.Usage.Cost().Input, limit.MiB/10)
}
