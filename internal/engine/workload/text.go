package workload

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Text is a string value of an object, and its location.
type Text struct {
	Site
	// Owner is the nearest map around it.
	Owner Site
	// previous is the item before it in its list.
	previous *node.Node
}

// IsItem reports whether the string stands in a list, rather than under a key.
func (t Text) IsItem() bool { return t.Path.Last().IsItem }

// Setting is a string as the value of something with a name: a flag, a variable or a field.
type Setting struct {
	// Prefix and Value together are the string: --level= and debug.
	Name, Prefix, Value string
	// IsField is false for a flag or variable.
	IsField bool
}

// Setting returns what the string is the value of. It has no name for an item that is no flag.
func (t Text) Setting() Setting {
	text := t.Value.Text
	switch name, value, hasValue := strings.Cut(text, "="); {
	case !t.IsItem() && t.Field == "value" && t.Owner.Name() != "":
		return Setting{Name: t.Owner.Name(), Value: text}
	case !t.IsItem():
		return Setting{Name: t.Field, Value: text, IsField: true}
	case hasValue && isFlagName(name):
		return Setting{Name: name, Prefix: name + "=", Value: value}
	case isFlagName(t.previous.Value()):
		return Setting{Name: t.previous.Value(), Value: text}
	}
	return Setting{Value: text}
}

func isFlagName(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.ContainsAny(word, "= \t\n")
}

// TextEditor replaces strings, and records each replacement.
type TextEditor struct {
	// Concerns is a quick filter: Replace is called only for strings that pass it, and never for SOPS ciphertext.
	Concerns func(text string) bool
	// Replace returns the new text, and whether the string matched. A match is recorded even if nothing changes.
	Replace func(Text) (text string, matched bool)
	Changes []change.Change
}

// Edit returns the value at a site with its strings replaced: itself if none is.
func (e *TextEditor) Edit(site Site) *node.Node { return e.edit(Text{Site: site}) }

func (e *TextEditor) isOfInterest(value *node.Node) bool {
	return value.Is(node.String) && !value.IsEncrypted() && e.Concerns(value.Text)
}

func (e *TextEditor) edit(at Text) *node.Node {
	switch {
	case at.Value.Is(node.Map):
		editor := at.Value.Edit()
		for _, field := range at.Value.Fields {
			if field.Value.Any(e.isOfInterest) {
				editor.Set(node.Field{Name: field.Name, Value: e.edit(Text{Site: at.child(field.Value, field.Name), Owner: at.Site})})
			}
		}
		return editor.Node()
	case at.Value.Is(node.List):
		return e.editItems(at)
	case !e.isOfInterest(at.Value):
		return at.Value
	}
	text, matched := e.Replace(at)
	after := at.Value
	if text != after.Text {
		after = after.WithText(text)
	}
	if matched || after != at.Value {
		e.Changes = append(e.Changes, change.Change{Path: at.Path, Before: at.Value, After: after})
	}
	return after
}

func (e *TextEditor) editItems(list Text) *node.Node {
	items := slices.Clone(list.Value.Items)
	for i, item := range list.Value.Items {
		if !item.Any(e.isOfInterest) {
			continue
		}
		at := Text{Site: list.item(item, i), Owner: list.Owner}
		if i > 0 {
			at.previous = list.Value.Items[i-1]
		}
		if item.Is(node.String) && at.Setting().Name != "" {
			at.Path = list.Path.Item(at.Setting().Name)
		}
		items[i] = e.edit(at)
	}
	if slices.Equal(items, list.Value.Items) {
		return list.Value
	}
	return list.Value.WithItems(items)
}
