package controllers

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

// errSuperseded cancels a render whose spec or sources have changed. That change has queued the next reconciliation.
var errSuperseded = errors.New("superseded")

// mostSuperseded is how many renders in a row give way to a new revision. Without a bound, a source
// that changes faster than it renders would never be published.
const mostSuperseded = 5

// activeRender is a render in progress, and the spec and sources that it was started for.
type activeRender struct {
	uid        types.UID
	generation int64
	// inputs is nil if a new revision has to wait.
	inputs *inputs
	cancel context.CancelCauseFunc
}

// supersedable returns a context that ends with errSuperseded at a deletion, a new spec or a new revision.
func (r *reconciliation) supersedable(ctx context.Context, given *inputs) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	name, current := client.ObjectKeyFromObject(r.patchSet), &activeRender{uid: r.patchSet.UID, generation: r.patchSet.Generation, cancel: cancel}
	if r.state.superseded < mostSuperseded {
		current.inputs = given
	}
	r.active.Store(name, current)
	r.supersede(ctx, ctrl.Request{NamespacedName: name}) // for what has changed since it was read
	return ctx, func() {
		if r.state.superseded++; !errors.Is(context.Cause(ctx), errSuperseded) {
			r.state.superseded = 0
		}
		r.active.Delete(name)
		cancel(nil)
	}
}

// supersede ends those of the PatchSets' renders that are out of date.
func (r *Reconciler) supersede(ctx context.Context, requests ...ctrl.Request) {
	for _, request := range requests {
		if current := r.runningRender(request.NamespacedName); current != nil && r.isOutdated(ctx, request.NamespacedName, current) {
			current.cancel(errSuperseded)
		}
	}
}

func (r *Reconciler) runningRender(name types.NamespacedName) *activeRender {
	stored, _ := r.active.Load(name)
	current, _ := stored.(*activeRender)
	return current
}

// isOutdated relies on a deletion raising the generation.
func (r *Reconciler) isOutdated(ctx context.Context, name types.NamespacedName, current *activeRender) bool {
	now := &v1alpha1.PatchSet{}
	if err := r.cached.Get(ctx, name, now, client.UnsafeDisableDeepCopy); err != nil {
		return isGone(err)
	}
	if outdated := now.UID != current.uid || now.Generation > current.generation; outdated || current.inputs == nil {
		return outdated
	}
	for key, used := range current.inputs.byKey {
		if object := fluxSources()[key.Kind]; !key.IsURL() {
			err := r.cached.Get(ctx, objectKey(key), object, client.UnsafeDisableDeepCopy)
			if isGone(err) || err == nil && (!object.GetArtifact().HasDigest(used.Digest) || object.GetArtifact().URL != used.address) {
				return true
			}
		}
	}
	return false
}
