package workspace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestTheCommitThatAdoptsAPatchSetIsComparedWithWhatRuns(t *testing.T) {
	const kept = "  prune: true\n  targetNamespace: shop\n  patches: [{target: {kind: Deployment}, patch: '- {op: add, path: /spec/paused, value: true}'}]\n"
	const claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
	for name, earlier := range map[string]string{"at once": "", "after the PatchSet": applied("a", replicas("3"))} {
		t.Run(name, func(t *testing.T) {
			r := newRepository(t, bootstrap("a"), fixture.Files{
				"upstream/claim.yaml": claim, "clusters/a/a.yaml": fixture.Stream(kustomization("a", "upstream", kept), earlier),
			})
			r.write(fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", replicas("3")), consumer("a", kept))})
			facts := r.check("HEAD")
			assertLines(t, facts, "ok    [clusters/a] clusters/a/a.yaml (a): 0 added, 1 changed, 0 removed")
			assert.Contains(t, text(facts), "+  replicas: 3")
			assert.NotContains(t, text(facts), "paused")
			assert.NotContains(t, text(facts), "upstream changed")

			r.replace("clusters/a/a.yaml", "path: upstream", "path: upstream/lantern.yaml")
			facts = r.check("HEAD")
			assert.False(t, facts.OK)
			assert.Contains(t, text(facts), "DANGER: PersistentVolumeClaim/data is removed")
		})
	}
}

func TestANamespaceThatTheClusterIgnoresIsNoChangeInAnAdoption(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"upstream/issuer.yaml": "{apiVersion: cert-manager.io/v1, kind: ClusterIssuer, metadata: {name: own}, spec: {selfSigned: {}}}",
		"clusters/a/a.yaml":    kustomization("a", "upstream", "  targetNamespace: shop\n"),
	})
	r.write(fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", "  namespace: {to: shop}\n"), consumer("a", "  targetNamespace: shop\n"))})
	assertLines(t, r.check("HEAD"), "ok    [clusters/a] clusters/a/a.yaml (a): unchanged")
}

func TestAKustomizationMayApplyItsFilesOnceMoreBeforeItIsSwitched(t *testing.T) {
	for setting, isSafe := range map[string]bool{"": false, "  prune: false\n": true, "  dependsOn: [{name: flux-system}]\n": true} {
		r := newRepository(t, bootstrap("a"), fixture.Files{
			"clusters/a/a.yaml": kustomization("a", "vendored", setting), "vendored/namespace.yaml": namespace, "vendored/README.md": "Copied from upstream.",
		})
		r.Git("mv", "vendored/namespace.yaml", "upstream")
		r.write(fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", ""), consumer("a", ""))})
		facts := r.check("HEAD")
		assert.Equal(t, isSafe, facts.OK, text(facts))
		assert.Equal(t, !isSafe, strings.Contains(text(facts), "may apply vendored once more"), text(facts))

		r.Git("rm", "-r", "vendored")
		assert.True(t, r.check("HEAD").OK)
	}
}

func TestAnUnfinishedSwitchToAPatchSetIsReported(t *testing.T) {
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": applied("a", ""), "clusters/a/apply.yaml": kustomization("a", "./upstream", "")})
	assert.Contains(t, text(r.check("")), "warning: clusters/a/apply.yaml:1: the Kustomization a applies upstream without the patches")

	r.write(fixture.Files{"clusters/a/apply.yaml": consumer("a", "")})
	assert.Equal(t, "ok    [clusters/a] clusters/a/a.yaml (a): 1 object\n", text(r.check("")))

	r.write(fixture.Files{"upstream/source.yaml": strings.ReplaceAll(ownSource, "name: flux-system", "name: other")})
	r.replace("clusters/a/apply.yaml", "path: .", "path: ./upstream")
	assert.Contains(t, text(r.check("")), "remove its path")

	r.write(fixture.Files{"clusters/a/apply.yaml": consumer("aa", "")})
	assert.Contains(t, text(r.check("")), `an artifact has the name of its PatchSet; did you mean "a"?`)

	r.write(fixture.Files{"clusters/a/apply.yaml": consumer("a", ""), "clusters/a/kustomization.yaml": "resources: [flux-system, apply.yaml]\n"})
	facts := r.check("")
	assert.False(t, facts.OK)
	assert.Contains(t, text(facts), "it needs the PatchSet a in flux-system, which no Kustomization of this cluster applies")
}

func TestAnApplicationThatCannotBeComparedWithWhatRunsIsPartlyChecked(t *testing.T) {
	switched := application("one", "first", "env: [{name: COUNT, value: '4'}]")
	r := newRepository(t, fixture.Files{"apps.yaml": strings.Replace(switched, "name: patchset", "name: other", 1)})
	r.write(parameterised)
	r.write(fixture.Files{"apps.yaml": switched})
	assert.Contains(t, text(r.check("main")), "the Application one did not use the plugin at main")

	r.Commit(nil)
	assertLines(t, r.check("main"), "ok    [east] web/patchset.yaml (Application one): unchanged")
	r.replace("apps.yaml", "name: east", "name: west")
	assert.Contains(t, text(r.check("main")), "the Application one moves from the cluster east to west")
}
