//go:build e2e

package flux

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestTenancy(t *testing.T) {
	t.Run("refusals", testRefusals)
	t.Run("cross-namespace references can be allowed", testAllowedCrossNamespace)
	t.Run("each tenant has its own schemas", testSeparateSchemas)
	t.Run("a PatchSet cannot be its own source", testCycles)
	t.Run("Secret values appear nowhere", testSecrets)
}

func testRefusals(t *testing.T) {
	tenant, other := cluster.NewNamespace(t, nil), cluster.NewNamespace(t, nil)
	content := fixture.ConfigMap("a", "1")
	other.Publish("upstream", fixture.Files{"a.yaml": content})
	outside := fixture.Files{"a.yaml": content}.Write(t) + "/a.yaml"
	internal := other.Files.Put("/internal.yaml", []byte(content))
	url := func(address string) string {
		return fmt.Sprintf("  url: %s\n  digest: %s\n", address, fixture.Digest(content))
	}
	source := func(name string, files fixture.Files) string {
		tenant.Publish(name+"-source", files)
		return "  sourceRef: {kind: ExternalArtifact, name: " + name + "-source}\n"
	}
	plain, foreign := source("plain", fixture.Files{"a.yaml": content}), "{kind: ExternalArtifact, name: upstream, namespace: "+other.Name+"}"
	releases.Put("/unlisted/a.yaml", []byte(content))

	for name, want := range map[string]struct{ spec, reason, cause string }{
		"source":  {"  sourceRef: " + foreign + "\n", v1alpha1.AccessDeniedReason, "cross-namespace"},
		"patches": {plain + "  patchesFrom: [{sourceRef: " + foreign + "}]\n", v1alpha1.AccessDeniedReason, "cross-namespace"},
		"schemas": {plain + "  schemas: [{sourceRef: " + foreign + "}]\n", v1alpha1.AccessDeniedReason, "cross-namespace"},
		"more":    {plain + "  resources: [{sourceRef: " + foreign + "}]\n", v1alpha1.AccessDeniedReason, "cross-namespace"},
		"asset": {
			plain + "  resources: [{url: '" + internal + "', digest: '" + fixture.Digest(content) + "'}]\n", v1alpha1.AccessDeniedReason, "--allowed-urls",
		},
		"unlisted": {url(releases.URL + "/unlisted/a.yaml"), v1alpha1.AccessDeniedReason, "--allowed-urls"},
		"dots":     {url(releases.URL + "/allowed/../unlisted/a.yaml"), v1alpha1.AccessDeniedReason, "--allowed-urls"},
		"redirect": {url(releases.Handle("/allowed/moved.yaml", http.RedirectHandler(internal, http.StatusFound))), v1alpha1.AccessDeniedReason, "loopback"},
		"path":     {plain + "  path: ../..\n", v1alpha1.RenderFailedReason, "leaves its source"},
		"absolute": {plain + "  path: " + outside + "\n", v1alpha1.RenderFailedReason, "leaves its source"},
		"entry":    {source("entry", fixture.Files{"../a.yaml": content}), v1alpha1.FetchFailedReason, "refused"},
		"link":     {source("link", fixture.Files{"a.yaml": fixture.LinkTo + outside}), v1alpha1.FetchFailedReason, "leaves"},
		"resource": {source("resource", fixture.Files{"kustomization.yaml": "resources: [" + outside + "]"}), v1alpha1.RenderFailedReason, "leaves its source"},
		"remote":   {source("remote", fixture.Files{"kustomization.yaml": "resources: ['" + internal + "']"}), v1alpha1.RenderFailedReason, "remote resource"},
	} {
		tenant.Apply(fixture.PatchSet(name, want.spec))
		refused := tenant.AwaitReason(name, want.reason)
		assert.Contains(t, message(refused), want.cause, name)
		assert.True(t, conditions.IsStalled(refused), name)
		assert.Nil(t, refused.Status.Artifact, name)
	}
	assert.Zero(t, other.Files.Requests.Load())

	tenant.Apply(fixture.PatchSet("allowed", url(releases.Put("/allowed/a.yaml", []byte(content)))))
	assert.Equal(t, content, tenant.Output("allowed"))
	_, err := stack.Get("http://" + controller.Address + "/patchset/")
	assert.ErrorContains(t, err, "404", "artifacts cannot be listed")
}

func testAllowedCrossNamespace(t *testing.T) {
	cluster.StartController(t, controllerBinary, "--watch-label-selector="+stack.ShardLabel+"=open", "--no-cross-namespace-refs=false")
	tenant, other := cluster.NewNamespace(t, nil), cluster.NewNamespace(t, nil)
	tenant.Shard = "open"
	tenant.Apply(fixture.PatchSet("across", "  sourceRef: {kind: ExternalArtifact, name: upstream, namespace: "+other.Name+"}\n"))
	for _, value := range []string{"first", "second"} {
		other.Publish("upstream", fixture.Files{"a.yaml": fixture.ConfigMap("a", value)})
		tenant.AwaitOutput("across", containing(value))
	}
}

func testSeparateSchemas(t *testing.T) {
	const group, rounds = "shared.example", 8
	openAPI := `{"definitions": {"Lamp": {"type": "object",
	  "x-kubernetes-group-version-kind": [{"group": "shared.example", "version": "v1", "kind": "Lamp"}],
	  "properties": {"spec": {"type": "object", "properties": {"wicks": {"type": "array", "items": {"type": "object"},
	    "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "KEY"}}}}}}}`
	lamp, patch := fixture.Lamp(group, "[{name: left, color: amber}, {name: right, color: white}]"), fixture.Lamp(group, "[{name: left, color: white}]")
	wants := map[string]string{
		"name":  "[{name: left, color: white}, {name: right, color: white}]",
		"color": "[{name: left, color: amber}, {name: left, color: white}]",
	}
	tenants := map[string]*stack.Namespace{}
	for key := range wants {
		tenants[key] = cluster.NewNamespace(t, nil)
		for round := range rounds {
			tenants[key].Apply(
				fixture.PatchSet(fmt.Sprint("built-", round), fromArtifact+fmt.Sprintf("  path: built-%d\n", round)),
				fixture.PatchSet(fmt.Sprint("crd-", round), fromArtifact+fmt.Sprintf("  path: plain\n  patches: [{patch: %q}]\n", patch)))
		}
	}
	// The sources come last, so that all the builds start at once.
	for key, tenant := range tenants {
		files := fixture.Files{"plain/all.yaml": fixture.Stream(lamp, fixture.LampCRD(group, key)), "patch.yaml": patch, "lamp.yaml": lamp}
		files["schema.json"] = strings.ReplaceAll(openAPI, "KEY", key)
		for round := range rounds {
			files[fmt.Sprintf("built-%d/kustomization.yaml", round)] = "resources: [../lamp.yaml]\nopenapi: {path: ../schema.json}\npatches: [{path: ../patch.yaml}]\n"
		}
		tenant.Publish("upstream", files)
	}
	for key, tenant := range tenants {
		want := stack.Objects(t, fixture.Lamp(group, wants[key]))[0].Object["spec"].(map[string]any)["wicks"]
		for round := range rounds {
			for _, name := range []string{fmt.Sprint("built-", round), fmt.Sprint("crd-", round)} {
				assert.ElementsMatch(t, want, stack.Objects(t, tenant.Output(name))[0].Object["spec"].(map[string]any)["wicks"], "%s by %s", name, key)
			}
		}
	}
}

func testCycles(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	tenant.Publish("upstream", fixture.Files{"a.yaml": fixture.ConfigMap("a", "1")})
	from := func(name, source string) string {
		return fixture.PatchSet(name, "  interval: 1h\n  sourceRef: {kind: ExternalArtifact, name: "+source+"}\n")
	}
	tenant.Apply(from("self", "self"), from("a", "upstream"), from("b", "a"), from("c", "b"))
	assert.Contains(t, message(tenant.AwaitReason("self", v1alpha1.SourceCycleReason)), "self -> self")
	assert.Equal(t, fixture.ConfigMap("a", "1"), tenant.Output("c"), "a chain is fine")

	tenant.Apply(from("more", "upstream") + "  resources: [{sourceRef: {kind: ExternalArtifact, name: more}}]\n")
	tenant.AwaitReason("more", v1alpha1.SourceCycleReason)

	tenant.Apply(from("a", "c"))
	assert.Contains(t, message(tenant.AwaitReason("a", v1alpha1.SourceCycleReason)), "a -> c -> b -> a")
	tenant.AwaitReason("c", v1alpha1.SourceCycleReason)
	tenant.Apply(from("a", "upstream"))
	tenant.AwaitReady("c")

	t.Log("an ExternalArtifact that is someone else's closes no cycle, until it is gone")
	tenant.Publish("taken", fixture.Files{"a.yaml": fixture.ConfigMap("a", "1")})
	tenant.Apply(from("taken", "user"), from("user", "taken"))
	tenant.AwaitReason("taken", v1alpha1.ArtifactConflictReason)
	tenant.AwaitReady("user")
	tenant.Remove("taken", &sourcev1.ExternalArtifact{})
	tenant.AwaitReason("taken", v1alpha1.SourceCycleReason)
	tenant.AwaitReason("user", v1alpha1.SourceCycleReason)
}

func testSecrets(t *testing.T) {
	const password = "73319046"
	tenant := cluster.NewNamespace(t, nil)
	secret := "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: %s}\n"
	tenant.Publish("upstream", fixture.Files{
		"secret.yaml":                fmt.Sprintf(secret, `"`+password+`"`),
		"number.yaml":                fmt.Sprintf(secret, password),
		"alias.yaml":                 fmt.Sprintf(secret, "*"+password),
		"literal/kustomization.yaml": "secretGenerator: [{name: login, literals: ['" + password + "']}]\n",
	})
	wrongType := "  path: secret.yaml\n  patchesFrom: [{sourceRef: {kind: ExternalArtifact, name: upstream}, path: number.yaml}]\n"
	failing := map[string]string{
		"test":    "  path: secret.yaml\n  patches: [{target: {kind: Secret}, patch: '[{op: test, path: /stringData/password, value: other}]'}]\n",
		"type":    wrongType,
		"alias":   "  path: alias.yaml\n",
		"literal": "  path: literal\n",
	}
	tenant.Apply(fixture.PatchSet("warned", fromArtifact+wrongType+"  validation: Warn\n"))
	warned := tenant.AwaitReady("warned").Status
	assert.Len(t, warned.Warnings, 1)
	assert.NotContains(t, fmt.Sprint(warned.Warnings, warned.Conditions), password)
	for name, spec := range failing {
		tenant.Apply(fixture.PatchSet(name, fromArtifact+spec))
		assert.NotContains(t, message(tenant.AwaitReason(name, v1alpha1.RenderFailedReason)), password)
	}
	stack.Await(t, func() error {
		if events := tenant.Events(); len(events) < len(failing)+2 {
			return fmt.Errorf("only %d events", len(events))
		}
		return nil
	})
	for _, event := range tenant.Events() {
		assert.NotContains(t, event.Message, password)
	}
	assert.NotContains(t, controller.Log(), password)
}
