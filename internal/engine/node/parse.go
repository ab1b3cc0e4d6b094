package node

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
)

// Parsed is one document.
type Parsed struct {
	// Root is nil for an empty document.
	Root *Node
	// Start is where the document's content begins.
	Start diag.Position
	// Warnings are about repeated map keys.
	Warnings diag.List

	// inHelm is set if Helm would read another root.
	inHelm *Node
}

// AsValues returns the document as Helm reads a file of values, in which a << overrides the keys above it.
func (p Parsed) AsValues() Parsed {
	p.Root = cmp.Or(p.inHelm, p.Root)
	return p
}

// Parse reads one YAML document that starts at the given position. Aliases and << keys are expanded.
func Parse(text string, at diag.Position, usage *limit.Usage) (Parsed, error) {
	if err := reserve(text, usage); err != nil {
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
		return Parsed{}, syntaxError(err, text, at)
	}
	return convertDocument(&document, text, at, usage)
}

// reserve charges for the text's values before any memory is spent on them.
func reserve(text string, usage *limit.Usage) error { return usage.Values.Spend(Estimate(text)) }

// Estimate returns how many keys and values the text could hold.
func Estimate(text string) int64 {
	most := 2 * strings.Count(text, ",") // in {a, b} each entry is a key and a null
	for _, mark := range []string{"\n", ":", "- ", "[", "{", "? "} {
		most += strings.Count(text, mark)
	}
	return int64(most)
}

var locatedError = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)$`)

func syntaxError(err error, text string, at diag.Position) error {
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
	return diag.Errorf(at, "bad YAML: %s", problem).WithHint("%s", invisibleCause(text))
}

var placeholderInFlow = regexp.MustCompile(`(?m)(^|\s)[\[{]([^"'\n]*[^"'\n\\])?\$\{`)

// invisibleCause names what is easy to overlook, and the library does not mention.
func invisibleCause(text string) string {
	switch {
	case strings.Contains(text, "\n\t"):
		return "the document has a line that starts with a tab; indent with spaces"
	case strings.Contains(text, "\u00a0"):
		return "the document has a no-break space (U+00A0), as pasted text often does; replace it with a space"
	case placeholderInFlow.MatchString(text):
		return "inside {...} or [...] a ${PLACEHOLDER} needs quotes; to leave it bare, give it a line of its own"
	}
	return ""
}
