//go:build e2e

package flux

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func awaitNoOwnedSources(t *testing.T, tenant *stack.Namespace) {
	stack.Await(t, func() error {
		left := tenant.Kubectl(t, "-n", tenant.Name, "get", "-o", "name", "-l", "patchset.dev/owner", "helmcharts,helmrepositories,ocirepositories,gitrepositories")
		if left != "" {
			return errors.New("there are still: " + left)
		}
		return nil
	})
}

func TestHelmReleaseSources(t *testing.T) {
	chart := releaseChart("1.0.0", "app")
	index, registry, private, git := fixture.NewChartRepository(t), fixture.NewRegistry(t), fixture.NewRegistry(t), fixture.NewRepository(t, chart)
	index.Add("1.0.0", chart)
	registry.PushChart("1.0.0", chart)
	private.PushChart("1.0.0", chart)
	private.RequireLogin("reader", "hunter2")
	ociRoot, ociName := registry.Repository[:strings.LastIndex(registry.Repository, "/")], registry.Repository[strings.LastIndex(registry.Repository, "/")+1:]
	_, newTenant := ownShard(t, "charts", "--no-cross-namespace-refs=false", "--allowed-urls="+strings.Join([]string{index.URL, ociRoot, private.Repository, git.URL}, ","))
	const layer = ", insecure: true, layerSelector: {mediaType: application/vnd.cncf.helm.chart.content.v1.tar+gzip, operation: copy}"
	const fromOCI = "chartRef: {kind: OCIRepository, name: charts}"

	for name, row := range map[string]struct{ kind, source, release string }{
		"an index":        {"HelmRepository", "url: " + index.URL, fromRepository},
		"a HelmChart":     {"HelmRepository", "url: " + index.URL, "chartRef: {kind: HelmChart, name: charts}"},
		"an OCI index":    {"HelmRepository", "type: oci, insecure: true, url: '" + ociRoot + "'", strings.Replace(fromRepository, "lantern", ociName, 1)},
		"OCI":             {"OCIRepository", "ref: {semver: 1.x}, url: '" + registry.Repository + "'" + layer, fromOCI},
		"private OCI":     {"OCIRepository", "ref: {tag: 1.0.0}, secretRef: {name: login}, url: '" + private.Repository + "'" + layer, fromOCI},
		"a GitRepository": {"GitRepository", "ref: {branch: main}, url: '" + git.URL + "'", "chart: {spec: {chart: lantern, sourceRef: {kind: GitRepository, name: charts}}}"},
	} {
		t.Run(name+" in the input", func(t *testing.T) {
			tenant := newTenant(t)
			files := fixture.Files{"release.yaml": helmRelease(tenant, row.release), "source.yaml": sourceIn(tenant, row.kind, row.source)}
			if strings.Contains(row.release, "HelmChart") {
				files["chart.yaml"] = sourceIn(tenant, "HelmChart", "chart: lantern, sourceRef: {kind: HelmRepository, name: charts}")
			}
			tenant.Kubectl(t, "-n", tenant.Name, "create", "secret", "docker-registry", "login",
				"--docker-server="+strings.TrimPrefix(private.URL, "http://"), "--docker-username=reader", "--docker-password=hunter2")
			fleet := fixture.NewRepository(t, files)
			file := fixture.Stream(stack.GitRepository("fleet", fleet.URL), fixture.PatchSet("lantern", proxyInside))
			tenant.Apply(file, tenant.Kustomization("ExternalArtifact", "lantern"))
			assert.True(t, hasProxy(stack.AwaitObject(tenant, "app", exists[*appsv1.Deployment])))
			if name != "private OCI" {
				assert.Equal(t, runCLI(t, fixture.Files{"patchset.yaml": file}, "render"), tenant.Output("lantern"))
			}
			tenant.Remove("lantern", &v1alpha1.PatchSet{})
			awaitNoOwnedSources(t, tenant)
		})
	}

	t.Run("a source in another namespace", func(t *testing.T) {
		tenant, shared := newTenant(t), newTenant(t)
		shared.Apply(sourceIn(shared, "HelmRepository", "url: "+index.URL))
		fleet := fixture.NewRepository(t, fixture.Files{"a.yaml": helmRelease(tenant, strings.Replace(fromRepository, "name: charts", "name: charts, namespace: "+shared.Name, 1))})
		file := fixture.Stream(stack.GitRepository("fleet", fleet.URL), fixture.PatchSet("lantern", proxyInside))
		tenant.Apply(file)
		assert.Contains(t, tenant.Output("lantern"), "HTTPS_PROXY")
		tenant.Remove("lantern", &v1alpha1.PatchSet{})
		awaitNoOwnedSources(t, shared)

		byDefault := cluster.NewNamespace(t, nil)
		byDefault.Apply(file)
		assert.Contains(t, message(byDefault.AwaitReason("lantern", v1alpha1.AccessDeniedReason)), "cross-namespace")
	})

	t.Run("a URL that is not allowed", func(t *testing.T) {
		tenant, stranger := newTenant(t), fixture.NewChartRepository(t)
		stranger.Add("1.0.0", chart)
		var contacted atomic.Bool
		stranger.Admit(func(*http.Request) bool {
			contacted.Store(true)
			return true
		})
		repository := sourceIn(tenant, "HelmRepository", "url: "+stranger.URL)
		fleet := fixture.NewRepository(t, fixture.Files{"release.yaml": helmRelease(tenant, fromRepository), "source.yaml": repository})
		tenant.Apply(stack.GitRepository("fleet", fleet.URL), fixture.PatchSet("lantern", proxyInside))
		assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.AccessDeniedReason)), "--allowed-urls")
		awaitNoOwnedSources(t, tenant)
		assert.False(t, contacted.Load())

		t.Log("once the namespace has a source with that URL, it may be copied")
		tenant.Apply(repository)
		assert.Contains(t, tenant.Output("lantern"), "HTTPS_PROXY")

		t.Log("what is no longer needed is deleted")
		tenant.Apply(fixture.PatchSet("lantern", "  sourceRef: {kind: GitRepository, name: fleet}\n"))
		awaitNoOwnedSources(t, tenant)
	})
}
