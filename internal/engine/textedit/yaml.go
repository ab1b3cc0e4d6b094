package textedit

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// spliceYAML rewrites only the lines of what has changed. Where that would not read back as the new
// value, as when an alias repeats what changed, it rewrites the whole text in the old one's layout.
func spliceYAML(text string, before, after *node.Node) string {
	terminated := strings.TrimSuffix(text, "\n") + "\n"
	lines := slices.Collect(strings.Lines(terminated))
	whole := block{lines: lines, first: 1, layout: layoutOf(lines)}
	rewritten := after.YAMLWith(whole.layout)
	lacksFinalBreak := text != "" && terminated != text

	var candidates []string
	switch spliced, ok := whole.splice(before, after); {
	case ok && lacksFinalBreak:
		// A block scalar at the end gains a line break if lines follow it, unless it is rewritten with |-.
		withLastRewritten, _ := whole.splice(before, withLastCopied(before, after))
		candidates = []string{strings.Join(spliced, ""), strings.Join(withLastRewritten, "")}
	case ok:
		candidates = []string{strings.Join(spliced, "")}
	case before == nil:
		candidates = []string{strings.TrimPrefix(terminated, "\n") + rewritten}
	case before.IsFlow() && !strings.Contains(text, "#"):
		candidates = []string{after.String() + "\n"}
	}
	for _, candidate := range append(candidates, rewritten) {
		if trimmed := strings.TrimSuffix(candidate, "\n"); lacksFinalBreak && readsAs(trimmed, after) {
			return trimmed
		}
		if candidate == rewritten || readsAs(candidate, after) {
			return candidate
		}
	}
	return rewritten
}

func readsAs(text string, want *node.Node) bool {
	read, err := ParseDocument(text, limit.NewUsage())
	return err == nil && node.Equal(read.Root, want)
}

// withLastCopied returns after with a copy in the place of the value that ends before, so that splice takes
// that value for changed.
func withLastCopied(before, after *node.Node) *node.Node {
	if sizeOf(before) == 0 || before.Kind != after.Kind {
		return after.At(after.Line())
	}
	last := sizeOf(before) - 1
	i := slices.Index(origins(before, after), last)
	if i < 0 {
		return after
	}
	copied := withLastCopied(entryAt(before, last).Value, entryAt(after, i).Value)
	if after.Kind == node.Map {
		return after.With(after.Fields[i].Name, copied)
	}
	return after.WithItems(slices.Replace(slices.Clone(after.Items), i, i+1, copied))
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// isFiller is true for a blank line, a comment or a document marker.
func isFiller(line string) bool {
	content := strings.TrimSpace(line)
	return content == "" || content[0] == '#' || strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")
}

func startsItem(line string) bool {
	content := strings.TrimSpace(line)
	return content == "-" || strings.HasPrefix(content, "- ")
}

// layoutOf infers the indentation from the first nested map and the first nested list.
func layoutOf(lines []string) node.Layout {
	layout := node.Layout{Maps: 2}
	content := slices.DeleteFunc(slices.Clone(lines), isFiller)
	for i := len(content) - 1; i > 0; i-- {
		key, _, _ := strings.Cut(content[i-1], " #")
		key, _, _ = strings.Cut(key, " &")
		switch step := indentOf(content[i]) - (len(key) - len(strings.TrimLeft(key, "- "))); {
		case !strings.HasSuffix(strings.TrimSpace(key), ":"):
		case startsItem(content[i]) && step >= 0:
			layout.Lists = step
		case step > 0:
			layout.Maps = step
		}
	}
	return layout
}

// block is the lines of a map or list in block style, and perhaps comments around them.
type block struct {
	lines []string
	// first is the number of the first line in the whole text.
	first  int
	layout node.Layout
}

// span is the lines of one entry, and the comments and blank lines above it. start indexes the block's lines.
type span struct {
	above, own []string
	start      int
}

func (b block) splice(before, after *node.Node) ([]string, bool) {
	if before == nil || before.Kind != after.Kind || before.IsFlow() || sizeOf(before) == 0 || !after.IsBlock() {
		return nil, false
	}
	spans, below, ok := b.spans(before)
	if !ok {
		return nil, false
	}
	column, sources := indentOf(spans[0].own[0]), origins(before, after)
	kept := map[int]bool{}
	for _, origin := range sources {
		kept[origin] = true
	}
	// Comments above the first entry describe the whole block, and stay first. Those above a removed entry stay too.
	out, next := slices.Clone(spans[0].above), 0
	spans[0].above = nil
	for i, origin := range sources {
		for ; next <= origin; next++ {
			if !kept[next] {
				out = append(out, spans[next].above...)
			}
		}
		if origin < 0 {
			out = append(out, b.written(entryAt(after, i), column)...)
		} else {
			out = append(append(out, spans[origin].above...), b.entry(spans[origin], entryAt(before, origin).Value, entryAt(after, i))...)
		}
	}
	for _, removed := range spans[next:] {
		out = append(out, removed.above...)
	}
	return append(out, below...), true
}

// starts returns the index of each entry's first line, or nil if they do not each have their own.
func (b block) starts(collection *node.Node) []int {
	top := slices.IndexFunc(b.lines, func(line string) bool { return !isFiller(line) })
	if top < 0 {
		return nil
	}
	var starts []int
	for _, field := range collection.Fields {
		i := field.Key.Line() - b.first
		if i < top || i >= len(b.lines) || len(starts) > 0 && i <= starts[len(starts)-1] || indentOf(b.lines[i]) != indentOf(b.lines[top]) {
			return nil
		}
		starts = append(starts, i)
	}
	for i, line := range b.lines {
		if collection.Kind == node.List && startsItem(line) && indentOf(line) == indentOf(b.lines[top]) {
			starts = append(starts, i)
		}
	}
	if len(starts) != sizeOf(collection) || starts[0] != top {
		return nil
	}
	return starts
}

func (b block) spans(collection *node.Node) (spans []span, below []string, ok bool) {
	starts := b.starts(collection)
	if starts == nil {
		return nil, nil, false
	}
	below = b.lines[:starts[0]]
	for i, stop := range append(starts[1:], len(b.lines)) {
		// A comment that is indented further belongs to the value, if that has lines of its own.
		value, end := entryAt(collection, i).Value, stop
		hasLines := value.IsBlock() || value.TextLine() > value.Line()
		for end > starts[i]+1 && isFiller(b.lines[end-1]) &&
			(!hasLines || strings.TrimSpace(b.lines[end-1]) == "" || indentOf(b.lines[end-1]) <= indentOf(b.lines[starts[i]])) {
			end--
		}
		spans, below = append(spans, span{above: below, own: b.lines[starts[i]:end], start: starts[i]}), b.lines[end:stop]
	}
	return spans, below, true
}

// entry returns the lines of an entry whose value may have changed.
func (b block) entry(old span, before *node.Node, entry node.Field) []string {
	if before == entry.Value {
		return old.own
	}
	head, column := old.own[0], indentOf(old.own[0])
	inner := block{lines: old.own[1:], first: b.first + old.start + 1, layout: b.layout}
	if entry.Key != nil || isFiller(head[column+1:]) {
		if lines, ok := inner.splice(before, entry.Value); ok {
			return append([]string{head}, lines...)
		}
		return b.written(entry, column)
	}
	// The item's first entry shares the line of its dash.
	inner.lines, inner.first = slices.Concat([]string{strings.Replace(head, "-", " ", 1)}, inner.lines), inner.first-1
	lines, ok := inner.splice(before, entry.Value)
	if !ok {
		return b.written(entry, column)
	}
	top := slices.IndexFunc(lines, func(line string) bool { return !isFiller(line) })
	lines[top] = lines[top][:column] + "-" + lines[top][column+1:]
	return lines
}

// written returns new lines for an entry. The comments around it are among the text's own lines.
func (b block) written(entry node.Field, column int) []string {
	alone := node.NewList(entry.Value.WithoutCommentLines())
	if entry.Key != nil {
		alone = node.NewMap(node.Field{Name: entry.Name, Key: entry.Key.WithoutCommentLines(), Value: alone.Items[0]})
	}
	lines := slices.Collect(strings.Lines(alone.YAMLWith(b.layout)))
	for i, line := range lines {
		if line != "\n" {
			lines[i] = strings.Repeat(" ", column) + line
		}
	}
	return lines
}
