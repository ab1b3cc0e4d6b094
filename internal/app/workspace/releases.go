package workspace

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// checkReleases returns an error for each patched release that would run unpatched or fail, because of what its
// Kustomization does to it after the render.
func (c *cluster) checkReleases(ctx context.Context, p *patchSet, consumed consumption) (problems diag.List) {
	k := consumed.by
	if k.appliesAsItIs() {
		return nil
	}
	var changed []*manifest.Object
	result, applied := resultOf(p), release.NewInput(consumed.objects)
	for _, own := range p.render().PostRenderers {
		rendered, deployed := result.Find(own.Release.ID), applied.Find(k.renamed(own.Release.ID))
		if rendered == nil || deployed == nil {
			continue
		}
		if lost := own.CheckKept(deployed, k.Name, k.Start); len(lost) > 0 {
			problems = append(problems, lost...)
		} else if chartInputOf(rendered, result) != chartInputOf(deployed, applied) {
			changed = append(changed, deployed)
		}
	}
	return append(problems, c.templateAgain(ctx, p, consumed, changed)...)
}

// renamed returns the identity that a Kustomization gives a namespaced object.
func (k *kustomization) renamed(id manifest.ID) manifest.ID {
	id.Namespace = cmp.Or(k.spec().Get("targetNamespace").Value(), id.Namespace)
	id.Name = k.spec().Get("namePrefix").Value() + id.Name + k.spec().Get("nameSuffix").Value()
	return id
}

// chartInputOf returns a fingerprint of all that decides which objects a release's chart gives.
func chartInputOf(helmRelease *manifest.Object, beside *release.Input) string {
	fieldOf := func(object *manifest.Object, field string) *node.Node {
		if object == nil {
			return nil
		}
		root, _ := object.Root(limit.NewUsage()) // it has been rendered or built
		return root.Get(field)
	}
	own := fieldOf(helmRelease, "spec")
	parts := []*node.Node{node.NewString(helmRelease.ID.String())}
	for _, field := range []string{"releaseName", "targetNamespace", "storageNamespace", "chart", "chartRef", "values", "valuesFrom"} {
		parts = append(parts, own.Get(field))
	}
	for _, ref := range own.Get("valuesFrom").Elements() {
		parts = append(parts, fieldOf(beside.Find(release.ValuesID(ref, helmRelease.Namespace)), "data"))
	}
	var all strings.Builder
	for _, part := range parts {
		all.WriteString(part.Fingerprint() + "\n")
	}
	return all.String()
}

// templateAgain runs releases with their post-renderers as they reach helm-controller, and returns their errors.
func (c *cluster) templateAgain(ctx context.Context, p *patchSet, consumed consumption, releases []*manifest.Object) (problems diag.List) {
	if len(releases) == 0 {
		return nil
	}
	again := c.template(ctx, p, consumed.objects, releases)
	if again.Result == nil {
		return nil
	}
	for _, problem := range again.Diagnostics.Only(diag.Error) {
		if slices.ContainsFunc(releases, func(each *manifest.Object) bool { return each.String() == problem.Object }) {
			problem.Position, problem.Message = consumed.by.Start, "it fails once the Kustomization "+consumed.by.Name+" has changed it: "+problem.Message
			problems = append(problems, problem.WithHint("the render must see the release as Helm gets it: move that patch, value or namespace into the PatchSet"))
		}
	}
	return problems
}

// template runs some of the releases among the objects, for the same cluster as a PatchSet and under its guard.
func (c *cluster) template(ctx context.Context, like *patchSet, objects, releases []*manifest.Object) outcome {
	var names []string
	for _, each := range releases {
		names = append(names, regexp.QuoteMeta(each.Name))
	}
	spec := insideReleases(like, node.StringMap(map[string]string{"name": strings.Join(names, "|")}))
	return c.unpatched(ctx, like, spec.With("removals", like.applied.Header().Get("spec", "removals")), manifest.Write(objects).String()).render()
}

// compareReleases adds the dangers inside the releases whose change the two results do not show: it comes from their
// Kustomization, or they are now applied without this PatchSet.
func (c checker) compareReleases(ctx context.Context, pair versions, o owner, checked *report.Checked) error {
	if o.kustomization == nil || pair.before.isUnpatched || o.isDeleted || len(pair.before.render().TemplatedReleases()) == 0 {
		return nil
	}
	before, now := objectsOf(o.before), objectsOf(o.now)
	old, updated := release.NewInput(before), release.NewInput(now)
	oldResult, newResult := resultOf(pair.before), resultOf(pair.now)
	var changed []*manifest.Object
	var names []string
	for _, templated := range pair.before.render().TemplatedReleases() {
		id := o.kustomization.renamed(templated.ID)
		was, is := old.Find(id), updated.Find(id)
		if was == nil || is == nil || was.Text() == is.Text() && chartInputOf(was, old) == chartInputOf(is, updated) {
			continue
		}
		switch {
		case isAsRendered(oldResult, templated.ID, was, old) && isAsRendered(newResult, templated.ID, is, updated):
		case !slices.Equal(variablesInText(was.Text()), variablesInText(is.Text())):
			note := diag.Notef(o.kustomization.Start, "the objects of %s are not compared, since a value of it is known only to the cluster on one side", is)
			checked.Unchecked = append(slices.Clip(checked.Unchecked), note.WithHint("to compare them, pass --set NAME=VALUE"))
		default:
			changed, names = append(changed, was), append(names, templated.Name)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	first, second := c.before.clusterOf(pair.before).template(ctx, pair.before, before, changed), o.cluster.template(ctx, pair.latest(), now, changed)
	if !first.succeeded() || !second.succeeded() { // checkReleases reports what fails
		return nil
	}
	inside, err := report.SinceAdoption(first.Result.Result, second.Result.Result, c.Since)
	checked.Upgrade.AddDangersInReleases(inside, names)
	takeNotes(checked, inside)
	return err
}

// resultOf returns the output of a PatchSet that has rendered. It is empty for no PatchSet.
func resultOf(p *patchSet) *release.Input {
	if p == nil {
		return release.NewInput(nil)
	}
	return release.NewInput(p.render().Output)
}

// isAsRendered reports whether a result has a release with the input that it has when it is applied.
func isAsRendered(result *release.Input, id manifest.ID, applied *manifest.Object, beside *release.Input) bool {
	rendered := result.Find(id)
	return rendered != nil && chartInputOf(rendered, result) == chartInputOf(applied, beside)
}

func objectsOf(deliveries []delivery) []*manifest.Object {
	objects := make([]*manifest.Object, len(deliveries))
	for i, each := range deliveries {
		objects[i] = each.object
	}
	return objects
}

// insideReleases returns a spec that templates some releases for the same cluster as a PatchSet, and patches nothing.
func insideReleases(like *patchSet, target *node.Node) *node.Node {
	own := like.applied.Header().Get("spec")
	spec := node.NewMap().With("helmReleases", target).With("schemas", own.Get("schemas"))
	if cluster := node.NewMap().With("kubeVersion", own.Get("helm", "kubeVersion")).With("apiVersions", own.Get("helm", "apiVersions")); len(cluster.Fields) > 0 {
		spec = spec.With("helm", cluster)
	}
	return spec
}
