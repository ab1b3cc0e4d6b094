package workspace_test

import (
	"os"
	"strings"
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

func TestAReleaseIsTriedWithWhatItsKustomizationChanges(t *testing.T) {
	setting := func(sidecar string) string {
		return "  patches:\n  - target: {kind: HelmRelease}\n    patch: |\n      - {op: add, path: /spec/values, value: {sidecar: " + sidecar + "}}\n"
	}
	for _, row := range []struct {
		values, consumer string
		fails            bool
	}{
		{"{}", setting("none"), false},
		{"{}", setting("proxy"), true},
		{"{sidecar: '${SIDECAR}'}", "  postBuild: {substitute: {SIDECAR: none}}\n", false},
		{"{sidecar: '${SIDECAR}'}", "  postBuild: {substitute: {SIDECAR: proxy}}\n", true},
		{"{sidecar: '${SIDECAR}'}", "  postBuild: {substituteFrom: [{kind: Secret, name: elsewhere}]}\n", false},
		{"{}", "  namePrefix: other-\n", true},
	} {
		r := newRepository(t, bootstrap("a"), fixture.Files{
			"clusters/a/a.yaml": fixture.Stream(consumer("a", row.consumer), applied("a", "  helmReleases: {name: .*}\n  containerPatches: [{patch: 'tty: true'}]\n")),
			"upstream/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: lamps, namespace: flux-system}\n" +
				"spec: {values: " + row.values + ", chart: {spec: {chart: chart, " + fromOwn + "}}}\n",
			"chart/Chart.yaml": "{apiVersion: v2, name: lamps, version: 1.0.0}\n",
			"chart/templates/pod.yaml": "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Release.Name }}\nspec:\n  containers:\n  - {name: app, image: app}\n" +
				"{{- if eq (toString .Values.sidecar) \"proxy\" }}\n  - {name: proxy, image: proxy}\n{{- end }}\n",
		})
		facts := r.check("")
		require.Equal(t, !row.fails, facts.OK, "%s\n%s", row.consumer, text(facts))
		if row.fails {
			assert.Contains(t, text(facts), "it fails once the Kustomization a has changed it: postRenderers[0]")
			assert.NotContains(t, text(facts), "<hidden>")
		}
	}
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

func TestAReleaseIsComparedAsItsKustomizationAppliesIt(t *testing.T) {
	const removed, refused = "DANGER: PersistentVolumeClaim/data", "spec.storageClassName"
	applying := consumer("a", "  postBuild: {substitute: {KEEP: 'true', CLASS: fast, OTHER: a}}\n")
	fromFiles := strings.NewReplacer(artifactOf("a"), fromOwn, "path: .", "path: upstream").Replace(applying)
	for _, row := range []struct{ consumer, old, updated, says string }{
		{applying, "OTHER: a", "OTHER: b", ""},
		{applying, "'true'", "'false'", removed},
		{applying, "fast", "slow", refused},
		{applying, " CLASS: fast, OTHER: a}", " OTHER: a}, substituteFrom: [{kind: Secret, name: elsewhere}]", ""},
		{fromFiles, "OTHER: a", "OTHER: a", ""},
		{fromFiles, "'true'", "'false'", removed},
	} {
		r := newRepository(t, bootstrap("a"), fixture.Files{
			"clusters/a/a.yaml": applied("a", "  helmReleases: {name: .*}\n"), "clusters/a/consumer.yaml": applying,
			"upstream/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: lamps, namespace: flux-system}\n" +
				"spec:\n  chart: {spec: {chart: chart, " + fromOwn + "}}\n  values:\n    keep: ${KEEP}\n    class: ${CLASS}\n    other: ${OTHER}\n",
			"chart/Chart.yaml":         "{apiVersion: v2, name: lamps, version: 1.0.0}\n",
			"chart/templates/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: '{{ .Values.other }}'}}\n",
			"chart/templates/claim.yaml": "{{ if .Values.keep }}\n" +
				"{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: '{{ .Values.class }}'}}\n{{ end }}\n",
		})
		r.write(fixture.Files{"clusters/a/consumer.yaml": strings.Replace(row.consumer, row.old, row.updated, 1)})
		if row.consumer == fromFiles {
			r.Git("rm", "clusters/a/a.yaml")
		}
		facts := r.check("main")
		assert.Equal(t, row.says == "", facts.OK, text(facts))
		assert.Contains(t, text(facts), row.says)
	}
}

func TestValuesThatMoveIntoASecretAreNoDanger(t *testing.T) {
	const stated, unread = "values: {class: fast}", "valuesFrom: [{kind: Secret, name: elsewhere}]"
	for _, row := range []struct{ before, now, status string }{
		{stated, unread, "part "},
		{unread, stated, "part "},
		{stated + ", " + unread, unread, "FAIL "},
		{stated, stated + ", " + unread, "part "},
		{unread, unread, "ok "},
		{stated, "values: {class: other}, " + unread, "FAIL "},
		{stated, "releaseName: other, " + unread, "FAIL "},
	} {
		r := releaseWithAClaim(t)
		r.replace("upstream/release.yaml", "interval: 1h", row.before)
		r.Commit(fixture.Files{"chart/templates/claim.yaml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: {{ .Values.class | default `slow` }}}}\n"})
		r.replace("upstream/release.yaml", row.before, row.now)
		said := text(r.check("HEAD"))
		assert.True(t, strings.HasPrefix(said, row.status), said)
	}
}

func TestAReleaseWithValuesThatOnlyTheClusterHasIsPartlyChecked(t *testing.T) {
	r := releaseWithAClaim(t)
	r.replace("upstream/release.yaml", "interval: 1h", "values: {host: '${HOST}'}, valuesFrom: [{kind: Secret, name: values}]")
	r.write(fixture.Files{"clusters/a/consumer.yaml": consumer("a", "  postBuild: {substituteFrom: [{kind: Secret, name: settings}]}\n")})
	facts := r.check("")
	assertLines(t, facts, "part  [clusters/a] clusters/a/a.yaml (a): partly checked; 2 objects")
	assert.Contains(t, text(facts), "only the cluster can read, in Secret/values in flux-system")
	assert.Contains(t, text(facts), "pass --set HOST=VALUE")
	assert.NotEmpty(t, facts.PatchSets[0].Digest, "the result itself is known")

	r.write(fixture.Files{"upstream/values.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: values, namespace: flux-system}, stringData: {values.yaml: 'a: b'}}"})
	r.set = map[string]string{"HOST": "lamps.example"}
	assertLines(t, r.check(""), "ok    [clusters/a] clusters/a/a.yaml (a): 3 objects")

	r.set = nil
	r.replace("upstream/release.yaml", "name: lamps,", "name: lamps, labels: {kustomize.toolkit.fluxcd.io/substitute: disabled},")
	assertLines(t, r.check(""), "ok    [clusters/a] clusters/a/a.yaml (a): 3 objects")
}

func TestAReinstallOfAReleaseThatIsNotSelectedIsADanger(t *testing.T) {
	r := releaseWithAClaim(t)
	r.Commit(fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", ""), consumer("a", ""))})
	r.replace("upstream/release.yaml", "interval: 1h", "releaseName: lamps")
	assert.True(t, r.check("HEAD").OK)

	r.replace("upstream/release.yaml", "releaseName: lamps", "releaseName: '${NAME}'")
	assert.True(t, r.check("HEAD").OK)

	r.replace("upstream/release.yaml", "'${NAME}'", "other")
	facts := r.check("HEAD")
	assert.False(t, facts.OK)
	assert.Contains(t, text(facts), "its releaseName changes")
}

func TestAPlaceholderThatNothingFillsMustFitInsideARelease(t *testing.T) {
	r := releaseWithAClaim(t)
	r.write(fixture.Files{
		"clusters/a/consumer.yaml":   consumer("a", ""),
		"chart/templates/claim.yaml": "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {resources: {requests: {storage: '{{ .Values.size }}'}}}}\n",
	})
	r.replace("upstream/release.yaml", "interval: 1h", "values: {size: '${SIZE}'}")
	assert.Contains(t, text(r.check("")), "this keeps its placeholder")

	r.write(fixture.Files{"clusters/a/consumer.yaml": consumer("a", "  postBuild: {substitute: {SIZE: 1Gi}}\n")})
	assert.True(t, r.check("").OK)
}

func TestAChartsSourceInAnotherNamespaceGetsANote(t *testing.T) {
	r := releaseWithAClaim(t)
	assert.NotContains(t, text(r.check("")), "another namespace")

	charts := strings.Replace(ownSource, "namespace: flux-system", "namespace: charts", 1)
	r.write(fixture.Files{"clusters/a/charts.yaml": charts})
	r.replace("upstream/release.yaml", "kind: GitRepository,", "kind: GitRepository, namespace: charts,")
	assert.Contains(t, text(r.check("")), "another namespace")

	r.write(fixture.Files{"upstream/charts.yaml": charts})
	assert.NotContains(t, text(r.check("")), "another namespace")
}

func TestAValueMayNotPutARequestAboveItsLimit(t *testing.T) {
	r := releaseWithAClaim(t)
	r.replace("upstream/release.yaml", "interval: 1h", "values: {memory: 1Gi}")
	r.Commit(fixture.Files{"chart/templates/pod.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: db}, spec: {containers: [{name: a, " +
		"resources: {requests: {memory: '{{ .Values.memory }}'}, limits: {memory: 2Gi}}}]}}\n"})
	r.replace("upstream/release.yaml", "1Gi", "3Gi")
	assert.Contains(t, text(r.check("HEAD")), "DANGER: Pod/db in flux-system would be refused")

	r.replace("upstream/release.yaml", "values:", "valuesFrom: [{kind: Secret, name: elsewhere}], values:")
	assert.NotContains(t, text(r.check("HEAD")), "would be refused")
}

func TestAReinstallIsJudgedAsTheReleaseIsApplied(t *testing.T) {
	r := releaseWithAClaim(t)
	r.replace("upstream/release.yaml", "interval: 1h", "releaseName: '${APP}'")
	r.Commit(fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "  postBuild: {substitute: {APP: one}}\n"))})
	r.replace("clusters/a/a.yaml", "APP: one", "APP: two")
	assert.Contains(t, text(r.check("HEAD")), "DANGER: HelmRelease/lamps")

	r.replace("upstream/release.yaml", "'${APP}'", "one")
	r.Commit(nil)
	r.replace("upstream/release.yaml", "releaseName: one", "interval: 1h")
	r.replace("clusters/a/a.yaml", "  postBuild:", "  patches: [{target: {kind: HelmRelease}, patch: '- {op: add, path: /spec/releaseName, value: one}'}]\n  postBuild:")
	facts := r.check("HEAD")
	assert.True(t, facts.OK, text(facts))
	assert.NotContains(t, text(facts), "uninstalls")
}
