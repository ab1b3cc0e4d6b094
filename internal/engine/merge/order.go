package merge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// setOrder applies $setElementOrder as Kubernetes does: the items that it names come in its order,
// and each of the others goes before the first of those that it stood before.
func (m *Merger) setOrder(list, order, listPatch *node.Node, at site) *node.Node {
	var trial Merger // the list's own faults are reported when it is merged
	patch, _ := trial.readListPatch(listPatch, at)
	keys := m.methodFor(list, patch, at).keys
	if !keys.Known() {
		keys = schema.Keys{ByValue: true}
	}
	present := newMatcher(keys, at.place, nil, order.Items)
	for i, item := range list.Elements() {
		present.track(&entry{value: item, index: i})
	}
	var named []*entry
	isNamed := map[*entry]bool{}
	for _, item := range order.Items {
		if !present.hasKey(item) {
			m.fail(at, "an item of %s has none of the list's keys", orderPrefix+at.path.Last().Name)
		}
		matches := present.find(item)
		m.searchedForValue(item, len(matches) > 0, list, at)
		for _, match := range matches {
			if !isNamed[match] {
				named, isNamed[match] = append(named, match), true
			}
		}
	}
	others := slices.DeleteFunc(present.entries, func(existing *entry) bool { return isNamed[existing] })
	items := interleave(named, others)
	if slices.Equal(items, list.Elements()) {
		return list
	}
	return m.set(list, list.WithItems(items), at)
}

func interleave(named, others []*entry) []*node.Node {
	var items []*node.Node
	for len(named)+len(others) > 0 {
		if len(named) == 0 || len(others) > 0 && others[0].index < named[0].index {
			items, others = append(items, others[0].value), others[1:]
		} else {
			items, named = append(items, named[0].value), named[1:]
		}
	}
	return items
}

// envReference matches $(NAME), and $$ so as to pass over an escaped one.
var envReference = regexp.MustCompile(`\$\$|\$\(([^)]+)\)`)

// orderEnv moves new variables so that each reference to or from one can be resolved: Kubernetes
// expands $(NAME) only from the entries above.
func (m *Merger) orderEnv(entries []*entry, at site) []*entry {
	hasReference := func(variable *entry) bool { return strings.Contains(variable.value.Get("value").Value(), "$(") }
	if !slices.ContainsFunc(entries, hasReference) {
		return entries
	}
	sorter := envSorter{after: map[*entry][]*entry{}, state: map[*entry]sortState{}}
	byName := map[string][]*entry{}
	for _, variable := range entries {
		byName[nameOf(variable.value)] = append(byName[nameOf(variable.value)], variable)
	}
	var lastExisting *entry
	for _, variable := range entries {
		if variable.index != newItem {
			if lastExisting != nil {
				sorter.after[variable] = []*entry{lastExisting}
			}
			lastExisting = variable
		}
		for _, reference := range envReference.FindAllStringSubmatch(variable.value.Get("value").Value(), -1) {
			for _, other := range byName[reference[1]] {
				if other != variable && (variable.index == newItem || other.index == newItem) {
					sorter.after[variable] = append(sorter.after[variable], other)
				}
			}
		}
	}
	for _, variable := range entries {
		if !sorter.visit(variable) {
			m.fail(at, "the new variable %s cannot go both after the variables it refers to and before those that refer to it", sorter.newVariableInCycle()).
				Hint = "change the references, or reorder the list with $setElementOrder/env in an earlier patch"
			return entries
		}
	}
	return sorter.sorted
}

type sortState uint8

const (
	visiting sortState = iota + 1
	placed
)

// envSorter is a stable topological sort.
type envSorter struct {
	after  map[*entry][]*entry
	state  map[*entry]sortState
	open   []*entry
	sorted []*entry
}

func (s *envSorter) visit(variable *entry) bool {
	if state := s.state[variable]; state != 0 {
		return state == placed
	}
	s.state[variable], s.open = visiting, append(s.open, variable)
	for _, earlier := range s.after[variable] {
		if !s.visit(earlier) {
			return false
		}
	}
	s.state[variable], s.open = placed, s.open[:len(s.open)-1]
	s.sorted = append(s.sorted, variable)
	return true
}

// newVariableInCycle names a new variable of the cycle that stopped the sort. Every cycle has one.
func (s *envSorter) newVariableInCycle() string {
	for _, variable := range slices.Backward(s.open) {
		if variable.index == newItem {
			return nameOf(variable.value)
		}
	}
	return ""
}
