package report

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/engine/validation"
)

// Upgrade is what going from one render to another does to the patches and the objects. The other is of
// another version of the source, or of the working tree since a commit.
type Upgrade struct {
	Against string `json:"against"`
	// OK is false if the other version does not render, or if removals would block it.
	OK bool `json:"ok"`
	// Fate is set only since a commit.
	Fate    Fate            `json:"fate,omitempty"`
	Patches []PatchUpgrade  `json:"patches"`
	Objects []ObjectUpgrade `json:"objects"`
	// UnreadValues are the given values that the chart reads now, and the other version does not.
	UnreadValues []change.Path `json:"unreadValues,omitempty"`
	// Diagnostics are those of the other render that are about no patch above, but for warnings that both have.
	Diagnostics diag.List `json:"diagnostics"`
}

// Fate is what became of a PatchSet since a commit.
type Fate string

// The fates. One that is broken now is that, whatever it was.
const (
	Kept      Fate = "kept"
	Created   Fate = "new"
	Deleted   Fate = "deleted"
	IsBroken  Fate = "broken"
	WasBroken Fate = "was-broken"
)

// ObjectUpgrade is an object that the other version adds, changes or removes.
type ObjectUpgrade struct {
	manifest.ID
	State State `json:"state"`
	// Destructive is true for a removal that takes data with it when it is pruned.
	Destructive bool `json:"destructive,omitempty"`
	// Immutable are changed fields that Kubernetes does not let an update change.
	Immutable []string `json:"immutable,omitempty"`
	// Diff leaves out a CRD's schemas, which Schema sums up.
	Diff   Hunks         `json:"diff,omitempty"`
	Schema *SchemaChange `json:"schema,omitempty"`
}

func emptyUpgrade(against string) *Upgrade {
	return &Upgrade{Against: against, OK: true, Patches: []PatchUpgrade{}, Objects: []ObjectUpgrade{}, Diagnostics: diag.List{}}
}

// NewUpgrade compares the render of another version with the current one. The other must have been
// rendered without strict, so that a needless patch is not taken for a broken one.
func NewUpgrade(current, other *render.Result, against string, strict bool) (*Upgrade, error) {
	upgrade := emptyUpgrade(against)
	upgrade.OK = !other.Diagnostics.Failed() && (!strict || len(other.Diagnostics) == 0)
	if upgrade.Diagnostics = news(current, other); other.Incomplete {
		return upgrade, nil // what could not be read would pass for removed
	}
	upgrade.judgeSteps(current, other)
	return upgrade, upgrade.compareObjects(current, other)
}

// Since compares the render at a commit with that of the working tree. Either is nil if there is no such
// PatchSet there.
func Since(before, now *render.Result, ref string) (*Upgrade, error) {
	upgrade := emptyUpgrade(ref)
	wasBroken := before != nil && before.Diagnostics.Failed()
	switch {
	case now == nil:
		upgrade.Fate, now = Deleted, &render.Result{}
	case now.Diagnostics.Failed():
		upgrade.Fate, upgrade.OK = IsBroken, false
	case before == nil:
		upgrade.Fate, before = Created, &render.Result{}
	case wasBroken:
		upgrade.Fate = WasBroken
	default:
		upgrade.Fate = Kept
	}
	if before == nil || wasBroken {
		upgrade.Diagnostics = news(&render.Result{}, now)
		return upgrade, nil
	}
	upgrade.Diagnostics = news(before, now)
	if len(before.Objects) > 0 && !now.Incomplete && !slices.EqualFunc(upstreamOf(before), upstreamOf(now), sameText) {
		upgrade.judgeSteps(before, now)
	}
	if !upgrade.OK {
		return upgrade, nil
	}
	return upgrade, upgrade.compareObjects(before, now)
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

// news returns the other render's diagnostics, without the warnings that the current one has too.
func news(current, other *render.Result) diag.List {
	key := func(d diag.Diagnostic) [4]string { return [4]string{d.Patch, d.Object, d.Field, d.Message} }
	known := map[[4]string]bool{}
	for _, warning := range current.Diagnostics {
		known[key(warning)] = true
	}
	return slices.DeleteFunc(append(diag.List{}, other.Diagnostics...), func(d diag.Diagnostic) bool { return d.Severity != diag.Error && known[key(d)] })
}

func (u *Upgrade) compareObjects(current, other *render.Result) error {
	if len(other.Output) > 0 { // it has neither failed nor been deleted
		if err := other.CheckRemovals(current.Baseline()); err != nil {
			u.OK, u.Diagnostics = false, append(u.Diagnostics, diag.From(err, other.Guard.At)...)
		}
	}
	endangered := endangeredBy(current, other)
	identify := func(id manifest.ID) manifest.ID { return other.Identify(current.Identify(id)) }
	return eachDifference(finals(current), finals(other), identify, func(id manifest.ID, state State, old, updated *node.Node) (err error) {
		object := ObjectUpgrade{ID: id, State: state, Destructive: endangered[id] && state == Removed, Immutable: validation.Immutable(id, old, updated)}
		if id.IsCRD() && state != Removed {
			object.Schema, old, updated = compareSchemas(old, updated), withoutSchemas(old), withoutSchemas(updated)
		}
		if state != Removed {
			object.Diff, err = diff(id, old, updated, true)
		}
		u.Objects = append(u.Objects, object)
		return err
	})
}

// endangeredBy returns the objects that the guard protects, and that Flux would prune if other lacked them.
func endangeredBy(current, other *render.Result) map[manifest.ID]bool {
	guard := other.Guard
	if len(other.Objects) == 0 { // the PatchSet is deleted
		guard = current.Guard
	}
	endangered := map[manifest.ID]bool{}
	for _, object := range current.Output {
		endangered[object.ID] = guard.Protects(object) && (current.Provider != nil || removal.IsPrunable(object))
	}
	return endangered
}

func finals(result *render.Result) []*manifest.Object {
	var objects []*manifest.Object
	for _, history := range result.Objects {
		if history.Final != nil {
			objects = append(objects, history.Final)
		}
	}
	if result.Envelope != nil {
		objects = append(objects, result.Envelope)
	}
	return objects
}
