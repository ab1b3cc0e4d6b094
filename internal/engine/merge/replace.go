package merge

import (
	"strconv"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

func (m *Merger) replaceList(base *node.Node, patch listPatch, how method, at site) *node.Node {
	var items []*node.Node
	for i, item := range patch.items {
		if !how.chosen && !m.plainKeylessItem(item, at) {
			return base
		}
		if isNamedWildcard(item, at.place) {
			at.line = item.Line()
			m.fail(at, "the wildcard %q stands in a list that replaces the items", nameOf(item)).
				Hint = "a wildcard patches the items that are there: let the list merge"
			return base
		}
		if at.place.Role != schema.ContainerList || m.mayReplaceContainer(base, item, at) {
			items = append(items, m.build(item, at.item(strconv.Itoa(i), nil, item)))
		}
	}
	if len(items) == 0 && base.Absent() && !at.inNewMap && patch.strategy == "" {
		return base
	}
	if !how.chosen {
		m.checkLoss(base.Elements(), items, patch, how, at)
	}
	return m.set(base, base.WithItems(items).At(at.line), at)
}

// missingFrom returns the candidates that no item equals, each once.
func missingFrom(items, candidates []*node.Node) []*node.Node {
	present := make(map[string]bool, len(items))
	for _, item := range items {
		present[item.Fingerprint()] = true
	}
	var missing []*node.Node
	for _, candidate := range candidates {
		if fingerprint := candidate.Fingerprint(); !present[fingerprint] {
			present[fingerprint] = true
			missing = append(missing, candidate)
		}
	}
	return missing
}
