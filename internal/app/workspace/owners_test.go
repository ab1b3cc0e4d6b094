package workspace_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

const claimOfApp = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: ${APP}\nspec:\n  storageClassName: ${CLASS}\n"

func TestAResultIsJudgedAsItsKustomizationAppliesIt(t *testing.T) {
	const (
		settings = "  prune: true\n  postBuild: {substitute: {APP: data, CLASS: fast}}\n"
		removed  = "DANGER: PersistentVolumeClaim/data is removed"
		refused  = "DANGER: PersistentVolumeClaim/data cannot be updated"
	)
	with := func(pairs ...string) fixture.Files {
		return fixture.Files{"clusters/a/consumer.yaml": strings.NewReplacer(pairs...).Replace(consumer("a", settings))}
	}
	for name, test := range map[string]struct {
		change fixture.Files
		danger string
	}{
		"a variable renames an object":          {with("APP: data", "APP: other"), removed},
		"a variable changes an immutable field": {with("fast", "slow"), refused},
		"with force":                            {with("fast", "slow", "prune:", "force: true\n  prune:"), ""},
		"without pruning":                       {with("APP: data", "APP: other", "prune: true", "prune: false"), ""},
		"it is renamed":                         {with("metadata: {name: a", "metadata: {name: b"), removed},
		"it is switched off":                    {fixture.Files{"clusters/a/kustomization.yaml": "resources: [flux-system, a.yaml]"}, removed},
		"it builds other files":                 {with(artifactOf("a"), fromOwn, "path: .", "path: other"), removed},
		"it builds the same files":              {with(artifactOf("a"), fromOwn, "path: .", "path: upstream"), ""},
		"its patch deletes everything": {
			with("prune:", "patches: [{target: {name: .*}, patch: '{$patch: delete, apiVersion: v1, kind: Any, metadata: {name: any}}'}]\n  prune:"), removed,
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, bootstrap("a"), with(), fixture.Files{
				"clusters/a/a.yaml": applied("a", ""), "upstream/claim.yaml": claimOfApp, "other/b.yaml": fixture.Deployment("b"),
			})
			r.write(test.change)
			facts := r.check("main")
			assert.Equal(t, test.danger == "", facts.OK, text(facts))
			assert.Contains(t, text(facts), test.danger)
		})
	}
}

func TestWhatIsNotPrunedIsNoDanger(t *testing.T) {
	files := func(prune string) fixture.Files {
		return fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "  prune: "+prune+"\n")), "upstream/namespace.yaml": namespace}
	}
	r := newRepository(t, bootstrap("a"), files("false"))
	require.NoError(t, os.Remove("clusters/a/a.yaml"))
	assertLines(t, r.check("main"), "ok    [clusters/a] clusters/a/a.yaml (a): deleted, with 2 objects")

	for _, setting := range []string{"suspend: true", "commonMetadata: {annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}}"} {
		r = newRepository(t, bootstrap("a"), files("true\n  "+setting))
		require.NoError(t, os.Remove("clusters/a/a.yaml"))
		assert.True(t, r.check("main").OK, setting)
	}

	r = newRepository(t, bootstrap("a"), files("true"))
	r.Git("mv", "clusters/a", "clusters/b")
	r.replace("clusters/b/flux-system/gotk-sync.yaml", "clusters/a", "clusters/b")
	assertLines(t, r.check("main"), "ok    [clusters/b] clusters/b/a.yaml (a): unchanged")
}

func TestAKustomizationThatItsParentLeavesBehindKeepsItsObjects(t *testing.T) {
	const marking = "  commonMetadata: {labels: {kustomize.toolkit.fluxcd.io/prune: disabled}}\n"
	for _, row := range []struct {
		earlier, now string
		isOK         bool
	}{{"", "", false}, {"  prune: false\n", "  prune: false\n", true}, {marking, "", true}, {"", "  prune: false\n", false}, {"  prune: false\n", "", false}} {
		r := newRepository(t, bootstrap("a"), fixture.Files{
			"clusters/a/apps.yaml": kustomization("apps", "./apps", row.earlier), "upstream/namespace.yaml": namespace,
			"apps/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "")), "apps/b.yaml": fixture.Deployment("b"),
		})
		r.Git("rm", "apps/a.yaml")
		r.write(fixture.Files{"clusters/a/apps.yaml": kustomization("apps", "./apps", row.now)})
		facts := r.check("main")
		assert.Equal(t, row.isOK, facts.OK, "%v\n%s", row, text(facts))
	}
}

func TestAResultIsJudgedAsItsApplicationAppliesIt(t *testing.T) {
	const removed = "DANGER: Namespace/shared is removed: Argo CD would prune it"
	original := strings.Replace(application("one", "first", "env: [{name: COUNT, value: '4'}]"), "name: one", "name: one, finalizers: [resources-finalizer.argocd.argoproj.io]", 1)
	for name, test := range map[string]struct{ annotation, file, old, updated, says string }{
		"it is deleted":            {"a: b", "apps.yaml", original, "", removed},
		"it is renamed":            {"a: b", "apps.yaml", "name: one", "name: two", removed},
		"an object is kept":        {"argocd.argoproj.io/sync-options: Prune=false", "web/upstream.yaml", "name: shared", "name: other", ""},
		"only Flux would keep it":  {"kustomize.toolkit.fluxcd.io/prune: disabled", "web/upstream.yaml", "name: shared", "name: other", removed},
		"it names another program": {"a: b", "apps.yaml", "name: patchset", "name: other", "no longer uses the plugin"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, parameterised, fixture.Files{
				"apps.yaml":         original,
				"web/patchset.yaml": fixture.PatchSet("web", "  path: upstream.yaml\n"),
				"web/upstream.yaml": strings.Replace(parameterised["web/upstream.yaml"], "name: shared", "name: shared, annotations: {"+test.annotation+"}", 1),
			})
			r.replace(test.file, strings.ReplaceAll(test.old, "$URL", r.URL), test.updated)
			facts := r.check("main")
			assert.Equal(t, test.says != removed, facts.OK, text(facts))
			assert.Contains(t, text(facts), test.says)
		})
	}
}

func TestAnyFailureOfPostBuildOnAResultFails(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "  postBuild: {substitute: {A: a}}\n"))})
	r.write(fixture.Files{"upstream/b.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {run.sh: 'echo ${files[@]}'}}"})
	assert.Contains(t, text(r.check("")), "its postBuild fails on ConfigMap/b")

	r.write(fixture.Files{"upstream/b.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: b}, stringData: {password: 'a${hunter2}'}}"})
	said := text(r.check(""))
	assert.Contains(t, said, "its postBuild fails on a ${…} in Secret/b")
	assert.NotContains(t, said, "hunter2")
}

func TestPostBuildMayNotGiveAFieldTheWrongType(t *testing.T) {
	const patch = "  containerPatches: [{patch: 'env: [{name: PORT, value: \"${PORT}\"}]'}]\n"
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": fixture.Stream(applied("a", patch), consumer("a", "  postBuild: {substitute: {PORT: '8080'}}\n")),
	})
	assert.Contains(t, text(r.check("")), "after the postBuild of the Kustomization a, this must be a string, but 8080 is a number")

	r.replace("clusters/a/a.yaml", "'8080'", `'"8080"'`)
	assert.True(t, r.check("").OK)
}

func TestAMalformedQuantityThatUpstreamBringsIsADanger(t *testing.T) {
	const quota = "{apiVersion: v1, kind: ResourceQuota, metadata: {name: a}, spec: {hard: {memory: 1Gi}}}\n"
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": applied("a", ""), "upstream/quota.yaml": quota})
	r.replace("upstream/quota.yaml", "1Gi", "1GB")
	facts := r.check("main")
	assert.False(t, facts.OK)
	assert.Contains(t, text(facts), "1GB is not a quantity")

	r.write(fixture.Files{"upstream/quota.yaml": quota, "upstream/new.yaml": strings.NewReplacer("name: a", "name: b", "1Gi", "1GB").Replace(quota)})
	assert.Contains(t, text(r.check("main")), "DANGER: ResourceQuota/b would be refused")

	r.write(fixture.Files{"clusters/a/consumer.yaml": consumer("a", "")})
	r.Commit(fixture.Files{"upstream/new.yaml": fixture.Stream(strings.Replace(quota, "name: a", "name: b, namespace: east", 1), strings.Replace(quota, "name: a", "name: b, namespace: west", 1))})
	r.replace("upstream/new.yaml", "east}, spec: {hard: {memory: 1Gi", "east}, spec: {hard: {memory: 1GB")
	assert.Contains(t, text(r.check("main")), "DANGER: ResourceQuota/b in east would be refused")
}

func TestAnApplicationWithoutAFinalizerLeavesItsObjects(t *testing.T) {
	r := newRepository(t, parameterised, fixture.Files{"apps.yaml": application("one", "first", "env: [{name: COUNT, value: '4'}]")})
	r.Git("rm", "apps.yaml", "web/patchset.yaml")
	assertLines(t, r.check("main"), "ok    [east] web/patchset.yaml (Application one): deleted, with 2 objects")
}

func TestAKustomizationCannotNameAPatchSetAsItsSource(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", ""), consumer("a", ""))})
	r.replace("clusters/a/a.yaml", "kind: ExternalArtifact", "kind: PatchSet")
	facts := r.check("")
	assert.False(t, facts.OK)
	assert.Contains(t, text(facts), "a PatchSet's result is an ExternalArtifact")
}

func TestAPlaceholderThatNothingFillsMustFitItsField(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "")),
		"upstream/b.yaml":   "{apiVersion: v1, kind: ConfigMap, metadata: {name: b}, data: {run.sh: 'echo ${HOME}'}}",
	})
	assert.True(t, r.check("").OK)

	r.write(fixture.Files{"upstream/c.yaml": "{apiVersion: v1, kind: Service, metadata: {name: c}, spec: {ports: [{port: '${PORT}'}]}}"})
	facts := r.check("")
	assert.False(t, facts.OK)
	assert.Contains(t, text(facts), "this keeps its placeholder, since the Kustomization a has no postBuild")
}

func TestAVariableThatMovesIntoASecretIsNotTakenForItsDefault(t *testing.T) {
	const stated, unread = "substitute: {APP: data, CLASS: fast}", "substitute: {APP: data}, substituteFrom: [{kind: Secret, name: elsewhere}]"
	for before, now := range map[string]string{stated: unread, unread: stated} {
		r := newRepository(t, bootstrap("a"), fixture.Files{
			"clusters/a/a.yaml":   fixture.Stream(applied("a", ""), consumer("a", "  postBuild: {"+before+"}\n")),
			"upstream/claim.yaml": strings.Replace(claimOfApp, "${CLASS}", "${CLASS:=slow}", 1),
		})
		r.replace("clusters/a/a.yaml", before, now)
		facts := r.check("main")
		assert.True(t, facts.OK, text(facts))
		assert.Contains(t, text(facts), "pass --set CLASS=VALUE")
	}
}

func TestARetiredClusterLosesNothing(t *testing.T) {
	r := releaseWithAClaim(t)
	r.write(bootstrap("b"))
	r.write(fixture.Files{"clusters/b/a.yaml": fixture.Stream(applied("a", "  helmReleases: {name: .*}\n"), consumer("a", ""))})
	r.Commit(nil)
	r.Git("rm", "clusters/b/a.yaml")
	assert.False(t, r.check("main").OK)

	r.Git("rm", "-r", "clusters/b")
	facts := r.check("main")
	assert.True(t, facts.OK, text(facts))
}

func TestAKustomizationThatChangesItsParentMayBeDeleted(t *testing.T) {
	for prune, isDanger := range map[string]bool{"true": true, "false": false} {
		r := newRepository(t, bootstrap("a"), fixture.Files{
			"clusters/a/parent.yaml": kustomization("tenants", "./parent", "  prune: "+prune+"\n"), "upstream/namespace.yaml": namespace,
			"parent/middle.yaml": kustomization("middle", "./middle", ""), "middle/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "")),
		})
		r.replace("clusters/a/parent.yaml", "name: tenants", "name: teams")
		facts := r.check("main")
		assert.Equal(t, !isDanger, facts.OK, text(facts))
		assert.Equal(t, isDanger, strings.Contains(text(facts), "gives tenants prune: false"))
	}
}

func TestARenamedParentThatIsLeftBehindDeletesNothing(t *testing.T) {
	const kept = "name: tenants, annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}"
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/parent.yaml": strings.Replace(kustomization("tenants", "./parent", ""), "name: tenants", kept, 1),
		"parent/a.yaml":          fixture.Stream(applied("a", ""), consumer("a", "")), "upstream/namespace.yaml": namespace,
	})
	r.replace("clusters/a/parent.yaml", "name: tenants", "name: teams")
	facts := r.check("main")
	assert.True(t, facts.OK, text(facts))
}

func TestWhatFluxQuotesIsNoWrongType(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": applied("a", "")})
	r.write(fixture.Files{"upstream/b.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: b, annotations: {port: 80}}, data: {a: on}}"})
	assert.True(t, r.check("main").OK)

	r.replace("upstream/b.yaml", "a: on", "a: true")
	assert.False(t, r.check("main").OK)
}

func TestAKustomizationsPatchMayRaiseALimit(t *testing.T) {
	const raise = "  patches: [{target: {kind: Pod}, patch: '- {op: add, path: /spec/containers/0/resources/limits/memory, value: 4Gi}'}]\n"
	for request, isOK := range map[string]bool{"2Gi": true, "5Gi": false} {
		r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", ""), consumer("a", raise))})
		r.write(fixture.Files{
			"upstream/pod.yaml": "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, resources: {requests: {memory: " + request + "}, limits: {memory: 1Gi}}}]}}",
		})
		facts := r.check("main")
		assert.Equal(t, isOK, facts.OK, text(facts))
	}
}

func TestAHandoverInASureOrderIsNoDanger(t *testing.T) {
	fleet := func() *repository {
		return newRepository(t, bootstrap("a"), fixture.Files{
			"clusters/a/old.yaml": kustomization("old", "./old", ""), "clusters/a/new.yaml": kustomization("new", "./new", ""), "upstream/namespace.yaml": namespace,
			"old/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "")), "old/b.yaml": fixture.Deployment("b"), "new/c.yaml": fixture.Deployment("c"),
		})
	}
	r := fleet()
	r.Git("mv", "old/a.yaml", "new")
	assert.False(t, r.check("main").OK)

	for setting, isSafe := range map[string]bool{"dependsOn: [{name: new}]": true, "prune: false": true, "dependsOn: [{name: new, readyExpr: 'true'}]": false} {
		r = fleet()
		r.write(fixture.Files{"clusters/a/old.yaml": kustomization("old", "./old", "  "+setting+"\n")})
		r.Commit(nil)
		r.Git("mv", "old/a.yaml", "new")
		assert.Equal(t, isSafe, r.check("HEAD").OK, setting)
		assert.False(t, r.check("HEAD~").OK, "%s comes too late in the same commit", setting)
	}

	r = fleet()
	r.Git("mv", "old/a.yaml", "clusters/a")
	r.Git("rm", "clusters/a/old.yaml")
	assert.False(t, r.check("main").OK, "it can still build its path")
	r.Git("rm", "old/b.yaml")
	assert.True(t, r.check("main").OK)
}

func TestAParentMayReadItsOldPathBeforeItGetsTheNewOne(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/apps.yaml": kustomization("apps", "./old", ""), "upstream/namespace.yaml": namespace,
		"old/a.yaml": fixture.Stream(applied("a", ""), consumer("a", "")), "old/b.yaml": fixture.Deployment("b"), "new/c.yaml": fixture.Deployment("c"),
	})
	r.Git("mv", "old/a.yaml", "new")
	r.replace("clusters/a/apps.yaml", "./old", "./new")
	facts := r.check("main")
	assert.False(t, facts.OK)
	assert.Contains(t, text(facts), "the Kustomization apps may delete the Kustomization a")

	r.Git("mv", "old/b.yaml", "new")
	assert.True(t, r.check("main").OK)
}

func TestTheFirstOfAChainMayGoIfTheSecondReadsItsFiles(t *testing.T) {
	second := strings.NewReplacer(fromOwn, artifactOf("a"), "path: upstream", "path: .").Replace(applied("b", ""))
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/a.yaml": applied("a", ""), "clusters/a/b.yaml": fixture.Stream(second, consumer("b", "")), "upstream/namespace.yaml": namespace,
	})
	r.Git("rm", "clusters/a/a.yaml")
	assert.False(t, r.check("main").OK)

	r.write(fixture.Files{"clusters/a/b.yaml": fixture.Stream(applied("b", ""), consumer("b", ""))})
	facts := r.check("main")
	assert.True(t, facts.OK, text(facts))
}
