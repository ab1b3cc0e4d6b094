// Package workspace renders and reviews the PatchSets of a directory or a Git repository, as they are now or
// as they were at a commit.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// Options hold for every PatchSet of a workspace.
type Options struct {
	Fetcher *fetch.Fetcher
	// Dirs stand in for sources.
	Dirs project.Dirs
	// Schemas are paths of further schemas. Outputs are paths that the caller will write, and so are no input.
	Schemas, Outputs []string
	Set              map[string]string
	// Strict makes warnings errors, whatever a PatchSet says.
	Strict           bool
	AllowRemoteBases bool
}

// Workspace is one state of the user's files. Its renders share what they fetch and parse.
type Workspace struct {
	Options
	checkout history.Checkout
	shared   *project.Shared
	cache    *load.Cache
}

// UsageError is a request that cannot be meant, whatever the files hold.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// New returns the workspace of the files as they are now.
func New(options Options) *Workspace {
	return &Workspace{Options: options, shared: &project.Shared{}, cache: load.NewCache(2 * limit.InputBytes)}
}

// InRepositoryOf returns a workspace in which a GitRepository that names the repository around the path is read
// from the working tree. If there is no repository, the workspace is still usable.
func (w *Workspace) InRepositoryOf(path string) (*Workspace, error) {
	inside := *w
	var err error
	inside.checkout.Repository, err = history.Open(path)
	return &inside, err
}

// atCommit returns the workspace as it was at a commit of its repository. The caller must call remove.
func (w *Workspace) atCommit(ref string) (earlier *Workspace, remove func(), err error) {
	dir, err := os.MkdirTemp("", "patchset-since-")
	if err != nil {
		return nil, nil, err
	}
	if err := w.checkout.Export(ref, dir); err != nil {
		return nil, nil, errors.Join(err, os.RemoveAll(dir))
	}
	exported := *w
	exported.checkout.Dir = dir
	return &exported, func() { _ = os.RemoveAll(dir) }, nil
}

// PathInRepository returns a file's path from the top of the repository, or "" if it is no file of it.
func (w *Workspace) PathInRepository(file string) string {
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return ""
	}
	if w.checkout.Repository == nil {
		return file
	}
	if relative, isInside := w.checkout.Within(file); isInside {
		return filepath.ToSlash(relative)
	}
	return ""
}

func (w *Workspace) lacks(path string) bool {
	_, err := os.Stat(w.checkout.Path(path))
	return errors.Is(err, fs.ErrNotExist)
}

func (w *Workspace) entries(paths []string) []tree.Entry {
	var entries []tree.Entry
	for _, path := range paths {
		if path != "" {
			entries = append(entries, w.checkout.Entry(path))
		}
	}
	return entries
}

// Request returns the request that renders a PatchSet in this workspace, and the sources that it will read.
func (w *Workspace) Request(patchSet *project.Project) (load.Request, *project.Sources) {
	dirs := project.Dirs{}
	for name, dir := range w.Dirs {
		dirs[name] = w.checkout.Path(dir)
	}
	sources := &project.Sources{Project: patchSet, Fetcher: w.Fetcher, Dirs: dirs, Checkout: w.checkout.Root, Shared: w.shared}
	request := sources.Request()
	request.Set, request.Schemas, request.Outputs = w.Set, w.entries(w.Schemas), w.entries(w.Outputs)
	request.AllowRemoteBases, request.Cache = w.AllowRemoteBases, w.cache
	if w.Strict {
		request.Strict = new(true)
	}
	return request, sources
}

// Stdin is the Input that stands for standard input.
const Stdin = "-"

// Selection names one PatchSet, and what to read in place of its main source.
type Selection struct {
	File string
	// Input is a path, or Stdin to read from Reader. Ref is another revision of the source. Both are optional.
	Input, Ref string
	Reader     io.Reader
}

// Rendered is the result of one PatchSet.
type Rendered struct {
	*pipeline.Result
	// Sources is nil if the PatchSet's file could not be read.
	Sources *project.Sources
}

// Render renders one PatchSet.
func (w *Workspace) Render(ctx context.Context, selected Selection) (Rendered, error) {
	patchSet, err := project.Read(w.checkout.Entry(selected.File))
	if err != nil {
		return Rendered{Result: pipeline.Failed(err)}, nil
	}
	patchSet = patchSet.With(project.Arguments{Set: w.Set})
	request, sources := w.requestFor(patchSet, selected)
	_, mainIsDir := sources.Dirs.For(patchSet.MainKey())
	if selected.Ref != "" && (patchSet.Definition.Spec.SourceRef == nil || selected.Input != "" || mainIsDir) {
		return Rendered{}, Usagef("a ref is for a main source that is fetched: a GitRepository, OCIRepository or HelmChart in %s, "+
			"without INPUT or --source", selected.File)
	}
	result, err := pipeline.Run(ctx, request)
	return Rendered{Result: result, Sources: sources}, err
}

func (w *Workspace) requestFor(patchSet *project.Project, selected Selection) (load.Request, *project.Sources) {
	request, sources := w.Request(patchSet)
	sources.Ref = selected.Ref
	request.Warnings = slices.Concat(request.Warnings, sources.CheckDirs())
	if selected.Input == Stdin {
		request.Main = load.Stdin{Reader: selected.Reader}
	} else if selected.Input != "" {
		request.Main = load.Path(w.checkout.Entry(selected.Input))
	}
	return request, sources
}
