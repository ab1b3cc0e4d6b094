package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// bootstrapName is what flux bootstrap calls its Kustomization, its GitRepository and their directory.
const bootstrapName = "flux-system"

// InRepositoryOf returns a workspace that looks sources up in the whole repository around the path, and reads a
// GitRepository that names it from the working tree. If there is an error, the workspace is still usable.
func (w *Workspace) InRepositoryOf(ctx context.Context, path string) (*Workspace, error) {
	repository, err := history.Open(ctx, path)
	if err != nil {
		return w, err
	}
	return w.reading(history.Checkout{Repository: repository}, nil), nil
}

// reading returns the workspace of a checkout. Its index has the paths and the rest of their repository.
func (w *Workspace) reading(checkout history.Checkout, paths []string) *Workspace {
	other := *w
	other.checkout = checkout
	if checkout.Repository != nil {
		_, top := checkout.Root()
		paths = append(slices.Clip(paths), top)
	}
	other.index = sync.OnceValue(func() *project.Index {
		var roots []tree.Entry
		for _, path := range paths {
			roots = append(roots, checkout.Entry(path))
		}
		return project.Find(roots)
	})
	return &other
}

// workingTree returns the workspace of the files as they are now. The caller must close its checkout.
func (w *Workspace) workingTree(ctx context.Context, paths []string) (*Workspace, error) {
	if w.checkout.Repository == nil {
		return w.reading(history.Checkout{}, paths), nil
	}
	checkout, err := w.checkout.WorkingTree(ctx)
	return w.reading(checkout, paths), err
}

// mergeBase returns the workspace as it was where HEAD branched off a revision. The caller must close its checkout.
func (w *Workspace) mergeBase(ctx context.Context, revision string) (*Workspace, error) {
	commit, err := w.checkout.MergeBase(ctx, revision)
	if err != nil {
		return nil, err
	}
	checkout, err := w.checkout.AtCommit(ctx, commit)
	return w.reading(checkout, nil), err
}

// checkoutOf returns the directory and the label of this repository if a URL names it, and else "".
func (w *Workspace) checkoutOf(url string) (dir, label string) {
	if w.checkout.Repository == nil || !w.checkout.IsCalled(url) && !w.isBootstrappedFrom(url) {
		return "", ""
	}
	return w.checkout.Root()
}

// isBootstrappedFrom reports whether the repository calls itself by a URL: it has a flux-system Kustomization that
// applies its own file from there. That also holds in a fork, whose remotes are others.
func (w *Workspace) isBootstrappedFrom(url string) bool {
	index := w.index()
	return slices.ContainsFunc(index.Kustomizations, func(object *manifest.Object) bool {
		spec := object.Header().Get("spec")
		if object.Name != bootstrapName || !isBeneath(object.Start.File, filepath.Join(w.checkout.Top, spec.Get("path").Value(), bootstrapName)) {
			return false
		}
		own, _ := project.Nearest(index.Sources, sourceKeyOf(object), object.Start.File) // an ambiguous source proves nothing
		return own != nil && own.Start.File == object.Start.File && source.SameRepository(urlOf(own), url)
	})
}

// isThisRepository reports whether a source, which may be nil, is a GitRepository that names this repository.
func (w *Workspace) isThisRepository(object *manifest.Object) bool {
	if object == nil || object.Kind != sourcev1.GitRepositoryKind {
		return false
	}
	dir, _ := w.checkoutOf(urlOf(object))
	return dir != ""
}

func urlOf(source *manifest.Object) string { return source.Header().Get("spec", "url").Value() }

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

// hasNoFiles is true for a directory that a commit would not have. git mv leaves an empty one behind.
func (w *Workspace) hasNoFiles(dir string) bool {
	isEmpty := true
	_ = filepath.WalkDir(w.checkout.Path(dir), func(_ string, entry fs.DirEntry, err error) error { // a missing one has no files either
		if err == nil && !entry.IsDir() {
			isEmpty = false
			return fs.SkipAll
		}
		return err
	})
	return isEmpty
}

// given returns where a path of the command line is read. What a commit lacks, such as a download that Git ignores, is
// read from the working tree.
func (w *Workspace) given(path string) tree.Entry {
	if w.lacks(path) {
		return tree.Local(path)
	}
	return w.checkout.Entry(path)
}

// isBeneath reports whether a path is a directory's own, or one inside it.
func isBeneath(path, dir string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(history.RealPath(path)+separator, strings.TrimSuffix(history.RealPath(dir), separator)+separator)
}
