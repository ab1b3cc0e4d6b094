package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchset-dev/patchset/internal/input/tree"
)

// Checkout is the working tree, or a temporary copy of one state of it. Files have the working tree's names in both.
// The zero value is the disk outside any repository.
type Checkout struct {
	*Repository
	// MissingSubmodules are the paths, from the top, of the submodules whose files this clone lacks.
	MissingSubmodules []string
	// scratch holds the copy. It is empty for the working tree.
	scratch string
}

// WorkingTree returns the files as they are now. What a sparse checkout leaves out is added from the index, in a copy.
// The caller must call Close.
func (r *Repository) WorkingTree(ctx context.Context) (Checkout, error) {
	files, err := listIndex(ctx, r.git())
	if err != nil {
		return Checkout{}, err
	}
	missing, err := missingSubmodules(ctx, r.Top, "", files)
	if err != nil {
		return Checkout{}, err
	}
	absent := slices.DeleteFunc(files, func(f file) bool { return !f.skipped || exists(filepath.Join(r.Top, f.name)) })
	if len(absent) == 0 {
		return Checkout{Repository: r, MissingSubmodules: missing}, nil
	}
	checkout, err := r.copyOf(ctx, func(e *export) error {
		if err := e.copyWorkingTree(ctx); err != nil {
			return err
		}
		return e.write(ctx, "", e.gitDir, absent)
	})
	if err != nil {
		return checkout, fmt.Errorf("reading the files outside the sparse checkout: %w", err)
	}
	checkout.MissingSubmodules = append(checkout.MissingSubmodules, missing...)
	return checkout, nil
}

// AtCommit returns a copy of a commit, with its submodules. The caller must call Close.
func (r *Repository) AtCommit(ctx context.Context, commit string) (Checkout, error) {
	return r.copyOf(ctx, func(e *export) error { return e.commit(ctx, "", e.gitDir, commit) })
}

func (r *Repository) copyOf(ctx context.Context, fill func(*export) error) (Checkout, error) {
	gitDir, err := r.git().line(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return Checkout{}, err
	}
	scratch, err := os.MkdirTemp("", "patchset-checkout-")
	if err != nil {
		return Checkout{}, err
	}
	checkout := Checkout{Repository: r, scratch: RealPath(scratch)}
	e := &export{Repository: r, gitDir: gitDir, dir: checkout.dir(), index: filepath.Join(checkout.scratch, "index")}
	if err := fill(e); err != nil {
		return Checkout{}, errors.Join(err, os.RemoveAll(scratch))
	}
	checkout.MissingSubmodules = e.missing
	return checkout, nil
}

// Close removes the copy, if there is one.
func (c Checkout) Close() {
	if c.scratch != "" {
		_ = os.RemoveAll(c.scratch) // the result does not depend on it
	}
}

func (c Checkout) dir() string {
	if c.scratch == "" {
		return c.Top
	}
	return filepath.Join(c.scratch, "files")
}

// Path returns where a path of the working tree is found. One outside the repository is the same in both.
func (c Checkout) Path(name string) string {
	if c.scratch == "" {
		return name
	}
	if relative, isInside := c.Within(name); isInside {
		return filepath.Join(c.dir(), relative)
	}
	return name
}

// Entry returns the entry at a path of the working tree.
func (c Checkout) Entry(name string) tree.Entry {
	entry := tree.Local(c.Path(name))
	entry.Name = tree.Local(name).Name
	return entry
}

// Root returns the directory that has the repository's files, and its name in messages.
func (c Checkout) Root() (dir, label string) {
	label, _ = filepath.Rel(RealPath("."), c.Top) // it fails on another volume
	return c.dir(), cmp.Or(label, c.Top)
}
