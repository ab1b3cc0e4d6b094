package parameters

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// filling is the state of filling in one document.
type filling struct {
	Values
	start    diag.Position
	usage    *limit.Usage
	problems diag.List
	// missing are the parameters without a value that have been reported.
	missing []string
}

// Fill returns a patch or an object with the parameters filled in.
func (v Values) Fill(document node.Parsed, usage *limit.Usage) (node.Parsed, diag.List) {
	if len(v.byName)+len(v.unset) == 0 {
		return document, nil
	}
	f := filling{Values: v, start: document.Start, usage: usage}
	document.Root = f.typed(document.Root, asStored)
	return document, f.problems
}

// FillSpec returns a PatchSet, whose type is given, with the parameters filled in, except in its patches and objects.
// Those are still text, and go through Fill once they are parsed.
func (v Values) FillSpec(document node.Parsed, of *schema.Type, usage *limit.Usage) (node.Parsed, diag.List) {
	f := filling{Values: v, start: document.Start, usage: usage}
	document.Root = document.Root.With("spec", f.setting(document.Root.Get("spec"), of.Field("spec")))
	return document, f.problems
}

// setting fills a field of the spec. Its type decides whether a value becomes text, so quotes count only in
// the fields that take any value.
func (f *filling) setting(value *node.Node, of *schema.Type) *node.Node {
	switch {
	case value.Absent() || of == nil:
		return value
	case of.Open:
		return f.typed(value, func(passedOn *node.Node) *node.Node { return passedOn })
	case value.IsScalar() && of.Kind != schema.String && f.valueOf(value.Text) != nil:
		return f.whole(value, asStored)
	case value.IsScalar():
		return f.text(value)
	case value.Kind == node.List:
		items := make([]*node.Node, len(value.Items))
		for i, item := range value.Items {
			items[i] = f.setting(item, of.Item())
		}
		return value.WithItems(items)
	case of.Values != nil:
		return f.rewrite(value, f.text)
	}
	editor := value.Edit()
	for _, field := range value.Fields {
		if !slices.Contains([]string{"patch", "objects", "parameters"}, field.Name) {
			editor.Set(node.Field{Name: field.Name, Value: f.setting(field.Value, of.Field(field.Name))})
		}
	}
	return editor.Node()
}

// typed fills a tree. An unquoted placeholder that is a whole scalar takes its value's type, and the
// value goes through convert.
func (f *filling) typed(root *node.Node, convert func(*node.Node) *node.Node) *node.Node {
	return f.rewrite(root, func(scalar *node.Node) *node.Node {
		if scalar.IsPlain() && f.valueOf(scalar.Text) != nil {
			return f.whole(scalar, convert)
		}
		return f.text(scalar)
	})
}

// rewrite fills the keys of a tree, and has fill do its other scalars.
func (f *filling) rewrite(root *node.Node, fill func(*node.Node) *node.Node) *node.Node {
	filled := root.Rewrite(func(scalar *node.Node, isKey bool) *node.Node {
		switch {
		case !scalar.IsPlaceholder():
			return scalar
		case isKey:
			return f.key(scalar)
		}
		return fill(scalar)
	})
	if filled != root && filled.Any(hasRepeatedKey) {
		f.fail(root, "with the parameters filled in, a map has one key twice")
	}
	return filled
}

// whole replaces a scalar that is one placeholder with a value of any type.
func (f *filling) whole(scalar *node.Node, convert func(*node.Node) *node.Node) *node.Node {
	value := f.valueOf(scalar.Text)
	f.countGrowth(value, scalar)
	if f.problems.Failed() {
		return scalar
	}
	return convert(value).At(scalar.Line()).InPlaceOf(scalar)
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
			f.checkIsSet(found[2:len(found)-1], scalar)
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

func (f *filling) checkIsSet(name string, at *node.Node) {
	if f.unset[name] != "" && !slices.Contains(f.missing, name) {
		f.missing, f.problems = append(f.missing, name), append(f.problems, noValue(name, f.start.At(at.Line()), f.unset[name]))
	}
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
