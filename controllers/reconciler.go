// Package controllers holds the PatchSet controller. It renders a PatchSet from the artifacts of
// Flux sources, and publishes the result as an ExternalArtifact.
package controllers

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/fluxcd/pkg/runtime/controller"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/controllers/internal/schedule"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/output/store"
)

// Name is the controller's name in events, leases and managed fields.
const Name = "patchset-controller"

// +kubebuilder:rbac:groups=patchset.dev,resources=patchsets,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=patchset.dev,resources=patchsets/status,verbs=patch
// +kubebuilder:rbac:groups=patchset.dev,resources=patchsets/finalizers,verbs=update
// +kubebuilder:rbac:groups=source.toolkit.fluxcd.io,resources=buckets;gitrepositories;helmcharts;helmrepositories;ocirepositories,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=source.toolkit.fluxcd.io,resources=externalartifacts,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=source.toolkit.fluxcd.io,resources=externalartifacts/status,verbs=update
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;list;watch
// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch

// Options are the operator's choices.
type Options struct {
	// Shard picks the PatchSets that this process looks after.
	Shard                labels.Selector
	NoCrossNamespaceRefs bool
	AllowedURLs          download.AllowList
	// CacheBytes bounds the parsed sources kept between renders.
	CacheBytes int64
	// MemoryBytes is the limit of the process and its children, or zero. Setup derives the garbage collector's limit
	// from it.
	MemoryBytes int64
	Concurrency int
	// MaxTimeout, unless it is zero, caps a PatchSet's timeout. MinInterval is the floor of its interval.
	MaxTimeout, MinInterval time.Duration
	// JitterPercent is by how much an interval may be shorter or longer.
	JitterPercent uint8
	RateLimiter   controller.RateLimiterOptions
}

// Reconciler reconciles PatchSets.
type Reconciler struct {
	Options
	// cached reads sources. What the controller writes itself is read live: acting on an older copy would
	// repeat a render and its events.
	cached client.Client
	live   client.Reader
	events record.EventRecorder

	store      *store.Store
	cache      *load.Cache
	downloads  *downloads
	discoverer *discoverer
	scheduler  *schedule.Scheduler
	metrics    *metrics
	// states holds a *renderState for each PatchSet, by name, and active an *activeRender for each that is being
	// rendered.
	states, active sync.Map
}

// Reconcile brings a PatchSet's artifact and status up to date.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	slots, admitted := r.scheduler.Open(request.Namespace)
	if !admitted {
		return ctrl.Result{RequeueAfter: requeueDelay}, nil
	}
	defer slots.Close()
	start := time.Now()
	if err := slots.Await(ctx, schedule.Small); err != nil {
		return ctrl.Result{}, err
	}
	r.metrics.time(stageQueue, start)
	patchSet := &v1alpha1.PatchSet{}
	switch err := r.live.Get(ctx, request.NamespacedName, patchSet); {
	case apierrors.IsNotFound(err):
		return ctrl.Result{}, r.forget(request.NamespacedName)
	case err != nil:
		return ctrl.Result{}, err
	case !r.Shard.Matches(labels.Set(patchSet.Labels)):
		r.metrics.forget(request.NamespacedName)
		return ctrl.Result{}, nil
	}
	defer r.metrics.observe(ctx, patchSet, time.Now())
	if patchSet.DeletionTimestamp.IsZero() {
		if err := r.setFinalizer(ctx, patchSet, controllerutil.AddFinalizer); err != nil {
			return ctrl.Result{}, err
		}
	}
	run := &reconciliation{Reconciler: r, patchSet: patchSet, stored: patchSet.DeepCopy(), slots: slots, state: r.stateOf(patchSet)}
	return run.execute(ctx)
}

// requeueDelay is when a reconciliation that was refused or superseded is tried again.
const requeueDelay = time.Second

// pendingDelay is when a PatchSet that waits for a chart looks again. The chart's arrival wakes it at once, but a failure of
// the repository behind it does not.
const pendingDelay = 5 * time.Second

// jittered stands in for Flux's jitter package, whose source of randomness is not safe for concurrent use.
func (r *Reconciler) jittered(interval time.Duration) time.Duration {
	return interval + time.Duration((2*rand.Float64()-1)*float64(r.JitterPercent)/100*float64(interval))
}

// reconciliation is one run of Reconcile for one PatchSet.
type reconciliation struct {
	*Reconciler
	// patchSet is changed in place; stored is what the API server has.
	patchSet, stored *v1alpha1.PatchSet
	// external is nil until the PatchSet has an ExternalArtifact of its own.
	external *sourcev1.ExternalArtifact
	// fileIsIntact is true once the file of the status's artifact has been written or verified.
	fileIsIntact bool
	slots        *schedule.Request
	clock        *clock
	state        *renderState
}

func (r *reconciliation) execute(ctx context.Context) (ctrl.Result, error) {
	if !r.patchSet.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, r.finalize(ctx)
	}
	outcome := r.reconcile(ctx)
	switch {
	case ctx.Err() != nil:
		return ctrl.Result{}, ctx.Err() // shutting down is no failure of the PatchSet's
	case errors.Is(outcome, errSuperseded):
		return ctrl.Result{RequeueAfter: requeueDelay}, nil
	case isPending(outcome):
		return ctrl.Result{RequeueAfter: pendingDelay}, r.markWaiting(ctx, outcome)
	case r.patchSet.Spec.Suspend:
		return ctrl.Result{}, errors.Join(unlessStalled(outcome), r.markSuspended(ctx))
	}
	if err := errors.Join(unlessStalled(outcome), r.writeFinalStatus(ctx, outcome)); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: r.jittered(max(r.MinInterval, r.patchSet.GetInterval()))}, nil
}

// reconcile publishes a new artifact if it can, and else keeps the last good one available.
func (r *reconciliation) reconcile(ctx context.Context) error {
	// The ExternalArtifact comes first, so that events about any other failure reach it.
	if err := withDefaultTimeout(ctx, r.restore); err != nil {
		return err
	}
	var outcome error
	if !r.patchSet.Spec.Suspend {
		outcome = r.updateInTime(ctx)
	}
	if r.patchSet.Status.Artifact == nil || errors.Is(outcome, errSuperseded) {
		return outcome
	}
	defer r.metrics.time(stagePublish, time.Now())
	if err := withDefaultTimeout(ctx, r.publish); err != nil {
		return err
	}
	return cmp.Or(withDefaultTimeout(ctx, r.checkStorage), outcome)
}

// withDefaultTimeout bounds a step that only talks to the API server or the disk.
func withDefaultTimeout(ctx context.Context, step func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, v1alpha1.DefaultTimeout)
	defer cancel()
	return step(ctx)
}

func (r *reconciliation) updateInTime(ctx context.Context) error {
	timeout, setting := r.patchSet.GetTimeout(), "spec.timeout"
	if r.MaxTimeout > 0 && timeout >= r.MaxTimeout {
		timeout, setting = r.MaxTimeout, "the controller's --max-timeout"
	}
	ctx, clock, stop := startClock(ctx, timeout)
	defer stop()
	r.clock = clock
	err := r.update(ctx)
	if err != nil && !errors.Is(err, errSuperseded) && errors.Is(context.Cause(ctx), context.DeadlineExceeded) {
		return retry(v1alpha1.TimeoutReason, "not done within the timeout of %s; fix the cause or raise %s: %w", timeout, setting, err)
	}
	return err
}

func (r *reconciliation) update(ctx context.Context) error {
	given, err := r.gatherInputs(ctx)
	if err != nil {
		r.state.cause = cause{} // no revision is to blame for a source that is missing
		return err
	}
	status := &r.patchSet.Status
	r.state.cause.update(given.sources, status.Sources)
	asked := lookups{groups: status.ClusterSchemaGroups, charts: status.Charts}
	if r.fileIsIntact = given.digest(asked) == status.InputDigest && r.store.Has(status.Artifact); !r.fileIsIntact {
		err = r.render(ctx, given)
	}
	return cmp.Or(err, given.failing)
}
