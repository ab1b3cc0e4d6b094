package tree

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// Walk returns the files beneath a directory, of any name, in lexical order. skip is called for each
// file and directory with its slash-separated path.
func (e Entry) Walk(skip func(name string, info fs.FileInfo) bool, usage *limit.Usage) ([]Unit, error) {
	info, err := e.Stat()
	if err != nil {
		return nil, err
	}
	w := walk{skip: skip, usage: usage}
	err = w.directory(e, "", []fs.FileInfo{info})
	return w.found, err
}

type walk struct {
	skip  func(string, fs.FileInfo) bool
	usage *limit.Usage
	found []Unit
}

func (w *walk) directory(dir Entry, within string, ancestors []fs.FileInfo) error {
	children, err := dir.countedChildren(w.usage)
	for i := 0; i < len(children) && err == nil; i++ {
		if e := dir.Child(children[i].Name()); children[i].IsDir() || !e.isOmitted() {
			err = w.entry(e, path.Join(within, children[i].Name()), children[i], ancestors)
		}
	}
	return err
}

func (w *walk) entry(e Entry, name string, listed fs.DirEntry, ancestors []fs.FileInfo) error {
	info, err := e.Stat()
	if err != nil {
		// A dangling symlink is not an error if it is skipped.
		if link, linkErr := listed.Info(); linkErr == nil && w.skip(name, link) {
			return nil
		}
		return err
	}
	switch {
	case w.skip(name, info):
	case isAmong(ancestors, info):
		return fmt.Errorf("%s: the link leads to a directory that it is in; remove it", e.Name)
	case info.IsDir():
		return w.directory(e, name, append(slices.Clip(ancestors), info))
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: this is not a file", e.Name)
	default:
		w.found = append(w.found, Unit{Path: name, Size: info.Size()})
	}
	return nil
}

func isAmong(ancestors []fs.FileInfo, info fs.FileInfo) bool {
	return info.IsDir() && slices.ContainsFunc(ancestors, func(above fs.FileInfo) bool { return os.SameFile(above, info) })
}

func (e Entry) countedChildren(usage *limit.Usage) ([]fs.DirEntry, error) {
	children, err := e.children()
	if err != nil {
		return nil, err
	}
	if err := usage.Files.Spend(int64(len(children))); err != nil {
		return nil, e.Failure(err)
	}
	return children, nil
}

// Manifests returns a file itself, or the YAML and JSON files beneath a local directory. Unlike List it skips
// symlinks that do not point to a file, since it is for searching a whole repository.
func (e Entry) Manifests() ([]Unit, error) {
	if info, err := e.Stat(); err != nil || !info.IsDir() {
		return e.List(Selection{}, limit.NewUsage())
	}
	var units []Unit
	err := fs.WalkDir(os.DirFS(e.path), ".", func(name string, listed fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return e.Child(name).Failure(err)
		case name != "." && strings.HasPrefix(listed.Name(), ".") && listed.IsDir():
			return fs.SkipDir
		case strings.HasPrefix(listed.Name(), ".") || !manifest.IsManifestName(name):
			return nil
		}
		if info, err := e.Child(name).Stat(); err == nil && info.Mode().IsRegular() {
			units = append(units, Unit{Path: name})
		}
		return nil
	})
	return units, err
}
