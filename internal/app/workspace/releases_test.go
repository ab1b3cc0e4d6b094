package workspace_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestAReviewShowsTheCRDsThatAnUpgradeReplaces(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": applied("a", "  helmReleases: {name: .*}\n"),
		"upstream/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: lamps, namespace: flux-system}\n" +
			"spec: {upgrade: {crds: Skip}, chart: {spec: {chart: chart, " + fromOwn + "}}}\n",
		"chart/Chart.yaml":        "{apiVersion: v2, name: lamps, version: 1.0.0}\n",
		"chart/crds/kept.yaml":    fixture.LampCRD("kept.example", "name"),
		"chart/crds/dropped.yaml": fixture.LampCRD("dropped.example", "name"),
	})
	require.NoError(t, os.Remove("chart/crds/dropped.yaml"))
	r.replace("chart/crds/kept.yaml", "served: true", "served: false")
	assert.NotContains(t, text(r.check("HEAD")), "CustomResourceDefinition")

	r.replace("upstream/release.yaml", "Skip", "CreateReplace")
	facts := r.check("HEAD")
	assert.True(t, facts.OK)
	assert.Contains(t, text(facts), "CustomResourceDefinition/lamps.kept.example")
	assert.NotContains(t, text(facts), "dropped.example", "Helm deletes no CRD")
}

func releaseWithAClaim(t *testing.T) *repository {
	return newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": applied("a", "  helmReleases: {name: .*}\n  patches: [{target: {name: data}, patch: 'metadata: {labels: {a: b}}'}]\n"),
		"upstream/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: lamps, namespace: flux-system}\n" +
			"spec: {interval: 1h, chart: {spec: {chart: chart, " + fromOwn + "}}}\n",
		"chart/Chart.yaml":           "{apiVersion: v2, name: lamps, version: 1.0.0}\n",
		"chart/templates/claim.yaml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}\n",
	})
}

func TestAReinstallRemovesWhatBothVersionsHave(t *testing.T) {
	for _, change := range []struct{ chart, setting, cause string }{
		{"lamps", "storageNamespace: other", "storageNamespace"},
		{"lamps", "releaseName: other", "releaseName"},
		{"lights", "timeout: 1h", "chart's name"},
		{"lights", "upgrade: {chartNameChangeStrategy: InPlaceUpdate}", ""},
		{"lamps", "releaseName: lamps, storageNamespace: flux-system", ""},
	} {
		r := releaseWithAClaim(t)
		r.replace("chart/Chart.yaml", "lamps", change.chart)
		r.replace("upstream/release.yaml", "interval: 1h", change.setting)
		facts := r.check("HEAD")
		require.Equal(t, change.cause == "", facts.OK, text(facts))
		if !facts.OK {
			assert.Contains(t, text(facts), "DANGER: PersistentVolumeClaim/data")
			assert.Contains(t, text(facts), "its "+change.cause+" changes")
		}
	}
}

func TestAKustomizationMayNotReplaceThePostRenderer(t *testing.T) {
	r := releaseWithAClaim(t)
	adding := func(path, value string) fixture.Files {
		return fixture.Files{"clusters/a/consumer.yaml": consumer("a", "  patches:\n  - target: {kind: HelmRelease}\n    patch: |\n      - {op: add, path: "+path+", value: "+value+"}\n")}
	}
	r.write(adding("/spec/postRenderers/-", "{kustomize: {}}"))
	assert.True(t, r.check("").OK)
	r.write(adding("/spec/postRenderers", "[{kustomize: {}}]"))
	assert.Contains(t, text(r.check("")), "HelmRelease/lamps in flux-system: a patch of the Kustomization a replaces its postRenderers")
}
func TestAChartWhoseHostOnlyTheClusterKnowsIsPartlyChecked(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": fixture.Stream(applied("a", "  helmReleases: {name: .*}\n"),
			kustomization("sources", "sources", "  postBuild: {substituteFrom: [{kind: Secret, name: elsewhere}]}\n")),
		"sources/charts.yaml": "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: charts, namespace: flux-system}\nspec: {url: 'https://${HOST}/charts'}\n",
		"upstream/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: lamps, namespace: flux-system}\n" +
			"spec: {chart: {spec: {chart: lamps, sourceRef: {kind: HelmRepository, name: charts}}}}\n",
	})
	facts := r.check("")
	assertLines(t, facts, "part  [clusters/a] clusters/a/a.yaml (a): partly checked")
	assert.Contains(t, text(facts), "pass --set HOST=VALUE")
}

func TestAnObjectThatLeavesItsReleaseIsDeletedByHelm(t *testing.T) {
	claim := func(metadata string) string {
		return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, " + metadata + "}}\n"
	}
	const template = "chart/templates/claim.yaml"
	toFile := fixture.Files{template: fixture.Deployment("other"), "upstream/claim.yaml": claim("namespace: flux-system")}
	for _, change := range []fixture.Files{toFile, {template: claim("annotations: {helm.sh/hook: pre-install}")}} {
		r := releaseWithAClaim(t)
		r.write(change)
		assert.Contains(t, text(r.check("HEAD")), "DANGER: PersistentVolumeClaim/data")
	}

	r := releaseWithAClaim(t)
	r.Commit(fixture.Files{template: claim("annotations: {helm.sh/resource-policy: keep}")})
	r.write(toFile)
	facts := r.check("HEAD")
	assert.True(t, facts.OK, text(facts))
}

func TestAReinstallUpdatesNothing(t *testing.T) {
	r := releaseWithAClaim(t)
	r.Commit(fixture.Files{"chart/templates/claim.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: data}, immutable: true, data: {a: old}}\n"})
	r.replace("chart/templates/claim.yaml", "old", "new")
	assert.Contains(t, text(r.check("HEAD")), "cannot be updated")

	r.replace("upstream/release.yaml", "interval: 1h", "storageNamespace: other")
	facts := r.check("HEAD")
	assert.True(t, facts.OK, text(facts))
}
