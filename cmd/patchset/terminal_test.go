package main

import (
	"io"
	"os/exec"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func onTerminal(t *testing.T, command fixture.Command, noColor string, args ...string) string {
	t.Helper()
	process := exec.CommandContext(t.Context(), command.Path, args...)
	process.Dir, process.Env = command.Dir, append([]string{"TERM=xterm", "NO_COLOR=" + noColor}, command.Env...)
	terminal, err := pty.Start(process)
	require.NoError(t, err)
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // Linux ends a terminal's output with an error
	require.NoError(t, process.Wait(), string(shown))
	return string(shown)
}

func TestColorAndGroupingOnATerminal(t *testing.T) {
	command := patchset(t, fixture.Files{
		"patchset.yaml": fixture.PatchSet("test", "  containerPatches: [{patch: 'tty: true'}]\n"),
		"all.yaml":      fixture.Stream(fixture.Deployment("a"), fixture.Deployment("b")),
	})
	assert.Contains(t, onTerminal(t, command, "", "diff"), "\x1b[32m+        tty: true\x1b[0m")
	plain := onTerminal(t, command, "1", "diff")
	assert.NotContains(t, plain, "\x1b")
	assert.Contains(t, plain, "The same lines change in 1 more object")
}

// The other tests of fetching show that nothing is printed without a terminal.
func TestProgressOnATerminal(t *testing.T) {
	repository := fixture.NewRepository(t, version("1"))
	assert.Contains(t, onTerminal(t, withSource(t, "GitRepository", repository.URL, "ref: {branch: main}"), "", "render"), "fetching "+repository.URL)
}
