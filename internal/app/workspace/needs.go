package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/input/project"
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
		return now.checkSources(p)
	}
	for _, each := range needsOf(p) {
		if now.startsFrom(each.key) {
			continue
		}
		if old := earlier.find(each.key, each.beside); old != nil && now.find(each.key, each.beside) == nil && now.prunes(ctx, old) {
			problems = append(problems, diag.Errorf(p.At, "%s needs %s, which this change takes out of the cluster", each.by, each.key).
				WithHint("keep %s among what a Kustomization applies", old.file))
		}
	}
	if problems == nil {
		return now.checkSources(p)
	}
	return problems
}

// checkSources warns of the sources that the render found in a file, but that nothing brings to a bootstrapped cluster.
func (c *cluster) checkSources(p *patchSet) (problems diag.List) {
	if !c.appliesItsDirectory() || c.hasUnbuilt() {
		return nil
	}
	for _, each := range needsOf(p) {
		_, isGiven := c.Dirs.For(each.key)
		if !strings.HasSuffix(each.key.Kind, "Repository") || isGiven || c.startsFrom(each.key) || c.find(each.key, each.beside) != nil {
			continue
		}
		if object, _ := project.Nearest(c.index().Sources, each.key, p.applied.file); object != nil {
			problems = append(problems, diag.Warnf(p.At, "%s needs %s, which no Kustomization of this cluster applies", each.by, each.key).
				WithHint("unless it gets there in another way, add %s to what a Kustomization applies", object.Start.File))
		}
	}
	return problems
}

// startsFrom reports whether a source is that of a start. It is there even if nothing applies it, as when the Flux Operator makes it.
func (c *cluster) startsFrom(key source.Key) bool {
	return slices.ContainsFunc(c.starts, func(start *applied) bool { return sourceKeyOf(start.Object) == key })
}

// hasUnbuilt reports whether the cluster may have objects that are not known here.
func (c *cluster) hasUnbuilt() bool {
	return slices.ContainsFunc(c.kustomizations, func(k *kustomization) bool {
		hasResourceSet := slices.ContainsFunc(k.built, func(id manifest.ID) bool { return id.Kind == "ResourceSet" }) // the Flux Operator makes objects of it
		return hasResourceSet || k.built == nil && sourceKeyOf(k.Object).Kind != sourcev1.ExternalArtifactKind
	})
}
