package release

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// operation is one of a JSON patch.
type operation struct {
	op       string
	at, from pointer
	value    *node.Node
}

// differ turns the difference between two versions of an object into JSON patch operations.
type differ struct {
	*checks
	hasUnknownValues bool
	changes          []operation
}

func (d *differ) value(at pointer, before, after *node.Node) {
	switch {
	case node.Identical(before, after):
	case before.Is(node.Map) && after.Is(node.Map):
		d.fields(at, before, after)
	case before.Is(node.List) && after.Is(node.List):
		d.items(at, before, after)
	default:
		// A value that a patch states does not depend on the old one. A map or list would wipe out what is there.
		if !after.IsScalar() || !d.patched.States(after) {
			d.require(at, before)
		}
		d.write("add", at, after)
	}
}

func (d *differ) write(op string, at pointer, value *node.Node) {
	d.refuseUnknown(at, value)
	d.changes = append(d.changes, operation{op: op, at: at, value: value})
}

func (d *differ) fields(at pointer, before, after *node.Node) {
	old, updated := before.Edit(), after.Edit()
	for _, field := range before.Fields {
		if updated.Field(field.Name).Value == nil && !field.Value.Absent() {
			d.changes = append(d.changes, operation{op: "remove", at: at.field(field.Name)})
		}
	}
	for _, field := range after.Fields {
		if was := old.Field(field.Name).Value; !was.Absent() || !field.Value.Absent() {
			d.value(at.field(field.Name), was, field.Value)
		}
	}
}

// items edits the items that stay while they still have their old indexes, then removes, and then inserts and moves.
func (d *differ) items(at pointer, before, after *node.Node) {
	origins := matchItems(before.Items, after.Items)
	stays := make([]bool, len(before.Items))
	for i, origin := range origins {
		if origin >= 0 {
			stays[origin] = true
			d.item(at.item(origin, before.Items[origin]), before.Items[origin], after.Items[i])
		}
	}
	var current []int // the old index of each item, or -1
	for i, item := range slices.Backward(before.Items) {
		if stays[i] {
			current = append(current, i)
		} else {
			d.identify(at.item(i, item), item)
			d.changes = append(d.changes, operation{op: "remove", at: at.item(i, item)})
		}
	}
	slices.Reverse(current)
	for i, item := range after.Items {
		switch origin := origins[i]; {
		case origin < 0:
			isComputed := item.Any(func(value *node.Node) bool { return value.IsScalar() && !d.patched.States(value) })
			// Of two variables with one name the last counts, and values that the render could not read may add this one.
			mayBeHidden := d.hasUnknownValues && at.path.Last().Name == "env" && i < len(current)
			if isComputed || mayBeHidden {
				d.requireLength(at, before) // the step relied on the item not being there
			}
			place := at.item(i, item)
			if i == len(current) {
				place = at.end()
			}
			d.write("add", place, item)
			current = slices.Insert(current, i, origin)
		case current[i] != origin:
			from := slices.Index(current, origin)
			d.identify(at.item(origin, item), before.Items[origin])
			d.changes = append(d.changes, operation{op: "move", from: at.item(from, item), at: at.item(i, item)})
			current = slices.Insert(slices.Delete(current, from, from+1), i, origin)
		}
	}
}

func (d *differ) item(at pointer, before, after *node.Node) {
	if node.Identical(before, after) {
		return
	}
	d.identify(at, before)
	if before.IsScalar() || before.Kind != after.Kind {
		d.write("replace", at, after) // add would insert
	} else {
		d.value(at, before, after)
	}
}

// matchItems returns, for each new item, the index of the old one that it was, or -1. An item is recognized by
// being equal, by its name, or else by standing between the same neighbours.
func matchItems(before, after []*node.Node) []int {
	origins, taken := slices.Repeat([]int{-1}, len(after)), make([]bool, len(before))
	nameOf := func(item *node.Node) string { return item.Get("name").Value() }
	for _, keyOf := range []func(*node.Node) string{(*node.Node).Fingerprint, nameOf} {
		waiting := map[string][]int{}
		for i, item := range before {
			if key := keyOf(item); key != "" && !taken[i] {
				waiting[key] = append(waiting[key], i)
			}
		}
		for i, item := range after {
			if key := keyOf(item); origins[i] < 0 && len(waiting[key]) > 0 {
				origins[i], waiting[key] = waiting[key][0], waiting[key][1:]
				taken[origins[i]] = true
			}
		}
	}
	next := 0
	for i, item := range after {
		if origins[i] < 0 && next < len(before) && !taken[next] && nameOf(item) == "" && nameOf(before[next]) == "" {
			origins[i], taken[next] = next, true
		}
		if origins[i] >= 0 {
			next = origins[i] + 1
		}
	}
	return origins
}
