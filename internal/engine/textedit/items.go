package textedit

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// splitAt is the separator without white space, so that ", " also splits a,b.
func (e Edit) splitAt() string { return cmp.Or(strings.TrimSpace(e.separator), e.separator) }

// ItemsOf returns the items of a text, without the white space around them.
func (e Edit) ItemsOf(text string) []string {
	if e.separator == " " {
		return strings.Fields(text)
	}
	var items []string
	for item := range strings.SplitSeq(text, e.splitAt()) {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// named returns the edit's items. One that contains the separator is split, since a parameter may hold several.
func (e Edit) named() []string {
	var items []string
	for _, given := range e.Argument.Items {
		items = append(items, e.ItemsOf(given.Text)...)
	}
	return items
}

func setOf(items []string) map[string]bool {
	set := make(map[string]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// cutEnd splits off the trailing line breaks, which stay at the end of the edited text.
func cutEnd(text string) (body, end string) {
	body = strings.TrimRight(text, "\r\n")
	return body, text[len(body):]
}

func (e Edit) add(text string) (string, []Part) {
	present := setOf(e.ItemsOf(text))
	var parts []Part
	var added []string
	for _, item := range e.named() {
		part := Part{Name: item, After: node.NewString(item)}
		if present[item] {
			part.Before = part.After
		} else {
			present[item], added = true, append(added, item)
		}
		parts = append(parts, part)
	}
	body, end := cutEnd(text)
	if len(added) > 0 && strings.TrimSpace(body) != "" && !strings.HasSuffix(body, e.separator) && !strings.HasSuffix(strings.TrimSpace(body), e.splitAt()) {
		body += e.separator
	}
	return body + strings.Join(added, e.separator) + end, parts
}

func (e Edit) remove(text string) (string, []Part) {
	named, present := e.named(), setOf(e.ItemsOf(text))
	unwanted := setOf(named)
	body, end := cutEnd(text)
	var kept []string
	for item := range strings.SplitSeq(body, e.splitAt()) {
		if rest := e.without(item, unwanted); rest == item || strings.TrimSpace(rest) != "" {
			kept = append(kept, rest)
		}
	}
	parts := make([]Part, len(named))
	for i, item := range named {
		parts[i].Name = item
		if present[item] {
			parts[i].Before = node.NewString(item)
		}
	}
	return strings.Join(kept, e.splitAt()) + end, parts
}

var word = regexp.MustCompile(`\S+`)

// without removes unwanted items from the piece between two separators. If the separator is a space, a
// piece may hold several words with line breaks between them.
func (e Edit) without(piece string, unwanted map[string]bool) string {
	if unwanted[strings.TrimSpace(piece)] {
		return ""
	}
	if e.separator != " " {
		return piece
	}
	return word.ReplaceAllStringFunc(piece, func(found string) string {
		if unwanted[found] {
			return ""
		}
		return found
	})
}
