package update

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/validation"
)

// stored returns a value of one of Kubernetes' own types as the API server would hold it: with its
// defaults, without empty values, and with one spelling for each quantity. It is nil if nothing is left.
func stored(value *node.Node, t *schema.Type) *node.Node {
	switch {
	case value.Absent():
		return nil
	case t == nil || value.IsUnresolved():
		return value
	case value.Is(node.List):
		return storedList(value, t.Items)
	case value.Is(node.Map) && t.Name != "":
		return storedStruct(value, t)
	case value.Is(node.Map) && t.Values != nil:
		return storedMap(value, t.Values)
	case t.Kind == schema.Quantity:
		if quantity, known := validation.Quantity(value); known {
			return node.NewPlain(resource.NewDecimalQuantity(*quantity.AsDec(), resource.DecimalSI).String())
		}
	case t.Format == "byte":
		return node.NewString(strings.NewReplacer("\n", "", "\r", "").Replace(value.Value()))
	}
	return value
}

func storedList(list *node.Node, itemType *schema.Type) *node.Node {
	if len(list.Items) == 0 {
		return nil
	}
	items := make([]*node.Node, len(list.Items))
	for i, item := range list.Items {
		items[i] = stored(item, itemType)
	}
	return node.NewList(items...)
}

func storedMap(value *node.Node, valueType *schema.Type) *node.Node {
	if len(value.Fields) == 0 {
		return nil
	}
	fields := slices.Clone(value.Fields)
	for i, field := range fields {
		if fields[i].Value = stored(field.Value, valueType); fields[i].Value == nil {
			fields[i].Value = node.NewString("")
		}
	}
	return node.NewMap(fields...)
}

func storedStruct(value *node.Node, t *schema.Type) *node.Node {
	if setDefaults := computedDefaults[t.Name]; setDefaults != nil {
		value = setDefaults(value)
	}
	var fields []node.Field
	for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
		given := value.Get(name)
		if given.Absent() && slices.Contains(t.Implied, name) {
			given = node.NewMap()
		}
		field := stored(given, t.Fields[name])
		if field == nil || isZero(field) && !slices.Contains(t.Pointers, name) {
			field = stored(defaultOf(t, name), t.Fields[name])
		}
		if field != nil {
			fields = append(fields, node.NewField(name, field))
		}
	}
	return node.NewMap(fields...)
}

// isZero reports whether a value is Go's zero value, which a field that is no pointer cannot tell from absence.
func isZero(value *node.Node) bool {
	switch value.Kind {
	case node.Map:
		return len(value.Fields) == 0
	case node.Number:
		return value.Value() == "0"
	case node.Bool:
		return !value.IsTrue()
	default:
		return value.Is(node.String) && value.Text == ""
	}
}

// withStringData moves a Secret's stringData into its data.
func withStringData(secret *node.Node) *node.Node {
	if plain := secret.Get("stringData"); plain.IsUnresolved() || secret.Get("data").IsUnresolved() {
		return secret.With("data", node.NewString("${unknown}")).With("stringData", nil)
	}
	data := secret.Get("data").Edit()
	for _, entry := range secret.Get("stringData").Entries() {
		if !entry.Value.IsUnresolved() {
			entry.Value = node.NewString(base64.StdEncoding.EncodeToString([]byte(entry.Value.Value())))
		}
		data.Set(entry)
	}
	return secret.With("data", data.Node()).With("stringData", nil)
}
