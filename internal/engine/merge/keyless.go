package merge

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// addKeyless appends or prepends to a list without keys. The items are added as one run, since a list may be
// a sequence of steps that repeats one. The maps of Kubernetes' own lists are independent of each other.
func (m *Merger) addKeyless(base []*node.Node, patch listPatch, strategy Strategy, at site) []*node.Node {
	var built []*node.Node
	for _, item := range patch.items {
		if m.plainKeylessItem(item, at) {
			built = append(built, m.build(item, at.item(m.label(item, at), nil, item)))
		}
	}
	if strategy == Append && !patch.always && at.path.Last().Name == "tolerations" && at.place.List().Native {
		base, built = m.updateTolerations(base, built, at)
	}
	added := built
	switch {
	case patch.always || len(built) == 0:
	case !allScalars(built) && at.place.List().Native:
		added = missingFrom(base, built)
	case containsRun(base, built):
		added = nil
		m.report(at, diag.Note, "%s is in the list already, and is not added again", m.show(node.NewList(built...), at)).
			Hint = "to add it anyway, write {$patch: " + string(strategy) + ", $always: true}"
	}
	rest := added
	for _, item := range built {
		before := item
		if len(rest) > 0 && rest[0] == item {
			before, rest = nil, rest[1:]
		}
		m.record(before, item, at.item(m.label(item, at), nil, item))
	}
	if strategy == Prepend {
		return slices.Concat(added, base)
	}
	return slices.Concat(base, added)
}

// updateTolerations gives the list's tolerations the tolerationSeconds of the patch's for the same taint, and returns
// the patch's other items. Kubernetes uses the first toleration that fits a taint, so a second would have no effect.
func (m *Merger) updateTolerations(base, items []*node.Node, at site) (updated, others []*node.Node) {
	const seconds = "tolerationSeconds"
	taint := func(item *node.Node) [4]string {
		return [...]string{item.Get("key").Value(), cmp.Or(item.Get("operator").Value(), "Equal"), item.Get("value").Value(), item.Get("effect").Value()}
	}
	updated = slices.Clone(base)
	for _, item := range items {
		i := slices.IndexFunc(base, func(old *node.Node) bool { return old.Is(node.Map) && taint(old) == taint(item) })
		if i < 0 || node.Equal(base[i].Get(seconds), item.Get(seconds)) {
			others = append(others, item)
			continue
		}
		selector := at.place.Selector(base[i], schema.Keys{Names: []string{"key", "value", "effect"}})
		fieldAt := at.item(cmp.Or(selector, strconv.Itoa(i)), base[i], item)
		fieldAt.path = fieldAt.path.Field(seconds)
		updated[i] = updated[i].With(seconds, m.set(updated[i].Get(seconds), item.Get(seconds), fieldAt))
	}
	return updated, others
}

// plainKeylessItem refuses $patch: replace on an item of a list without keys, since nothing says which item to
// replace.
func (m *Merger) plainKeylessItem(item *node.Node, at site) bool {
	if item.Get(PatchDirective).Value() != string(Replace) || at.inNewMap {
		return true
	}
	at.line = item.Line()
	m.fail(at, "an item has $patch: replace, but the list has no keys to find that item by").
		Hint = "give the keys with an item {$patch: merge, $keys: [...]}, or replace the list with an item {$patch: replace}"
	return false
}

func containsRun(items, run []*node.Node) bool {
	for start := 0; start+len(run) <= len(items); start++ {
		if slices.EqualFunc(items[start:start+len(run)], run, node.Equal) {
			return true
		}
	}
	return false
}

func (m *Merger) deleteKeyless(base, deletes []*node.Node, at site) []*node.Node {
	for _, item := range deletes {
		fields := item.With(PatchDirective, nil)
		itemAt := at.item(m.label(fields, at), nil, item)
		matches := func(candidate *node.Node) bool { return hasFields(candidate, fields) }
		first := slices.IndexFunc(base, matches)
		m.searchedToDelete(item, m.show(fields, at), first >= 0, at)
		switch {
		case first < 0:
			m.record(nil, nil, itemAt)
		case slices.ContainsFunc(base[first+1:], matches):
			m.fail(itemAt, "several items have the fields %s", m.show(fields, at)).Hint = "give more fields, so that they single out one"
		case m.set(base[first], nil, itemAt) == nil:
			base = slices.Delete(slices.Clone(base), first, first+1)
		}
	}
	return base
}

// hasFields reports whether a value equals the pattern, ignoring the map keys that the pattern leaves out.
func hasFields(value, pattern *node.Node) bool {
	if !value.Is(node.Map) || !pattern.Is(node.Map) {
		return node.Equal(value, pattern) || value.Absent() && pattern.Absent()
	}
	return !slices.ContainsFunc(pattern.Fields, func(field node.Field) bool { return !hasFields(value.Get(field.Name), field.Value) })
}

// deleteValues applies $deleteFromPrimitiveList.
func (m *Merger) deleteValues(list, values, _ *node.Node, at site) *node.Node {
	items := slices.Clone(list.Elements())
	for _, value := range values.Items {
		count := len(items)
		items = slices.DeleteFunc(items, func(item *node.Node) bool { return node.Equal(item, value) })
		before := value
		if len(items) == count {
			before = nil
		}
		m.searchedForValue(value, before != nil, list, at)
		m.record(before, nil, at.item(m.label(value, at), nil, value))
	}
	if len(items) == len(list.Elements()) {
		return list
	}
	return list.WithItems(items)
}

// label names an item that has no keys by its first non-empty scalar. In a Secret it uses the patch's line instead.
func (m *Merger) label(item *node.Node, at site) string {
	const longest = 60
	if change.IsSecret(m.Object, at.path) {
		return "line " + strconv.Itoa(item.Line())
	}
	return diag.Shorten(firstScalar(item), longest)
}

func firstScalar(value *node.Node) string {
	for _, item := range value.Items {
		if text := firstScalar(item); text != "" {
			return text
		}
	}
	for _, field := range value.Fields {
		if text := firstScalar(field.Value); text != "" && !isDirective(field.Name) {
			if field.Value.Is(node.Map) {
				return field.Name + "." + text
			}
			return field.Name + "=" + text
		}
	}
	return value.Value()
}
