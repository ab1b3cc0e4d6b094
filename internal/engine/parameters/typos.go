package parameters

import (
	"maps"
	"regexp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// anyPlaceholder also matches the forms that variables have, such as ${NAME:=default} and $${NAME}.
var anyPlaceholder = regexp.MustCompile(`(\$?)\$\{(\w+)([^}]*)\}`)

// Typos returns a note for each placeholder that stays unfilled but was probably meant to be a parameter.
func (v Values) Typos(documents []node.Parsed) diag.List {
	if len(v.byName) == 0 {
		return nil
	}
	var notes diag.List
	declared := slices.Sorted(maps.Keys(v.byName))
	for _, document := range documents {
		document.Root.Any(func(scalar *node.Node) bool {
			at := document.Start.At(scalar.Line())
			for _, found := range anyPlaceholder.FindAllStringSubmatch(scalar.Text, -1) {
				isEscaped, name, form := found[1] != "", found[2], found[3]
				if meant := diag.Mistyped(name, declared); meant != "" {
					notes = append(notes, diag.Notef(at, "${%s} is no parameter, and stays as it is", name).WithHint("did you mean ${%s}?", meant))
				} else if form != "" && v.byName[name] != nil {
					notes = append(notes, diag.Notef(at, "the parameter %s is filled in only where it is written ${%[1]s}", name).
						WithHint("a default goes under parameters"))
				} else if isEscaped && v.byName[name] != nil {
					notes = append(notes, diag.Notef(at, "$${%s} gives a $ followed by the parameter's value", name).
						WithHint("only Flux's postBuild takes it for an escape; patchset check shows the PatchSet as Flux applies it"))
				}
			}
			return false
		})
	}
	return notes
}
