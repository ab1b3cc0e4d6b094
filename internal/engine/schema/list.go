package schema

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// List says what the schemas know about a list.
type List struct {
	Keys Keys
	// Native is true for one of Kubernetes' own lists.
	Native bool
	// Origin says in words where the keys, or the lack of them, came from.
	Origin string
}

// List returns what is known about a list here.
func (p Place) List() List {
	switch {
	case p.declared != nil && p.declared.Keys.Known():
		return List{Keys: p.declared.Keys, Origin: p.origin()}
	case p.native != nil && p.native.Kind == Array:
		return List{Keys: p.native.Keys, Native: true, Origin: "Kubernetes' own types"}
	case p.declared != nil && p.declared.Kind == Array:
		return List{Origin: p.origin()}
	}
	return List{Origin: "no schema"}
}

// IsNamedList reports whether the place is one of Kubernetes' own lists that merge by name.
func (p Place) IsNamedList() bool {
	return p.native != nil && slices.Equal(p.native.Keys.Names, []string{"name"})
}

// KeyOf returns the value that an item states for a key, which may be dotted, or nil.
func KeyOf(item *node.Node, key string) *node.Node {
	value := item.Get(key)
	if value == nil && strings.Contains(key, ".") {
		value = item.Get(strings.Split(key, ".")...)
	}
	if value.Absent() {
		return nil
	}
	return value
}

// KeyDefault returns the default for a key of the items of a list here, or nil.
func (p Place) KeyDefault(key string) *node.Node {
	for _, t := range []*Type{p.declared.Item(), p.native.Item()} {
		for name := range strings.SplitSeq(key, ".") {
			t = t.Field(name)
		}
		if t != nil && t.Default != nil {
			return t.Default
		}
	}
	return nil
}

// KeyOrDefault returns the value that an item of a list here has for a key, or nil.
func (p Place) KeyOrDefault(item *node.Node, key string) *node.Node {
	if value := KeyOf(item, key); value != nil {
		return value
	}
	return p.KeyDefault(key)
}

// Selector identifies an item of a list here by the given keys, as in "port=53,protocol=UDP". It is
// empty if the item has none of them.
func (p Place) Selector(item *node.Node, keys Keys) string {
	var pairs []string
	for _, key := range slices.Concat(keys.Names, keys.Ties) {
		if value := p.KeyOrDefault(item, key); value != nil {
			pairs = append(pairs, key+"="+value.Value())
		}
	}
	return strings.Join(pairs, ",")
}

// ItemPath returns the path to an item of the list here.
func (p Place) ItemPath(list change.Path, item *node.Node, index int) change.Path {
	if selector := p.Selector(item, p.List().Keys); selector != "" {
		return list.Item(selector)
	}
	return list.Item(change.NameOrIndex(item, index))
}
