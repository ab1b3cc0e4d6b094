package report

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/privilege"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/engine/update"
)

// Upgrade is the difference between two renders, for the patches and the objects. The other render is of
// another version of the source, or of the working tree when the current one is of a commit.
type Upgrade struct {
	Against string `json:"against"`
	// OK is false if the other version does not render, if removals would block it, or if there is a DANGER:
	// a destructive removal or a refusal.
	OK bool `json:"ok"`
	// Fate is set only in a comparison with a commit.
	Fate    Fate            `json:"fate,omitempty"`
	Patches []PatchUpgrade  `json:"patches"`
	Objects []ObjectUpgrade `json:"objects"`
	// Refusals are what the API server would refuse, and Privileges what the result may newly do.
	Refusals   []Refusal        `json:"refusals,omitempty"`
	Privileges []privilege.Gain `json:"privileges,omitempty"`
	// UnreadValues are the given values that the chart reads now, and the other version does not.
	UnreadValues []change.Path `json:"unreadValues,omitempty"`
	// Diagnostics are the other render's that belong to no patch, without the warnings that both renders have.
	Diagnostics diag.List `json:"diagnostics"`

	// Pruner names the program that would delete the removed objects.
	Pruner string `json:"-"`

	// failed is true if the other version does not render, or if removals would block it.
	failed bool
	// opened counts, by name, the renders that have looked inside a HelmRelease.
	opened map[string]int
}

// Fate is what became of a PatchSet since a commit.
type Fate string

// The fates. IsBroken wins over the others.
const (
	Kept      Fate = "kept"
	Created   Fate = "new"
	Deleted   Fate = "deleted"
	IsBroken  Fate = "broken"
	WasBroken Fate = "was-broken"
)

func emptyUpgrade(against string) *Upgrade {
	return &Upgrade{Against: against, Patches: []PatchUpgrade{}, Objects: []ObjectUpgrade{}, Diagnostics: diag.List{}}
}

// NewUpgrade compares the render of another version with the current one. The other must have been
// rendered without strict, so that a patch without effect does not count as broken.
func NewUpgrade(current, other *render.Result, against string, strict bool) (*Upgrade, error) {
	upgrade := emptyUpgrade(against)
	defer upgrade.hideSecrets(current, other)
	defer upgrade.conclude()
	upgrade.failed = other.Diagnostics.Failed() || strict && len(other.Diagnostics) > 0
	upgrade.Diagnostics = newDiagnostics(current, other)
	if other.Incomplete {
		return upgrade, nil // objects that could not be read would look removed
	}
	upgrade.judgeSteps(current, other)
	return upgrade, upgrade.compareObjects(current, other)
}

// Since compares the render at a commit with that of the working tree. Either is nil if there is no such
// PatchSet there.
func Since(before, now *render.Result, ref string) (*Upgrade, error) {
	return since(before, now, ref, true)
}

// SinceAdoption is Since for objects that were applied without a PatchSet, so that there are no patches to judge.
func SinceAdoption(before, now *render.Result, ref string) (*Upgrade, error) {
	return since(before, now, ref, false)
}

func since(before, now *render.Result, ref string, hadPatches bool) (*Upgrade, error) {
	upgrade := emptyUpgrade(ref)
	defer upgrade.conclude()
	wasBroken := before != nil && before.Diagnostics.Failed()
	switch {
	case now == nil:
		upgrade.Fate, now = Deleted, &render.Result{}
	case now.Diagnostics.Failed():
		upgrade.Fate, upgrade.failed = IsBroken, true
	case before == nil:
		upgrade.Fate, before = Created, &render.Result{}
	case wasBroken:
		upgrade.Fate = WasBroken
	default:
		upgrade.Fate = Kept
	}
	defer upgrade.hideSecrets(before, now)
	if before == nil || wasBroken {
		upgrade.Diagnostics = newDiagnostics(&render.Result{}, now)
		return upgrade, nil
	}
	upgrade.Diagnostics = newDiagnostics(before, now)
	if hadPatches && len(before.Objects) > 0 && !now.Incomplete && !slices.EqualFunc(upstreamOf(before), upstreamOf(now), sameText) {
		upgrade.judgeSteps(before, now)
	}
	if upgrade.failed {
		// A changed CRD may be why it fails, and the objects that no patch touches would go unnamed.
		return upgrade, upgrade.checkOwnResources(&update.Checker{}, pairResults(before, now))
	}
	return upgrade, upgrade.compareObjects(before, now)
}

func (u *Upgrade) conclude() {
	u.OK = !u.failed && len(u.Refusals) == 0 && !slices.ContainsFunc(u.Objects, func(object ObjectUpgrade) bool { return object.Destructive })
}

func upstreamOf(result *render.Result) []*manifest.Object {
	var objects []*manifest.Object
	for _, history := range result.Objects {
		if !history.Added {
			objects = append(objects, history.Upstream)
		}
	}
	return objects
}

func sameText(a, b *manifest.Object) bool { return a != nil && b != nil && a.Text() == b.Text() }

// newDiagnostics returns the other render's diagnostics, without the warnings that the current one has too.
func newDiagnostics(current, other *render.Result) diag.List {
	key := func(d diag.Diagnostic) [4]string { return [4]string{d.Patch, d.Object, d.Field, d.Message} }
	known := map[[4]string]bool{}
	for _, warning := range current.Diagnostics {
		known[key(warning)] = true
	}
	return slices.DeleteFunc(append(diag.List{}, other.Diagnostics...), func(d diag.Diagnostic) bool { return d.Severity != diag.Error && known[key(d)] })
}
