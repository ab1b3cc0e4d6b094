package controllers

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"time"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/controllers/internal/schedule"
	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/load"
)

// attemptUntilDone renders until an attempt has all the sources and memory that it needs. A render that is waiting for
// either does not occupy a worker, and what it has parsed stays in the cache.
func (r *reconciliation) attemptUntilDone(ctx context.Context, fetcher *renderFetcher) (*candidate, error) {
	for {
		if err := r.awaitSlot(ctx, r.state.size); err != nil {
			return nil, err
		}
		memory := &limit.Memory{Bytes: r.scheduler.Bytes(r.state.size), Lend: r.scheduler.Lend}
		built, err := r.attempt(ctx, fetcher, memory)
		switch {
		case memory.RanShort() && r.state.size == schedule.Whole:
			r.state.size = schedule.Small
			return nil, stall(v1alpha1.RenderFailedReason,
				"%s needs more than the %d MiB that one can have under the controller's memory limit of %d MiB; split the PatchSet, or raise that limit",
				memory.Taker(), memory.Bytes/limit.MiB, r.scheduler.Limit/limit.MiB)
		case memory.RanShort():
			r.state.size++
		case errors.Is(err, errHiddenTooMuch):
		case fetcher.awaited == nil:
			return built, err
		}
		if err := r.awaitDownloads(ctx, fetcher); err != nil {
			return nil, err
		}
	}
}

// awaitSlot waits for a worker slot. The wait does not count towards the PatchSet's timeout.
func (r *reconciliation) awaitSlot(ctx context.Context, size schedule.Size) error {
	defer r.clock.pause()()
	defer r.metrics.time(stageQueue, time.Now())
	return r.slots.Await(ctx, size)
}

func (r *reconciliation) awaitDownloads(ctx context.Context, fetcher *renderFetcher) error {
	if fetcher.awaited == nil {
		return nil
	}
	defer r.metrics.time(stageFetch, time.Now())
	r.slots.Yield()
	return fetcher.awaitDownloads(ctx)
}

// attempt renders once. Its outcome means nothing if it started a download or ran short of memory.
func (r *reconciliation) attempt(ctx context.Context, fetcher *renderFetcher, memory *limit.Memory) (*candidate, error) {
	if r.state.size == schedule.Whole {
		defer r.cache.MakeRoom()()
		debug.FreeOSMemory() // give unused heap back to the system, so that a child process can have it
	}
	start := time.Now()
	result, err := pipeline.Run(ctx, load.Request{
		Definition: definition.FromObject(r.patchSet), Resolve: fetcher.resolve, ResolveChart: fetcher.resolveChart,
		Cache: r.cache, Memory: memory, Destination: render.Flux, Discover: fetcher.inputs.cluster.discover,
		Cluster: func(group, kind string) (*manifest.Object, error) { return fetcher.clusterCRD(ctx, group, kind) },
	})
	if err == nil && !memory.RanShort() { // a chart that was stopped says nothing about its CRDs
		fetcher.templated, err = fetcher.inputs.cluster.record(result.Charts)
	}
	if err == nil && !result.Diagnostics.Failed() {
		err = cmp.Or(fetcher.inputs.cluster.checkAnswers(fetcher.templated), r.checkPostRenderers(ctx, fetcher.inputs.cluster, result))
	}
	var built *candidate
	switch {
	case isPending(err):
	case err != nil:
		err = retry(reasonIn(err), "%w", err)
	case result.Diagnostics.Failed():
		r.metrics.observeRun(start, result.LoadTime)
		problems := result.Diagnostics.Only(diag.Error)
		err = stall(reasonIn(problems), "%w", problems)
	default:
		r.metrics.observeRun(start, result.LoadTime)
		built, err = r.prepare(result)
	}
	return built, cmp.Or(fetcher.crdErr, err)
}
