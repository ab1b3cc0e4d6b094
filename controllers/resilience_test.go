package controllers_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func awaitMetric(t *testing.T, want float64, texts ...string) {
	t.Helper()
	stack.Await(t, func() error {
		if got := controller.Metric(texts...); got != want {
			return fmt.Errorf("%v is %v, not %v", texts, got, want)
		}
		return nil
	})
}

func TestTheLastGoodArtifactStaysWithinReach(t *testing.T) {
	for state, spec := range map[v1alpha1.State]string{v1alpha1.StateFailed: "  path: missing\n", v1alpha1.StateSuspended: "  suspend: true\n"} {
		tenant := newTenant(t)
		tenant.Apply(fixture.PatchSet("a", fromUpstream))
		good := tenant.AwaitReady("a").Status.Artifact
		tenant.Apply(fixture.PatchSet("a", fromUpstream+spec))
		stack.AwaitObject(tenant, "a", func(p *v1alpha1.PatchSet) bool { return p.Status.State == state })

		deleted := stack.AwaitObject(tenant, "a", func(*sourcev1.ExternalArtifact) bool { return true })
		require.NoError(t, tenant.Delete(t.Context(), deleted))
		back := stack.AwaitObject(tenant, "a", func(e *sourcev1.ExternalArtifact) bool { return e.UID != deleted.UID && conditions.IsReady(e) })
		assert.Equal(t, good, back.Status.Artifact)

		require.NoError(t, os.Remove(filepath.Join(controller.StoragePath, good.Path)))
		lost := stack.AwaitObject(tenant, "a", func(p *v1alpha1.PatchSet) bool { return conditions.IsTrue(p, v1alpha1.ArtifactLostCondition) })
		assert.Equal(t, state, lost.Status.State)
		tenant.AwaitEvent(v1alpha1.ArtifactLostCondition)
		awaitMetric(t, 1, "patchset_artifact_lost", tenant.Name)

		tenant.Apply(fixture.PatchSet("a", fromUpstream))
		assert.False(t, conditions.Has(tenant.AwaitReady("a"), v1alpha1.ArtifactLostCondition))
		awaitMetric(t, 0, "patchset_artifact_lost", tenant.Name)
	}
}

func TestADownloadEndsWhenNobodyWantsIt(t *testing.T) {
	for name, change := range map[string]func(*stack.Namespace){
		"a deletion": func(tenant *stack.Namespace) { tenant.Remove("a", &v1alpha1.PatchSet{}) },
		"a new spec": func(tenant *stack.Namespace) {
			tenant.Apply(fixture.PatchSet("a", fromUpstream+"  suspend: true\n"))
		},
		"a new revision": func(tenant *stack.Namespace) {
			tenant.Publish("upstream", fixture.Files{"a.yaml": fixture.ConfigMap("a", "fixed")})
			tenant.AwaitOutput("a", containing("fixed"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			tenant := cluster.NewNamespace(t, nil)
			waiting := tenant.PublishHung("upstream")
			tenant.Apply(fixture.PatchSet("a", fromUpstream+"  timeout: 24h\n"))
			waiting.Await(1)
			change(tenant)
			waiting.Await(0)
		})
	}
}

func TestARetryIsNoNewEvent(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	artifact := tenant.Serve(fixture.Files{"a.yaml": fixture.ConfigMap("a", "1")})
	tenant.Files.Handle(artifact.Path, http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
		if connection, _, err := http.NewResponseController(response).Hijack(); err == nil {
			_ = connection.(interface{ SetLinger(int) error }).SetLinger(0) // so that closing resets it
			_ = connection.Close()
		}
	}))
	tenant.SetArtifact("upstream", artifact)
	tenant.Apply(fixture.PatchSet("a", fromUpstream))
	failed := tenant.AwaitReason("a", v1alpha1.FetchFailedReason)
	assert.Contains(t, conditions.GetMessage(failed, meta.ReadyCondition), "connection reset")
	enough := tenant.Files.Requests.Load() + 2
	stack.AwaitObject(tenant, "a", func(*v1alpha1.PatchSet) bool { return tenant.Files.Requests.Load() >= enough })
	assert.Equal(t, failed.ResourceVersion, tenant.AwaitReason("a", v1alpha1.FetchFailedReason).ResourceVersion)
	awaitMetric(t, 1, "patchset_not_ready", tenant.Name, `reason="FetchFailed"`)
	tenant.Remove("a", &v1alpha1.PatchSet{})
	awaitMetric(t, 0, "patchset_not_ready", tenant.Name)
}

const refuseDeletions = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: keep}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {keep: it}}
    resourceRules: [{apiGroups: [source.toolkit.fluxcd.io], apiVersions: [v1], resources: [externalartifacts], operations: [DELETE]}]
  validations: [{expression: "false", message: it is still needed}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: keep}
spec: {policyName: keep, validationActions: [Deny]}
`

func TestAStuckDeletionSaysWhy(t *testing.T) {
	tenant := newTenant(t)
	tenant.Apply(refuseDeletions, fixture.PatchSet("a", fromUpstream))
	patchSet := tenant.AwaitReady("a")
	tenant.Kubectl(t, "-n", tenant.Name, "label", "externalartifact/a", "keep=it")
	stack.AwaitObject(tenant, "a", func(e *sourcev1.ExternalArtifact) bool { return tenant.Delete(t.Context(), e, client.DryRunAll) != nil })

	require.NoError(t, tenant.Delete(t.Context(), patchSet))
	stuck := stack.AwaitObject(tenant, "a", func(p *v1alpha1.PatchSet) bool {
		return conditions.GetReason(p, meta.ReadyCondition) == v1alpha1.DeletionFailedReason
	})
	assert.Contains(t, conditions.GetMessage(stuck, meta.ReadyCondition), "it is still needed")
	tenant.Kubectl(t, "-n", tenant.Name, "label", "externalartifact/a", "keep-")
	tenant.AwaitGone("a", &v1alpha1.PatchSet{})
}

func TestTheExampleAlertsUseMetricsThatExist(t *testing.T) {
	tenant := newTenant(t)
	tenant.Apply(fixture.PatchSet("a", fromUpstream+"  patches: [{target: {name: a}, patch: 'data: {value: first}'}]\n"))
	file := filepath.Join(controller.StoragePath, tenant.AwaitReady("a").Status.Artifact.Path)
	tenant.Apply(fixture.PatchSet("a", fromUpstream+"  path: missing\n"))
	tenant.AwaitReason("a", v1alpha1.RenderFailedReason)
	require.NoError(t, os.Remove(file))
	awaitMetric(t, 1, "patchset_artifact_lost", tenant.Name)

	names := regexp.MustCompile(`patchset_\w+`).FindAllString(fixture.Read(t, fixture.Root("config", "monitoring", "alerts.yaml")), -1)
	require.NotEmpty(t, names)
	for _, name := range names {
		assert.Positive(t, controller.Metric(name+"{"), name)
	}
}
