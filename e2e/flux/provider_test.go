//go:build e2e

package flux

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

const harden = `
  path: ./config
  containerPatches:
  - name: harden
    patch: |
      securityContext:
        allowPrivilegeEscalation: false
        runAsNonRoot: true
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}
`

func TestRestrictedProvider(t *testing.T) {
	sources := map[string]func(*testing.T, fixture.Files) string{
		"GitRepository": func(t *testing.T, files fixture.Files) string {
			return stack.GitRepository("upstream", fixture.NewRepository(t, files).URL)
		},
		"OCIRepository": func(t *testing.T, files fixture.Files) string {
			registry := fixture.NewRegistry(t)
			registry.Push("v1.4.0", files)
			return stack.OCIRepository("upstream", registry.Repository, "v1.4.0")
		},
	}
	for kind, serve := range sources {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			tenant := cluster.NewNamespace(t, stack.Restricted())
			source := serve(t, tenant.Provider())
			tenant.Apply(source, tenant.Kustomization(kind, "upstream"))
			tenant.AwaitRefusal()
			pods, err := tenant.Pods()
			require.NoError(t, err)
			require.Empty(t, pods)

			patchSet := fixture.PatchSet("lantern", "  sourceRef: {kind: "+kind+", name: upstream}"+harden)
			tenant.Apply(patchSet, tenant.Kustomization("ExternalArtifact", "lantern"))
			assert.Equal(t, new(true), tenant.AwaitPods()[0].Spec.Containers[0].SecurityContext.RunAsNonRoot)

			status := tenant.AwaitReady("lantern").Status
			assert.Equal(t, []v1alpha1.PatchStatus{{Name: "harden", Matched: 1, Changed: 1}}, status.Patches)
			assert.Equal(t, runCLI(t, fixture.Files{"patchset.yaml": fixture.Stream(source, patchSet)}, "render"), tenant.Output("lantern"))
			stack.AwaitObject(tenant, "apply", func(k *kustomizev1.Kustomization) bool {
				return k.Status.LastAppliedRevision == status.Artifact.Revision && k.Status.LastAppliedOriginRevision == status.Sources[0].Revision
			})
		})
	}
}

func awaitWicks(t *testing.T, tenant *stack.Namespace, names ...string) {
	t.Helper()
	stack.Await(t, func() error {
		lamp := stack.Objects(t, fixture.Lamp(tenant.Group(), "[]"))[0]
		if err := tenant.Get(t.Context(), tenant.Key("porch"), lamp); err != nil {
			return err
		}
		wicks, _, _ := unstructured.NestedSlice(lamp.Object, "spec", "wicks")
		if !slices.EqualFunc(wicks, names, func(wick any, name string) bool { return wick.(map[string]any)["name"] == name }) {
			return fmt.Errorf("the wicks are %v, not %v", wicks, names)
		}
		return nil
	})
}

func TestCommitDrivenPatches(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	upstream, platform := fixture.NewRepository(t, tenant.Provider()), fixture.NewRepository(t, fixture.Files{"patches/none.yaml": "# none yet\n"})
	tenant.Apply(stack.GitRepository("upstream", upstream.URL), stack.GitRepository("platform", platform.URL),
		tenant.Kustomization("ExternalArtifact", "lantern"), fixture.PatchSet("lantern", `
  interval: 1h
  sourceRef: {kind: GitRepository, name: upstream}
  patchesFrom:
  - {sourceRef: {kind: GitRepository, name: platform}, path: ./patches}
`))
	awaitWicks(t, tenant, "left", "right")
	first, downloads := tenant.AwaitReady("lantern").Status.Artifact.Revision, controller.Metric("patchset_downloads_total")

	commit := platform.Commit(fixture.Files{"patches/wick.yaml": fixture.Lamp(tenant.Group(), "[{name: middle, color: red}]")})
	awaitWicks(t, tenant, "middle", "left", "right")
	assert.Equal(t, "main@sha1:"+commit, tenant.AwaitReady("lantern").Status.Sources[1].Revision)
	assert.InDelta(t, downloads+1, controller.Metric("patchset_downloads_total"), 0, "only the patches are fetched again")

	platform.Git("revert", "--no-edit", "HEAD")
	awaitWicks(t, tenant, "left", "right")
	assert.Equal(t, first, tenant.AwaitReady("lantern").Status.Artifact.Revision, "the same output has the same revision")
}

func TestOneDigest(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	repository := fixture.NewRepository(t, tenant.Provider())
	file := fixture.Stream(stack.GitRepository("fleet", repository.URL), fixture.PatchSet("lantern", `
  sourceRef: {kind: GitRepository, name: fleet}
  patchesFrom:
  - {sourceRef: {kind: GitRepository, name: fleet}, path: ./shared-patches}
  variables: {values: {GREETING: grüß}}
  removals: {allow: [{kind: CustomResourceDefinition}]} # else the plugin alone adds Prune=confirm to it
  imageMirrors: [{from: registry.example, to: mirror.example}]
  podSecurity: {level: restricted, fix: true}
`))
	commit := repository.Commit(fixture.Files{
		"apps/lantern/patchset.yaml": file,
		"shared-patches/wick.yaml":   fixture.Lamp(tenant.Group(), "[{name: middle}]"),
		"built/kustomization.yaml":   "namePrefix: big-\nresources: [greeting.yaml]\n",
		"built/greeting.yaml":        strings.ReplaceAll(fixture.ConfigMap("greeting", "${GREETING}"), "\n", "\r\n"),
		"drafts/broken.yaml":         "[",
		".sourceignore":              "drafts/\n",
	})
	tenant.Apply(file)

	fromCLI := runCLI(t, fixture.Files{"patchset.yaml": file}, "render")
	fromPlugin := fixture.Command{Path: cli, Dir: repository.Dir + "/apps/lantern", Env: []string{
		"ARGOCD_APP_SOURCE_PATH=apps/lantern", "ARGOCD_APP_SOURCE_REPO_URL=" + repository.URL + ".git",
	}}.Output(t, "cmp", "generate")
	status := tenant.AwaitReady("lantern").Status
	assert.Equal(t, "main@sha1:"+commit, status.Sources[0].Revision)
	assert.Len(t, stack.Objects(t, fromCLI), 4)
	for name, manifests := range map[string]string{"CLI": fromCLI, "plugin": fromPlugin, "controller": tenant.Output("lantern")} {
		assert.Equal(t, status.Artifact.Revision, "latest@"+fixture.Digest(manifests), name)
	}
}

func TestPublishedArtifact(t *testing.T) {
	tenant, registry := cluster.NewNamespace(t, nil), fixture.NewRegistry(t)
	digest := runCLI(t, fixture.Files{
		"upstream.yaml": fixture.ConfigMap("greeting", "${GREETING}"),
		"patchset.yaml": fixture.PatchSet("greeting", "  variables: {values: {GREETING: hello}}\n"),
	}, "publish", registry.Repository+":v1", "--revision", "main@sha1:0123")
	tenant.Apply(stack.OCIRepository("published", registry.Repository, "v1"), tenant.Kustomization("OCIRepository", "published"))

	stack.AwaitObject(tenant, "greeting", func(c *corev1.ConfigMap) bool { return c.Data["value"] == "hello" })
	applied := stack.AwaitObject(tenant, "apply", func(k *kustomizev1.Kustomization) bool { return k.Status.LastAppliedRevision != "" })
	assert.Equal(t, "v1@"+strings.TrimSpace(digest), applied.Status.LastAppliedRevision)
	assert.Equal(t, "main@sha1:0123", applied.Status.LastAppliedOriginRevision)
}
