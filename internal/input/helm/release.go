package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
)

const releaseTask child.Task[ReleaseRequest, ReleaseResult] = "patchset-helm-release"

// ReleaseRequest is all that the objects of a Flux HelmRelease depend on.
type ReleaseRequest struct {
	Request
	// Label names the HelmRelease in the positions of its objects.
	Label         string
	PostRenderers []kustomize.PostRenderer
	Strategy      string
	// HasUnknownValues is true if helm-controller will get more values, so that the chart's demands are not ours to check.
	HasUnknownValues bool
	// UnknownValues are the values that came from Secrets, or that stand in for one that could not be read.
	UnknownValues []string
	// VersionVaries is true if Flux adds build metadata to the chart's version.
	VersionVaries bool
}

// Key is the same for two requests that give the same result.
func (r ReleaseRequest) Key() string {
	rest := fmt.Appendf(nil, "%q %q %q %t %q %t", r.Label, r.PostRenderers, r.Strategy, r.HasUnknownValues, r.UnknownValues, r.VersionVaries)
	return fmt.Sprintf("%s %x", r.Request.Key(), sha256.Sum256(rest))
}

// ReleaseResult is what the post-renderer after the release's own would be given.
type ReleaseResult struct {
	Install, Upgrade   Run
	CRDs               []manifest.File
	ChartName, Version string
	// SecretTexts are those of the unknown values that the chart's own text does not show.
	SecretTexts []string
	Questions   Questions
}

// Run is the documents of an install or an upgrade. Varied are those for other random and unknown values, if there are any.
type Run struct{ Documents, Varied []manifest.File }

// TemplateRelease runs a release's chart and post-renderers as helm-controller would.
func TemplateRelease(ctx context.Context, request ReleaseRequest, call child.Call) (ReleaseResult, error) {
	ctx, cancel := withTimeLimit(ctx)
	defer cancel()
	call.Subject, call.MostBytes = "templating the chart "+request.Chart.Name, limit.ChartMemory
	return releaseTask.Ask(ctx, call, request)
}

// releaseTemplater is the work of the child process.
type releaseTemplater struct {
	*templater
	request ReleaseRequest
	// lenient is true if required and fail are left to helm-controller.
	lenient bool
	// sampled are the values whose placeholders were replaced by samples, since the templates fail on them.
	sampled []scalar
	// variedValues are the values with every unknown one changed.
	variedValues map[string]any
	// asked has the questions of the install, and the answers of the upgrade too.
	asked Questions
}

var readsRevision = regexp.MustCompile(`\.(IsInstall|IsUpgrade|Revision)\b`)

func (r ReleaseRequest) run(charts *chartCache, usage *limit.Usage) (result ReleaseResult, err error) {
	t := &releaseTemplater{request: r, lenient: r.HasUnknownValues}
	if t.templater, err = newTemplater(r.Request, charts); err != nil {
		return result, err
	}
	if !r.HasUnknownValues {
		if problems := t.checkSchemas(t.values); problems.Failed() {
			return result, problems.Only(diag.Error)
		}
	}
	result.ChartName, result.Version, result.CRDs = t.loaded.Name(), t.loaded.Metadata.Version, t.crds(t.enabled)
	t.variedValues, result.SecretTexts = t.varyValues()
	const firstUpgrade, laterUpgrade = 2, 37
	result.Install, err = t.runOf(1, 1)
	if result.Upgrade = result.Install; err == nil && slices.ContainsFunc(t.texts(), readsRevision.MatchString) {
		result.Upgrade, err = t.runOf(firstUpgrade, laterUpgrade)
	}
	result.Questions = t.asked
	for _, document := range slices.Concat(result.Upgrade.Documents, result.CRDs) {
		err = cmp.Or(err, usage.Growth.Spend(int64(len(document.Data))))
	}
	return result, err
}

func (t *releaseTemplater) runOf(revision, variedRevision int) (run Run, err error) {
	rendered, err := t.renderAs(t.values, firstSeed, revision, t.demands(firstSeed))
	if err != nil && !t.lenient && rendered != nil && len(rendered.lookups) > 0 {
		t.lenient = true // what lookup would find is unknown too: some charts refuse an upgrade without it
		rendered, err = t.renderAs(t.values, firstSeed, revision, t.demands(firstSeed))
	}
	if err != nil && t.sampled == nil && t.samplePlaceholders() {
		rendered, err = t.renderAs(t.values, firstSeed, revision, t.demands(firstSeed))
	}
	if err == nil {
		run.Documents, err = t.postRendered(rendered.files)
	}
	if err != nil {
		return run, t.templateError(err)
	}
	if revision == 1 {
		t.asked = t.questions(rendered)
	} else {
		maps.Copy(t.asked.Answers, rendered.answers)
	}
	if rendered.usedRandom || t.lenient || t.variedValues != nil || t.request.VersionVaries || revision != variedRevision {
		run.Varied = t.varied(variedRevision)
	}
	return run, nil
}

// samplePlaceholders reports whether any placeholder needed a sample, as one does that a template compares with a number.
func (t *releaseTemplater) samplePlaceholders() bool {
	var round int
	if t.sampled, round = t.placeholdersThatFail(t.demands(firstSeed)); t.sampled == nil {
		return false
	}
	t.values, _ = t.fillIn(t.sampled, round)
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
