package merge

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// entry is an item of a list that is being merged.
type entry struct {
	// value is nil once the item is deleted.
	value *node.Node
	// index is the item's position before the patch, or newItem.
	index int
	// next is the entry after it in the result.
	next *entry
	// patches are the items of the patch that have named it.
	patches []*node.Node
}

const newItem = -1

// keyedMerge merges a patch's items into a list whose items can be told apart.
type keyedMerge struct {
	*Merger
	matcher
	at       site
	strategy Strategy
	// head stands before the first entry of the result, and last is its last.
	head entry
	last *entry
	// previous is where the patch's last item went.
	previous, lastPrepended *entry
	// named are the old positions of the items that the patch names, in the patch's order.
	named []int
	base  []*node.Node
	patch listPatch
	// typoCandidates is set when it is first needed.
	typoCandidates func() []string
}

func (m *Merger) mergeKeyed(base []*node.Node, patch listPatch, how method, at site) []*node.Node {
	k := keyedMerge{Merger: m, at: at, strategy: how.strategy, base: base, patch: patch}
	if k.strategy == Merge && m.Workload {
		k.strategy = Append
	}
	k.matcher = newMatcher(how.keys, at.place, patch.items, patch.deletes)
	k.entries, k.last = make([]*entry, 0, len(base)+len(patch.items)), &k.head
	existing := make([]entry, len(base))
	for i, item := range base {
		existing[i] = entry{value: item, index: i}
		k.insert(&existing[i], k.last)
		k.track(&existing[i])
	}
	for _, item := range patch.deletes { // first, as in Kubernetes
		k.apply(item, true)
	}
	for _, item := range patch.items {
		k.apply(item, false)
	}
	if at.path.Last().Name == "initContainers" && !at.reordered && !slices.IsSorted(k.named) {
		m.report(at, diag.Warning, "the patch names init containers in another order than the one they run in, which stays as it is").
			Hint = "name them in their order; to change it, add $setElementOrder/initContainers"
	}
	return k.result()
}

func (k *keyedMerge) apply(item *node.Node, deleting bool) {
	at := k.at
	at.line = item.Line()
	if k.applyWildcard(item, at) {
		return
	}
	item = item.With(globDirective, nil)
	if at.place.Role == schema.ContainerList && k.applyToContainers(item, at) {
		return
	}
	if !k.hasKey(item) {
		k.missingKey(item, at)
		return
	}
	matches := k.find(item)
	if deleting {
		k.searchedToDelete(item, k.selector(item), len(matches) > 0, at)
	} else {
		k.lintName(item, len(matches) > 0 || k.mountInTheWay(item) != nil, at)
	}
	switch {
	case len(matches) > 1 && !k.keys.ByValue:
		k.ambiguous(item, matches, at)
	case len(matches) > 0:
		if !deleting && matches[0].index != newItem {
			k.named = append(k.named, matches[0].index)
		}
		if deleting || k.agreesWithEarlier(matches[0], item, at) {
			k.update(matches[0], item)
		}
	case deleting:
		k.record(nil, nil, k.siteOf(nil, item))
	default:
		k.add(item, at)
	}
}

func (k *keyedMerge) selector(item *node.Node) string {
	if selector := k.at.place.Selector(item, k.keys); selector != "" {
		return selector
	}
	return k.label(item, k.at)
}

func (k *keyedMerge) siteOf(base, item *node.Node) site {
	named := item
	if base != nil {
		named = base
	}
	at := k.at.item(k.selector(named), base, item)
	at.keys = k.keys.Names
	return at
}

func (k *keyedMerge) update(existing *entry, item *node.Node) {
	before, at := existing.value, k.siteOf(existing.value, item)
	switch {
	case k.keys.ByValue && item.Get(PatchDirective) == nil:
		k.record(before, before, at)
	case k.keepsMounts(item, at):
		existing.value = k.merge(before, item, at)
		k.checkVolumeSource(before, existing.value, item, at)
	}
	if existing.value != nil {
		k.previous = existing
	}
}

func (k *keyedMerge) add(item *node.Node, at site) {
	if at.place.Role == schema.ContainerList && !k.mayAddContainer(item, k.valuesOf("name"), at) || !k.keysComplete(item, at) {
		return
	}
	itemAt, wanted := k.withImportedValue(item, k.siteOf(nil, item))
	if !wanted || !k.keepsMounts(item, itemAt) || !k.isFreeVolumeName(item, itemAt) {
		return
	}
	recorded := len(k.Changes)
	added := &entry{index: newItem, patches: []*node.Node{item}}
	if item.Is(node.Map) && !k.keys.ByValue {
		added.value = k.mergeFields(nil, item, itemAt)
	} else {
		added.value = k.build(item, itemAt)
	}
	if editsNothing(item, added.value, k.keys.Names) {
		return
	}
	if !slices.ContainsFunc(k.Changes[recorded:], func(c change.Change) bool { return !c.Redundant() }) {
		k.record(nil, added.value, itemAt)
	}
	k.place(added)
	k.track(added)
}

// editsNothing is true for a new item of which only the keys are left, such as
// {name: NO_PROXY, value: {$patch: edit, remove: [a]}}.
func editsNothing(item, built *node.Node, keys []string) bool {
	return item.Any(isEdit) && !slices.ContainsFunc(built.Names(), func(name string) bool { return !slices.Contains(keys, name) })
}

// keysComplete reports whether a new item has, or has defaults for, all its keys.
func (k *keyedMerge) keysComplete(item *node.Node, at site) bool {
	var defaulted []string
	for _, key := range k.keys.Names {
		switch {
		case schema.KeyOf(item, key) != nil:
		case at.place.KeyDefault(key) == nil:
			k.fail(at, "no item has %s, and without the key %q this one cannot be added", k.selector(item), key).
				Hint = "give all of the list's keys: " + diag.Join(k.keys.Names)
			return false
		default:
			defaulted = append(defaulted, key)
		}
	}
	if similar := k.similar(item, defaulted); similar != nil {
		k.report(at, diag.Warning, "the item leaves out %s, so it is added as %s beside %s", diag.Join(defaulted), k.selector(item), k.selector(similar)).
			Hint = "write " + diag.Join(defaulted) + " to say which one is meant"
	}
	return true
}

func (k *keyedMerge) place(added *entry) {
	var after *entry
	switch k.strategy {
	case Prepend:
		after, k.lastPrepended = k.lastPrepended, added
	case Append:
		after = k.last
	default:
		after = k.previous
	}
	k.insert(added, cmp.Or(after, &k.head))
	k.previous = added
}

func (k *keyedMerge) insert(added, after *entry) {
	added.next, after.next = after.next, added
	if after == k.last {
		k.last = added
	}
}

func (k *keyedMerge) result() []*node.Node {
	entries := make([]*entry, 0, len(k.entries))
	for current := k.head.next; current != nil; current = current.next {
		if current.value != nil {
			entries = append(entries, current)
		}
	}
	if k.at.path.Last().Name == "env" {
		entries = k.orderEnv(entries, k.at)
	}
	items := make([]*node.Node, len(entries))
	for i, current := range entries {
		items[i] = current.value
	}
	return items
}
