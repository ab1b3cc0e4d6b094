package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxListed is how many names a message lists before it counts the rest.
const maxListed = 8

// Distance is how many edits apart two names are, whatever their case.
func Distance(a, b string) int {
	const longest = 100 // the comparison is quadratic
	return levenshtein.ComputeDistance(strings.ToLower(Shorten(a, longest)), strings.ToLower(Shorten(b, longest)))
}

// ByNearness returns the distinct candidates, the nearest to wanted first.
func ByNearness(wanted string, candidates []string) []string {
	distances := make(map[string]int, len(candidates))
	var distinct []string
	for _, candidate := range candidates {
		if _, seen := distances[candidate]; !seen {
			distances[candidate] = Distance(wanted, candidate)
			distinct = append(distinct, candidate)
		}
	}
	slices.SortFunc(distinct, func(a, b string) int {
		return cmp.Or(distances[a]-distances[b], strings.Compare(a, b))
	})
	return distinct
}

// Suggest names the candidate that wanted is probably a typo of, or else lists the candidates.
func Suggest(wanted string, candidates []string) string {
	nearest := ByNearness(wanted, candidates)
	switch {
	case len(nearest) == 0:
		return "there is nothing there"
	case Distance(wanted, nearest[0]) <= max(2, len(wanted)/4):
		return fmt.Sprintf("did you mean %q?", nearest[0])
	}
	return "there are: " + Join(nearest)
}

// Join lists the first few names on one line, and counts the rest.
func Join(names []string) string {
	if len(names) <= maxListed {
		return Printable(strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s and %d more", Join(names[:maxListed]), len(names)-maxListed)
}

// Count returns "1 patch" or "2 patches".
func Count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case strings.HasSuffix(noun, "ch"):
		return fmt.Sprintf("%d %ses", n, noun)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Shorten cuts text to at most the given number of bytes, and marks the cut.
func Shorten(text string, most int) string {
	const mark = "..."
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most-len(mark)], "") + mark
}
