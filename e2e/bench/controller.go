package main

import (
	"fmt"
	"maps"
	"strings"
	"time"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

const rounds = 15

// follow returns a function that waits for the next event on an object of a kind that passes a test.
func follow[Object client.Object](t fixture.T, tenant *stack.Namespace, list client.ObjectList) func(passes func(Object) bool) Object {
	// Version 0 starts from the API server's cache, which need not wait for etcd to confirm that it is current.
	watcher, err := tenant.Watch(t.Context(), list, &client.ListOptions{Namespace: tenant.Name, Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	require.NoError(t, err)
	t.Cleanup(watcher.Stop)
	return func(passes func(Object) bool) Object {
		for {
			var event watch.Event
			select {
			case event = <-watcher.ResultChan():
			case <-time.After(time.Minute):
			}
			object, ok := event.Object.(Object)
			require.True(t, ok, "what was awaited did not happen: %v", event.Object)
			if passes(object) {
				return object
			}
		}
	}
}

// withCluster returns the benchmark with a cluster that ends when it is closed, so that it slows no other.
func (b *bench) withCluster() (own *bench, cluster *stack.Cluster, closeCluster func()) {
	t := fixture.NewStandalone(b.t.Context())
	own = new(*b)
	own.t = t
	return own, stack.NewCluster(t), t.Close
}

func (b *bench) coldStart() {
	b, cluster, closeCluster := b.withCluster()
	defer closeCluster()
	const patchSets, sources, idle = 500, 5, 30 * time.Second
	tenant := cluster.NewNamespace(b.t, nil)
	for i := range sources {
		tenant.Publish(fmt.Sprint("source-", i), fixture.Files{"all.yaml": fixture.Bundle(fmt.Sprint("lantern-", i), 1_020_000)})
	}
	for i := range patchSets {
		tenant.Apply(fixture.PatchSet(fmt.Sprint("p", i), fmt.Sprintf(
			"  interval: 20s\n  sourceRef: {kind: ExternalArtifact, name: source-%d}\n  containerPatches: [{patch: 'workingDir: /%d'}]\n", i%sources, i)))
	}
	next, ready, start := follow[*v1alpha1.PatchSet](b.t, tenant, &v1alpha1.PatchSetList{}), map[string]bool{}, time.Now()
	controller := cluster.StartController(b.t, b.controller)
	for len(ready) < patchSets {
		ready[next(func(p *v1alpha1.PatchSet) bool { return p.Status.State == v1alpha1.StateReady }).Name] = true
	}
	elapsed := time.Since(start)
	time.Sleep(5 * time.Second) // the last events are sent in the background
	writes := controller.Writes()
	time.Sleep(idle)
	table("Cold start", "PatchSets", "All Ready after", "Peak memory", "Writes in 30 idle seconds, at an interval of 20")
	row("500, on five sources of 1 MB", fmt.Sprintf("%.1f s", elapsed.Seconds()), mib(float64(stack.MemoryOf(controller.PID(), "VmHWM"))), fmt.Sprint(controller.Writes()-writes))
}

// latency is one PatchSet, whose sources the benchmark updates as source-controller would.
type latency struct {
	*stack.Namespace
	next     func(func(*sourcev1.ExternalArtifact) bool) *sourcev1.ExternalArtifact
	revision string
}

func newLatency(t fixture.T, cluster *stack.Cluster) *latency {
	tenant := cluster.NewNamespace(t, nil)
	return &latency{Namespace: tenant, next: follow[*sourcev1.ExternalArtifact](t, tenant, &sourcev1.ExternalArtifactList{})}
}

// await waits for the PatchSet's next artifact, and returns the time since its source's update was seen.
func (l *latency) await(source string, artifact meta.Artifact) float64 {
	l.SetArtifact(source, artifact)
	l.next(func(e *sourcev1.ExternalArtifact) bool {
		return e.Name == source && e.Status.Artifact.HasDigest(artifact.Digest)
	})
	start := time.Now()
	l.revision = l.next(func(e *sourcev1.ExternalArtifact) bool {
		return e.Name == "bench" && e.Status.Artifact != nil && e.Status.Artifact.Revision != l.revision
	}).Status.Artifact.Revision
	elapsed := time.Since(start)
	l.AwaitReady("bench")
	time.Sleep(100 * time.Millisecond) // so that one round does not run into the next
	return elapsed.Seconds()
}

// commits is a PatchSet's source, and the patches of each round.
type commits struct {
	name, spec string
	source     fixture.Files
	patches    func(round int) string
	// peers are the commands that give the same result in peersDir, one after the other.
	peers    [][]string
	peersDir string
}

func (b *bench) allCommits() (all []commits) {
	for _, input := range b.bundles {
		all = append(all, commits{
			name: input.name, source: fixture.Files{"all.yaml": input.text}, peers: [][]string{b.build()}, peersDir: b.project(input.text, input.deployment),
			patches: func(round int) string { return replicasPatch(input.deployment, round+5) },
		})
	}
	for _, input := range b.charts {
		all = append(all, commits{
			name: input.name, spec: asChart, source: input.files, peers: [][]string{b.template(), b.build()}, peersDir: b.chartProject(input),
			patches: func(round int) string {
				return fixture.PatchSet("library", strings.Replace(proxyEverywhere, "3128", fmt.Sprint(round), 1))
			},
		})
	}
	return all
}

func (b *bench) latencies() {
	all := b.allCommits()
	b, cluster, closeCluster := b.withCluster()
	defer closeCluster()
	controller := cluster.StartController(b.t, b.controller)
	table("Controller", "Input", "New source revision to artifact", "Patch-only commit to artifact", "Other tools", "Speed-up", "Downloads of the source for it")
	for _, input := range all {
		l := newLatency(b.t, cluster)
		patches := func(round int) meta.Artifact { return l.Serve(fixture.Files{"patch.yaml": input.patches(round)}) }
		l.SetArtifact("patches", patches(0))
		l.Apply(fixture.PatchSet("bench", input.spec+"  sourceRef: {kind: ExternalArtifact, name: upstream}\n  patchesFrom: [{sourceRef: {kind: ExternalArtifact, name: patches}}]\n"))
		var fromSource, fromPatch []float64
		for round := range rounds {
			source := maps.Clone(input.source)
			source["chart/templates/round.yaml"] = fixture.ConfigMap("round", fmt.Sprint(round))
			fromSource = append(fromSource, l.await("upstream", l.Serve(source)))
		}
		downloads := controller.Metric("patchset_downloads_total")
		for round := range rounds {
			fromPatch = append(fromPatch, l.await("patches", patches(round+1)))
		}
		var byPeers float64
		for _, step := range b.measure(input.peersDir, 3, input.peers...) {
			byPeers += step.seconds
		}
		row(input.name, ms(median(fromSource)), ms(median(fromPatch)), ms(byPeers), times(byPeers, median(fromPatch)),
			fmt.Sprint(controller.Metric("patchset_downloads_total")-downloads-rounds))
	}
	fmt.Printf("\nFlux then takes %s to apply an artifact of one Deployment.\n", ms(b.fluxLatency(cluster)))
}

func (b *bench) fluxLatency(cluster *stack.Cluster) float64 {
	cluster.StartFlux(b.t)
	tenant := cluster.NewNamespace(b.t, nil)
	next := follow[*kustomizev1.Kustomization](b.t, tenant, &kustomizev1.KustomizationList{})
	tenant.Apply(tenant.Kustomization("ExternalArtifact", "upstream"))
	var samples []float64
	for round := range rounds {
		artifact := tenant.Publish("upstream", fixture.Files{"a.yaml": fixture.Deployment(fmt.Sprint("round-", round))})
		start := time.Now()
		next(func(k *kustomizev1.Kustomization) bool { return k.Status.LastAppliedRevision == artifact.Revision })
		samples = append(samples, time.Since(start).Seconds())
		time.Sleep(200 * time.Millisecond)
	}
	return median(samples)
}
