package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// parse returns nil for text that is empty, or cannot be read again.
func parse(text string) *node.Node {
	parsed, err := node.Parse(text, diag.Position{Line: 1}, limit.NewUsage())
	if err != nil || text == "" {
		return nil
	}
	return parsed.Root
}

// itemKeys returns what names each item of a list, or nil unless all have a name. Repeated names are numbered.
func itemKeys(list *node.Node) []string {
	fields := []string{"name", "alert", "record", "key", "mountPath", "containerPort", "port", "host", "path"}
	keys, seen := make([]string, len(list.Items)), map[string]int{}
	for i, item := range list.Items {
		found := slices.IndexFunc(fields, func(field string) bool { return !item.Get(field).Absent() && item.Get(field).IsScalar() })
		if found < 0 {
			return nil
		}
		keys[i] = fields[found] + "=" + item.Get(fields[found]).Value()
		seen[keys[i]]++
		if seen[keys[i]] > 1 {
			keys[i] += fmt.Sprint("#", seen[keys[i]])
		}
	}
	return keys
}

// itemPair is one item of two versions of a list. An index is -1 in the version that lacks it.
type itemPair struct {
	before, after int
	key           string
}

// pairItems matches items by key, in the order of the later list. Those that it lacks come last. If one item goes and
// one comes, it is taken to be renamed. Lists without keys are matched by position, and only if they are as long.
func pairItems(before, after *node.Node) []itemPair {
	var pairs []itemPair
	old, updated := itemKeys(before), itemKeys(after)
	if old == nil || updated == nil {
		for i := 0; len(before.Items) == len(after.Items) && i < len(after.Items); i++ {
			pairs = append(pairs, itemPair{before: i, after: i})
		}
		return pairs
	}
	gone := map[string]int{}
	for i, key := range old {
		gone[key] = i + 1
	}
	for i, key := range updated {
		pairs = append(pairs, itemPair{before: gone[key] - 1, after: i, key: key})
		delete(gone, key)
	}
	isRename := len(gone) == 1 && len(old) == len(updated)
	for i, key := range old {
		if gone[key] > 0 && isRename {
			pairs[slices.IndexFunc(pairs, func(pair itemPair) bool { return pair.before < 0 })].before = i
		} else if gone[key] > 0 {
			pairs = append(pairs, itemPair{before: i, after: -1, key: key})
		}
	}
	return pairs
}

func itemPath(list string, pair itemPair) string {
	return list + "[" + cmp.Or(pair.key, fmt.Sprint(pair.after)) + "]"
}

func fieldPath(parent, name string) string { return strings.TrimPrefix(parent+"."+name, ".") }

// alignment puts the items of an earlier tree's keyed lists into the order of the later one's.
type alignment struct {
	// reordered are the paths of the lists whose order changes.
	reordered []string
}

func (a *alignment) align(before, after *node.Node, path string) *node.Node {
	switch {
	case before.Is(node.Map) && after.Is(node.Map):
		fields := slices.Clone(before.Fields)
		for i, field := range fields {
			fields[i].Value = a.align(field.Value, after.Get(field.Name), fieldPath(path, field.Name))
		}
		return before.WithFields(fields)
	case before.Is(node.List) && after.Is(node.List):
		kept := slices.DeleteFunc(pairItems(before, after), func(pair itemPair) bool { return pair.before < 0 || pair.after < 0 })
		places := make([]int, len(kept))
		for i, pair := range kept {
			places[i] = pair.before
		}
		if !slices.IsSorted(places) {
			a.reordered = append(a.reordered, path)
			slices.Sort(places)
		}
		items := slices.Clone(before.Items)
		for i, pair := range kept {
			items[places[i]] = a.align(before.Items[pair.before], after.Items[pair.after], itemPath(path, pair))
		}
		return before.WithItems(items)
	}
	return before
}

// side is one version of an object as lines, each with the path of the keyed item that it is in.
type side struct{ lines, owners []string }

func newSide(text string) side {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	return side{lines: lines, owners: make([]string, len(lines))}
}

// span is a value, and the line after its last.
type span struct {
	*node.Node
	end int
}

func (s span) item(index int) span {
	if index+1 < len(s.Items) {
		return span{s.Items[index], s.Items[index+1].Line()}
	}
	return span{s.Items[index], s.end}
}

func (s span) field(index int) span {
	if index+1 < len(s.Fields) {
		return span{s.Fields[index].Value, s.Fields[index+1].Key.Line()}
	}
	return span{s.Fields[index].Value, s.end}
}

func (s side) own(list span, index int, path string) {
	if index >= 0 {
		for line := list.item(index).Line(); line < list.item(index).end; line++ {
			s.owners[line-1] = path
		}
	}
}

// markOwners gives the lines of an item the same owner on both sides, so that a diff matches them with no others.
func markOwners(old, updated side, before, after span, path string) {
	if before.Is(node.Map) && after.Is(node.Map) {
		places := map[string]int{}
		for i, field := range before.Fields {
			places[field.Name] = i
		}
		for i, field := range after.Fields {
			if place, found := places[field.Name]; found {
				markOwners(old, updated, before.field(place), after.field(i), fieldPath(path, field.Name))
			}
		}
	}
	if !before.Is(node.List) || !after.Is(node.List) {
		return
	}
	for _, pair := range pairItems(before.Node, after.Node) {
		if pair.key != "" {
			old.own(before, pair.before, itemPath(path, pair))
			updated.own(after, pair.after, itemPath(path, pair))
		}
		if pair.before >= 0 && pair.after >= 0 {
			markOwners(old, updated, before.item(pair.before), after.item(pair.after), itemPath(path, pair))
		}
	}
}

const ownerMark = "\x00"

func (s side) marked() string {
	var text strings.Builder
	for i, line := range s.lines {
		text.WriteString(line + ownerMark + strings.ReplaceAll(s.owners[i], "\n", " ") + "\n")
	}
	return text.String()
}

// keyedHunks is a diff that compares the items of keyed lists by key. A hunk's header names the item that it changes,
// and a list whose order changes gets one line.
func keyedHunks(before, after *node.Node) (hunks report.Hunks, ok bool) {
	var aligned alignment
	oldText, newText := aligned.align(before, after, "").Normalized(true).YAML(), after.Normalized(true).YAML()
	old, updated := newSide(oldText), newSide(newText)
	markOwners(old, updated, span{parse(oldText), len(old.lines) + 1}, span{parse(newText), len(updated.lines) + 1}, "")
	unified, err := udiff.ToUnified("", "", old.marked(), udiff.Lines(old.marked(), updated.marked()), udiff.DefaultContextLines)
	var lines []string
	for _, path := range aligned.reordered {
		lines = append(lines, "! the order changes in "+path)
	}
	header := -1
	for i, each := range slices.Collect(strings.Lines(unified)) {
		line, owner, _ := strings.Cut(strings.TrimSuffix(each, "\n"), ownerMark)
		switch {
		case i < 2: // the names of the files
			continue
		case line[0] == '@':
			header = len(lines)
		case line[0] != ' ' && header >= 0:
			lines[header], header = strings.TrimSpace(lines[header]+" "+owner), -1
		}
		lines = append(lines, line)
	}
	if len(lines) == 0 {
		return "", err == nil
	}
	return report.Hunks(strings.Join(lines, "\n") + "\n"), err == nil
}
