// Package definition reads PatchSet documents, and knows which line each setting is on.
package definition

import (
	"cmp"
	_ "embed"
	"errors"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/json"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parameters"
)

//go:generate go run ./gen ../../../config/crd/patchset.dev_patchsets.yaml patchset.schema.json patchset.crd.json
//go:embed patchset.schema.json
var jsonSchema string

// JSONSchema returns the schema of a patchset.yaml, for editors.
func JSONSchema() string { return jsonSchema }

// Definition is a PatchSet, and the document that it was read from.
type Definition struct {
	*v1alpha1.PatchSet
	// Origin is unknown for an object in a cluster.
	Origin Origin
	// Parameters are filled into the spec already, but not yet into its patches and objects.
	Parameters parameters.Values
	// Problems are those of filling in the parameters. With any, the spec is incomplete and cannot be rendered.
	Problems diag.List

	// written is the document before its parameters were filled in, if it has any.
	written node.Parsed
}

// Origin is a value in a PatchSet's document. The zero value is one without a file.
type Origin struct {
	diag.Position
	value *node.Node
}

// Field returns the origin of a field, which is the parent's line if it is not written.
func (o Origin) Field(name string) Origin {
	field := o.value.Field(name)
	return Origin{Position: o.At(field.Key.Line()), value: field.Value}
}

// Item returns the origin of a list's item.
func (o Origin) Item(index int) Origin {
	if index >= len(o.value.Elements()) {
		return Origin{Position: o.Position}
	}
	return Origin{Position: o.At(o.value.Items[index].Line()), value: o.value.Items[index]}
}

// TextLine returns the line on which a string's own first line stands, or 1 without a file.
func (o Origin) TextLine() int { return max(1, o.value.TextLine()) }

// SpecOrigin returns the origin of the spec.
func (d *Definition) SpecOrigin() Origin { return d.Origin.Field("spec") }

// IsPatchSet reports whether a document is meant to be a PatchSet, of any version.
func IsPatchSet(root *node.Node) bool {
	object := manifest.Describe(root)
	return object.Kind == v1alpha1.Kind && object.Group == v1alpha1.Group
}

// decode reads a document as it is. An unknown field is an error.
func decode(document node.Parsed) (*Definition, error) {
	origin := Origin{Position: document.Start, value: document.Root}
	if version := document.Root.Get("apiVersion").Value(); version != v1alpha1.APIVersion {
		return nil, diag.Errorf(origin.Field("apiVersion").Position, "apiVersion %s is not known", version).
			WithHint("this release reads %s", v1alpha1.APIVersion)
	}
	if err := checkFreeFields(document.Root.Get("spec"), document.Start); err != nil {
		return nil, err
	}
	text, _ := document.Root.MarshalJSON() // every node has a JSON form
	var patchSet v1alpha1.PatchSet
	unknown, err := json.UnmarshalStrict(text, &patchSet)
	if err = errors.Join(append(unknown, err)...); err == nil {
		return &Definition{PatchSet: &patchSet, Origin: origin}, nil
	}
	if problems := explain(document); len(problems) > 0 {
		return nil, problems
	}
	return nil, diag.Errorf(document.Start, "the PatchSet cannot be read: %w", err)
}

// checkFreeFields looks for a bare key in the fields that take any key, where it would not be an unknown field.
func checkFreeFields(spec *node.Node, at diag.Position) (err error) {
	spec.Any(func(value *node.Node) bool {
		for _, name := range []string{"values", "with", "default"} {
			err = cmp.Or(err, value.Get(name).CheckBareKeys(at))
		}
		return err != nil
	})
	return err
}

// With returns the values that an entry of patchesFrom gives.
func (d *Definition) With(entry int) (*node.Node, error) {
	with, err := d.SpecOrigin().Field("patchesFrom").Item(entry).Field("with").Tree(d.Spec.PatchesFrom[entry].With)
	if with != nil && !with.Is(node.Map) {
		return nil, errors.New("with is a map of names and values, as in with: {PROXY: VALUE}")
	}
	return with, err
}

// Tree returns a field of any type as it was written, if that is known, and nil if it is not given.
func (o Origin) Tree(given *apiextensionsv1.JSON) (*node.Node, error) {
	if given == nil {
		return nil, nil
	}
	if o.value != nil {
		return o.value, nil
	}
	parsed, err := node.ParseJSON(string(given.Raw), "", limit.NewUsage())
	if err != nil || len(parsed) == 0 {
		return nil, err
	}
	return parsed[0].Root, nil
}
