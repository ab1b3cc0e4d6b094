package controllers

import (
	"context"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

func dependencies(object client.Object) []string {
	patchSet, _ := object.(*v1alpha1.PatchSet)
	var keys []string
	for _, key := range sourceKeys(patchSet) {
		keys = append(keys, key.String())
	}
	if patchSet.Spec.ClusterSchemas {
		keys = append(keys, clusterSchemas)
	}
	return keys
}

// sourceChanged compares the whole artifact: a change of ignore gives a new digest under the same revision.
func sourceChanged(update event.UpdateEvent) bool {
	old, _ := update.ObjectOld.(fluxSource)
	updated, _ := update.ObjectNew.(fluxSource)
	return !equality.Semantic.DeepEqual(old.GetArtifact(), updated.GetArtifact()) ||
		conditions.IsFalse(old, meta.ReadyCondition) != conditions.IsFalse(updated, meta.ReadyCondition) ||
		updated.GetArtifact() == nil && conditions.GetReason(old, meta.ReadyCondition) != conditions.GetReason(updated, meta.ReadyCondition)
}

func (r *Reconciler) dependents(ctx context.Context, key string) []ctrl.Request {
	var list v1alpha1.PatchSetList
	if err := r.cached.List(ctx, &list, client.MatchingFields{dependsOn: key}, client.UnsafeDisableDeepCopy); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "cannot list the PatchSets that use a source", "source", key)
	}
	requests := make([]ctrl.Request, len(list.Items))
	for i := range list.Items {
		requests[i].NamespacedName = client.ObjectKeyFromObject(&list.Items[i])
	}
	return requests
}

func (r *Reconciler) usersOfClusterSchemas(ctx context.Context, _ client.Object) []ctrl.Request {
	return r.dependents(ctx, clusterSchemas)
}

// usersOf enqueues the PatchSets that read a source and, for an ExternalArtifact, the PatchSet of the same name.
func (r *Reconciler) usersOf(kind string) handler.MapFunc {
	return func(ctx context.Context, object client.Object) []ctrl.Request {
		name := client.ObjectKeyFromObject(object)
		requests := r.dependents(ctx, keyOfObject(kind, name).String())
		requests = append(requests, r.usersOfChart(keyOfObject(kind, name))...)
		if kind == sourcev1.ExternalArtifactKind && r.cached.Get(ctx, name, &v1alpha1.PatchSet{}) == nil {
			requests = append(requests, ctrl.Request{NamespacedName: name})
			// Recreate a deleted ExternalArtifact at once, without waiting for a slow render.
			if current := r.runningRender(name); current != nil && isGone(r.cached.Get(ctx, name, &sourcev1.ExternalArtifact{})) {
				current.cancel(errSuperseded)
			}
		}
		r.supersede(ctx, requests...)
		return requests
	}
}

// specChanged cancels a PatchSet's render, and enqueues all that read its artifact, however indirectly: the new spec
// may create or break a cycle.
func (r *Reconciler) specChanged(ctx context.Context, patchSet client.Object) []ctrl.Request {
	found := r.withReaders(ctx, patchSet)
	r.supersede(ctx, found[0])
	return found[1:]
}

// withReaders returns a PatchSet, and then all that read its artifact, however indirectly.
func (r *Reconciler) withReaders(ctx context.Context, patchSet client.Object) []ctrl.Request {
	found := []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(patchSet)}}
	seen := map[types.NamespacedName]bool{found[0].NamespacedName: true}
	for i := 0; i < len(found); i++ {
		for _, request := range r.dependents(ctx, keyOfObject(sourcev1.ExternalArtifactKind, found[i].NamespacedName).String()) {
			if !seen[request.NamespacedName] {
				seen[request.NamespacedName], found = true, append(found, request)
			}
		}
	}
	return found
}

func (r *Reconciler) watchStore(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
	go func() {
		for {
			select {
			case owner := <-r.store.Lost():
				queue.Add(ctrl.Request{NamespacedName: owner})
			case <-ctx.Done():
				return
			}
		}
	}()
	return nil
}
