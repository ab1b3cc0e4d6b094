package merge

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// The directives. Any other key that starts with $ is data.
const (
	PatchDirective      = "$patch"
	RetainKeysDirective = "$retainKeys"
	keysDirective       = "$keys"
	alwaysDirective     = "$always"
	globDirective       = "$glob"
	orderPrefix         = "$setElementOrder/"
	deletePrefix        = "$deleteFromPrimitiveList/"
)

// Delete is the value of $patch that removes what it stands in.
const Delete = "delete"

func isDirective(name string) bool {
	return name == PatchDirective || name == RetainKeysDirective ||
		strings.HasPrefix(name, orderPrefix) || strings.HasPrefix(name, deletePrefix)
}

func (m *Merger) mergeMap(base, patch *node.Node, at site) *node.Node {
	switch directive := patch.Get(PatchDirective); {
	case directive.Value() == Delete:
		return m.set(base, nil, at)
	case directive.Value() == string(Replace):
		return m.set(base, m.build(patch, at), at)
	case directive != nil && directive.Value() != string(Merge):
		m.unknownDirective(directive, at)
		return base
	case !base.Absent() && base.Kind != node.Map:
		return m.overwrite(base, m.build(patch, at), at)
	}
	return m.mergeFields(base, patch, at)
}

func (m *Merger) unknownDirective(directive *node.Node, at site) {
	at.line = directive.Line()
	m.fail(at, "$patch: %s is not a directive here", directive).
		Hint = "a map or list item takes delete, replace or merge, and the string of a field takes edit\n" +
		"a list takes merge, append, prepend, replace or flags, as an item of its own"
}

func (m *Merger) mergeFields(base, patch *node.Node, at site) *node.Node {
	mark := len(m.Searches)
	at.inNewMap, at.inReplacement = base.Absent(), at.inReplacement || patch.Get(PatchDirective).Value() == string(Replace)
	editor := base.Edit()
	m.eachListDirective(editor, patch, deletePrefix, at, m.deleteValues)
	for _, field := range patch.Fields {
		if patch.IsBareKey(field) {
			exists := editor.Field(field.Name).Value != nil
			m.searchedForBareKey(field, exists, at)
			if !exists {
				continue // it may be half of a password, which must not become a path in the record
			}
		}
		if !isDirective(field.Name) && (!m.IfAbsent || fillsAGap(base, field, at)) {
			m.mergeField(editor, base, patch, field, at)
		}
	}
	m.eachListDirective(editor, patch, orderPrefix, at, m.setOrder)
	m.removeDisplaced(editor, base, patch, at)
	m.retainKeys(editor, base, patch, at)

	merged := editor.Node()
	switch {
	case !base.Absent():
		return merged
	case len(patch.Fields) == 0: // {} says something by being there, as in emptyDir: {}
		return m.set(base, patch, at)
	case merged == base:
		return base
	}
	m.forgetDeletes(mark)
	return merged.At(at.line)
}

// mergeField merges one field of siblings, the patch's map, into the editor of around, the object's map.
func (m *Merger) mergeField(editor *node.Editor, around, siblings *node.Node, patch node.Field, parent site) {
	if m.IfAbsent && patch.Name == "securityContext" {
		patch.Value = withoutConflictingNonRoot(around, siblings, parent.podUser)
		if patch.Value == nil {
			return
		}
	}
	base := editor.Field(patch.Name)
	at := parent.field(base, patch)
	at.reordered = patch.Value.Is(node.List) && siblings.Get(orderPrefix+patch.Name) != nil
	switch {
	case at.place.Role == schema.ContainerList:
		at.podUser = userOf(nil, around, siblings)
	case patch.Name == "env":
		at.envFrom = m.envFromOf(around, siblings, parent)
	case slices.Contains(parent.keys, patch.Name) && (parent.inNewMap || node.Equal(base.Value, patch.Value)):
		at.muted = true // the path names the key already
	}
	var value *node.Node
	if isEdit(patch.Value) {
		value = m.edit(around, patch, at)
		if value != nil {
			m.lintKey(around, siblings, patch, parent)
		}
	} else {
		m.lintField(around, siblings, patch, parent, at)
		value = m.merge(base.Value, patch.Value, at)
	}
	editor.Set(node.Field{Name: patch.Name, Key: patch.Key.InPlaceOf(nil), Value: value})
}

// eachListDirective applies the directives of the form PREFIX/FIELD: [...] to the lists they name.
func (m *Merger) eachListDirective(
	editor *node.Editor, patch *node.Node, prefix string, parent site,
	apply func(list, given, listPatch *node.Node, at site) *node.Node,
) {
	for _, directive := range patch.Fields {
		name, found := strings.CutPrefix(directive.Name, prefix)
		if !found {
			continue
		}
		base := editor.Field(name)
		at := parent.field(base, node.Field{Name: name, Key: directive.Key, Value: directive.Value})
		switch {
		case !directive.Value.Is(node.List):
			m.fail(at, "%s must be a list", directive.Name)
		case !base.Value.Absent() && base.Value.Kind != node.List:
			m.fail(at, "%s needs a list, but the object has %s", directive.Name, base.Value.Kind)
		case !m.IfAbsent:
			editor.Set(node.Field{Name: name, Value: apply(base.Value, directive.Value, patch.Get(name), at)})
		}
	}
}

func (m *Merger) retainKeys(editor *node.Editor, base, patch *node.Node, at site) {
	directive := patch.Field(RetainKeysDirective)
	if directive.Value == nil {
		return
	}
	at.line = directive.Key.Line()
	if !directive.Value.Is(node.List) {
		m.fail(at, "%s must be a list of keys", RetainKeysDirective)
		return
	}
	retained := append(directive.Value.Strings(), at.keys...)
	for _, field := range patch.Fields {
		if !isDirective(field.Name) && !field.Value.Absent() && !slices.Contains(retained, field.Name) {
			m.fail(at, "the patch sets %q, which %s would remove", field.Name, RetainKeysDirective).
				Hint = "add it to " + RetainKeysDirective
		}
	}
	for _, name := range base.Names() {
		if !slices.Contains(retained, name) {
			m.remove(editor, name, at)
		}
	}
}

// remove takes out a field that the patch does not name itself, if it is there.
func (m *Merger) remove(editor *node.Editor, name string, parent site) {
	if value := editor.Field(name).Value; value != nil {
		parent.path = parent.path.Field(name)
		editor.Set(node.Field{Name: name, Value: m.set(value, nil, parent)})
	}
}

// IsDirective reports whether a key steers a merge, in some place or other.
func IsDirective(name string) bool {
	return isDirective(name) || name == keysDirective || name == alwaysDirective || name == globDirective
}
