package render

import (
	"context"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

// FindReleases applies a job's steps to its input alone, and returns the HelmReleases that are then to be patched inside.
// The caller templates them into Job.Releases. What the steps have to say is left to Render, which applies them again.
func FindReleases(ctx context.Context, job *Job) ([]*release.Release, diag.List) {
	if job.HelmReleases == nil {
		return nil, nil
	}
	first := *job
	first.Usage, first.Problems = job.Usage.Apart(), nil
	r := newRenderer(&first)
	r.run(ctx, r.steps())
	var objects []*manifest.Object
	for _, history := range r.remaining() {
		objects = append(objects, history.Final)
	}
	input := release.NewInput(objects)
	var releases []*release.Release
	var problems diag.List
	for _, object := range slices.DeleteFunc(objects, func(object *manifest.Object) bool { return r.stopped || !r.isPatchedInside(object) }) {
		root, err := object.Root(r.Usage)
		var found *release.Release
		if err == nil {
			found, err = release.New(object, root.Get("spec"), input)
		}
		if problems = append(problems, diag.From(err, object.Start)...); err == nil {
			releases = append(releases, found)
		}
	}
	return releases, problems
}

func (r *Result) isPatchedInside(object *manifest.Object) bool {
	return r.helmReleases != nil && release.IsHelmRelease(object.ID) && r.helmReleases.Target.Matches(object)
}

// readReleases adds the releases' objects after the input's, so that each step reaches both, and a miss counts over both.
func (r *renderer) readReleases() {
	for _, templated := range r.Releases {
		for _, member := range templated.Members() {
			history := newHistory(member.Object)
			history.Release, history.member = templated, member
			r.Objects = append(r.Objects, history)
		}
	}
	if r.ReleasesUnread { // steps would only miss what is not there
		r.Incomplete, r.stopped = true, true
	}
}

func (r *renderer) addReleaseCRDs() {
	for _, templated := range r.Releases {
		for _, crd := range templated.CRDs {
			if crd.IsCRD() {
				r.catalog.AddCRD(schema.FromInput, crd)
			}
		}
	}
}

// placeReleaseObjects gives the release's namespace to its objects that state none, as Helm will. Nothing of that is
// written into the post-renderer, so a kind of unknown scope needs no warning.
func (r *renderer) placeReleaseObjects() {
	for position, history := range r.Objects {
		if history.Release == nil || history.Upstream.Namespace != "" {
			continue
		}
		scope, err := r.catalog.Scope(history.Upstream.ID)
		if err == nil && scope != schema.ClusterWide {
			err = r.place(position, history.Release.ReleaseNamespace)
		}
		r.report(diag.From(err, history.Upstream.Start)...)
	}
}

// inputPositions returns the positions of the objects that are output themselves.
func (r *renderer) inputPositions() []int {
	return slices.DeleteFunc(r.index.Find(nil, nil), func(position int) bool { return r.Objects[position].Release != nil })
}

// HoldsValues reports whether an object is a HelmRelease that is patched inside, or a ConfigMap of its values. The images and
// containers in those are reached in the chart's objects, and would otherwise be patched twice.
func (r *Result) HoldsValues(object *manifest.Object) bool {
	return r.isPatchedInside(object) || object.Kind == "ConfigMap" && r.valuesConfigMaps[object.Name]
}

// findValuesConfigMaps comes after the patches, which may add to a release's valuesFrom.
func (r *renderer) findValuesConfigMaps() {
	r.valuesConfigMaps = map[string]bool{}
	for _, history := range r.remaining() {
		if !r.isPatchedInside(history.Final) {
			continue
		}
		root, _ := history.Final.Root(r.Usage) // FindReleases reports the error
		for _, from := range root.Get("spec", "valuesFrom").Elements() {
			if from.Get("kind").Value() == "ConfigMap" {
				r.valuesConfigMaps[from.Get("name").Value()] = true
			}
		}
	}
}

// refuseReleaseCRDs reports a patch whose target matches only objects of crds directories, and whether it did.
func (r *renderer) refuseReleaseCRDs(patch *plan.Patch, document plan.Document) bool {
	picks := target.Both(document.Target, patch.RestrictTo)
	for _, templated := range r.Releases {
		if i := slices.IndexFunc(templated.CRDs, picks.Matches); i >= 0 && patch.Scope == plan.Objects {
			r.reportAbout(patch, diag.Errorf(patch.At, "the patch matches only objects of a chart's crds/, which no post-renderer sees: %s of %s", templated.CRDs[i].ID, templated.ID).
				WithHint("set the release's install.crds and upgrade.crds to Skip, and add the CRDs under resources"))
			return true
		}
	}
	return false
}

// stepForEverything returns the first step that is meant for every Pod or image, or nil.
func (r *renderer) stepForEverything() *diag.Step {
	for _, patch := range r.Patches {
		isNarrowed := patch.Restricted || len(patch.Containers.Names)+len(patch.Containers.Images) > 0 ||
			slices.ContainsFunc(patch.Documents, func(document plan.Document) bool { return document.Target.HasSelector() })
		if patch.Scope != plan.Objects && !isNarrowed {
			return &patch.Step
		}
	}
	return r.firstBuiltIn("imageMirrors", "allowedImages", "podSecurity")
}

// firstBuiltIn returns the first of the named steps that has run, or nil.
func (r *renderer) firstBuiltIn(names ...string) *diag.Step {
	for _, outcome := range r.Outcomes {
		if outcome.BuiltIn && slices.Contains(names, outcome.Name) {
			return outcome.Step
		}
	}
	return nil
}

// checkReleasesAreChosen keeps a step that is meant for everything from passing over HelmReleases in silence.
func (r *renderer) checkReleasesAreChosen() {
	var names []string
	isChosen := false
	for _, history := range r.remaining() {
		if release.IsHelmRelease(history.Final.ID) {
			names, isChosen = append(names, history.Final.String()), isChosen || r.isPatchedInside(history.Final)
		}
	}
	if len(names) == 0 || isChosen {
		return
	}
	if r.HelmReleases != nil {
		if picks := r.HelmReleases.Target.WithoutExclusions(); !slices.ContainsFunc(r.objectsAt(r.index.Find(picks, nil)), func(o *manifest.Object) bool { return release.IsHelmRelease(o.ID) }) {
			r.report(diag.Errorf(r.HelmReleases.At, "helmReleases %s matches no HelmRelease", picks).WithHint("there are: %s", diag.Join(names)))
		}
	} else if step := r.stepForEverything(); step != nil {
		r.report(diag.Errorf(step.At, "this is meant for every Pod, and would not reach those of %s", diag.Join(names)).About(step).
			WithHint("to patch inside them, set helmReleases: {name: .*}\nto leave them alone, set helmReleases: {exclude: [{name: .*}]}"))
	}
}

// checkReleasesLeftOut reports the HelmReleases that a step cannot reach inside, unless helmReleases excludes them.
func (r *renderer) checkReleasesLeftOut() {
	if r.HelmReleases == nil {
		return
	}
	var nested, unselected []string
	for _, history := range r.Objects {
		switch object := history.Final; {
		case object == nil || !release.IsHelmRelease(object.ID) || history.isInstallVariant() || r.HelmReleases.Target.Excludes(object):
		case history.Release != nil:
			nested = append(nested, object.String()+" ("+history.Release.String()+")")
		case !r.isPatchedInside(object):
			unselected = append(unselected, object.String())
		}
	}
	if step := r.firstBuiltIn("allowedImages", "podSecurity"); step != nil && unselected != nil {
		r.report(diag.Warnf(step.At, "this does not check the Pods of %s, which helmReleases does not select", diag.Join(unselected)).About(step).
			WithHint("select them, or list them under helmReleases.exclude"))
	}
	if step := r.stepForEverything(); step != nil && nested != nil {
		r.report(diag.Errorf(step.At, "this is meant for every Pod, and would not reach those of %s", diag.Join(nested)).About(step).
			WithHint("a release that a chart gives cannot be patched inside; move it into the input, or list it under helmReleases.exclude"))
	}
}
