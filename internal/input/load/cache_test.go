package load_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/output/pack"
)

// cachedRenders renders one directory under any number of source names, and counts how often it is opened.
type cachedRenders struct {
	dir   string
	cache *load.Cache
	path  string
	opens atomic.Int64
}

func (c *cachedRenders) render(ctx context.Context, name string, replicas int) string {
	spec := v1alpha1.PatchSetSpec{
		Location: v1alpha1.Location{SourceRef: &v1alpha1.SourceReference{Kind: "GitRepository", Name: name}, Path: c.path},
		Patches: []v1alpha1.Patch{{
			Target:    &v1alpha1.Target{Selector: v1alpha1.Selector{Kind: "Deployment"}},
			PatchBody: v1alpha1.PatchBody{Patch: fmt.Sprintf("metadata: {labels: {r%d: x}}\nspec: {replicas: %[1]d}", replicas)},
		}},
	}
	job := load.Load(ctx, load.Request{
		Definition: &definition.Definition{PatchSet: &v1alpha1.PatchSet{Spec: spec}}, Cache: c.cache,
		Resolve: func(context.Context, source.Key) (load.Source, error) {
			return load.Source{Root: tree.OnDemand(name, name, func() (string, error) {
				c.opens.Add(1)
				return c.dir, nil
			})}, nil
		},
	})
	result := pack.Result(render.Render(ctx, job))
	return result.Diagnostics.Text() + result.Manifests.String()
}

func TestRendersShareOneReadAndNeverChangeIt(t *testing.T) {
	dir := fixture.Files{"kustomization.yaml": "resources: [a.yaml]", "a.yaml": fixture.Deployment("a")}.Write(t)
	cached, uncached := &cachedRenders{dir: dir, cache: load.NewCache(1 << 20)}, &cachedRenders{dir: dir}
	var renders sync.WaitGroup
	for replicas := 2; replicas < 12; replicas++ {
		want := uncached.render(t.Context(), "upstream", replicas)
		assert.Contains(t, want, fmt.Sprint("replicas: ", replicas))
		renders.Go(func() { assert.Equal(t, want, cached.render(t.Context(), "upstream", replicas)) })
	}
	renders.Wait()
	assert.EqualValues(t, 1, cached.opens.Load())
}

func TestTheCacheIsBoundedInBytes(t *testing.T) {
	const most = 1 << 20
	cached := &cachedRenders{dir: fixture.Files{"a.yaml": fixture.Bundle("a", 1)}.Write(t), cache: load.NewCache(most)}
	for i := range 10 {
		cached.render(t.Context(), fmt.Sprint("source-", i), 2)
		assert.LessOrEqual(t, cached.cache.Size(), int64(most))
	}
	cached.render(t.Context(), "source-9", 3)
	assert.EqualValues(t, 10, cached.opens.Load(), "the newest is kept")
	cached.render(t.Context(), "source-0", 3)
	assert.EqualValues(t, 11, cached.opens.Load(), "the oldest is not")
}

func TestFilesAreSharedWhicheverPathLeadsToThem(t *testing.T) {
	dir := fixture.Files{"apps/a.yaml": fixture.Deployment("first"), "b.yaml": fixture.Deployment("b")}.Write(t)
	cached := &cachedRenders{dir: dir, cache: load.NewCache(1 << 20)}
	assert.Contains(t, cached.render(t.Context(), "upstream", 2), "name: first")
	fixture.Files{"apps/a.yaml": fixture.Deployment("read-again")}.WriteInto(t, dir)
	for _, cached.path = range []string{"apps", "apps/a.yaml"} {
		assert.Contains(t, cached.render(t.Context(), "upstream", 2), "name: first")
	}
}

func TestALimitDoesNotDependOnTheCache(t *testing.T) {
	dense := fixture.Deployment("a") + "status:\n  text: x" + strings.Repeat(",", limit.Values/3) + "\n"
	both := fixture.Files{"a.yaml": dense, "b.yaml": strings.Replace(dense, "name: a", "name: b", 1)}
	cached := &cachedRenders{dir: both.Write(t), cache: load.NewCache(1 << 30)}
	cold := cached.render(t.Context(), "upstream", 2)
	assert.Contains(t, cold, "past the limit")
	for cached.path = range both {
		assert.NotContains(t, cached.render(t.Context(), "upstream", 2), "past the limit")
	}
	cached.path = ""
	assert.Equal(t, cold, cached.render(t.Context(), "upstream", 2), "now that both are parsed")
}
