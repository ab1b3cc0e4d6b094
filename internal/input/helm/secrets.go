package helm

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// isOneOf reports whether a value is one of the texts. A number is compared by value, since Helm prints a large one with an exponent.
func (s scalar) isOneOf(texts []string) bool {
	number, isNumber := s.value.(float64)
	if !isNumber {
		return slices.Contains(texts, fmt.Sprint(s.value))
	}
	return slices.ContainsFunc(texts, func(text string) bool {
		parsed, err := strconv.ParseFloat(text, 64)
		return err == nil && parsed == number
	})
}

// traceSecrets records the lines of a run that depend on a Secret's value, however the chart has encoded it: those that
// a run with other secrets lacks. The varied run would not do, since placeholders and random values differ there too.
func (t *releaseTemplater) traceSecrets(documents []manifest.File, revision int) {
	secret := slices.DeleteFunc(scalarsOf(t.values), func(each scalar) bool { return each.value == UnknownValue || !each.isOneOf(t.secrets) })
	if len(secret) == 0 {
		return
	}
	own, others, public := linesOf(documents), t.linesWithOther(secret, revision), t.publicText()
	if others == nil {
		// The chart refuses other secrets, so only the words that it could have from elsewhere are safe.
		public += fmt.Sprint(t.valuesWith(secret, func(scalar) any { return nil }), t.request.PostRenderers)
		others = maps.Clone(own)
		maps.DeleteFunc(others, func(line string, _ bool) bool {
			return slices.ContainsFunc(word.FindAllString(line, -1), func(word string) bool { return !strings.Contains(public, word) })
		})
	}
	changed := slices.DeleteFunc(slices.Collect(maps.Keys(others)), func(line string) bool { return own[line] })
	for line := range own {
		if others[line] {
			continue
		}
		if part := differingPart(line, changed); !strings.Contains(public, part) {
			t.secretParts[line] = part
		}
	}
}

// linesWithOther returns the lines of a run in which some values are changed, or nil if the chart refuses that.
func (t *releaseTemplater) linesWithOther(some []scalar, revision int) map[string]bool {
	// With a margin, a value differs from its first character to its last. Without, it keeps its shape.
	for _, margin := range []string{"x", ""} {
		values := t.valuesWith(some, func(each scalar) any {
			if number, isNumber := each.value.(float64); isNumber {
				return nextNumber(number)
			}
			return margin + rotated(fmt.Sprint(each.value)) + margin
		})
		if documents, err := t.documentsWith(values, firstSeed, revision, lenientDemands(firstSeed)); err == nil {
			return linesOf(documents)
		}
	}
	return nil
}

// linesOf returns the lines of all keys and values.
func linesOf(documents []manifest.File) map[string]bool {
	lines := map[string]bool{}
	for _, document := range documents {
		add := func(text string) {
			for line := range strings.Lines(text) {
				lines[strings.TrimSpace(line)] = true
			}
		}
		parsed, err := node.Parse(document.Data, diag.Position{}, limit.NewUsage())
		if err != nil {
			add(document.Data)
			continue
		}
		parsed.Root.Rewrite(func(scalar *node.Node, _ bool) *node.Node {
			add(scalar.Text)
			return scalar
		})
	}
	return lines
}

// differingPart returns a line without the words at its start and end that one of the others has there too.
func differingPart(line string, others []string) string {
	const separators = " \t:=@\"',;()[]{}"
	head, tail := 0, 0
	for _, other := range others {
		for head < len(line) && strings.HasPrefix(other, line[:head+1]) {
			head++
		}
		for tail < len(line) && strings.HasSuffix(other, line[len(line)-tail-1:]) {
			tail++
		}
	}
	start, end := strings.LastIndexAny(line[:head], separators)+1, len(line)
	if i := strings.IndexAny(line[end-tail:], separators); i >= 0 {
		end += i - tail
	}
	if end-start < change.ShortestSecret {
		return line
	}
	return line[start:end]
}
