package kustomize_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	flux "github.com/fluxcd/pkg/kustomize"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func buildFlux(t *testing.T, dir, spec string) (kustomize.FluxBuild, error) {
	t.Helper()
	return buildFluxIn(t, nil, dir, spec)
}

func buildFluxIn(t *testing.T, pool *child.Pool, dir, spec string) (kustomize.FluxBuild, error) {
	t.Helper()
	root, err := tree.Open(dir, "repo")
	require.NoError(t, err)
	root, err = root.AsFluxWould("")
	require.NoError(t, err)
	parsed, err := node.Parse(spec, diag.Position{Line: 1}, limit.NewUsage())
	require.NoError(t, err)
	return kustomize.BuildFlux(t.Context(), root, parsed.Root, kustomize.Options{}, child.Call{Usage: limit.NewUsage(), Pool: pool})
}

func TestOneChildBuildsWithTheSchemasThatFluxWouldHave(t *testing.T) {
	const patched = `resources: [../objects.yaml]
patches:
- patch: '{apiVersion: example.com/v1, kind: Lamp, metadata: {name: a}, spec: {bulbs: [{name: new}]}}'
- patch: '{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: new}]}}'
`
	dir := fixture.Files{
		"objects.yaml": fixture.Stream("{apiVersion: example.com/v1, kind: Lamp, metadata: {name: a}, spec: {bulbs: [{name: old}]}}\n",
			"{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: old}]}}\n"),
		"schema.json": `{"definitions": {"Lamp": {"type": "object",
  "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Lamp"}],
  "properties": {"spec": {"type": "object", "properties": {"bulbs": {"type": "array", "items": {"type": "object"},
    "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name"}}}}}}}`,
		"plain/kustomization.yaml":   patched,
		"own/kustomization.yaml":     patched + "openapi: {path: ../schema.json}\n",
		"overlay/kustomization.yaml": "resources: [../own]\n",
	}.Write(t)
	var pool child.Pool
	defer pool.Close()
	oldItems := map[string]int{"plain": 1, "own": 2, "overlay": 2}
	for _, path := range []string{"own", "plain", "plain", "overlay", "plain", "own", "own"} {
		resources, err := flux.SecureBuild(dir, filepath.Join(dir, path), false)
		require.NoError(t, err)
		want, err := resources.AsYaml()
		require.NoError(t, err)
		built, err := buildFluxIn(t, &pool, dir, "{path: "+path+"}")
		require.NoError(t, err)
		assert.Equal(t, string(want), built.YAML(), path)
		assert.Equal(t, oldItems[path], strings.Count(built.YAML(), "name: old"), path)
	}
}

func TestFluxEditsThePathsOwnKustomization(t *testing.T) {
	const own = "namePrefix: own-\nresources: [../base/a.yaml]\n"
	dir := fixture.Files{
		"app/kustomization.yaml":   own,
		"base/a.yaml":              configMap,
		"extra/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: {extra: here}\n",
	}.Write(t)
	built, err := buildFlux(t, dir, `{path: /app, namePrefix: flux-, targetNamespace: team, components: [../extra],
  patches: [{target: {name: a}, patch: '- {op: replace, path: /data/key, value: patched}'}]}`)
	require.NoError(t, err)
	assert.YAMLEq(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: flux-a, namespace: team, annotations: {extra: here}}, data: {key: patched}}", built.YAML())
	assert.Equal(t, "repo/base/a.yaml", built.Objects[0].File)
	assert.Equal(t, []string{"repo/app/kustomization.yaml", "repo/base/a.yaml", "repo/extra/kustomization.yaml"}, built.Files)
	assert.Equal(t, own, fixture.Read(t, filepath.Join(dir, "app", "kustomization.yaml")))
}

func TestFluxReadsAPlainDirectoryAsTheArtifactHasIt(t *testing.T) {
	dir := fixture.Files{
		".sourceignore":              "/app/values.yaml\n/app/old/\n",
		"app/.hidden/a.yaml":         configMap,
		"app/b.json":                 `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "b"}}`,
		"app/link.yaml":              fixture.LinkTo + ".hidden/a.yaml",
		"app/values.yaml":            "replicas: 1\n",
		"app/old/kustomization.yaml": "resources: [gone.yaml]\n",
	}.Write(t)
	built, err := buildFlux(t, dir, "{path: ./app}")
	require.NoError(t, err)
	assert.YAMLEq(t, configMap, built.YAML())
	_, err = os.Stat(filepath.Join(dir, "app", "kustomization.yaml"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestFluxFetchesNothing(t *testing.T) {
	server := fixture.NewFileServer(t)
	url := server.Put("/a.yaml", []byte(configMap))
	dir := fixture.Files{"app/kustomization.yaml": "resources: ['" + url + "']\n", "plain/a.yaml": configMap}.Write(t)
	for _, spec := range []string{"{path: app}", "{path: plain, components: ['" + strings.Replace(url, "http://", "user@", 1) + "']}"} {
		_, err := buildFlux(t, dir, spec)
		assert.True(t, kustomize.NeedsRemote(err), "%s: %v", spec, err)
	}
	assert.Zero(t, server.Requests.Load())
}

func TestPostBuild(t *testing.T) {
	const object = "apiVersion: v1\nkind: A\nmetadata:\n  name: a\nspec:\n  count: ${N}\n  kept: $${N}\n  other: ${M:=two}\n"
	assert.Subset(t, kustomize.Variables(object), []string{"N", "M"})
	filled, err := kustomize.PostBuild(t.Context(), object, map[string]string{"N": "1"})
	require.NoError(t, err)
	assert.Contains(t, filled, "count: 1\n  kept: ${N}\n  other: two\n")
	_, err = kustomize.PostBuild(t.Context(), object, nil)
	assert.ErrorContains(t, err, `"N"`)
}
