package merge

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// UnplacedField is a field of a pod or container patch that a custom resource has no place for.
type UnplacedField struct {
	// Field is its path in a pod template, and Pod that of the map which stands for the Pod in the object.
	Field, Pod change.Path
	Line       int
	// IsContainer is true if the patch removes a container that the operator adds by itself.
	IsContainer bool
}

// mergeOperatorPod merges into a template or container that was assembled from a custom resource. The merge works
// with a pod template's paths, and the record gets the object's.
func (m *Merger) mergeOperatorPod(base workload.Site, patch *node.Node, at site) *node.Node {
	at.operator, at.path = base.Operator, base.PodPath
	changes, lists, searches := len(m.Changes), len(m.Lists), len(m.Searches)
	merged := m.merge(base.Value, patch, at)

	inTemplate := slices.Clone(m.Changes[changes:])
	m.Changes = m.Changes[:changes]
	for _, c := range inTemplate {
		m.recordInObject(base.Operator, c)
	}
	merges := slices.Clone(m.Lists[lists:])
	m.Lists = m.Lists[:lists]
	for _, list := range merges {
		if path, placement := base.Operator.Locate(list.Path); placement == workload.Placed {
			list.Path = path
			m.Lists = append(m.Lists, list)
		}
	}
	for i := searches; i < len(m.Searches); i++ {
		m.Searches[i].Path, _ = base.Operator.Locate(m.Searches[i].Path)
	}
	return merged
}

// recordInObject records a change of the template at the places that it is written to.
func (m *Merger) recordInObject(pod *workload.OperatorPod, c change.Change) {
	path, placement := pod.Locate(c.Path)
	removesContainer := c.After == nil && pod.MakesContainer(c.Path)
	switch {
	case placement == workload.Placed:
		c.Path = path
		m.Changes = append(m.Changes, c)
	case placement == workload.PassedOver || c.Redundant():
	case placement == workload.NoPlace || removesContainer || c.After.IsScalar():
		m.addUnplaced(pod, c.Path, c.Line)
	default:
		for _, step := range partsOf(c.Before, c.After) {
			part := change.Path{step}
			m.recordInObject(pod, change.Change{Path: slices.Concat(c.Path, part), Before: part.Find(c.Before), After: part.Find(c.After), Line: c.Line})
		}
	}
}

// partsOf returns the steps to the fields of maps, or to the items of lists of containers, each once.
func partsOf(values ...*node.Node) []change.Step {
	var steps []change.Step
	add := func(step change.Step) {
		if !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	for _, value := range values {
		for _, name := range value.Names() {
			add(change.Step{Name: name})
		}
		for i, item := range value.Elements() {
			add(change.Step{Name: change.NameOrIndex(item, i), IsItem: true})
		}
	}
	return steps
}

// admits reports whether a field of the patch can be written to the object. One that has no place is recorded.
func (m *Merger) admits(name string, line int, parent site) bool {
	// A value that is built as a whole is checked when it is recorded.
	if parent.operator == nil || parent.muted {
		return true
	}
	path := parent.path.Field(name)
	_, placement := parent.operator.Locate(path)
	if placement == workload.NoPlace {
		m.addUnplaced(parent.operator, path, line)
	}
	return placement == workload.Placed || placement == workload.PartlyPlaced
}

func (m *Merger) addUnplaced(pod *workload.OperatorPod, field change.Path, line int) {
	// A container that cannot be added is reported once, and not by each of its fields.
	for {
		if _, placement := pod.Locate(field[:max(0, len(field)-1)]); placement != workload.NoPlace {
			break
		}
		field = field[:len(field)-1]
	}
	owner, _ := pod.Locate(nil)
	if !slices.ContainsFunc(m.Unplaced, func(u UnplacedField) bool { return slices.Equal(u.Field, field) && slices.Equal(u.Pod, owner) }) {
		m.Unplaced = append(m.Unplaced, UnplacedField{Field: field, Pod: owner, Line: line, IsContainer: pod.MakesContainer(field)})
	}
}

// objectPath returns the site's path in the object.
func (s site) objectPath() change.Path {
	if s.operator == nil {
		return s.path
	}
	path, _ := s.operator.Locate(s.path)
	return path
}
