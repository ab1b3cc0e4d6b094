// Package report turns the record of a render into facts that can be shown: what each patch did, and
// what an upgrade would do to it. Secret values are masked here, so no view can show one. The JSON
// form of these types is public, and is described in docs/report.md.
package report

import (
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// FormatVersion changes only if a field is removed or changes its meaning.
const FormatVersion = 1

// Report is what a render did.
type Report struct {
	Version int  `json:"version"`
	OK      bool `json:"ok"`
	// Digest is the checksum of the output.
	Digest      string    `json:"digest,omitempty"`
	Patches     []Patch   `json:"patches"`
	Objects     []Object  `json:"objects"`
	Diagnostics diag.List `json:"diagnostics"`
	Notes       diag.List `json:"notes,omitempty"`
	// Charts says what each chart was templated for.
	Charts  []v1alpha1.ChartStatus `json:"charts,omitempty"`
	Upgrade *Upgrade               `json:"upgrade,omitempty"`
}

// Patch is what one patch or built-in step did, just as in a PatchSet's status, and where it is written.
type Patch struct {
	v1alpha1.PatchStatus
	diag.Position
	Skipped []Skipped `json:"skipped,omitempty"`
}

// State is what became of an object.
type State string

// The states.
const (
	Unchanged State = "unchanged"
	Changed   State = "changed"
	Added     State = "added"
	Removed   State = "removed"
)

// Object is what the patches did to one object.
type Object struct {
	manifest.ID
	// Release names the HelmRelease that installs the object, if one does.
	Release string   `json:"release,omitempty"`
	State   State    `json:"state"`
	Changes []Change `json:"changes,omitempty"`
	Lists   []List   `json:"lists,omitempty"`
	// Diff is set by AddDiffs.
	Diff Hunks `json:"diff,omitempty"`
}

// Change is one changed field. A value that is absent is left out.
type Change struct {
	Path   change.Path `json:"path"`
	Before *node.Node  `json:"before,omitempty"`
	After  *node.Node  `json:"after,omitempty"`
	Patch  string      `json:"patch"`
	diag.Position
	OverriddenBy string `json:"overriddenBy,omitempty"`
	// Step is the step's position, which tells steps with the same name apart.
	Step int `json:"-"`
}

// List says how a patch's list was merged.
type List struct {
	Path     change.Path `json:"path"`
	Patch    string      `json:"patch"`
	Strategy string      `json:"strategy"`
	Keys     []string    `json:"keys,omitempty"`
	Origin   string      `json:"origin"`
	Step     int         `json:"-"`
}

// New returns the report of a render, which may have failed, and of the manifests made of it.
func New(result *render.Result, manifests manifest.Stream) *Report {
	report := &Report{
		Version: FormatVersion, OK: !result.Diagnostics.Failed(), Patches: Patches(result),
		Objects: []Object{}, Diagnostics: append(diag.List{}, result.Diagnostics...), Notes: result.Notes,
	}
	if report.OK {
		report.Digest = manifests.Digest()
	}
	for _, history := range result.Objects {
		report.Objects = append(report.Objects, newObject(result, history))
	}
	return report
}

// Patches returns what each step did.
func Patches(result *render.Result) []Patch {
	patches := make([]Patch, len(result.Outcomes))
	for i, outcome := range patchesFirst(result) {
		status := v1alpha1.PatchStatus{Name: outcome.Name, Matched: outcome.Matched, Changed: outcome.Changed}
		patches[i] = Patch{PatchStatus: status, Position: outcome.At, Skipped: skippedBy(result, outcome)}
	}
	return patches
}

// patchesFirst puts the built-in steps last, so that a patch's index does not depend on them.
func patchesFirst(result *render.Result) []*render.Outcome {
	var patches, builtIn []*render.Outcome
	for _, outcome := range result.Outcomes {
		if outcome.BuiltIn {
			builtIn = append(builtIn, outcome)
		} else {
			patches = append(patches, outcome)
		}
	}
	return append(patches, builtIn...)
}

// String names the object, and its release.
func (o Object) String() string { return withRelease(o.ID, o.Release) }

func withRelease(id manifest.ID, release string) string {
	if release == "" || release == id.String() {
		return id.String()
	}
	return id.String() + " (" + release + ")"
}

func newObject(result *render.Result, history *render.History) Object {
	object := Object{ID: history.ID(), Release: history.ReleaseLabel(), State: Unchanged}
	switch {
	case history.Final == nil:
		object.State = Removed
	case history.Added:
		object.State = Added
	case history.Changed():
		object.State = Changed
	}
	// Going backwards, each change finds the nearest later patch that wrote over its path.
	overwriters := map[string]string{}
	for _, edit := range slices.Backward(history.Edits) {
		var changes []Change
		for _, c := range edit.Changes {
			if !c.Redundant() {
				changes = append(changes, newChange(result, history.Masked(), edit, c, overwriters))
			}
		}
		for _, c := range changes {
			if c.Before != nil {
				overwriters[c.Path.String()] = c.Patch
			}
		}
		object.Changes, object.Lists = append(changes, object.Changes...), append(listsOf(edit, changes), object.Lists...)
	}
	object.hideSecrets(result)
	return object
}

func newChange(result *render.Result, id manifest.ID, edit render.Edit, c change.Change, overwriters map[string]string) Change {
	shown := Change{
		Path: c.Path, Before: shownValue(result.Secrets.Hide, id, c.Path, c.Before), After: shownValue(result.Secrets.Hide, id, c.Path, c.After),
		Patch: edit.Step.Name, Position: edit.Position(c), Step: edit.Step.Order,
	}
	for length := len(c.Path); length >= 0 && shown.OverriddenBy == "" && len(overwriters) > 0; length-- {
		shown.OverriddenBy = overwriters[c.Path[:length].String()]
	}
	return shown
}

// listsOf returns the lists in which the edit changed something.
func listsOf(edit render.Edit, changes []Change) []List {
	var lists []List
	for _, list := range edit.Lists {
		if slices.ContainsFunc(changes, func(c Change) bool { return list.Path.Covers(c.Path) }) {
			lists = append(lists, List{
				Path: list.Path, Patch: edit.Step.Name, Strategy: list.Strategy, Keys: list.Keys, Origin: list.Origin, Step: edit.Step.Order,
			})
		}
	}
	return lists
}
