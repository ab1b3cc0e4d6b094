package controllers

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	fluxcontroller "github.com/fluxcd/pkg/runtime/controller"
	"github.com/fluxcd/pkg/runtime/predicates"
	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/controllers/internal/schedule"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/output/store"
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
	workers := max(1, options.Concurrency)
	budget := schedule.NewBudget(cmp.Or(options.MemoryBytes, schedule.NoLimit), options.CacheBytes, workers)
	manager, cache := with.Manager, load.NewCache(budget.Cache)
	r := &Reconciler{
		Options: options, cached: client.WithFieldOwner(manager.GetClient(), Name), live: manager.GetAPIReader(), events: with.Events,
		store: with.Store, cache: cache,
		scheduler: schedule.NewScheduler(budget, workers), metrics: newMetrics(manager, with.Registry, cache),
	}
	var err error
	if r.downloads, err = newDownloads(with.Store.Path(), options.AllowedURLs, r.metrics.downloads); err != nil {
		return fmt.Errorf("preparing the temporary directory: %w", err)
	}
	if r.discoverer, err = newDiscoverer(manager.GetConfig()); err != nil {
		return fmt.Errorf("setting up discovery: %w", err)
	}
	if err := errors.Join(manager.Add(r.store), manager.GetFieldIndexer().IndexField(ctx, &v1alpha1.PatchSet{}, dependsOn, dependencies)); err != nil {
		return fmt.Errorf("setting up the controller; is the PatchSet CRD installed? %w", err)
	}
	crd := &metav1.PartialObjectMetadata{}
	crd.SetGroupVersionKind(crdKind())
	newGeneration := predicate.GenerationChangedPredicate{}
	watches := ctrl.NewControllerManagedBy(manager).
		For(&v1alpha1.PatchSet{}, builder.WithPredicates(predicate.Or[client.Object](newGeneration, predicates.ReconcileRequestedPredicate{}))).
		Watches(&v1alpha1.PatchSet{}, handler.EnqueueRequestsFromMapFunc(r.specChanged), builder.WithPredicates(newGeneration)).
		Watches(crd, handler.EnqueueRequestsFromMapFunc(r.usersOfClusterSchemas), builder.WithPredicates(newGeneration)).
		Watches(crd, handler.EnqueueRequestsFromMapFunc(r.discoverer.onCRD)).
		WatchesRawSource(source.Func(r.discoverer.start)).
		WatchesRawSource(source.Func(r.watchStore)).
		// Most of these goroutines only wait: the scheduler limits how many render at once.
		WithOptions(controller.Options{MaxConcurrentReconciles: schedule.MaxRequests, RateLimiter: fluxcontroller.GetRateLimiter(options.RateLimiter)})
	for kind, object := range fluxSources() {
		watch := source.Kind[client.Object](manager.GetCache(), object, handler.EnqueueRequestsFromMapFunc(r.usersOf(kind)), predicate.Funcs{UpdateFunc: sourceChanged})
		// Not waiting for it lets the controller start, and finalize, while a Flux CRD is missing.
		watches = watches.WatchesRawSource(source.Func(watch.Start))
	}
	consumers := source.Kind[client.Object](manager.GetCache(), &kustomizev1.Kustomization{},
		handler.EnqueueRequestsFromMapFunc(r.discoverer.onConsumer), consumerChanged())
	return watches.WatchesRawSource(source.Func(consumers.Start)).Complete(r)
}
