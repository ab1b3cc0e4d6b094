package definition

import (
	"context"
	"encoding/json"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parameters"
)

// Decode reads a PatchSet, with its parameters at their defaults. An unknown field is an error. What other values may
// fix is among the definition's Problems instead.
func Decode(document node.Parsed) (*Definition, error) {
	if len(parameters.Declared(document)) == 0 {
		return decode(document)
	}
	// The outline has the shape of the spec, whatever the values will be.
	unfilled := document
	unfilled.Root = document.Root.Rewrite(func(scalar *node.Node, isKey bool) *node.Node {
		if scalar.IsPlaceholder() && !isKey {
			return node.NewPlain("null") // it fits a field of any type
		}
		return scalar
	})
	unfilled.Root = unfilled.Root.With("metadata", document.Root.Get("metadata"))
	unfilled.Root = unfilled.Root.With("spec", unfilled.Root.Get("spec").With("parameters", document.Root.Get("spec", "parameters")))
	outline, err := decode(unfilled)
	if err != nil {
		return decode(document) // it fails too, and does not take a placeholder for a missing field
	}
	outline.written = document
	return outline.WithValues(nil), nil
}

// WithValues returns the PatchSet with its parameters filled in anew: from a map, or else by their defaults.
func (d *Definition) WithValues(given *node.Node) *Definition {
	if d.written.Root == nil {
		return d
	}
	values, problems := parameters.Bind(d.written, given)
	filled, err := fill(d.written, values, problems, limit.NewUsage())
	if err != nil {
		failed := *d
		failed.Parameters, failed.Problems = values, diag.From(err, d.written.Start)
		return &failed
	}
	return filled
}

// DecodeLibrary reads a library, with the values of an entry of patchesFrom.
func DecodeLibrary(document node.Parsed, with *node.Node, usage *limit.Usage) (*Definition, error) {
	if len(parameters.Declared(document)) == 0 {
		return decode(document)
	}
	values, problems := parameters.BindLibrary(document, with)
	return fill(document, values, problems, usage)
}

// fill decodes a document with the values filled in, unless binding them had problems.
func fill(written node.Parsed, values parameters.Values, problems diag.List, usage *limit.Usage) (*Definition, error) {
	if problems.Failed() {
		return nil, problems
	}
	document, problems := values.FillSpec(written, ownCRD().place.Type(), usage)
	if problems.Failed() {
		return nil, problems
	}
	filled, err := decode(document)
	if err != nil {
		return nil, err
	}
	filled.Parameters, filled.written = values, written
	return filled, nil
}

// FromObject returns the definition of a PatchSet in a cluster, with its parameters at their defaults.
func FromObject(patchSet *v1alpha1.PatchSet) *Definition {
	filled := fillObject(patchSet)
	filled.Origin = Origin{}
	return filled
}

// CheckObject returns an error if a PatchSet's defaults do not give a valid spec. The API server has seen only the placeholders.
func CheckObject(ctx context.Context, patchSet *v1alpha1.PatchSet) error {
	filled := fillObject(patchSet)
	problems := filled.Problems
	if !problems.Failed() {
		problems = filled.Validate(ctx)
	}
	return withoutPositions(problems).Err()
}

func fillObject(patchSet *v1alpha1.PatchSet) *Definition {
	stored := &Definition{PatchSet: patchSet}
	if len(patchSet.Spec.Parameters) == 0 {
		return stored
	}
	text, _ := json.Marshal(patchSet.Spec) // it was read from JSON
	parsed, err := node.ParseJSON(string(text), "", limit.NewUsage())
	if err != nil {
		stored.Problems = diag.From(err, diag.Position{})
		return stored
	}
	// The API server keeps no quotes, so every placeholder counts as written without them.
	spec := parsed[0].Root.Rewrite(func(scalar *node.Node, isKey bool) *node.Node {
		if scalar.IsPlaceholder() && !isKey {
			return node.NewPlain(scalar.Text)
		}
		return scalar
	})
	stored.written.Root = node.StringMap(map[string]string{"apiVersion": v1alpha1.APIVersion, "kind": v1alpha1.Kind}).
		With("metadata", node.StringMap(map[string]string{"name": patchSet.Name, "namespace": patchSet.Namespace})).With("spec", spec)
	return stored.WithValues(nil)
}

func withoutPositions(problems diag.List) diag.List {
	for i := range problems {
		problems[i].Position = diag.Position{}
	}
	return problems
}
