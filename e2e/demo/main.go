// Command demo starts the stack of the end-to-end tests, and plays the restricted-provider story on it.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

const spec = `
  sourceRef: {kind: GitRepository, name: upstream}
  path: ./config
  podSecurity: {level: restricted, fix: true}
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	t := fixture.NewStandalone(ctx)
	defer t.Close()

	fmt.Println("Starting etcd, kube-apiserver, kube-controller-manager, Flux and PatchSet on loopback.")
	fmt.Println("The first run builds Flux, which takes about ten minutes.")
	cluster := stack.NewCluster(t)
	cluster.StartFlux(t)
	cluster.StartController(t, fixture.Build(t, "patchset-controller"))
	tenant := cluster.NewNamespace(t, stack.Restricted())
	upstream := fixture.NewRepository(t, tenant.Provider())
	play(t, tenant, upstream)
	suggest(tenant, upstream)
	<-ctx.Done()
	fmt.Println("\nCleaning up.")
}

func play(t fixture.T, tenant *stack.Namespace, upstream *fixture.Repository) {
	fmt.Printf("\n1. Flux applies a provider from Git to %s, which enforces restricted. It gets no Pods:\n\n", tenant.Name)
	tenant.Apply(stack.GitRepository("upstream", upstream.URL), tenant.Kustomization("GitRepository", "upstream"))
	fmt.Printf("%.150s...\n", tenant.AwaitRefusal())

	patchSet := fixture.PatchSet("lantern", spec)
	fmt.Printf("\n2. One PatchSet, and the Kustomization pointed at its ExternalArtifact:\n\n%s", patchSet)
	tenant.Apply(patchSet, tenant.Kustomization("ExternalArtifact", "lantern"))
	tenant.AwaitPods()

	fmt.Printf("\n3. The Pod appears. It stays Pending, since this cluster has no node:\n\n%s", tenant.Kubectl(t, "-n", tenant.Name, "get", "patchsets,pods"))
}

func suggest(tenant *stack.Namespace, upstream *fixture.Repository) {
	fmt.Printf(`
In another terminal:

  export KUBECONFIG=%[1]s
  alias kubectl='%[2]s -n %[3]s'
  kubectl describe patchset lantern

  # A patch that misses is reported, and the last good artifact stays:
  kubectl patch patchset lantern --type merge -p \
    '{"spec":{"containerPatches":[{"containers":{"names":["manger"]},"patch":"tty: true"}]}}'
  kubectl get patchsets,deployments

  # Correct the name, then commit to upstream and watch it roll out:
  kubectl edit patchset lantern
  cd %[4]s

Ctrl-C stops everything and removes its files.
`, tenant.Kubeconfig, filepath.Join(tenant.Assets, "kubectl"), tenant.Name, upstream.Dir)
}
