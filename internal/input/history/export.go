package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"index/suffixarray"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// largeFile is more than a ConfigMap holds. A larger file can only be manifests, part of a chart, or named by a kustomization.
const largeFile = 1 << 20

// export writes the files that a render may read into a directory.
type export struct {
	*Repository
	gitDir, dir string
	// index is a temporary index file, so that the repository's own stays as it is.
	index   string
	missing []string
}

// git returns the command for the repository or submodule whose files go to the directory prefix.
func (e *export) git(prefix, gitDir string) (git, error) {
	dir := filepath.Join(e.dir, prefix)
	return git{dir: dir, env: []string{"GIT_DIR=" + gitDir, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + e.index}}, os.MkdirAll(dir, 0o700)
}

func (e *export) commit(ctx context.Context, prefix, gitDir, commit string) error {
	g, err := e.git(prefix, gitDir)
	if err != nil {
		return err
	}
	files, err := listCommit(ctx, g, commit)
	if err != nil {
		return err
	}
	return e.write(ctx, prefix, gitDir, files)
}

// write leaves out a file that is large or outside the sparse checkout, unless a render may read it.
func (e *export) write(ctx context.Context, prefix, gitDir string, files []file) error {
	g, err := e.git(prefix, gitDir)
	if err != nil {
		return err
	}
	needed, doubtful, submodules, err := e.sort(ctx, prefix, files)
	if err == nil {
		err = e.checkOut(ctx, g, needed)
	}
	if err == nil && len(doubtful) > 0 {
		err = e.checkOut(ctx, g, e.named(doubtful))
	}
	for i := 0; i < len(submodules) && err == nil; i++ {
		err = e.submodule(ctx, path.Join(prefix, submodules[i].name), filepath.Join(gitDir, "modules", submodules[i].name), submodules[i].id)
	}
	return err
}

func (e *export) sort(ctx context.Context, prefix string, files []file) (needed, doubtful, submodules []file, err error) {
	current, err := listIndex(ctx, e.Repository.git())
	charts, skipped := map[string]bool{}, map[string]bool{}
	for _, f := range current {
		skipped[f.name] = f.skipped
	}
	for _, f := range files {
		if path.Base(f.name) == "Chart.yaml" {
			charts[path.Dir(f.name)] = true
		}
	}
	for _, f := range files {
		name := path.Join(prefix, f.name)
		info, statErr := os.Lstat(filepath.Join(e.Top, name))
		f.skipped = statErr != nil && skipped[name]
		isCheap := !f.skipped && (statErr != nil || info.Size() <= largeFile)
		switch {
		case f.isSubmodule():
			submodules = append(submodules, f)
		case isCheap || f.isLink() || isInput(f.name) || isBeneathAny(f.name, charts):
			needed = append(needed, f)
		default:
			doubtful = append(doubtful, f)
		}
	}
	return needed, doubtful, submodules, err
}

// isInput reports whether a file's name says that it may be read without being named.
func isInput(name string) bool {
	base := path.Base(name)
	return manifest.IsManifestName(name) || tree.IsKustomizationName(base) || base == ".sourceignore" || base == ".gitattributes" || path.Ext(name) == ".tgz"
}

func isBeneathAny(name string, dirs map[string]bool) bool {
	return name != "." && (dirs[path.Dir(name)] || isBeneathAny(path.Dir(name), dirs))
}

// named returns the files that a kustomization or PatchSet in the copy mentions. A ConfigMap may be made of a whole
// directory, so for a file of unknown size its directory's name counts too.
func (e *export) named(files []file) []file {
	var text []byte
	_ = filepath.WalkDir(e.dir, func(name string, listed fs.DirEntry, err error) error { // a render reports what cannot be read
		if err != nil || !listed.Type().IsRegular() || !isInput(name) {
			return nil
		}
		if info, err := listed.Info(); err == nil && info.Size() <= largeFile {
			content, _ := os.ReadFile(name)
			if tree.IsKustomizationName(listed.Name()) || strings.Contains(string(content), v1alpha1.Group+"/") {
				text = append(text, content...)
			}
		}
		return nil
	})
	index := suffixarray.New(text)
	isMentioned := func(name string) bool { return len(index.Lookup([]byte(path.Base(name)), 1)) > 0 }
	return slices.DeleteFunc(files, func(f file) bool { return !isMentioned(f.name) && (!f.skipped || !isMentioned(path.Dir(f.name))) })
}

// checkOut has Git write the files, so that they pass through the same filters as those of the working tree.
func (e *export) checkOut(ctx context.Context, g git, files []file) error {
	var entries strings.Builder
	for _, f := range files {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", f.mode, f.id, f.name)
	}
	defer os.Remove(e.index)
	run := func(input string, args ...string) error {
		_, err := g.run(ctx, input, append([]string{
			"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false",
			"-c", "core.hooksPath=" + os.DevNull, "-c", "core.bigFileThreshold=1m",
		}, args...)...)
		return err
	}
	if err := run(entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	if e.isPartial {
		// A diff fetches the blobs that a partial clone lacks in one request, where checkout-index makes one for each.
		if empty, err := g.line(ctx, "hash-object", "-t", "tree", "--stdin"); err == nil {
			_ = run("", "diff", "--cached", "--shortstat", empty) // checkout-index reports what is still missing
		}
	}
	return run("", "checkout-index", "--all", "--force")
}

// submodule takes the commit from the submodule's checkout, or else from what Git has kept of an earlier one.
func (e *export) submodule(ctx context.Context, name, gitDir, commit string) error {
	if exists(filepath.Join(e.Top, name, ".git")) {
		own, _ := git{dir: filepath.Join(e.Top, name)}.line(ctx, "rev-parse", "--absolute-git-dir") // then it is missing
		gitDir = cmp.Or(own, gitDir)
	}
	g, err := e.git(name, gitDir)
	if err != nil {
		return err
	}
	if _, err := g.line(ctx, "cat-file", "-e", commit+"^{tree}"); err != nil {
		e.missing = append(e.missing, name)
		return context.Cause(ctx)
	}
	return e.commit(ctx, name, gitDir, commit)
}

func (e *export) copyWorkingTree(ctx context.Context) error {
	return filepath.WalkDir(e.Top, func(name string, listed fs.DirEntry, err error) error {
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		target := filepath.Join(e.dir, strings.TrimPrefix(name, e.Top))
		switch {
		case listed.IsDir() && (listed.Name() == ".git" || name == filepath.Dir(e.dir)):
			return fs.SkipDir
		case listed.IsDir():
			return os.MkdirAll(target, 0o700)
		case listed.Type() == fs.ModeSymlink:
			link, err := os.Readlink(name)
			return errors.Join(err, os.Symlink(link, target))
		case listed.Type().IsRegular() && listed.Name() != ".git":
			return copyFile(name, target)
		}
		return nil
	})
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
