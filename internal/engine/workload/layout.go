package workload

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Layout is a compiled entry of workloads, without its target. It says where a custom resource keeps
// the settings of one Pod.
type Layout struct {
	at         fieldPath
	pod        []mapping
	containers []containerLayout
}

// mapping says where a field of a pod template, or of a container, is kept.
type mapping struct {
	field []string
	path  fieldPath
}

type containerLayout struct {
	name string
	// list is containers or initContainers.
	list   string
	fields []mapping
}

// CompileLayout checks and compiles an entry of workloads.
func CompileLayout(spec v1alpha1.Workload) (*Layout, error) {
	var layout Layout
	var problems []error
	var err error
	if layout.at, err = parsePath(cmp.Or(spec.At, "spec")); err != nil {
		problems = append(problems, fmt.Errorf("at %q: %w", spec.At, err))
	}
	layout.pod, err = compileMappings("pod", spec.Pod)
	problems = append(problems, err)
	for _, name := range slices.Sorted(maps.Keys(spec.Containers)) {
		container := containerLayout{name: name, list: "containers"}
		container.fields, err = compileMappings("containers."+name, spec.Containers[name])
		problems = append(problems, err)
		if slices.ContainsFunc(container.fields, layout.isInInitContainers) {
			container.list = "initContainers"
		}
		layout.containers = append(layout.containers, container)
	}
	// The API's map has no order. The main container, which index: 0 means, has its image outside any list.
	slices.SortStableFunc(layout.containers, func(a, b containerLayout) int { return cmp.Compare(a.rank(), b.rank()) })
	return &layout, errors.Join(problems...)
}

func compileMappings(owner string, paths map[string]string) ([]mapping, error) {
	var mappings []mapping
	var problems []error
	for _, field := range slices.Sorted(maps.Keys(paths)) {
		path, err := parsePlace(paths[field])
		compiled := mapping{field: strings.Split(field, "."), path: path}
		if i := slices.IndexFunc(mappings, func(m mapping) bool { return strings.HasPrefix(field, m.name()+".") }); i >= 0 {
			err = fmt.Errorf("it is part of %s, which has a place already", mappings[i].name())
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %s: %q: %w", owner, field, paths[field], err))
			continue
		}
		mappings = append(mappings, compiled)
	}
	return mappings, errors.Join(problems...)
}

// parsePlace parses a path that must lead to exactly one field.
func parsePlace(text string) (fieldPath, error) {
	path, err := parsePath(text)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(path, func(s segment) bool { return s.hasBrackets && (s.key == "" || s.negated) }):
		return nil, errors.New("a place is in one item of a list: write NAME[key=value], or enter the list with at")
	case path[len(path)-1].hasBrackets:
		return nil, errors.New("a place ends with a key, as containers[name=app].env does")
	}
	return path, nil
}

func (m mapping) name() string { return strings.Join(m.field, ".") }

func pathOf(mappings []mapping, field string) fieldPath {
	for _, m := range mappings {
		if m.name() == field {
			return m.path
		}
	}
	return nil
}

func (l *Layout) isInInitContainers(m mapping) bool {
	list := pathOf(l.pod, "spec.initContainers")
	return list != nil && list.from(nil).Covers(m.path.from(nil))
}

func (c containerLayout) rank() int {
	image := pathOf(c.fields, "image")
	if image == nil || slices.ContainsFunc(image, func(s segment) bool { return s.hasBrackets }) {
		return 1
	}
	return 0
}

// editOwners replaces each map of an object that stands for a Pod with what edit returns. A layout without
// places says that the object has no Pod.
func (l *Layout) editOwners(root Site, edit func(*OperatorPod) *node.Node) *node.Node {
	if len(l.pod) == 0 && len(l.containers) == 0 {
		return root.Value
	}
	return l.at.editEach(root, func(owner Site) *node.Node { return edit(newOperatorPod(l, owner)) })
}

// SameAt reports whether two layouts describe the same Pod of an object.
func (l *Layout) SameAt(other *Layout) bool { return slices.Equal(l.at, other.at) }

// Place is a field of a Pod, and where a layout keeps it.
type Place struct {
	// Field names it for a message, and Type is Kubernetes' type for it, or nil if there is no such field.
	Field string
	Type  *schema.Type
	// Path starts at the object's root. A condition of at is a list item in it, even if it is on a map.
	Path change.Path
}

// Places returns all places of the layout, given Kubernetes' type for a pod template.
func (l *Layout) Places(podTemplate *schema.Type) []Place {
	var places []Place
	add := func(owner string, ownerType *schema.Type, mappings []mapping) {
		for _, m := range mappings {
			place := Place{Field: owner + ": " + m.name(), Type: ownerType, Path: m.path.from(l.at.from(nil))}
			for _, name := range m.field {
				place.Type = place.Type.Field(name)
			}
			places = append(places, place)
		}
	}
	add("pod", podTemplate, l.pod)
	for _, container := range l.containers {
		add("containers."+container.name, podTemplate.Field("spec").Field("containers").Item(), container.fields)
	}
	return places
}

// CheckFields returns an error for each field of the layout that a pod template or a container does not have.
func (l *Layout) CheckFields(podTemplate *schema.Type) diag.List {
	var problems diag.List
	for _, place := range l.Places(podTemplate) {
		if place.Type == nil {
			problems = append(problems, diag.Errorf(diag.Position{}, "%s: Kubernetes has no such field", place.Field).
				WithHint("a key of pod is a pod template's field, such as spec.nodeSelector, and a key of a container is such as env\n"+
					"the value is its path in the custom resource"))
		}
	}
	return problems
}
