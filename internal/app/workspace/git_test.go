package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// changedSinceBase returns a repository whose branch base has 2 replicas, and whose main has 3.
func changedSinceBase(t *testing.T) *repository {
	r := newRepository(t, fixture.Files{"source.yaml": ownSource, "upstream/a.yaml": fixture.Deployment("a"), "app/a.yaml": applied("a", replicas("2"))})
	r.Git("branch", "base")
	r.Commit(fixture.Files{"app/a.yaml": applied("a", replicas("3"))})
	return r
}

const fromTwoToThree = "-  replicas: 2\n+  replicas: 3\n"

func TestSinceTakesTheMergeBaseOfAnyRevision(t *testing.T) {
	r := changedSinceBase(t)
	r.Git("switch", "-q", "base")
	r.Git("commit", "--allow-empty", "-m", "A needle")
	r.Commit(fixture.Files{"app/a.yaml": applied("a", replicas("9"))})
	r.Git("switch", "-q", "main")
	r.Git("branch", "--set-upstream-to", "base")
	for _, revision := range []string{"base", "@{upstream}", "main@{1}", ":/needle", "@^", "@{-1}"} {
		assert.Contains(t, text(r.check(revision)), fromTwoToThree, revision)
	}
}

func TestAnyRepositoryThatGitReads(t *testing.T) {
	for name, prepare := range map[string]func(r *repository, dir string){
		"a linked worktree": func(r *repository, dir string) { r.Git("worktree", "add", "--detach", dir) },
		"a shared clone":    func(r *repository, dir string) { r.Git("clone", "--shared", r.Dir, dir) },
		"a shallow clone":   func(r *repository, dir string) { r.Git("clone", "--depth=2", r.URL, dir) },
		"a sparse checkout": func(r *repository, dir string) {
			r.Git("clone", r.URL, dir)
			r.Git("-C", dir, "sparse-checkout", "set", "--sparse-index", "app")
		},
		"line endings": func(r *repository, dir string) { r.Git("clone", "--config=core.autocrlf=true", r.URL, dir) },
		"SHA-256": func(r *repository, dir string) {
			r.Git("init", "--object-format=sha256", dir)
			for _, commit := range []string{"base", "main"} {
				r.Git("--work-tree", dir, "checkout", commit, "--", ".")
				r.Git("-C", dir, "add", ".")
				r.Git("-C", dir, "commit", "-m", commit)
			}
			r.Git("-C", dir, "remote", "add", "origin", r.URL)
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, dir, temporary := changedSinceBase(t), t.TempDir(), t.TempDir()
			prepare(r, dir)
			r.Git("-C", dir, "remote", "set-url", "origin", r.URL)
			t.Chdir(dir)
			t.Setenv("TMPDIR", temporary)
			assert.Contains(t, text(r.check("HEAD~1")), fromTwoToThree)
			fixture.Files{"upstream/b.yaml": fixture.ConfigMap("b", "1")}.WriteInto(t, dir)
			assertLines(t, r.check("HEAD"), "ok    app/a.yaml (a): 1 added, 0 changed, 0 removed")
			left, err := filepath.Glob(filepath.Join(temporary, "*"))
			require.NoError(t, err)
			assert.Empty(t, left)
		})
	}
}

func TestARemoteIsKnownThroughInsteadOf(t *testing.T) {
	r := changedSinceBase(t)
	r.Git("config", "url."+r.Server.URL+"/.insteadOf", "work:")
	r.Git("remote", "set-url", "origin", "work:org/repo")
	assert.Contains(t, text(r.check("base")), fromTwoToThree)
}

func TestInAHookOfGit(t *testing.T) {
	r := changedSinceBase(t)
	t.Setenv("GIT_INDEX_FILE", ".git/index")
	t.Setenv("GIT_DIR", ".git")
	assert.Contains(t, text(r.check("base", "app")), fromTwoToThree)
}

func TestASubmodulesBumpIsCompared(t *testing.T) {
	upstream := fixture.NewRepository(t, fixture.Files{"a.yaml": fixture.Deployment("a"), "ns.yaml": "apiVersion: v1\nkind: Namespace\nmetadata: {name: data}\n"})
	r := newRepository(t, fixture.Files{"source.yaml": strings.Replace(ownSource, "spec: {", "spec: {recurseSubmodules: true, ", 1), "app/a.yaml": applied("a", "")})
	r.Git("submodule", "add", upstream.URL, "upstream")
	r.Commit(nil)
	upstream.Git("rm", "ns.yaml")
	upstream.Commit(nil)
	r.Git("submodule", "update", "--remote")
	facts := r.check("HEAD")
	assert.False(t, facts.OK)
	assert.Contains(t, text(facts), "DANGER: Namespace/data is removed")

	r.Git("submodule", "deinit", "--force", "upstream")
	for _, since := range []string{"", "HEAD"} {
		facts = r.check(since)
		assertLines(t, facts, "part  app/a.yaml (a): partly checked")
		assert.Contains(t, text(facts), "git submodule update")
	}
}

func TestASubmoduleIsReadOnlyIfFluxChecksItOut(t *testing.T) {
	vendored := fixture.NewRepository(t, fixture.Files{"b.yaml": fixture.Deployment("b")})
	r := newRepository(t, bootstrap("a"), fixture.Files{"clusters/a/a.yaml": applied("a", "")})
	r.Git("submodule", "add", vendored.URL, "upstream/vendored")
	r.Commit(nil)
	assertLines(t, r.check(""), "ok    [clusters/a] clusters/a/a.yaml (a): 1 object")

	r.write(fixture.Files{"upstream/kustomization.yaml": "resources: [vendored/b.yaml]\n"})
	assert.Contains(t, text(r.check("")), "upstream/vendored is a submodule, so it is not in Flux's artifact; set recurseSubmodules: true")
	r.Git("clean", "--force", "upstream/kustomization.yaml")

	r.replace("clusters/a/flux-system/gotk-sync.yaml", "spec: {", "spec: {recurseSubmodules: true, ")
	assertLines(t, r.check(""), "ok    [clusters/a] clusters/a/a.yaml (a): 2 objects")
}

func TestALargeFileIsReadOnlyIfItIsNamed(t *testing.T) {
	padding := strings.Repeat("# padding\n", 120_000)
	r := newRepository(t, fixture.Files{
		"source.yaml": ownSource, "app/a.yaml": applied("a", ""), "video.bin": padding,
		"upstream/kustomization.yaml": "resources: [install.txt]\n", "upstream/install.txt": fixture.Deployment("a") + padding,
	})
	id := r.Git("rev-parse", "HEAD:video.bin")
	require.NoError(t, os.Remove(filepath.Join(".git", "objects", id[:2], id[2:])))
	assertLines(t, r.check("HEAD"), "ok    app/a.yaml (a): unchanged")
}

func TestAPartialCloneFetchesWhatItLacksAtOnce(t *testing.T) {
	r, dir := changedSinceBase(t), t.TempDir()
	r.Git("config", "uploadpack.allowFilter", "true")
	files := fixture.Files{}
	for _, name := range strings.Split("abcdefghijkl", "") {
		files["upstream/more-"+name+".yaml"] = fixture.ConfigMap(name, name)
	}
	r.Commit(files)
	r.Git("clone", "--filter=blob:none", "--sparse", r.URL, dir)
	t.Chdir(dir)
	requests := r.Requests.Load()
	counting := *r
	counting.Repository = fixture.NewRepository(t, nil) // this clone may ask its remote
	assertLines(t, counting.check("HEAD"), "ok    app/a.yaml (a): unchanged")
	assert.Less(t, r.Requests.Load()-requests, int64(len(files)))
}
