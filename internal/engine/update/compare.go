package update

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// comparison is the update of one object of a built-in kind. Fields are named with dots, as in spec.selector.
type comparison struct {
	// old and updated are as the API server stores them, and the manifests as they are written.
	old, updated                 *node.Node
	oldManifest, updatedManifest *node.Node
	refusals                     []Refusal
}

// rule is one of the API server's checks on an update.
type rule func(c *comparison)

func compare(old, updated workload.Site, rules []rule) []Refusal {
	c := comparison{
		old: stored(old.Value, old.Place.Shape()), updated: stored(updated.Value, updated.Place.Shape()),
		oldManifest: old.Value, updatedManifest: updated.Value,
	}
	for _, check := range rules {
		check(&c)
	}
	return c.refusals
}

// get returns a field's value, or the placeholder that stands for a map on the way there.
func get(root *node.Node, field string) *node.Node {
	for name := range strings.SplitSeq(field, ".") {
		if root.IsUnresolved() {
			break
		}
		root = root.Get(name)
	}
	return root
}

// set returns root with a field changed, or with nil removed. A map that this leaves empty goes too.
func set(root *node.Node, field string, value *node.Node) *node.Node {
	if root != nil && !root.Is(node.Map) {
		return root
	}
	name, rest, isNested := strings.Cut(field, ".")
	if isNested {
		value = set(root.Get(name), rest, value)
	}
	if root = root.With(name, value); len(root.Entries()) == 0 {
		return nil
	}
	return root
}

func pathOf(field string) change.Path {
	var path change.Path
	for name := range strings.SplitSeq(field, ".") {
		path = path.Field(name)
	}
	return path
}

func (c *comparison) refuse(field, message string) {
	c.refusals = append(c.refusals, Refusal{Immutable: field, Fault: validation.Fault{Path: pathOf(field), Message: message}})
}

// keep refuses any change between two values of a field.
func (c *comparison) keep(field string, old, updated *node.Node) {
	if path, differs := firstDifference(pathOf(field), old, updated); differs {
		c.refusals = append(c.refusals, Refusal{Immutable: field, Fault: validation.Fault{Path: path, Message: field + " is immutable"}})
	}
}

// ignore takes fields out of the comparison.
func (c *comparison) ignore(fields ...string) {
	for _, field := range fields {
		c.old, c.updated = set(c.old, field, nil), set(c.updated, field, nil)
	}
}

// firstDifference finds a place where two values surely differ. A placeholder or ciphertext may stand for anything.
func firstDifference(path change.Path, old, updated *node.Node) (change.Path, bool) {
	switch {
	case old.IsUnresolved() || updated.IsUnresolved():
		return nil, false
	case old.Is(node.Map) && updated.Is(node.Map):
		return firstDifferentField(path, old, updated)
	case old.Is(node.List) && updated.Is(node.List) && len(old.Items) == len(updated.Items):
		for i, item := range updated.Items {
			if at, differs := firstDifference(path.Item(change.NameOrIndex(item, i)), old.Items[i], item); differs {
				return at, true
			}
		}
		return nil, false
	}
	return path, !node.Equal(old, updated)
}

func firstDifferentField(path change.Path, old, updated *node.Node) (change.Path, bool) {
	fields := slices.Concat(updated.Fields, old.Fields)
	hasUnknownKey := slices.ContainsFunc(fields, func(field node.Field) bool { return field.Key.IsPlaceholder() })
	oldFields, updatedFields := old.Edit(), updated.Edit()
	for i, field := range fields {
		was, now := oldFields.Field(field.Name).Value, updatedFields.Field(field.Name).Value
		if i >= len(updated.Fields) && now != nil || hasUnknownKey && (was == nil || now == nil) {
			continue
		}
		if at, differs := firstDifference(path.Field(field.Name), was, now); differs {
			return at, true
		}
	}
	return nil, false
}

func immutable(fields ...string) rule {
	return func(c *comparison) {
		for _, field := range fields {
			c.keep(field, get(c.old, field), get(c.updated, field))
		}
	}
}

// immutableOnceSet is for fields that may be set later, but then neither changed nor removed.
func immutableOnceSet(fields ...string) rule {
	return func(c *comparison) {
		for _, field := range fields {
			if get(c.old, field) != nil {
				immutable(field)(c)
			}
		}
	}
}

// immutableIfStated is for fields that the API server fills in and keeps, so that only two stated values can differ.
func immutableIfStated(fields ...string) rule {
	return func(c *comparison) {
		for _, field := range fields {
			if get(c.updated, field) != nil {
				immutableOnceSet(field)(c)
			}
		}
	}
}
