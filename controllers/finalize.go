package controllers

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

// finalize says in the status why a deletion is stuck, if it is.
func (r *reconciliation) finalize(ctx context.Context) error {
	err := r.removeAll(ctx, r.patchSet)
	if err == nil || apierrors.IsConflict(err) {
		return err
	}
	r.markFailed(ctx, &failure{reason: v1alpha1.DeletionFailedReason, cause: fmt.Errorf("the deletion is stuck: %w", err)})
	return errors.Join(err, r.saveStatus(ctx))
}

// removeAll removes the ExternalArtifact, the sources made for charts, and the files. The finalizer stays until all are gone.
func (r *Reconciler) removeAll(ctx context.Context, patchSet *v1alpha1.PatchSet) error {
	own, _, err := r.ownExternalArtifact(ctx, patchSet)
	if err != nil {
		return err
	}
	if own != nil {
		if err := r.cached.Delete(ctx, own, client.Preconditions{UID: &own.UID}); err != nil && !isGone(err) {
			return fmt.Errorf("deleting the ExternalArtifact: %w", err)
		}
	}
	if err := r.deleteOwnedSources(ctx, r.live, patchSet, nil); err != nil {
		return err
	}
	if err := r.forget(client.ObjectKeyFromObject(patchSet)); err != nil {
		return err
	}
	return client.IgnoreNotFound(r.setFinalizer(ctx, patchSet, controllerutil.RemoveFinalizer))
}

// forget drops all that this process holds for a PatchSet.
func (r *Reconciler) forget(name types.NamespacedName) error {
	r.states.Delete(name)
	r.discoverer.unsubscribe(name)
	r.metrics.forget(name)
	return r.store.Remove(name)
}

func (r *Reconciler) setFinalizer(ctx context.Context, patchSet *v1alpha1.PatchSet, change func(client.Object, string) bool) error {
	before := patchSet.DeepCopy()
	if !change(patchSet, v1alpha1.Finalizer) {
		return nil
	}
	return r.cached.Patch(ctx, patchSet, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
