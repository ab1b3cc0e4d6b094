//go:build e2e

package flux

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// releaseChart has a password that lookup keeps, and a hook that only an upgrade has. The hook is a Deployment, since Helm
// does not wait for that, and there is no kubelet to end a Job.
func releaseChart(version, container string) fixture.Files {
	workload := func(name, annotations, containers string) string {
		return fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %[1]s, annotations: {%s}}\nspec:\n  selector: {matchLabels: {app: %[1]s}}\n"+
			"  template:\n    metadata: {labels: {app: %[1]s}, annotations: {checksum: '{{ .Values.password | sha256sum }}'}}\n    spec:\n      containers:\n%[3]s", name, annotations, containers)
	}
	app := "      - {name: " + container + ", image: 'registry.example/app:" + version + "', args: ['--home=${HOME}']}\n"
	return fixture.Files{
		"lantern/Chart.yaml":  "apiVersion: v2\nname: lantern\nversion: " + version + "\n",
		"lantern/values.yaml": "{password: '', sidecar: false, worker: false}\n",
		"lantern/templates/app.yaml": workload("app", "", app+
			"      {{- if .Values.sidecar }}\n      - {name: sidecar, image: registry.example/sidecar}\n      {{- end }}\n"),
		"lantern/templates/worker.yaml": "{{- if .Values.worker }}\n" + workload("worker", "", app) + "{{- end }}\n",
		"lantern/templates/hook.yaml":   "{{- if .Release.IsUpgrade }}\n" + workload("migrate", "helm.sh/hook: pre-upgrade", app) + "{{- end }}\n",
		"lantern/templates/secret.yaml": "{{- $old := lookup \"v1\" \"Secret\" .Release.Namespace \"generated\" }}\napiVersion: v1\nkind: Secret\nmetadata: {name: generated}\n" +
			"data: {password: {{ dig \"data\" \"password\" (randAlpha 12 | b64enc) $old }} }\n",
	}
}

const (
	fromRepository = "chart: {spec: {chart: lantern, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}"
	proxyInside    = "  sourceRef: {kind: GitRepository, name: fleet}\n  helmReleases: {name: .*}\n" +
		"  containerPatches: [{patch: 'env: [{name: HTTPS_PROXY, value: proxy.example}]'}]\n"
)

func helmRelease(tenant *stack.Namespace, spec string) string {
	return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: lantern, namespace: " + tenant.Name + "}\n" +
		"spec: {interval: 1s, install: {disableWait: true}, upgrade: {disableWait: true}, " + spec + "}\n"
}

func sourceIn(tenant *stack.Namespace, kind, spec string) string {
	return fmt.Sprintf("apiVersion: source.toolkit.fluxcd.io/v1\nkind: %s\nmetadata: {name: charts, namespace: %s}\nspec: {interval: 1s, %s}\n", kind, tenant.Name, spec)
}

// newFleet returns a tenant with a Helm repository, and a Git repository that holds one HelmRelease.
func newFleet(t *testing.T, spec string) (*stack.Namespace, *fixture.ChartRepository, *fixture.Repository) {
	tenant, charts := cluster.NewNamespace(t, nil), fixture.NewChartRepository(t)
	charts.Add("1.0.0", releaseChart("1.0.0", "app"))
	fleet := fixture.NewRepository(t, fixture.Files{"release.yaml": helmRelease(tenant, spec)})
	tenant.Apply(sourceIn(tenant, "HelmRepository", "url: "+charts.URL), stack.GitRepository("fleet", fleet.URL))
	return tenant, charts, fleet
}

func hasProxy(d *appsv1.Deployment) bool {
	return !strings.Contains(fmt.Sprint(d.Annotations), "patchset") && len(d.Spec.Template.Spec.Containers[0].Env) == 1
}

// awaitRelease waits until a field of the HelmRelease has a text, and returns all of the field.
func awaitRelease(t *testing.T, tenant *stack.Namespace, field, text string) (value string) {
	t.Helper()
	stack.Await(t, func() error {
		value = tenant.Kubectl(t, "-n", tenant.Name, "get", "helmrelease/lantern", "--ignore-not-found", "-o", "jsonpath={"+field+"}")
		if !strings.Contains(value, text) {
			return fmt.Errorf("%s is %q: %s", field, value, tenant.Kubectl(t, "-n", tenant.Name, "get", "helmrelease,patchset,kustomization"))
		}
		return nil
	})
	return value
}

const (
	releasedMessage = `.status.conditions[?(@.type=="Released")].message`
	lastRevision    = ".status.history[0].version"
)

func TestHelmReleaseAdoption(t *testing.T) {
	t.Run("a running release", func(t *testing.T) {
		tenant, _, _ := newFleet(t, fromRepository)
		tenant.Apply(tenant.Kustomization("GitRepository", "fleet"))
		running, password := stack.AwaitObject(tenant, "app", exists[*appsv1.Deployment]), stack.AwaitObject(tenant, "generated", exists[*corev1.Secret])
		awaitRelease(t, tenant, releasedMessage, "install succeeded")

		withPostBuild := strings.Replace(tenant.Kustomization("ExternalArtifact", "lantern"), "prune:", "postBuild: {substitute: {HOME: wrong}}, prune:", 1)
		tenant.Apply(fixture.PatchSet("lantern", proxyInside+`  patches: [{target: {name: app}, patch: '[{op: copy, from: /spec/template/spec/containers/0/args, path: /spec/template/spec/containers/0/command}]'}]`+"\n"), withPostBuild)
		patched := stack.AwaitObject(tenant, "app", hasProxy)
		assert.Equal(t, running.UID, patched.UID)
		assert.Equal(t, []string{"--home=${HOME}"}, patched.Spec.Template.Spec.Containers[0].Command, "the chart's own placeholder survives postBuild")
		assert.Equal(t, password.Data, stack.AwaitObject(tenant, "generated", exists[*corev1.Secret]).Data)
		stack.AwaitObject(tenant, "migrate", hasProxy)

		tenant.Apply(tenant.Kustomization("GitRepository", "fleet"))
		undone := stack.AwaitObject(tenant, "app", func(d *appsv1.Deployment) bool { return !hasProxy(d) })
		assert.Equal(t, running.UID, undone.UID)
		assert.Equal(t, running.Spec, undone.Spec)
	})
	for _, strategy := range []string{"combined", "separate", "nohooks"} {
		t.Run("a first install under "+strategy, func(t *testing.T) {
			tenant, _, _ := newFleet(t, fromRepository+", postRenderStrategy: "+strategy)
			spec := proxyInside
			if strategy == "nohooks" {
				tenant.Apply(fixture.PatchSet("lantern", spec))
				assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.RenderFailedReason)), "the hook Deployment/migrate")
				spec = strings.Replace(spec, "{patch:", "{parentTarget: {exclude: [{name: migrate}]}, patch:", 1)
			}
			tenant.Apply(fixture.PatchSet("lantern", spec), tenant.Kustomization("ExternalArtifact", "lantern"))
			awaitRelease(t, tenant, releasedMessage, "install succeeded")
			assert.True(t, hasProxy(stack.AwaitObject(tenant, "app", exists[*appsv1.Deployment])))
		})
	}
}

func TestHelmReleaseUpgrade(t *testing.T) {
	tenant, charts, fleet := newFleet(t, fromRepository)
	tenant.Apply(fixture.PatchSet("lantern", strings.Replace(proxyInside, "{patch:", "{containers: {names: [app]}, patch:", 1)+
		"  imageMirrors: [{from: registry.example, to: mirror.example}]\n"), tenant.Kustomization("ExternalArtifact", "lantern"))
	awaitRelease(t, tenant, releasedMessage, "install succeeded")
	commit := func(version, more string) {
		fleet.Commit(fixture.Files{"release.yaml": helmRelease(tenant, strings.Replace(fromRepository, "1.0.0", version, 1)+more)})
	}
	awaitImage := func(tag string) {
		stack.AwaitObject(tenant, "app", func(d *appsv1.Deployment) bool {
			return hasProxy(d) && d.Spec.Template.Spec.Containers[0].Image == "mirror.example/app:"+tag
		})
	}

	t.Log("one commit is one upgrade, and a range becomes the version that was patched")
	charts.Add("1.1.0", releaseChart("1.1.0", "app"))
	commit("'>=1.1.0 <1.2.0'", "")
	awaitImage("1.1.0")
	awaitRelease(t, tenant, releasedMessage, "upgrade succeeded")
	assert.Equal(t, "2", awaitRelease(t, tenant, lastRevision, ""))
	assert.Equal(t, "1.1.0", awaitRelease(t, tenant, ".spec.chart.spec.version", ""))

	t.Log("a version that renames the container is never published, nor is one that does not exist")
	good := tenant.AwaitReady("lantern").Status.Artifact
	charts.Add("2.0.0", releaseChart("2.0.0", "server"))
	commit("2.0.0", "")
	assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.RenderFailedReason)), `near: "server"`)
	commit("9.0.0", "")
	failed := tenant.AwaitReason("lantern", v1alpha1.SourceNotReadyReason)
	assert.Contains(t, message(failed), "HelmRelease/lantern")
	assert.Equal(t, good, failed.Status.Artifact)

	t.Log("the rollback of an upgrade that fails is still patched")
	broken := releaseChart("1.2.0", "app")
	broken["lantern/templates/refused.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: refused, annotations: {helm.sh/hook: post-upgrade}}, data: {'no key': a}}"
	charts.Add("1.2.0", broken)
	fleet.Commit(fixture.Files{"release.yaml": strings.Replace(helmRelease(tenant, strings.Replace(fromRepository, "1.0.0", "1.2.0", 1)+", rollback: {disableWait: true}"),
		"upgrade: {", "upgrade: {remediation: {remediateLastFailure: true}, ", 1)})
	awaitRelease(t, tenant, `.status.conditions[?(@.type=="Remediated")].message`, "rollback to previous release")
	awaitImage("1.1.0")
}

func TestAKustomizationMayNotReplaceThePostRenderer(t *testing.T) {
	tenant, _, _ := newFleet(t, fromRepository)
	withPatch := func(patch string) string {
		return strings.Replace(tenant.Kustomization("ExternalArtifact", "lantern"), "prune:", "patches: [{target: {kind: HelmRelease}, patch: '"+patch+"'}], prune:", 1)
	}
	const labelling = `{kustomize: {patches: [{target: {name: app}, patch: "- {op: add, path: /metadata/labels, value: {team: a}}"}]}}`
	tenant.Apply(fixture.PatchSet("lantern", proxyInside))
	good := tenant.AwaitReady("lantern").Status.Artifact

	tenant.Apply(withPatch("{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: any}, spec: {postRenderers: [" + labelling + "]}}"))
	failed := tenant.AwaitReason("lantern", v1alpha1.RenderFailedReason)
	assert.Contains(t, message(failed), "a patch of the Kustomization apply replaces its postRenderers")
	assert.Equal(t, good, failed.Status.Artifact)

	tenant.Apply(withPatch("- {op: add, path: /spec/postRenderers/-, value: " + labelling + "}"))
	tenant.AwaitReady("lantern")
	stack.AwaitObject(tenant, "app", func(d *appsv1.Deployment) bool { return hasProxy(d) && d.Labels["team"] == "a" })
}

func TestHelmReleaseFailsClosed(t *testing.T) {
	tenant, _, _ := newFleet(t, fromRepository+", valuesFrom: [{kind: Secret, name: values}]")
	setValues := func(values string) {
		tenant.Apply("apiVersion: v1\nkind: Secret\nmetadata: {name: values}\nstringData: {values.yaml: '" + values + "'}\n")
		tenant.Kubectl(t, "-n", tenant.Name, "annotate", "--overwrite", "helmrelease", "--all", "reconcile.fluxcd.io/requestedAt="+values)
	}
	setValues("{password: first}")
	tenant.Apply(fixture.PatchSet("lantern", proxyInside), tenant.Kustomization("ExternalArtifact", "lantern"))
	awaitRelease(t, tenant, releasedMessage, "install succeeded")

	setValues("{password: second}")
	awaitRelease(t, tenant, releasedMessage, "upgrade succeeded")
	setValues("{sidecar: true}")
	awaitRelease(t, tenant, releasedMessage, "PatchSet expects in Deployment app")
	setValues("{worker: true}")
	assert.Contains(t, awaitRelease(t, tenant, releasedMessage, "PatchSet:did not see this workload"), "worker")

	assert.Equal(t, "2", awaitRelease(t, tenant, lastRevision, ""), "nothing was stored")
	var all appsv1.ReplicaSetList
	require.NoError(t, tenant.List(t.Context(), &all, client.InNamespace(tenant.Name)))
	require.NotEmpty(t, all.Items)
	for _, set := range all.Items {
		assert.NotContains(t, set.Name, "worker")
		assert.Len(t, set.Spec.Template.Spec.Containers, 1)
		assert.Len(t, set.Spec.Template.Spec.Containers[0].Env, 1)
	}
}
