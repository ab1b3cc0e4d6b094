package workspace

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/update"
	substitution "github.com/patchset-dev/patchset/internal/engine/variables"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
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
	// filled has the objects that postBuild changes.
	filled []update.Versions
	err    error
}

func (c *cluster) consume(ctx context.Context, p *patchSet) (all []consumption) {
	for _, k := range c.consumers(p) {
		all = append(all, c.consumed(ctx, p, k))
	}
	return all
}

// consumed returns what a Kustomization makes of a result.
func (c *cluster) consumed(ctx context.Context, p *patchSet, k *kustomization) consumption {
	if k.appliesAsItIs() {
		return consumption{by: k, objects: p.render().Output}
	}
	root, err := p.artifact()
	if err != nil {
		return consumption{by: k, err: err}
	}
	return c.postBuild(ctx, k, c.build(ctx, root, k.spec()))
}

// inventory returns all that a Kustomization applies, whatever its source is. That is not known if it fails or waits.
func (c *cluster) inventory(ctx context.Context, k *kustomization) (_ []*manifest.Object, isKnown bool) {
	for _, p := range c.patchSets {
		if slices.Contains(c.consumers(p), k) && p.render().succeeded() {
			i := slices.IndexFunc(p.consumptions(), func(each consumption) bool { return each.by == k })
			return p.consumptions()[i].objects, p.consumptions()[i].err == nil
		}
	}
	if k.built == nil {
		return nil, false
	}
	return c.rebuild(ctx, k)
}

// rebuild returns what a Kustomization, which may be of another state, makes of this cluster's files.
func (c *cluster) rebuild(ctx context.Context, k *kustomization) (_ []*manifest.Object, isKnown bool) {
	built, err := c.buildFromSource(ctx, &kustomization{applied: k.applied}, k.spec())
	applied := c.postBuild(ctx, k, built)
	return applied.objects, err == nil && applied.err == nil
}

// postBuild fills a Kustomization's variables into what it has built. An object on which that fails keeps its placeholders.
func (c *cluster) postBuild(ctx context.Context, k *kustomization, built build) consumption {
	variables, applied := c.variablesOf(k), consumption{by: k, err: built.err}
	for _, each := range built.Objects {
		text, _, fillErr := variables.fill(ctx, each.YAML)
		objects := objectsIn(each.YAML, k.Start)
		switch {
		case slices.ContainsFunc(objects, substitution.OptsOut):
		case fillErr != nil:
			applied.err = cmp.Or(applied.err, postBuildError(k, each, fillErr))
		case text != each.YAML:
			written := objects
			if objects = objectsIn(text, k.Start); len(written) == 1 && len(objects) == 1 {
				applied.filled = append(applied.filled, update.Versions{Before: written[0], After: objects[0]})
			}
		}
		applied.objects = append(applied.objects, objects...)
	}
	return applied
}

func objectsIn(built string, start diag.Position) (objects []*manifest.Object) {
	for _, document := range manifest.ReadText(built, start, limit.NewUsage()) {
		objects = append(objects, document.Objects...)
	}
	return objects
}

func postBuildError(k *kustomization, object kustomize.BuiltObject, cause error) error {
	problem := diag.Errorf(k.Start, "its postBuild fails on %s: %w", object.ID, cause)
	if name := missingVariable(object.YAML, cause); object.IsSecret() {
		problem = diag.Errorf(k.Start, "its postBuild fails on a ${…} in %s", object.ID) // that may be part of a password
	} else if name != "" {
		problem = diag.Errorf(k.Start, "it has no value for the variable %s in %s", name, object.ID)
	}
	return problem.WithHint("give a variable its value in postBuild; if the text is meant to stay, annotate the object with %s: disabled", substitution.OptOutKey)
}

// checkConsumers returns an error for each Kustomization that could not build a PatchSet's result, or that breaks an object in it.
func (g *graph) checkConsumers(ctx context.Context, p *patchSet) (problems diag.List) {
	if p == nil || p.applied == nil || !p.render().succeeded() {
		return nil
	}
	for _, each := range p.consumptions() {
		if each.err == nil {
			problems = slices.Concat(problems, each.checkTypes(p), g.clusterOf(p).checkReleases(ctx, p, each))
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
		problem.Hint = "remove its path: a PatchSet's artifact has no directories"
	}
	return problem
}

// mayStillApply reports whether a Kustomization that led to an object is still there, but was not built, as when its source is another one now.
func (c *cluster) mayStillApply(object *applied) bool {
	return slices.ContainsFunc(c.kustomizations, func(k *kustomization) bool { return k.built == nil && object.isBehind(k.Namespace, k.Name) })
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
