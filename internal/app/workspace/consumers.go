package workspace

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	substitution "github.com/patchset-dev/patchset/internal/engine/variables"
)

// consumers returns the Kustomizations that apply a PatchSet's result.
func (c *cluster) consumers(p *patchSet) []*kustomization {
	return slices.DeleteFunc(slices.Clone(c.kustomizations), func(k *kustomization) bool {
		return sourceKeyOf(k.Object) != p.artifactKey() || k.remote() != p.applied.remote()
	})
}

// isRead reports whether another PatchSet reads the result of one.
func (c *cluster) isRead(p *patchSet) bool {
	return slices.ContainsFunc(c.patchSets, func(other *patchSet) bool { return other.producers[p.artifactKey()] == p })
}

// appliesAsItIs reports whether a Kustomization takes a whole artifact, and changes nothing in it.
func (k *kustomization) appliesAsItIs() bool {
	edits := []string{"targetNamespace", "namePrefix", "nameSuffix", "patches", "images", "components", "postBuild"}
	return k.takesRoot() && !slices.ContainsFunc(edits, func(field string) bool { return !k.spec().Get(field).Absent() })
}

func (k *kustomization) takesRoot() bool { return path.Clean("/"+k.spec().Get("path").Value()) == "/" }

// consumption is what one Kustomization makes of a PatchSet's result.
type consumption struct {
	by      *kustomization
	objects []*manifest.Object
	err     error
}

func (c *cluster) consume(ctx context.Context, p *patchSet) (all []consumption) {
	for _, k := range c.consumers(p) {
		objects, err := c.consumed(ctx, p, k)
		all = append(all, consumption{k, objects, err})
	}
	return all
}

// consumed returns what a Kustomization makes of a result. If only postBuild fails, the objects keep their placeholders.
func (c *cluster) consumed(ctx context.Context, p *patchSet, k *kustomization) (objects []*manifest.Object, err error) {
	if k.appliesAsItIs() {
		return p.render().Output, nil
	}
	root, err := p.artifact()
	if err != nil {
		return nil, err
	}
	read := func(text string) (objects []*manifest.Object) {
		for _, document := range manifest.ReadText(text, p.At, limit.NewUsage()) {
			objects = append(objects, document.Objects...)
		}
		return objects
	}
	built, variables := c.build(ctx, root, k.spec()), c.variablesOf(k)
	for _, each := range built.Objects {
		text, _, fillErr := variables.fill(ctx, each.YAML)
		if (fillErr != nil || text != each.YAML) && slices.ContainsFunc(read(each.YAML), substitution.OptsOut) {
			text, fillErr = each.YAML, nil
		}
		if name := missingVariable(each.YAML, fillErr); name != "" && err == nil && !each.IsSecret() {
			err = diag.Errorf(k.Start, "it has no value for the variable %s in %s", name, each.ID).
				WithHint("give it one in postBuild, or annotate the object with %s: disabled", substitution.OptOutKey)
		}
		objects = append(objects, read(text)...)
	}
	return objects, cmp.Or(built.err, err)
}

// checkConsumers returns an error for each Kustomization that could not build a PatchSet's result.
func checkConsumers(p *patchSet) (problems diag.List) {
	if p == nil || p.applied == nil || !p.render().succeeded() {
		return nil
	}
	for _, each := range p.consumptions() {
		if each.err == nil {
			problems = append(problems, checkPostRenderers(p, each.by, each.objects)...)
		} else if each.by.err == nil && len(each.by.unknown) == 0 {
			problems = append(problems, each.by.cannotBuild(each.err))
		}
	}
	return problems
}

func (k *kustomization) cannotBuild(err error) diag.Diagnostic {
	cause := diag.From(err, k.Start)[0]
	problem := diag.Errorf(k.Start, "the Kustomization %s cannot build this result: %s", k.Name, cause.Message)
	problem.Hint = cause.Hint
	if !k.takesRoot() {
		problem.Hint = "take its path out: a PatchSet's artifact has no directories"
	}
	return problem
}

// checkPostRenderers returns an error for each release that would run unpatched, because a Kustomization's patch replaces its postRenderers.
func checkPostRenderers(p *patchSet, k *kustomization, applied []*manifest.Object) (problems diag.List) {
	spec := k.spec()
	if spec.Get("patches").Absent() {
		return nil
	}
	for _, own := range p.render().PostRenderers {
		id := own.Release.ID
		id.Namespace, id.Name = cmp.Or(spec.Get("targetNamespace").Value(), id.Namespace), spec.Get("namePrefix").Value()+id.Name+spec.Get("nameSuffix").Value()
		i := slices.IndexFunc(applied, func(object *manifest.Object) bool { return object.ID == id })
		if i < 0 {
			continue
		}
		root, _ := applied[i].Root(limit.NewUsage()) // kustomize has written it
		isOwn := func(entry *node.Node) bool { return slices.Equal(targetsOf(entry), targetsOf(own.Entry)) }
		if !slices.ContainsFunc(root.Get("spec", "postRenderers").Elements(), isOwn) {
			problem := diag.Errorf(k.Start, "a patch of the Kustomization %s replaces its postRenderers, so it would run unpatched", k.Name).
				WithHint("move that patch into the PatchSet")
			problem.Object = id.String()
			problems = append(problems, problem)
		}
	}
	return problems
}

// targetsOf identifies a post-renderer, whose patches postBuild may change.
func targetsOf(postRenderer *node.Node) (targets []string) {
	for _, patch := range postRenderer.Get("kustomize", "patches").Elements() {
		targets = append(targets, patch.Get("target", "kind").Value()+"/"+patch.Get("target", "name").Value())
	}
	return targets
}

// deletedConsumer returns a Kustomization that applied a PatchSet's result and takes it along, or nil.
func (c checker) deletedConsumer(pair versions) *kustomization {
	if pair.before == nil || pair.now == nil || pair.before.applied == nil || pair.now.applied == nil {
		return nil
	}
	now := c.now.clusterOf(pair.now)
	if len(now.consumers(pair.now)) > 0 {
		return nil
	}
	for _, old := range c.before.clusterOf(pair.before).consumers(pair.before) {
		isThere := slices.ContainsFunc(now.kustomizations, func(k *kustomization) bool { return k.isSameObject(old.applied) })
		if !isThere && !now.mayStillApply(old.applied) && old.deletesItsObjects() {
			return old
		}
	}
	return nil
}

// mayStillApply reports whether a Kustomization that led to an object is still there, but was not built, as when its source is another one now.
func (c *cluster) mayStillApply(object *applied) bool {
	return slices.ContainsFunc(c.kustomizations, func(k *kustomization) bool { return k.built == nil && object.isBehind(k.Namespace, k.Name) })
}

// deletesItsObjects reports whether Flux deletes what a Kustomization applied along with it.
func (k *kustomization) deletesItsObjects() bool {
	policy := k.spec().Get("deletionPolicy").Value()
	if policy == "" || policy == "MirrorPrune" {
		return k.spec().Get("prune").IsTrue()
	}
	return policy != "Orphan"
}

// builtIn returns the objects that the Kustomizations of a cluster build.
func (g *graph) builtIn(name string) map[manifest.ID]bool {
	built := map[manifest.ID]bool{}
	for _, c := range g.clusters {
		for _, k := range c.kustomizations {
			if c.nameOf(&applied{by: k}) != name {
				continue
			}
			for _, id := range k.built {
				built[id] = true
			}
		}
	}
	return built
}
