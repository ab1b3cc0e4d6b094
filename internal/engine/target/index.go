package target

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Index holds a render's objects in order, and finds a target's matches without testing every object.
// Entries are never removed. A stale one is harmless, because Find checks every candidate against the target.
type Index struct {
	objects []*manifest.Object
	// buckets maps a kind, name, namespace, label or annotation to positions. It is built on first use.
	buckets map[bucket][]int
	// names serves name patterns with a literal prefix. It is sorted on first use.
	names  []named
	sorted bool
}

type bucket struct{ field, key, value string }

type named struct {
	name     string
	position int
}

// NewIndex indexes the objects.
func NewIndex(objects []*manifest.Object) *Index {
	index := &Index{objects: slices.Clone(objects), names: make([]named, len(objects))}
	for position, object := range objects {
		index.names[position] = named{object.Name, position}
	}
	return index
}

func compareNames(a, b named) int {
	return cmp.Or(strings.Compare(a.name, b.name), a.position-b.position)
}

func bucketsOf(object *manifest.Object) []bucket {
	buckets := []bucket{{field: "kind", value: object.Kind}, {field: "name", value: object.Name}, {field: "namespace", value: object.Namespace}}
	for _, entry := range object.Labels.Entries() {
		buckets = append(buckets, bucket{"labels", entry.Name, entry.Value.Value()})
	}
	for _, entry := range object.Annotations.Entries() {
		buckets = append(buckets, bucket{"annotations", entry.Name, entry.Value.Value()})
	}
	return buckets
}

// addToBuckets adds a position to the buckets of an object, except those that its old version is in already.
func (x *Index) addToBuckets(position int, old, object *manifest.Object) {
	indexed := map[bucket]bool{}
	if old != nil {
		for _, b := range bucketsOf(old) {
			indexed[b] = true
		}
	}
	for _, b := range bucketsOf(object) {
		if !indexed[b] {
			x.buckets[b] = append(x.buckets[b], position)
		}
	}
}

func (x *Index) positionsIn(b bucket) []int {
	if x.buckets == nil {
		x.buckets = make(map[bucket][]int, len(x.objects))
		for position, object := range x.objects {
			if object != nil {
				x.addToBuckets(position, nil, object)
			}
		}
	}
	return x.buckets[b]
}

// At returns the object at a position, or nil if it was removed.
func (x *Index) At(position int) *manifest.Object { return x.objects[position] }

// Set replaces the object at a position; nil removes it.
func (x *Index) Set(position int, object *manifest.Object) {
	old := x.objects[position]
	x.objects[position] = object
	if object == nil || old.ID == object.ID && node.Equal(old.Labels, object.Labels) && node.Equal(old.Annotations, object.Annotations) {
		return
	}
	if x.buckets != nil {
		x.addToBuckets(position, old, object)
	}
	if object.Name != old.Name {
		x.names, x.sorted = append(x.names, named{object.Name, position}), false
	}
}

// Find returns the positions of the objects that match both targets, in order.
func (x *Index) Find(t, within *Target) []int {
	return slices.DeleteFunc(x.candidates(t), func(position int) bool {
		object := x.objects[position]
		return object == nil || !t.Matches(object) || !within.Matches(object)
	})
}

// candidates returns the positions that meet the target's most selective indexed condition.
func (x *Index) candidates(t *Target) []int {
	var fewest [][]int
	least := len(x.objects)
	for _, lists := range x.lookUp(t) {
		size := 0
		for _, list := range lists {
			size += len(list)
		}
		if size < least {
			fewest, least = lists, size
		}
	}
	if least < len(x.objects) {
		positions := slices.Concat(fewest...)
		slices.Sort(positions)
		return slices.Compact(positions)
	}
	all := make([]int, len(x.objects))
	for position := range all {
		all[position] = position
	}
	return all
}

// lookUp returns an entry for each indexed condition of a target. An entry is lists of positions which
// together include every object that meets the condition.
func (x *Index) lookUp(t *Target) [][][]int {
	if t == nil {
		return nil
	}
	var found [][][]int
	anyOf := func(field, key string, values []string) {
		var lists [][]int
		for _, value := range values {
			lists = append(lists, x.positionsIn(bucket{field, key, value}))
		}
		if len(values) > 0 {
			found = append(found, lists)
		}
	}
	anyOf("kind", "", t.kind.literals)
	anyOf("name", "", t.name.literals)
	anyOf("namespace", "", t.namespace.literals)
	t.labels.eachEquality(func(key string, values []string) { anyOf("labels", key, values) })
	t.annotations.eachEquality(func(key string, values []string) { anyOf("annotations", key, values) })
	if t.name.prefix != "" {
		found = append(found, [][]int{x.withPrefix(t.name.prefix)})
	}
	return found
}

func (x *Index) withPrefix(prefix string) []int {
	if !x.sorted {
		slices.SortFunc(x.names, compareNames)
		x.sorted = true
	}
	var positions []int
	i, _ := slices.BinarySearchFunc(x.names, named{name: prefix}, compareNames)
	for ; i < len(x.names) && strings.HasPrefix(x.names[i].name, prefix); i++ {
		positions = append(positions, x.names[i].position)
	}
	return positions
}
