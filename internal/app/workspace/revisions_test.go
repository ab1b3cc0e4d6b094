package workspace_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func sourceAt(name, ref string) string {
	return strings.NewReplacer("name: flux-system,", "name: "+name+",", "'$URL'", "'$URL', ref: "+ref).Replace(ownSource)
}

func TestAPathOfAnotherBranchIsNoFailure(t *testing.T) {
	tenant := strings.Replace(kustomization("tenant", "./staging", ""), fromOwn, "sourceRef: {kind: GitRepository, name: tenant}", 1)
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": fixture.Stream(applied("a", ""), sourceAt("tenant", "{branch: team}"), tenant)})
	facts := r.check("")
	assert.True(t, facts.OK)
	assert.Contains(t, text(facts), "it reads team of this repository, and its path is not in the working tree")

	r.replace("clusters/a/a.yaml", "branch: team", "name: refs/heads/master")
	assert.False(t, r.check("").OK)
}

func TestAMoveToAnotherRefIsPartlyChecked(t *testing.T) {
	r := newRepository(t, bootstrap("a"), parameterised, fixture.Files{
		"clusters/a/a.yaml": fixture.Stream(strings.Replace(applied("a", ""), fromOwn, "sourceRef: {kind: GitRepository, name: stable}", 1), sourceAt("stable", "{tag: v1}")),
		"apps.yaml":         application("one", "first", "env: [{name: COUNT, value: '4'}]"),
	})
	assert.NotContains(t, text(r.check("main")), "part ")

	r.replace("clusters/a/a.yaml", "tag: v1", "tag: v2")
	r.replace("apps.yaml", "path: web", "path: web, targetRevision: v3")
	report := text(r.check("main"))
	assert.Contains(t, report, "stable moves from v1 to v2 of this repository")
	assert.Contains(t, report, "the Application one moves from HEAD to v3 of this repository")
	assert.NotContains(t, report, "ok ")
}

func TestAnApplicationMayBePinnedToATagWithoutItsPatchSet(t *testing.T) {
	r := newRepository(t, fixture.Files{"web/upstream.yaml": parameterised["web/upstream.yaml"]})
	r.Git("tag", "v1")
	r.write(parameterised)
	r.write(fixture.Files{"apps.yaml": strings.Replace(application("one", "first", "env: [{name: COUNT, value: '4'}]"), "path: web", "path: web, targetRevision: v1", 1)})
	assert.Contains(t, text(r.check("")), "the Application one is pinned to v1, which lacks web/patchset.yaml")

	r.Commit(nil)
	r.Git("tag", "--force", "v1")
	assertLines(t, r.check(""), "ok    [east] web/patchset.yaml (Application one): 2 objects")

	require.NoError(t, os.Symlink("web", "current"))
	r.replace("apps.yaml", "path: web", "path: current")
	r.Commit(nil)
	r.Git("tag", "--force", "v1")
	assert.NotContains(t, text(r.check("")), "is pinned")
}
