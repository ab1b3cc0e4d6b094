package workload

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Placement says whether a custom resource has a place for a field of a pod template.
type Placement uint8

// The placements.
const (
	NoPlace Placement = iota
	Placed
	// PassedOver is for a field whose place is under a missing NAME?.
	PassedOver
	// PartlyPlaced is for a map or list, such as spec, whose parts each have their own placement.
	PartlyPlaced
)

// OperatorPod is a Pod that an operator will make. It assembles a pod template from the fields of a custom
// resource, so that it can be edited like any other, and writes the edits back.
type OperatorPod struct {
	layout *Layout
	// owner is the map at which the layout's paths start.
	owner Site
	slots []slot
	// containers are the template's paths of the containers that the operator adds by itself.
	containers []change.Path
	template   *node.Node
}

// slot is a field of the template, and its place in the owner.
type slot struct {
	field     change.Path
	path      fieldPath
	value     *node.Node
	placement Placement
}

func newOperatorPod(layout *Layout, owner Site) *OperatorPod {
	pod := &OperatorPod{layout: layout, owner: owner, template: node.NewMap()}
	for _, m := range layout.pod {
		pod.template = pod.addSlot(pod.template, nil, m)
	}
	for _, list := range []string{"containers", "initContainers"} {
		stated := pod.template.Get("spec", list)
		var items []*node.Node
		for _, container := range layout.containers {
			if container.list == list && container.existsIn(owner.Value) {
				items = append(items, pod.addContainer(container, stated))
			}
		}
		if len(items) > 0 {
			items = append(items, pod.sidecars(listPath(list), stated)...)
			pod.template = pod.template.With("spec", pod.template.Get("spec").With(list, node.NewList(items...)))
		}
	}
	return pod
}

func listPath(list string) change.Path { return change.Path{{Name: "spec"}, {Name: list}} }

func itemPath(list change.Path, container *node.Node) change.Path {
	return list.Item("name=" + container.Get("name").Value())
}

func (c containerLayout) existsIn(owner *node.Node) bool {
	_, placement := pathOf(c.fields, "image").get(owner)
	return placement != PassedOver
}

// addSlot returns the part of the template that is at start, with the value of one more field.
func (p *OperatorPod) addSlot(part *node.Node, start change.Path, m mapping) *node.Node {
	var inPart fieldPath
	for _, name := range m.field {
		inPart = append(inPart, segment{name: name})
	}
	value, placement := m.path.get(p.owner.Value)
	p.slots = append(p.slots, slot{field: inPart.from(start), path: m.path, value: value, placement: placement})
	if value == nil {
		return part
	}
	return inPart.set(part, value)
}

// addContainer assembles one of the operator's own containers. An item of its name in the resource's list of
// containers overrides the operator's values, so the fields that it states are patched there.
func (p *OperatorPod) addContainer(layout containerLayout, stated *node.Node) *node.Node {
	container := node.NewMap(node.NewField("name", node.NewString(layout.name)))
	path := itemPath(listPath(layout.list), container)
	p.containers = append(p.containers, path)
	override := path[len(path)-1:].Find(stated)
	for _, name := range override.With("name", nil).Names() {
		place := pathOf(p.layout.pod, "spec."+layout.list).inItem(layout.name, name)
		container = p.addSlot(container, path, mapping{field: []string{name}, path: place})
	}
	for _, m := range layout.fields {
		if override.Get(m.field[0]) == nil {
			container = p.addSlot(container, path, m)
		}
	}
	return container
}

// MakesContainer reports whether a path of the template is that of a container that the operator adds by itself.
func (p *OperatorPod) MakesContainer(field change.Path) bool {
	return slices.ContainsFunc(p.containers, func(path change.Path) bool { return slices.Equal(path, field) })
}

// sidecars returns the items of a list of containers that are not the operator's own.
func (p *OperatorPod) sidecars(path change.Path, list *node.Node) []*node.Node {
	return slices.DeleteFunc(slices.Clone(list.Elements()), func(item *node.Node) bool { return p.MakesContainer(itemPath(path, item)) })
}

// Locate returns the placement of a path of the template, and its path in the object. Without a place, that is
// the path of the map that stands for the Pod.
func (p *OperatorPod) Locate(field change.Path) (change.Path, Placement) {
	const containerDepth = 3 // spec.containers[name=x]
	inOwnContainer := len(field) >= containerDepth && p.MakesContainer(field[:containerDepth])
	holds := func(path change.Path) bool { return len(field) < len(path) && field.Covers(path) }
	if slices.ContainsFunc(p.containers, func(path change.Path) bool {
		return holds(path.Field("name")) || slices.Equal(field, path.Field("name"))
	}) {
		return p.owner.Path, PartlyPlaced
	}
	for _, s := range p.slots {
		if s.field.Covers(field) && (!inOwnContainer || len(s.field) > containerDepth) {
			return slices.Concat(s.path.from(p.owner.Path), field[len(s.field):]), s.placement
		}
	}
	// Every Pod has these. A patch may name items of its lists of containers without adding any.
	isFrame := slices.Contains([]string{"", "metadata", "spec", "spec.containers", "spec.initContainers"}, field.String())
	if isFrame || slices.ContainsFunc(p.slots, func(s slot) bool { return holds(s.field) }) {
		return p.owner.Path, PartlyPlaced
	}
	return p.owner.Path, NoPlace
}

// edit returns the owner with the template, or its containers, replaced by what edit returns.
func (p *OperatorPod) edit(role schema.Role, edit func(Site) *node.Node) *node.Node {
	template := Site{Value: p.template, Place: p.owner.Place.AsPodTemplate()}
	edited := template.Edit(role, func(site Site) *node.Node {
		site.Operator, site.PodPath = p, site.Path
		site.Path, _ = p.Locate(site.PodPath)
		return edit(site)
	})
	owner := p.owner.Value
	for _, s := range p.slots {
		if value := p.valueFor(s, edited); value != s.value && s.placement == Placed {
			owner = s.path.set(owner, value)
		}
	}
	return owner
}

// valueFor returns what a slot's place is to hold, given the edited template.
func (p *OperatorPod) valueFor(s slot, edited *node.Node) *node.Node {
	for _, container := range p.containers {
		if s.field.Covers(container) {
			return p.withSidecars(s, p.sidecars(s.field, s.field.Find(edited)))
		}
		if container.Covers(s.field) && container.Find(edited) == nil {
			return s.value // the operator's own container cannot be removed
		}
	}
	return s.field.Find(edited)
}

// withSidecars returns the resource's list of containers with other sidecars. The items that override the
// operator's own containers keep their positions.
func (p *OperatorPod) withSidecars(s slot, sidecars []*node.Node) *node.Node {
	if slices.Equal(sidecars, p.sidecars(s.field, s.value)) {
		return s.value
	}
	var items []*node.Node
	for _, item := range s.value.Elements() {
		if p.MakesContainer(itemPath(s.field, item)) {
			items = append(items, item)
		} else if len(sidecars) > 0 {
			items, sidecars = append(items, sidecars[0]), sidecars[1:]
		}
	}
	return s.value.WithItems(append(items, sidecars...))
}
