package schema

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// SpellBooleans returns a value for this place with true and false for yes, off and the like, wherever the
// schema says boolean. Kubernetes reads those words as booleans, but Flux reads them as strings.
func (p Place) SpellBooleans(value *node.Node) *node.Node {
	switch {
	case !value.Any(isBooleanWord):
		return value
	case value.Kind == node.Map:
		editor := value.Edit()
		for _, field := range value.Fields {
			editor.Set(node.Field{Name: field.Name, Value: p.Field(field.Name, field.Value).SpellBooleans(field.Value)})
		}
		return editor.Node()
	case value.Kind == node.List:
		items := slices.Clone(value.Items)
		for i, item := range items {
			items[i] = p.Item(item).SpellBooleans(item)
		}
		return value.WithItems(items)
	case p.Type().isBoolean() || p.Shape().isBoolean():
		return node.NewBool(value.IsTrue()).At(value.Line()).InPlaceOf(value)
	}
	return value
}

func isBooleanWord(value *node.Node) bool { return value.Is(node.Bool) && value.Text != value.Value() }

func (t *Type) isBoolean() bool { return t != nil && t.Kind == Boolean }
