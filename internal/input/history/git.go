package history

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// git runs the git program in a directory.
type git struct {
	dir string
	env []string
}

// locationVariables are set by Git for its hooks, and would point every command at the hook's repository and index.
var locationVariables = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}

func (g git) run(ctx context.Context, input string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(locationVariables, name)
	})
	command.Env = slices.Concat(inherited, []string{"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0"}, g.env)
	var stderr bytes.Buffer
	command.Dir, command.Stdin, command.Stderr = g.dir, strings.NewReader(input), &stderr
	command.WaitDelay = time.Second // a filter that git started may outlive it
	output, err := command.Output()
	if _, ran := errors.AsType[*exec.ExitError](err); ran && ctx.Err() == nil {
		return "", fmt.Errorf("git: %s", cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	if err != nil {
		return "", cmp.Or(context.Cause(ctx), err)
	}
	return string(output), nil
}

// line runs a command that prints one line.
func (g git) line(ctx context.Context, args ...string) (string, error) {
	output, err := g.run(ctx, "", args...)
	return strings.TrimSuffix(output, "\n"), err
}

// records runs a command that ends each record with a NUL.
func (g git) records(ctx context.Context, args ...string) ([]string, error) {
	output, err := g.run(ctx, "", args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}
