package merge

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// lintField looks at a field of the patch for what is allowed, but probably not meant.
func (m *Merger) lintField(base, patch *node.Node, field node.Field, parent, at site) {
	existing := base.Get(field.Name)
	switch {
	case field.Value.Kind == node.Null && at.keepsNull():
	case field.Value.Kind == node.Null || field.Value.Get(PatchDirective).Value() == Delete:
		m.lintRemoval(base, field, parent, at)
	case existing.Is(node.String) && !field.Value.IsScalar() && !m.IfAbsent:
		if strings.Contains(strings.TrimSpace(existing.Text), "\n") {
			m.report(at, diag.Note, "%s replaces a string of several lines", field.Value.Kind).
				Hint = "to change a part of the text, write {$patch: edit, merge: ...}"
		}
	default:
		m.lintKey(base, patch, field, parent)
	}
}

func (m *Merger) lintKey(base, patch *node.Node, field node.Field, parent site) {
	switch existing := base.Get(field.Name); {
	case existing == nil && base.Get(field.Key.Text) != nil:
		parent.line = field.Key.Line()
		m.report(parent, diag.Note, "Kubernetes reads the key %s as %q, which is added beside %[1]q", field.Key.Text, field.Name).Hint = "put quotes around the key"
	case !parent.place.DeclaresField(field.Name) && base != nil:
		there := func() []string { return slices.Concat(base.Names(), parent.place.NativeFields()) }
		m.searchedForPossibleTypo(field.Key, field.Name, existing != nil, there, patch.Names, parent)
	}
}

func (m *Merger) lintRemoval(base *node.Node, field node.Field, parent, at site) {
	existing, isBlank := base.Get(field.Name), field.Value.Kind == node.Null && field.Value.Text == ""
	if isBlank && !existing.Absent() && !m.IfAbsent {
		m.report(at, diag.Note, "the key is left blank, which removes it").Hint = "write null if that is meant; else give it a value, or take it out"
	}
	search := Search{Kind: FieldToRemove, Part: field.Key, Wanted: field.Name, Path: parent.path, Present: base.Names}
	search.Found = existing != nil || parent.place.HasField(field.Name)
	if parent.place.IsNativeStruct() {
		search.Kind, search.Present = FieldOfType, func() []string { return slices.Concat(base.Names(), parent.place.NativeFields()) }
	}
	m.Searches = append(m.Searches, search)
}

// lintName looks at what names an item of a list that merges.
func (k *keyedMerge) lintName(item *node.Node, found bool, at site) {
	name := func(value *node.Node) *node.Node {
		if k.keys.ByValue {
			return value
		}
		return schema.KeyOf(value, k.keys.Names[0])
	}
	namesOf := func(values []*node.Node) (names []string) {
		for _, value := range values {
			names = append(names, name(value).Value())
		}
		return names
	}
	if name(item).Is(node.String) && !k.Object.IsSecret() {
		there := func() []string { return namesOf(k.base) }
		k.searchedForPossibleTypo(name(item), name(item).Text, found, there, func() []string { return namesOf(slices.Concat(k.patch.items, k.patch.deletes)) }, at)
	}
}
