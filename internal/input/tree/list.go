package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// ErrNoSuchPath is wrapped by List's error if the listed path itself is missing, rather than a file inside it.
var ErrNoSuchPath = errors.New("no such path")

type noSuchPath struct{ error }

func (n noSuchPath) Is(target error) bool { return target == ErrNoSuchPath || target == fs.ErrNotExist }

// Selection says what to list of a directory: its YAML and JSON files, at any depth.
type Selection struct {
	// Ignore is in .sourceignore syntax, relative to the directory.
	Ignore string
	// Kustomizations lists a directory with a kustomization as one unit, instead of its files.
	Kustomizations bool
	// Flat lists files of any name instead, and subdirectories without going into them.
	Flat bool
}

// Unit is a file, or a directory for kustomize to build. It holds no absolute path, so it can be
// cached across downloads of a source.
type Unit struct {
	// Path is relative to the listed entry, and empty for that entry itself.
	Path string
	Size int64
	// Kustomization is the name of a directory's kustomization file, and empty for a file.
	Kustomization string
	// IsDirectory is true for a subdirectory in a flat listing.
	IsDirectory bool
}

// IsKustomizationName reports whether kustomize looks for a file of this name.
func IsKustomizationName(name string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, name)
}

// At returns the entry of a unit that e lists.
func (e Entry) At(unit Unit) Entry {
	if unit.Path == "" {
		return e
	}
	return e.Child(unit.Path)
}

// List returns the entry itself if it is a file, else the selected units beneath it in lexical order.
func (e Entry) List(selection Selection, usage *limit.Usage) ([]Unit, error) {
	info, err := e.Stat()
	if err != nil {
		if errors.Is(err, fs.ErrNotExist) {
			err = noSuchPath{err}
		}
		return nil, e.withDirectoryHint(err)
	}
	if selection.Kustomizations && !info.IsDir() && IsKustomizationName(path.Base(e.Name)) {
		return []Unit{{Path: "..", Kustomization: path.Base(e.Name)}}, nil
	}
	if !info.IsDir() {
		return []Unit{{Size: info.Size()}}, nil
	}
	l := listing{Selection: selection, usage: usage}
	l.ignored = sourceignore.NewMatcher(sourceignore.ReadPatterns(strings.NewReader(selection.Ignore), nil))
	if err := l.directory(e, nil, []fs.FileInfo{info}); err != nil {
		return nil, err
	}
	return l.found, nil
}

type listing struct {
	Selection
	usage   *limit.Usage
	ignored gitignore.Matcher
	found   []Unit
}

// directory lists dir. names is its path from the listed entry, and ancestors are the directories on that
// path, by which a symlink loop is detected.
func (l *listing) directory(dir Entry, names []string, ancestors []fs.FileInfo) error {
	children, err := dir.countedChildren(l.usage)
	if err != nil {
		return err
	}
	children = slices.DeleteFunc(children, func(child fs.DirEntry) bool {
		// Only files are matched, as in Flux, so that a later ! pattern can include one again.
		leftOut := l.ignored.Match(append(slices.Clip(names), child.Name()), false) || dir.Child(child.Name()).isOmitted()
		return strings.HasPrefix(child.Name(), ".") || leftOut && !child.IsDir()
	})
	if i := slices.IndexFunc(children, func(child fs.DirEntry) bool { return IsKustomizationName(child.Name()) }); l.Kustomizations && i >= 0 {
		l.found = append(l.found, Unit{Path: filepath.Join(names...), Kustomization: children[i].Name()})
		return nil
	}
	for _, child := range children {
		if err := l.entry(dir.Child(child.Name()), append(slices.Clip(names), child.Name()), ancestors); err != nil {
			return err
		}
	}
	return nil
}

func (l *listing) entry(e Entry, names []string, ancestors []fs.FileInfo) error {
	info, err := e.Stat()
	switch {
	case !l.Flat && !manifest.IsManifestName(e.Name) && !isDirectory(e, info, err):
	case err != nil:
		return err
	case info.IsDir() && l.Flat:
		if !l.ignored.Match(names, true) {
			l.found = append(l.found, Unit{Path: filepath.Join(names...), IsDirectory: true})
		}
	case isAmong(ancestors, info):
		return fmt.Errorf("%s: the link leads to a directory that it is in; remove it, or leave it out with ignore", e.Name)
	case info.IsDir():
		return l.directory(e, names, append(slices.Clip(ancestors), info))
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: this is not a file", e.Name)
	default:
		l.found = append(l.found, Unit{Path: filepath.Join(names...), Size: info.Size()})
	}
	return nil
}

// isDirectory also follows a symlink that leaves the source. Such a link is an error if it points to a
// directory, but not if it points to a file that would be skipped anyway.
func isDirectory(e Entry, info fs.FileInfo, statErr error) bool {
	if errors.Is(statErr, ErrOutside) {
		info, statErr = os.Stat(e.Identity())
	}
	return statErr == nil && info.IsDir()
}
