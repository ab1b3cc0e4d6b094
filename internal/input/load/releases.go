package load

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/helm"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// ChartResolver returns the chart of a HelmRelease. It is called concurrently.
type ChartResolver func(ctx context.Context, of *release.Release) (ChartSource, error)

// ChartSource is where a release's chart is.
type ChartSource struct {
	Source
	// Kind is that of the Flux source which has the chart, behind any HelmChart.
	Kind string
	// ValuesFiles replace the chart's defaults, unless the source has done that.
	ValuesFiles []tree.Entry
}

// Releases templates the HelmReleases of a loaded job, and later tries their post-renderers.
type Releases struct {
	*reading
	// slots bounds the child processes, which share the render's memory.
	slots chan struct{}
	// own has the children of one phase, unless the request has a pool.
	own child.Pool
}

// NewReleases returns the loader for the job that a request gave.
func NewReleases(ctx context.Context, request Request, job *render.Job) *Releases {
	request.Cache = cmp.Or(request.Cache, NewCache(0))
	children := runtime.GOMAXPROCS(0)
	if request.Memory != nil {
		const enoughForALargeChart = 192 * limit.MiB // each gets only its share of the memory
		children = max(1, min(children, int(request.Memory.Bytes/enoughForALargeChart)))
	}
	// Helm will see only what the cluster serves, so schemas count only until one answers.
	l := &loader{Request: request, job: job, allCharts: job.Capabilities, standIns: slices.Concat(job.Schemas, job.ClusterStandIns)}
	return &Releases{reading: l.reading(ctx), slots: make(chan struct{}, children)}
}

// Template adds the releases' objects to the job, or else their problems.
func (r *Releases) Template(ctx context.Context, releases []*release.Release, problems diag.List) {
	defer r.own.Close()
	type outcome struct {
		templated *release.Templated
		problems  diag.List
		run       plan.ChartRun
	}
	for _, each := range parallel.Map(releases, func(of *release.Release) outcome {
		var run plan.ChartRun
		templated, notes, err := r.templateOne(ctx, of, &run)
		return outcome{templated, append(notes, about(of, err)...), run}
	}) {
		if each.run.Release != "" {
			r.job.Charts = append(r.job.Charts, each.run)
		}
		if problems = append(problems, each.problems...); each.templated != nil {
			r.job.Releases = append(r.job.Releases, each.templated)
		}
	}
	r.job.Problems, r.job.ReleasesUnread = append(r.job.Problems, problems...), problems.Failed()
}

// about names the release in each problem.
func about(of *release.Release, err error) diag.List {
	problems := diag.From(err, of.Start)
	for i, problem := range problems {
		if problem.Object != "" && problem.Object != of.String() {
			problems[i].Message = problem.Object + ": " + problem.Message
		}
		problems[i].Object = of.String()
	}
	return problems
}

func (r *Releases) templateOne(ctx context.Context, of *release.Release, run *plan.ChartRun) (*release.Templated, diag.List, error) {
	source, err := r.ResolveChart(ctx, of)
	if err != nil {
		return nil, nil, cmp.Or(of.CheckSource(), err) // a directory may stand in for a source that has a placeholder
	}
	request, err := r.requestFor(ctx, of, source)
	if err == nil {
		target := chartTarget{release: of.String(), isHelmRelease: true, stated: plan.CapabilitiesOf(r.Definition.Spec.Helm), isRemote: !of.Spec.Get("kubeConfig").Absent()}
		*run, err = r.aim(ctx, &request.Release, target)
	}
	if err != nil {
		return nil, nil, err
	}
	scanned, err := produceByKey(r.reading, "release "+request.Key(), request.Chart.Name, func(usage *limit.Usage) (*scannedRelease, error) {
		call, done := r.call(usage)
		defer done()
		result, err := helm.TemplateRelease(ctx, request, call)
		if err != nil {
			return nil, withUnknownValuesHint(err, request)
		}
		return scanRelease(result, usage)
	}).chargedTo(r.reading, source.Root)
	if err != nil {
		return nil, nil, err
	}
	templated, err := scanned.parse(r.job.Usage)
	if err != nil {
		return nil, nil, err
	}
	templated.Release, templated.ChartSourceKind, templated.HasUnknownValues = of, source.Kind, request.HasUnknownValues
	questions := scanned.result.Questions
	run.APIVersions, run.ReadsAllAPIs = questions.Answers, questions.ReadsAll
	return templated, slices.Concat(source.Notes, about(of, unstatedAPIs(questions, diag.Note, of.Start))), nil
}

func (r *Releases) call(usage *limit.Usage) (call child.Call, done func()) {
	r.slots <- struct{}{}
	return child.Call{Usage: usage, Sharers: cap(r.slots), Pool: cmp.Or(r.Children, &r.own)}, func() { <-r.slots }
}

func withUnknownValuesHint(err error, request helm.ReleaseRequest) error {
	problem, isLocated := errors.AsType[diag.Diagnostic](err)
	if !isLocated || !request.HasUnknownValues || problem.Hint != "" {
		return err
	}
	return problem.WithHint("some of the release's values cannot be read here; if that is the cause, state them in its values, or exclude it in helmReleases")
}

func (r *Releases) requestFor(ctx context.Context, of *release.Release, source ChartSource) (request helm.ReleaseRequest, err error) {
	request = helm.ReleaseRequest{Label: of.String(), Strategy: of.Strategy()}
	template := of.ChartTemplate()
	request.VersionVaries = template == nil || template.Get("reconcileStrategy").Value() == "Revision" || len(template.Get("valuesFiles").Elements()) > 0
	for _, renderer := range of.Spec.Get("postRenderers").Elements() {
		text, _ := renderer.MarshalJSON() // every node has a JSON form
		request.PostRenderers = append(request.PostRenderers, kustomize.PostRenderer(text))
	}
	if request.Release, err = plan.CompileHelmRelease(of); err != nil {
		return request, err
	}
	if request.Chart, err = r.readChart(ctx, source.Root, true); err != nil {
		return request, err
	}
	if len(source.ValuesFiles) > 0 {
		files := make([]manifest.File, len(source.ValuesFiles))
		for i := 0; i < len(files) && err == nil; i++ {
			files[i], err = source.ValuesFiles[i].Read(r.job.Usage)
		}
		if err == nil {
			request.Chart, err = request.Chart.WithDefaults(files)
		}
	}
	if err == nil {
		err = addValues(ctx, &request, of, r.job.Usage)
	}
	return request, err
}

// scannedRelease is what a release gave. Renders share it.
type scannedRelease struct {
	result helm.ReleaseResult
	// scans has each distinct document once.
	scans map[manifest.File]*manifest.Scan
}

func scanRelease(result helm.ReleaseResult, usage *limit.Usage) (_ *scannedRelease, err error) {
	scanned := &scannedRelease{result: result, scans: map[manifest.File]*manifest.Scan{}}
	for _, file := range slices.Concat(result.CRDs, result.Upgrade.Documents, result.Upgrade.Varied, result.Install.Documents, result.Install.Varied) {
		if scanned.scans[file] == nil && err == nil {
			scanned.scans[file], err = manifest.NewScan(file, usage)
		}
	}
	return scanned, err
}

func (s *scannedRelease) parse(usage *limit.Usage) (*release.Templated, error) {
	var problems diag.List
	parsed := map[manifest.File][]*manifest.Object{}
	objectsOf := func(files []manifest.File) (objects []*manifest.Object) {
		for _, file := range files {
			if _, known := parsed[file]; !known {
				parsed[file] = nil
				for _, document := range manifest.Parse([]*manifest.Scan{s.scans[file]}, usage) {
					parsed[file], problems = append(parsed[file], document.Objects...), append(problems, document.Problems.Only(diag.Error)...)
				}
			}
			objects = append(objects, parsed[file]...)
		}
		return objects
	}
	runOf := func(run helm.Run) release.Run {
		return release.Run{Objects: objectsOf(run.Documents), Renamed: objectsOf(run.Renamed), Optional: objectsOf(run.Optional)}
	}
	templated := &release.Templated{
		Install: runOf(s.result.Install), Upgrade: runOf(s.result.Upgrade), CRDs: objectsOf(s.result.CRDs),
		ChartName: s.result.ChartName, Version: s.result.Version, SecretTexts: s.result.SecretTexts, SecretLines: s.result.SecretLines,
	}
	err := change.NewSecrets(templated.SecretTexts).HideIn(problems).Err() // those of the varied runs are ours, and not the user's
	templated.Install.Varied, templated.Upgrade.Varied = objectsOf(s.result.Install.Varied), objectsOf(s.result.Upgrade.Varied)
	return templated, err
}

// Verify runs each post-renderer with kustomize, and returns a problem unless that gives what the steps gave.
func (r *Releases) Verify(ctx context.Context, renderers []*release.PostRenderer) diag.List {
	defer r.own.Close()
	return slices.Concat(parallel.Map(renderers, func(renderer *release.PostRenderer) diag.List {
		return about(renderer.Release, r.verifyOne(ctx, renderer))
	})...)
}

func (r *Releases) verifyOne(ctx context.Context, renderer *release.PostRenderer) error {
	trials := renderer.Trials()
	runs := make([][]manifest.File, len(trials))
	for i, trial := range trials {
		for _, member := range trial {
			runs[i] = append(runs[i], manifest.File{Name: member.Start.File, Data: member.Text()})
		}
	}
	entry, _ := renderer.Entry.MarshalJSON() // every node has a JSON form
	key := fmt.Sprintf("post-render %x", sha256.Sum256(fmt.Appendf(nil, "%q %q", entry, runs)))
	results, err := produceByKey(r.reading, key, renderer.Name, func(usage *limit.Usage) ([][]*manifest.Object, error) {
		call, done := r.call(usage)
		defer done()
		call.Subject = "trying the post-renderer"
		outputs, err := kustomize.PostRender(ctx, kustomize.PostRenderer(entry), runs, call)
		results := make([][]*manifest.Object, len(outputs))
		for i, files := range outputs {
			for _, file := range files {
				err = cmp.Or(err, usage.Growth.Spend(int64(len(file.Data))))
				for _, document := range manifest.Read(file, usage) {
					results[i] = append(results[i], document.Objects...)
				}
			}
		}
		return results, err
	}).chargedTo(r.reading, tree.Entry{Name: renderer.Name})
	if err != nil {
		return fmt.Errorf("kustomize fails on the post-renderer; exclude the release in helmReleases: %w", err)
	}
	for i, trial := range trials {
		if err := renderer.Verify(trial, results[i]); err != nil {
			return err
		}
	}
	return nil
}
