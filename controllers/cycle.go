package controllers

import (
	"context"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/input/source"
)

// checkForCycle follows ExternalArtifacts to the PatchSets of their names. A PatchSet that fed on its
// own output would apply its patches again and again, and keep what upstream has removed.
func (r *reconciliation) checkForCycle(ctx context.Context) error {
	return r.follow(ctx, r.patchSet, []string{r.patchSet.Name}, map[source.Key]bool{})
}

func (r *reconciliation) follow(ctx context.Context, from *v1alpha1.PatchSet, chain []string, seen map[source.Key]bool) error {
	for _, key := range sourceKeys(from) {
		if key.Kind != sourcev1.ExternalArtifactKind || seen[key] || !r.mayRead(from, key) {
			continue
		}
		seen[key] = true
		longer := append(slices.Clip(chain), key.Name)
		if objectKey(key) == client.ObjectKeyFromObject(r.patchSet) {
			return stall(v1alpha1.SourceCycleReason, "the PatchSet is its own source, in a cycle: %s; point one of these sourceRefs elsewhere",
				strings.Join(longer, " -> "))
		}
		if r.isForeignArtifact(ctx, key) {
			continue
		}
		producer := &v1alpha1.PatchSet{}
		if err := r.live.Get(ctx, objectKey(key), producer); isGone(err) { // live, since it may be another shard's
			continue
		} else if err != nil {
			return retry(v1alpha1.FetchFailedReason, "reading the PatchSet behind %s: %w", key, err)
		}
		if err := r.follow(ctx, producer, longer, seen); err != nil {
			return err
		}
	}
	return nil
}

// isForeignArtifact is true for an ExternalArtifact that no PatchSet owns. No cycle leads through it.
func (r *Reconciler) isForeignArtifact(ctx context.Context, key source.Key) bool {
	found := &sourcev1.ExternalArtifact{}
	if r.cached.Get(ctx, objectKey(key), found, client.UnsafeDisableDeepCopy) != nil {
		return false
	}
	owner := metav1.GetControllerOfNoCopy(found)
	return owner == nil || owner.Kind != v1alpha1.Kind
}
