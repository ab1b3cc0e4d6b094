//go:build e2e

package flux

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// allowing returns the removals that the message of a blocked PatchSet offers.
func allowing(t *testing.T, blocked *v1alpha1.PatchSet) string {
	_, entries, found := strings.Cut(message(blocked), "removals.allow:\n")
	require.True(t, found, message(blocked))
	return "  removals:\n    allow:\n    " + strings.ReplaceAll(entries, "\n", "\n    ") + "\n"
}

func configMaps(count int) fixture.Files {
	files := fixture.Files{}
	for i := range count {
		files[fmt.Sprint(i, ".yaml")] = fixture.ConfigMap(fmt.Sprint("c", i), "1")
	}
	return files
}

func exists[Object any](Object) bool { return true }

func TestRemovals(t *testing.T) {
	own, newTenant := ownShard(t, "removals")

	t.Run("a CRD that has instances", func(t *testing.T) {
		tenant := newTenant(t)
		upstream := fixture.NewRepository(t, fixture.Files{"crd.yaml": fixture.LampCRD(tenant.Group(), "name"), "a.yaml": fixture.ConfigMap("a", "1")})
		const fromGit = "  sourceRef: {kind: GitRepository, name: upstream}\n"
		tenant.Apply(stack.GitRepository("upstream", upstream.URL), tenant.Kustomization("ExternalArtifact", "lantern"),
			fixture.PatchSet("lantern", fromGit))
		stack.Await(t, func() error { return tenant.TryApply(fixture.Lamp(tenant.Group(), "[{name: mine}]")) })
		good := tenant.AwaitReady("lantern").Status.Artifact

		upstream.Commit(fixture.Files{"crd.yaml": ""})
		blocked := tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)
		assert.Contains(t, message(blocked), "CustomResourceDefinition/lamps."+tenant.Group())
		reconcileFlux(t, tenant, "blocked")
		awaitWicks(t, tenant, "mine")

		own.Kill()
		require.NoError(t, os.RemoveAll(own.StoragePath))
		own.Start()
		tenant.AwaitEvent(v1alpha1.ArtifactLostCondition)
		again := tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)
		assert.Equal(t, message(blocked), message(again))
		assert.Equal(t, good, again.Status.Artifact)
		awaitWicks(t, tenant, "mine")

		tenant.Apply(fixture.PatchSet("lantern", fromGit+allowing(t, blocked)))
		tenant.AwaitGone("porch", stack.Objects(t, fixture.Lamp(tenant.Group(), "[]"))[0])
	})

	t.Run("most objects at once", func(t *testing.T) {
		tenant := newTenant(t)
		tenant.Publish("upstream", configMaps(12))
		tenant.Apply(fixture.PatchSet("lantern", fromArtifact), tenant.Kustomization("ExternalArtifact", "lantern"))
		kept := stack.AwaitObject(tenant, "c11", exists[*corev1.ConfigMap])
		tenant.Publish("upstream", configMaps(5))
		assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)), "7 of its 12")

		t.Log("the comparison is with what was published, not with what was blocked")
		tenant.Publish("upstream", configMaps(4))
		blocked := stack.AwaitObject(tenant, "lantern", func(p *v1alpha1.PatchSet) bool { return strings.Contains(message(p), "8 of its 12") })
		reconcileFlux(t, tenant, "blocked")
		assert.Equal(t, kept.UID, stack.AwaitObject(tenant, "c11", exists[*corev1.ConfigMap]).UID)
		tenant.Apply(fixture.PatchSet("lantern", fromArtifact+allowing(t, blocked)))
		tenant.AwaitGone("c11", &corev1.ConfigMap{})
	})

	t.Run("a namespace move", func(t *testing.T) {
		tenant, first, second := newTenant(t), newTenant(t), newTenant(t)
		tenant.Publish("upstream", configMaps(3))
		tenant.Apply(fixture.PatchSet("lantern", fromArtifact+"  namespace: {to: "+first.Name+"}\n"), tenant.KustomizationInPlace("lantern"))
		kept := stack.AwaitObject(first, "c0", exists[*corev1.ConfigMap])
		moved := "  namespace: {to: " + second.Name + "}\n"
		tenant.Apply(fixture.PatchSet("lantern", fromArtifact+moved))
		blocked := tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)
		reconcileFlux(t, tenant, "blocked")
		assert.Equal(t, kept.UID, stack.AwaitObject(first, "c0", exists[*corev1.ConfigMap]).UID)
		tenant.Apply(fixture.PatchSet("lantern", fromArtifact+moved+allowing(t, blocked)))
		stack.AwaitObject(second, "c0", exists[*corev1.ConfigMap])
		first.AwaitGone("c0", &corev1.ConfigMap{})
	})

	t.Run("inside a provider's ConfigMap", func(t *testing.T) {
		const output = "  path: config\n  output: {clusterAPIProvider: {version: v1.4.0, metadata: {sourceRef: {kind: ExternalArtifact, name: upstream}, path: metadata.yaml}}}\n"
		tenant := newTenant(t)
		files := tenant.Provider()
		files["metadata.yaml"] = "releaseSeries: [{major: 1, minor: 4, contract: v1beta1}]\n"
		hasCRD := func(c *corev1.ConfigMap) bool {
			return strings.Contains(c.Data["components"], "CustomResourceDefinition")
		}
		tenant.Publish("upstream", files)
		tenant.Apply(fixture.PatchSet("lantern", fromArtifact+output), tenant.Kustomization("ExternalArtifact", "lantern"))
		stack.AwaitObject(tenant, "lantern", hasCRD)
		delete(files, "config/crd.yaml")
		tenant.Publish("upstream", files)
		blocked := tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)
		reconcileFlux(t, tenant, "blocked")
		stack.AwaitObject(tenant, "lantern", hasCRD)
		tenant.Apply(fixture.PatchSet("lantern", fromArtifact+output+allowing(t, blocked)))
		stack.AwaitObject(tenant, "lantern", func(c *corev1.ConfigMap) bool { return !hasCRD(c) })
	})

	t.Run("a revision that only the ExternalArtifact got", func(t *testing.T) {
		tenant := newTenant(t)
		few := tenant.Publish("upstream", configMaps(1))
		tenant.Apply(fixture.PatchSet("lantern", fromArtifact))
		before := tenant.AwaitReady("lantern").Status
		tenant.Publish("upstream", configMaps(9))
		tenant.AwaitOutput("lantern", containing("c8"))
		own.Kill()
		stale := tenant.AwaitReady("lantern")
		stale.Status = before
		require.NoError(t, tenant.Status().Update(t.Context(), stale))
		tenant.SetArtifact("upstream", few)
		own.Start()
		assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)), "8 of its 9")
	})

	t.Run("more objects than the cluster can hold a list of", func(t *testing.T) {
		tenant, all := newTenant(t), []string{}
		for i := range 8000 {
			all = append(all, fixture.ConfigMap("c"+fixture.Digest(fmt.Sprint(i))[len("sha256:"):], "1"))
		}
		namespace := "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n"
		tenant.Publish("upstream", fixture.Files{"all.yaml": fixture.Stream(all...), "namespace.yaml": namespace})
		tenant.Apply(fixture.PatchSet("lantern", fromArtifact))
		tenant.AwaitReady("lantern")
		tenant.Publish("upstream", configMaps(1))
		assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)), "8001 of its 8001")

		t.Log("without the file, the stored sample still has every protected object")
		own.Kill()
		require.NoError(t, os.RemoveAll(own.StoragePath))
		tenant.Publish("upstream", fixture.Files{"all.yaml": fixture.Stream(all...)})
		own.Start()
		stack.AwaitObject(tenant, "lantern", func(p *v1alpha1.PatchSet) bool {
			return strings.Contains(message(p), "1 protected object: Namespace/shop")
		})
		tenant.Publish("upstream", fixture.Files{"all.yaml": fixture.Stream(all[1:]...), "namespace.yaml": namespace})
		tenant.AwaitReady("lantern")
	})

	t.Run("an allow entry that commits add and take out", func(t *testing.T) {
		tenant := newTenant(t)
		claims := func(names ...string) fixture.Files {
			files := configMaps(1)
			for _, name := range names {
				files[name+".yaml"] = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: " + name + "}\n"
			}
			return files
		}
		withRemovals := func(removals string) fixture.Files {
			labelled := strings.Replace(fixture.PatchSet("lantern", fromArtifact+removals), "metadata: {", "metadata: {labels: {"+stack.ShardLabel+": "+tenant.Shard+"}, ", 1)
			return fixture.Files{"patchset.yaml": labelled}
		}
		tenant.Publish("upstream", claims("first", "second"))
		fleet := fixture.NewRepository(t, withRemovals(""))
		tenant.Apply(stack.GitRepository("fleet", fleet.URL), tenant.Kustomization("GitRepository", "fleet"))
		tenant.AwaitReady("lantern")
		tenant.Publish("upstream", claims("second"))
		tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)

		fleet.Commit(withRemovals("  removals: {allow: [{kind: PersistentVolumeClaim}]}\n"))
		tenant.AwaitReady("lantern")
		fleet.Commit(withRemovals("  removals: {}\n"))
		stack.AwaitObject(tenant, "lantern", func(p *v1alpha1.PatchSet) bool { return p.Spec.Removals != nil && p.Spec.Removals.Allow == nil })
		tenant.Publish("upstream", claims())
		assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)), "PersistentVolumeClaim/second")
	})
}
