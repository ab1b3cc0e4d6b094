package workspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/input/source"
)

// need is a source or a ConfigMap without which an object cannot be reconciled.
type need struct {
	key source.Key
	// by names the object that needs it, and beside is applied to the same API server.
	by     string
	beside *applied
}

// needsOf returns what a PatchSet, the Kustomizations of its result and the releases in it refer to.
func needsOf(p *patchSet) (needs []need) {
	for _, key := range p.sourceKeys() {
		needs = append(needs, need{key, "the PatchSet", p.applied})
	}
	for _, each := range p.consumptions() {
		k := each.by
		for _, ref := range k.spec().Get("postBuild", "substituteFrom").Elements() {
			// A Secret that leaves the repository is usually made by an operator from then on.
			if ref.Get("kind").Value() == "ConfigMap" && !ref.Get("optional").IsTrue() {
				needs = append(needs, need{keyOf(ref, k.Namespace), "the Kustomization " + k.Name, k.applied})
			}
		}
		for _, object := range each.objects {
			if release.IsHelmRelease(object.ID) {
				root, _ := object.Root(limit.NewUsage()) // it has been rendered or built
				ref := cmp.Or(root.Get("spec", "chartRef"), root.Get("spec", "chart", "spec", "sourceRef"))
				needs = append(needs, need{keyOf(ref, object.Namespace), object.String(), &applied{by: k}})
			}
		}
	}
	return needs
}

// checkNeeds returns an error for each of those that the change prunes. Its file may still be in the repository, where
// the render finds it.
func (c checker) checkNeeds(ctx context.Context, p *patchSet) (problems diag.List) {
	if p == nil || p.applied == nil || !p.render().succeeded() {
		return nil
	}
	now := c.now.clusterOf(p)
	earlier := c.before.clusterNamed(now.name)
	if earlier == nil {
		return nil
	}
	for _, each := range needsOf(p) {
		// The source of a start is there even if nothing applies it, as when the Flux Operator makes it.
		if slices.ContainsFunc(now.starts, func(start *applied) bool { return sourceKeyOf(start.Object) == each.key }) {
			continue
		}
		if old := earlier.find(each.key, each.beside); old != nil && now.find(each.key, each.beside) == nil && now.prunes(ctx, old) {
			problems = append(problems, diag.Errorf(p.At, "%s needs %s, which this change takes out of the cluster", each.by, each.key).
				WithHint("keep %s among what a Kustomization applies", old.file))
		}
	}
	return problems
}

// prunes reports whether the Kustomization that applied an object at the commit is known to delete it now.
func (c *cluster) prunes(ctx context.Context, old *applied) bool {
	if !removal.IsPrunable(old.Object) {
		return false
	}
	k := c.versionOf(old.by)
	if k == nil {
		return old.by.deletesItsObjects() && !c.mayStillApply(old.by.applied)
	}
	objects, isKnown := c.inventory(ctx, k)
	return isKnown && k.prunes() && !slices.ContainsFunc(objects, func(object *manifest.Object) bool { return object.ID == old.ID })
}
