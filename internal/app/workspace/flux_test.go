package workspace_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// twoClusters has a base, and an overlay for each cluster. Staging takes its replicas from a ConfigMap.
func twoClusters(t *testing.T) *repository {
	return newRepository(t, bootstrap("production"), bootstrap("staging"), fixture.Files{
		"clusters/production/apps.yaml":      kustomization("apps", "./apps/production", ""),
		"clusters/staging/apps.yaml":         kustomization("apps", "./apps/staging", "  postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}\n"),
		"clusters/staging/settings.yaml":     "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: flux-system}\ndata: {REPLICAS: '2'}\n",
		"apps/base/kustomization.yaml":       "resources: [lantern.yaml]\n",
		"apps/base/lantern.yaml":             "# The base.\n" + applied("lantern", replicas("${REPLICAS}")),
		"apps/staging/kustomization.yaml":    "resources: [../base]\n",
		"apps/production/kustomization.yaml": "resources: [../base]\npatches: [{path: values.yaml}]\n",
		"apps/production/values.yaml":        "apiVersion: patchset.dev/v1alpha1\nkind: PatchSet\nmetadata: {name: lantern, namespace: flux-system}\nspec:\n" + replicas("5"),
	})
}

func TestEachClusterGetsItsOverlay(t *testing.T) {
	r := twoClusters(t)
	facts := r.check("")
	assertLines(t, facts,
		"ok    [clusters/production] apps/base/lantern.yaml (lantern): 1 object",
		"ok    [clusters/staging] apps/base/lantern.yaml (lantern): 1 object")
	assert.NotEqual(t, facts.PatchSets[0].Digest, facts.PatchSets[1].Digest)

	r.replace("apps/production/values.yaml", "5", "banana")
	r.replace("clusters/staging/settings.yaml", "'2'", "'3'")
	facts = r.check("main")
	assertLines(t, facts,
		"FAIL  [clusters/production] apps/base/lantern.yaml (lantern): broken, with 1 error",
		"ok    [clusters/staging] apps/base/lantern.yaml (lantern): 0 added, 1 changed, 0 removed")
	assert.Contains(t, text(facts), "apps/production/values.yaml:9")
	assert.Contains(t, text(facts), "-  replicas: 2\n+  replicas: 3\n")
	assert.NotContains(t, text(facts), "as Flux builds it")
	assert.Empty(t, r.Git("ls-files", "--others"))
}

func TestFindingsPointToTheLineToEdit(t *testing.T) {
	const miss = "{target: {kind: Nothing}, patch: 'spec: {a: b}'}"
	for want, files := range map[string]fixture.Files{
		"apps/base/lantern.yaml:13": {"apps/base/lantern.yaml": "# The base.\n" + applied("lantern", replicas("4")+"  - "+miss+"\n")},
		"apps/staging/kustomization.yaml:7": {"apps/staging/kustomization.yaml": "resources: [../base]\nnamePrefix: x-\npatches:\n- target: {kind: PatchSet}\n  patch: |\n" +
			"    - op: add\n      value: " + miss + "\n      path: /spec/patches/-\n"},
		"clusters/staging/apps.yaml:12": {"clusters/staging/apps.yaml": kustomization("apps", "./apps/staging", "  patches:\n  - target: {kind: PatchSet}\n    patch: |\n"+
			"      - op: replace\n        path: /spec/patches\n        value: ["+miss+"]\n")},
	} {
		r := twoClusters(t)
		r.write(files)
		facts := r.check("", "clusters/staging")
		require.Len(t, facts.PatchSets, 1)
		require.NotEmpty(t, facts.PatchSets[0].Diagnostics, want)
		assert.Equal(t, want, facts.PatchSets[0].Diagnostics[0].Position.String())
	}
}

func TestAPathSelectsWhatItLeadsToOrChanges(t *testing.T) {
	r := twoClusters(t)
	for _, path := range []string{"clusters/production", "apps/production", "apps/production/values.yaml"} {
		assertLines(t, r.check("", path), "ok    [clusters/production] apps/base/lantern.yaml (lantern): 1 object")
	}
	assert.Len(t, r.check("", "apps/base").PatchSets, 2)
	t.Chdir("clusters/staging")
	assertLines(t, r.check("main"), "ok    [clusters/staging] ../../apps/base/lantern.yaml (lantern): unchanged")
}

func TestAForkIsStillThisRepository(t *testing.T) {
	r := twoClusters(t)
	r.Git("remote", "remove", "origin")
	assert.Len(t, r.check("").PatchSets, 2)
}

func TestKustomizationsWithoutBootstrapFormAClusterPerDirectory(t *testing.T) {
	const from = "  postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}\n"
	r := newRepository(t, fixture.Files{
		"source.yaml": ownSource, "upstream/lantern.yaml": fixture.Deployment("lantern"),
		"east/a.yaml": kustomization("a", "a-nested", ""), "east/b.yaml": kustomization("b", "empty", ""), "west/a.yaml": kustomization("a", "a-nested", ""),
		"east/settings.yaml":  "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {NUM: '7'}\n",
		"a-nested/inner.yaml": kustomization("inner", "apps", from+"  targetNamespace: flux-system\n  components: [../extra]\n"), "empty/README.md": "",
		"apps/lantern.yaml":        applied("lantern", replicas("${NUM}")),
		"extra/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nnameSuffix: -extra\n",
	})
	assertLines(t, r.check(""),
		"ok    [east] apps/lantern.yaml (lantern-extra): 1 object",
		"part  [west] apps/lantern.yaml (lantern-extra): partly checked; 1 object")
}

func TestAValueFromASecretIsPartlyChecked(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/apps.yaml":   kustomization("apps", "apps", "  postBuild: {substituteFrom: [{kind: Secret, name: private}]}\n"),
		"clusters/a/secret.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: private, namespace: flux-system}\nstringData: {NUM: hunter2, DIR: hunter2}\n",
		"apps/count.yaml":        applied("count", replicas("${NUM}")),
		"apps/path.yaml":         strings.Replace(applied("path", replicas("3")), "upstream", "${DIR}", 1),
	})
	facts := r.check("")
	assertLines(t, facts, "part  [clusters/a] apps/count.yaml (count): partly checked; 1 object", "part  [clusters/a] apps/path.yaml (path): partly checked")
	assert.True(t, facts.OK)
	assert.True(t, facts.Partial)
	assert.Contains(t, text(facts), "apps/count.yaml:11: the value of NUM is in the Secret private")
	assert.NotContains(t, text(facts), "hunter2")

	r.set = map[string]string{"NUM": "3", "DIR": "upstream"}
	assertLines(t, r.check(""), "ok    [clusters/a] apps/count.yaml (count): 1 object", "ok    [clusters/a] apps/path.yaml (path): 1 object")

	r.set = nil
	r.write(fixture.Files{"apps/count.yaml": applied("count", replicas("${NUM}")+"  - {target: {kind: Nothing}, patch: 'spec: {a: b}'}\n")})
	assert.False(t, r.check("").OK, "an unknown value excuses no other fault")
	r.write(fixture.Files{"apps/count.yaml": applied("count", replicas("${TYPO}"))})
	assert.Contains(t, text(r.check("")), "error: apps/count.yaml:11: the Kustomization apps has no value for the variable TYPO")
}

func TestABrokenBuildFailsAndRemovesNothing(t *testing.T) {
	r := twoClusters(t)
	r.replace("apps/production/kustomization.yaml", "values.yaml", "gone.yaml")
	assertLines(t, r.check("main"),
		"FAIL  [clusters/production] clusters/production/apps.yaml (Kustomization apps): 1 error",
		"ok    [clusters/staging] apps/base/lantern.yaml (lantern): unchanged")

	r.write(fixture.Files{"apps/production/kustomization.yaml": "resources: [../base, '$URL/more.yaml']\n"})
	assertLines(t, r.check("main", "clusters/production"), "part  [clusters/production] clusters/production/apps.yaml (Kustomization apps): partly checked")

	require.NoError(t, os.Remove("clusters/production/apps.yaml"))
	assert.Contains(t, text(r.check("main")), "[clusters/production] apps/base/lantern.yaml (lantern): deleted")
}

func TestKustomizationsInAResultAreFollowed(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/outer.yaml": fixture.Stream(consumer("outer", ""), strings.Replace(applied("outer",
			"  patches: [{target: {kind: Kustomization}, patch: 'spec: {path: apps}'}]\n"), "upstream", "layer", 1)),
		"layer/inner.yaml":  kustomization("inner", "nowhere", ""),
		"apps/lantern.yaml": applied("lantern", ""),
	})
	assertLines(t, r.check(""), "ok    [clusters/a] clusters/a/outer.yaml (outer): 1 object", "ok    [clusters/a] apps/lantern.yaml (lantern): 1 object")
}

func TestTwoVersionsOfAnObjectInOneClusterAreAnError(t *testing.T) {
	r := newRepository(t, bootstrap("a"), bootstrap("b"), fixture.Files{
		"clusters/a/one.yaml": applied("one", replicas("3")), "clusters/a/two.yaml": applied("two", replicas("3")),
		"clusters/b/one.yaml": applied("one", replicas("4")),
		"clusters/b/two.yaml": strings.Replace(strings.Replace(applied("two", replicas("5")), fromOwn, artifactOf("one"), 1), "upstream", ".", 1),
	})
	assert.True(t, r.check("").OK, "the same object twice, and a chain, are no conflict")
	r.replace("clusters/a/two.yaml", "replicas: 3", "replicas: 4")
	facts := r.check("", "clusters/a/two.yaml")
	assertLines(t, facts, "FAIL  [clusters/a] clusters/a/two.yaml (two): 1 error")
	assert.Contains(t, text(facts), "another version of this object from clusters/a/one.yaml (one)")

	r.write(fixture.Files{"clusters/a/consumers.yaml": fixture.Stream(consumer("one", "  targetNamespace: one\n"), consumer("two", "  targetNamespace: two\n"))})
	assert.True(t, r.check("").OK)
}

func TestAKustomizationsPatchIsNoPatchSet(t *testing.T) {
	r := twoClusters(t)
	require.NoError(t, os.RemoveAll("clusters"))
	r.write(fixture.Files{"source.yaml": ownSource})
	assertLines(t, r.check(""), "ok    apps/base/lantern.yaml (lantern): 1 object")
}

func TestSourcesAreLookedUpInTheWholeRepository(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{"apps/lantern.yaml": strings.NewReplacer(
		"namespace: flux-system", "namespace: team", "name: flux-system}", "name: flux-system, namespace: flux-system}").Replace(applied("lantern", ""))})
	r.write(fixture.Files{"upstream/new.yaml": fixture.ConfigMap("new", "1")})
	facts := r.check("", "apps")
	assertLines(t, facts, "ok    apps/lantern.yaml (lantern): 2 objects")
	assert.Contains(t, text(facts), "which the controller refuses by default")

	rendered, err := r.workspace().Render(t.Context(), workspace.Selection{File: "apps/lantern.yaml"})
	require.NoError(t, err)
	assert.Equal(t, facts.PatchSets[0].Digest, rendered.Manifests.Digest())
	assert.Contains(t, rendered.Notes.Text(), "which the controller refuses by default")
}

func TestAnArtifactGeneratorsCopyIsFollowed(t *testing.T) {
	r := twoClusters(t)
	r.write(fixture.Files{"clusters/production/apps.yaml": fixture.Stream(strings.Replace(consumer("apps", ""), "path: .", "path: ./live", 1), `
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: apps, namespace: flux-system}
spec:
  sources: [{alias: repo, kind: GitRepository, name: flux-system}]
  artifacts:
  - name: apps
    copy:
    - {from: "@repo/apps/base/**", to: "@artifact/base/"}
    - {from: "@repo/apps/production/kustomization.yaml", to: "@artifact/live/"}
    - {from: "@repo/apps/production/values.yaml", to: "@artifact/live/values.yaml"}
`)})
	assertLines(t, r.check("main", "apps/production"), "ok    [clusters/production] apps/base/lantern.yaml (lantern): unchanged")
	r.replace("apps/production/values.yaml", "5", "banana")
	assert.Contains(t, text(r.check("")), "error: apps/production/values.yaml:9")
	r.replace("clusters/production/apps.yaml", "base/**", "base/*.yaml")
	assertLines(t, r.check("", "clusters/production"), "part  [clusters/production] clusters/production/apps.yaml (Kustomization apps): partly checked")
}

func TestAKustomizationWithForceReplacesWhatCannotBeUpdated(t *testing.T) {
	r := newRepository(t, bootstrap("forced"), bootstrap("plain"), fixture.Files{
		"clusters/forced/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "  force: true\n")),
		"clusters/plain/a.yaml":  fixture.Stream(applied("a", ""), consumer("a", "")),
	})
	r.write(fixture.Files{"upstream/lantern.yaml": strings.ReplaceAll(fixture.Deployment("lantern"), "app: lantern", "app: lamp")})
	assertLines(t, r.check("main"),
		"ok    [clusters/forced] clusters/forced/a.yaml (a): 0 added, 1 changed, 0 removed",
		"FAIL  [clusters/plain] clusters/plain/a.yaml (a): 0 added, 1 changed, 0 removed")
}

func TestAFluxInstanceIsAStart(t *testing.T) {
	const sync = "sync: {kind: GitRepository, url: '$URL', ref: refs/heads/main, path: live}"
	r := newRepository(t, fixture.Files{
		"upstream/a.yaml": fixture.Deployment("a"), "live/apps.yaml": kustomization("apps", "apps", ""),
		"apps/b.yaml": kustomization("b", "b", ""), "b/lantern.yaml": applied("lantern", ""),
	})
	assert.Equal(t, 1, strings.Count(text(r.check("")), "pass --source flux-system=DIR\n"))
	for _, instance := range []string{
		"{apiVersion: fluxcd.controlplane.io/v1, kind: FluxInstance, metadata: {name: flux, namespace: flux-system}, spec: {" + sync + "}}",
		"{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: flux-instance}, spec: {values: {instance: {" + sync + "}}}}",
	} {
		r.write(fixture.Files{"apps/flux.yaml": instance})
		assertLines(t, r.check(""), "ok    [live] b/lantern.yaml (lantern): 1 object")
	}
	r.write(fixture.Files{"apps/flux.yaml": fixture.Deployment("other"), "values.yaml": "instance:\n  " + sync})
	assertLines(t, r.check(""), "ok    [live] b/lantern.yaml (lantern): 1 object")
}

func TestWhatOnlyTheClusterCanTellAChartIsPartlyChecked(t *testing.T) {
	chart := fixture.Chart("1.0.0")
	chart["lantern/templates/monitor.yaml"] = `{{ if and .Values.monitor (.Capabilities.APIVersions.Has "watch.example/v1") }}
{apiVersion: watch.example/v1, kind: Monitor, metadata: {name: a}}
{{ end }}`
	r := newRepository(t, bootstrap("a"), chart, fixture.Files{
		"clusters/a/a.yaml": strings.Replace(applied("a", "  helm: {namespace: lamps, values: {monitor: true}}\n"), "upstream", "lantern", 1),
	})
	facts := r.check("")
	assertLines(t, facts, "part  [clusters/a] clusters/a/a.yaml (a): partly checked; 1 object")
	assert.Contains(t, text(facts), "watch.example/v1")
	assert.NotContains(t, text(facts), "as Flux builds it")
}

func TestAChartValueOfTheWrongTypeFailsItsCluster(t *testing.T) {
	chart := strings.Replace(applied("a", "  helm: {namespace: lamps, values: {replicaCount: 2}}\n"), "upstream", "lantern", 1)
	r := newRepository(t, bootstrap("a"), fixture.Chart("1.0.0"), fixture.Files{"clusters/a/a.yaml": fixture.Stream(chart, consumer("a", "  force: true\n  postBuild: {substitute: {LATER: \"3\"}}\n"))})
	r.replace("clusters/a/a.yaml", "replicaCount: 2", "replicaCount: '${LATER}'")
	assert.True(t, r.check("main").OK)
	r.replace("clusters/a/a.yaml", "'${LATER}'", "banana")
	facts := r.check("main")
	assert.False(t, facts.OK)
	assert.Contains(t, text(facts), "this must be an integer, but banana is a string")
}

func TestAChangedCRDIsJudgedInItsOwnCluster(t *testing.T) {
	files := fixture.Files{"lamps/lamp.yaml": fixture.Lamp("lamps.example", "[{name: mine}]")}
	for _, cluster := range []string{"a", "b"} {
		files["crds/"+cluster+"/crd.yaml"] = fixture.LampCRD("lamps.example", "name")
		files["clusters/"+cluster+"/crds.yaml"] = strings.Replace(applied("crds", ""), "upstream", "crds/"+cluster, 1)
		files["clusters/"+cluster+"/lamps.yaml"] = strings.Replace(applied("lamps", ""), "upstream", "lamps", 1)
	}
	r := newRepository(t, bootstrap("a"), bootstrap("b"), files)
	r.replace("crds/a/crd.yaml", "served: true", "served: false")
	facts := r.check("main", "clusters/a/crds.yaml", "clusters/b/crds.yaml")
	assertLines(t, facts,
		"FAIL  [clusters/a] clusters/a/crds.yaml (crds): 0 added, 1 changed, 0 removed", "ok    [clusters/b] clusters/b/crds.yaml (crds): unchanged")
	assert.Contains(t, text(facts), "of clusters/a/lamps.yaml (lamps)")
}

func TestLinksAreLeftOutAsInFlux(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/apps.yaml": kustomization("apps", "apps", ""), "apps/a.yaml": applied("a", ""), "other/b.yaml": fixture.ConfigMap("b", "1")})
	require.NoError(t, os.Symlink("../other/b.yaml", "upstream/b.yaml"))
	require.NoError(t, os.Symlink("other", "link"))
	assertLines(t, r.check(""), "ok    [clusters/a] apps/a.yaml (a): 1 object")

	r.replace("apps/a.yaml", "upstream", "link")
	assert.Contains(t, text(r.check("")), "link: it is behind a link")
	r.write(fixture.Files{"apps/a.yaml": applied("a", ""), "apps/kustomization.yaml": "resources: [a.yaml, ../link/b.yaml]"})
	assert.Contains(t, text(r.check("")), "link/b.yaml: it is behind a link")
}

const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: lamps}}"

func TestAPatchSetThatIsNoLongerAppliedIsDeleted(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/apps.yaml": kustomization("apps", "apps", ""), "upstream/namespace.yaml": namespace,
		"apps/kustomization.yaml": "resources: [a.yaml]", "apps/a.yaml": applied("a", ""),
	})
	r.write(fixture.Files{"apps/kustomization.yaml": "resources: []"})
	facts := r.check("main")
	assertLines(t, facts, "ok    apps/a.yaml (a): unchanged", "FAIL  [clusters/a] apps/a.yaml (a): deleted, with 2 objects")
	assert.Contains(t, text(facts), "DANGER: Namespace/lamps is removed")

	r.write(fixture.Files{"clusters/a/apps.yaml": fixture.Stream(
		strings.Replace(kustomization("apps", "apps", ""), "GitRepository", "OCIRepository", 1), strings.Replace(ownSource, "GitRepository", "OCIRepository", 1))})
	assertLines(t, r.check("main"), "ok    apps/a.yaml (a): unchanged")
}

func TestDeletingTheKustomizationOfAResultRemovesItsObjects(t *testing.T) {
	for settings, isDanger := range map[string]bool{"  prune: true\n": true, "  prune: false\n": false, "  prune: true\n  deletionPolicy: Orphan\n": false} {
		r := newRepository(t, bootstrap("a"), fixture.Files{
			"clusters/a/a.yaml": applied("a", ""), "clusters/a/consumer.yaml": consumer("a", settings), "upstream/namespace.yaml": namespace,
		})
		require.NoError(t, os.Remove("clusters/a/consumer.yaml"))
		facts := r.check("main")
		assert.Equal(t, isDanger, !facts.OK, text(facts))
		assert.Equal(t, isDanger, strings.Contains(text(facts), "the Kustomization a, which applied its result, is deleted"), text(facts))
	}
}

func TestPointingAKustomizationBackRemovesNothing(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": applied("a", ""), "clusters/a/consumer.yaml": consumer("a", "  prune: true\n"), "upstream/namespace.yaml": namespace,
	})
	r.write(fixture.Files{"clusters/a/consumer.yaml": kustomization("a", "upstream", "  prune: true\n")})
	assertLines(t, r.check("main"), "ok    [clusters/a] clusters/a/a.yaml (a): unchanged")
	require.NoError(t, os.Remove("clusters/a/a.yaml"))
	assertLines(t, r.check("main"), "ok    [clusters/a] clusters/a/a.yaml (a): deleted, with 2 objects")
}

func TestAKustomizationMustBeAbleToBuildItsResult(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": applied("a", "")})
	for kustomization, says := range map[string]string{
		strings.Replace(consumer("a", ""), "path: .", "path: ./upstream", 1):                                                    "remove its path",
		consumer("a", "  patches: [{target: {kind: Deployment}, patch: '[{\"op\": \"remove\", \"path\": \"/spec/gone\"}]'}]\n"): "/spec/gone",
	} {
		r.write(fixture.Files{"clusters/a/consumer.yaml": kustomization})
		facts := r.check("")
		assertLines(t, facts, "FAIL  [clusters/a] clusters/a/a.yaml (a): 1 error")
		assert.Contains(t, text(facts), "clusters/a/consumer.yaml:1: the Kustomization a cannot build this result")
		assert.Contains(t, text(facts), says)
	}
}

func TestAnotherTargetNamespaceRemovesWhatWasThere(t *testing.T) {
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}"
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": applied("a", ""), "clusters/a/consumer.yaml": consumer("a", "  prune: true\n  targetNamespace: old\n"), "upstream/claim.yaml": claim,
	})
	r.replace("clusters/a/consumer.yaml", "old", "new")
	facts := r.check("main")
	assertLines(t, facts, "FAIL  [clusters/a] clusters/a/a.yaml (a): 0 added, 0 changed, 2 removed")
	assert.Contains(t, text(facts), "DANGER: PersistentVolumeClaim/data in old is removed")

	r.write(fixture.Files{"clusters/a/a.yaml": applied("a", "  removals: {allow: [{name: data}]}\n")})
	assert.True(t, r.check("main").OK)
}

func TestAResultsVariablesNeedValuesInItsKustomization(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "  postBuild: {substitute: {OTHER: a}}\n")),
		"upstream/b.yaml":   "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {zone: '${ZONE}'}}",
	})
	assert.Contains(t, text(r.check("")), "it has no value for the variable ZONE in ConfigMap/b")
	r.replace("upstream/b.yaml", "name: b", "name: b, labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}")
	assertLines(t, r.check(""), "ok    [clusters/a] clusters/a/a.yaml (a): 2 objects")
}

func TestASourcesSparseCheckoutCounts(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": applied("a", "")})
	r.replace("clusters/a/flux-system/gotk-sync.yaml", "spec: {", "spec: {sparseCheckout: [./clusters], ")
	assertLines(t, r.check(""), "FAIL  [clusters/a] clusters/a/a.yaml (a): 1 error")
	r.replace("clusters/a/flux-system/gotk-sync.yaml", "./clusters]", "./clusters, upstream]")
	assertLines(t, r.check(""), "ok    [clusters/a] clusters/a/a.yaml (a): 1 object")
}

func TestAPatchSetReadsAnArtifactGeneratorsCopy(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": fixture.Stream(strings.Replace(applied("a", ""), fromOwn, artifactOf("picked"), 1), `
apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: parts, namespace: flux-system}
spec:
  sources: [{alias: repo, kind: GitRepository, name: flux-system}]
  artifacts: [{name: picked, copy: [{from: "@repo/upstream/**", to: "@artifact/upstream/"}]}]
`)})
	r.write(fixture.Files{"upstream/lamp.yaml": fixture.Deployment("lamp")})
	assertLines(t, r.check("main"), "ok    [clusters/a] clusters/a/a.yaml (a): 1 added, 0 changed, 0 removed")
	r.replace("clusters/a/a.yaml", "upstream/**", "upstream/*.yaml")
	assertLines(t, r.check(""), "part  [clusters/a] clusters/a/a.yaml (a): partly checked")
}

func TestABuildThatFailsAboveTheFluxInstanceFails(t *testing.T) {
	r := newRepository(t, fixture.Files{
		"upstream/a.yaml": fixture.Deployment("a"), "live/apps.yaml": kustomization("apps", "apps", ""),
		"apps/kustomization.yaml": "resources: [flux.yaml, lantern.yaml]\n", "apps/flux.yaml": kustomization("flux", "flux", ""), "apps/lantern.yaml": applied("lantern", ""),
		"flux/flux.yaml": "{apiVersion: fluxcd.controlplane.io/v1, kind: FluxInstance, metadata: {name: flux, namespace: flux-system}, spec: {sync: {url: '$URL', path: live}}}",
	})
	r.replace("apps/kustomization.yaml", "]", ", missing.yaml]")
	facts := r.check("main")
	assert.False(t, facts.OK)
	assert.Contains(t, text(facts), "missing.yaml")
	assert.NotContains(t, text(facts), "deleted")
}

func TestKubeConfigsOfOneNameInTwoNamespacesAreTwoClusters(t *testing.T) {
	spoke := func(namespace, count string) string {
		own := fixture.Stream(ownSource, applied("a", replicas(count)), consumer("a", "  kubeConfig: {secretRef: {name: spoke}}\n"))
		return strings.ReplaceAll(own, "namespace: flux-system", "namespace: "+namespace)
	}
	facts := newRepository(t, bootstrap("hub"), fixture.Files{"clusters/hub/east.yaml": spoke("east", "2"), "clusters/hub/west.yaml": spoke("west", "3")}).check("")
	assert.True(t, facts.OK, text(facts))
}
