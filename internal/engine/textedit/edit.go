// Package textedit changes a part of a string: a field of the YAML or JSON in it, some text, or an item
// of a separated list. What an edit does not name keeps its bytes.
package textedit

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Operation is what an edit does.
type Operation string

// The operations.
const (
	Merge   Operation = "merge"
	Replace Operation = "replace"
	Append  Operation = "append"
	Prepend Operation = "prepend"
	Add     Operation = "add"
	Remove  Operation = "remove"
)

// Edit is a map with $patch: edit.
type Edit struct {
	Operation Operation
	Argument  *node.Node

	separator    string
	replacements []replacement
}

// Parse reads the fields of an edit, other than $patch.
func Parse(fields *node.Node) (Edit, error) {
	known := []string{string(Merge), string(Replace), string(Append), string(Prepend), string(Add), string(Remove), "separator"}
	for _, name := range fields.Names() {
		if !slices.Contains(known, name) {
			return Edit{}, diag.Errorf(diag.Position{}, "an edit has no field %q", name).WithHint("%s", diag.Suggest(name, known))
		}
	}
	operations := fields.With("separator", nil).Entries()
	if len(operations) != 1 {
		return Edit{}, diag.Errorf(diag.Position{}, "an edit has exactly one of %s", strings.Join(known[:len(known)-1], ", ")).
			WithHint("for several, write one patch for each")
	}
	e := Edit{Operation: Operation(operations[0].Name), Argument: operations[0].Value, separator: ","}
	if separator := fields.Get("separator"); separator != nil {
		e.separator = separator.Value()
		if e.separator == "" || !separator.Is(node.String) || e.Operation != Add && e.Operation != Remove {
			return e, diag.Errorf(diag.Position{}, "separator is a string that is not empty, and goes with add or remove")
		}
	}
	return e, e.readArgument()
}

func (e *Edit) readArgument() (err error) {
	isText := func(value *node.Node) bool { return value.IsScalar() && !value.Absent() }
	switch e.Operation {
	case Merge:
		if e.Argument.IsScalar() {
			return diag.Errorf(diag.Position{}, "merge takes a map, or a list of JSON operations")
		}
	case Replace:
		e.replacements, err = readReplacements(e.Argument)
	case Append, Prepend:
		if !isText(e.Argument) {
			return diag.Errorf(diag.Position{}, "%s takes a string", e.Operation)
		}
	case Add, Remove:
		if !e.Argument.Is(node.List) || slices.ContainsFunc(e.Argument.Items, func(item *node.Node) bool { return !isText(item) }) {
			return diag.Errorf(diag.Position{}, "%s takes a list of strings", e.Operation)
		}
	}
	return err
}

// Part is a piece of the text before and after an edit. A nil value is an absent one.
type Part struct {
	// Name identifies the part, whichever text the edit is applied to.
	Name          string
	Before, After *node.Node
}

// Apply does any operation but Merge. The caller charges for the text's growth, which Apply only keeps within
// the budget.
func (e Edit) Apply(text string, usage *limit.Usage) (string, []Part, error) {
	switch e.Operation {
	case Replace:
		return e.replace(text, usage)
	case Add:
		edited, parts := e.add(text)
		return edited, parts, nil
	case Remove:
		edited, parts := e.remove(text)
		return edited, parts, nil
	default:
		edited, part := e.extend(text)
		return edited, []Part{part}, nil
	}
}

// extend appends or prepends text, unless it is there already.
func (e Edit) extend(text string) (string, Part) {
	more := e.Argument.Text
	part := Part{Name: string(e.Operation), After: node.NewString(more)}
	switch {
	case e.isPresentIn(text):
		part.Before = part.After
		return text, part
	case e.Operation == Prepend:
		return more + text, part
	case e.addsLines() && text != "" && !strings.HasSuffix(text, "\n") && !strings.HasPrefix(more, "\n"):
		return text + "\n" + more, part
	}
	return text + more, part
}

// addsLines reports whether the text to add is whole lines, rather than a part of one.
func (e Edit) addsLines() bool {
	return strings.HasSuffix(e.Argument.Text, "\n") && strings.Trim(e.Argument.Text, "\r\n") != ""
}

// isPresentIn reports whether the text to add is there as whole lines. A part of a line also counts
// if it is at the end where it would go.
func (e Edit) isPresentIn(text string) bool {
	more := e.Argument.Text
	lines := strings.Trim(strings.ReplaceAll(more, "\r\n", "\n"), "\n")
	switch {
	case lines != "" && strings.Contains(strings.ReplaceAll("\n"+text+"\n", "\r\n", "\n"), "\n"+lines+"\n"):
		return true
	case e.Operation == Prepend:
		return strings.HasPrefix(text, more)
	}
	return !e.addsLines() && strings.HasSuffix(text, more)
}
