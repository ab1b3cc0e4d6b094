// Package helm templates charts with Helm's own loader and engine. That happens in a child process,
// since a template can loop or grow without end.
package helm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
	_ "time/tzdata" // a template's time zones must not depend on the machine

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/input/child"
)

const task child.Task[Request, Result] = "patchset-helm"

// ServeChild templates a chart and exits, if this process was started for that.
func ServeChild() { task.Serve(Request.answer) }

// Request is all that a chart's objects depend on.
type Request struct {
	Chart   *Chart
	Release plan.Release
	// Values are JSON maps, of which a later one wins.
	Values []string
	// EveryValue asks which of all given values go unread, and not only those that the defaults lack.
	EveryValue bool
}

// Key is the same for two requests that give the same result.
func (r Request) Key() string {
	return fmt.Sprintf("%q %s %#v %v %x", r.Chart.Name, r.Chart.Digest, r.Release, r.EveryValue, sha256.Sum256(fmt.Appendf(nil, "%q", r.Values)))
}

// Result is what a chart gives.
type Result struct {
	// CRDs are the files of crds directories, and Documents what the templates give, in Helm's order.
	CRDs, Documents []manifest.File
	// Varies is true if the templates give Redrawn with other random values, at another time.
	Varies  bool
	Redrawn []manifest.File
	// Hooks names those that run on install or upgrade.
	Hooks []string
	// Lookups are the templates that called lookup, and Notes what else there is to say.
	Lookups []string
	Notes   diag.List
	// Idle are the values that the defaults lack and that do nothing. Unread is set for EveryValue.
	Idle   []Idle
	Unread []change.Path
	// QuotedFalse are switches that were given as the string "false", which the chart does not take for false.
	QuotedFalse []change.Path
	// Unchecked counts the values that there were no renders left for.
	Unchecked int
}

// Template runs a chart. It ends with the context, the usage's memory, or the limits on a chart.
func Template(ctx context.Context, request Request, usage *limit.Usage) (Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit.ChartTime, limit.Exceeded("the time needed is", int64(limit.ChartTime.Seconds()), "seconds"))
	defer cancel()
	return task.Ask(ctx, child.Call{Subject: "templating the chart " + request.Chart.Name, MostBytes: limit.ChartMemory, Usage: usage}, request)
}

// answer runs in the child.
func (r Request) answer(usage *limit.Usage) (result Result, err error) {
	time.Local = time.UTC // the date functions read it
	t, err := newTemplater(r)
	if err != nil {
		return result, err
	}
	if result.Notes, err = t.checkValues(); err != nil {
		return result, err
	}
	first, err := t.render(t.values, firstDraw)
	if err == nil {
		err = usage.Growth.Spend(first.size())
	}
	if err == nil {
		result.Documents, result.Hooks, err = t.documents(first.files)
	}
	if err == nil && first.drew {
		result.Redrawn, err = t.redraw()
		result.Varies = !slices.Equal(result.Documents, result.Redrawn)
	}
	if err != nil {
		return Result{}, t.explain(err)
	}
	result.CRDs, result.Lookups = t.crds(first.chart), first.lookups(r.Chart)
	result.Notes = append(result.Notes, first.notes(r.Chart)...)
	t.findIdle(first, &result)
	return result, nil
}

func (t *templater) redraw() ([]manifest.File, error) {
	second, err := t.render(t.values, secondDraw)
	if err != nil {
		return nil, err
	}
	documents, _, err := t.documents(second.files)
	return documents, err
}
