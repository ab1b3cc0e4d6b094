package workspace_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/review/report"
)

func check(t *testing.T, files fixture.Files) *report.Check {
	facts, err := workspace.New(workspace.Options{}).Check(t.Context(), workspace.CheckRequest{Paths: []string{files.Write(t)}, Progress: func(int, int) {}})
	require.NoError(t, err)
	return facts
}

func artifactOf(name string) string { return "sourceRef: {kind: ExternalArtifact, name: " + name + "}" }

// If a PatchSet were rendered for each of its readers, this chain would take 10^12 renders.
func TestEachPatchSetOfAChainIsRenderedOnce(t *testing.T) {
	const length = 60
	files := fixture.Files{"in/a.yaml": fixture.ConfigMap("a", "1"), "p0.yaml": fixture.PatchSet("p0", "  path: in\n"), "p1.yaml": fixture.PatchSet("p1", "  path: in\n")}
	for i := 2; i < length; i++ {
		files[fmt.Sprintf("p%d.yaml", i)] = fixture.PatchSet(fmt.Sprint("p", i), fmt.Sprintf("  %s\n  resources: [{%s, ignore: '*', optional: true}]\n",
			artifactOf(fmt.Sprint("p", i-1)), artifactOf(fmt.Sprint("p", i-2))))
	}
	facts := check(t, files)
	assert.True(t, facts.OK, facts)
	assert.Len(t, facts.PatchSets, length)
}

func TestACycleFailsItsMembersAndTheirReaders(t *testing.T) {
	facts := check(t, fixture.Files{
		"a.yaml": fixture.PatchSet("a", "  "+artifactOf("b")+"\n"), "b.yaml": fixture.PatchSet("b", "  "+artifactOf("a")+"\n"),
		"c.yaml": fixture.PatchSet("c", "  "+artifactOf("a")+"\n"),
	})
	for i, want := range []string{"its own source", "its own source", "the PatchSet a in"} {
		assert.ErrorContains(t, facts.PatchSets[i].Diagnostics, want)
	}
}
