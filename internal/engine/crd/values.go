package crd

import (
	"strconv"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// toObject converts an object to the form of the API server's unstructured objects.
func toObject(object *node.Node) map[string]any {
	if prefix := object.Get("metadata", "generateName"); prefix != nil && object.Get("metadata", "name").Absent() {
		// The server generates the name before it validates.
		object = object.With("metadata", object.Get("metadata").With("name", node.NewString(prefix.Value()+"xxxxx")))
	}
	return toMap(object)
}

func toMap(value *node.Node) map[string]any {
	fields := make(map[string]any, len(value.Entries()))
	for _, field := range value.Entries() {
		fields[field.Name] = toJSON(field.Value)
	}
	return fields
}

func toJSON(value *node.Node) any {
	switch value.Kind {
	case node.Null:
		return nil
	case node.Bool:
		return value.IsTrue()
	case node.Map:
		return toMap(value)
	case node.List:
		items := make([]any, len(value.Items))
		for i, item := range value.Items {
			items[i] = toJSON(item)
		}
		return items
	case node.Number:
		if integer, err := strconv.ParseInt(value.Value(), 10, 64); err == nil {
			return integer
		}
		if number, err := strconv.ParseFloat(value.Value(), 64); err == nil {
			return number
		}
	case node.String:
	}
	return value.Text
}

// unresolved is a placeholder or ciphertext. CEL's adapter does not know this Go type, so a rule that
// reads such a value gives an error instead of an answer, and all other rules still work.
type unresolved string

// hideUnresolved changes the type of each placeholder in a value, in place.
func hideUnresolved(value any) any {
	switch typed := value.(type) {
	case map[string]any:
		for name, child := range typed {
			typed[name] = hideUnresolved(child)
		}
	case []any:
		for i, item := range typed {
			typed[i] = hideUnresolved(item)
		}
	case string:
		if text := (node.Node{Kind: node.String, Text: typed}); text.IsUnresolved() {
			return unresolved(typed)
		}
	}
	return value
}
