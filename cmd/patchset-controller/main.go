// Command patchset-controller renders PatchSets in a cluster, for Flux to apply.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/artifact/digest"
	"github.com/fluxcd/pkg/runtime/client"
	"github.com/fluxcd/pkg/runtime/controller"
	"github.com/fluxcd/pkg/runtime/events"
	"github.com/fluxcd/pkg/runtime/leaderelection"
	"github.com/fluxcd/pkg/runtime/logger"
	"github.com/fluxcd/pkg/runtime/probes"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	ctrlclient "sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/controllers"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/output/store"
	"github.com/patchset-dev/patchset/internal/version"
)

func main() {
	load.ServeChild()
	var s settings
	s.bind(pflag.CommandLine)
	pflag.CommandLine.AddGoFlag(flag.Lookup("kubeconfig"))
	pflag.Parse()
	if s.version {
		fmt.Println(controllers.Name, version.String())
		return
	}
	logger.SetLogger(logger.NewLogger(s.log))
	if err := run(s); err != nil {
		ctrl.Log.Error(err, "the controller cannot run")
		os.Exit(1)
	}
}

func run(s settings) (err error) {
	if s.controller.Shard, err = controller.GetWatchSelector(s.watch); err != nil {
		return fmt.Errorf("--watch-label-selector: %w", err)
	}
	if digest.Canonical, err = digest.AlgorithmForName(s.artifacts.ArtifactDigestAlgo); err != nil {
		return fmt.Errorf("--artifact-digest-algo: %w", err)
	}
	if s.controller.JitterPercent = s.jitter.Percentage; s.controller.JitterPercent >= 100 {
		return errors.New("--interval-jitter-percentage must be less than 100")
	}
	manager, err := newManager(s)
	if err != nil {
		return err
	}
	probes.SetupChecks(manager, ctrl.Log)
	artifacts, storeErr := store.New(&s.artifacts)
	recorder, recorderErr := events.NewRecorder(manager, ctrl.Log, s.eventsAddress, controllers.Name)
	if err := errors.Join(storeErr, recorderErr); err != nil {
		return err
	}
	recorder.Client.RetryMax = 1 // events are sent in line, and must not hold up renders for long

	ctx := ctrl.SetupSignalHandler()
	s.controller.CacheBytes = s.cacheMiB * limit.MiB
	s.controller.MemoryBytes = debug.SetMemoryLimit(-1) // GOMEMLIMIT, which the Deployment sets to the Pod's limit
	with := controllers.Dependencies{Manager: manager, Store: artifacts, Events: recorder, Registry: metrics.Registry}
	if err := controllers.Setup(ctx, with, s.controller); err != nil {
		return err
	}
	return manager.Start(ctx)
}

func newManager(s settings) (ctrl.Manager, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(v1alpha1.AddToScheme(scheme), sourcev1.AddToScheme(scheme), kustomizev1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	namespace := os.Getenv("RUNTIME_NAMESPACE")
	watched := cache.Options{
		// A shard's selector is for PatchSets alone: their sources may belong to any shard.
		ByObject:         map[ctrlclient.Object]cache.ByObject{&v1alpha1.PatchSet{}: {Label: s.controller.Shard}},
		DefaultTransform: cache.TransformStripManagedFields(),
	}
	if !s.watch.AllNamespaces {
		if namespace == "" {
			return nil, errors.New("--watch-all-namespaces=false needs RUNTIME_NAMESPACE")
		}
		watched.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	lease := controllers.Name + "-leader-election"
	if s.watch.LabelSelector != "" {
		lease = leaderelection.GenerateID(lease, s.watch.LabelSelector)
	}
	return ctrl.NewManager(client.GetConfigOrDie(s.client), ctrl.Options{
		Scheme: scheme, Cache: watched,
		HealthProbeBindAddress: s.healthAddress, Metrics: metricsserver.Options{BindAddress: s.metricsAddress},
		LeaderElection: s.leader.Enable, LeaderElectionID: lease, LeaderElectionNamespace: namespace,
		LeaderElectionReleaseOnCancel: s.leader.ReleaseOnCancel,
		LeaseDuration:                 &s.leader.LeaseDuration, RenewDeadline: &s.leader.RenewDeadline, RetryPeriod: &s.leader.RetryPeriod,
	})
}
