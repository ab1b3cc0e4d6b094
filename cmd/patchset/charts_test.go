package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

const asChart = "  helm: {namespace: shop}\n"

func TestEveryWayToAChartGivesTheSameBytes(t *testing.T) {
	chart := fixture.Chart("1.2.0")
	archive, index, registry, repository := chart.Archive(t), fixture.NewChartRepository(t, "1.2.0"), fixture.NewRegistry(t), fixture.NewRepository(t, chart)
	registry.PushChart("1.2.0", chart)
	const source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: %s\nmetadata: {name: upstream}\nspec: {url: %q, %s}\n"
	from := func(kind string) string { return "  sourceRef: {kind: " + kind + ", name: upstream}\n" }
	var outputs []string
	for _, way := range [][2]string{
		{"", "  path: lantern\n"},
		{"", "  path: lantern.tgz\n"},
		{"", "  url: " + index.URL + "/files/lantern-1.2.0.tgz\n  digest: " + fixture.Digest(archive) + "\n"},
		{fmt.Sprintf(source, "GitRepository", repository.URL, "ref: {branch: main}"), from("GitRepository") + "  path: lantern\n"},
		{fmt.Sprintf(source, "OCIRepository", registry.Repository, "ref: {tag: 1.2.0}"), from("OCIRepository")},
		{fixture.HelmChart("chart: lantern", "url: "+index.URL), from("HelmChart")},
		{fixture.HelmChart("chart: manifests", "type: oci, url: "+strings.TrimSuffix(registry.Repository, "/manifests")), from("HelmChart")},
	} {
		file := fixture.Stream(way[0], fixture.PatchSet("test", way[1]+asChart))
		command := patchset(t, fixture.Files{"patchset.yaml": file, "lantern.tgz": string(archive)})
		chart.WriteInto(t, command.Dir)
		outputs = append(outputs, command.Output(t, "render", "--strict"))
		command.Stdin = string(archive)
		outputs = append(outputs, command.Output(t, "render", "-"))
	}
	assert.Len(t, slices.Compact(outputs), 1)
	assert.Contains(t, outputs[0], "manager:v1.2.0")
}

func TestChartVersions(t *testing.T) {
	versions := []string{"1.2.0", "1.10.0", "2.0.0+7", "3.0.0-rc.1"}
	index, registry := fixture.NewChartRepository(t, versions...), fixture.NewRegistry(t)
	for _, version := range versions {
		registry.PushChart(version, fixture.Chart(version))
	}
	for name, repository := range map[string]string{
		"lantern": "url: " + index.URL, "manifests": "type: oci, url: " + strings.TrimSuffix(registry.Repository, "/manifests"),
	} {
		at := func(spec string) fixture.Command {
			return patchset(t, fixture.Files{"patchset.yaml": fixture.Stream(fixture.HelmChart("chart: "+name+", "+spec, repository),
				fixture.PatchSet("test", "  sourceRef: {kind: HelmChart, name: upstream}\n"+asChart))})
		}
		for spec, want := range map[string]string{
			"": "v2.0.0_7", "version: 1.x": "v1.10.0", "version: 1.2.0": "v1.2.0", "version: 2.0.0+7": "v2.0.0_7", "version: '>=3.0.0-0'": "v3.0.0-rc.1",
			"version: 1.2.0, valuesFiles: [values-ha.yaml]": "replicas: 3",
		} {
			assert.Contains(t, at(spec).Output(t, "render"), want, spec)
		}
		assert.Contains(t, at("version: 1.2.0").Output(t, "diff", "--against", "1.10.0"), "changed  Deployment/test in shop")
		assertCleanFailure(t, at("version: 9.x"), "no version is within 9.x")
		assertCleanFailure(t, at("verify: {provider: cosign}"), "only Flux can")
	}
}

func TestBadChartArchives(t *testing.T) {
	with := func(name, content string) string {
		files := fixture.Chart("1.0.0")
		files[name] = content
		return string(files.Archive(t))
	}
	whole := with("lantern/README.md", "")
	for says, archive := range map[string]string{
		"the path lantern/../../a leaves it": with("lantern/../../a", ""),
		"the link lantern/a leaves it":       with("lantern/a", fixture.LinkTo+"/etc/hostname"),
		"beside the chart's directory":       with("other/a", ""),
		"256 MiB":                            string(announcedArchive(t)),
		"unexpected EOF":                     whole[:len(whole)-4],
		"is not a Helm chart":                fixture.ConfigMap("a", "b"),
	} {
		assertCleanFailure(t, patchset(t, fixture.Files{"a.tgz": archive, "patchset.yaml": fixture.PatchSet("test", "  path: a.tgz\n"+asChart)}), says)
	}
}

func TestAChartsSchemaFetchesAndReadsNothing(t *testing.T) {
	server, files := fixture.NewFileServer(t), fixture.Chart("1.0.0")
	local := fixture.Files{"never.json": "false"}.Write(t)
	files["lantern/values.schema.json"] = fmt.Sprintf(`{"properties": {"replicaCount": {"allOf": [{"$ref": "%s#/definitions/a"}, {"$ref": "file://%s/never.json"}]}}}`,
		server.Put("/never.json", []byte(`{"definitions": {"a": false}}`)), local)
	files["patchset.yaml"] = fixture.PatchSet("test", "  path: lantern\n"+asChart)
	got := patchset(t, files).Run(t, "render")
	assert.Zero(t, got.Code, got.Stderr)
	assert.Contains(t, got.Stderr, "never fetched")
	assert.Zero(t, server.Requests.Load())
}

func TestTheClusterOfAHelmRelease(t *testing.T) {
	const monitor = `{{ if and .Values.monitor (.Capabilities.APIVersions.Has "watch.example/v1") }}
{apiVersion: watch.example/v1, kind: Monitor, metadata: {name: m}}
{{ end }}`
	index := fixture.NewChartRepository(t)
	index.Add("1.0.0", fixture.Files{
		"lantern/Chart.yaml":       "{apiVersion: v2, name: lantern, version: 1.0.0}",
		"lantern/templates/a.yaml": fixture.ConfigMap("minor-{{ .Capabilities.KubeVersion.Minor }}", "a"),
		"lantern/templates/m.yaml": monitor,
	})
	expecting := func(minor, release, spec string) fixture.Command {
		command := patchset(t, fixture.Files{
			"apps.yaml": fixture.Stream(
				"{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: lamps, namespace: shop}, spec: {url: '"+index.URL+"'}}\n",
				"{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: shop}, spec: {"+release+"interval: 1h, values: {monitor: true}, "+
					"chart: {spec: {chart: lantern, version: 1.0.0, sourceRef: {kind: HelmRepository, name: lamps}}}}}\n"),
			"patchset.yaml": fixture.PatchSet("test", "  path: apps.yaml\n  helmReleases: {name: web}\n"+
				"  patches: [{target: {name: minor-"+minor+"}, patch: 'data: {patched: here}'}]\n"+spec),
		})
		command.Env = append(command.Env, "PATCHSET_ALLOWED_URLS="+index.URL, "KUBE_VERSION=1.31", "KUBE_API_VERSIONS=v1")
		return command
	}
	unstated := expecting("34", "", "").Run(t, "render")
	assert.Contains(t, unstated.Stdout, "patched")
	assert.Regexp(t, "^note: .*watch.example/v1", unstated.Stderr)

	stated := expecting("29", "", "  helm: {kubeVersion: 1.29.0, apiVersions: []}\n").Run(t, "cmp", "generate")
	assert.Contains(t, stated.Stdout, "patched")
	assert.Empty(t, stated.Stderr)

	assert.Contains(t, expecting("31", "", "").Output(t, "cmp", "generate"), "patched")
	assert.Contains(t, expecting("34", "kubeConfig: {secretRef: {name: other}}, ", "").Run(t, "cmp", "generate").Stdout, "patched")
}
