package merge

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// isNamedWildcard reports whether an item is a wildcard without $glob: its name has * or ?, and its list is one that
// Kubernetes merges by name.
func isNamedWildcard(item *node.Node, list schema.Place) bool {
	return (list.Role == schema.ContainerList || list.IsNamedList()) && item.Get(globDirective) == nil && workload.IsGlob(nameOf(item))
}

// applyWildcard patches each item that a wildcard matches, and reports whether the item was one.
func (k *keyedMerge) applyWildcard(item *node.Node, at site) bool {
	keys := []string{"name"}
	if item.Get(globDirective).IsTrue() && k.hasKey(item) {
		keys = slices.DeleteFunc(slices.Clone(k.keys.Names), func(key string) bool { return schema.KeyOf(item, key) == nil })
	} else if !isNamedWildcard(item, at.place) {
		return false
	}
	names := k.valuesOf(keys[0])
	search := Search{Kind: WildcardMatch, Part: item, Wanted: schema.KeyOf(item, keys[0]).Value(), Path: at.path, Present: func() []string { return names }}
	if at.place.Role == schema.ContainerList {
		search.Kind = Container
	}
	for _, existing := range k.present() {
		differs := func(key string) bool {
			return !workload.MatchesName(schema.KeyOf(item, key).Value(), at.place.KeyOrDefault(existing.value, key).Value())
		}
		if existing.value.Is(node.Map) && !slices.ContainsFunc(keys, differs) {
			k.update(existing, withKeysOf(existing.value, item.With(globDirective, nil), keys))
			search.Found = true
		}
	}
	k.Searches = append(k.Searches, search)
	return true
}

// withKeysOf returns a wildcard item with its patterns replaced by the keys of an existing item.
func withKeysOf(existing, item *node.Node, keys []string) *node.Node {
	for _, key := range keys {
		if first, rest, isDotted := strings.Cut(key, "."); isDotted && item.Get(key) == nil {
			item = item.With(first, withKeysOf(existing.Get(first), item.Get(first), []string{rest}))
		} else {
			item = item.With(key, existing.Get(key))
		}
	}
	return item
}

func (k *keyedMerge) present() []*entry {
	return slices.DeleteFunc(slices.Clone(k.entries), func(existing *entry) bool { return existing.value == nil })
}

// valuesOf returns the values of a key in the list's first items, to show in a message.
func (k *keyedMerge) valuesOf(key string) []string {
	const enoughToShow = 100
	var values []string
	for _, existing := range k.entries[:min(len(k.entries), enoughToShow)] {
		if value := schema.KeyOf(existing.value, key).Value(); value != "" {
			values = append(values, value)
		}
	}
	return values
}
