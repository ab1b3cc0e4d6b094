//go:build e2e

// Package flux tests the controller's binary with real Kubernetes and Flux.
package flux

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// What all tests share. Those that need a controller of their own give it a shard.
var (
	cluster          *stack.Cluster
	controller       *stack.Controller
	helmController   *stack.Process
	releases         *fixture.FileServer
	cli              string
	controllerBinary string
)

func TestMain(m *testing.M) {
	t := fixture.NewStandalone(context.Background())
	cli, controllerBinary = fixture.Build(t, "patchset"), fixture.Build(t, "patchset-controller")
	releases = fixture.NewFileServer(t)
	cluster = stack.NewCluster(t)
	cluster.StartFlux(t)
	helmController = cluster.StartHelmController(t)
	controller = cluster.StartController(t, controllerBinary,
		"--watch-label-selector=!"+stack.ShardLabel, "--allowed-urls="+releases.URL+"/allowed", "--log-level=debug")
	code := m.Run()
	t.Close()
	os.Exit(code)
}

// runCLI runs patchset in a directory of the files, with a cache of its own.
func runCLI(t *testing.T, files fixture.Files, args ...string) string {
	t.Helper()
	return fixture.Command{Path: cli, Dir: files.Write(t), Env: []string{"PATCHSET_CACHE_DIR=" + t.TempDir()}}.Output(t, args...)
}

func message(patchSet *v1alpha1.PatchSet) string {
	return conditions.GetMessage(patchSet, meta.ReadyCondition)
}

func containing(text string) func(string) bool {
	return func(manifests string) bool { return strings.Contains(manifests, text) }
}

// fromArtifact starts a spec that reads the ExternalArtifact "upstream".
const fromArtifact = "  sourceRef: {kind: ExternalArtifact, name: upstream}\n"
