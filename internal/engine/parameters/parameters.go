// Package parameters fills the ${NAME} placeholders that a PatchSet or library declares. It works on parsed trees,
// so that a value cannot inject YAML.
package parameters

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

var (
	validName   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	placeholder = regexp.MustCompile(`\$\{\w+\}`)
)

// Values are the parameters of one use of a PatchSet or library.
type Values struct {
	byName map[string]*node.Node
	// unset has the hint for each parameter without a value, which is an error wherever it occurs.
	unset map[string]string
}

// Declared returns the names of a document's parameters.
func Declared(document node.Parsed) []string {
	var names []string
	for _, parameter := range document.Root.Get("spec", "parameters").Elements() {
		names = append(names, parameter.Get("name").Value())
	}
	return names
}

// FromText reads a value of a command line or an environment. As in Helm, it is text unless it is true, false or
// a whole number.
func FromText(text string) *node.Node {
	number, _ := strconv.ParseInt(text, 10, 64)
	if text == "true" || text == "false" || text == strconv.FormatInt(number, 10) {
		return node.NewPlain(text)
	}
	return node.NewString(text)
}

// Bind gives each parameter of a PatchSet its given value, or else its default. A null is no value.
// One without a value is an error only where it occurs, since Flux may have filled it in already.
func Bind(document node.Parsed, given *node.Node) (Values, diag.List) {
	values := Values{byName: map[string]*node.Node{}, unset: map[string]string{}}
	var problems diag.List
	for _, parameter := range document.Root.Get("spec", "parameters").Elements() {
		name, at := parameter.Get("name").Value(), document.Start.At(parameter.Line())
		value := given.Get(name)
		if value.Absent() {
			value = parameter.Get("default")
		}
		switch {
		case !validName.MatchString(name):
			problems = append(problems, diag.Errorf(at, "a parameter needs a name of letters, digits and _, as in {name: PROXY}"))
		case values.Declares(name):
			problems = append(problems, diag.Errorf(at, "the parameter %s is declared twice", name))
		case value.Absent():
			values.unset[name] = hintFor(parameter, "give it a default, or a value with --set %s=VALUE, the Argo CD plugin's variables or Flux's postBuild")
		case value.Extent().Height > limit.Depth/2:
			problems = append(problems, diag.Errorf(at, "the parameter %s: %w", name, limit.Exceeded("nesting is", limit.Depth/2, "levels")))
		default:
			values.byName[name] = value
		}
	}
	return values, problems
}

// BindLibrary is Bind for a library, of which every parameter needs a value.
func BindLibrary(library node.Parsed, with *node.Node) (Values, diag.List) {
	values, problems := Bind(library, with)
	for _, parameter := range library.Root.Get("spec", "parameters").Elements() {
		if name := parameter.Get("name").Value(); values.unset[name] != "" {
			problems = append(problems, noValue(name, library.Start.At(parameter.Line()),
				hintFor(parameter, "give it one in the entry of patchesFrom: with: {%s: VALUE}")))
		}
	}
	return values, problems
}

func hintFor(parameter *node.Node, wayToGive string) string {
	return strings.TrimSpace(parameter.Get("description").Value() + "\n" + fmt.Sprintf(wayToGive, parameter.Get("name").Value()))
}

func noValue(name string, at diag.Position, hint string) diag.Diagnostic {
	return diag.Errorf(at, "the parameter %s has no value", name).WithHint("%s", hint)
}

// Declares reports whether a name is one of the parameters.
func (v Values) Declares(name string) bool { return v.byName[name] != nil || v.unset[name] != "" }

// Texts returns the scalars of all values.
func (v Values) Texts() (texts []string) {
	for _, value := range v.byName {
		value.Rewrite(func(scalar *node.Node, _ bool) *node.Node {
			texts = append(texts, scalar.Text)
			return scalar
		})
	}
	return texts
}
