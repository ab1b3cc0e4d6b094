package merge

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

func (m *Merger) mergeList(base, given *node.Node, at site) *node.Node {
	patch, ok := m.readListPatch(given, at)
	if !ok {
		return base
	}
	how := m.methodFor(base, patch, at)
	if how.asPodList {
		at.place = at.place.AsPodList(at.path.Last().Name)
	}
	if how.strategy == Replace && patch.strategy == "" && len(patch.deletes) > 0 {
		how.strategy, how.origin = Append, "an item with $patch: delete"
	}
	if !m.fitsMethod(patch, how, at) {
		return base
	}
	at.inReplacement = at.inReplacement || patch.strategy == Replace
	if m.IfAbsent && !base.Absent() && (!base.Is(node.List) || len(how.keys.Names) == 0 && how.strategy != Flags) {
		return base
	}
	if !base.Absent() && base.Kind != node.List {
		return m.listOver(base, given, patch, at)
	}
	if !at.muted {
		m.Lists = append(m.Lists, change.ListMerge{Path: at.path, Strategy: string(how.strategy), Keys: how.keys.Names, Origin: how.origin})
	}
	if how.strategy == Replace {
		return m.replaceList(base, patch, how, at)
	}

	mark := len(m.Searches)
	items := m.joinItems(base.Elements(), patch, how, at)
	switch {
	case len(given.Items) == 0 && at.inNewItem:
		return m.set(base, given, at)
	case slices.Equal(items, base.Elements()):
		return base
	case base.Absent():
		m.forgetDeletes(mark)
		return base.WithItems(items).At(at.line)
	}
	return base.WithItems(items)
}

// listOver replaces a value that is not a list with the patch's list. With a directive that is an error, since the
// patch expected a list.
func (m *Merger) listOver(base, given *node.Node, patch listPatch, at site) *node.Node {
	if patch.strategy != "" || len(patch.deletes) > 0 {
		m.fail(at, "a list directive needs a list, but the object has %s", base.Kind).
			Hint = "patch it as what it is; to put a list in its place, leave the directive out"
		return base
	}
	if len(base.Entries()) > 0 && m.isListInOtherVersion(at) {
		m.report(at, m.lossSeverity(), "the patch has a list where the object has a map of %s", diag.Count(len(base.Fields), "key")).
			Hint = "this field is a list only in another API version: write a map, and give each version's patch a target with version"
	}
	return m.set(base, m.build(given, at).At(at.line), at)
}

// joinItems applies any strategy that keeps the items that the patch does not name.
func (m *Merger) joinItems(base []*node.Node, patch listPatch, how method, at site) []*node.Node {
	switch {
	case how.strategy == Flags:
		return m.mergeFlags(base, patch, at)
	case how.keys.Known():
		return m.mergeKeyed(base, patch, how, at)
	case how.strategy != Merge, len(patch.items) == 0:
		return m.addKeyless(m.deleteKeyless(base, patch.deletes, at), patch, how.strategy, at)
	case allScalars(patch.items):
		how.keys.ByValue = true
		return m.mergeKeyed(base, patch, how, at)
	}
	m.fail(at, "merging a list of objects needs keys, and %s gives none", how.origin).Hint = m.strategyHint(base, patch.items, at)
	return base
}

func allScalars(items []*node.Node) bool {
	return !slices.ContainsFunc(items, func(item *node.Node) bool { return !item.IsScalar() })
}
