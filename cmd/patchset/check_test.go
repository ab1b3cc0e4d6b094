package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func withReplicas(count int) fixture.Files {
	return fixture.Files{"app/patchset.yaml": fixture.PatchSet("app", fmt.Sprintf(
		"  path: ../upstream.yaml\n  patches: [{target: {kind: Deployment}, patch: 'spec: {replicas: %d}'}]\n", count))}
}

// twoCommits returns a repository whose branch "base" has 2 replicas, and whose main has 3.
func twoCommits(t *testing.T) *fixture.Repository {
	repository := fixture.NewRepository(t, fixture.Files{"upstream.yaml": fixture.Deployment("lantern")})
	repository.Commit(withReplicas(2))
	repository.Git("branch", "base")
	repository.Commit(withReplicas(3))
	return repository
}

const fromTwoToThree = "-  replicas: 2\n+  replicas: 3\n"

func TestSinceTouchesNeitherIndexNorWorkingTree(t *testing.T) {
	repository, command := twoCommits(t), patchset(t, nil)
	command.Dir = filepath.Join(repository.Dir, "app")
	withReplicas(4).WriteInto(t, repository.Dir)
	repository.Git("add", ".")
	withReplicas(5).WriteInto(t, repository.Dir)
	index := fixture.Read(t, filepath.Join(repository.Dir, ".git", "index"))
	for _, name := range []string{"check", "diff"} {
		assert.Contains(t, command.Output(t, name, "--since", "HEAD~1"), "-  replicas: 2\n+  replicas: 5\n")
	}
	assert.Equal(t, 1, command.Run(t, "diff", "--since", "base", "--exit-code").Code)
	assert.Equal(t, index, fixture.Read(t, filepath.Join(repository.Dir, ".git", "index")))
	assert.Equal(t, "MM app/patchset.yaml", repository.Git("status", "--porcelain", "--ignored"))
}

func TestSinceInALinkedWorktree(t *testing.T) {
	repository, command := twoCommits(t), patchset(t, nil)
	repository.Git("gc", "--quiet")
	repository.Git("worktree", "add", "--detach", command.Dir)
	repository.Commit(withReplicas(9))
	assert.Contains(t, command.Output(t, "check", "--since", "base"), fromTwoToThree)
	assert.Contains(t, command.Output(t, "check", "--since", "HEAD"), "unchanged")
}

func TestSinceInAShallowCloneSaysHowToFetch(t *testing.T) {
	for _, ref := range []string{"origin/base", "HEAD~1"} {
		repository, command := twoCommits(t), patchset(t, nil)
		repository.Git("clone", "--depth=1", repository.URL, command.Dir)
		outcome := command.Run(t, "check", "--since", ref)
		require.Equal(t, 1, outcome.Code)
		_, wayOut, found := strings.Cut(outcome.Stderr, "with: git ")
		require.True(t, found, outcome.Stderr)
		repository.Git(append([]string{"-C", command.Dir}, strings.Fields(wayOut)...)...)
		assert.Contains(t, command.Output(t, "check", "--since", ref), fromTwoToThree)
	}
}

func TestADirectoryDoesNotShadowARef(t *testing.T) {
	repository := fixture.NewRepository(t, version("1"))
	repository.Git("tag", "next")
	command := withSource(t, "GitRepository", repository.URL, "ref: {branch: main}")
	version("2").WriteInto(t, filepath.Join(command.Dir, "next"))
	outcome := command.Run(t, "diff", "--against", "next")
	assert.Equal(t, 2, outcome.Code)
	assert.Contains(t, outcome.Stderr, "both a path here and a ref")
	assert.Contains(t, command.Output(t, "diff", "--against", "./next"), "1 changed")
	assert.Contains(t, command.Output(t, "diff", "--against", "refs/tags/next"), "0 changed")
}

func TestCheckFetchesASourceOnce(t *testing.T) {
	requestsFor := func(patchSets int) int64 {
		repository := fixture.NewRepository(t, version("1"))
		files := fixture.Files{"source.yaml": fmt.Sprintf(
			"apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: upstream}\nspec: {url: %q, ref: {branch: main}}\n", repository.URL)}
		for i := range patchSets {
			files[fmt.Sprint(i, ".yaml")] = fixture.PatchSet(fmt.Sprint("p", i), "  sourceRef: {kind: GitRepository, name: upstream}\n")
		}
		assert.Equal(t, patchSets, strings.Count(patchset(t, files).Output(t, "check"), "ok  "))
		return repository.Requests.Load()
	}
	assert.Equal(t, requestsFor(1), requestsFor(10))
}

func TestTheCommentFitsAForge(t *testing.T) {
	repository, command := fixture.NewRepository(t, fixture.Files{"upstream.yaml": fixture.Fleet(20)}), patchset(t, nil)
	command.Dir = repository.Dir
	for i := range 150 {
		fixture.Files{fmt.Sprint(i, ".yaml"): fixture.PatchSet(fmt.Sprint("p", i), "  path: upstream.yaml\n")}.WriteInto(t, command.Dir)
	}
	fixture.Files{"z.yaml": fixture.PatchSet("last", "  path: nowhere\n")}.WriteInto(t, command.Dir)
	comment := command.Run(t, "check", "--since", "main", "--format", "markdown").Stdout
	assert.Less(t, len(comment), 65_536)
	assert.Contains(t, comment, "nowhere: no such file")
	assert.Zero(t, strings.Count(comment, "\n```")%2, "a fence is left open")
}

func TestNamesAndMessagesStayText(t *testing.T) {
	const name = "a,b:c%\n::error::`|@d.yaml"
	command := patchset(t, fixture.Files{name: fixture.PatchSet("test", "  path: \"x\\n::stop-commands::y\\n```\\n# @e\"\n")})
	annotations := strings.Split(command.Run(t, "check", "--format", "github").Stdout, "\n")
	require.Len(t, annotations, 3)
	assert.Contains(t, annotations[0], "::error file=a%2Cb%3Ac%25%0A%3A%3Aerror%3A%3A`|@d.yaml,line=5,")
	for _, format := range []string{"text", "markdown"} {
		assert.NotRegexp(t, `(?m)^\s*(::|# @e)`, command.Run(t, "check", "--format", format).Stdout)
	}
	assert.Contains(t, command.Run(t, "check", "--format", "markdown").Stdout, "| `` a,b:c%\\n::error::`\\|@d.yaml (test) `` |")
}

func TestCheckCountsOnATerminal(t *testing.T) {
	files := withReplicas(2)
	files["upstream.yaml"] = fixture.Deployment("lantern")
	command := patchset(t, files)
	assert.Contains(t, onTerminal(t, command, "", "check"), "checked 1 of 1")
	assert.Empty(t, command.Run(t, "check").Stderr)
}

func TestThePreCommitHookChecks(t *testing.T) {
	var hooks []struct{ Entry string }
	require.NoError(t, yaml.Unmarshal([]byte(fixture.Read(t, fixture.Root(".pre-commit-hooks.yaml"))), &hooks))
	require.Len(t, hooks, 1)
	command := patchset(t, withReplicas(2))
	args := strings.Fields(hooks[0].Entry)[1:]
	assert.Equal(t, 1, command.Run(t, args...).Code)
	require.NoError(t, os.WriteFile(filepath.Join(command.Dir, "upstream.yaml"), []byte(fixture.Deployment("lantern")), 0o644))
	assert.Contains(t, command.Output(t, args...), "ok ")
}

func TestAnInterruptedCheckLeavesNothingBehind(t *testing.T) {
	server, asked := fixture.NewFileServer(t), make(chan struct{})
	var once sync.Once
	url := server.Handle("/hung.yaml", http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		once.Do(func() { close(asked) })
		<-request.Context().Done()
	}))
	repository := fixture.NewRepository(t, fixture.Files{"patchset.yaml": fixture.PatchSet("a", "  url: "+url+"\n  digest: "+fixture.Digest("any")+"\n")})
	temporary := t.TempDir()
	process := exec.CommandContext(t.Context(), binary, "check", "--since", "main")
	process.Dir, process.Env = repository.Dir, slices.Concat(os.Environ(), patchset(t, nil).Env, []string{"TMPDIR=" + temporary})
	require.NoError(t, process.Start())
	<-asked
	left := func() []os.DirEntry {
		entries, err := os.ReadDir(temporary)
		require.NoError(t, err)
		return entries
	}
	require.NotEmpty(t, left())
	require.NoError(t, process.Process.Signal(os.Interrupt))
	require.Error(t, process.Wait())
	assert.Empty(t, left())
}
