package merge

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// A container's command line is its command followed by its args. A flags patch of either list applies to the whole line.

// word is an item of a command line, and the field whose list has it.
type word struct {
	*node.Node
	field string
}

func wordsOf(items []*node.Node, field string) []word {
	words := make([]word, len(items))
	for i, item := range items {
		words[i] = word{item, field}
	}
	return words
}

func itemsOf(words []word, field string) (items []*node.Node) {
	for _, each := range words {
		if each.field == field {
			items = append(items, each.Node)
		}
	}
	return items
}

func isCommandLine(field node.Field) bool { return field.Name == "command" || field.Name == "args" }

// applyPendingFlags applies the flags of the patch's command and args, once all else in both is merged. Deletes come
// first, so that a patch can move a flag from one list to the other.
func (f *fieldMerge) applyPendingFlags() {
	flags, mark := f.pendingFlags, len(f.Searches)
	f.pendingFlags = nil
	slices.SortStableFunc(flags, func(a, b flagPatch) int { return cmp.Compare(min(len(a.written), 1), min(len(b.written), 1)) })
	command, args := f.editor.Field("command").Value, f.editor.Field("args").Value
	if f.at.place.Role == schema.Container && len(command.Elements()) == 0 {
		// A command of flags alone would replace the image's entrypoint.
		for i := range flags {
			flags[i].list.path = f.at.path.Field("args")
		}
	}
	line := f.applyFlags(slices.Concat(wordsOf(command.Elements(), "command"), wordsOf(args.Elements(), "args")), flags)
	for _, name := range []string{"command", "args"} {
		list, items := f.editor.Field(name).Value, itemsOf(line, name)
		switch key := cmp.Or(f.patch.Field(name).Key, node.NewString(name).At(flags[0].list.line)); {
		case slices.Equal(items, list.Elements()):
		case list.Absent():
			f.forgetDeletes(mark)
			f.editor.Set(node.Field{Name: name, Key: key.InPlaceOf(nil), Value: list.WithItems(items).At(key.Line())})
		default:
			f.editor.Set(node.Field{Name: name, Value: list.WithItems(items)})
		}
	}
}

var (
	inits    = []string{"tini", "tini-static", "dumb-init"}
	shells   = []string{"sh", "ash", "bash", "dash"}
	argument = regexp.MustCompile(`\$\{?[@*1-9]`)
	// inert matches a script's quoted texts and comments, and function the definition of one, which has arguments of its own.
	inert    = regexp.MustCompile(`\\.|"(?:[^"\\]|\\(?s:.))*"|'[^']*'|(?:^|\s)#.*`)
	function = regexp.MustCompile(`(?ms)(?:\w *\(\)|\bfunction [\w-]+)\s*\{.*?(?:;|^)\s*\}`)
	// passesZero matches "$0" "$@", by which a script takes $0 for its first argument.
	passesZero = regexp.MustCompile(`\$\{?0\}?"? +"?\$\{?[@*]`)
)

// readsArguments reports whether a shell script uses the words after it.
func readsArguments(script string) bool {
	script = inert.ReplaceAllStringFunc(script, func(found string) string {
		if found[0] == '"' {
			return found
		}
		return " "
	})
	return argument.MatchString(function.ReplaceAllString(script, ""))
}

// arguments is the part of a command line in which its program looks for flags.
type arguments struct {
	start, end int
	// script is set if a shell runs one with -c. lacksZero is true if the shell would take a new word for $0.
	script    *node.Node
	lacksZero bool
}

// findArguments passes over the words of an init process, of env and of a shell, and stops at a bare "--". For a flag under
// args, it also passes over a "--" in command, since any wrapper may end with one.
func findArguments(line []word, field string) (found arguments) {
	dashesFrom := func(i int) int {
		for i < len(line) && line[i].Value() != "--" {
			i++
		}
		return i
	}
	program := 0
	if len(line) > 1 && slices.Contains(inits, path.Base(line[0].Value())) {
		program = 1
		if dashes := dashesFrom(1); dashes+1 < len(line) && strings.HasPrefix(line[1].Value(), "-") {
			program = dashes + 1
		}
		found.start = program + 1
	}
	if program+1 < len(line) && path.Base(line[program].Value()) == "env" {
		for program++; program+1 < len(line) && strings.Contains(line[program].Value(), "="); {
			program++
		}
	}
	if script := program + scriptIndex(line[program:]); script > program {
		found.script, found.start = line[script].Node, script+1
		if !passesZero.MatchString(found.script.Value()) {
			found.start, found.lacksZero = min(script+2, len(line)), script+1 == len(line)
		}
	}
	found.end = dashesFrom(found.start)
	for field == "args" && found.end < len(line) && line[found.end].field == "command" {
		found.start, found.end = found.end+1, dashesFrom(found.end+1)
	}
	return found
}

// scriptIndex returns the position of SCRIPT in sh -c SCRIPT, and 0 for any other command.
func scriptIndex(line []word) int {
	if len(line) == 0 || !slices.Contains(shells, path.Base(line[0].Value())) {
		return 0
	}
	runsScript := false
	for i := 1; i < len(line); i++ {
		switch option := line[i].Value(); {
		case strings.HasPrefix(option, "--"):
		case strings.HasPrefix(option, "-"):
			runsScript = runsScript || strings.Contains(option, "c")
			i += strings.Count(option, "o") // as in -o pipefail
		case runsScript:
			return i
		default:
			return 0
		}
	}
	return 0
}
