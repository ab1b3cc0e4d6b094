package change

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Masked stands where a Secret's value would be shown.
const Masked = "(secret)"

// lastApplied is the annotation in which kubectl keeps a copy of the whole object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// IsSecret reports whether a scalar at that place of an object must not be shown. All of a Secret
// is, but for the parts known to be public, so that a value under a mistyped key is safe too.
func IsSecret(object manifest.ID, path Path) bool {
	if !object.IsSecret() {
		return false
	}
	public := []string{"apiVersion", "kind", "metadata", "type", "immutable"}
	return len(path) == 0 || !slices.Contains(public, path[0].Name) || path.Last().Name == lastApplied
}

// Mask returns a value of an object as it may be shown.
func Mask(object manifest.ID, path Path, value *node.Node) *node.Node {
	return MaskWith(object, path, value, func(Path, *node.Node) string { return Masked })
}

// MaskWith is Mask with a choice of what stands for each secret value.
func MaskWith(object manifest.ID, path Path, value *node.Node, standIn func(Path, *node.Node) string) *node.Node {
	if value == nil || object.IsCRD() { // a schema's examples hold no real values
		return value
	}
	if !object.IsSecret() {
		return maskEmbedded(path, value, standIn)
	}
	// Everything is built anew, to shed comments: a retired password is often kept in one.
	switch {
	case value.Kind == node.Map:
		fields := make([]node.Field, len(value.Fields))
		for i, field := range value.Fields {
			fields[i] = node.NewField(shownKey(path, field, i), MaskWith(object, path.Field(field.Name), field.Value, standIn))
		}
		return node.NewMap(fields...)
	case value.Kind == node.List:
		items := make([]*node.Node, len(value.Items))
		for i, item := range value.Items {
			items[i] = MaskWith(object, path.Item(NameOrIndex(nil, i)), item, standIn)
		}
		return node.NewList(items...)
	case value.Kind != node.Null && IsSecret(object, path):
		return node.NewString(standIn(path, value))
	}
	return value.InPlaceOf(nil)
}

// shownKey masks a key of a Secret's data that is invalid or has no value. kustomize makes such a key of any line
// of an env file that is not NAME=VALUE, such as a line of a private key. If that ends with ==, its value is =, or PQ== in base64.
func shownKey(parent Path, field node.Field, index int) string {
	isData := len(parent) == 1 && (parent[0].Name == "data" || parent[0].Name == "stringData")
	if isData && (len(validation.IsConfigMapKey(field.Name)) > 0 || field.Value.Is(node.String) && slices.Contains([]string{"", "PQ=="}, field.Value.Text)) {
		return fmt.Sprintf("(key %d, invalid or without a value)", index+1)
	}
	return field.Name
}

// Show returns a value of an object for a message: masked, on one line, and short.
func Show(object manifest.ID, path Path, value *node.Node) string {
	const longest = 80
	return diag.Shorten(Mask(object, path, value).String(), longest)
}
