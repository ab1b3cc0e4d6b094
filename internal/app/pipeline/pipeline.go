// Package pipeline loads, renders and packs a PatchSet. Every front end goes through it.
package pipeline

import (
	"context"
	"time"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/temporary"
	"github.com/patchset-dev/patchset/internal/output/pack"
)

// Result is a render, and the file made of it. Faults in the input are among its diagnostics.
type Result struct {
	*pack.Packed
	// Libraries has the identity of each file that was read as a library.
	Libraries []string
	// Charts says what each chart was templated for, even if the render failed.
	Charts []plan.ChartRun
	// Usage is what the run has spent of its limits.
	Usage *limit.Usage
	// LoadTime is the part of the run that went to reading and templating.
	LoadTime time.Duration
}

// Run returns an error only if the machine failed or the context ended, so that the same request may succeed later.
func Run(ctx context.Context, request load.Request) (*Result, error) {
	start := time.Now()
	job := load.Load(ctx, request)
	releases := load.NewReleases(ctx, request, job)
	if machineFailure(ctx, job.Problems) == nil {
		found, problems := render.FindReleases(ctx, job)
		releases.Template(ctx, found, problems)
	}
	if err := machineFailure(ctx, job.Problems); err != nil {
		return nil, err
	}
	result := &Result{Libraries: job.Libraries, Charts: job.Charts, Usage: job.Usage, LoadTime: time.Since(start)}
	rendered := render.Render(ctx, job)
	rendered.Fail(releases.Verify(ctx, rendered.PostRenderers))
	result.Packed = pack.Result(rendered)
	if err := machineFailure(ctx, result.Diagnostics); err != nil {
		return nil, err
	}
	return result, nil
}

// machineFailure returns all the errors if one of them is not the input's fault.
func machineFailure(ctx context.Context, problems diag.List) error {
	if ctx.Err() != nil || temporary.Is(problems) {
		return problems.Only(diag.Error).Err()
	}
	return nil
}

// Failed returns the result of a PatchSet that could not be rendered at all.
func Failed(err error) *Result {
	return &Result{Packed: pack.Result(&render.Result{Diagnostics: diag.From(err, diag.Position{}), Incomplete: true})}
}
