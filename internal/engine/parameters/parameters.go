// Package parameters fills a library's ${NAME} placeholders. It works on parsed trees, so that a value
// cannot inject YAML.
package parameters

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

var (
	validName   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	placeholder = regexp.MustCompile(`\$\{\w+\}`)
)

// Values are the parameters of one use of a library.
type Values struct {
	byName map[string]*node.Node
	usage  *limit.Usage
}

// Declared returns the names of a library's parameters.
func Declared(library node.Parsed) []string {
	var names []string
	for _, parameter := range library.Root.Get("spec", "parameters").Elements() {
		names = append(names, parameter.Get("name").Value())
	}
	return names
}

// Bind gives each parameter of a library its value from with, or else its default. A null is no value.
func Bind(library node.Parsed, with *node.Node, usage *limit.Usage) (Values, diag.List) {
	values := Values{byName: map[string]*node.Node{}, usage: usage}
	var problems diag.List
	for _, parameter := range library.Root.Get("spec", "parameters").Elements() {
		name, at := parameter.Get("name").Value(), library.Start.At(parameter.Line())
		value := with.Get(name)
		if value.Absent() {
			value = parameter.Get("default")
		}
		switch _, repeated := values.byName[name]; {
		case !validName.MatchString(name):
			problems = append(problems, diag.Errorf(at, "a parameter needs a name of letters, digits and _, as in {name: PROXY}"))
		case repeated:
			problems = append(problems, diag.Errorf(at, "the parameter %s is declared twice", name))
		case value.Absent():
			hint := fmt.Sprintf("%s\ngive it one in the entry of patchesFrom: with: {%s: VALUE}", parameter.Get("description").Value(), name)
			problems = append(problems, diag.Errorf(at, "the parameter %s has no value", name).WithHint("%s", strings.TrimSpace(hint)))
		case value.Extent().Height > limit.Depth/2:
			problems = append(problems, diag.Errorf(at, "the parameter %s: %w", name, limit.Exceeded("nesting is", limit.Depth/2, "levels")))
		}
		values.byName[name] = value
	}
	return values, problems
}

// filling is the state of filling in one document.
type filling struct {
	Values
	start    diag.Position
	problems diag.List
}

// Fill returns a patch or an object with the parameters filled in.
func (v Values) Fill(document node.Parsed) (node.Parsed, diag.List) {
	if len(v.byName) == 0 {
		return document, nil
	}
	f := filling{Values: v, start: document.Start}
	document.Root = f.typed(document.Root, asStored)
	return document, f.problems
}

// FillSpec returns a library with the parameters filled in, except in its patches and objects. Those
// are still text, and go through Fill once they are parsed.
func (v Values) FillSpec(library node.Parsed) (node.Parsed, diag.List) {
	f := filling{Values: v, start: library.Start}
	library.Root = library.Root.With("spec", f.setting(library.Root.Get("spec"), ""))
	return library, f.problems
}

func (f *filling) setting(value *node.Node, key string) *node.Node {
	switch {
	case !value.Any((*node.Node).IsPlaceholder), key == "patch", key == "objects", key == "parameters":
		return value
	case key == "with":
		return f.typed(value, func(passedOn *node.Node) *node.Node { return passedOn })
	case value.IsScalar():
		return f.text(value)
	case value.Kind == node.List:
		items := make([]*node.Node, len(value.Items))
		for i, item := range value.Items {
			items[i] = f.setting(item, key)
		}
		return value.WithItems(items)
	}
	editor := value.Edit()
	for _, field := range value.Fields {
		editor.Set(node.Field{Name: field.Name, Value: f.setting(field.Value, field.Name)})
	}
	return editor.Node()
}

// typed fills a tree. An unquoted placeholder that is a whole scalar takes its value's type, and the
// value goes through convert.
func (f *filling) typed(root *node.Node, convert func(*node.Node) *node.Node) *node.Node {
	filled := root.Rewrite(func(scalar *node.Node, isKey bool) *node.Node {
		switch value := f.valueOf(scalar.Text); {
		case !scalar.IsPlaceholder():
			return scalar
		case isKey:
			return f.key(scalar)
		case value != nil && scalar.IsPlain():
			f.countGrowth(value, scalar)
			if f.problems.Failed() {
				return scalar
			}
			return convert(value).At(scalar.Line()).InPlaceOf(scalar)
		}
		return f.text(scalar)
	})
	if filled != root && filled.Any(hasRepeatedKey) {
		f.fail(root, "with the parameters filled in, a map has one key twice")
	}
	return filled
}

// valueOf returns the value for a text that is one placeholder, or nil.
func (f *filling) valueOf(text string) *node.Node {
	if name, found := strings.CutPrefix(text, "${"); found && strings.HasSuffix(name, "}") {
		return f.byName[name[:len(name)-1]]
	}
	return nil
}

func (f *filling) key(key *node.Node) *node.Node {
	filled := f.text(key)
	if merge.IsDirective(filled.Text) && !merge.IsDirective(key.Text) {
		f.fail(key, "a parameter may not turn the key %s into a directive", key.Text)
	}
	return filled
}

func (f *filling) text(scalar *node.Node) *node.Node {
	text := placeholder.ReplaceAllStringFunc(scalar.Text, func(found string) string {
		switch value := f.valueOf(found); {
		case value == nil:
		case !value.IsScalar():
			f.fail(scalar, "%s is %s, which cannot be part of a string; in a patch or object, write it alone and without quotes", found, value.Kind)
		case value.Value() != value.Text:
			f.fail(scalar, "%s is %s that would be spelled differently in a string; put quotes around its value", found, value.Kind)
		default:
			f.countGrowth(value, scalar)
			if !f.problems.Failed() {
				return value.Text
			}
		}
		return found
	})
	switch {
	case text == scalar.Text:
		return scalar
	case scalar.IsPlain() && !strings.Contains(text, "${"):
		return node.NewString(text).At(scalar.Line()).InPlaceOf(scalar)
	}
	return scalar.WithText(text)
}

// countGrowth counts one use of a value toward the render's limits, and fails if that exceeds one.
func (f *filling) countGrowth(value, at *node.Node) {
	if f.problems.Failed() {
		return
	}
	extent := value.Extent()
	if err := f.usage.Add(limit.Cost{Growth: extent.Bytes, Values: extent.Values}); err != nil {
		f.fail(at, "%w", err)
	}
}

func (f *filling) fail(at *node.Node, format string, args ...any) {
	f.problems = append(f.problems, diag.Errorf(f.start.At(at.Line()), format, args...))
}

func hasRepeatedKey(value *node.Node) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(value.Names())))) < len(value.Fields)
}

// asStored returns a value as the API server would store it: with sorted keys and canonical scalars.
// That way the command line and the controller give the same bytes.
func asStored(value *node.Node) *node.Node {
	return value.Normalized(true).Rewrite(func(scalar *node.Node, isKey bool) *node.Node {
		switch {
		case scalar.Kind == node.String || isKey:
			return node.NewString(scalar.Value())
		case scalar.Kind == node.Null:
			return node.NewPlain("null")
		}
		return node.NewPlain(scalar.Value())
	})
}
