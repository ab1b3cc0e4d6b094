package derive

import (
	"maps"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

func listOf(strategy merge.Strategy, items ...*node.Node) *node.Node {
	return node.NewList(append([]*node.Node{node.Flow(stringMap(merge.PatchDirective, string(strategy)))}, items...)...)
}

func deleting(fields *node.Node) *node.Node {
	return node.Flow(fields.With(merge.PatchDirective, node.NewString(merge.Delete)))
}

// listPatches proposes patches that name only the items that differ, the plainest first.
func (d differ) listPatches(have workload.Site, want *node.Node) []*node.Node {
	if keys, isKnown := keysOf(have, want); keys != nil {
		return d.keyedPatches(have, want, keys, isKnown)
	}
	var proposals []*node.Node
	if flags := flagItems(have.Value.Items, want.Items); flags != nil {
		proposals = append(proposals, only(have.Field, listOf(merge.Flags, flags...)))
	}
	removed, added := without(have.Value.Items, want.Items), without(want.Items, have.Value.Items)
	if len(removed) == len(have.Value.Items) {
		return proposals
	}
	var deletes []*node.Node
	patch := node.NewMap()
	for _, item := range removed {
		if item.Is(node.Map) {
			deletes = append(deletes, deleting(item))
		} else {
			patch = only("$deleteFromPrimitiveList/"+have.Field, node.NewList(removed...))
		}
	}
	if len(deletes)+len(added) == 0 {
		return append(proposals, patch)
	}
	for _, strategy := range []merge.Strategy{merge.Append, merge.Prepend} {
		proposals = append(proposals, patch.With(have.Field, listOf(strategy, slices.Concat(deletes, added)...)))
	}
	return proposals
}

func without(items, others []*node.Node) (rest []*node.Node) {
	isOther := map[string]bool{}
	for _, other := range others {
		isOther[other.Fingerprint()] = true
	}
	for _, item := range items {
		if !isOther[item.Fingerprint()] {
			rest = append(rest, item.Normalized(false))
		}
	}
	return rest
}

// keysOf returns the fields that tell the items of both lists apart, and whether a schema says so.
func keysOf(have workload.Site, want *node.Node) (keys []string, isKnown bool) {
	tellsApart := func(keys []string) bool {
		return !slices.ContainsFunc([]*node.Node{have.Value, want}, func(list *node.Node) bool {
			seen := map[string]bool{}
			for _, item := range list.Items {
				if first := schema.KeyOf(item, keys[0]); !first.IsScalar() || seen[identity(have.Place, item, keys)] {
					return true
				}
				seen[identity(have.Place, item, keys)] = true
			}
			return false
		})
	}
	if known := have.Place.List().Keys; len(known.Names) > 0 {
		for _, keys := range [][]string{known.Names, slices.Concat(known.Names, known.Ties)} {
			if tellsApart(keys) {
				return keys, true
			}
		}
	}
	for _, key := range []string{"name", "path", "key", "id", "type", "metadata.name"} {
		if len(have.Value.Items) > 0 && tellsApart([]string{key}) {
			return []string{key}, false
		}
	}
	return nil, false
}

func identity(list schema.Place, item *node.Node, keys []string) string {
	return list.Selector(item, schema.Keys{Names: keys})
}

// keyFields returns the part of an item that names it.
func keyFields(item *node.Node, keys []string) *node.Node {
	fields := node.NewMap()
	for _, key := range keys {
		if value := item.Get(key); value != nil {
			fields = fields.With(key, value.Normalized(false))
		} else if top, rest, isDotted := strings.Cut(key, "."); isDotted && item.Get(top) != nil {
			fields = fields.With(top, keyFields(item.Get(top), []string{rest}))
		}
	}
	return fields
}

func (d differ) keyedPatches(have workload.Site, want *node.Node, keys []string, isKnown bool) []*node.Node {
	old := map[string]int{}
	for i, item := range have.Value.Items {
		old[identity(have.Place, item, keys)] = i
	}
	// anchored also names the item that each new one follows.
	var items, anchored, order []*node.Node
	var anchor *node.Node
	for _, item := range want.Items {
		key := keyFields(item, keys)
		i, isThere := old[identity(have.Place, item, keys)]
		delete(old, identity(have.Place, item, keys))
		patch := item.Normalized(false)
		order = append(order, node.Flow(key))
		if isThere {
			patch, anchor = withKey(key, d.mapPatch(have.Item(i), item)), nil
		}
		if patch == nil {
			anchor = key
			continue
		}
		if anchor != nil {
			anchored, anchor = append(anchored, anchor), nil
		}
		items, anchored = append(items, patch), append(anchored, patch)
	}
	for _, i := range slices.Sorted(maps.Values(old)) {
		gone := deleting(keyFields(have.Value.Items[i], keys))
		items, anchored = append(items, gone), append(anchored, gone)
	}
	list := func(strategy merge.Strategy, items []*node.Node) *node.Node {
		written := listOf(strategy, items...)
		if !isKnown {
			written.Items[0] = written.Items[0].With("$keys", node.NewList(node.NewString(keys[0])))
		} else if strategy == merge.Merge {
			written = node.NewList(items...)
		}
		return only(have.Field, written)
	}
	reordered := list(merge.Merge, items)
	if len(items) == 0 && isKnown {
		reordered = nil
	}
	return []*node.Node{
		list(merge.Merge, items), list(merge.Append, items), list(merge.Prepend, items), list(merge.Merge, anchored),
		reordered.With("$setElementOrder/"+have.Field, node.NewList(order...)),
	}
}

// withKey returns an item's patch with the item's key in front, or nil for no patch.
func withKey(key, patch *node.Node) *node.Node {
	if patch == nil {
		return nil
	}
	for _, field := range patch.Fields {
		if inner := key.Get(field.Name); inner.Is(node.Map) && field.Value.Is(node.Map) {
			field.Value = withKey(inner, field.Value)
		}
		key = key.With(field.Name, field.Value)
	}
	return key
}
