package controllers

import (
	"context"
	"fmt"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

// saveStatus writes the status if it has changed, so that an idle PatchSet costs no write.
func (r *reconciliation) saveStatus(ctx context.Context) error {
	if equality.Semantic.DeepEqual(r.stored.Status, r.patchSet.Status) {
		return nil
	}
	// Patch overwrites its argument with the response, which may hold a newer spec than was reconciled.
	answer := r.patchSet.DeepCopy()
	if err := r.cached.Status().Patch(ctx, answer, client.MergeFrom(r.stored)); err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	r.patchSet.ResourceVersion = answer.ResourceVersion
	r.stored = r.patchSet.DeepCopy()
	return nil
}

func (r *reconciliation) markSuspended(ctx context.Context) error {
	conditions.Delete(r.patchSet, meta.ReconcilingCondition)
	r.patchSet.Status.State, r.patchSet.Status.ObservedGeneration = v1alpha1.StateSuspended, r.patchSet.Generation
	return r.saveStatus(ctx)
}

// showProgress says that a render is under way: at once for a new spec, and otherwise only if the
// render is slow, since the write can take longer than the render. The status is the caller's again
// once it has called done.
func (r *reconciliation) showProgress(ctx context.Context) (done func()) {
	const slow = 100 * time.Millisecond
	if r.patchSet.Status.State == v1alpha1.StateRendering {
		return func() {} // keep the message of a wait for charts
	}
	if r.patchSet.Status.ObservedGeneration != r.patchSet.Generation {
		r.markRendering(ctx)
		return func() {}
	}
	if conditions.IsFalse(r.patchSet, meta.ReadyCondition) {
		return func() {} // keep Ready=False during retries, or the condition would flap
	}
	written := make(chan struct{})
	timer := time.AfterFunc(slow, func() {
		defer close(written)
		r.markRendering(ctx)
	})
	return func() {
		if !timer.Stop() {
			<-written
		}
	}
}

func (r *reconciliation) markRendering(ctx context.Context) {
	const message = "rendering"
	conditions.MarkReconciling(r.patchSet, meta.ProgressingReason, message)
	conditions.MarkUnknown(r.patchSet, meta.ReadyCondition, meta.ProgressingReason, message)
	r.patchSet.Status.State = v1alpha1.StateRendering
	if err := r.saveStatus(ctx); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "cannot show progress") // the render is still worth having
	}
}

// markWaiting says which releases wait for their charts. It leaves observedGeneration, since the spec has no outcome yet.
func (r *reconciliation) markWaiting(ctx context.Context, pending error) error {
	conditions.MarkReconciling(r.patchSet, meta.ProgressingReason, "%s", messageOf(pending))
	conditions.MarkUnknown(r.patchSet, meta.ReadyCondition, meta.ProgressingReason, "%s", messageOf(pending))
	r.patchSet.Status.State = v1alpha1.StateRendering
	return r.saveStatus(ctx)
}

// writeFinalStatus ends a reconciliation, whose outcome is nil or a failure.
func (r *reconciliation) writeFinalStatus(ctx context.Context, outcome error) error {
	status := &r.patchSet.Status
	status.ObservedGeneration = r.patchSet.Generation
	if requestedAt, found := meta.ReconcileAnnotationValue(r.patchSet.Annotations); found {
		status.SetLastHandledReconcileRequest(requestedAt)
	}
	if outcome != nil {
		r.markFailed(ctx, failureOf(outcome))
		return r.saveStatus(ctx)
	}
	if conditions.IsFalse(r.stored, meta.ReadyCondition) {
		r.recordEvent(ctx, corev1.EventTypeNormal, meta.SucceededReason, "recovered: "+r.readyMessage())
	}
	conditions.Delete(r.patchSet, meta.ReconcilingCondition)
	conditions.Delete(r.patchSet, meta.StalledCondition)
	conditions.MarkTrue(r.patchSet, meta.ReadyCondition, meta.SucceededReason, "%s", r.readyMessage())
	status.State = v1alpha1.StateReady
	return r.saveStatus(ctx)
}

func (r *reconciliation) readyMessage() string {
	status := r.patchSet.Status
	message := "rendered"
	if len(status.Sources) > 0 { // a process may have died between publishing and saying so
		message += " " + status.Sources[0].Revision
	}
	if len(status.Warnings) > 0 {
		message += ", with warnings in status.warnings"
	}
	return message
}

func (r *reconciliation) markFailed(ctx context.Context, cause *failure) {
	message := r.state.cause.withRevisions(messageOf(cause), r.patchSet.Status.Sources)
	if r.state.cause.unreported || conditions.GetReason(r.stored, meta.ReadyCondition) != cause.reason || conditions.GetMessage(r.stored, meta.ReadyCondition) != message {
		r.state.cause.unreported = false
		r.recordEvent(ctx, corev1.EventTypeWarning, cause.reason, messageOf(cause)) // an event names its own revisions
	}
	if cause.stalled {
		conditions.MarkStalled(r.patchSet, cause.reason, "%s", message)
	} else {
		conditions.MarkReconciling(r.patchSet, meta.ProgressingWithRetryReason, "%s", message)
	}
	conditions.MarkFalse(r.patchSet, meta.ReadyCondition, cause.reason, "%s", message)
	r.patchSet.Status.State = v1alpha1.StateFailed
}
