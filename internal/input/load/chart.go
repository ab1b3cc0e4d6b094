package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/helm"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// located is a location's file or directory, or why it has none.
type located struct {
	root tree.Entry
	err  error
}

// chartUse is a helm field whose files of values have been located, but not read.
type chartUse struct {
	spec       *v1alpha1.Helm
	origin     definition.Origin
	valuesFrom []located
	// hasIgnore is true if ignore stands beside it, and mayBeUnpacked if its location is the whole of an archive.
	hasIgnore, mayBeUnpacked bool
}

// locateChart returns nil without a helm field. The origin is that of the entry.
func locateChart(entry v1alpha1.Resource, origin definition.Origin, named claims, locate locator) *chartUse {
	if entry.Helm == nil {
		return nil
	}
	isArchive := entry.URL != "" || entry.SourceRef != nil && entry.SourceRef.Kind != "GitRepository" && entry.SourceRef.Kind != "Bucket"
	use := &chartUse{spec: entry.Helm, origin: origin.Field("helm"), hasIgnore: entry.Ignore != "", mayBeUnpacked: isArchive && path.Clean(entry.Path) == "."}
	for _, location := range entry.Helm.ValuesFrom {
		root, err := locate(location)
		if use.valuesFrom = append(use.valuesFrom, located{root, err}); err == nil {
			named.add(root)
		}
	}
	return use
}

// chartAt returns the input that the chart in a directory or file gives.
func (r *reading) chartAt(ctx context.Context, root tree.Entry, use *chartUse) (plan.Input, diag.List, error) {
	chart, err := r.readChart(ctx, root, use.mayBeUnpacked)
	if err != nil {
		return plan.Input{}, nil, err
	}
	return r.template(ctx, chart, use)
}

// templated is what a chart gave, scanned. Renders share it.
type templated struct {
	helm.Result
	crds, documents, secondRun []*manifest.Scan
}

// template returns a chart's objects, and the problems that still leave those to be patched.
func (r *reading) template(ctx context.Context, chart *helm.Chart, use *chartUse) (input plan.Input, problems diag.List, err error) {
	layers, problems := r.values(use, chart)
	release, err := plan.CompileRelease(use.spec, use.origin, r.Definition.Name)
	if use.hasIgnore {
		err = errors.Join(err, errors.New("ignore is for plain directories; leave a chart's objects out with its values, or a patch that deletes them"))
	}
	if err = errors.Join(err, problems.Err()); err != nil {
		return input, nil, diag.From(err, use.origin.Position)
	}
	if r.Destination == render.ArgoCD {
		release.Hooks, release.RunsDeleteHooks = cmp.Or(use.spec.Hooks, v1alpha1.PolicyKeep), true
	}
	run, err := r.aim(ctx, &release, chartTarget{release: release.Namespace + "/" + release.Name, stated: plan.CapabilitiesOf(use.spec)})
	if err != nil {
		return input, nil, diag.From(err, use.origin.Position)
	}
	defer func() { r.job.Charts = append(r.job.Charts, run) }()
	request := helm.Request{Chart: chart, Release: release}
	if variables := r.Definition.Spec.Variables; variables != nil {
		request.LiteralNames = variables.Keep
	}
	for i, layer := range layers {
		request.RespelledVersions = append(request.RespelledVersions, respelledVersions(layers[i:], layer.Root, nil)...)
		text, _ := layer.Root.MarshalJSON() // every node has a JSON form
		request.Values = append(request.Values, string(text))
	}
	result, err := produceByKey(r, "template "+request.Key(), chart.Name, func(usage *limit.Usage) (*templated, error) {
		return template(ctx, request, child.Call{Usage: usage, Pool: r.Children})
	}).chargedTo(r, tree.Entry{Name: chart.Name})
	if err != nil {
		return input, nil, err
	}
	run.APIVersions, run.ReadsAllAPIs = result.Questions.Answers, result.Questions.ReadsAll
	input, run.TemplatedCRDs = result.input(request, use, r.job.Usage)
	return input, append(problems, result.problems(use, layers)...), nil
}

func template(ctx context.Context, request helm.Request, call child.Call) (*templated, error) {
	usage := call.Usage
	result, err := helm.Template(ctx, request, call)
	// A document that both runs give is parsed once.
	scans := map[manifest.File]*manifest.Scan{}
	scanAll := func(files []manifest.File) (all []*manifest.Scan) {
		for _, file := range files {
			if scans[file] == nil && err == nil {
				scans[file], err = manifest.NewScan(file, usage)
			}
			all = append(all, scans[file])
		}
		return all
	}
	made := &templated{Result: result, crds: scanAll(result.CRDs), documents: scanAll(result.Documents)}
	if result.IsRandom {
		made.secondRun = scanAll(result.SecondRun)
	}
	for _, file := range result.CRDs {
		err = cmp.Or(err, usage.Growth.Spend(int64(len(file.Data))))
	}
	return made, err
}

// input also returns the names of the CRDs that the templates gave.
func (t *templated) input(request helm.Request, use *chartUse, usage *limit.Usage) (_ plan.Input, templatedCRDs []string) {
	chart := &plan.Chart{At: use.origin.Position, Namespace: use.spec.Namespace, IsRandom: t.IsRandom, Unread: t.Unread}
	crds := manifest.Parse(t.crds, usage)
	if use.spec.SkipCRDs {
		chart.SkippedCRDs, crds = crds, nil
	}
	documents := manifest.Parse(t.documents, usage)
	for _, document := range documents {
		for _, object := range document.Objects {
			if object.IsCRD() {
				templatedCRDs = append(templatedCRDs, object.Name)
			}
		}
	}
	if t.IsRandom {
		chart.SecondRun = withoutRepeatedCRDs(slices.Concat(crds, manifest.Parse(t.secondRun, usage)), usage)
	}
	switch request.Release.Hooks {
	case v1alpha1.PolicyKeep:
	case v1alpha1.PolicyDrop:
		for _, hook := range t.Hooks {
			chart.DroppedHooks = append(chart.DroppedHooks, hook.ID)
		}
	default:
		chart.HookErrors = hookErrors(t.Hooks, use.origin.Field("hooks").Position)
	}
	return plan.Input{Name: request.Chart.Name, Documents: withoutRepeatedCRDs(slices.Concat(crds, documents), usage), Chart: chart}, templatedCRDs
}

// withoutRepeatedCRDs keeps the first of equal CRDs, which a subchart under two aliases brings. Helm accepts those.
func withoutRepeatedCRDs(documents []manifest.Document, usage *limit.Usage) []manifest.Document {
	first := map[string]*manifest.Object{}
	return slices.DeleteFunc(documents, func(document manifest.Document) bool {
		if len(document.Objects) != 1 || !document.Objects[0].IsCRD() {
			return false
		}
		crd := document.Objects[0]
		if first[crd.Name] == nil {
			first[crd.Name] = crd
			return false
		}
		earlier, earlierErr := first[crd.Name].Root(usage)
		later, laterErr := crd.Root(usage)
		return earlierErr == nil && laterErr == nil && node.Equal(earlier, later)
	})
}

func hookErrors(hooks []helm.Hook, at diag.Position) (problems diag.List) {
	const hint = "set helm.hooks to Keep to output them (Argo CD runs them; Flux applies them as plain objects),\nor to Drop to leave them out"
	var known, unknown []string
	for _, hook := range hooks {
		if hook.Unknown == "" {
			known = append(known, hook.Kind+"/"+hook.Name)
		} else {
			unknown = append(unknown, fmt.Sprintf("%s/%s (%s)", hook.Kind, hook.Name, hook.Unknown))
		}
	}
	if len(known) > 0 {
		problems = append(problems, diag.Errorf(at, "the chart has install or upgrade hooks, and no Helm release will run them: %s", strings.Join(known, ", ")).WithHint(hint))
	}
	if len(unknown) > 0 {
		problems = append(problems, diag.Errorf(at, "the chart has hooks that Helm does not know, and would leave out: %s", strings.Join(unknown, ", ")).WithHint(hint))
	}
	return problems
}

func (t *templated) problems(use *chartUse, layers []node.Parsed) diag.List {
	problems := slices.Concat(t.Notes, unstatedAPIs(t.Questions, diag.Error, use.origin.Position))
	for _, name := range t.Lookups {
		if use.spec.Lookup != v1alpha1.PolicyIgnore {
			problems = append(problems, diag.Warnf(diag.Position{File: name}, "the template calls lookup, which finds nothing here").
				WithHint("give the chart what it looks for in its values; if finding nothing is right, set helm.lookup: Ignore"))
		}
	}
	for _, each := range t.ValueProblems {
		problem := each.Diagnostic
		problem.Position, problem.Field = whereGiven(layers, each.Path), each.Path.String()
		problems = append(problems, problem)
	}
	return problems
}

// refuseChart returns an error if what was read as manifests is a chart.
func refuseChart(documents []manifest.Document) error {
	for _, document := range documents {
		if file := document.Start.File; document.Problems.Failed() && (path.Base(file) == helm.MetadataFile || strings.HasSuffix(file, ".tgz")) {
			return diag.Errorf(diag.Position{File: file}, "this is a Helm chart, and not plain manifests").
				WithHint("to template it, let path name it and add helm: {namespace: NAME}; to leave it out, use ignore")
		}
	}
	return nil
}
