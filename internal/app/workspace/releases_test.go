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
