package main

import (
	"context"
	"os"
	"testing"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// binary is the program under test. It has no race detector, which could not run under ulimit -v;
// the packages behind it are tested with one.
var binary string

func TestMain(m *testing.M) {
	t := fixture.NewStandalone(context.Background())
	binary = fixture.Build(t, "patchset")
	code := m.Run()
	t.Close()
	os.Exit(code)
}

// patchset returns the program in a directory of the files, for a user with an empty home.
func patchset(t *testing.T, files fixture.Files) fixture.Command {
	t.Helper()
	home := t.TempDir()
	return fixture.Command{Path: binary, Dir: files.Write(t), Env: []string{
		"HOME=" + home, "XDG_CACHE_HOME=" + home + "/.cache", "XDG_CONFIG_HOME=" + home + "/.config",
		"DOCKER_CONFIG=", "SSH_AUTH_SOCK=", "PATCHSET_CACHE_DIR=", "GIT_ASKPASS=", "GIT_CONFIG_NOSYSTEM=1", "SSH_KNOWN_HOSTS=",
	}}
}

func homeOf(command fixture.Command) string { return command.Env[0][len("HOME="):] }
