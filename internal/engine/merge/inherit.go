package merge

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// withoutInherited returns the part of a patch that hides nothing which a container has from its defaults, or nil.
func withoutInherited(patch, own, inherited *node.Node) *node.Node {
	switch {
	case inherited.Absent(), inherited.Is(node.List) && len(inherited.Items) == 0:
		return patch
	case patch.Is(node.Map) && inherited.Is(node.Map):
		kept := patch
		for _, name := range inherited.Names() {
			kept = kept.With(name, withoutInherited(patch.Get(name), own.Get(name), inherited.Get(name)))
		}
		if len(kept.Fields) == 0 {
			return nil
		}
		return kept
	case patch.Is(node.List) && slices.ContainsFunc(inherited.Elements(), func(item *node.Node) bool { return nameOf(item) != "" }):
		kept := slices.DeleteFunc(slices.Clone(patch.Items), func(item *node.Node) bool {
			return inherited.ItemWith("name", nameOf(item)) != nil && own.ItemWith("name", nameOf(item)) == nil
		})
		if len(kept) == 0 {
			return nil
		}
		return patch.WithItems(kept)
	case own.Absent():
		return nil
	}
	return patch
}

// withInheritedValue prepares to add an item to env that would hide a variable of the container's defaults. It returns
// the site with the value that an edit starts from, and false if the item is not to be added.
func (m *Merger) withInheritedValue(variable *node.Node, at site) (site, bool) {
	if !variable.Get("valueFrom").Absent() {
		m.fail(at, "there is no text to edit: the container inherits a value that comes from valueFrom").
			Hint = "edit it where it comes from, or leave this container out"
		return at, false
	}
	at.imported = node.NewString(variable.Get("value").Value()).At(at.line)
	return at, true
}
