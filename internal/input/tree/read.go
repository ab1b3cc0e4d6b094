package tree

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// access runs a file operation on an entry. Every read goes through it, so that os.Root confines it to the source.
func access[T any](e Entry, local func(string) (T, error), confined func(*os.Root, string) (T, error)) (result T, err error) {
	if e.tree == nil {
		if result, err = local(e.path); err != nil {
			return result, e.Failure(err)
		}
		return result, nil
	}
	dir, err := e.tree.dir()
	if err != nil {
		return result, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return result, e.Failure(err)
	}
	defer root.Close()
	if result, err = confined(root, e.path); err == nil {
		return result, nil
	}
	// os.Root also refuses an absolute symlink that points into the source, and its error does not say why.
	if target, _, resolveErr := e.Resolved(); resolveErr == nil {
		if !target.IsInside() {
			return result, fmt.Errorf("%s: a link there %w; put a copy in its place", e.Name, ErrOutside)
		}
		result, err = confined(root, target.path)
	}
	if err != nil {
		return result, e.Failure(err)
	}
	return result, nil
}

func (e Entry) open() (*os.File, error) { return access(e, os.Open, (*os.Root).Open) }

func (e Entry) isOmitted() bool {
	if e.tree == nil || e.tree.omitted == nil {
		return false
	}
	name := filepath.ToSlash(e.path)
	return e.tree.omitted.Match(strings.Split(name, "/"), false) || e.checkout() != nil && !InSparseCheckout(name, e.checkout().Sparse)
}

// Stat describes the entry, following links.
func (e Entry) Stat() (fs.FileInfo, error) {
	if err := e.notCheckedOut(); err != nil {
		return nil, e.Failure(err)
	}
	info, err := access(e, os.Stat, (*os.Root).Stat)
	if err == nil && !info.IsDir() && e.isOmitted() {
		return nil, fmt.Errorf("%s: %w, since .sourceignore or the source's ignore or sparseCheckout leaves it out", e.Name, fs.ErrNotExist)
	}
	return info, err
}

// children returns the entries of a directory, in lexical order.
func (e Entry) children() ([]fs.DirEntry, error) {
	dir, err := e.open()
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	children, err := dir.ReadDir(0)
	if err != nil {
		return nil, e.Failure(err)
	}
	children = slices.DeleteFunc(children, func(child fs.DirEntry) bool { return e.checkout().leavesOut(e.path, child) })
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, nil
}

// withDirectoryHint adds a hint to a not-found error that lists the nearest existing directory.
func (e Entry) withDirectoryHint(err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for ; e.Parent().IsInside() && !slices.Contains([]string{".", "..", "/"}, path.Base(e.Name)); e = e.Parent() {
		children, listErr := e.Parent().children()
		var names []string
		for _, child := range children {
			if !strings.HasPrefix(child.Name(), ".") && (child.IsDir() || !e.Parent().Child(child.Name()).isOmitted()) {
				names = append(names, child.Name())
			}
		}
		if listErr == nil {
			return diag.Errorf(diag.Position{}, "%w", err).
				WithHint("the directory %s has: %s", e.Parent().Name, cmp.Or(diag.Join(diag.ByNearness(path.Base(e.Name), names)), "nothing"))
		}
	}
	return err
}

// Read returns the content of a file.
func (e Entry) Read(usage *limit.Usage) (manifest.File, error) {
	info, err := e.Stat()
	if err != nil {
		return manifest.File{}, e.withDirectoryHint(err)
	}
	if info.IsDir() || e.tree != nil && !info.Mode().IsRegular() {
		return manifest.File{}, fmt.Errorf("%s: this is not a file; name the file itself", e.Name)
	}
	file, err := e.open()
	if err != nil {
		return manifest.File{}, err
	}
	defer file.Close()
	return ReadAll(file, e.Name, info.Size(), usage)
}

// ReadAll reads a stream, of the expected size if that is known, within the limit on input.
func ReadAll(reader io.Reader, name string, expected int64, usage *limit.Usage) (manifest.File, error) {
	var data strings.Builder
	err := usage.Input.Spend(expected)
	if err == nil {
		data.Grow(int(expected))
		var size int64
		if size, err = io.Copy(&data, io.LimitReader(reader, expected+usage.Input.Left()+1)); err == nil {
			err = usage.Input.Spend(size - expected)
		}
	}
	if err != nil {
		return manifest.File{}, Entry{Name: name}.Failure(err)
	}
	return manifest.File{Name: name, Data: data.String()}, nil
}
