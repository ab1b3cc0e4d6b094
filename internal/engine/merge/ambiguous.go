package merge

import (
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

func (k *keyedMerge) missingKey(item *node.Node, at site) {
	problem := k.fail(at, "an item has none of the list's keys: %s", diag.Join(k.keys.Names))
	problem.Hint = "add its key to the item"
	if at.place.Role == schema.ContainerList {
		problem.Hint = `name the container; to patch all of them, write name: "*", or use containerPatches`
		return
	}
	if names := item.With(PatchDirective, nil).Names(); len(names) > 0 {
		problem.Hint += ", or choose keys with $keys or listRules; it has: " + diag.Join(names)
	}
}

func (k *keyedMerge) ambiguous(item *node.Node, matches []*entry, at site) {
	leftOut := slices.DeleteFunc(slices.Concat(k.keys.Names, k.keys.Ties), func(key string) bool { return schema.KeyOf(item, key) != nil })
	problem := k.fail(at, "%d items have %s, so the patch's item fits none alone", len(matches), k.selector(item))
	problem.Hint = "choose keys that tell them apart with $keys, or pick one by index in a JSON patch"
	if len(leftOut) > 0 {
		var candidates []string
		for _, match := range matches {
			candidates = append(candidates, "{"+at.place.Selector(match.value, schema.Keys{Names: leftOut})+"}")
		}
		problem.Hint = fmt.Sprintf("it leaves out %s, in which they have: %s\nadd that to the item, or %s", diag.Join(leftOut), diag.Join(candidates), problem.Hint)
	}
}

// agreesWithEarlier reports an error if an earlier item of the patch has the same keys, and sets a field to a
// different value.
func (k *keyedMerge) agreesWithEarlier(existing *entry, item *node.Node, at site) bool {
	const mostCompared = 100 // each is compared with each
	for _, earlier := range existing.patches {
		if path := k.contradiction(earlier, item, k.siteOf(existing.value, item)); path != nil && !at.inReplacement {
			at.path = path
			k.fail(at, "two items of the patch are %s, and give this field different values", k.selector(item)).
				Hint = fmt.Sprintf("the other is on line %d; keep one", earlier.Line())
			return false
		}
	}
	if len(existing.patches) < mostCompared {
		existing.patches = append(existing.patches, item)
	}
	return true
}

// contradiction returns the path at which two patches for one place cannot both hold, or nil.
func (m *Merger) contradiction(first, second *node.Node, at site) change.Path {
	switch {
	case first == nil || node.Equal(first, second) || isEdit(second):
		return nil
	case first.Is(node.List) && second.Is(node.List):
		return m.contradictingItems(first, second, at)
	case !first.Is(node.Map) || !second.Is(node.Map):
		return at.path
	}
	for _, field := range second.Fields {
		inner := at.field(first.Field(field.Name), field)
		if path := m.contradiction(first.Get(field.Name), field.Value, inner); path != nil && !isDirective(field.Name) {
			return path
		}
		if !field.Value.Absent() && len(displacedBy(first, field, at)) > 0 {
			return inner.path
		}
	}
	return nil
}

func (m *Merger) contradictingItems(first, second *node.Node, at site) change.Path {
	var trial Merger // the list's own faults are reported when it is merged
	patch, _ := trial.readListPatch(second, at)
	how := m.methodFor(first, patch, at)
	if how.strategy == Replace && len(patch.deletes) == 0 {
		return at.path
	}
	earlier := map[string]*node.Node{}
	for _, item := range first.Items {
		earlier[at.place.Selector(item, how.keys)] = item
	}
	for _, item := range patch.items {
		selector := at.place.Selector(item, how.keys)
		if path := m.contradiction(earlier[selector], item, at.item(selector, nil, item)); selector != "" && path != nil {
			return path
		}
	}
	return nil
}
