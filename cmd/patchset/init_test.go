package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// inPlugin returns what the plugin renders when it may fetch from loopback.
func inPlugin(t *testing.T, command fixture.Command, allowed ...string) string {
	command.Env = append(command.Env, "PATCHSET_ALLOWED_URLS="+strings.Join(allowed, ","), "TMPDIR="+t.TempDir())
	return command.Output(t, "cmp", "generate")
}

func TestInitPinsRemoteResourcesAtAnyDepth(t *testing.T) {
	files := fixture.NewFileServer(t)
	settings := fixture.ConfigMap("settings", "remote")
	repository := fixture.NewRepository(t, fixture.Files{
		"tagged/kustomization.yaml": "resources: [all.yaml]\n", "tagged/all.yaml": fixture.Deployment("lantern"),
		"nested/kustomization.yaml": "resources: [" + files.Put("/settings.yaml", []byte(settings)) + "]\npatches: [{path: patch.yaml}]\n",
		"nested/patch.yaml":         fixture.ConfigMap("settings", "patched"),
	})
	repository.Git("tag", "v1.0.0")
	head := repository.Commit(fixture.Files{"tagged/all.yaml": "moved on"})
	patch := files.Put("/patch.yaml", []byte("{apiVersion: apps/v1, kind: Deployment, metadata: {name: lantern}, spec: {replicas: 7}}"))
	command := patchset(t, fixture.Files{
		"base/kustomization.yaml": "resources: ['" + repository.URL + "//tagged?ref=v1.0.0']\n",
		"prod/kustomization.yaml": "resources: [../base, " + repository.URL + "/nested]\npatches: [{path: " + patch + "}]\n",
	})

	said := command.Output(t, "init", "--from-kustomization", "prod")
	assert.Contains(t, said, "pinned HEAD of "+repository.URL+" to "+head)
	assert.Contains(t, said, "kustomize and the PatchSet give the same objects")
	written := fixture.Read(t, filepath.Join(command.Dir, "patchset.yaml"))
	for _, pin := range []string{"{tag: v1.0.0}", "commit: " + head, "digest: " + fixture.Digest(settings)} {
		assert.Contains(t, written, pin)
	}
	repository.Commit(fixture.Files{"nested/patch.yaml": "moved on"})
	output := inPlugin(t, command, repository.URL, files.URL)
	assert.Contains(t, output, "replicas: 7")
	assert.Contains(t, output, "patched")
}

func TestInitPinsTheRemoteBaseOfAFluxKustomization(t *testing.T) {
	repository := fixture.NewRepository(t, fixture.Files{"kustomization.yaml": "resources: [all.yaml]\n", "all.yaml": fixture.Deployment("lantern")})
	command := patchset(t, fixture.Files{
		"apps/lantern/kustomization.yaml": "resources: ['" + repository.URL + "?ref=main']\n",
		"apps/settings.yaml":              fixture.ConfigMap("settings", "local"),
		"flux.yaml": `
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  sourceRef: {kind: GitRepository, name: fleet}
  path: apps
  patches: [{target: {kind: Deployment}, patch: '[{"op": "replace", "path": "/spec/replicas", "value": 7}]'}]
`})

	assert.Contains(t, command.Output(t, "init", "--from-kustomization", "flux.yaml", "."), "Flux and the PatchSet give the same objects")
	assert.Contains(t, fixture.Read(t, filepath.Join(command.Dir, "patchset.yaml")), "name: apps-repo\n  namespace: flux-system\n")
	output := command.Output(t, "render", "--source", "fleet=.")
	assert.Contains(t, output, "replicas: 7")
	assert.Contains(t, output, "local")
}

func TestInitGivesHelmChartsTheirValuesInKustomizesOrder(t *testing.T) {
	index := fixture.NewChartRepository(t, "1.2.0", "1.3.0")
	for fields, replicas := range map[string]int{
		"valuesInline: {replicaCount: 4}":                                         4,
		"valuesInline: {replicaCount: 4}, valuesMerge: merge":                     1,
		"valuesInline: {replicaCount: 4}, valuesFile: v.yaml":                     4,
		"valuesInline: {replicaCount: 4}, valuesFile: v.yaml, valuesMerge: merge": 5,
		"valuesInline: {replicaCount: 4}, additionalValuesFiles: [v.yaml]":        5,
	} {
		command := patchset(t, fixture.Files{
			"v.yaml": "replicaCount: 5\n", "settings.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: null}}",
			"kustomization.yaml": "namespace: lamps\nresources: [settings.yaml]\n" +
				"helmCharts: [{name: lantern, releaseName: porch, version: 1.x, repo: '" + index.URL + "', " + fields + "}]\n",
		})
		said := command.Output(t, "init", "--from-kustomization", ".")
		assert.Contains(t, said, "pinned the version 1.x of the chart lantern to 1.3.0", fields)
		assert.Contains(t, said, "the same objects", fields)
		output := inPlugin(t, command, index.URL)
		assert.Contains(t, output, fmt.Sprint("replicas: ", replicas), fields)
		assert.Equal(t, 2, strings.Count(output, "namespace: lamps"), output)
	}
}

func TestInitPinsAnApplicationsSources(t *testing.T) {
	index, registry := fixture.NewChartRepository(t, "1.2.0"), fixture.NewRegistry(t)
	registry.PushChart("1.2.0+a", fixture.Chart("1.2.0+a"))
	charts, values := fixture.NewRepository(t, fixture.Chart("1.2.0")), fixture.NewRepository(t, fixture.Files{"prod.yaml": "replicaCount: 6\n"})
	charts.Git("tag", "v1.2.0")
	host := strings.TrimSuffix(strings.TrimPrefix(registry.Repository, "oci://"), "/manifests")
	for _, chart := range []string{
		"repoURL: '" + index.URL + "', chart: lantern, targetRevision: '*'",
		"repoURL: '" + host + "', chart: manifests, targetRevision: 1.2.0+a",
		"repoURL: '" + registry.Repository + "', path: ., targetRevision: 1.2.0+a",
		"repoURL: '" + charts.URL + "', path: lantern, targetRevision: v1.*",
	} {
		for files, replicas := range map[string]string{"values-ha.yaml, $v/prod.yaml": "6", "$v/prod.yaml, values-ha.yaml": "3"} {
			command := patchset(t, fixture.Files{"app.yaml": `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: porch}
spec:
  destination: {namespace: lamps}
  sources:
  - {` + chart + `, helm: {valueFiles: [` + files + `]}}
  - {repoURL: '` + values.URL + `', targetRevision: main, ref: v}
`})
			fixture.Command{Path: "sh", Dir: command.Dir}.Output(t, "-c", "git init -q && git remote add origin http://me:token@127.0.0.1:1/own")
			assert.Contains(t, command.Output(t, "init", "--from-application", "app.yaml"), "repoURL: http://127.0.0.1:1/own\n", chart)
			assert.Contains(t, inPlugin(t, command, index.URL, "oci://"+host, charts.URL, values.URL), "replicas: "+replicas, chart)
		}
	}
}

func TestInitWritesNothingForARemoteThatItCannotPin(t *testing.T) {
	files, own := fixture.NewFileServer(t), fixture.Files{"own.txt": "hunter0"}.Write(t)
	repository := fixture.NewRepository(t, fixture.Files{
		"kustomization.yaml": "resources: [" + files.Put("/a.yaml", []byte(fixture.ConfigMap("a", "b"))) + "]\n" +
			"configMapGenerator: [{name: b, files: [b=" + filepath.Join(own, "own.txt") + "]}]\n",
	})
	for resource, want := range map[string]string{
		files.URL + "/absent.yaml":                "404",
		files.Put("/page.yaml", []byte("<html>")): "does not serve YAML objects",
		repository.URL + "?ref=mian":              `did you mean "main"`,
		repository.URL:                            "names a file outside it",
		repository.URL + "//../up":                "leads out of",
		strings.Replace(files.URL, "://", "://me:hunter0@", 1) + "/a.yaml": "has credentials in it",
	} {
		command := patchset(t, fixture.Files{"kustomization.yaml": "resources: ['" + resource + "']\n"})
		outcome := command.Run(t, "init", "--from-kustomization", ".")
		assert.Equal(t, 1, outcome.Code, resource)
		assert.Contains(t, outcome.Stderr, want)
		assert.NotContains(t, outcome.Stderr, "hunter0")
		assert.NoFileExists(t, filepath.Join(command.Dir, "patchset.yaml"))
	}
}
