package controllers

import (
	"context"
	"fmt"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/controllers/internal/schedule"
	"github.com/patchset-dev/patchset/internal/engine/limit"
)

// ownExternalArtifact returns the ExternalArtifact of a PatchSet's name if that is the PatchSet's.
func (r *Reconciler) ownExternalArtifact(ctx context.Context, patchSet *v1alpha1.PatchSet) (own *sourcev1.ExternalArtifact, foreign bool, err error) {
	found := &sourcev1.ExternalArtifact{}
	switch err := r.live.Get(ctx, client.ObjectKeyFromObject(patchSet), found); {
	case isGone(err):
		return nil, false, nil
	case err != nil:
		return nil, false, fmt.Errorf("reading the ExternalArtifact: %w", err)
	case !metav1.IsControlledBy(found, patchSet):
		return nil, true, nil
	}
	return found, false, nil
}

func (r *reconciliation) findExternal(ctx context.Context) error {
	own, foreign, err := r.ownExternalArtifact(ctx, r.patchSet)
	if r.external = own; foreign {
		return stall(v1alpha1.ArtifactConflictReason,
			"the ExternalArtifact %s exists and is not owned by this PatchSet; delete it, or give the PatchSet another name", r.patchSet.Name)
	}
	return err
}

// restore finds the last published artifact, and publishes it again if the ExternalArtifact was changed or deleted.
func (r *reconciliation) restore(ctx context.Context) error {
	if err := r.findExternal(ctx); err != nil {
		return err
	}
	name, status := client.ObjectKeyFromObject(r.patchSet), &r.patchSet.Status
	// The status and the ExternalArtifact are written one after the other. If they differ, trust the ExternalArtifact,
	// which Flux reads.
	if r.external != nil {
		if published := r.external.Status.Artifact.DeepCopy(); r.store.Locate(name, published) && !status.Artifact.HasRevision(published.Revision) {
			status.Artifact, status.InputDigest = published, ""
		}
	}
	if !r.store.Locate(name, status.Artifact) {
		status.Artifact = nil
		return nil
	}
	r.migrateBaseline(limit.NewUsageWithin(&limit.Memory{Bytes: r.scheduler.Bytes(schedule.Small)}))
	return r.publish(ctx)
}

// publish copies the status's artifact to the ExternalArtifact, which it creates if need be.
func (r *reconciliation) publish(ctx context.Context) error {
	artifact := r.patchSet.Status.Artifact
	if r.external == nil {
		created := newExternalArtifact(r.patchSet)
		if err := r.cached.Create(ctx, created); err != nil {
			return fmt.Errorf("creating the ExternalArtifact, which needs Flux 2.7 or later: %w", err)
		}
		r.external = created
	}
	before := r.external.Status.DeepCopy()
	r.external.Status.Artifact = artifact.DeepCopy()
	if before.Artifact.HasDigest(artifact.Digest) {
		r.external.Status.Artifact.LastUpdateTime = before.Artifact.LastUpdateTime
	}
	conditions.MarkTrue(r.external, meta.ReadyCondition, meta.SucceededReason, "stored artifact for revision %s", artifact.Revision)
	if !equality.Semantic.DeepEqual(before, &r.external.Status) {
		if err := r.cached.Status().Update(ctx, r.external); err != nil {
			return fmt.Errorf("updating the ExternalArtifact: %w", err)
		}
	}
	if !before.Artifact.HasRevision(artifact.Revision) {
		r.recordEvent(ctx, corev1.EventTypeNormal, v1alpha1.NewArtifactReason, r.readyMessage())
	}
	return nil
}

// checkStorage garbage-collects older artifacts. If the current file is missing, it sets the ArtifactLost condition.
func (r *reconciliation) checkStorage(ctx context.Context) error {
	const message = "the file of the last good artifact is lost, so Flux can apply nothing until the PatchSet renders again"
	artifact := r.patchSet.Status.Artifact
	if r.fileIsIntact || r.store.Has(artifact) {
		conditions.Delete(r.patchSet, v1alpha1.ArtifactLostCondition)
		return r.store.Keep(ctx, client.ObjectKeyFromObject(r.patchSet), *artifact)
	}
	if !conditions.Has(r.stored, v1alpha1.ArtifactLostCondition) {
		r.recordEvent(ctx, corev1.EventTypeWarning, v1alpha1.ArtifactLostCondition, message)
	}
	conditions.MarkTrue(r.patchSet, v1alpha1.ArtifactLostCondition, v1alpha1.ArtifactLostCondition, message)
	return nil
}

func newExternalArtifact(patchSet *v1alpha1.PatchSet) *sourcev1.ExternalArtifact {
	return &sourcev1.ExternalArtifact{
		ObjectMeta: metav1.ObjectMeta{
			Name: patchSet.Name, Namespace: patchSet.Namespace,
			Labels:          map[string]string{"app.kubernetes.io/managed-by": Name},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(patchSet, v1alpha1.GroupVersion().WithKind(v1alpha1.Kind))},
		},
		Spec: sourcev1.ExternalArtifactSpec{SourceRef: &meta.NamespacedObjectKindReference{
			APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.Kind, Name: patchSet.Name, Namespace: patchSet.Namespace,
		}},
	}
}
