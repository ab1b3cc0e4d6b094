// Package variables substitutes ${NAME} placeholders in text, with the library that Flux uses.
package variables

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// keptMark replaces a kept placeholder while the one around it is evaluated. Input has a carriage return
// only before a line feed, and values have none.
const keptMark = "\r"

// Set is the variables of a render.
type Set struct {
	values map[string]string
	keep   []string
}

// New checks the values, and returns the set.
func New(values map[string]string, keep []string) (*Set, error) {
	var broken []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if strings.ContainsAny(values[name], "\n\r\u0085\u2028\u2029\x00") {
			broken = append(broken, name)
		}
	}
	if len(broken) > 0 {
		return nil, fmt.Errorf("the value of %s has a line break, with which it could add fields; use a patch for text of several lines",
			strings.Join(broken, " and "))
	}
	return &Set{values: values, keep: keep}, nil
}

// Unset is a bare ${NAME} that has no value.
type Unset struct {
	Name string
	At   diag.Position
}

// Substitute fills the placeholders of a YAML document that starts at the given position. In a comment,
// a placeholder that cannot be filled stays as it is.
func (s *Set) Substitute(document string, at diag.Position, growth *limit.Budget) (string, []Unset, error) {
	commented := sync.OnceValue(func() map[int]bool { return commentedPlaceholders(document) })
	return s.substitute(document, at, growth, func(offset int) bool { return commented()[offset] })
}

// SubstituteString fills the placeholders of a text that is not YAML, and so has no comments.
func (s *Set) SubstituteString(text string, at diag.Position, growth *limit.Budget) (string, []Unset, error) {
	return s.substitute(text, at, growth, func(int) bool { return false })
}

// CheckSyntax returns an error for the first malformed placeholder of a text, even if it is in a comment.
func CheckSyntax(text string, at diag.Position, growth *limit.Budget) error {
	_, _, err := new(Set).SubstituteString(text, at, growth)
	return err
}

func (s *Set) substitute(whole string, at diag.Position, growth *limit.Budget, inComment func(offset int) bool) (string, []Unset, error) {
	var out strings.Builder
	var unset []Unset
	for text := whole; ; {
		before, rest, found := strings.Cut(text, "$")
		out.WriteString(before)
		at.Line += strings.Count(before, "\n")
		switch {
		case !found:
			return out.String(), unset, nil
		case !strings.HasPrefix(rest, "{"):
			out.WriteByte('$')
			text = strings.TrimPrefix(rest, "$")
			continue
		}
		text = text[len(before):]
		var value string
		var names []string
		placeholder, err := leadingPlaceholder(text)
		if err == nil {
			value, names, err = s.evaluate(placeholder, growth)
		}
		isProblem := err != nil || len(names) > 0 || strings.Contains(placeholder, "\n")
		switch {
		case isProblem && !errors.Is(err, limit.ErrExceeded) && inComment(len(whole)-len(text)):
			comment, _, _ := strings.Cut(text, "\n")
			placeholder, value, names = comment, comment, nil
		case err != nil:
			return "", nil, malformed(at, err)
		}
		for _, name := range names {
			unset = append(unset, Unset{Name: name, At: at})
		}
		out.WriteString(value)
		at.Line += strings.Count(placeholder, "\n")
		text = text[len(placeholder):]
	}
}

// malformed returns the error for a bad placeholder. It does not quote it, since it may be part of a password.
func malformed(at diag.Position, err error) error {
	if errors.Is(err, limit.ErrExceeded) {
		return diag.Errorf(at, "%w", err)
	}
	return diag.Errorf(at, "bad placeholder: %w", err).
		WithHint("write $${ for a literal ${, or leave this object out with variables.target")
}

// leadingPlaceholder returns the ${...} that the text starts with, and any nested in it.
func leadingPlaceholder(text string) (string, error) {
	depth := 0
	for i := range len(text) {
		if strings.HasPrefix(text[i:], "${") {
			if depth++; depth > limit.Depth {
				return "", limit.TooDeep()
			}
		} else if text[i] == '}' {
			if depth--; depth == 0 {
				return text[:i+1], nil
			}
		}
	}
	return "", parse.ErrMissingClosingBrace
}

// spacedName matches ${ NAME }, which clusterctl accepts and Flux's library does not.
var spacedName = regexp.MustCompile(`\$\{[ \t]*(\w+)[ \t]*\}`)

func (s *Set) evaluate(placeholder string, growth *limit.Budget) (value string, unset []string, err error) {
	placeholder, kept := s.hideKept(placeholder)
	placeholder = spacedName.ReplaceAllString(placeholder, "$${$1}")
	tree, err := parse.Parse(placeholder)
	if err != nil {
		return "", nil, err
	}
	if err := growth.Spend(s.largestSize(tree.Root)); err != nil {
		return "", nil, err
	}
	defer func() {
		if recover() != nil { // the library slices out of range if a length overflows
			err = parse.ErrBadSubstitution
		}
	}()
	value, err = envsubst.Eval(placeholder, func(name string) (string, bool) { return s.values[name], true })
	for i, text := range kept {
		value = strings.ReplaceAll(value, fmt.Sprint(keptMark, i, keptMark), text)
	}
	return value, s.unsetIn(tree.Root), err
}

// hideKept swaps the placeholders of kept names for marks, since the library cannot pass one through.
func (s *Set) hideKept(text string) (hidden string, kept []string) {
	var out strings.Builder
	for {
		start := strings.Index(text, "${")
		if start < 0 {
			return out.String() + text, kept
		}
		out.WriteString(text[:start])
		name := strings.TrimPrefix(text[start+2:], "#")
		name = strings.Trim(name[:max(0, strings.IndexAny(name, "}:=,^/#%"))], " \t")
		placeholder, err := leadingPlaceholder(text[start:])
		if err == nil && slices.Contains(s.keep, name) {
			fmt.Fprint(&out, keptMark, len(kept), keptMark)
			kept, text = append(kept, placeholder), text[start+len(placeholder):]
		} else {
			out.WriteString("${")
			text = text[start+2:]
		}
	}
}

func children(tree parse.Node) []parse.Node {
	switch n := tree.(type) {
	case *parse.ListNode:
		return n.Nodes
	case *parse.FuncNode:
		return n.Args
	}
	return nil
}

// unsetIn returns the bare names without a value, except in a default that is not needed.
func (s *Set) unsetIn(tree parse.Node) []string {
	if call, isCall := tree.(*parse.FuncNode); isCall {
		value, isSet := s.values[call.Param]
		if call.Name == "" && !isSet {
			return []string{call.Param}
		}
		if value != "" && strings.ContainsAny(call.Name, "=-+?") {
			return nil
		}
	}
	var names []string
	for _, child := range children(tree) {
		names = append(names, s.unsetIn(child)...)
	}
	return names
}

// largestSize returns an upper bound on the result's size. Nested ${A//x/...} grows exponentially, so
// the limit must be checked before evaluating.
func (s *Set) largestSize(tree parse.Node) int64 {
	var size int64
	for _, child := range children(tree) {
		size += s.largestSize(child)
	}
	switch n := tree.(type) {
	case *parse.TextNode:
		size = int64(len(n.Value))
	case *parse.FuncNode:
		own := int64(len(s.values[n.Param]))
		if n.Name == "//" {
			size *= own + 1
		}
		size += own
	}
	return min(size, limit.GrowthBytes+1)
}

// Names returns the names that have a value, in order.
func (s *Set) Names() []string { return slices.Sorted(maps.Keys(s.values)) }

var placeholderName = regexp.MustCompile(`\$\$|\$\{[ \t]*#?(\w+)`)

// NamesIn returns the names that the placeholders of a text refer to.
func NamesIn(text string) []string {
	var names []string
	for _, found := range placeholderName.FindAllStringSubmatch(text, -1) {
		if found[1] != "" {
			names = append(names, found[1])
		}
	}
	return names
}

// yamlSyntax matches a value that may hold a comment, an anchor or a tag. One of YAML's own tags, such as !!str, is meant.
var yamlSyntax = regexp.MustCompile(`^(?:[#&]|!(?:[^!]|$)|!![^ ]*$|[^"'].* #)`)

// ReadAsSyntax returns the name of a variable in an object of which YAML has dropped a part, or "".
func (s *Set) ReadAsSyntax(before, after *node.Node) string {
	for _, name := range s.Names() {
		value := s.values[name]
		if !yamlSyntax.MatchString(value) {
			continue
		}
		isUsed := before.Any(func(scalar *node.Node) bool { return scalar.IsPlain() && strings.Contains(scalar.Text, "${"+name+"}") })
		if isUsed && !after.Any(func(scalar *node.Node) bool { return strings.Contains(scalar.Text, value) }) {
			return name
		}
	}
	return ""
}
