package helm

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/release"
)

// samplePlaceholders reports whether any placeholder needed a sample, as one does that a template compares with a number.
func (t *releaseTemplater) samplePlaceholders() bool {
	var round int
	if t.sampled, round = t.placeholdersThatFail(t.demands(firstSeed)); t.sampled == nil {
		return false
	}
	t.values = t.withSamples(t.sampled, round)
	t.variedValues, _ = t.varyValues()
	return true
}

// varied returns nil if the chart refuses the changed values. The tests in the post-renderer then catch what differs.
func (t *releaseTemplater) varied(revision int) []manifest.File {
	if metadata := t.loaded.Metadata; t.request.VersionVaries {
		defer func(version string) { metadata.Version = version }(metadata.Version)
		plain, _, _ := strings.Cut(metadata.Version, "+")
		metadata.Version = plain + "+0123456789ab"
	}
	values := t.values
	if t.variedValues != nil {
		values = t.variedValues
	}
	rendered, err := t.renderAs(values, secondSeed, revision, t.demands(secondSeed))
	if err != nil {
		return nil
	}
	documents, _ := t.postRendered(rendered.files)
	return documents
}

// demands returns replacements for required and fail that let the render go on, if they are left to helm-controller.
func (t *releaseTemplater) demands(seed seed) template.FuncMap {
	if !t.lenient {
		return nil
	}
	return template.FuncMap{
		"fail": func(string) string { return "" },
		"required": func(_ string, value any) any {
			if value == nil || value == "" {
				return [...]string{firstSeed: UnknownValue, secondSeed: rotated(UnknownValue)}[seed]
			}
			return value
		},
	}
}

// UnknownValue stands in for a value that only helm-controller can read.
const UnknownValue = "unknown-to-patchset"

var placeholderName = regexp.MustCompile(`\$\{[^}]*\}`)

// varyValues returns the values with each secret, placeholder and sample changed, or nil if there is none. A value that the chart's
// own text has, such as the name of a mode, is no secret, and changing it would change the objects' structure.
func (t *releaseTemplater) varyValues() (varied map[string]any, secrets []string) {
	var public string
	if len(t.request.UnknownValues) > 0 {
		public = t.publicText()
	}
	secrets = slices.DeleteFunc(slices.Clone(t.request.UnknownValues), func(text string) bool { return strings.Contains(public, text) })
	unknown := slices.DeleteFunc(scalarsOf(t.values), func(each scalar) bool {
		text := fmt.Sprint(each.value)
		return !slices.Contains(secrets, text) && !strings.Contains(text, "${") && !each.isAmong(t.sampled)
	})
	if len(unknown) == 0 {
		return nil, secrets
	}
	return t.valuesWith(unknown, func(each scalar) any {
		text := fmt.Sprint(each.value)
		number, isNumber := each.value.(float64)
		flag, isBoolean := each.value.(bool)
		switch {
		case isNumber:
			return number + 1
		case isBoolean && each.isAmong(t.sampled):
			return !flag
		case slices.Contains(secrets, text) || each.isAmong(t.sampled):
			return rotated(text)
		}
		return placeholderName.ReplaceAllStringFunc(text, rotated)
	}), secrets
}

// rotated returns a text of the same shape, with every letter and digit replaced by the next.
func rotated(text string) string {
	return strings.Map(func(r rune) rune {
		for _, alphabet := range []string{digits, letters[:26], letters[26:]} {
			if i := strings.IndexRune(alphabet, r); i >= 0 {
				return rune(alphabet[(i+1)%len(alphabet)])
			}
		}
		return r
	}, text)
}

// postRendered returns the documents, hooks included, after the release's own post-renderers.
func (t *releaseTemplater) postRendered(files map[string]string) ([]manifest.File, error) {
	known, plain, err := releaseutil.SortManifests(files, nil, releaseutil.InstallOrder)
	if err != nil {
		return nil, err
	}
	document := func(name, text string) manifest.File {
		return manifest.File{Name: t.Chart.nameOf(name) + " (in " + t.request.Label + ")", Data: text}
	}
	var others, hooks []manifest.File
	for _, each := range plain {
		others = append(others, document(each.Name, each.Content))
	}
	for _, each := range slices.Concat(known, skippedHooks(files)) {
		hooks = append(hooks, document(each.Path, each.Manifest))
	}
	if t.request.Strategy == release.Combined {
		others, hooks = append(others, hooks...), nil
	}
	for i, renderer := range t.request.PostRenderers {
		others, err = renderer.Run(others)
		if err == nil && t.request.Strategy == release.Separate {
			hooks, err = renderer.Run(hooks)
		}
		if err != nil {
			return nil, fmt.Errorf("postRenderers[%d]: %w", i, err)
		}
	}
	return append(others, hooks...), nil
}

// WithDefaults returns the chart with the merged files in place of its values.yaml, as source-controller builds it for valuesFiles.
func (c *Chart) WithDefaults(files []manifest.File) (*Chart, error) {
	merged := map[string]any{}
	for _, file := range files {
		text, textErr := file.Text()
		values, err := loader.LoadValues(strings.NewReader(text))
		if err := cmp.Or(textErr, err); err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		merged = loader.MergeMaps(merged, values)
	}
	text, err := yaml.Marshal(merged)
	if err != nil {
		return nil, err
	}
	const name = "values.yaml"
	others := slices.DeleteFunc(slices.Clone(c.Files), func(file manifest.File) bool { return path.Clean(file.Name) == name })
	return newChart(c.Name, append(others, manifest.File{Name: name, Data: string(text)}))
}
