//go:build e2e

package flux

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestSharding(t *testing.T) {
	start := func(shard string) *stack.Controller {
		return cluster.StartController(t, controllerBinary, "--watch-label-selector="+stack.ShardLabel+"="+shard, "--enable-leader-election",
			"--leader-election-lease-duration=8s", "--leader-election-renew-deadline=6s", "--leader-election-retry-period=500ms")
	}
	tenant := cluster.NewNamespace(t, nil)
	awaitServedBy := func(name string, by *stack.Controller) *v1alpha1.PatchSet {
		return stack.AwaitObject(tenant, name, func(p *v1alpha1.PatchSet) bool {
			return p.Status.State == v1alpha1.StateReady && strings.Contains(p.Status.Artifact.URL, by.Address)
		})
	}
	tenant.Publish("upstream", fixture.Files{"a.yaml": fixture.ConfigMap("a", "first")})
	shards := map[string]*stack.Controller{"east": start("east"), "west": start("west")}
	for name := range shards {
		tenant.Shard = name
		tenant.Apply(fixture.PatchSet(name, fromArtifact+"  interval: 1h\n"))
	}
	for name, shard := range shards {
		awaitServedBy(name, shard)
		stored, err := filepath.Glob(filepath.Join(shard.StoragePath, "*", "*", "*"))
		require.NoError(t, err)
		assert.Equal(t, []string{filepath.Join(shard.StoragePath, "patchset", tenant.Name, name)}, stored)
	}
	assert.NoDirExists(t, filepath.Join(controller.StoragePath, "patchset", tenant.Name))
	var leases coordinationv1.LeaseList
	require.NoError(t, cluster.List(t.Context(), &leases, client.InNamespace(stack.FluxNamespace)))
	assert.Len(t, leases.Items, 2)

	standby := start("east")
	_, err := stack.Get("http://" + standby.Address)
	require.Error(t, err, "only the leader serves")
	revision := tenant.AwaitReady("east").Status.Artifact.Revision
	shards["east"].Kill()
	assert.Equal(t, revision, awaitServedBy("east", standby).Status.Artifact.Revision)
	tenant.Publish("upstream", fixture.Files{"a.yaml": fixture.ConfigMap("a", "second")})
	tenant.AwaitOutput("east", containing("second"))

	t.Log("a PatchSet moves with its label")
	tenant.Shard = "west"
	tenant.Apply(fixture.PatchSet("east", fromArtifact+"  interval: 1h\n"))
	awaitServedBy("east", shards["west"])
}
