//go:build e2e

package flux

import (
	"strings"
	"testing"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestLastGoodArtifact(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	upstream := fixture.NewRepository(t, fixture.Files{"README.md": "a provider", "manager.yaml": fixture.Deployment("lantern")})
	patches := func(version string) fixture.Files { return fixture.Files{"none.yaml": "# " + version + "\n"} }
	good := tenant.Publish("patches", patches("first"))
	tenant.Apply(stack.GitRepository("upstream", upstream.URL), tenant.Kustomization("ExternalArtifact", "lantern"), fixture.PatchSet("lantern", `
  interval: 1h
  sourceRef: {kind: GitRepository, name: upstream}
  patchesFrom:
  - sourceRef: {kind: ExternalArtifact, name: patches}
  containerPatches:
  - {containers: {names: [manager]}, patch: "tty: true"}
`))
	original := stack.AwaitObject(tenant, "lantern", func(*appsv1.Deployment) bool { return true })
	served, revision := tenant.Output("lantern"), tenant.AwaitReady("lantern").Status.Artifact.Revision
	revert := func() { upstream.Git("revert", "--no-edit", "HEAD") }

	for _, fault := range []struct {
		name, reason, cause string
		stalls              bool
		breaks, fixes       func()
	}{
		{
			name: "a broken patch", reason: v1alpha1.RenderFailedReason, cause: "patches/bad.yaml:1: bad YAML", stalls: true,
			breaks: func() { tenant.Publish("patches", fixture.Files{"bad.yaml": "spec: [\n"}) },
			fixes:  func() { tenant.SetArtifact("patches", good) },
		},
		{
			name: "a renamed container", reason: v1alpha1.RenderFailedReason, cause: `near: "controller"`, stalls: true,
			breaks: func() {
				upstream.Commit(fixture.Files{"manager.yaml": strings.Replace(fixture.Deployment("lantern"), "name: manager", "name: controller", 1)})
			},
			fixes: revert,
		},
		{
			name: "an empty source", reason: v1alpha1.RenderFailedReason, cause: "no objects", stalls: true,
			breaks: func() { upstream.Commit(fixture.Files{"manager.yaml": ""}) },
			fixes:  revert,
		},
		{
			name: "a deleted source", reason: v1alpha1.SourceNotFoundReason, cause: "upstream was not found",
			breaks: func() { tenant.Remove("upstream", &sourcev1.GitRepository{}) },
			fixes:  func() { tenant.Apply(stack.GitRepository("upstream", upstream.URL)) },
		},
		{
			name: "a wrong digest", reason: v1alpha1.FetchFailedReason, cause: "not the pinned sha256:",
			breaks: func() {
				tampered := tenant.Serve(patches("second"))
				tenant.Files.Put(tampered.Path, patches("tampered").Archive(t))
				tenant.SetArtifact("patches", tampered)
			},
			fixes: func() { tenant.Serve(patches("second")) },
		},
		{
			name: "an unreachable artifact", reason: v1alpha1.FetchFailedReason, cause: "503",
			breaks: func() {
				tenant.Files.Down.Store(true)
				tenant.Publish("patches", patches("third"))
			},
			fixes: func() { tenant.Files.Down.Store(false) },
		},
		{
			name: "an unreachable Git server", reason: v1alpha1.SourceNotReadyReason, cause: "503",
			breaks: func() { upstream.Down.Store(true) },
			fixes:  func() { upstream.Down.Store(false) },
		},
	} {
		t.Log(fault.name)
		fault.breaks()
		failed := tenant.AwaitReason("lantern", fault.reason)
		assert.True(t, conditions.IsFalse(failed, meta.ReadyCondition))
		assert.Contains(t, message(failed), fault.cause)
		assert.Equal(t, v1alpha1.StateFailed, failed.Status.State)
		assert.Equal(t, fault.stalls, conditions.IsStalled(failed))
		assert.Equal(t, !fault.stalls, conditions.IsReconciling(failed))

		external := stack.AwaitObject(tenant, "lantern", func(*sourcev1.ExternalArtifact) bool { return true })
		archive, err := stack.Get(external.Status.Artifact.URL)
		require.NoError(t, err)
		assert.Equal(t, served, fixture.Unpack(t, archive)["manifests.yaml"])
		reconcileFlux(t, tenant, fault.name)
		current := stack.AwaitObject(tenant, "lantern", func(*appsv1.Deployment) bool { return true })
		assert.Equal(t, original.UID, current.UID)
		assert.Equal(t, original.Spec, current.Spec)

		fault.fixes()
		assert.Equal(t, revision, tenant.AwaitReady("lantern").Status.Artifact.Revision)
	}
}

// reconcileFlux makes Flux apply and prune now, so that "nothing was deleted" means something.
func reconcileFlux(t *testing.T, tenant *stack.Namespace, token string) {
	t.Helper()
	tenant.Kubectl(t, "-n", tenant.Name, "annotate", "--overwrite", "kustomization/apply", meta.ReconcileRequestAnnotation+"="+token)
	stack.AwaitObject(tenant, "apply", func(k *kustomizev1.Kustomization) bool {
		return k.Status.LastHandledReconcileAt == token && conditions.IsReady(k)
	})
}
