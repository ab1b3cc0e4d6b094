// Package view lays reports out for people: for a terminal, or as Markdown for a pull request.
package view

import (
	"fmt"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Options say how a view is laid out.
type Options struct {
	Color bool
	// Group shows a diff that repeats only once.
	Group bool
	// Full shows the diffs of a comparison as they are: nothing is folded, matched by key or shortened.
	Full bool
}

const width = 80

type color string

const (
	normal color = ""
	bold   color = "1"
	faint  color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

// page is the only way that text reaches a view, so none of it can hold a control character.
type page struct {
	Options
	strings.Builder
}

func (p *page) line(c color, format string, args ...any) {
	text := diag.Printable(fmt.Sprintf(format, args...))
	if p.Color && c != normal {
		text = "\x1b[" + string(c) + "m" + text + "\x1b[0m"
	}
	p.WriteString(text + "\n")
}

// gap sets what follows apart from what came before, if anything did.
func (p *page) gap() {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
}

// wrapped fills lines with the pieces, none of which it splits.
func (p *page) wrapped(c color, indent string, pieces ...string) {
	current := indent + pieces[0]
	for _, piece := range pieces[1:] {
		if len(current)+1+len(piece) <= width {
			current += " " + piece
			continue
		}
		p.line(c, "%s", current)
		current = indent + "  " + piece
	}
	p.line(c, "%s", current)
}

// listed returns names as pieces for wrapped, with commas between them.
func listed(names []string) []string {
	pieces := make([]string, len(names))
	for i, name := range names {
		pieces[i] = name + ","
	}
	pieces[len(pieces)-1] = names[len(names)-1]
	return pieces
}

func namesOf(ids []manifest.ID) []string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = id.String()
	}
	return names
}

const longestValue = 70

func show(value *node.Node) string { return diag.Shorten(value.String(), longestValue) }

// showBoth is show for two values, which it starts shortly before they differ if they are long.
func showBoth(a, b *node.Node) (string, string) {
	const context = 20
	left, right, same := a.String(), b.String(), 0
	for same < min(len(left), len(right)) && left[same] == right[same] {
		same++
	}
	if max(len(left), len(right)) > longestValue && same > 2*context {
		left, right = "..."+strings.ToValidUTF8(left[same-context:], ""), "..."+strings.ToValidUTF8(right[same-context:], "")
	}
	return diag.Shorten(left, longestValue), diag.Shorten(right, longestValue)
}

// groupBy gathers items with the same key, in the order in which the keys first appear.
func groupBy[T any](items []T, key func(T) string) [][]T {
	var groups [][]T
	positions := map[string]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := positions[k]; !seen {
			positions[k], groups = len(groups), append(groups, nil)
		}
		groups[positions[k]] = append(groups[positions[k]], item)
	}
	return groups
}
