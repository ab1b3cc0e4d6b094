package merge

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// matcher finds the items of a list that a patch's item names by its keys.
type matcher struct {
	keys    schema.Keys
	list    schema.Place
	entries []*entry
	// byKey indexes the entries by the values that the patch asks for, so that a long list takes linear time.
	byKey map[keyValue][]*entry
	// inPatch counts the patch's items by their first key.
	inPatch map[keyValue]int
}

// keyValue is a key of the list, and a value for it. The key is empty in a list that merges by value.
type keyValue struct {
	key   string
	kind  node.Kind
	value string
}

func newKeyValue(key string, value *node.Node) keyValue {
	switch {
	case value == nil:
		return keyValue{key: key}
	case value.IsScalar():
		return keyValue{key, value.Kind, value.Value()}
	}
	return keyValue{key, value.Kind, value.Fingerprint()}
}

// newMatcher returns a matcher that can find the patch's items, and any others that are given.
func newMatcher(keys schema.Keys, list schema.Place, patch, others []*node.Node) matcher {
	m := matcher{keys: keys, list: list, byKey: map[keyValue][]*entry{}}
	for _, item := range slices.Concat(patch, others) {
		if first, found := m.firstKey(item); found {
			m.byKey[first] = nil
		}
	}
	if len(keys.Ties) > 0 {
		m.inPatch = map[keyValue]int{}
		for _, item := range patch {
			m.inPatch[newKeyValue(keys.Names[0], schema.KeyOf(item, keys.Names[0]))]++
		}
	}
	return m
}

func (m *matcher) track(item *entry) {
	m.entries = append(m.entries, item)
	index := func(value keyValue) {
		if entries, wanted := m.byKey[value]; wanted {
			m.byKey[value] = append(entries, item)
		}
	}
	if m.keys.ByValue {
		index(newKeyValue("", item.value))
	}
	for _, key := range m.keys.Names {
		index(newKeyValue(key, m.list.KeyOrDefault(item.value, key)))
	}
}

// firstKey returns the first key that an item states.
func (m *matcher) firstKey(item *node.Node) (keyValue, bool) {
	if m.keys.ByValue {
		return newKeyValue("", item.With(PatchDirective, nil)), true
	}
	for _, key := range m.keys.Names {
		if value := schema.KeyOf(item, key); value != nil {
			return newKeyValue(key, value), true
		}
	}
	return keyValue{}, false
}

func (m *matcher) hasKey(item *node.Node) bool {
	_, found := m.firstKey(item)
	return found
}

// find returns the items that agree with the patch's item on each key that it states or that has a
// default. Ties count if the list, or the patch, has several items that agree without them.
func (m *matcher) find(item *node.Node) []*entry {
	first, _ := m.firstKey(item)
	matches := m.agreeing(m.byKey[first], item, m.keys.Names)
	if len(matches) > 1 || m.inPatch[first] > 1 || namesOneConstraint(item) {
		return m.agreeing(matches, item, m.keys.Ties)
	}
	return matches
}

// namesOneConstraint is true for a topology spread constraint whose whenUnsatisfiable says which one it is: a Pod may
// have a hard and a soft one for a key. An item without maxSkew cannot be a new one, and so changes that field.
func namesOneConstraint(item *node.Node) bool {
	return item.Get("whenUnsatisfiable") != nil && (item.Get("maxSkew") != nil || item.Get(PatchDirective).Value() == Delete)
}

// similar returns an existing item that differs from the patch's only in keys that the patch left out.
func (m *matcher) similar(item *node.Node, leftOut []string) *node.Node {
	if len(leftOut) == 0 {
		return nil
	}
	first, _ := m.firstKey(item)
	given := slices.DeleteFunc(slices.Clone(m.keys.Names), func(key string) bool { return slices.Contains(leftOut, key) })
	for _, candidate := range m.agreeing(m.byKey[first], item, given) {
		if candidate.index != newItem {
			return candidate.value
		}
	}
	return nil
}

func (m *matcher) agreeing(candidates []*entry, item *node.Node, keys []string) []*entry {
	return slices.DeleteFunc(slices.Clone(candidates), func(candidate *entry) bool {
		return candidate.value == nil || slices.ContainsFunc(keys, func(key string) bool {
			wanted := m.list.KeyOrDefault(item, key)
			return wanted != nil && !node.Equal(wanted, m.list.KeyOrDefault(candidate.value, key))
		})
	})
}
