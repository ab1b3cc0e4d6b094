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
	"github.com/patchset-dev/patchset/internal/review/report"
)

var errNoPatchSet = errors.New("no PatchSet was found; name the directories that have them, or write one with patchset init")

// CheckRequest says what to check.
type CheckRequest struct {
	Paths []string
	// Since is a revision whose merge base with HEAD is compared with, or "".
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

// Check renders the PatchSets beneath the paths, and those that Kustomizations and Applications there lead to.
// With Since, the workspace must be in a repository.
func (w *Workspace) Check(ctx context.Context, request CheckRequest) (*report.Check, error) {
	artifacts, err := os.MkdirTemp("", "patchset-artifacts-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(artifacts)
	w, stop := w.sharingChildren()
	defer stop()
	now, err := w.workingTree(ctx, request.Paths)
	if err != nil {
		return nil, err
	}
	defer now.checkout.Close()
	c := checker{CheckRequest: request, before: &graph{}}
	if request.Since != "" {
		earlier, err := w.mergeBase(ctx, request.Since)
		if err != nil {
			return nil, err
		}
		defer earlier.checkout.Close()
		wasDeleted := func(path string) bool { return now.lacks(path) && !earlier.lacks(path) }
		now = w.reading(now.checkout, slices.DeleteFunc(slices.Clone(request.Paths), wasDeleted))
		c.before = w.reading(earlier.checkout, slices.DeleteFunc(slices.Clone(request.Paths), earlier.lacks)).newGraph(ctx, request.Paths, artifacts)
	}
	if len(now.index().PatchSets)+len(c.before.patchSets) == 0 {
		return nil, cmp.Or(context.Cause(ctx), errNoPatchSet)
	}
	c.now = now.newGraph(ctx, request.Paths, artifacts)
	facts, err := c.run(ctx)
	return facts, cmp.Or(context.Cause(ctx), err)
}

// checker compares two states of a repository. Without Since, the earlier one is empty.
type checker struct {
	CheckRequest
	before, now *graph
}

func (c checker) run(ctx context.Context) (*report.Check, error) {
	pairs := parallel.Map(withClusterMates(pairPatchSets(c.before, c.now)), func(pair versions) versions {
		return versions{before: cmp.Or(c.adoptedBy(ctx, pair.now), pair.before), now: pair.now}
	})
	var done atomic.Int64
	checked := parallel.Map(pairs, func(pair versions) report.Checked {
		defer func() { c.Progress(int(done.Add(1)), len(pairs)) }()
		return c.checkOne(pair)
	})
	if err := c.compareTogether(pairs, checked); err != nil {
		return nil, err
	}
	var entries []report.Checked
	conflicts := c.now.conflicts()
	ofConsumers := parallel.Map(pairs, func(pair versions) diag.List {
		if !pair.isSelected() {
			return nil
		}
		return append(c.now.checkConsumers(ctx, pair.now), c.checkNeeds(ctx, pair.now)...)
	})
	for i, pair := range pairs {
		// That a file is a library shows only once its users have been read.
		isDeletedLibrary := pair.now == nil && (pair.before.isLibrary || c.before.isUsedLibrary(pair.before))
		if !pair.isSelected() || isDeletedLibrary || c.now.isUsedLibrary(pair.now) {
			continue
		}
		if err := c.judgeAsApplied(ctx, pair, &checked[i]); err != nil {
			return nil, err
		}
		entries = append(entries, c.finish(ctx, pair.now, checked[i], slices.Concat(conflicts[pair.now], ofConsumers[i])))
	}
	for _, each := range c.now.skipped {
		if each.selected {
			entries = append(entries, each.Checked)
		}
	}
	if len(entries) == 0 {
		return nil, errNoPatchSet
	}
	return report.NewCheck(c.Since, append(entries, c.now.idleOptionalPatches()...)), nil
}

// withClusterMates keeps the selected PatchSets, and the others of their clusters, whose objects they may break.
func withClusterMates(pairs []versions) []versions {
	clusters := map[string]bool{}
	for _, pair := range pairs {
		if name := pair.latest().cluster; name != "" && pair.isSelected() {
			clusters[name] = true
		}
	}
	return slices.DeleteFunc(pairs, func(pair versions) bool { return !pair.isSelected() && !clusters[pair.latest().cluster] })
}

func (c checker) checkOne(pair versions) report.Checked {
	checked := pair.latest().describe()
	checked.Unused = pair.latest().isLibrary
	if checked.Unused {
		return checked
	}
	now := outcomeOf(pair.now)
	checked.Unchecked = now.unchecked
	if now.Result != nil {
		checked.OK, checked.Objects = now.succeeded(), len(now.Output)
		checked.Diagnostics, checked.Notes = append(checked.Diagnostics, now.Diagnostics...), now.Notes
	}
	if now.succeeded() && len(now.unchecked) == 0 {
		checked.Digest = now.Manifests.Digest()
	}
	err := now.err
	if c.Since != "" && (pair.now == nil || now.Result != nil) {
		err = c.compare(pair, &checked)
	}
	// A review would otherwise repeat these notes in every pull request.
	if now.succeeded() && (checked.Upgrade == nil || len(checked.Upgrade.Objects) > 0) {
		checked.Unchecked = slices.Concat(checked.Unchecked, c.now.notesOnValues(pair.now))
	}
	if err != nil {
		checked.OK, checked.Upgrade, checked.Diagnostics = false, nil, append(checked.Diagnostics, diag.From(err, checked.Position)...)
	}
	return checked
}

func (c checker) compare(pair versions, checked *report.Checked) (err error) {
	before := outcomeOf(pair.before)
	switch {
	case before.err != nil:
		return before.err
	case pair.before != nil && before.Result == nil:
		for _, reason := range before.unchecked {
			reason.Message = "it cannot be compared with " + c.Since + ", where " + reason.Message
			checked.Unchecked = append(slices.Clip(checked.Unchecked), reason)
		}
		return nil
	case pair.before == nil && checked.OK && len(c.before.index().PatchSets) > 0 && c.before.mayHide(pair.now):
		reason := diag.Notef(checked.Position, "it cannot be compared with %s, where what leads to it could not be built", c.Since)
		checked.Unchecked = append(slices.Clip(checked.Unchecked), reason)
		return nil
	}
	checked.Unchecked = slices.Concat(checked.Unchecked, c.notesOnRefs(pair), c.notesOnApplication(pair))
	since := report.Since
	if pair.before != nil && pair.before.isUnpatched {
		since = report.SinceAdoption
	}
	checked.Upgrade, err = since(renderOf(before.Result), renderOf(outcomeOf(pair.now).Result), c.Since)
	if err != nil {
		return err
	}
	if c.now.isForced(pair.now) {
		checked.Upgrade.ExcuseUpdates()
	}
	takeNotes(checked, checked.Upgrade)
	return nil
}

// takeNotes lists what a comparison could not judge as unchecked.
func takeNotes(checked *report.Checked, upgrade *report.Upgrade) {
	checked.Unchecked = slices.Concat(checked.Unchecked, upgrade.Diagnostics.Only(diag.Note))
	upgrade.Diagnostics = slices.DeleteFunc(upgrade.Diagnostics, func(each diag.Diagnostic) bool { return each.Severity == diag.Note })
}

// compareTogether adds what one PatchSet's change does to the objects of the others in its cluster.
func (c checker) compareTogether(pairs []versions, checked []report.Checked) error {
	byCluster := map[string][]report.Versions{}
	for i, pair := range pairs {
		if each := checked[i]; each.Upgrade != nil {
			byCluster[each.Cluster] = append(byCluster[each.Cluster], report.Versions{
				Label: each.NameInCluster(), Before: renderOf(outcomeOf(pair.before).Result), Now: renderOf(outcomeOf(pair.now).Result), Upgrade: each.Upgrade,
			})
		}
	}
	for name, all := range byCluster {
		if err := report.JudgeTogether(all, c.now.builtIn(name)); err != nil {
			return err
		}
	}
	return nil
}

// finish adds the errors that do not come from a render, and points all findings to the user's lines.
func (c checker) finish(ctx context.Context, p *patchSet, checked report.Checked, problems diag.List) report.Checked {
	if checked.Unused {
		problems = c.now.compileLibrary(ctx, p)
	}
	addProblems(&checked, slices.Concat(problems, c.now.checkSwitch(p)))
	checked.OK = checked.OK && !c.FailOn.Fails(checked.Upgrade)
	if p != nil && p.applied != nil {
		p.applied.locateFindings(&checked)
	}
	return checked
}

// addProblems adds findings that no render has made to an entry, and to its comparison.
func addProblems(checked *report.Checked, problems diag.List) {
	checked.Diagnostics, checked.OK = append(checked.Diagnostics, problems...), checked.OK && !problems.Failed()
	if upgrade := checked.Upgrade; upgrade != nil {
		upgrade.Diagnostics, upgrade.OK = append(upgrade.Diagnostics, problems...), upgrade.OK && !problems.Failed()
	}
}

// outcomeOf returns the zero value for no PatchSet.
func outcomeOf(p *patchSet) outcome {
	if p == nil {
		return outcome{}
	}
	return p.render()
}
