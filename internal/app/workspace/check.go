package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// CheckRequest says what to check.
type CheckRequest struct {
	Paths []string
	// Since is a commit to compare with, or "".
	Since  string
	FailOn FailOn
	// Progress is called after each PatchSet, from several goroutines.
	Progress func(done, total int)
}

// FailOn lists the verdicts that fail a comparison.
type FailOn []string

// Fails reports whether a comparison, which may be nil, has failed.
func (f FailOn) Fails(upgrade *report.Upgrade) bool {
	return upgrade != nil && (!upgrade.OK || slices.ContainsFunc(upgrade.Patches, func(patch report.PatchUpgrade) bool {
		return slices.Contains(f, string(patch.Verdict))
	}))
}

// Check renders every PatchSet beneath the paths. With Since, the workspace must be in a repository.
func (w *Workspace) Check(ctx context.Context, request CheckRequest) (*report.Check, error) {
	artifacts, err := os.MkdirTemp("", "patchset-artifacts-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(artifacts)
	if request.Since == "" {
		return request.run(&graph{}, w.newGraph(ctx, request.Paths, artifacts))
	}
	earlier, remove, err := w.atCommit(request.Since)
	if err != nil {
		return nil, err
	}
	defer remove()
	wasDeleted := func(path string) bool { return w.lacks(path) && !earlier.lacks(path) }
	return request.run(
		earlier.newGraph(ctx, slices.DeleteFunc(slices.Clone(request.Paths), earlier.lacks), artifacts),
		w.newGraph(ctx, slices.DeleteFunc(slices.Clone(request.Paths), wasDeleted), artifacts))
}

func (c CheckRequest) run(before, now *graph) (*report.Check, error) {
	pairs := pairPatchSets(before.patchSets, now.patchSets)
	var done atomic.Int64
	checked := parallel.Map(pairs, func(pair versions) report.Checked {
		defer func() { c.Progress(int(done.Add(1)), len(pairs)) }()
		return c.checkOne(pair)
	})
	if err := c.compareTogether(pairs, checked); err != nil {
		return nil, err
	}
	facts := &report.Check{Version: report.FormatVersion, OK: true, Since: c.Since}
	for i, pair := range pairs {
		// That a file is a library shows only once its users have been read.
		isDeletedLibrary := pair.now == nil && (checked[i].Unused || before.isUsedLibrary(pair.before))
		if !now.isUsedLibrary(pair.now) && !isDeletedLibrary {
			facts.PatchSets, facts.OK = append(facts.PatchSets, checked[i]), facts.OK && checked[i].OK
		}
	}
	if len(facts.PatchSets) == 0 {
		return nil, errors.New("no PatchSet was found; name the directories that have them")
	}
	return facts, nil
}

func (c CheckRequest) checkOne(pair versions) report.Checked {
	found := cmp.Or(pair.now, pair.before)
	checked := report.Checked{Name: found.Name, Namespace: found.Namespace, Position: found.At, OK: true, Unused: found.IsLibrary, Diagnostics: diag.List{}}
	if found.IsLibrary {
		return checked
	}
	now, err := resultOf(pair.now)
	if now != nil {
		checked.OK, checked.Objects = !now.Diagnostics.Failed(), len(now.Output)
		checked.Diagnostics, checked.Notes = append(checked.Diagnostics, now.Diagnostics...), now.Notes
	}
	if err == nil && c.Since != "" {
		checked.Upgrade, err = c.compare(pair.before, now)
		checked.OK = !c.FailOn.Fails(checked.Upgrade)
	}
	if err != nil {
		checked.OK, checked.Upgrade, checked.Diagnostics = false, nil, append(checked.Diagnostics, diag.From(err, found.At)...)
	}
	return checked
}

// compareTogether adds what one PatchSet's change does to the objects of another.
func (c CheckRequest) compareTogether(pairs []versions, checked []report.Checked) error {
	var all []report.Versions
	for i, pair := range pairs {
		if checked[i].Upgrade != nil {
			before, _ := resultOf(pair.before) // both have rendered, or there would be no comparison
			now, _ := resultOf(pair.now)
			all = append(all, report.Versions{Label: checked[i].Label(), Before: before, Now: now, Upgrade: checked[i].Upgrade})
		}
	}
	err := report.JudgeTogether(all)
	for i := range checked {
		if checked[i].Upgrade != nil {
			checked[i].OK = !c.FailOn.Fails(checked[i].Upgrade)
		}
	}
	return err
}

func (c CheckRequest) compare(earlier *patchSet, now *render.Result) (*report.Upgrade, error) {
	before, err := resultOf(earlier)
	if err != nil {
		return nil, err
	}
	return report.Since(before, now, c.Since)
}

// resultOf returns nil for no PatchSet.
func resultOf(p *patchSet) (*render.Result, error) {
	if p == nil {
		return nil, nil
	}
	result, err := p.render()
	return renderOf(result), err
}
