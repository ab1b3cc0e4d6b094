package report

import (
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/image"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// objectVersions is one object in both renders. The earlier is nil if none was found.
type objectVersions struct {
	was, now *render.History
	// mayBeRenamed is true if an earlier object of its kind has no counterpart.
	mayBeRenamed bool
	// unchecked is set if its apiVersion changed to one without a schema.
	unchecked   *VersionChange
	hideSecrets func(string) string
}

// writes is what one step did to one object, in both renders.
type writes struct {
	*stepComparison
	objectVersions
	old, updated            *node.Node
	before, after           []change.Change
	picksBefore, picksAfter []change.Pick
}

func (v objectVersions) compare(steps map[*render.Outcome]*stepComparison) {
	var all []*writes
	of := func(edit render.Edit) *writes {
		i := slices.IndexFunc(all, func(w *writes) bool { return w.stepComparison == steps[edit.Step] })
		if i < 0 {
			i, all = len(all), append(all, &writes{stepComparison: steps[edit.Step], objectVersions: v})
		}
		return all[i]
	}
	for _, edit := range v.now.Edits {
		w := of(edit)
		w.after, w.picksAfter = append(w.after, edit.Changes...), append(w.picksAfter, edit.Picks...)
	}
	var upstream *manifest.Object
	if v.was != nil {
		upstream = v.was.Upstream
		for _, edit := range v.was.Edits {
			w := of(edit)
			w.before, w.picksBefore = append(w.before, edit.Changes...), append(w.picksBefore, edit.Picks...)
		}
	}
	for _, w := range all {
		if w.stepComparison != nil {
			w.old, w.updated, _ = roots(upstream, v.now.Upstream) // one that cannot be parsed has failed its render
			w.comparePicks()
			w.compareChanges()
			w.findRestoredItems()
			w.noteUncheckedVersion()
		}
	}
}

func (w *writes) field(path change.Path, was, now, patched *node.Node) Field {
	history := w.objectVersions.now
	mask := func(value *node.Node) *node.Node { return shownValue(w.hideSecrets, history.Masked(), path, value) }
	return Field{Object: history.ID(), Path: path, Was: mask(was), Now: mask(now), Patched: mask(patched)}
}

// noteUncheckedVersion passes over a patch that changes only metadata, which is the same in every version.
func (w *writes) noteUncheckedVersion() {
	beyondMetadata := func(c change.Change) bool {
		return !c.Redundant() && (len(c.Path) == 0 || c.Path[0].Name != "metadata")
	}
	if w.unchecked != nil && !w.BuiltIn && slices.ContainsFunc(w.after, beyondMetadata) {
		w.Unchecked = append(w.Unchecked, *w.unchecked)
	}
}

// comparePicks finds a JSON patch's indexes that now point to another item.
func (w *writes) comparePicks() {
	if !w.isSamePatch {
		return
	}
	for i, now := range w.picksAfter[:min(len(w.picksBefore), len(w.picksAfter))] {
		was := w.picksBefore[i]
		_, notIndex := strconv.Atoi(now.Path.Last().Name)
		hasKey := notIndex != nil
		isIn := func(pick, other change.Pick) bool {
			return hasKey && (change.Path{pick.Path.Last()}).Find(other.List) != nil ||
				slices.ContainsFunc(other.List.Items, func(item *node.Node) bool { return node.Equal(item, pick.Item) })
		}
		switch field := w.field(now.Path, was.Item, now.Item, nil); {
		case node.Equal(was.Item, now.Item), hasKey && was.Path.Last() == now.Path.Last():
		case isIn(was, now) || isIn(now, was):
			w.Shifted = appendOnce(w.Shifted, field)
		case !hasKey && !now.Item.IsScalar():
			w.Uncompared = appendOnce(w.Uncompared, field)
		}
	}
}

func appendOnce(fields []Field, field Field) []Field {
	if last := len(fields) - 1; last >= 0 && fields[last].Object == field.Object && slices.Equal(fields[last].Path, field.Path) {
		return fields
	}
	return append(fields, field)
}

func (w *writes) compareChanges() {
	waiting := map[string][]int{}
	for i, c := range w.before {
		waiting[c.Path.String()] = append(waiting[c.Path.String()], i)
	}
	matched := make([]bool, len(w.before))
	var others []change.Change
	for _, c := range w.after {
		if queue := waiting[c.Path.String()]; len(queue) > 0 {
			matched[queue[0]], waiting[c.Path.String()] = true, queue[1:]
			w.compareChange(w.before[queue[0]], c)
		} else {
			others = append(others, c)
		}
	}
	var left []change.Change
	for i, c := range w.before {
		if !matched[i] {
			left = append(left, c)
		}
	}
	followed := make([]bool, len(left))
	for _, c := range others {
		if candidates := w.renamedFrom(c, left); len(candidates) == 1 && !w.isRenameAmbiguous(left[candidates[0]].Path, c.Path) {
			followed[candidates[0]] = true
			w.compareChange(left[candidates[0]], c)
		} else {
			w.compareNew(c, len(candidates) > 0)
		}
	}
	for i, c := range left {
		if !followed[i] && !c.Redundant() && w.isSamePatch && len(w.Shifted) == 0 {
			w.compareLost(c)
		}
	}
}

// renamedFrom returns the earlier changes whose path differs from this one only in renamed list items.
func (w *writes) renamedFrom(now change.Change, earlier []change.Change) (nearest []int) {
	fewest := len(now.Path)
	for i, old := range earlier {
		if !slices.Equal(old.Path.Shape(), now.Path.Shape()) {
			continue
		}
		renames, isOther := 0, false
		for j, step := range now.Path {
			if step != old.Path[j] {
				renames++
				isOther = isOther || old.Path[:j+1].Find(w.updated) != nil || now.Path[:j+1].Find(w.old) != nil
			}
		}
		if !isOther && renames < fewest {
			fewest, nearest = renames, nil
		}
		if !isOther && renames == fewest {
			nearest = append(nearest, i)
		}
	}
	return nearest
}

// isRenameAmbiguous reports whether a list has lost or gained further items, so that a rename cannot be identified.
func (w *writes) isRenameAmbiguous(old, now change.Path) bool {
	for j, step := range old {
		key, _, _ := strings.Cut(step.Name, "=")
		namesIn := func(list *node.Node) sets.Set[string] {
			names := sets.New[string]()
			for _, item := range list.Elements() {
				names.Insert(item.Get(key).Value())
			}
			return names
		}
		if step != now[j] && namesIn(old[:j].Find(w.old)).SymmetricDifference(namesIn(now[:j].Find(w.updated))).Len() > 2 {
			return true
		}
	}
	return false
}

// overwritesValue reports whether a change replaces or removes a value. Reordering a list does not.
func overwritesValue(c change.Change) bool {
	isReordering := c.Before.Is(node.List) && len(c.Before.Items) == len(c.After.Elements()) &&
		!slices.ContainsFunc(c.Before.Items, func(item *node.Node) bool { return !slices.Contains(c.After.Elements(), item) })
	return !c.Before.Absent() && !c.Redundant() && !isReordering
}

func (w *writes) compareChange(old, now change.Change) {
	field := w.field(now.Path, old.Before, now.Before, now.After)
	// A built-in step such as a mirror derives its value from upstream's, and so does not hide a new tag.
	followsUpstream := w.BuiltIn && (!node.Equal(old.After, now.After) || now.After == nil)
	switch {
	case now.Redundant() && !old.Redundant():
		w.Needless = append(w.Needless, field)
	case w.addsWhatItFound(old, now):
		w.Overwritten = append(w.Overwritten, field)
	case !overwritesValue(now) || node.Equal(old.Before, now.Before):
	case !followsUpstream && (w.isSamePatch || !w.isUnchangedUpstream(now.Path)) || pinsImage(now) && image.Parse(old.Before.Value()).Tag != image.Parse(now.Before.Value()).Tag:
		w.Overwritten = append(w.Overwritten, field)
	}
}

func pinsImage(c change.Change) bool {
	before, after := image.Parse(c.Before.Value()), image.Parse(c.After.Value())
	return c.Path.Last().Name == "image" && !c.Before.IsPlaceholder() && (before.Tag != after.Tag || before.Digest != after.Digest)
}

func (w *writes) isUnchangedUpstream(path change.Path) bool {
	was := path.Find(w.old)
	return was != nil && node.Equal(was, path.Find(w.updated))
}

// compareNew looks at a change that the step did not make before.
func (w *writes) compareNew(now change.Change, isAmbiguous bool) {
	if !overwritesValue(now) || w.BuiltIn && !pinsImage(now) || w.isUnchangedUpstream(now.Path) || w.objectVersions.now.Added {
		return
	}
	field := w.field(now.Path, now.Path.Find(w.old), now.Before, now.After)
	switch {
	case !w.isSamePatch && node.Equal(w.old, w.updated):
	case isAmbiguous, w.old == nil && w.mayBeRenamed, !w.isSamePatch && now.Path.Find(w.updated) == nil:
		w.Uncompared = append(w.Uncompared, field)
	default:
		w.Overwritten = append(w.Overwritten, field)
	}
}

// compareLost looks at a change that the step no longer makes. It does not count if upstream removed the field.
func (w *writes) compareLost(old change.Change) {
	place := old.Path
	for len(place) > 0 && place.Find(w.old) == nil {
		place = place[:len(place)-1]
	}
	now := old.Path.Find(w.updated)
	switch field := w.field(old.Path, old.Before, now, old.After); {
	case place.Find(w.updated) == nil, w.objectVersions.now.Final == nil, now == nil && old.After == nil:
	case w.BuiltIn && w.Name == "helmReleases": // it pins a chart's version only while that is a range
	case node.Equal(now, old.After):
		w.Needless = append(w.Needless, field)
	default:
		w.Missed = append(w.Missed, field)
	}
}
