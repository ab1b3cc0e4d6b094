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

// ServeChild templates charts and exits, if this process was started for that.
func ServeChild() {
	if !task.IsThisProcess() && !releaseTask.IsThisProcess() {
		return
	}
	time.Local = time.UTC // the date functions read it, and so do timers, so it is set before any runs
	charts := newChartCache()
	task.Serve(func(request Request, usage *limit.Usage) (Result, error) { return request.run(charts, usage) })
	releaseTask.Serve(func(request ReleaseRequest, usage *limit.Usage) (ReleaseResult, error) {
		return request.run(charts, usage)
	})
}

// Request is all that a chart's objects depend on.
type Request struct {
	Chart   *Chart
	Release plan.Release
	// Values are JSON maps, of which a later one wins.
	Values []string
	// LiteralNames are those whose ${NAME} in a value is text, and will not be filled in.
	LiteralNames []string
	// RespelledVersions are the tags and versions whose spelling is lost in Values, as that of 1.10 is.
	RespelledVersions []change.Path
}

// Key is the same for two requests that give the same result.
func (r Request) Key() string {
	return fmt.Sprintf("%q %s %q %q %x", r.Chart.Name, r.Chart.Digest, r.LiteralNames, r.RespelledVersions,
		sha256.Sum256(fmt.Appendf(nil, "%#v %q", r.Release, r.Values)))
}

// Result is what a chart gives.
type Result struct {
	// CRDs are the files of crds directories, and Documents what the templates give, in Helm's order.
	CRDs, Documents []manifest.File
	// IsRandom is true if the templates give SecondRun with other random values, at another time.
	IsRandom  bool
	SecondRun []manifest.File
	// Hooks are listed even if they are dropped.
	Hooks []Hook
	// Lookups are the templates that called lookup.
	Lookups []string
	// Notes are about the chart, and ValueProblems about the given values.
	Notes         diag.List
	ValueProblems []ValueProblem
	// Unread are the given values that nothing reads, down to single keys.
	Unread    []change.Path
	Questions Questions
}

// ValueProblem is a diagnostic about a given value. It has no position, since only the caller knows where that is written.
type ValueProblem struct {
	Path       change.Path
	Diagnostic diag.Diagnostic
}

// Template runs a chart. It stops when the context ends, or when it needs more time or memory than it may have.
func Template(ctx context.Context, request Request, call child.Call) (Result, error) {
	ctx, cancel := withTimeLimit(ctx)
	defer cancel()
	call.Subject, call.MostBytes = "templating the chart "+request.Chart.Name, limit.ChartMemory
	return task.Ask(ctx, call, request)
}

func withTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit.ChartTime, limit.Exceeded("the time needed is", int64(limit.ChartTime.Seconds()), "seconds"))
}

// run is the work of the child process.
func (r Request) run(charts *chartCache, usage *limit.Usage) (result Result, err error) {
	t, err := newTemplater(r, charts)
	if err != nil {
		return result, err
	}
	result.Notes = t.checkSchemas(t.values)
	if result.Notes.Failed() {
		return Result{}, result.Notes.Only(diag.Error)
	}
	base, err := t.render(t.values, firstSeed)
	if err != nil {
		return Result{}, t.renderError(base, err)
	}
	if err := usage.Growth.Spend(base.size()); err != nil {
		return Result{}, fmt.Errorf("%s: %w", r.Chart.Name, err)
	}
	if err := t.addDocuments(base, &result); err != nil {
		return Result{}, t.templateError(err)
	}
	result.CRDs, result.Lookups = t.crds(base.chart), r.Chart.fileNames(base.lookups)
	result.Notes = append(result.Notes, base.notes(r.Chart)...)
	result.Questions = t.questions(base)
	unused := t.unusedValues(base)
	for _, path := range unused {
		result.Unread = append(result.Unread, leaves(valueAt(t.values, path), path)...)
	}
	result.ValueProblems = slices.Concat(t.checkPlaceholders(base), t.checkNumbers(base, result.Documents), t.warnOfUnused(unused), t.checkQuotedFalse(base))
	return result, nil
}

// renderError adds the placeholders that caused an error, if any did, and the APIs that may have.
func (t *templater) renderError(failed *rendering, err error) error {
	problems := diag.From(t.templateError(err), diag.Position{})
	if failed != nil && !t.Release.APIsAreKnown && len(unsettled(failed.answers)) > 0 && problems[0].Hint == "" {
		absent := unsettled(failed.answers)
		if _, withAPIs := t.serving(absent).render(t.values, firstSeed); withAPIs == nil || withAPIs.Error() != err.Error() {
			problems[0].Hint = "the chart did not find " + diag.Join(absent) + "; list what the cluster serves under helm.apiVersions"
		}
	}
	failing, _ := t.placeholdersThatFail(nil)
	for _, each := range failing {
		problem := t.misusedPlaceholder(each).Diagnostic
		problem.Field = each.path.String()
		problems = append(problems, problem)
	}
	return problems
}

func (t *templater) addDocuments(base *rendering, result *Result) (err error) {
	result.Documents, result.Hooks, err = t.documents(base.files)
	if err != nil || !base.usedRandom {
		return err
	}
	second, err := t.render(t.values, secondSeed)
	if err != nil {
		return err
	}
	result.SecondRun, _, err = t.documents(second.files)
	result.IsRandom = !slices.Equal(result.Documents, result.SecondRun)
	return err
}
