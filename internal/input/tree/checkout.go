package tree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/config"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// ErrNotCheckedOut is in the chain of the error about a link or a submodule that Flux would not have.
var ErrNotCheckedOut = errors.New("it is not in Flux's artifact")

// Checkout is what Flux leaves out of a working tree, beside its links.
type Checkout struct {
	// Sparse, unless it is empty, has the prefixes of the only files that there are.
	Sparse []string
	// Submodules are the paths of those that it does not check out.
	Submodules []string
}

// AsCheckedOut returns the root of a working tree as Flux checks it out for the spec of a GitRepository.
func (e Entry) AsCheckedOut(spec *node.Node) Entry {
	if e.tree == nil {
		return e
	}
	e.tree = new(*e.tree)
	e.tree.checkout = &Checkout{Sparse: spec.Get("sparseCheckout").Strings()}
	if !spec.Get("recurseSubmodules").IsTrue() {
		e.tree.checkout.Submodules = submodulesOf(e.tree.id)
	}
	return e
}

func submodulesOf(dir string) (paths []string) {
	text, _ := os.ReadFile(filepath.Join(dir, ".gitmodules")) // most repositories have none
	modules := config.NewModules()
	_ = modules.Unmarshal(text) // Git itself would refuse it
	for _, each := range modules.Submodules {
		paths = append(paths, each.Path)
	}
	slices.Sort(paths)
	return paths
}

func (e Entry) checkout() *Checkout {
	if e.tree == nil {
		return nil
	}
	return e.tree.checkout
}

// notCheckedOut returns an error if the entry is behind a link or in a submodule that Flux leaves out.
func (e Entry) notCheckedOut() error {
	if e.checkout() == nil {
		return nil
	}
	for _, submodule := range e.checkout().Submodules {
		if strings.HasPrefix(filepath.ToSlash(e.path)+"/", submodule+"/") {
			return fmt.Errorf("%s is a submodule, so %w; set recurseSubmodules: true in the GitRepository", submodule, ErrNotCheckedOut)
		}
	}
	if e.Identity() != filepath.Join(e.tree.id, e.path) {
		return fmt.Errorf("it is behind a link, so %w; name what the link points to, or put a copy in its place", ErrNotCheckedOut)
	}
	return nil
}

// leavesOut reports whether Flux leaves an entry of a directory out.
func (c *Checkout) leavesOut(dir string, child os.DirEntry) bool {
	return c != nil && (child.Type() == os.ModeSymlink || slices.Contains(c.Submodules, filepath.ToSlash(filepath.Join(dir, child.Name()))))
}

// InSparseCheckout reports whether a GitRepository's sparseCheckout, which may be empty, keeps a file. As in Flux, deploy
// also keeps deploy-extra.
func InSparseCheckout(name string, sparse []string) bool {
	return len(sparse) == 0 || slices.ContainsFunc(sparse, func(prefix string) bool { return strings.HasPrefix(name, strings.TrimPrefix(prefix, "./")) })
}
