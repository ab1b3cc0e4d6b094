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
	// list is the site of the list under which the patch names it, with the item's line.
	list site
}

func (f flagPatch) field() string { return f.list.path.Last().Name }

// siteIn returns the site of a word in the flag's own list, or in the one beside it.
func (f flagPatch) siteIn(field, name string) site {
	at := f.list
	if field != f.field() {
		at.path = at.path[:len(at.path)-1].Field(field)
	}
	return at.item(name, nil, f.item)
}

// isFlag is false for "-", "--" and negative numbers.
func isFlag(word string) bool {
	name := strings.TrimLeft(word, "-")
	return name != word && name != "" && (strings.HasPrefix(word, "--") || name[0] < '0' || name[0] > '9')
}

// SplitFlag cuts a word at its first = or space. Some programs, such as Envoy, take "--name value" as one word.
func SplitFlag(word string) (name, separator, value string) {
	i := strings.IndexAny(word, "= ")
	if i < 0 || word[i] == ' ' && slices.ContainsFunc(strings.Fields(word[i:]), isFlag) { // several flags are another flag's value
		return word, "", ""
	}
	return word[:i], word[i : i+1], word[i+1:]
}

// withSeparatorOf spells a flag of one word with the separator that upstream uses, which its program is sure to take.
func withSeparatorOf(old *node.Node, written []*node.Node) []*node.Node {
	flag, wanted, _ := SplitFlag(old.Value())
	written = slices.Clone(written)
	for i, each := range written {
		if name, separator, value := SplitFlag(each.Value()); name == flag && separator != "" && wanted != "" && separator != wanted {
			written[i] = each.WithText(name + wanted + value)
		}
	}
	return written
}

func (m *Merger) mergeFlags(base []*node.Node, patch listPatch, at site) []*node.Node {
	flags := slices.Concat(m.readFlags(patch.deletes, at), m.readFlags(patch.items, at))
	if at.pendingFlags != nil {
		*at.pendingFlags = append(*at.pendingFlags, flags...)
		return base
	}
	field := at.path.Last().Name
	return itemsOf(m.applyFlags(wordsOf(base, field), flags), field)
}

func (m *Merger) applyFlags(base []word, flags []flagPatch) []word {
	candidates := typoCandidates(func() []string { return flagNames(base) }, func() (names []string) {
		for _, flag := range flags {
			names = append(names, flag.name)
		}
		return names
	})
	line := base
	for _, flag := range flags {
		in := findArguments(base, flag.field())
		exists := slices.Contains(flagNames(base[in.start:in.end]), flag.name)
		switch {
		case len(flag.written) == 0:
			m.searchedToDelete(flag.item, flag.name, exists, flag.list)
		case in.script != nil && !readsArguments(in.script.Value()) && (!exists || !m.IfAbsent):
			m.fail(flag.list, "the container runs a shell script that reads no arguments, so %s would not reach its program", flag.name).
				Hint = "replace the script with a JSON patch, or leave the container out with containers.excludeNames"
		case !m.Object.IsSecret():
			m.searchedForPossibleTypo(flag.item, flag.name, exists, candidates, flag.list)
		}
		line = m.applyFlag(line, flag)
	}
	return line
}

func flagNames(words []word) []string {
	var names []string
	for _, each := range words {
		if name, _, _ := SplitFlag(each.Value()); isFlag(name) {
			names = append(names, name)
		}
	}
	return names
}

func (m *Merger) applyFlag(line []word, flag flagPatch) []word {
	in := findArguments(line, flag.field())
	old, rest, position, ambiguous := cutFlag(line[in.start:in.end], flag)
	field, first := flag.field(), (*node.Node)(nil)
	switch {
	case len(old) > 0:
		field, first = old[0].field, old[0].Node
	case in.start > 0 && line[in.start-1].field == "args": // command has only a wrapper
		field = "args"
	}
	at, here, inArgs := flag.siteIn(field, flag.name), itemsOf(old, field), []*node.Node(nil)
	if field == "command" {
		inArgs = itemsOf(old, "args")
	}
	hasGates := strings.TrimLeft(flag.name, "-") == "feature-gates" && len(flag.written) > 0
	switch {
	case m.IfAbsent && (len(old) > 0 && !hasGates || len(flag.written) == 0):
		return line
	case ambiguous:
		m.fail(at, "%s is followed by a plain word, which may or may not be its value", flag.name).
			Hint = "say which: {flag: " + flag.name + ", value: VALUE, words: 2} if it is, words: 1 if it is not\n" +
			"likewise: {$patch: delete, flag: " + flag.name + ", words: 2}"
		return line
	case hasGates:
		flag.written = withSeparatorOf(first, m.mergeGates(slices.Concat(here, inArgs), flag, at))
	default:
		flag.written = withSeparatorOf(first, flag.written)
		m.record(asValue(here), asValue(flag.written), at)
		m.noteLostSettings(slices.Concat(here, inArgs), flag, at)
	}
	switch {
	case slices.EqualFunc(slices.Concat(here, inArgs), flag.written, node.Identical):
		return line
	case len(inArgs) > 0:
		m.record(asValue(inArgs), nil, flag.siteIn("args", flag.name))
	case in.lacksZero: // the flag is new, since no word follows the script
		const zero = "sh"
		rest, position = []word{{node.NewString(zero), field}}, 1
		m.record(nil, rest[0].Node, flag.siteIn(field, zero))
	}
	if len(old) > 0 && len(flag.written) > 0 {
		flag.written[0] = flag.written[0].InPlaceOf(first)
	}
	return slices.Concat(line[:in.start], rest[:position], wordsOf(flag.written, field), rest[position:], line[in.end:])
}

// cutFlag splits the words into those of a flag, wherever it occurs, and the rest. position is where it first
// occurred.
func cutFlag(words []word, flag flagPatch) (old, rest []word, position int, ambiguous bool) {
	position = len(words)
	for i := 0; i < len(words); i++ {
		name, separator, _ := SplitFlag(words[i].Value())
		if name != flag.name {
			rest = append(rest, words[i])
			continue
		}
		position, old = min(position, i), append(old, words[i])
		if separator == "" && i+1 < len(words) && !isFlag(words[i+1].Value()) {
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
			flag.list = at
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
	name, _, value := SplitFlag(item.Value())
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
	case !isFlag(flag.name) || strings.ContainsAny(flag.name, "= "):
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
