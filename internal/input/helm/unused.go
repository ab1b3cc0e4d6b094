package helm

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template/parse"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// unusedValues returns the given values that the chart's text cannot read. A render without them
// confirms that. If it does not, a second one tries only those that the defaults lack.
func (t *templater) unusedValues(base *rendering) []change.Path {
	if len(t.values) == 0 {
		return nil
	}
	values := objectOf(loader.MergeMaps(t.defaults, t.values))
	analysis := &readAnalysis{byName: map[string][]*scope{}, built: map[parse.Node]*object{}, whole: objects{}, texts: sets.New[string]()}
	context := analysis.addChart(t.loaded, values, values)
	for _, each := range slices.Concat(scalarsOf(t.defaults), scalarsOf(t.values)) {
		text, _ := each.value.(string)
		analysis.addText(text, context)
	}
	analysis.run()
	unread := t.unreadIn(t.values, values, nil)
	if len(unread) == 0 || t.rendersTheSameWithout(base, unread) {
		return unread
	}
	undeclared := slices.DeleteFunc(slices.Clone(unread), t.hasDefault)
	if len(undeclared) > 0 && len(undeclared) < len(unread) && t.rendersTheSameWithout(base, undeclared) {
		return undeclared
	}
	return nil
}

func objectOf(value any) *object {
	made := newObject()
	entries, _ := value.(map[string]any)
	for key, entry := range entries {
		made.entries[key] = objectOf(entry)
		made.fields[key] = sets.New(made.entries[key])
	}
	return made
}

// addChart adds a chart and its dependencies, enabled or not, and returns its context: the dot of its templates.
func (a *readAnalysis) addChart(added *chart.Chart, values, topValues *object) *object {
	context, subcharts := newObject(), newObject()
	context.fields["Values"], context.fields["Subcharts"] = sets.New(values), sets.New(subcharts)
	for _, file := range added.Templates {
		a.addTemplate(file.Name, string(file.Data), context)
	}
	for _, file := range added.Files {
		if text := string(file.Data); strings.Contains(text, ".Values") && !strings.HasSuffix(file.Name, ".md") {
			a.addTemplate(tplText, text, context)
		}
	}
	for _, path := range switchesOf(added) {
		lookUp(sets.New(values, topValues), strings.Split(path, ".")...) // tags are always at the top
	}
	for name, dependency := range dependenciesOf(added) {
		own := cmp.Or(values.entries[name], newObject())
		own.named, own.fields["global"] = true, values.fields["global"].Union(own.fields["global"])
		subcharts.fields[name] = sets.New(a.addChart(dependency, own, topValues))
	}
	return context
}

// unreadIn returns the keys of a given map that nothing reads. A map that the defaults lack counts as one.
func (t *templater) unreadIn(given map[string]any, analysed *object, within change.Path) (unread []change.Path) {
	defaults, _ := valueAt(t.defaults, within).(map[string]any)
	isNamed := func(key string) bool { return analysed.entries[key].named }
	if analysed.tested && len(defaults) == 0 && !slices.ContainsFunc(sortedKeys(given), isNamed) {
		return nil // they decide a test for emptiness
	}
	for _, key := range sortedKeys(given) {
		inner, _ := given[key].(map[string]any)
		if _, hasDefault := defaults[key]; len(inner) > 0 && (hasDefault || isNamed(key)) {
			unread = append(unread, t.unreadIn(inner, analysed.entries[key], within.Field(key))...)
		} else if !isNamed(key) {
			unread = append(unread, within.Field(key))
		}
	}
	return unread
}

func (t *templater) rendersTheSameWithout(base *rendering, paths []change.Path) bool {
	values := t.values
	for _, path := range paths {
		values = without(values, path)
	}
	other, err := t.render(values, firstSeed)
	if err != nil || t.checkSchemas(values).Failed() {
		return false
	}
	return maps.Equal(base.files, other.files) && slices.Equal(t.crds(base.chart), t.crds(other.chart))
}

func without(values map[string]any, path change.Path) map[string]any {
	rest, key := maps.Clone(values), path[0].Name
	if inner, isMap := rest[key].(map[string]any); isMap && len(path) > 1 {
		rest[key] = without(inner, path[1:])
	} else {
		delete(rest, key)
	}
	return rest
}

// warnOfUnused is for the values that the defaults lack. The others are the chart's own mistake.
func (t *templater) warnOfUnused(unused []change.Path) (problems []ValueProblem) {
	for _, path := range slices.DeleteFunc(slices.Clone(unused), t.hasDefault) {
		warning := diag.Warnf(diag.Position{}, "the value has no effect: nothing in the chart reads it")
		problems = append(problems, ValueProblem{path, warning.WithHint("%s", t.suggestKey(path))})
	}
	return problems
}

// suggestKey says which key of the defaults was probably meant.
func (t *templater) suggestKey(path change.Path) string {
	parent, name := path[:len(path)-1], path.Last().Name
	siblings, _ := valueAt(t.defaults, parent).(map[string]any)
	if meant := diag.Mistyped(name, sortedKeys(siblings)); meant != "" {
		return fmt.Sprintf("did you mean %q?", parent.Field(meant).String())
	}
	var hints, elsewhere []string
	for _, leaf := range leaves(t.defaults, nil) {
		if i := slices.Index(leaf, path.Last()); i >= 0 {
			elsewhere = append(elsewhere, leaf[:i+1].String())
		}
	}
	if len(siblings) > 0 {
		hints = append(hints, diag.Suggest(name, sortedKeys(siblings)))
	}
	if len(elsewhere) > 0 {
		hints = append(hints, "the defaults have that key at "+diag.Join(diag.ByNearness(path.String(), elsewhere)))
	}
	return cmp.Or(strings.Join(hints, "\n"), "remove it")
}
