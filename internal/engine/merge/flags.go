package merge

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// flagPatch is all that a patch says about one flag.
type flagPatch struct {
	name string
	// item is the first item that names the flag.
	item *node.Node
	// written are the words that replace the flag, and values the values in them. Both are empty for a delete.
	written []*node.Node
	values  []string
	// words is 1 or 2 if the patch says how many words the flag has, else 0.
	words int
}

// isFlag is false for "-", "--" and negative numbers.
func isFlag(word string) bool {
	name := strings.TrimLeft(word, "-")
	return name != word && name != "" && (strings.HasPrefix(word, "--") || name[0] < '0' || name[0] > '9')
}

func (m *Merger) mergeFlags(base []*node.Node, patch listPatch, at site) []*node.Node {
	end := slices.IndexFunc(base, func(word *node.Node) bool { return word.Value() == "--" })
	if end < 0 {
		end = len(base)
	}
	words := base[:end]
	flags := slices.Concat(m.readFlags(patch.deletes, at), m.readFlags(patch.items, at))
	there := func() []string { return flagNames(base[:end]) }
	named := func() (names []string) {
		for _, flag := range flags {
			names = append(names, flag.name)
		}
		return names
	}
	existing, candidates := there(), typoCandidates(there, named)
	for _, flag := range flags {
		if len(flag.written) > 0 && !m.Object.IsSecret() {
			m.searchedForPossibleTypo(flag.item, flag.name, slices.Contains(existing, flag.name), candidates, at)
		}
		m.checkFlagArrives(base, flag, at)
		words = m.applyFlag(words, flag, at)
	}
	return slices.Concat(words, base[end:])
}

func flagNames(words []*node.Node) []string {
	var names []string
	for _, word := range words {
		if name, _, _ := strings.Cut(word.Value(), "="); isFlag(name) {
			names = append(names, name)
		}
	}
	return names
}

func (m *Merger) applyFlag(words []*node.Node, flag flagPatch, list site) []*node.Node {
	at := list.item(flag.name, nil, flag.item)
	old, rest, position, ambiguous := cutFlag(words, flag)
	hasGates := strings.TrimLeft(flag.name, "-") == "feature-gates" && len(flag.written) > 0
	if len(flag.written) == 0 {
		m.searchedToDelete(flag.item, flag.name, len(old) > 0, list)
	}
	switch {
	case m.IfAbsent && (len(old) > 0 && !hasGates || len(flag.written) == 0):
		return words
	case ambiguous:
		m.fail(at, "%s is followed by a plain word, which may or may not be its value", flag.name).
			Hint = "say which: {flag: " + flag.name + ", value: VALUE, words: 2} if it is, words: 1 if it is not\n" +
			"likewise: {$patch: delete, flag: " + flag.name + ", words: 2}"
		return words
	case hasGates:
		flag.written = m.mergeGates(old, flag, at)
	default:
		m.record(asValue(old), asValue(flag.written), at)
	}
	if slices.EqualFunc(old, flag.written, node.Identical) {
		return words
	}
	if len(old) > 0 && len(flag.written) > 0 {
		flag.written[0] = flag.written[0].InPlaceOf(old[0])
	}
	return slices.Insert(rest, position, flag.written...)
}

// cutFlag splits the words into those of a flag, wherever it occurs, and the rest. position is where it first
// occurred.
func cutFlag(words []*node.Node, flag flagPatch) (old, rest []*node.Node, position int, ambiguous bool) {
	position = len(words)
	for i := 0; i < len(words); i++ {
		name, _, hasValue := strings.Cut(words[i].Value(), "=")
		if name != flag.name {
			rest = append(rest, words[i])
			continue
		}
		position, old = min(position, i), append(old, words[i])
		if !hasValue && i+1 < len(words) && !isFlag(words[i+1].Value()) {
			ambiguous = ambiguous || flag.words == 0
			if flag.words == 2 {
				i++
				old = append(old, words[i])
			}
		}
	}
	return old, rest, position, ambiguous
}

func asValue(words []*node.Node) *node.Node {
	switch len(words) {
	case 0:
		return nil
	case 1:
		return words[0]
	}
	return node.NewList(words...)
}

// readFlags groups a patch's items by the flag that they name.
func (m *Merger) readFlags(items []*node.Node, at site) []flagPatch {
	var flags []flagPatch
	for _, item := range items {
		at.line = item.Line()
		flag, problem := readFlag(item)
		if problem != "" {
			m.fail(at, "%s: %s", m.show(item, at), problem).
				Hint = "write --name, --name=value, {flag: --name, value: VALUE, words: 2} or {$patch: delete, flag: --name}"
			continue
		}
		i := slices.IndexFunc(flags, func(other flagPatch) bool { return other.name == flag.name })
		if i < 0 {
			flags = append(flags, flag)
			continue
		}
		flags[i].written, flags[i].values = append(flags[i].written, flag.written...), append(flags[i].values, flag.values...)
		flags[i].words = max(flags[i].words, flag.words)
	}
	return flags
}

func readFlag(item *node.Node) (flag flagPatch, problem string) {
	if item.Is(node.Map) {
		return readFlagFields(item)
	}
	name, value, _ := strings.Cut(item.Value(), "=")
	if !isFlag(name) {
		return flag, "this is not a flag"
	}
	return flagPatch{name: name, item: item, written: []*node.Node{item.InPlaceOf(nil)}, values: []string{value}}, ""
}

func readFlagFields(item *node.Node) (flag flagPatch, problem string) {
	flag = flagPatch{name: item.Get("flag").Value(), item: item}
	value, words := item.Get("value"), item.Get("words")
	flag.words = slices.Index([]string{"", "1", "2"}, words.Value())
	unknown := func(name string) bool {
		return !slices.Contains([]string{PatchDirective, "flag", "value", "words"}, name)
	}
	switch {
	case slices.ContainsFunc(item.Names(), unknown):
		return flag, "a flag has only the fields flag, value and words"
	case !isFlag(flag.name) || strings.Contains(flag.name, "="):
		return flag, "flag must be a flag's name, with its dashes"
	case flag.words < 0:
		return flag, "words must be 1 or 2"
	case item.Get(PatchDirective).Value() == Delete:
	case value.Absent() && flag.words != 2:
		flag.written = []*node.Node{node.NewString(flag.name)}
	case value.Absent() || !value.IsScalar():
		return flag, "value must be a string"
	default:
		flag.written, flag.values = flag.spell(value.Text, nil), []string{value.Text}
	}
	return flag, ""
}

// spell returns the flag with a value, as one word or two as the patch says, quoted in the same way as like.
func (f flagPatch) spell(value string, like *node.Node) []*node.Node {
	write := node.NewString
	if like.Is(node.String) {
		write = like.WithText
	}
	if f.words == 2 {
		return []*node.Node{node.NewString(f.name), write(value)}
	}
	return []*node.Node{write(f.name + "=" + value)}
}
