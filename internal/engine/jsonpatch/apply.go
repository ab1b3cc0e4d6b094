package jsonpatch

import (
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Options say how a patch is applied to one object.
type Options struct {
	Object manifest.ID
	Place  schema.Place
	// Path leads to what is patched, if that is not the whole object.
	Path          change.Path
	CreateParents bool
	// Growth is charged for each value as it is written, since each copy can double the object.
	Growth *limit.Budget
	// Picked, if set, is called for each list item that is selected by its index.
	Picked func(change.Pick)
	// Overwrote, if set, is called for each add that takes the place of a value, with its position in the patch.
	Overwrote func(operation int, made change.Change)
}

// Apply returns the object with the patch applied, or root itself if that changes nothing. An error
// has the operation's line and the field, but not yet the file, patch or object.
func (p Patch) Apply(root *node.Node, options Options) (*node.Node, []change.Change, error) {
	a := applier{Options: options, root: root}
	for i, op := range p {
		a.op = op
		if err := a.apply(); err != nil {
			return nil, nil, err
		}
		if op.op == "add" && a.Overwrote != nil && a.changes[len(a.changes)-1].Before != nil {
			a.Overwrote(i, a.changes[len(a.changes)-1])
		}
	}
	if node.Identical(root, a.root) {
		return root, a.changes, nil
	}
	return a.root, a.changes, nil
}

type applier struct {
	Options
	root    *node.Node
	op      operation
	changes []change.Change
}

func (a *applier) apply() error {
	switch a.op.op {
	case "add":
		return a.add(a.op.value.InPlaceOf(nil))
	case "move", "copy":
		return a.transfer()
	}
	found, err := a.locate(a.op.path, false)
	if err != nil {
		return err
	}
	switch {
	case a.op.op == "replace":
		return a.write(found, found.place.SpellBooleans(a.op.value).InPlaceOf(found.value))
	case a.op.op == "remove":
		return a.write(found, nil)
	case !node.Equal(found.value, a.op.value):
		return a.fail(found.path, "the value is %s, not %s",
			change.Show(a.Object, found.path, found.value), change.Show(a.Object, found.path, a.op.value))
	}
	return nil
}

func (a *applier) add(value *node.Node) error {
	found, err := a.locate(a.op.path, true)
	if err != nil {
		return err
	}
	if found.parent != nil && found.parent.value.Is(node.List) {
		found.value, found.path = nil, found.parent.place.ItemPath(found.parent.path, value, found.index)
	} else if found.value != nil {
		value = value.InPlaceOf(found.value)
	}
	return a.write(found, found.place.SpellBooleans(value))
}

func (a *applier) transfer() error {
	from, err := a.locate(a.op.from, false)
	if err != nil {
		return err
	}
	if a.op.op == "copy" {
		return a.add(from.value)
	}
	switch inside := len(a.op.from) <= len(a.op.path) && slices.Equal(a.op.from, a.op.path[:len(a.op.from)]); {
	case inside && len(a.op.from) == len(a.op.path):
		return nil
	case inside:
		return a.fail(from.path, "a value cannot be moved into itself")
	}
	if err := a.write(from, nil); err != nil {
		return err
	}
	return a.add(from.value)
}

// write puts a value at a location, nil to remove what is there, and rebuilds the way up to the root.
func (a *applier) write(at *location, value *node.Node) error {
	if at.parent == nil && value == nil {
		return a.fail(nil, "a JSON patch cannot remove the whole object").WithHint("use a merge patch with $patch: delete")
	}
	extent := value.Extent()
	if len(at.path)+extent.Height > limit.Depth {
		return a.fail(nil, "%w", limit.TooDeep())
	}
	if err := a.Growth.Spend(extent.BytesAt(len(at.path))); err != nil {
		return a.fail(nil, "%w", err)
	}
	a.changes = append(a.changes, change.Change{Path: at.path, Before: at.value, After: value, Line: a.op.line})
	for ; at.parent != nil; at = at.parent {
		value = at.parentWith(value)
	}
	a.root = value
	return nil
}

func (a *applier) fail(path change.Path, format string, args ...any) diag.Diagnostic {
	problem := diag.Errorf(diag.Position{Line: a.op.line}, "%s %s: %w", a.op.op, a.op.path, fmt.Errorf(format, args...))
	problem.Field = path.String()
	return problem
}
