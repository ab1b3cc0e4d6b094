package migrate

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/history"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// realPath returns an absolute path without links, as far as it exists.
func realPath(path string) string {
	absolute, _ := filepath.Abs(path) // without a working directory, nothing can be read anyway
	if target, err := filepath.EvalSymlinks(absolute); err == nil || absolute == filepath.Dir(absolute) {
		return target
	}
	return filepath.Join(realPath(filepath.Dir(absolute)), filepath.Base(absolute))
}

// relativePath returns the path from a directory, with slashes.
func relativePath(dir, path string) string {
	from, fromErr := filepath.Abs(dir)
	to, toErr := filepath.Abs(path)
	if relative, err := filepath.Rel(from, to); errors.Join(fromErr, toErr, err) == nil {
		to = relative
	}
	return filepath.ToSlash(to)
}

// relativeTo returns a path as the given file must write it.
func relativeTo(file, path string) *node.Node {
	return node.NewString(relativePath(filepath.Dir(file), path))
}

// inside joins a source's path to its directory. As in Flux, / and .. stop at that directory.
func inside(top, name string) string { return filepath.Join(top, path.Clean("/"+name)) }

// topOf returns the top of the Git repository around a file, or else the working directory.
func topOf(ctx context.Context, file string) string {
	if repository, err := history.Open(ctx, file); err == nil {
		return relativePath(realPath("."), repository.Top)
	}
	return "."
}
