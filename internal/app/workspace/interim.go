package workspace

import (
	"cmp"
	"context"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// interim is a Kustomization that has the new files but still its old spec. Flux gives a commit to all Kustomizations
// at once, so one may reconcile in this state before its parent changes or deletes it.
type interim struct {
	by *kustomization
	// applies is nil if it would fail, wait or prune nothing.
	applies map[manifest.ID]bool
}

func (i interim) prunes(object *manifest.Object) bool {
	return i.applies != nil && !i.applies[object.ID] && i.by.mayPrune(object)
}

// interimOf builds a Kustomization of the commit from this cluster's files.
func (c *cluster) interimOf(ctx context.Context, old *kustomization) interim {
	if old.dir == "" || !old.prunes() || old.isSuspended() || old.by != nil && old.waitsFor(old.by) {
		return interim{}
	}
	return cached(&c.builds, "interim\x00"+c.nameOf(old.applied)+"\x00"+old.Text(), func() interim {
		if c.hasNoFiles(old.dir) {
			return interim{}
		}
		objects, isKnown := c.rebuild(ctx, old)
		if !isKnown {
			return interim{}
		}
		applies := map[manifest.ID]bool{}
		for _, object := range objects {
			applies[object.ID] = true
		}
		return interim{by: old, applies: applies}
	})
}

// waitsFor reports whether a Kustomization applies a commit only after another has. A readyExpr replaces that rule.
func (k *kustomization) waitsFor(other *kustomization) bool {
	return sourceKeyOf(k.Object) == sourceKeyOf(other.Object) && slices.ContainsFunc(k.spec().Get("dependsOn").Elements(), func(ref *node.Node) bool {
		return ref.Get("name").Value() == other.Name && cmp.Or(ref.Get("namespace").Value(), k.Namespace) == other.Namespace && ref.Get("readyExpr").Absent()
	})
}
