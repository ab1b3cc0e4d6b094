// Package tree lists and reads files, and keeps every path inside the source that it belongs to.
package tree

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// tree is the directory of a source.
type tree struct {
	// id is the directory itself, unless the tree is fetched on demand.
	id       string
	onDemand bool
	dir      func() (string, error)
	// omitted matches the files that Flux would leave out of the artifact. It is nil unless AsFluxWould set it.
	omitted gitignore.Matcher
	ignore  string
	// checkout is nil unless AsCheckedOut set it.
	checkout *Checkout
}

// Open returns the root of a source. The label starts the names of its files.
func Open(dir, label string) (Entry, error) {
	root, err := realPath(dir)
	if err != nil {
		return Entry{}, Local(dir).Failure(err)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return Entry{}, fmt.Errorf("%s: a source must be a directory", dir)
	}
	return rootOf(&tree{id: root, dir: func() (string, error) { return root, nil }}, label), nil
}

// OnDemand returns the root of a source that is fetched on the first read. The id identifies its
// content, which must not contain symlinks.
func OnDemand(id, label string, fetch func() (dir string, err error)) Entry {
	return rootOf(&tree{id: id, onDemand: true, dir: sync.OnceValues(fetch)}, label)
}

func rootOf(t *tree, label string) Entry {
	return Entry{Name: path.Clean(filepath.ToSlash(label)), path: ".", tree: t}
}

// AsFluxWould returns an entry of a source without the files that Flux leaves out of an artifact:
// those of .sourceignore files and of the source's ignore field, or else its defaults.
func (e Entry) AsFluxWould(ignore string) (Entry, error) {
	dir, err := e.tree.dir()
	if err != nil {
		return Entry{}, err
	}
	patterns, err := sourceignore.LoadIgnorePatterns(dir, nil)
	if err != nil {
		return Entry{}, e.Failure(err)
	}
	if patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(ignore), nil)...); len(patterns) == 0 {
		patterns = sourceignore.DefaultPatterns(nil)
	}
	filtered := *e.tree
	filtered.omitted, filtered.ignore = sourceignore.NewMatcher(append(sourceignore.VCSPatterns(nil), patterns...)), ignore
	e.tree = &filtered
	return e, nil
}

// Address is an entry in a form that can be sent to a child process.
type Address struct {
	Name, Path string
	// Root is empty for a local entry.
	Root string
	// AsFlux is true if AsFluxWould applies, with Ignore as its argument.
	AsFlux   bool
	Ignore   string
	Checkout *Checkout
}

// Address returns the entry's address, fetching its source if need be.
func (e Entry) Address() (Address, error) {
	if e.tree == nil {
		return Address{Name: e.Name, Path: e.path}, nil
	}
	root, err := e.tree.dir()
	return Address{Name: e.Name, Path: e.path, Root: root, AsFlux: e.tree.omitted != nil, Ignore: e.tree.ignore, Checkout: e.tree.checkout}, err
}

// Entry returns the entry at the address.
func (a Address) Entry() (entry Entry, err error) {
	if a.Root != "" {
		entry, err = Open(a.Root, ".")
	}
	if a.AsFlux && err == nil {
		entry, err = entry.AsFluxWould(a.Ignore)
	}
	if entry.tree != nil {
		entry.tree.checkout = a.Checkout
	}
	entry.Name, entry.path = a.Name, a.Path
	return entry, err
}
