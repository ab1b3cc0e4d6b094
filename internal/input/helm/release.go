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
	// SecretTexts are those of the unknown values that the chart's own text does not show, and what the chart made of them.
	// SecretLines are the lines of keys and values that depend on them.
	SecretTexts, SecretLines []string
	Questions                Questions
}

// Run is the documents of an install or an upgrade.
type Run struct {
	// Varied are those for other random and unknown values, if there are any.
	Documents, Varied []manifest.File
	// Renamed are the documents that the next upgrade gives another name, and Optional those that an unknown value can turn off.
	Renamed, Optional []manifest.File
}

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
	// secrets are the unknown values to hide. secretParts has, for each line of the output that depends on one, the part that does.
	secrets     []string
	secretParts map[string]string
	// asked has the questions of the install, and the answers of the upgrade too.
	asked Questions
}

var readsRevision = regexp.MustCompile(`\.(IsInstall|IsUpgrade|Revision)\b`)

func (r ReleaseRequest) run(charts *chartCache, usage *limit.Usage) (result ReleaseResult, err error) {
	t := &releaseTemplater{request: r, lenient: r.HasUnknownValues, secretParts: map[string]string{}}
	if t.templater, err = newTemplater(r.Request, charts); err != nil {
		return result, err
	}
	if !r.HasUnknownValues {
		if problems := t.checkSchemas(t.values); problems.Failed() {
			return result, problems.Only(diag.Error)
		}
	}
	t.quotable = fmt.Sprint(r.PostRenderers, " postRenderers noGrp noVer noNs") // kustomize's words for what an object's ID lacks
	result.ChartName, result.Version, result.CRDs = t.loaded.Name(), t.loaded.Metadata.Version, t.crds(t.enabled)
	t.secrets = t.secretValues()
	t.variedValues = t.varyValues()
	const firstUpgrade, laterUpgrade = 2, 37
	result.Install, err = t.runOf(1, 1)
	if result.Upgrade = result.Install; err == nil && slices.ContainsFunc(t.texts(), readsRevision.MatchString) {
		result.Upgrade, err = t.runOf(firstUpgrade, laterUpgrade)
	}
	result.Questions, result.SecretLines = t.asked, slices.Sorted(maps.Keys(t.secretParts))
	result.SecretTexts = slices.Concat(t.secrets, slices.Sorted(maps.Values(t.secretParts)))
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
	t.traceSecrets(run.Documents, revision)
	if revision == 1 {
		t.asked = t.questions(rendered)
	} else {
		maps.Copy(t.asked.Answers, rendered.answers)
	}
	if rendered.usedRandom || t.lenient || t.variedValues != nil || t.request.VersionVaries || revision != variedRevision {
		run.Varied = t.varied(variedRevision)
	}
	// A name that varies only with an unknown value stays from one upgrade to the next.
	if run.Varied != nil && len(missingIn(run.Varied, run.Documents)) > 0 {
		if next, err := t.documentsWith(t.values, secondSeed, variedRevision, t.demands(firstSeed)); err == nil {
			run.Renamed = missingIn(next, run.Documents)
		}
	}
	run.Optional = t.optional(run.Documents, revision)
	return run, nil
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
