package controllers

import (
	"cmp"
	"context"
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

// attemptUntilDone renders in as many attempts as it takes. One that lacks a source or memory is given
// up, so that nothing is held while waiting for that; what it has parsed stays in the cache.
func (r *reconciliation) attemptUntilDone(ctx context.Context, outside *fetcher) (*candidate, error) {
	for {
		if err := r.awaitTurn(ctx, r.past.size); err != nil {
			return nil, err
		}
		memory := &limit.Memory{Bytes: r.scheduler.Bytes(r.past.size), Lend: r.scheduler.Lend}
		made, err := r.attempt(ctx, outside, memory)
		switch {
		case memory.RanShort() && r.past.size == schedule.Whole:
			r.past.size = schedule.Small
			return nil, stall(v1alpha1.RenderFailedReason,
				"%s needs more than the %d MiB that one can have under the controller's memory limit of %d MiB; split the PatchSet, or raise that limit",
				memory.Taker(), memory.Bytes/limit.MiB, r.scheduler.Limit/limit.MiB)
		case memory.RanShort():
			r.past.size++
		case outside.awaited == nil:
			return made, err
		}
		if err := r.awaitDownloads(ctx, outside); err != nil {
			return nil, err
		}
	}
}

// awaitTurn stops the clock, since the time that others take is not this PatchSet's.
func (r *reconciliation) awaitTurn(ctx context.Context, size schedule.Size) error {
	defer r.clock.pause()()
	defer r.metrics.time(stageQueue, time.Now())
	return r.visit.Await(ctx, size)
}

func (r *reconciliation) awaitDownloads(ctx context.Context, outside *fetcher) error {
	if outside.awaited == nil {
		return nil
	}
	defer r.metrics.time(stageFetch, time.Now())
	r.visit.Yield()
	return outside.awaitDownloads(ctx)
}

// attempt renders once. Its outcome means nothing if it started a download or ran short of memory.
func (r *reconciliation) attempt(ctx context.Context, outside *fetcher, memory *limit.Memory) (*candidate, error) {
	if r.past.size == schedule.Whole {
		defer r.cache.MakeRoom()()
		debug.FreeOSMemory() // a child process cannot use what this one merely holds
	}
	start := time.Now()
	result, err := pipeline.Run(ctx, load.Request{
		Definition: &definition.Definition{PatchSet: r.patchSet}, Resolve: outside.resolve, Cache: r.cache, Memory: memory, Destination: render.Flux,
		Cluster: func(group, kind string) (*manifest.Object, error) { return outside.clusterCRD(ctx, group, kind) },
	})
	var made *candidate
	switch {
	case err != nil:
		err = retry(v1alpha1.RenderFailedReason, "%w", err)
	case result.Diagnostics.Failed():
		r.metrics.observeRun(start, result.LoadTime)
		err = stall(v1alpha1.RenderFailedReason, "%w", result.Diagnostics.Only(diag.Error))
	default:
		r.metrics.observeRun(start, result.LoadTime)
		made, err = r.prepare(result)
	}
	return made, cmp.Or(outside.crdErr, err)
}
