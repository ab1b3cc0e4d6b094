package node

import (
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/patchset-dev/patchset/internal/diag"
	"github.com/patchset-dev/patchset/internal/limit"
)

// Parsed is one document.
type Parsed struct {
	// Root is nil for an empty document.
	Root *Node
	// Start is where the document's content begins.
	Start diag.Position
	// Warnings has one entry for each repeated map key.
	Warnings diag.List
}

// Parse reads one YAML document that starts at the given position. Aliases and << keys are expanded.
func Parse(text string, at diag.Position, usage *limit.Usage) (Parsed, error) {
	if err := checkSize(text, usage); err != nil {
		return Parsed{}, diag.Errorf(at, "%w", err)
	}
	var document, another yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return Parsed{Start: at}, nil
	}
	if err == nil {
		if err = decoder.Decode(&another); err == nil {
			return Parsed{}, diag.Errorf(at, "bad YAML: a second document must start with a line that is just ---")
		}
	}
	if !errors.Is(err, io.EOF) {
		return Parsed{}, syntaxError(err, at)
	}
	return convertDocument(&document, text, at, usage)
}

// checkSize refuses, before any memory is spent on it, a document that could hold too many values.
func checkSize(text string, usage *limit.Usage) error {
	if err := usage.Values.Spend(0); err != nil || len(text) <= limit.Marks {
		return err
	}
	marks := 0
	for _, mark := range []string{"\n", ",", ":", "- ", "[", "{", "?"} {
		marks += strings.Count(text, mark)
	}
	if marks > limit.Marks {
		return limit.Exceeded("the document is", limit.Marks, "lines and punctuation marks")
	}
	return nil
}

var locatedError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)

func syntaxError(err error, at diag.Position) error {
	problem := err.Error()
	if parts := locatedError.FindStringSubmatch(problem); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		at, problem = at.At(at.Line+max(line, 1)-1), parts[2]
	}
	switch {
	case strings.Contains(problem, "exceeded max depth"):
		return diag.Errorf(at, "%w", limit.TooDeep())
	case strings.Contains(problem, "unknown anchor"):
		// The library quotes the alias, which may be a password that starts with *.
		return diag.Errorf(at, "bad YAML: an alias in this document names no anchor").
			WithHint("put quotes around a value that starts with *")
	}
	return diag.Errorf(at, "bad YAML: %s", problem)
}
