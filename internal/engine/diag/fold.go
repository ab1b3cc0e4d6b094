package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const (
	// maxLocations is how many further locations of a repeated diagnostic are listed.
	maxLocations = 4
	// If one kind has more than maxOfKind different diagnostics, only shownOfKind of them are shown.
	maxOfKind, shownOfKind = 25, 5
)

type groupKey struct {
	severity    Severity
	step        *Step
	field, text string
}

// Folded returns the list for display: a repeated diagnostic appears once, with a count and a few of
// its locations. The JSON report is not folded.
func (l List) Folded() List {
	duplicates := group(l, func(d Diagnostic) groupKey {
		return groupKey{d.Severity, d.Step, d.Field[strings.LastIndex(d.Field, "]")+1:], d.Message}
	})
	kindOf := func(same List) groupKey {
		return groupKey{severity: same[0].Severity, text: cmp.Or(same[0].Kind, same[0].Message)}
	}
	kinds, seen := map[groupKey][]List{}, map[groupKey]int{}
	for _, same := range duplicates {
		kinds[kindOf(same)] = append(kinds[kindOf(same)], same)
	}
	var folded List
	for _, same := range duplicates {
		kind := kindOf(same)
		seen[kind]++
		switch {
		case len(kinds[kind]) <= maxOfKind || seen[kind] < shownOfKind:
			folded = append(folded, same.summary("the same"))
		case seen[kind] == shownOfKind:
			folded = append(folded, slices.Concat(kinds[kind][shownOfKind-1:]...).summary("the like"))
		}
	}
	return folded
}

func group(l List, key func(Diagnostic) groupKey) []List {
	var groups []List
	positions := map[groupKey]int{}
	for _, d := range l {
		i, seen := positions[key(d)]
		if !seen {
			i, groups = len(groups), append(groups, nil)
			positions[key(d)] = i
		}
		groups[i] = append(groups[i], d)
	}
	return groups
}

// summary returns the first diagnostic, with the locations of the others in its hint.
func (l List) summary(what string) Diagnostic {
	first, others := l[0], l[1:]
	if len(others) == 0 {
		return first
	}
	var places []string
	for _, other := range others[:min(maxLocations, len(others))] {
		places = append(places, other.locationRelativeTo(first))
	}
	if len(others) > maxLocations {
		places = append(places, "...")
	}
	more := fmt.Sprintf("%s in %s (%d in all): %s", what, Count(len(others), "more place"), len(l), strings.Join(places, "; "))
	first.Hint = strings.TrimPrefix(first.Hint+"\n"+more, "\n")
	return first
}

// locationRelativeTo returns the parts of a diagnostic's location that differ from another's.
func (d Diagnostic) locationRelativeTo(other Diagnostic) string {
	var parts []string
	for _, pair := range [][2]string{{d.Position.String(), other.Position.String()}, {d.Object, other.Object}, {d.Field, other.Field}} {
		if pair[0] != pair[1] && pair[0] != "" {
			parts = append(parts, pair[0])
		}
	}
	return cmp.Or(strings.Join(parts, ": "), d.Field, d.Object, d.Position.String())
}
