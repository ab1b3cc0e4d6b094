package derive

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// flag is a word with dashes, and the plain word after it if it has no value of its own.
type flag struct {
	name  string
	words []string
}

func flagsOf(items []*node.Node) (flags []flag) {
	for i, item := range items {
		name, separator, _ := merge.SplitFlag(item.Value())
		if !item.Is(node.String) || !strings.HasPrefix(name, "-") {
			continue
		}
		found := flag{name, []string{item.Text}}
		if separator == "" && i+1 < len(items) && !strings.HasPrefix(items[i+1].Value(), "-") {
			found.words = append(found.words, items[i+1].Value())
		}
		flags = append(flags, found)
	}
	return flags
}

// flagItems returns the items of a flags patch for the flags that differ.
func flagItems(have, want []*node.Node) (items []*node.Node) {
	old, wanted := flagsOf(have), flagsOf(want)
	wordsOf := func(flags []flag, name string) (words []string) {
		for _, each := range flags {
			if each.name == name {
				words = append(words, each.words...)
			}
		}
		return words
	}
	two := node.NewPlain("2")
	for _, each := range wanted {
		switch was := wordsOf(old, each.name); {
		case slices.Equal(was, wordsOf(wanted, each.name)):
		case len(each.words) == 2:
			items = append(items, node.Flow(stringMap("flag", each.name, "value", each.words[1]).With("words", two)))
		case each.name == "--feature-gates" && len(was) == 1:
			items = append(items, node.NewString(each.name+"="+changedGates(was[0], each.words[0])))
		default:
			items = append(items, node.NewString(each.words[0]))
		}
	}
	for i, each := range old {
		if wordsOf(wanted, each.name) == nil && wordsOf(old[:i], each.name) == nil {
			gone := stringMap(merge.PatchDirective, merge.Delete, "flag", each.name)
			if len(each.words) == 2 {
				gone = gone.With("words", two)
			}
			items = append(items, node.Flow(gone))
		}
	}
	return items
}

func changedGates(have, want string) string {
	gates := func(word string) []string {
		_, _, value := merge.SplitFlag(word)
		return strings.Split(value, ",")
	}
	return strings.Join(slices.DeleteFunc(gates(want), func(gate string) bool { return slices.Contains(gates(have), gate) }), ",")
}
