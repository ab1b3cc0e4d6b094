package helm

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
)

// checkSchemas validates values against each values.schema.json. Helm's own check would fetch what a schema
// refers to, and quotes the values that it refuses.
func (t *templater) checkSchemas(given map[string]any) diag.List {
	values, err := commonutil.CoalesceValues(t.enabled, given)
	if err != nil {
		return diag.From(t.templateError(err), diag.Position{})
	}
	return t.checkChartValues(t.enabled, values, nil)
}

func (t *templater) checkChartValues(of *chart.Chart, values map[string]any, within change.Path) diag.List {
	var problems diag.List
	if of.Schema != nil {
		problems = t.checkSchema(of.Schema, values, within, diag.Position{File: t.Chart.nameOf(of.ChartFullPath() + "/values.schema.json")})
	}
	for _, dependency := range of.Dependencies() {
		if own, isMap := values[dependency.Name()].(map[string]any); isMap {
			problems = append(problems, t.checkChartValues(dependency, own, within.Field(dependency.Name()))...)
		}
	}
	return problems
}

func (t *templater) checkSchema(text []byte, values map[string]any, within change.Path, at diag.Position) diag.List {
	compiled := t.schemas[string(text)]
	if compiled == nil {
		var err error
		if compiled, err = compileSchema(text); err != nil {
			return diag.List{diag.Errorf(at, "the schema cannot be read: %s", strings.Join(strings.Fields(err.Error()), " "))}
		}
		t.schemas[string(text)] = compiled
	}
	var problems diag.List
	if failure, failed := errors.AsType[*jsonschema.ValidationError](compiled.Validate(values)); failed {
		problems = t.violations(failure, within, at)
		slices.SortFunc(problems, func(a, b diag.Diagnostic) int { return strings.Compare(a.Error(), b.Error()) })
	}
	if len(compiled.remoteRefs) > 0 {
		problems = append(problems, diag.Notef(at, "a remote $ref is never fetched, so the values that it describes are not checked: %s", diag.Join(compiled.remoteRefs)))
	}
	return problems
}

// valuesSchema is a compiled values.schema.json.
type valuesSchema struct {
	*jsonschema.Schema
	remoteRefs []string
}

func compileSchema(text []byte) (*valuesSchema, error) {
	const address = "file:///values.schema.json"
	compiler, remote := jsonschema.NewCompiler(), &permissiveLoader{schema: text}
	compiler.UseLoader(remote)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err == nil {
		err = compiler.AddResource(address, document)
	}
	if err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(address)
	slices.Sort(remote.asked)
	return &valuesSchema{compiled, remote.asked}, err
}

func (t *templater) violations(failure *jsonschema.ValidationError, within change.Path, at diag.Position) diag.List {
	var problems diag.List
	switch failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			problems = append(problems, t.violations(cause, within, at)...)
		}
		return problems
	}
	given := t.givenAt(within, failure.InstanceLocation)
	if samples := allowedSamples(failure.ErrorKind); len(samples) > 0 && t.isOnePlaceholder(given.value) {
		t.knownSamples[given.path.String()] = samples // checkPlaceholders tries them
		return nil
	}
	switch failure.ErrorKind.(type) {
	case *kind.Pattern, *kind.Format, *kind.MinLength, *kind.MaxLength:
		if t.placeholdersIn(given.value) != nil {
			return nil
		}
	}
	problem := diag.Errorf(at, "the values do not meet the chart's schema: %s", requirement(failure.ErrorKind))
	for _, cause := range failure.Causes {
		choices := t.violations(cause, within, diag.Position{})
		if len(choices) == 0 {
			return nil // this alternative fails only for a placeholder
		}
		problem.Hint += choices.Error() + "\n"
	}
	problem.Field = given.path.String()
	return diag.List{problem}
}

// givenAt returns the given value at a location in a chart's values. It is nil where a default applies.
func (t *templater) givenAt(within change.Path, location []string) scalar {
	found := scalar{within, valueAt(t.values, within)}
	for _, name := range location {
		items, _ := found.value.([]any)
		if index, err := strconv.Atoi(name); err == nil && index >= 0 && index < len(items) {
			found = scalar{found.path.Item(name), items[index]}
		} else {
			found = scalar{found.path.Field(name), valueAt(found.value, change.Path{{Name: name}})}
		}
	}
	return found
}

// allowedSamples returns values that meet a type or an enum. An empty one is left out, since a chart may test for that.
func allowedSamples(unmet jsonschema.ErrorKind) (samples []any) {
	switch unmet := unmet.(type) {
	case *kind.Type:
		for _, name := range unmet.Want {
			samples = append(samples, samplesByType[name]...)
		}
	case *kind.Enum:
		for _, allowed := range unmet.Want {
			if text, _ := allowed.(string); text != "" {
				samples = append(samples, text)
			}
		}
	}
	return samples
}

// requirement says what the schema wants, and never what it got.
func requirement(unmet jsonschema.ErrorKind) string {
	switch unmet := unmet.(type) {
	case *kind.AdditionalProperties:
		slices.Sort(unmet.Properties)
		return "it allows no " + diag.Join(unmet.Properties)
	case *kind.Type, *kind.Required, *kind.DependentRequired, *kind.Enum, *kind.Const, *kind.MinItems, *kind.MaxItems, *kind.FalseSchema:
		return unmet.LocalizedString(message.NewPrinter(language.English))
	}
	keyword := cmp.Or(strings.Join(unmet.KeywordPath(), "."), "not")
	switch want := reflect.Indirect(reflect.ValueOf(unmet)).FieldByName("Want"); {
	case !want.IsValid():
		return keyword + " does not hold"
	case want.Kind() == reflect.Pointer:
		return keyword + " is " + strings.TrimSuffix(fmt.Sprint(want), "/1") // a bound is a fraction
	default:
		return fmt.Sprint(keyword, " is ", want)
	}
}

// permissiveLoader answers for each remote document with one that allows anything, at every place that is referred to.
type permissiveLoader struct {
	schema []byte
	asked  []string
}

func (l *permissiveLoader) Load(address string) (any, error) {
	l.asked = append(l.asked, download.Redact(address))
	document, anchors := map[string]any{}, map[string]any{}
	for _, found := range regexp.MustCompile(`"\$ref"\s*:\s*"[^"#]+#([^"]+)"`).FindAllSubmatch(l.schema, -1) {
		fragment, _ := url.PathUnescape(string(found[1])) // the compiler reports a bad one
		pointer, isPointer := strings.CutPrefix(fragment, "/")
		if !isPointer {
			anchors[fragment] = map[string]any{"$anchor": fragment}
			continue
		}
		place := map[string]any{}
		for _, name := range slices.Backward(strings.Split(pointer, "/")) {
			place = map[string]any{strings.NewReplacer("~1", "/", "~0", "~").Replace(name): place}
		}
		document = loader.MergeMaps(document, place)
	}
	return loader.MergeMaps(document, map[string]any{"$defs": anchors}), nil
}
