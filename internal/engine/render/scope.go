package render

import (
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// merging applies a merge patch to the places of one object that it is for.
type merging struct {
	*patchAttempt
	merger   *merge.Merger
	fragment *node.Node
}

func (m merging) at(site workload.Site, patch *node.Node) *node.Node {
	m.reached = true
	return m.merger.Merge(site, patch)
}

func (m merging) object(root workload.Site) *node.Node {
	patch := m.fragment
	if metadata := patch.Get("metadata"); metadata != nil || replaces(patch) {
		patch = patch.With("metadata", keeping(metadata, root.Value.Get("metadata"), replaces(patch), "name", "generateName", "namespace"))
	}
	return m.at(root, keeping(patch, root.Value, false, "apiVersion", "kind", "metadata"))
}

func (m merging) pods(root workload.Site) *node.Node {
	if root.Place.Role == schema.PodTemplate {
		return m.object(root)
	}
	root.Value = root.Edit(schema.PodTemplate, func(template workload.Site) *node.Node { return m.at(template, m.fragment) })
	if spec := m.fragment.Get("spec"); spec != nil && !root.HasLayouts() && root.Place.DeclaresContainers() {
		site := root.Child("spec")
		site.Place = site.Place.AsPodSpec()
		return root.Value.With("spec", m.at(site, spec))
	}
	return root.Value
}

func (m merging) containers(root workload.Site, selector v1alpha1.ContainerSelector) *node.Node {
	return root.Edit(schema.Container, func(container workload.Site) *node.Node {
		m.found.containers = append(m.found.containers, container.Name())
		if !workload.Selects(selector, container) {
			m.found.skipped = append(m.found.skipped, skippedContainer{container.Name(), container.Field, container.Value.Get("image").Value()})
			return container.Value
		}
		m.merger.Defaults = root.DefaultsOf(container)
		return m.at(container, keeping(m.fragment, container.Value, false, "name"))
	})
}

// keeping adds the named identity fields to a patch that replaces a map or uses $retainKeys. The user cannot write
// those fields in the patch, so they would be lost.
func keeping(patch, base *node.Node, replaced bool, names ...string) *node.Node {
	if retained := patch.Get(merge.RetainKeysDirective); retained.Is(node.List) {
		items := slices.Clone(retained.Items)
		for _, name := range names {
			items = append(items, node.NewString(name))
		}
		patch = patch.With(merge.RetainKeysDirective, retained.WithItems(items))
	}
	if !replaced && !replaces(patch) {
		return patch
	}
	var kept *node.Node
	for _, name := range names {
		kept = kept.With(name, base.Get(name))
	}
	for _, field := range patch.Entries() {
		kept = kept.With(field.Name, field.Value)
	}
	return kept.At(patch.Line())
}

func replaces(patch *node.Node) bool {
	return patch.Get(merge.PatchDirective).Value() == string(merge.Replace)
}
