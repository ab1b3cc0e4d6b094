package workspace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestAChangeMayNotPruneWhatIsStillNeeded(t *testing.T) {
	const settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: flux-system}, data: {A: a}}\n"
	fleet := func() *repository {
		return newRepository(t, bootstrap("a"), fixture.Files{
			"clusters/a/a.yaml":        fixture.Stream(applied("a", ""), consumer("a", "  postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}\n")),
			"clusters/a/settings.yaml": settings,
			"upstream/charts.yaml":     strings.Replace(ownSource, "name: flux-system,", "name: charts,", 1),
			"upstream/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: lamps, namespace: flux-system}\n" +
				"spec: {chart: {spec: {chart: chart, sourceRef: {kind: GitRepository, name: charts}}}}\n",
		})
	}
	for _, row := range []struct{ from, to, says string }{
		{"upstream/charts.yaml", "unused.yaml", "HelmRelease/lamps in flux-system needs GitRepository"},
		{"upstream/charts.yaml", "clusters/a/charts.yaml", ""},
		{"clusters/a/settings.yaml", "unused.yaml", "the Kustomization a needs ConfigMap"},
		{"clusters/a/settings.yaml", "clusters/a/renamed.yaml", ""},
	} {
		r := fleet()
		r.Git("mv", row.from, row.to)
		facts := r.check("main")
		assert.Equal(t, row.says == "", facts.OK, text(facts))
		assert.Contains(t, text(facts), row.says)
	}
}

func TestASourceThatNothingAppliesGetsAWarning(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": strings.Replace(applied("a", ""), fromOwn, "sourceRef: {kind: GitRepository, name: other}", 1),
		"unused.yaml":       strings.Replace(ownSource, "name: flux-system,", "name: other,", 1),
	})
	assert.Contains(t, text(r.check("")), "add unused.yaml to what a Kustomization applies")

	r.write(fixture.Files{"clusters/a/set.yaml": "{apiVersion: fluxcd.controlplane.io/v1, kind: ResourceSet, metadata: {name: a}}"})
	assert.NotContains(t, text(r.check("")), "warning")

	r.Git("clean", "--force", "clusters/a/set.yaml")
	r.Git("mv", "unused.yaml", "clusters/a/source.yaml")
	assert.NotContains(t, text(r.check("")), "warning")
}
