package variables

import (
	"regexp"
	"slices"
	"strings"
)

// dollars matches a run that substitution would halve. Before a brace, it is meant as an escape.
var dollars = regexp.MustCompile(`\$\$+(?:[^${]|$)`)

// Escaper returns a replacer that lets the texts keep their $$ through a substitution, or nil if none needs that.
func Escaper(texts []string) *strings.Replacer {
	var pairs []string
	for _, text := range slices.Backward(slices.Sorted(slices.Values(texts))) { // a text comes before its own start
		escaped := dollars.ReplaceAllStringFunc(text, func(run string) string { return strings.ReplaceAll(run, "$", "$$") })
		if escaped != text {
			pairs = append(pairs, text, escaped)
		}
	}
	if pairs == nil {
		return nil
	}
	return strings.NewReplacer(pairs...)
}
