package load

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/variables"
	"github.com/patchset-dev/patchset/internal/input/helm"
)

// values returns the layers of a chart's values, of which a later one wins.
func (r *reading) values(use *chartUse, chart *helm.Chart) (layers []node.Parsed, problems diag.List) {
	add := func(file parsedFile, err error, at diag.Position) {
		for _, tree := range file.trees {
			layers = append(layers, tree.AsValues())
		}
		problems = slices.Concat(problems, file.problems, diag.From(err, at))
	}
	for i, name := range use.spec.ValuesFiles {
		file, err := r.valuesInside(chart, name)
		add(file, err, use.origin.Field("valuesFiles").Item(i).Position)
	}
	for i, from := range use.valuesFrom {
		file, err := r.valuesAt(from)
		add(file, err, use.origin.Field("valuesFrom").Item(i).Position)
	}
	origin := use.origin.Field("values")
	if inline, err := origin.Tree(use.spec.Values); inline != nil || err != nil {
		add(parsedFile{trees: []node.Parsed{{Root: inline, Start: origin.Position}}}, errors.Join(err, checkScalars(inline, origin.Position, nil, checkBoolean).Err()), origin.Position)
	}
	problems = append(problems, r.checkVariables(use)...)
	for _, layer := range layers {
		switch {
		case !layer.Root.Is(node.Map) && !layer.Root.Absent():
			problems = append(problems, diag.Errorf(layer.Start, "a chart's values are a map, and this is %s", layer.Root.Kind))
		case layer.Root.Get("sops", "mac").IsEncrypted():
			problems = append(problems, diag.Errorf(layer.Start, "these values are encrypted with SOPS, and the chart would be given the ciphertext").
				WithHint("keep an encrypted Secret under resources, and name it in the chart's values"))
		}
		problems = append(problems, checkScalars(layer.Root, layer.Start, nil, checkRounding)...)
	}
	return layers, problems
}

// checkVariables refuses a variable in helm.values: the chart would run first, and see only the placeholder.
func (r *reading) checkVariables(use *chartUse) (problems diag.List) {
	origin := use.origin.Field("values")
	values, _ := origin.Tree(use.spec.Values) // values has reported the error
	given := cmp.Or(r.Definition.Spec.Variables, &v1alpha1.Variables{})
	values.Rewrite(func(scalar *node.Node, _ bool) *node.Node {
		for _, name := range variables.NamesIn(scalar.Text) {
			_, isGiven := given.Values[name]
			_, isSet := r.Set[name]
			if (isGiven || isSet) && !r.Definition.Parameters.Declares(name) && !slices.Contains(given.Keep, name) {
				problems = append(problems, diag.Errorf(origin.At(scalar.Line()), "helm.values has ${%s}, and variables are filled in only after the chart has run", name).
					WithHint("declare it under parameters instead: parameters: [{name: %s}]", name))
			}
		}
		return scalar
	})
	return problems
}

// checkRounding refuses an integer, such as a long ID, that a float cannot hold. To Helm each number is one.
func checkRounding(value *node.Node, at diag.Position) diag.List {
	number, err := strconv.ParseFloat(value.Value(), 64)
	if !value.IsInteger() || err != nil || strconv.FormatFloat(number, 'f', 0, 64) == value.Value() {
		return nil
	}
	return diag.List{diag.Errorf(at, "this number has too many digits for Helm, which would round it").WithHint("put quotes around it")}
}

// checkBoolean refuses yes, no, on, off, y and n without quotes in a field of a PatchSet that has no schema. They
// are booleans to Helm and kubectl, and strings to Flux, so the result would depend on what applies the PatchSet.
func checkBoolean(value *node.Node, at diag.Position) diag.List {
	if !value.IsBoolWord() {
		return nil
	}
	return diag.List{diag.Errorf(at, "%s without quotes is a boolean to Helm and kubectl, and a string to Flux", value.Text).
		WithHint("write %s, or %q", value.Value(), value.Text)}
}

// checkScalars runs a check on each scalar of a value, and gives its problems their lines and paths.
func checkScalars(value *node.Node, at diag.Position, path change.Path, check func(*node.Node, diag.Position) diag.List) (problems diag.List) {
	if value.IsScalar() {
		problems = check(value, at.At(value.Line()))
		for i := range problems {
			problems[i].Field = path.String()
		}
	}
	for _, field := range value.Entries() {
		problems = append(problems, checkScalars(field.Value, at, path.Field(field.Name), check)...)
	}
	for i, item := range value.Elements() {
		problems = append(problems, checkScalars(item, at, path.Item(strconv.Itoa(i)), check)...)
	}
	return problems
}

// respelledVersions returns each tag or version of the first layer that is not what it seems,
// as 1.10 is the number 1.1, unless a later layer has its own.
func respelledVersions(layers []node.Parsed, values *node.Node, within change.Path) (paths []change.Path) {
	for _, field := range values.Entries() {
		at, name := within.Field(field.Name), strings.ToLower(field.Name)
		paths = append(paths, respelledVersions(layers, field.Value, at)...)
		isVersion := strings.HasSuffix(name, "tag") || strings.HasSuffix(name, "version")
		overrides := func(later node.Parsed) bool { return fieldAt(later, at).Value != nil }
		if isVersion && isRespelled(field.Value) && !slices.ContainsFunc(layers[1:], overrides) {
			paths = append(paths, at)
		}
	}
	for i, item := range values.Elements() {
		paths = append(paths, respelledVersions(layers, item, within.Item(strconv.Itoa(i)))...)
	}
	return paths
}

// isRespelled is true for a number that a template prints otherwise. To Helm each is a float.
func isRespelled(value *node.Node) bool {
	number, err := strconv.ParseFloat(value.Value(), 64)
	return value.Is(node.Number) && err == nil && fmt.Sprint(number) != value.Text
}

func (r *reading) valuesInside(chart *helm.Chart, name string) (parsedFile, error) {
	var others []string
	for _, file := range chart.Files {
		if file.Name == path.Clean(name) {
			trees, problems := manifest.Trees(manifest.File{Name: path.Join(chart.Name, file.Name), Data: file.Data}, r.job.Usage)
			return parsedFile{trees, problems}, nil
		}
		if manifest.IsManifestName(file.Name) && !strings.HasPrefix(file.Name, "templates/") && file.Name != helm.MetadataFile {
			others = append(others, file.Name)
		}
	}
	return parsedFile{}, diag.Errorf(diag.Position{}, "the chart %s has no file %s", chart.Name, name).
		WithHint("%s\na file outside the chart, or one that its .helmignore leaves out, goes under valuesFrom", diag.Suggest(name, others))
}

func (r *reading) valuesAt(from located) (parsedFile, error) {
	if from.err != nil {
		return parsedFile{}, from.err
	}
	file, err := r.onlyFile(from.root, "an entry of valuesFrom")
	if err != nil {
		return parsedFile{}, err
	}
	return r.parsed(file).chargedTo(r, file.Entry)
}

// whereGiven returns the line of the last layer that has a value.
func whereGiven(layers []node.Parsed, value change.Path) diag.Position {
	for _, layer := range slices.Backward(layers) {
		field := fieldAt(layer, value)
		if field.Value != nil && layer.Start.File != "" {
			return layer.Start.At(field.Key.Line())
		} else if field.Value != nil {
			break
		}
	}
	return diag.Position{}
}

func fieldAt(layer node.Parsed, value change.Path) node.Field {
	field := node.Field{Value: layer.Root}
	for _, step := range value {
		if step.IsItem {
			break // a later layer replaces the whole list
		}
		field = field.Value.Field(step.Name)
	}
	return field
}
