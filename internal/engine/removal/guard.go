// Package removal judges what a result lacks of an earlier one, since Flux would prune it.
package removal

import (
	"errors"
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

const (
	// DefaultMaxPercent is how many of the objects may go at once.
	DefaultMaxPercent = 50
	// alwaysMayGo keeps the percentage from guarding each object of a small result.
	alwaysMayGo = 2
)

// ErrBlocked starts the message of each error of Check.
var ErrBlocked = errors.New("compared with the last result, this one lacks")

// Guard is spec.removals, compiled.
type Guard struct {
	// Protect adds to the objects that are protected by default.
	Protect, Allow []*target.Target
	MaxPercent     int
	// Off is true if Allow matches every object, so that no baseline is needed.
	Off bool
	At  diag.Position
}

// Protects reports whether the object may not be pruned.
func (g Guard) Protects(object *manifest.Object) bool {
	return (isProtectedByDefault(object) || target.AnyMatches(g.Protect, object)) && !g.Allows(object)
}

// Allows reports whether removals.allow lets the object go.
func (g Guard) Allows(object *manifest.Object) bool { return target.AnyMatches(g.Allow, object) }

// Identify returns what a cluster knows an object by, which for a cluster-scoped one has no namespace.
type Identify func(manifest.ID) manifest.ID

// Check returns an error that names the objects of last that may not be missing from next, if any are.
func (g Guard) Check(last, next Baseline, identify Identify) error {
	whole, main := g.compare(last, next, identify)
	switch protected := slices.DeleteFunc(slices.Clone(whole.gone), func(object *manifest.Object) bool { return !g.Protects(object) }); {
	case whole.exceeds(g.MaxPercent):
		return g.refusal(fmt.Sprintf("%d of its %d objects, which is over %d%%", len(whole.gone), whole.total, g.MaxPercent), whole.gone)
	case main.exceeds(g.MaxPercent):
		what := fmt.Sprintf("%d of the main source's %d objects, which is over %d%%", len(main.gone), main.total, g.MaxPercent)
		return g.refusal(what, whole.gone)
	case len(protected) > 0:
		return g.refusal(diag.Count(len(protected), "protected object"), protected)
	}
	return nil
}

// loss is how many objects there were, and those that would be pruned without being allowed to.
type loss struct {
	total int
	gone  []*manifest.Object
}

func (l *loss) count(object *manifest.Object, isGone bool) {
	l.total++
	if isGone {
		l.gone = append(l.gone, object)
	}
}

func (l loss) exceeds(percent int) bool {
	return len(l.gone) > alwaysMayGo && len(l.gone)*100 > percent*l.total
}

// compare returns the loss of the whole result, and that of the main source's objects.
func (g Guard) compare(last, next Baseline, identify Identify) (whole, main loss) {
	stays, seen := make(map[manifest.ID]Entry, len(next.Entries)), make(map[manifest.ID]bool, len(last.Entries))
	for _, entry := range next.Entries {
		stays[identify(entry.ID)] = entry
	}
	for _, entry := range last.Entries {
		id := identify(entry.ID)
		if seen[id] { // Helm hooks may share an identity
			continue
		}
		seen[id] = true
		successor, found := stays[id]
		// Flux does not see the objects inside a provider's ConfigMap, and so cannot spare them.
		isGone := !found && !g.Allows(entry.Object) && (last.Wrapped || IsPrunable(entry.Object))
		whole.count(entry.Object, isGone)
		if !entry.FromResources && !successor.FromResources {
			main.count(entry.Object, isGone)
		}
	}
	return whole, main
}

func (g Guard) refusal(what string, objects []*manifest.Object) error {
	var protected, others []string
	for _, object := range objects {
		if g.Protects(object) {
			protected = append(protected, object.String())
		} else {
			others = append(others, object.String())
		}
	}
	return diag.Errorf(g.At, "%w %s: %s", ErrBlocked, what, diag.Join(append(protected, others...))).
		WithHint("what is gone would be pruned; if that is meant, add to removals.allow:\n%s", allowEntries(objects))
}
