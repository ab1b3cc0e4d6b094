package workspace

import (
	"context"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
)

// adoptedBy returns the objects that a Kustomization applied from files before it was pointed at a PatchSet, as a PatchSet
// that changes nothing. They are running, so the result is compared with them. It returns nil if there was no such switch.
func (c checker) adoptedBy(ctx context.Context, p *patchSet) *patchSet {
	if p == nil || p.applied == nil || !p.render().succeeded() {
		return nil
	}
	consumers := c.now.clusterOf(p).consumers(p)
	earlier := c.before.clusterNamed(c.now.clusterOf(p).name)
	if len(consumers) != 1 || earlier == nil {
		return nil
	}
	old := earlier.versionOf(consumers[0])
	if old == nil || len(old.built) == 0 || old.dir == "" {
		return nil
	}
	// What the Kustomization still does to the result is left out on both sides.
	spec := old.spec()
	for _, field := range []string{"targetNamespace", "namePrefix", "nameSuffix", "patches", "images"} {
		isInResult := field == "targetNamespace" && p.Definition.Spec.Namespace != nil
		if node.Equal(spec.Get(field), consumers[0].spec().Get(field)) && !isInResult {
			spec = spec.With(field, nil)
		}
	}
	built, err := earlier.buildFromSource(ctx, &kustomization{applied: old.applied}, spec)
	if err != nil || built.err != nil {
		return nil
	}
	manifests := withoutIgnoredNamespaces(built.YAML(), p)
	for _, spec := range []*node.Node{insideReleases(p, p.applied.Header().Get("spec", "helmReleases")), node.NewMap()} { // an earlier chart may be gone
		if unpatched := earlier.unpatched(ctx, p, spec, manifests); unpatched.render().succeeded() {
			objects, _ := earlier.inventory(ctx, old) // if postBuild fails, they keep their placeholders
			unpatched.consumptions = func() []consumption { return []consumption{{by: old, objects: objects}} }
			return unpatched
		}
	}
	return nil
}

// withoutIgnoredNamespaces takes the namespace off the cluster-scoped objects that have none in a PatchSet's result.
// kustomize sets it on the kinds that it does not know, and the cluster ignores it.
func withoutIgnoredNamespaces(built string, p *patchSet) string {
	inResult := map[manifest.ID]bool{}
	for _, object := range p.render().Output {
		inResult[object.ID] = true
	}
	objects := objectsIn(built, p.At)
	for i, object := range objects {
		if id := p.render().Identify(object.ID); id != object.ID && inResult[id] {
			root, _ := object.Root(limit.NewUsage()) // kustomize has written it
			if plain, err := manifest.NewObject(root.With("metadata", root.Get("metadata").With("namespace", nil)), object.Start); err == nil {
				objects[i] = plain
			}
		}
	}
	return manifest.Write(objects).String()
}

// unpatched returns a PatchSet with the name of another and a spec of its own, whose input is the given manifests.
func (c *cluster) unpatched(ctx context.Context, like *patchSet, spec *node.Node, manifests string) *patchSet {
	document := node.Parsed{Root: like.applied.Header().With("spec", spec), Start: like.At}
	found := project.NewFound(c.checkout.Entry(like.applied.file), document, c.sourcesBeside(like.applied), nil)
	request, _ := c.Request(c.amongSources(found.Project))
	request.Main, request.Destination, request.Strict = load.Stdin{Reader: strings.NewReader(manifests)}, render.Flux, new(false)
	result, _ := pipeline.Run(ctx, request) // without a result, it has not succeeded
	return &patchSet{Found: found, cluster: like.cluster, isUnpatched: true, render: func() outcome { return outcome{Result: result} }}
}

// checkSwitch warns of a PatchSet whose result nothing reads, while a Kustomization applies its input unpatched.
func (g *graph) checkSwitch(p *patchSet) diag.List {
	if p == nil || p.applied == nil || p.Project == nil {
		return nil
	}
	c := g.clusterOf(p)
	if len(c.consumers(p)) > 0 || c.isRead(p) {
		return nil
	}
	for _, input := range c.localPaths(p.Project, []v1alpha1.Location{p.Definition.Spec.Location}) {
		for _, k := range c.kustomizations {
			if k.dir != "" && history.RealPath(k.dir) == history.RealPath(input) {
				return diag.List{diag.Warnf(k.Start, "the Kustomization %s applies %s without the patches, and none applies the result", k.Name, k.dir).
					WithHint("give it sourceRef: {kind: ExternalArtifact, name: %s}, and remove its path", p.Name)}
			}
		}
	}
	return nil
}

// checkProducers reports each Kustomization that waits for a PatchSet which is in the repository, but does not reach the cluster.
func (c *cluster) checkProducers() {
	mayComeFromElsewhere := c.hasUnbuilt()
	for _, k := range c.kustomizations {
		key := sourceKeyOf(k.Object)
		i := slices.IndexFunc(c.index().PatchSets, func(found project.Found) bool { return found.Name == key.Name })
		isApplied := func(p *patchSet) bool { return p.artifactKey() == key || p.Name == "" }
		// A PatchSet beside a Kustomization that nothing applies is applied in the same way.
		if key.Kind != sourcev1.ExternalArtifactKind || k.by == nil || k.built != nil || k.err != nil || i < 0 || slices.ContainsFunc(c.patchSets, isApplied) {
			continue
		}
		problem := diag.Errorf(k.Start, "it needs the PatchSet %s in %s, which no Kustomization of this cluster applies", key.Name, key.Namespace).
			WithHint("add %s to what this cluster applies, outside the PatchSet's own input", c.index().PatchSets[i].At.File)
		if mayComeFromElsewhere {
			problem.Severity = diag.Note
			k.unchecked = diag.List{problem}
		} else {
			k.err = problem
		}
	}
}

// notesOnApplication is about an Application whose objects cannot be compared with those that run: it has only now begun
// to use the plugin, or names another cluster.
func (c checker) notesOnApplication(pair versions) diag.List {
	if pair.now == nil || pair.now.application == nil {
		return nil
	}
	now := pair.now.application
	if old := c.before.applications[applicationKey{pair.now.cluster, now.Name}]; old != nil && len(c.before.pluginSources(old.Header().Get("spec"))) == 0 {
		return diag.List{diag.Notef(now.Start, "the Application %s did not use the plugin at %s, so the objects that run are not compared", now.Name, c.Since).
			WithHint("see Argo CD's diff before it syncs, or switch over with the PatchSet as init wrote it, and change that afterwards")}
	}
	if pair.before != nil && pair.before.application != nil && destinationOf(pair.before.application.Object) != destinationOf(now.Object) {
		return diag.List{diag.Notef(now.Start, "the Application %s moves from the cluster %s to %s, and was compared as if that were the same one",
			now.Name, pair.before.cluster, pair.now.cluster).WithHint("in another cluster all its objects are new, with empty volumes, and the old ones stay behind")}
	}
	return nil
}
