package controllers

import (
	"context"
	"errors"
	"fmt"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	fluxcontroller "github.com/fluxcd/pkg/runtime/controller"
	"github.com/fluxcd/pkg/runtime/predicates"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/download"
	"github.com/patchset-dev/patchset/internal/load"
	"github.com/patchset-dev/patchset/internal/store"
)

const (
	// dependsOn indexes PatchSets by the keys of their sources, and by clusterSchemas.
	dependsOn      = "dependsOn"
	clusterSchemas = "clusterSchemas"
)

// Dependencies are what the controller is built from.
type Dependencies struct {
	Manager  ctrl.Manager
	Store    *store.Store
	Events   record.EventRecorder
	Registry prometheus.Registerer
}

// Setup adds the controller and its artifact server to the manager.
func Setup(ctx context.Context, with Dependencies, options Options) error {
	manager, cache := with.Manager, load.NewCache(options.CacheBytes)
	r := &Reconciler{
		Options: options, cached: client.WithFieldOwner(manager.GetClient(), Name), live: manager.GetAPIReader(), events: with.Events,
		store: with.Store, cache: cache, urlClient: download.NewGuardedClient(), metrics: newMetrics(manager, with.Registry, cache),
	}
	if err := errors.Join(manager.Add(r.store), manager.GetFieldIndexer().IndexField(ctx, &v1alpha1.PatchSet{}, dependsOn, dependencies)); err != nil {
		return fmt.Errorf("setting up the controller; is the PatchSet CRD installed? %w", err)
	}
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(crdKind())
	specChanged := predicate.GenerationChangedPredicate{}
	watches := ctrl.NewControllerManagedBy(manager).
		For(&v1alpha1.PatchSet{}, builder.WithPredicates(predicate.Or[client.Object](specChanged, predicates.ReconcileRequestedPredicate{}))).
		Watches(&v1alpha1.PatchSet{}, handler.EnqueueRequestsFromMapFunc(r.downstreamOf), builder.WithPredicates(specChanged)).
		Watches(crd, handler.EnqueueRequestsFromMapFunc(r.usersOfClusterSchemas), builder.WithPredicates(specChanged)).
		WatchesRawSource(source.Func(r.watchStore)).
		WithOptions(controller.Options{MaxConcurrentReconciles: options.Concurrency, RateLimiter: fluxcontroller.GetRateLimiter(options.RateLimiter)})
	for kind, object := range fluxSources() {
		watch := source.Kind[client.Object](manager.GetCache(), object, handler.EnqueueRequestsFromMapFunc(r.usersOf(kind)), predicate.Funcs{UpdateFunc: sourceChanged})
		// Not waiting for it lets the controller start, and finalize, while a Flux CRD is missing.
		watches = watches.WatchesRawSource(source.Func(watch.Start))
	}
	return watches.Complete(r)
}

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

// sourceChanged looks at the whole artifact: a change of ignore gives a new digest under the same revision.
func sourceChanged(update event.UpdateEvent) bool {
	old, _ := update.ObjectOld.(fluxSource)
	updated, _ := update.ObjectNew.(fluxSource)
	return !equality.Semantic.DeepEqual(old.GetArtifact(), updated.GetArtifact()) ||
		conditions.IsFalse(old, meta.ReadyCondition) != conditions.IsFalse(updated, meta.ReadyCondition)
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

// usersOf wakes the PatchSets that read a source and, for an ExternalArtifact, the one of its name.
func (r *Reconciler) usersOf(kind string) handler.MapFunc {
	return func(ctx context.Context, object client.Object) []ctrl.Request {
		name := client.ObjectKeyFromObject(object)
		requests := r.dependents(ctx, sourceKey{kind, name}.String())
		if kind == sourcev1.ExternalArtifactKind && r.cached.Get(ctx, name, &v1alpha1.PatchSet{}) == nil {
			requests = append(requests, ctrl.Request{NamespacedName: name})
		}
		return requests
	}
}

// downstreamOf wakes all that feed on a PatchSet, however indirectly: its spec may close or break a cycle.
func (r *Reconciler) downstreamOf(ctx context.Context, patchSet client.Object) []ctrl.Request {
	found := []ctrl.Request{{NamespacedName: client.ObjectKeyFromObject(patchSet)}}
	seen := map[types.NamespacedName]bool{found[0].NamespacedName: true}
	for i := 0; i < len(found); i++ {
		for _, request := range r.dependents(ctx, sourceKey{sourcev1.ExternalArtifactKind, found[i].NamespacedName}.String()) {
			if !seen[request.NamespacedName] {
				seen[request.NamespacedName], found = true, append(found, request)
			}
		}
	}
	return found[1:]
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
