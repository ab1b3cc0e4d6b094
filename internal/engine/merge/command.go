package merge

import (
	"path"
	"regexp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// A container's command line is its command followed by its args. A patch of one can miss because of the other.

var (
	shells         = []string{"sh", "ash", "bash", "dash"}
	scriptOption   = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	readsArguments = regexp.MustCompile(`\$\{?[@*0-9]`)
)

// checkFlagArrives reports a flag that the program would not get, or would still get after a delete.
func (m *Merger) checkFlagArrives(words []*node.Node, flag flagPatch, at site) {
	at.line = flag.item.Line()
	switch {
	case len(flag.written) == 0 && !m.IfAbsent && slices.Contains(flagNames(at.command.Elements()), flag.name):
		m.fail(at, "the container has %s in its command, where it would stay", flag.name).Hint = "delete it under command instead of args"
	case len(flag.written) > 0 && endsWithScript(slices.Concat(at.command.Elements(), words)):
		m.fail(at, "the container runs a shell script that reads no arguments, so %s would not reach its program", flag.name).
			Hint = "replace the script with a JSON patch, or leave the container out with containers.excludeNames"
	}
}

// endsWithScript is true for sh -c SCRIPT, unless the script reads the words after it.
func endsWithScript(words []*node.Node) bool {
	last := len(words) - 1
	return last >= 2 && slices.Contains(shells, path.Base(words[0].Value())) && !isFlag(words[last].Value()) &&
		slices.ContainsFunc(words[1:last], func(word *node.Node) bool { return scriptOption.MatchString(word.Value()) }) &&
		!slices.ContainsFunc(words, func(word *node.Node) bool { return readsArguments.MatchString(word.Value()) })
}
