package release

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// patchWriter writes JSON patches as YAML that Flux's postBuild leaves as it is, but for the user's own placeholders.
type patchWriter struct {
	// fromChart has the ${…} and $$ that the chart's objects hold.
	fromChart map[string]bool
	// states reports whether a scalar is a patch's own.
	states func(*node.Node) bool
}

// substituted matches what postBuild replaces.
var substituted = regexp.MustCompile(`\$+\{[^}]*\}?|\$\$+`)

func newPatchWriter(members []Patched) patchWriter {
	w := patchWriter{fromChart: map[string]bool{}}
	for _, member := range members {
		if text := member.Text(); strings.Contains(text, "$") {
			rootOf(member.Object).Rewrite(func(scalar *node.Node, _ bool) *node.Node {
				for _, found := range substituted.FindAllString(scalar.Text, -1) {
					w.fromChart[found] = true
				}
				return scalar
			})
		}
	}
	w.states = func(scalar *node.Node) bool {
		return slices.ContainsFunc(members, func(member Patched) bool { return member.States(scalar) })
	}
	return w
}

// objectPatch runs the tests on a copy that is named after PatchSet and the object, since the error of a failed test
// shows only its path.
func (w patchWriter) objectPatch(object string, tests, changes, marks []operation) string {
	var copies, removals []operation
	for i, test := range tests {
		top := test.at.tokens[0]
		copied := pointer{}.field("PatchSet expects in " + object + ": " + top)
		if len(test.at.tokens) == 1 && test.value.Absent() {
			continue // there is nothing to copy
		}
		if !slices.ContainsFunc(copies, func(earlier operation) bool { return earlier.from.tokens[0] == top }) {
			copies = append(copies, operation{op: "copy", from: pointer{}.field(top), at: copied})
			removals = append(removals, operation{op: "remove", at: copied})
		}
		tests[i].at.tokens = slices.Concat(copied.tokens, test.at.tokens[1:])
	}
	section := func(comment string, operations []operation) string {
		if len(operations) == 0 {
			return ""
		}
		return "# " + comment + "\n" + w.operations(operations...)
	}
	return section("What the render saw:", slices.Concat(copies, tests, removals)) + section("The changes:", changes) +
		section("Marks for the checks below, which undo them:", marks)
}

// operations returns a JSON patch with one line for each operation that fits on one.
func (w patchWriter) operations(operations ...operation) string {
	items := make([]*node.Node, len(operations))
	for i, each := range operations {
		item := node.NewMap().With("op", node.NewString(each.op))
		if each.from.tokens != nil {
			item = item.With("from", node.NewString(each.from.String()))
		}
		item = item.With("path", node.NewString(each.at.String()))
		if each.value != nil {
			item = item.With("value", each.value.Normalized(false))
		}
		items[i] = node.Flow(item.Rewrite(func(scalar *node.Node, _ bool) *node.Node { return w.scalar(scalar, each.op == "test") }))
	}
	return node.NewList(items...).YAML()
}

// scalar returns a value that is written on one line, and in which the chart's own $ is hidden from postBuild.
func (w patchWriter) scalar(value *node.Node, isTest bool) *node.Node {
	if isTest && value.IsBoolWord() {
		return node.NewString(value.Text) // kustomize reads a chart's yes and off as text
	}
	if !value.Is(node.String) || value.IsPlain() && value.IsPlaceholder() && !isTest && w.states(value) {
		return value // a bare placeholder keeps the type of what fills it
	}
	isOwn := !isTest && strings.Contains(value.Text, "$") && w.states(value)
	var quoted strings.Builder
	rest := value.Text
	for _, found := range substituted.FindAllString(rest, -1) {
		var head string
		head, rest, _ = strings.Cut(rest, found)
		text := inQuotes(found)
		if w.fromChart[found] && !isOwn {
			text = strings.ReplaceAll(text, "$", `\u0024`)
		}
		quoted.WriteString(inQuotes(head) + text)
	}
	if rest == value.Text && !strings.ContainsAny(rest, "\n,[]{}?") && !strings.HasPrefix(rest, ":") && value.String() == rest {
		return value
	}
	parsed, _ := node.Parse(`"`+quoted.String()+inQuotes(rest)+`"`, diag.Position{}, limit.NewUsage()) // Go's escapes are YAML's too
	return parsed.Root
}

// inQuotes returns a text as it stands between double quotes.
func inQuotes(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}
