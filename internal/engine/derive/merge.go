package derive

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// differ writes merge patches. It tries each proposal with the merger, and leaves out the changes that none gives.
type differ struct{ merge.Options }

func (d differ) apply(have workload.Site, patch *node.Node) (merged *node.Node, ok bool) {
	merger := merge.Merger{Options: d.Options}
	merged = merger.Merge(have, patch)
	return merged, !merger.Problems.Failed() && len(merger.Problems.Only(diag.Warning)) == 0
}

func (d differ) gives(have workload.Site, patch, want *node.Node) bool {
	merged, ok := d.apply(have, patch)
	return ok && node.Equal(merged, want)
}

// mapPatch returns nil if there is nothing that it can change.
func (d differ) mapPatch(have workload.Site, want *node.Node) *node.Node {
	var fields []node.Field
	old, wanted := have.Value.Edit(), want.Edit()
	for _, field := range want.Fields {
		if !merge.IsDirective(field.Name) && !node.Equal(old.Field(field.Name).Value, field.Value) {
			fields = append(fields, d.fieldPatch(have, field.Name, field.Value).Entries()...)
		}
	}
	for _, name := range have.Value.Names() {
		if !merge.IsDirective(name) && wanted.Field(name).Value == nil {
			fields = append(fields, node.NewField(name, node.NewPlain("null")))
		}
	}
	if fields == nil {
		return nil
	}
	return node.NewMap(fields...)
}

func only(name string, value *node.Node) *node.Node { return node.NewMap().With(name, value) }

// fieldPatch returns a map with the field, and any directive that goes beside it.
func (d differ) fieldPatch(parent workload.Site, name string, want *node.Node) *node.Node {
	have := parent.Child(name)
	if have.Value.Is(node.Map) && want.Is(node.Map) {
		return only(name, d.mapPatch(have, want))
	}
	var proposals []*node.Node
	switch {
	case have.Value.Is(node.List) && want.Is(node.List):
		proposals = d.listPatches(have, want)
	case have.Value.Is(node.String) && want.Is(node.String) && !d.Object.IsSecret():
		proposals = []*node.Node{only(name, textEdit(have.Value.Text, want.Text))}
	}
	plain := want.Normalized(false)
	parent.Value = only(name, have.Value)
	if !have.Value.Is(node.List) || len(have.Value.Items) == 0 {
		proposals = append(proposals, only(name, plain))
	}
	if want.Is(node.List) {
		proposals = append(proposals, only(name, listOf(merge.Replace, plain.Items...)))
	}
	if i := slices.IndexFunc(proposals, func(patch *node.Node) bool { return d.gives(parent, patch, only(name, want)) }); i >= 0 {
		return proposals[i]
	}
	if have.Value == nil && want.Is(node.Map) {
		return only(name, d.mapPatch(have, want))
	}
	return nil
}

// textEdit returns an edit of the lines that differ, or nil if replacing the whole text is about as short.
func textEdit(have, want string) *node.Node {
	const fewestLines = 3
	if strings.Count(have, "\n") < fewestLines-1 {
		return nil
	}
	edit := stringMap(merge.PatchDirective, "edit")
	if added, isLonger := strings.CutPrefix(want, have); isLonger && strings.HasSuffix(have, "\n") {
		return edit.With("append", node.NewString(added))
	}
	var replacements []*node.Node
	text, shift, size := have, 0, 0
	for _, hunk := range udiff.Lines(have, want) {
		start, end := hunk.Start+shift, hunk.End+shift
		before, after := uniqueAround(text, start, end)
		old, updated := text[before:after], text[before:start]+hunk.New+text[end:after]
		text, shift, size = text[:start]+hunk.New+text[end:], shift+len(hunk.New)-(end-start), size+len(updated)
		if short := strings.TrimSpace(old); short != "" && strings.Count(have, short) == 1 {
			// The white space that both have around them is no part of the change.
			lead, trail, _ := strings.Cut(old, short)
			if inner, isInside := strings.CutPrefix(updated, lead); isInside && strings.HasSuffix(inner, trail) {
				old, updated = short, strings.TrimSuffix(inner, trail)
			}
		}
		replacements = append(replacements, only("old", node.NewString(old)).With("new", node.NewString(updated)))
	}
	if 3*size > 2*len(want) {
		return nil
	}
	return edit.With("replace", node.NewList(replacements...))
}

// uniqueAround widens a part of a text by whole lines, until it is there only once.
func uniqueAround(text string, start, end int) (int, int) {
	for start == end || strings.Index(text, text[start:end]) != strings.LastIndex(text, text[start:end]) {
		if start > 0 {
			start = strings.LastIndexByte(text[:start-1], '\n') + 1
		} else if next := strings.IndexByte(text[end:], '\n'); next >= 0 {
			end += next + 1
		} else {
			return 0, len(text)
		}
	}
	return start, end
}
