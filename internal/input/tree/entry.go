package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
)

// ErrOutside is in the chain of every error about a path or link that leaves its source.
var ErrOutside = errors.New("leaves its source")

// Entry is a file or directory, which need not exist.
type Entry struct {
	// Name is the path that messages show.
	Name string
	// path is relative to the tree, which is nil for a local entry.
	path string
	tree *tree
}

// Local returns a path on the user's machine. It belongs to no source, so paths from it are not confined.
func Local(name string) Entry {
	return Entry{Name: filepath.ToSlash(filepath.Clean(name)), path: name}
}

// Join resolves a slash-separated path of a PatchSet against a directory.
func (e Entry) Join(relative string) (Entry, error) {
	native := filepath.FromSlash(relative)
	if filepath.IsAbs(native) && e.tree == nil {
		return Local(native), nil
	}
	joined := e.Child(native)
	if filepath.IsAbs(native) || !joined.IsInside() {
		return Entry{}, fmt.Errorf("the path %s %w; write it relative, and keep it inside", relative, ErrOutside)
	}
	return joined, nil
}

// Parent returns the directory of a file.
func (e Entry) Parent() Entry { return e.Child("..") }

// Child is Join without the check: an entry outside its source fails when it is read.
func (e Entry) Child(name string) Entry {
	return Entry{Name: path.Join(e.Name, filepath.ToSlash(name)), path: filepath.Join(e.path, name), tree: e.tree}
}

// IsInside reports whether the path, as it is written, stays in its source.
func (e Entry) IsInside() bool { return e.tree == nil || filepath.IsLocal(e.path) }

// Identity returns a canonical path, which is equal for two entries that are the same file. It starts with
// the identity of each parent directory.
func (e Entry) Identity() string {
	name := e.path
	if e.tree != nil {
		name = filepath.Join(e.tree.id, e.path)
		if e.tree.onDemand {
			return e.tree.id + filepath.Join(string(filepath.Separator), "root", e.path)
		}
	}
	if resolved, err := realPath(name); err == nil {
		return resolved
	}
	return name
}

// source identifies the entry's source. It is empty for a local entry.
func (e Entry) source() string {
	switch {
	case e.tree == nil:
		return ""
	case e.tree.omitted == nil:
		return strconv.Quote(e.tree.id)
	}
	return fmt.Sprintf("%q%q%q", e.tree.id, e.tree.ignore, e.tree.checkout)
}

// CacheKey is the same for two entries that give the same content under the same name.
func (e Entry) CacheKey() string { return e.source() + strconv.Quote(e.path) + strconv.Quote(e.Name) }

// Resolved returns the entry with its links followed, and its absolute path.
func (e Entry) Resolved() (Entry, string, error) {
	address, err := e.Address()
	if err != nil {
		return e, "", err
	}
	if err := e.notCheckedOut(); err != nil {
		return e, "", err
	}
	absolute, err := realPath(filepath.Join(address.Root, e.path))
	e.path = absolute
	if err == nil && e.tree != nil {
		e.path, err = filepath.Rel(address.Root, absolute)
	}
	return e, absolute, err
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// Failure prefixes an error with the entry's name, and drops the path of the directory that it was unpacked in.
func (e Entry) Failure(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%s: %w", e.Name, err)
}
