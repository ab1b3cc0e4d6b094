// Package workload finds and edits the containers and pod templates of any object.
package workload

import (
	"cmp"
	"errors"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Site is a value of an object, such as a container or a pod template, with its path and schema.
type Site struct {
	Value *node.Node
	Place schema.Place
	Path  change.Path
	// Field is the map key that it, or its list, stands under.
	Field string
	// Index is its position in its list, and 0 for one that stands alone.
	Index int
	// Template is the pod template around a container, or nil.
	Template *node.Node
	// PodContext is the nearest securityContext around a container, or nil. A custom resource may have one without a template.
	PodContext *node.Node
	// Operator is set for a pod template or container that was assembled from the fields of a custom resource. Its
	// value is then not in the object: PodPath is its path in the assembled template, and PathTo finds its fields.
	Operator *OperatorPod
	PodPath  change.Path

	// layouts is set only at the root.
	layouts       []*Layout
	operatorPaths *operatorPaths
}

// Name returns a container's name, which may be empty.
func (s Site) Name() string { return s.Value.Get("name").Value() }

// Open returns the site at the root of an object.
func Open(object *manifest.Object, catalog *schema.Catalog, usage *limit.Usage) (Site, error) {
	root, rootErr := object.Root(usage)
	place, placeErr := catalog.Root(object)
	return Site{Value: root, Place: place}, errors.Join(rootErr, placeErr)
}

// Child returns the site under a map key, whose Value may be nil.
func (s Site) Child(name string) Site { return s.child(s.Value.Field(name).Value, name) }

func (s Site) child(value *node.Node, name string) Site {
	return Site{
		Value: value, Place: s.Place.Field(name, value), Path: s.Path.Field(name), Field: name,
		Template: s.Template, PodContext: s.PodContext, operatorPaths: s.operatorPaths,
	}
}

// Item returns the site of an item of a list.
func (s Site) Item(index int) Site { return s.item(s.Value.Items[index], index) }

func (s Site) item(value *node.Node, index int) Site {
	s.Value, s.Index, s.Place, s.Path = value, index, s.Place.Item(value), s.Place.ItemPath(s.Path, value, index)
	return s
}

// Edit replaces each site of a role, at or beneath s, with what edit returns; nil removes it. If
// nothing changes, the result is s.Value itself. From the root, it also reaches the Pods that an operator makes.
func (s Site) Edit(role schema.Role, edit func(Site) *node.Node) *node.Node {
	s.Value = s.editWritten(role, edit)
	for _, layout := range s.layouts {
		s.Value = layout.editOwners(s, func(pod *OperatorPod) *node.Node { return pod.edit(role, edit) })
	}
	return s.Value
}

func (s Site) editWritten(role schema.Role, edit func(Site) *node.Node) *node.Node {
	if s.Place.Role == schema.PodTemplate {
		s.Template = s.Value
	}
	switch {
	case s.isInOperatorPod():
		return s.Value
	case s.Place.Role == role && s.Value.Is(node.Map):
		return edit(s)
	case !s.Place.MayHoldContainers():
		return s.Value
	case s.Value.Is(node.List):
		return s.editItems(role, edit)
	}
	s.PodContext = cmp.Or(s.Value.Get("securityContext"), s.PodContext)
	editor := s.Value.Edit()
	for _, field := range s.Value.Entries() {
		if !field.Value.IsScalar() {
			if edited := s.child(field.Value, field.Name).editWritten(role, edit); edited != field.Value {
				editor.Set(node.Field{Name: field.Name, Value: edited})
			}
		}
	}
	return editor.Node()
}

func (s Site) editItems(role schema.Role, edit func(Site) *node.Node) *node.Node {
	items := make([]*node.Node, 0, len(s.Value.Items))
	for i, item := range s.Value.Items {
		if !item.IsScalar() {
			item = s.item(item, i).editWritten(role, edit)
		}
		if item != nil {
			items = append(items, item)
		}
	}
	if slices.Equal(items, s.Value.Items) {
		return s.Value
	}
	return s.Value.WithItems(items)
}

// Find returns the sites of a role at or beneath s.
func (s Site) Find(role schema.Role) []Site {
	var found []Site
	s.Edit(role, func(site Site) *node.Node {
		found = append(found, site)
		return site.Value
	})
	return found
}
