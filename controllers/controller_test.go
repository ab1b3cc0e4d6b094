package controllers_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	eventv1 "github.com/fluxcd/pkg/apis/event/v1beta1"
	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// The tests share a real API server and the controller, built with the race detector. They play
// source-controller themselves; e2e/flux has the real one.
var (
	cluster    *stack.Cluster
	controller *stack.Controller
	alerts     sync.Map
)

func TestMain(m *testing.M) {
	t := fixture.NewStandalone(context.Background())
	receiver := fixture.NewFileServer(t).Handle("/events", http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var event eventv1.Event
		if json.NewDecoder(request.Body).Decode(&event) == nil {
			alerts.Store(event.InvolvedObject.Namespace+"/"+event.InvolvedObject.Kind+"/"+event.Reason, event)
		}
	}))
	cluster = stack.NewCluster(t)
	controller = cluster.StartController(t, fixture.Build(t, "patchset-controller", "-race"), "--events-addr="+receiver, "--min-interval=0")
	code := m.Run()
	t.Close()
	os.Exit(code)
}

const fromUpstream = "  sourceRef: {kind: ExternalArtifact, name: upstream}\n"

func newTenant(t *testing.T) *stack.Namespace {
	tenant := cluster.NewNamespace(t, nil)
	tenant.Publish("upstream", fixture.Files{"a.yaml": fixture.ConfigMap("a", "first")})
	return tenant
}

func containing(text string) func(string) bool {
	return func(manifests string) bool { return strings.Contains(manifests, text) }
}

func TestIdlePatchSetsCostNothing(t *testing.T) {
	tenant := newTenant(t)
	tenant.Apply(
		fixture.PatchSet("ready", fromUpstream+"  interval: 50ms\n"),
		fixture.PatchSet("stalled", fromUpstream+"  interval: 50ms\n  path: missing\n"))
	tenant.AwaitReady("ready")
	tenant.AwaitReason("stalled", v1alpha1.RenderFailedReason)
	awaitPasses := func() {
		const passes = "gotk_reconcile_duration_seconds_count"
		enough := controller.Metric(passes, tenant.Name) + 30
		stack.Await(t, func() error {
			if controller.Metric(passes, tenant.Name) < enough {
				return errors.New("too few passes")
			}
			return nil
		})
	}
	work := func() []float64 {
		return []float64{controller.Writes(), controller.Metric("patchset_renders_total"), controller.Metric("patchset_downloads_total")}
	}
	stack.Await(t, func() error { // events are written in the background
		if len(tenant.Events()) < 3 {
			return errors.New("too few events")
		}
		return nil
	})
	awaitPasses()
	before := work()
	awaitPasses()
	assert.Equal(t, before, work())
	assert.NotContains(t, before, 0.0)
	tenant.Remove("ready", &v1alpha1.PatchSet{})
	tenant.Remove("stalled", &v1alpha1.PatchSet{})
}

func TestTheRevisionFollowsTheOutput(t *testing.T) {
	tenant := newTenant(t)
	tenant.Apply(fixture.PatchSet("a", fromUpstream))
	first := tenant.AwaitReady("a").Status.Artifact

	same := tenant.Serve(fixture.Files{"a.yaml": fixture.ConfigMap("a", "first"), "README.md": "new"})
	same.Metadata = map[string]string{"org.opencontainers.image.revision": "main@sha1:0123"}
	tenant.SetArtifact("upstream", same)
	external := stack.AwaitObject(tenant, "a", func(e *sourcev1.ExternalArtifact) bool {
		return e.Status.Artifact.Metadata["org.opencontainers.image.revision"] == "main@sha1:0123"
	})
	assert.Equal(t, first.Revision, external.Status.Artifact.Revision)

	t.Log("new content under the same revision, as after a change of the source's ignore")
	other := tenant.Serve(fixture.Files{"a.yaml": fixture.ConfigMap("a", "second")})
	other.Revision = same.Revision
	tenant.SetArtifact("upstream", other)
	tenant.AwaitOutput("a", containing("second"))
	assert.NotEqual(t, first.Revision, tenant.AwaitReady("a").Status.Artifact.Revision)

	t.Log("a deleted ExternalArtifact comes back")
	require.NoError(t, tenant.Delete(t.Context(), external))
	stack.AwaitObject(tenant, "a", func(e *sourcev1.ExternalArtifact) bool { return e.UID != external.UID && conditions.IsReady(e) })
}

func TestSuspendAndTheReconcileAnnotation(t *testing.T) {
	tenant := newTenant(t)
	tenant.Apply(fixture.PatchSet("a", fromUpstream))
	first := tenant.AwaitReady("a").Status.Artifact
	tenant.Kubectl(t, "-n", tenant.Name, "annotate", "patchset/a", meta.ReconcileRequestAnnotation+"=now")
	stack.AwaitObject(tenant, "a", func(p *v1alpha1.PatchSet) bool { return p.Status.LastHandledReconcileAt == "now" })

	const change = "  patches: [{target: {name: a}, patch: 'data: {value: second}'}]\n"
	tenant.Apply(fixture.PatchSet("a", fromUpstream+change+"  suspend: true\n"))
	suspended := stack.AwaitObject(tenant, "a", func(p *v1alpha1.PatchSet) bool { return p.Status.State == v1alpha1.StateSuspended })
	assert.Equal(t, first, suspended.Status.Artifact)
	assert.Equal(t, suspended.Generation, suspended.Status.ObservedGeneration)
	tenant.Apply(fixture.PatchSet("a", fromUpstream+change))
	tenant.AwaitOutput("a", containing("second"))
}

func TestTimeout(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	artifact := tenant.Serve(fixture.Files{"a.yaml": fixture.ConfigMap("a", "1")})
	tenant.Files.Handle(artifact.Path, http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }))
	tenant.SetArtifact("upstream", artifact)
	tenant.Apply(fixture.PatchSet("a", fromUpstream+"  timeout: 500ms\n"))
	assert.True(t, conditions.IsReconciling(tenant.AwaitReason("a", v1alpha1.TimeoutReason)))
	tenant.Remove("a", &v1alpha1.PatchSet{})
}

func TestAlertsReachTheExternalArtifact(t *testing.T) {
	tenant := newTenant(t)
	tenant.Apply(fixture.PatchSet("a", fromUpstream))
	revision := tenant.AwaitReady("a").Status.Artifact.Revision
	tenant.Apply(fixture.PatchSet("a", fromUpstream+"  path: 100%s\n"))
	tenant.AwaitReason("a", v1alpha1.RenderFailedReason)

	sent := func(reason string) eventv1.Event {
		event, found := alerts.Load(tenant.Name + "/ExternalArtifact/" + reason)
		require.True(t, found, reason)
		return event.(eventv1.Event)
	}
	assert.Equal(t, revision, sent(v1alpha1.NewArtifactReason).Metadata["source.toolkit.fluxcd.io/revision"])
	assert.Equal(t, eventv1.EventSeverityError, sent(v1alpha1.RenderFailedReason).Severity)
	assert.Regexp(t, "^upstream/100%s: no such file or directory\n  the directory upstream has: a.yaml\nfrom ExternalArtifact/upstream at .+$", sent(v1alpha1.RenderFailedReason).Message)
}

func TestAFailureNamesTheRevisionsThatChanged(t *testing.T) {
	tenant := newTenant(t)
	tenant.Publish("patches", fixture.Files{"a.yaml": fixture.ConfigMap("a", "patched")})
	tenant.Apply(fixture.PatchSet("a", fromUpstream+"  patchesFrom: [{sourceRef: {kind: ExternalArtifact, name: patches}}]\n"))
	good := tenant.AwaitReady("a").Status.Sources[0].Revision
	for _, name := range []string{"renamed", "renamed-again"} {
		bad := tenant.Publish("upstream", fixture.Files{"a.yaml": fixture.ConfigMap(name, "first")}).Revision
		failed := stack.AwaitObject(tenant, "a", func(p *v1alpha1.PatchSet) bool {
			return strings.Contains(conditions.GetMessage(p, meta.ReadyCondition), bad)
		})
		assert.Contains(t, conditions.GetMessage(failed, meta.ReadyCondition),
			" (changed since the last good artifact: ExternalArtifact/upstream from "+good+" to "+bad+")\n")
	}
}

func TestClusterSchemas(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	tenant.Publish("upstream", fixture.Files{"lamp.yaml": fixture.Lamp(tenant.Group(), "[{name: a, color: red}]")})
	tenant.Apply(fixture.PatchSet("a", fromUpstream+
		"  interval: 1h\n  clusterSchemas: true\n  patches: [{target: {kind: Lamp}, patch: 'spec: {wicks: [{name: b, color: red}]}'}]\n"))
	tenant.AwaitReason("a", v1alpha1.RenderFailedReason)
	tenant.Apply(fixture.LampCRD(tenant.Group(), "name"))
	tenant.AwaitOutput("a", containing("name: a"))
	tenant.Apply(fixture.LampCRD(tenant.Group(), "color"))
	tenant.AwaitOutput("a", containing("wicks: [{name: b, color: red}]"))
}

func TestTheStatusIsBounded(t *testing.T) {
	tenant := newTenant(t)
	tenant.Apply(fixture.PatchSet("a", fromUpstream+"  patches:\n"+strings.Repeat("  - {target: {name: a}, patch: 'data: {value: first}'}\n", 150)))
	status := tenant.AwaitReady("a").Status
	assert.Len(t, status.Patches, 100)
	require.Len(t, status.Warnings, 5)
	assert.Contains(t, status.Warnings[4], "the like in 145 more places")

	tenant.Apply(fixture.PatchSet("a", fromUpstream+"  imageMirrors: [{from: a.test, to: b.test}]\n  patches:\n"+
		strings.Repeat("  - {target: {name: a}, patch: 'data: {value: first}'}\n", 24)))
	status = tenant.AwaitReady("a").Status
	require.Len(t, status.Warnings, 20)
	assert.Equal(t, "and 5 more warnings", status.Warnings[19])
	assert.Equal(t, v1alpha1.PatchStatus{Name: "imageMirrors"}, status.Patches[24])
	assert.Len(t, status.Notes, 1)

	tenant.Apply(fixture.PatchSet("a", fromUpstream+"  patches:\n"+strings.Repeat("  - {target: {name: b}, patch: 'a: b'}\n", 500)))
	assert.LessOrEqual(t, len(conditions.GetMessage(tenant.AwaitReason("a", v1alpha1.RenderFailedReason), meta.ReadyCondition)), 8<<10)
}

func TestProviderConfigMaps(t *testing.T) {
	const metadata = "releaseSeries: [{major: 1, minor: 4, contract: v1beta1}]\n"
	for name, size := range map[string]int{"plain": 1, "compressed": 1_300_000} {
		tenant := cluster.NewNamespace(t, nil)
		components := fixture.Stream(fixture.Bundle("lantern", size), fixture.ConfigMap("login", "${PASSWORD}"))
		tenant.Publish("upstream", fixture.Files{"components.yaml": components, "metadata.yaml": metadata})
		tenant.Apply(fixture.PatchSet(name, fromUpstream+`  output:
    clusterAPIProvider:
      version: v1.4.0
      metadata: {sourceRef: {kind: ExternalArtifact, name: upstream}, path: metadata.yaml}
`))
		tenant.Apply(tenant.Output(name))
		stored := stack.AwaitObject(tenant, name, func(*corev1.ConfigMap) bool { return true })
		assert.Equal(t, map[string]string{"patchset.dev/provider": name, "provider.cluster.x-k8s.io/version": "v1.4.0"}, stored.Labels)
		assert.Equal(t, metadata, stored.Data["metadata"])
		assert.Equal(t, name == "compressed", stored.Annotations["provider.cluster.x-k8s.io/compressed"] == "true")
		unpacked := []byte(stored.Data["components"])
		if name == "compressed" {
			reader, err := gzip.NewReader(bytes.NewReader(stored.BinaryData["components"]))
			require.NoError(t, err)
			unpacked, err = io.ReadAll(reader)
			require.NoError(t, err)
		}
		assert.Equal(t, fixture.Digest(components), fixture.Digest(unpacked), name)
	}
}

func TestManyPatchSetsShareOneDownload(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	names := make([]string, 12)
	for i := range names {
		names[i] = fmt.Sprint("p", i)
		tenant.Apply(fixture.PatchSet(names[i], fromUpstream+fmt.Sprintf("  containerPatches: [{patch: 'workingDir: /%s'}]\n", names[i])))
	}
	tenant.Publish("upstream", fixture.Files{"all.yaml": fixture.Bundle("lantern", 1)})
	for _, name := range slices.Backward(names) {
		assert.Contains(t, tenant.Output(name), "workingDir: /"+name+"\n")
	}
	assert.EqualValues(t, 1, tenant.Files.Requests.Load())
}

func TestParametersGiveTheSameBytesAsOnTheCommandLine(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	files := fixture.Files{
		"a.yaml":   fixture.Lamp("a.test", "[]"),
		"lib.yaml": fixture.PatchSet("lib", "  parameters: [{name: A}]\n  patches:\n  - target: {kind: Lamp}\n    patch: |\n      spec:\n        a: ${A}\n"),
	}
	tenant.Publish("upstream", files)
	files["patchset.yaml"] = fixture.PatchSet("a", fromUpstream+`  path: a.yaml
  patchesFrom:
  - sourceRef: {kind: ExternalArtifact, name: upstream}
    path: lib.yaml
    with: {A: {z: [0640, "yes", 1.50, 'it''s'], b: "two\nlines", "1": <}}
`)
	tenant.Apply(files["patchset.yaml"])
	command := fixture.Command{Path: fixture.Build(t, "patchset"), Dir: files.Write(t)}
	assert.Equal(t, command.Output(t, "render", "--source", "upstream=."), tenant.Output("a"))
}
