package merge

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

func nameOf(container *node.Node) string { return container.Get("name").Value() }

// applyToContainers merges an item without a name into the list's only container, if that has no name either, as in
// Knative. It reports whether it did.
func (k *keyedMerge) applyToContainers(item *node.Node, at site) bool {
	if nameOf(item) != "" {
		if item.Get(PatchDirective).Value() != Delete && len(k.find(item)) > 0 {
			k.searchedForContainer(item, true, nil, at)
		}
		return false
	}
	present := k.present()
	lone := item.Is(node.Map) && len(present) == 1 && nameOf(present[0].value) == ""
	if lone {
		k.update(present[0], item)
	}
	return lone
}

// mayAddContainer keeps a patch meant for a container that is not there from creating it.
func (m *Merger) mayAddContainer(item *node.Node, present []string, at site) bool {
	switch {
	case !item.Is(node.Map), !item.Get("image").Absent():
		return true
	case at.place.IsBuiltin() || m.Workload:
		m.searchedForContainer(item, false, present, at)
		return false
	}
	m.report(at, diag.Warning, "container %q is added without an image", nameOf(item)).
		Hint = "that is right only if the resource's operator has a container of this name; the list has: " + listOrNone(present)
	return true
}

// mayReplaceContainer is mayAddContainer for an item of a list that replaces base.
func (m *Merger) mayReplaceContainer(base, item *node.Node, at site) bool {
	at.line = item.Line()
	var present []string
	for _, container := range base.Elements() {
		present = append(present, nameOf(container))
	}
	if slices.Contains(present, nameOf(item)) {
		m.searchedForContainer(item, true, nil, at)
		return true
	}
	return m.mayAddContainer(item, present, at)
}

func (m *Merger) searchedForContainer(item *node.Node, found bool, present []string, at site) {
	m.Searches = append(m.Searches, Search{
		Kind: Container, Part: cmp.Or(item.Field("name").Key, item), Wanted: nameOf(item), Found: found, Path: at.path, Present: func() []string { return present },
	})
}
