package merge

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// mergeGates returns the words of --feature-gates with the patch's gates set and the others kept.
func (m *Merger) mergeGates(old []*node.Node, flag flagPatch, at site) []*node.Node {
	var gates []string
	like := flag.written[len(flag.written)-1]
	for _, word := range old {
		switch name, separator, value := SplitFlag(word.Value()); {
		case name != flag.name:
			gates, like = append(gates, splitGates(word.Value())...), word
		case separator != "":
			gates, like = append(gates, splitGates(value)...), word
		}
	}
	merged := slices.Clone(gates)
	given := splitGates(strings.Join(flag.values, ","))
	there := func() []string { return gateNames(gates) }
	existing, candidates := there(), typoCandidates(there, func() []string { return gateNames(given) })
	for _, gate := range given {
		m.searchedForPossibleTypo(flag.item, gateName(gate), slices.Contains(existing, gateName(gate)), candidates, at)
		merged = m.setGate(merged, gate, at)
	}
	if len(old) > 0 && slices.Equal(merged, gates) {
		return old
	}
	return flag.spell(strings.Join(merged, ","), like.InPlaceOf(nil))
}

func (m *Merger) setGate(gates []string, gate string, at site) []string {
	name := gateName(gate)
	at.path = at.path.Item(name)
	found := false
	for i, existing := range gates {
		if gateName(existing) == name {
			gates[i], found = m.set(node.NewString(existing), node.NewString(gate), at).Text, true
		}
	}
	if found {
		return gates
	}
	m.record(nil, node.NewString(gate), at)
	return append(gates, gate)
}

func gateName(gate string) string {
	return strings.TrimSpace(splitOutsidePlaceholders(gate, '=')[0])
}

func gateNames(gates []string) []string {
	names := make([]string, len(gates))
	for i, gate := range gates {
		names[i] = gateName(gate)
	}
	return names
}

func splitGates(text string) []string {
	return slices.DeleteFunc(splitOutsidePlaceholders(text, ','), func(gate string) bool { return strings.TrimSpace(gate) == "" })
}

func splitOutsidePlaceholders(text string, separator byte) []string {
	var parts []string
	start, depth := 0, 0
	for i := range len(text) {
		switch {
		case strings.HasPrefix(text[i:], "${"):
			depth++
		case text[i] == '}' && depth > 0:
			depth--
		case text[i] == separator && depth == 0:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}
