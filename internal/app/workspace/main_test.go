package workspace_test

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

func TestMain(m *testing.M) {
	load.ServeChild()
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	os.Exit(m.Run())
}

// repository is the working directory of a test. In its files, $URL stands for its own address.
type repository struct {
	*fixture.Repository
	t   *testing.T
	set map[string]string
}

func newRepository(t *testing.T, files ...fixture.Files) *repository {
	r := &repository{Repository: fixture.NewRepository(t, nil), t: t}
	r.Git("remote", "add", "origin", r.URL)
	for _, each := range files {
		r.write(each)
	}
	r.Commit(nil)
	t.Chdir(r.Dir)
	return r
}

func (r *repository) write(files fixture.Files) {
	files = maps.Clone(files)
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "$URL", r.URL)
	}
	files.WriteInto(r.t, r.Dir)
}

func (r *repository) replace(file, old, updated string) {
	text := fixture.Read(r.t, file)
	require.Contains(r.t, text, old)
	require.NoError(r.t, os.WriteFile(file, []byte(strings.Replace(text, old, updated, 1)), 0o644))
}

func (r *repository) workspace() *workspace.Workspace {
	return workspace.New(workspace.Options{Set: r.set, Fetcher: &fetch.Fetcher{CacheDir: r.t.TempDir()}})
}

// check also asserts that the repository's remote is not asked.
func (r *repository) check(since string, paths ...string) *report.Check {
	r.t.Helper()
	if len(paths) == 0 {
		paths = []string{"."}
	}
	requests := r.Requests.Load()
	files, err := r.workspace().InRepositoryOf(r.t.Context(), paths[0])
	require.NoError(r.t, err)
	facts, err := files.Check(r.t.Context(), workspace.CheckRequest{Paths: paths, Since: since, Progress: func(int, int) {}})
	require.NoError(r.t, err)
	assert.Equal(r.t, requests, r.Requests.Load())
	return facts
}

func text(facts *report.Check) string { return view.Check(facts, view.Options{}) }

// assertLines compares the lines that lead the report, one for each entry.
func assertLines(t *testing.T, facts *report.Check, want ...string) {
	t.Helper()
	lines, _, _ := strings.Cut(text(facts), "\n\n")
	assert.Equal(t, want, strings.Split(strings.TrimSpace(lines), "\n"), text(facts))
}

const (
	ownSource = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: flux-system, namespace: flux-system}\nspec: {url: '$URL'}\n"
	fromOwn   = "sourceRef: {kind: GitRepository, name: flux-system}"
)

func kustomization(name, path, more string) string {
	return fmt.Sprintf("apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: %s, namespace: flux-system}\nspec:\n  %s\n  path: %s\n%s",
		name, fromOwn, path, more)
}

func consumer(name, more string) string {
	return strings.Replace(kustomization(name, ".", more), fromOwn, artifactOf(name), 1)
}

// applied returns a PatchSet of the repository's directory upstream. The lines of more start at 7.
func applied(name, more string) string {
	return fmt.Sprintf("apiVersion: patchset.dev/v1alpha1\nkind: PatchSet\nmetadata: {name: %s, namespace: flux-system}\nspec:\n  %s\n  path: upstream\n%s", name, fromOwn, more)
}

func replicas(value string) string {
	return "  patches:\n  - target: {kind: Deployment}\n    patch: |\n      spec:\n        replicas: " + value + "\n"
}

func bootstrap(cluster string) fixture.Files {
	return fixture.Files{
		"clusters/" + cluster + "/flux-system/gotk-sync.yaml":     fixture.Stream(ownSource, kustomization("flux-system", "./clusters/"+cluster, "")),
		"clusters/" + cluster + "/flux-system/kustomization.yaml": "resources: [gotk-sync.yaml]\n",
		"upstream/lantern.yaml":                                   fixture.Deployment("lantern"),
	}
}
