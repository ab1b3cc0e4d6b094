package workspace

import (
	"context"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/removal"
)

// formerParent returns the Kustomization that may delete one of the commit, or one above it, although that is still applied.
func (c *cluster) formerParent(ctx context.Context, old *kustomization) *kustomization {
	for ; old.by != nil && old.deletesItsObjects() && old.by.mayPrune(old.Object); old = old.by {
		if k := c.versionOf(old); k != nil && k.by != nil && c.isPrunedBefore(ctx, old.applied, k.by) {
			return old.by
		}
	}
	return nil
}

// isPrunedBefore reports whether an object of the commit may be deleted before the Kustomization that has it now applies it.
func (c *cluster) isPrunedBefore(ctx context.Context, old *applied, now *kustomization) bool {
	if now.isSameObject(old.by.applied) {
		return !node.Equal(now.spec(), old.by.spec()) && c.interimOf(ctx, old.by).prunes(old.Object)
	}
	return !old.by.waitsFor(now) && c.interimOf(ctx, old.by).prunes(old.Object) || !c.actsAfter(old.by, now) && c.prunes(ctx, old)
}

// actsAfter reports whether the new spec of a Kustomization, or its deletion, takes effect only once another has applied
// the change: it depends on that one, or is deleted by it.
func (c *cluster) actsAfter(old, first *kustomization) bool {
	if k := c.versionOf(old); k != nil {
		return k.waitsFor(first)
	}
	return old.isBehind(first.Namespace, first.Name)
}

// orphans reports whether an object of the commit that nothing applies now is sure to stay in the cluster.
func (c *cluster) orphans(ctx context.Context, old *applied) bool {
	switch {
	case old.by == nil || c.interimOf(ctx, old.by).prunes(old.Object):
		return false
	case !old.by.mayPrune(old.Object):
		return true
	}
	if k := c.versionOf(old.by); k != nil {
		return !k.prunes()
	}
	return !old.by.deletesItsObjects() || c.orphans(ctx, old.by.applied)
}

// isRetired reports whether a bootstrapped cluster's directory is gone, and no new one may have taken its place. Flux
// then fails for lack of that path, and prunes nothing.
func (c checker) isRetired(old *cluster) bool {
	isNew := func(now *cluster) bool { return c.before.clusterNamed(now.name) == nil }
	return old.appliesItsDirectory() && c.now.hasNoFiles(old.dir) && !slices.ContainsFunc(c.now.clusters, isNew)
}

func (k *kustomization) prunes() bool { return k.spec().Get("prune").Value() != "false" }

func (k *kustomization) isSuspended() bool { return k.spec().Get("suspend").IsTrue() }

// mayPrune is false if an object that the Kustomization applies is marked to stay, by itself or by commonMetadata.
func (k *kustomization) mayPrune(object *manifest.Object) bool {
	return removal.IsPrunable(object) && removal.IsPrunable(manifest.Describe(node.NewMap().With("metadata", k.spec().Get("commonMetadata"))))
}

// deletesItsObjects reports whether Flux deletes what a Kustomization applied along with it.
func (k *kustomization) deletesItsObjects() bool {
	if k.isSuspended() {
		return false
	}
	if policy := k.spec().Get("deletionPolicy").Value(); policy != "" && policy != "MirrorPrune" {
		return policy != "Orphan"
	}
	return k.prunes()
}

// prunes reports whether the Kustomization that applied an object at the commit is known to delete it now.
func (c *cluster) prunes(ctx context.Context, old *applied) bool {
	if !old.by.mayPrune(old.Object) {
		return false
	}
	k := c.versionOf(old.by)
	if k == nil && c.orphans(ctx, old.by.applied) {
		return c.interimOf(ctx, old.by).prunes(old.Object)
	}
	if k == nil {
		return old.by.deletesItsObjects() && !c.mayStillApply(old.by.applied)
	}
	objects, isKnown := c.inventory(ctx, k)
	return isKnown && k.prunes() && !slices.ContainsFunc(objects, func(object *manifest.Object) bool { return object.ID == old.ID })
}
