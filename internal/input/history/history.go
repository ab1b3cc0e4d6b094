// Package history asks the git program about the repository around a directory. It changes neither index nor working tree.
package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/input/source"
)

// ErrNoRepository is wrapped by Open's error if there is no repository, as against one that cannot be read.
var ErrNoRepository = errors.New("is in no Git repository")

// Repository is a Git repository with a working tree.
type Repository struct {
	// Top is the working tree's real path.
	Top string
	// urls are those of the remotes as they are configured, origin's first.
	urls []string
	// rewrites maps each insteadOf prefix to its replacement.
	rewrites  map[string]string
	isPartial bool
}

// Open returns the repository that a file or directory is in, or would be.
func Open(ctx context.Context, path string) (*Repository, error) {
	dir := RealPath(path)
	for !isDirectory(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	top, err := git{dir: dir}.line(ctx, "rev-parse", "--show-toplevel")
	switch {
	case errors.Is(err, exec.ErrNotFound) && hasGitAbove(dir):
		return nil, fmt.Errorf("%s is in a Git repository, and reading that needs the git program; install it", path)
	case errors.Is(err, exec.ErrNotFound), err != nil && strings.Contains(err.Error(), "not a git repository (or any"):
		return nil, fmt.Errorf("%s %w", path, ErrNoRepository)
	case err != nil:
		return nil, fmt.Errorf("the Git repository around %s cannot be read: %w", path, err)
	}
	r := &Repository{Top: RealPath(top), rewrites: map[string]string{}}
	return r, r.readConfig(ctx)
}

func (r *Repository) git() git { return git{dir: r.Top} }

func (r *Repository) readConfig(ctx context.Context) error {
	settings, err := r.git().records(ctx, "config", "--null", "--list")
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "\n")
		switch section, _, _ := strings.Cut(key, "."); {
		case key == "remote.origin.url":
			r.urls = slices.Insert(r.urls, 0, value)
		case section == "remote" && (strings.HasSuffix(key, ".url") || strings.HasSuffix(key, ".pushurl")):
			r.urls = append(r.urls, value)
		case section == "remote" && strings.HasSuffix(key, ".promisor"):
			r.isPartial = true
		case section == "url" && strings.HasSuffix(key, ".insteadof"):
			r.rewrites[value] = strings.TrimSuffix(strings.TrimPrefix(key, "url."), ".insteadof")
		}
	}
	return err
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func hasGitAbove(dir string) bool {
	return exists(filepath.Join(dir, ".git")) || dir != filepath.Dir(dir) && hasGitAbove(filepath.Dir(dir))
}

// RealPath returns an absolute path without links, as far as it exists.
func RealPath(path string) string {
	if !filepath.IsAbs(path) {
		current, _ := os.Getwd() // without a working directory, nothing can be read anyway
		current, _ = filepath.EvalSymlinks(current)
		path = filepath.Join(current, path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return target
	}
	return filepath.Join(RealPath(filepath.Dir(filepath.Clean(path))), filepath.Base(path))
}

// URL returns the URL of origin, else of the first remote, or "".
func (r *Repository) URL() string {
	if len(r.urls) == 0 {
		return ""
	}
	if strings.Contains(r.urls[0], "://") {
		return r.urls[0] // a rewrite of a whole URL is this machine's own, and may add a token
	}
	return r.rewritten(r.urls[0])
}

// IsCalled reports whether a URL is that of one of the repository's remotes, before or after insteadOf.
func (r *Repository) IsCalled(url string) bool {
	return slices.ContainsFunc(r.urls, func(own string) bool {
		return source.SameRepository(own, url) || source.SameRepository(r.rewritten(own), url) ||
			source.SameRepository(r.rewritten(own), r.rewritten(url))
	})
}

// rewritten applies the longest insteadOf that fits.
func (r *Repository) rewritten(url string) string {
	var longest string
	for prefix := range r.rewrites {
		if strings.HasPrefix(url, prefix) && len(prefix) > len(longest) {
			longest = prefix
		}
	}
	return r.rewrites[longest] + url[len(longest):]
}

// Within returns a path from the top, and whether it is in the working tree at all.
func (r *Repository) Within(path string) (string, bool) {
	relative, err := filepath.Rel(r.Top, RealPath(path))
	return relative, err == nil && filepath.IsLocal(relative)
}

// MergeBase returns the commit at which HEAD branched off a revision.
func (r *Repository) MergeBase(ctx context.Context, revision string) (string, error) {
	// Two steps, since a revision such as :/text would take a suffix as part of its text.
	id, err := r.git().line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision)
	if err == nil {
		id, err = r.git().line(ctx, "rev-parse", "--verify", "--quiet", id+"^{commit}")
	}
	if err != nil {
		return "", r.lacks(ctx, revision, "this clone has no commit "+revision, "check its spelling, or get it with: git fetch")
	}
	base, err := r.git().line(ctx, "merge-base", id, "HEAD")
	if err != nil {
		return "", r.lacks(ctx, revision, revision+" and HEAD have no commit in common", "name a revision that this branch started from")
	}
	return base, nil
}

var commitID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// lacks returns the error for missing history. In a shallow clone the hint is the command that fetches it.
func (r *Repository) lacks(ctx context.Context, revision, message, hint string) error {
	if shallow, _ := r.git().line(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		hint = "it is shallow; get the history with: git fetch --unshallow"
		if branch, isRemote := strings.CutPrefix(revision, "origin/"); isRemote && !strings.ContainsAny(revision, "~^@") {
			hint += fmt.Sprintf(" origin %s:refs/remotes/%s", branch, revision)
		} else if commitID.MatchString(revision) {
			hint += " origin " + revision
		}
	}
	return cmp.Or[error](context.Cause(ctx), diag.Errorf(diag.Position{}, "%s", message).WithHint("%s", hint))
}

// IsPinnedWithout reports whether a revision is a tag or a commit of this clone that lacks a path from the repository's top.
func (r *Repository) IsPinnedWithout(ctx context.Context, revision, path string) bool {
	if !commitID.MatchString(revision) {
		revision = "refs/tags/" + strings.TrimPrefix(revision, "refs/tags/")
	}
	answers, err := r.git().run(ctx, revision+"^{commit}\n"+revision+":"+path+"\n", "cat-file", "--batch-check=%(objecttype)", "--follow-symlinks")
	return err == nil && strings.HasPrefix(answers, "commit\n") && strings.HasSuffix(answers, " missing\n")
}
