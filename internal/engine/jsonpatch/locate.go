package jsonpatch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// location is where a pointer leads, and the way there.
type location struct {
	parent *location
	// name or index is the position in the parent.
	name  string
	index int
	// value is nil where something is about to be added.
	value *node.Node
	// created is true for a parent that createParents made.
	created bool
	place   schema.Place
	path    change.Path
}

// parentWith returns the parent with the value at this location, nil to remove what is there.
func (l *location) parentWith(value *node.Node) *node.Node {
	parent := l.parent.value
	if parent.Kind == node.Map {
		return parent.With(l.name, value)
	}
	end := l.index + 1
	if l.value == nil || l.created {
		end = l.index
	}
	middle := []*node.Node{value}
	if value == nil {
		middle = nil
	}
	return parent.WithItems(slices.Concat(parent.Items[:l.index], middle, parent.Items[end:]))
}

// locate follows a pointer. When adding, its last segment need not exist.
func (a *applier) locate(target pointer, adding bool) (*location, error) {
	if len(target) > limit.Depth {
		return nil, a.fail(nil, "%w", limit.TooDeep())
	}
	current := &location{value: a.root, place: a.Place, path: a.Path}
	for i, segment := range target {
		next, err := a.step(current, segment)
		if err != nil {
			return nil, err
		}
		last := i == len(target)-1
		if a.Picked != nil && current.value.Is(node.List) && segment == strconv.Itoa(next.index) && (!last || !adding) {
			a.Picked(change.Pick{Path: next.path, List: current.value, Item: next.value})
		}
		switch {
		case !last && adding && a.CreateParents && a.op.op == "add" && next.value.Absent():
			next.value, next.created = newParent(next, target[i+1]), next.value == nil
		case next.value == nil && (!last || !adding), !last && next.value.Absent():
			return nil, a.missing(current, target[i:], adding)
		}
		current = next
	}
	return current, nil
}

// newParent is a list if the schema says so or, without one, if the next segment is one of a list.
func newParent(at *location, segment string) *node.Node {
	isList := segment == "-" || segment == "0"
	if shape := at.place.Shape(); shape != nil && shape.Kind != schema.Any {
		isList = shape.Kind == schema.Array
	}
	if isList {
		return at.value.WithItems(nil)
	}
	return at.value.WithFields(nil)
}

func (a *applier) step(parent *location, segment string) (*location, error) {
	switch parent.value.Kind {
	case node.Map:
		value := parent.value.Get(segment)
		if value == nil && segment == "-" {
			return nil, a.fail(parent.path, "- needs a list, but this is a map").WithHint("name the key to add")
		}
		return &location{parent: parent, name: segment, value: value, place: parent.place.Field(segment, value), path: parent.path.Field(segment)}, nil
	case node.List:
		index, err := a.index(parent, segment)
		if err != nil {
			return nil, err
		}
		var item *node.Node
		if index < len(parent.value.Items) {
			item = parent.value.Items[index]
		}
		return &location{parent: parent, index: index, value: item, place: parent.place.Item(item), path: parent.place.ItemPath(parent.path, item, index)}, nil
	default:
		return nil, a.fail(parent.path, "this is %s, which has nothing beneath it", parent.value.Kind)
	}
}

// index returns the position that a segment names in a list; the length for "-".
func (a *applier) index(list *location, segment string) (int, error) {
	items := list.value.Items
	if key, value, ok := keyValue(segment); ok {
		return a.indexByKey(list, key, value)
	}
	if segment == "-" {
		return len(items), nil
	}
	index, err := strconv.Atoi(segment)
	if err != nil || index < 0 || strconv.Itoa(index) != segment {
		return 0, a.fail(list.path, "this is a list, and %q is not an index", segment).WithHint("write a number, - or [key=value]")
	}
	if index > len(items) {
		return 0, a.missing(list, pointer{segment}, false)
	}
	return index, nil
}

func (a *applier) indexByKey(list *location, key, wanted string) (int, error) {
	var matches []int
	var present []string
	for i, item := range list.value.Items {
		if value := list.place.KeyOrDefault(item, key); value.IsScalar() {
			present = append(present, change.Mask(a.Object, list.path, value).Value())
			if value.Value() == wanted || value.Text == wanted {
				matches = append(matches, i)
			}
		}
	}
	switch len(matches) {
	case 0:
		return 0, a.fail(list.path, "no item has %s=%s", key, wanted).WithHint("%s", diag.Suggest(wanted, present))
	case 1:
		return matches[0], nil
	}
	return 0, a.fail(list.path, "%d items have %s=%s", len(matches), key, wanted).WithHint("pick it by another field, or by its index")
}

// missing explains that the rest of a pointer leads nowhere from a location.
func (a *applier) missing(at *location, rest pointer, adding bool) error {
	if at.value.Kind == node.List {
		return a.fail(at.path, "there is no item %s: the list has %s", rest[0], diag.Count(len(at.value.Items), "item")).
			WithHint("indexes start at 0; [key=value] picks an item wherever it stands")
	}
	if at.value.Get(rest[0]) != nil {
		return a.fail(at.path, "%q is null, and so has nothing beneath it", rest[0]).
			WithHint("add it as a whole, or let add create it with options.createParents: true")
	}
	names := at.value.Names()
	hints := []string{"the map is empty"}
	if len(names) > 0 {
		hints[0] = "the keys there are: " + diag.Join(diag.ByNearness(rest[0], change.Mask(a.Object, at.path, at.value).Names()))
	}
	for length := len(rest); length > 1; length-- {
		joined := strings.Join(rest[:length], "/")
		isLabel := length == len(rest) && (at.name == "labels" || at.name == "annotations" || at.name == "nodeSelector")
		if slices.Contains(names, joined) || isLabel {
			hints = append(hints, "a / inside a key is written ~1: "+escape(joined))
			break
		}
	}
	if a.op.op == "replace" && len(rest) == 1 {
		hints = append(hints, "replace needs a key that is there; op: add also creates one")
	}
	if adding && a.op.op == "add" {
		hints = append(hints, "to let add create missing maps and lists, set options.createParents: true")
	}
	return a.fail(at.path, "there is no %q", rest[0]).WithHint("%s", strings.Join(hints, "\n"))
}
