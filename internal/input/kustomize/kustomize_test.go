package kustomize_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func TestMain(m *testing.M) {
	kustomize.ServeChild()
	os.Exit(m.Run())
}

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {key: value}\n"

// appIn returns the directory app of a source, which is the directory source of the files.
func appIn(t *testing.T, files fixture.Files) tree.Entry {
	t.Helper()
	root, err := tree.Open(filepath.Join(files.Write(t), "source"), "upstream")
	require.NoError(t, err)
	return root.Child("app")
}

func build(t *testing.T, files fixture.Files, options kustomize.Options) (string, error) {
	t.Helper()
	built, err := kustomize.Build(t.Context(), appIn(t, files), options, child.Call{Usage: limit.NewUsage()})
	return built.Data, err
}

func TestBuildReadsAnywhereInTheSource(t *testing.T) {
	output, err := build(t, fixture.Files{
		"source/app/kustomization.yaml":  "namePrefix: x-\nresources: [../base, ../b.yaml]\ncommonAnnotations: {path: 'https://docs.test/a'}\n",
		"source/base/kustomization.yaml": "resources: [a.yaml]\n",
		"source/base/a.yaml":             configMap,
		"source/b.yaml":                  strings.Replace(configMap, "name: a", "name: b", 1),
	}, kustomize.Options{})
	require.NoError(t, err)
	assert.Regexp(t, `(?s)name: x-a\n.*name: x-b\n`, output)
}

func TestBuildStaysInTheSource(t *testing.T) {
	for name, files := range map[string]fixture.Files{
		"a path": {"source/app/kustomization.yaml": "resources: [../../outside.yaml]\n"},
		"a link": {"source/app/kustomization.yaml": "resources: [a.yaml]\n", "source/app/a.yaml": fixture.LinkTo + "../../outside.yaml"},
	} {
		files["outside.yaml"] = configMap
		_, err := build(t, files, kustomize.Options{})
		require.ErrorContains(t, err, "leaves its source", name)
	}
}

func TestRemoteFilesAreFetchedOnlyIfAllowed(t *testing.T) {
	server := fixture.NewFileServer(t)
	address := server.Put("/a.yaml", []byte(configMap))
	plugin := "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: '" + address + "'}"
	for _, kustomization := range []string{
		"resources: [URL]", "Resources: [URL]", "patches: [{path: URL}]", "configMapGenerator: [{name: a, files: [key=URL]}]",
		"transformers: [plugin.yaml]", "transformers: [plugins]", `transformers: ["` + plugin + `"]`,
	} {
		_, err := build(t, fixture.Files{
			"source/app/kustomization.yaml": strings.ReplaceAll(kustomization, "URL", address), "source/app/plugin.yaml": plugin,
			"source/app/plugins/kustomization.yaml": "resources: [../plugin.yaml]",
		}, kustomize.Options{})
		require.ErrorContains(t, err, "names a remote resource", kustomization)
	}
	assert.Zero(t, server.Requests.Load())

	output, err := build(t, fixture.Files{"source/app/kustomization.yaml": "resources: ['" + address + "']"}, kustomize.Options{AllowRemoteBases: true})
	require.NoError(t, err)
	assert.Contains(t, output, "key: value")
}

func TestPluginSettingsMayNotBePatched(t *testing.T) {
	_, err := build(t, fixture.Files{
		"source/app/kustomization.yaml": "transformers: [plugins]", "source/app/plugins/kustomization.yaml": "patches: [{path: patch.yaml}]",
	}, kustomize.Options{})
	require.ErrorContains(t, err, "cannot be checked for remote resources")
}

func TestGeneratorsGetTheBytesAsSaved(t *testing.T) {
	output, err := build(t, fixture.Files{
		"source/app/kustomization.yaml": "secretGenerator: [{name: a, files: [key]}]\n", "source/app/key": "\xff\r\n\x00",
	}, kustomize.Options{})
	require.NoError(t, err)
	assert.Contains(t, output, "key: /w0KAA==")
}

func TestAMissingFinalNewline(t *testing.T) {
	files := fixture.Files{
		"source/app/kustomization.yaml": "resources: [a.yaml]\n",
		"source/app/a.yaml":             "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  key: |\n    text",
	}
	for asSaved, want := range map[bool]string{false: "key: |\n    text\n", true: "key: text\n"} {
		output, err := build(t, files, kustomize.Options{AsSaved: asSaved})
		require.NoError(t, err)
		assert.Contains(t, output, want)
	}
}

func TestErrorsShowNeitherSecretsNorTheUnpackedPath(t *testing.T) {
	for _, kustomization := range []string{
		"secretGenerator: [{name: a, literals: [tangerine42]}]",
		"patches: [{patch: 'stringData: {a: tangerine42}'}]",
		"resources: [missing.yaml]",
	} {
		app := appIn(t, fixture.Files{"source/app/kustomization.yaml": kustomization})
		_, err := kustomize.Build(t.Context(), app, kustomize.Options{}, child.Call{Usage: limit.NewUsage()})
		require.ErrorContains(t, err, "upstream/app: kustomize: ", kustomization)
		assert.NotContains(t, err.Error(), "tangerine42")
		assert.NotContains(t, err.Error(), app.Identity())
	}
}

func TestAliasesAreLimited(t *testing.T) {
	document := configMap + "a: &a [x, x, x, x, x, x, x, x, x, x]\n"
	for name := 'b'; name <= 'j'; name++ {
		document += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+", ", 10) + "]\n"
	}
	_, err := build(t, fixture.Files{"source/app/kustomization.yaml": "resources: [a.yaml]\n", "source/app/a.yaml": document}, kustomize.Options{})
	require.ErrorIs(t, err, limit.ErrExceeded)
}

func TestBuildEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	app := appIn(t, fixture.Files{"source/app/kustomization.yaml": "resources: [a.yaml]\n", "source/app/a.yaml": configMap})
	_, err := kustomize.Build(ctx, app, kustomize.Options{}, child.Call{Usage: limit.NewUsage()})
	require.ErrorIs(t, err, context.Canceled)
}

func TestABuildIsNotAffectedByTheOneBeforeIt(t *testing.T) {
	const schema = `{"definitions": {"Lamp": {
		"x-kubernetes-group-version-kind": [{"group": "a.example", "version": "v1", "kind": "Lamp"}],
		"properties": {"bulbs": {"type": "array", "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge", "items": {"type": "object"}}}}}}`
	const lamp = "{apiVersion: a.example/v1, kind: Lamp, metadata: {name: a}, bulbs: [{name: %s}]}"
	var pool child.Pool
	defer pool.Close()
	build := func(fields string) string {
		app := appIn(t, fixture.Files{
			"source/app/kustomization.yaml": fields + "resources: [lamp.yaml]\npatches: [{path: patch.yaml}]\n", "source/app/schema.json": schema,
			"source/app/lamp.yaml": fmt.Sprintf(lamp, "old"), "source/app/patch.yaml": fmt.Sprintf(lamp, "new"),
		})
		built, err := kustomize.Build(t.Context(), app, kustomize.Options{}, child.Call{Usage: limit.NewUsage(), Pool: &pool})
		require.NoError(t, err)
		return built.Data
	}
	assert.Contains(t, build("openapi: {path: schema.json}\n"), "name: old")
	assert.NotContains(t, build(""), "name: old")
}
