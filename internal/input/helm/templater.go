package helm

import (
	"encoding/json"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"

	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// templater renders one chart as often as the checks need.
type templater struct {
	Request
	*prepared
	// values are the given ones, merged.
	values map[string]any
	// knownSamples has what Chart.yaml and the schemas allow in the place of a placeholder, by its path.
	knownSamples map[string][]any
	// enabled is the chart with the dependencies that the values turn on.
	enabled      *chart.Chart
	capabilities *common.Capabilities
	// quotable is more text whose words an error may show.
	quotable string
}

func newTemplater(request Request, charts *chartCache) (_ *templater, err error) {
	t := &templater{Request: request, knownSamples: map[string][]any{}}
	if t.prepared, err = charts.prepare(request.Chart); err != nil {
		return nil, diag.From(err, t.Chart.MetadataPosition())
	}
	if err := t.mergeValues(); err != nil {
		return nil, err
	}
	for _, path := range switchesOf(t.loaded) {
		t.knownSamples[path] = samplesByType["boolean"]
	}
	if t.enabled, err = t.withDependencies(t.values); err != nil {
		return nil, t.templateError(err)
	}
	err = checkDependencies(t.enabled, true)
	if err == nil {
		t.capabilities, err = t.newCapabilities()
	}
	return t, diag.From(err, t.Chart.MetadataPosition()).Err()
}

// withSubcharts yields a chart and its dependencies at any depth.
func withSubcharts(top *chart.Chart) iter.Seq[*chart.Chart] {
	return func(yield func(*chart.Chart) bool) {
		for queue := []*chart.Chart{top}; len(queue) > 0 && yield(queue[0]); {
			queue = slices.Concat(queue[1:], queue[0].Dependencies())
		}
	}
}

func checkDependencies(top *chart.Chart, atAnyDepth bool) error {
	for each := range withSubcharts(top) {
		var missing []string
		for _, wanted := range each.Metadata.Dependencies {
			if !slices.ContainsFunc(each.Dependencies(), func(have *chart.Chart) bool { return have.Name() == wanted.Name }) {
				missing = append(missing, strings.TrimSpace(wanted.Name+" "+wanted.Version))
			}
		}
		if len(missing) > 0 {
			return diag.Errorf(diag.Position{}, "the chart %s depends on what is not in its charts/: %s", each.Name(), diag.Join(missing)).
				WithHint("put it there, or give it a repository; none is fetched for a subchart in charts/ or for standard input")
		}
		if !atAnyDepth {
			break
		}
	}
	return nil
}

func (t *templater) mergeValues() error {
	for _, layer := range t.Values {
		var values map[string]any
		if err := json.Unmarshal([]byte(layer), &values); err != nil {
			return errors.New("the values have a number that Helm cannot read; put it in quotes")
		}
		t.values = loader.MergeMaps(t.values, values)
	}
	return nil
}

// withDependencies returns the chart as the values make it. Helm changes the chart in place, so it gets a copy.
func (t *templater) withDependencies(values map[string]any) (*chart.Chart, error) {
	own := copyOf(t.loaded)
	return own, chartutil.ProcessDependencies(own, values)
}

func copyOf(original *chart.Chart) *chart.Chart {
	own, metadata := *original, *original.Metadata
	own.Metadata, metadata.Dependencies = &metadata, slices.Clone(metadata.Dependencies)
	for i, dependency := range metadata.Dependencies {
		metadata.Dependencies[i] = new(*dependency)
	}
	own.SetDependencies()
	for _, dependency := range original.Dependencies() {
		own.AddDependency(copyOf(dependency))
	}
	return &own
}

// rendering is one run of the templates.
type rendering struct {
	*trace
	chart *chart.Chart
	// files has the text of each template, by Helm's name for it.
	files map[string]string
}

func (t *templater) render(values map[string]any, seed seed) (*rendering, error) {
	return t.renderAs(values, seed, 1, nil)
}

// renderAs renders a revision of the release, with some functions replaced. Any but the first is an upgrade.
func (t *templater) renderAs(values map[string]any, seed seed, revision int, replaced template.FuncMap) (*rendering, error) {
	own, err := t.withDependencies(values)
	if err != nil {
		return nil, err
	}
	release := common.ReleaseOptions{Name: t.Release.Name, Namespace: t.Release.Namespace, Revision: revision, IsInstall: revision == 1, IsUpgrade: revision > 1}
	const skipSchemas = true // checkSchemas does that, since Helm would fetch what they refer to
	data, err := commonutil.ToRenderValuesWithSchemaValidation(own, values, release, t.capabilities, skipSchemas)
	if err != nil {
		return nil, err
	}
	made := &rendering{trace: newTrace(), chart: own}
	functions := made.functions(seed)
	maps.Copy(functions, replaced)
	made.files, err = engine.Engine{CustomTemplateFuncs: functions}.Render(own, data)
	maps.DeleteFunc(made.files, func(name, _ string) bool { return isNotes(name) })
	return made, err
}

// isNotes is true for a template that runs, but gives no objects.
func isNotes(name string) bool { return strings.HasSuffix(name, "NOTES.txt") }

func (r *rendering) size() (total int64) {
	for _, text := range r.files {
		total += int64(len(text))
	}
	return total
}
