package migrate

import (
	"errors"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// errValues does not quote the values, which may hold a password.
var errValues = errors.New("the values are not a YAML map")

func parseValues(text string) (*node.Node, error) {
	trees, problems := manifest.Trees(manifest.File{Name: "values", Data: text}, limit.NewUsage())
	if problems.Failed() || len(trees) > 0 && !trees[0].Root.Is(node.Map) {
		return nil, errValues
	}
	if len(trees) == 0 {
		return node.NewMap(), nil
	}
	return trees[0].AsValues().Root, nil
}

// withValues sets helm.values. Helm has read yes and off as booleans, which a PatchSet must spell true and false.
func withValues(helm, values *node.Node) *node.Node {
	if len(values.Entries()) == 0 {
		return helm
	}
	return helm.With("values", values.Rewrite(func(scalar *node.Node, isKey bool) *node.Node {
		if !isKey && scalar.Is(node.Bool) && scalar.Text != scalar.Value() {
			return node.NewBool(scalar.IsTrue()).InPlaceOf(scalar)
		}
		return scalar
	}))
}

// mergeValues merges as Helm merges files of values: maps by key, and anything else is replaced.
func mergeValues(base, over *node.Node) *node.Node {
	for _, field := range over.Entries() {
		value := field.Value
		if old := base.Get(field.Name); old.Is(node.Map) && value.Is(node.Map) {
			value = mergeValues(old, value)
		}
		base = base.With(field.Name, value)
	}
	return base
}

// withoutKeysOf returns the values that remain when others are merged over them.
func withoutKeysOf(values, over *node.Node) *node.Node {
	for _, field := range over.Entries() {
		var kept *node.Node
		if own := values.Get(field.Name); own.Is(node.Map) && field.Value.Is(node.Map) {
			kept = withoutKeysOf(own, field.Value)
		}
		if len(kept.Entries()) == 0 {
			kept = nil
		}
		values = values.With(field.Name, kept)
	}
	return values
}
