package merge

import (
	"cmp"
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

// Delete is the value of $patch that removes the map or item that holds it.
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

// fieldMerge merges the fields of a patch's map into an object's map, which may be absent.
type fieldMerge struct {
	*Merger
	base, patch *node.Node
	at          site
	editor      *node.Editor
	// typoCandidates is set when it is first needed.
	typoCandidates func() []string
	pendingFlags   []flagPatch
}

func (m *Merger) mergeFields(base, patch *node.Node, at site) *node.Node {
	mark := len(m.Searches)
	at.inNewMap, at.inReplacement = base.Absent(), at.inReplacement || patch.Get(PatchDirective).Value() == string(Replace)
	if at.place.Role != schema.Container {
		at.podContext = cmp.Or(base.Get("securityContext"), at.podContext)
	}
	editor := base.Edit()
	m.eachListDirective(editor, patch, deletePrefix, at, m.deleteValues)
	fields := fieldMerge{Merger: m, base: base, patch: patch, at: at, editor: editor}
	for i, field := range patch.Fields {
		fields.apply(field)
		if isCommandLine(field) && len(fields.pendingFlags) > 0 && !slices.ContainsFunc(patch.Fields[i+1:], isCommandLine) {
			fields.applyPendingFlags()
		}
	}
	m.eachListDirective(editor, patch, orderPrefix, at, m.setOrder)
	m.removeDisplaced(editor, base, patch, at)
	m.retainKeys(editor, base, patch, at)

	merged := editor.Node()
	switch {
	case !base.Absent():
		return merged
	case len(patch.Fields) == 0: // an empty map is a value, as in emptyDir: {}
		return m.set(base, patch, at)
	case merged == base:
		return base
	}
	m.forgetDeletes(mark)
	return merged.At(at.line)
}

func (f *fieldMerge) apply(field node.Field) {
	if !isDirective(field.Name) && !f.admits(field.Name, field.Key.Line(), f.at) {
		return
	}
	existing := f.editor.Field(field.Name)
	if f.patch.IsBareKey(field) {
		f.searchedForBareKey(field, existing.Value != nil, f.at)
		if existing.Value == nil {
			return // it may be half of a password, which must not become a path in the record
		}
	}
	if f.IfAbsent && field.Name == "securityContext" {
		field.Value = f.contextToFillIn(field.Value)
	}
	if field.Value == nil || isDirective(field.Name) || f.IfAbsent && !fillsAGap(f.base, field, f.at) {
		return
	}
	var value *node.Node
	if at := f.siteOf(existing, field); isEdit(field.Value) {
		value = f.edit(f.base, field, at)
		if value != nil {
			f.lintKey(existing.Value, field)
		}
	} else {
		f.lintField(existing.Value, field, at)
		value = f.merge(existing.Value, field.Value, at)
	}
	f.editor.Set(node.Field{Name: field.Name, Key: field.Key.InPlaceOf(nil), Value: value})
}

// siteOf returns the site of a field, with what merging it needs to know of the fields beside it.
func (f *fieldMerge) siteOf(existing, field node.Field) site {
	at := f.at.field(existing, field)
	at.reordered = field.Value.Is(node.List) && f.patch.Get(orderPrefix+field.Name) != nil
	switch {
	case slices.Contains(f.at.keys, field.Name) && (f.at.inNewMap || node.Equal(existing.Value, field.Value)):
		at.muted = true // the path names the key already
	case at.place.Role == schema.ContainerList:
		at.podUser = userOf(f.patch)
	case field.Name == "env":
		at.envFrom = f.sibling("envFrom")
	case isCommandLine(field) && field.Value.Is(node.List):
		at.pendingFlags = &f.pendingFlags
	}
	return at
}

// sibling returns another field as the patch leaves it, wherever the patch names that.
func (f *fieldMerge) sibling(name string) *node.Node {
	base, given := f.base.Field(name), f.patch.Field(name)
	if given.Value == nil {
		return base.Value
	}
	trial := Merger{Options: f.Options} // its problems are reported when the field itself is merged
	return trial.merge(base.Value, given.Value, f.at.field(base, given))
}

// eachListDirective applies the directives of the form PREFIX/FIELD: [...] to the lists they name.
func (m *Merger) eachListDirective(
	editor *node.Editor, patch *node.Node, prefix string, parent site,
	apply func(list, given, listPatch *node.Node, at site) *node.Node,
) {
	for _, directive := range patch.Fields {
		name, found := strings.CutPrefix(directive.Name, prefix)
		if !found || !m.admits(name, directive.Key.Line(), parent) {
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

// IsDirective reports whether a key is a directive, of a map or of a list.
func IsDirective(name string) bool {
	return isDirective(name) || name == keysDirective || name == alwaysDirective || name == globDirective
}
