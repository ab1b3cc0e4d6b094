//go:build e2e

package flux

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// fleet has a base of three PatchSets: of a chart, of manifests with a library, and of the second one's result.
func fleet() fixture.Files {
	const fromFleet = "sourceRef: {kind: GitRepository, name: flux-system}"
	files := fixture.Files{
		"upstream/lantern.yaml": fixture.Stream(fixture.Deployment("lantern"), fixture.ConfigMap("greeting", "${GREETING}")),
		"lib/company.yaml": fixture.PatchSet("company", "  parameters: [{name: LIMITS}, {name: LEVEL}]\n  containerPatches:\n  - patch: |\n"+
			"      args: [{$patch: flags}, '--v=${LEVEL}']\n      resources:\n        limits: ${LIMITS}\n"),
		"apps/base/kustomization.yaml": "resources: [chart.yaml, plain.yaml, chained.yaml]\n",
		"apps/base/chart.yaml":         fixture.PatchSet("chart", "  "+fromFleet+"\n  path: lantern\n  helm: {namespace: lamps, values: {replicaCount: 2}}\n"),
		"apps/base/plain.yaml": fixture.PatchSet("plain", "  "+fromFleet+"\n  path: upstream\n  variables: {values: {GREETING: 'hello ${REGION:=nowhere}'}}\n"+
			"  patchesFrom:\n  - "+fromFleet+"\n    path: lib\n    with:\n      LIMITS: {memory: 1Gi, cpu: 0.5}\n      LEVEL: ${LEVEL}\n"),
		"apps/base/chained.yaml": fixture.PatchSet("chained", "  sourceRef: {kind: ExternalArtifact, name: plain}\n"+
			"  patches: [{target: {kind: Deployment}, patch: 'metadata: {annotations: {cluster: ${CLUSTER}}}'}]\n"),
		"apps/staging/kustomization.yaml":    "resources: [../base]\n",
		"apps/production/kustomization.yaml": "resources: [../base]\npatches: [{path: values.yaml}]\n",
		"apps/production/values.yaml":        fixture.PatchSet("chart", "  helm: {values: {replicaCount: 5}}\n"),
		"apps/paused/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches:\n- target: {name: chained}\n" +
			"  patch: |\n    - {op: add, path: /spec/patches/-, value: {target: {kind: Deployment}, patch: 'spec: {paused: true}'}}\n",
	}
	for name, text := range fixture.Chart("1.0.0") {
		files[name] = text
	}
	return files
}

// Each namespace stands for a cluster.
func TestCheckGivesTheDigestsThatTheControllerPublishes(t *testing.T) {
	repository := fixture.NewRepository(t, fleet())
	repository.Git("remote", "add", "origin", repository.URL)
	tenants := map[string]*stack.Namespace{}
	for name, own := range map[string]struct{ settings, spec string }{
		"production": {settings: "{LEVEL: '1', REGION: north, CLUSTER: overridden}"},
		"staging":    {settings: "{LEVEL: '4'}", spec: "components: [../paused], "},
	} {
		tenant := cluster.NewNamespace(t, nil)
		fill := strings.NewReplacer("$CLUSTER", name, "$NAMESPACE", tenant.Name).Replace
		const kustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
		const common = "sourceRef: {kind: GitRepository, name: flux-system}, targetNamespace: $NAMESPACE, prune: true, interval: 1h, retryInterval: 1s"
		sync := fixture.Stream(stack.GitRepository("flux-system", repository.URL),
			fill(kustomization+"metadata: {name: flux-system}\nspec: {path: ./clusters/$CLUSTER, "+common+"}\n"))
		repository.Commit(fixture.Files{
			"clusters/" + name + "/flux-system/gotk-sync.yaml": sync,
			"clusters/" + name + "/settings.yaml":              "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: " + own.settings + "\n",
			"clusters/" + name + "/apps.yaml": fill(kustomization + "metadata: {name: apps}\nspec: {path: ./apps/$CLUSTER, " + own.spec + common +
				", postBuild: {substitute: {CLUSTER: $CLUSTER}, substituteFrom: [{kind: ConfigMap, name: settings}]}}\n"),
		})
		tenant.Apply(sync)
		tenants["clusters/"+name] = tenant
	}

	var facts report.Check
	command := fixture.Command{Path: cli, Dir: repository.Dir, Env: []string{"PATCHSET_CACHE_DIR=" + t.TempDir()}}
	require.NoError(t, json.Unmarshal([]byte(command.Output(t, "check", "--format", "json")), &facts))
	digests := map[string]bool{}
	for _, checked := range facts.PatchSets {
		require.Contains(t, tenants, checked.Cluster)
		published := tenants[checked.Cluster].AwaitReady(checked.Name).Status.Artifact
		assert.Equal(t, published.Revision, "latest@"+checked.Digest, checked.Label())
		digests[checked.Digest] = true
	}
	assert.Len(t, digests, 6, "each of the three PatchSets differs between the clusters")
}
