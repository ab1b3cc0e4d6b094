package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/config"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// Azure DevOps and CodeCommit refuse a client without multi_ack. go-git supports that well enough for a
// fetch into an empty repository, which is the only kind here, but can be told so only for the whole process.
func init() { transport.UnsupportedCapabilities = []capability.Capability{capability.ThinPack} }

// gitRemote talks to one repository.
type gitRemote struct {
	url         string
	sparse      []string
	credentials *gitCredentials
}

func newGitRemote(spec sourcev1.GitRepositorySpec) (*gitRemote, error) {
	parsed, err := url.Parse(spec.URL)
	if err != nil || !slices.Contains([]string{"http", "https", "ssh"}, parsed.Scheme) {
		return nil, errors.New("a GitRepository's url starts with https://, http:// or ssh://, as in ssh://git@host/org/repo")
	}
	if spec.RecurseSubmodules || len(spec.Include) > 0 {
		return nil, errors.New("recurseSubmodules and include are fetched only by Flux; pass a checkout with --source NAME=DIR")
	}
	return &gitRemote{url: spec.URL, sparse: spec.SparseCheckout, credentials: &gitCredentials{url: parsed}}, nil
}

func (r *gitRemote) config() *config.RemoteConfig {
	return &config.RemoteConfig{Name: git.DefaultRemoteName, URLs: []string{r.url}}
}

// list returns the repository's refs, and finds out on the way whether it wants credentials.
func (r *gitRemote) list(ctx context.Context) ([]*plumbing.Reference, error) {
	remote := git.NewRemote(memory.NewStorage(), r.config())
	for {
		refs, err := remote.ListContext(ctx, &git.ListOptions{Auth: r.credentials.method()})
		if err == nil || !r.credentials.lookUp(ctx, err) {
			return refs, err
		}
	}
}

// export writes the files of a commit into a directory, and returns its revision.
func (r *gitRemote) export(ctx context.Context, target gitTarget, dir string) (revision string, err error) {
	err = r.withCommit(ctx, target, dir, func(commit *object.Commit) error {
		revision = strings.TrimPrefix(plumbing.ReferenceName(target.name).Short()+"@sha1:"+commit.Hash.String(), "@")
		return r.writeFiles(commit, dir)
	})
	for _, sparse := range r.sparse {
		if _, missing := os.Lstat(filepath.Join(dir, filepath.Clean("/"+sparse))); err == nil && missing != nil {
			err = fmt.Errorf("it has no directory %s, which sparseCheckout names", sparse)
		}
	}
	return revision, err
}

// withCommit fetches a commit into a temporary repository next to dir, and calls use with it.
func (r *gitRemote) withCommit(ctx context.Context, target gitTarget, dir string, use func(*object.Commit) error) error {
	objects := dir + ".git"
	defer os.RemoveAll(objects)
	storage := boundedStorage{filesystem.NewStorage(osfs.New(objects), cache.NewObjectLRUDefault()), limit.NewUsage()}
	defer storage.Close()
	repository, err := git.Init(storage, nil)
	if err != nil {
		return err
	}
	wanted, err := r.fetch(ctx, git.NewRemote(storage, r.config()), target)
	if err != nil {
		return err
	}
	if got, err := storage.Reference(plumbing.ReferenceName(wanted)); err == nil && got.Hash().String() != target.commit {
		return errMoved
	}
	hash, err := repository.ResolveRevision(plumbing.Revision(wanted))
	if err != nil {
		return fmt.Errorf("it has no commit %s", target.commit)
	}
	commit, err := repository.CommitObject(*hash)
	if err != nil {
		return err
	}
	return use(commit)
}

// fetch does a shallow fetch. It falls back to a full one if the server will not serve a commit by its hash.
func (r *gitRemote) fetch(ctx context.Context, remote *git.Remote, target gitTarget) (revision string, err error) {
	const local = "refs/heads/fetched"
	options := &git.FetchOptions{Auth: r.credentials.method(), Tags: git.NoTags, Depth: 1}
	if target.name != "" {
		options.RefSpecs = []config.RefSpec{config.RefSpec("+" + target.name + ":" + local)}
		return local, remote.FetchContext(ctx, options)
	}
	if plumbing.IsHash(target.commit) {
		options.RefSpecs = []config.RefSpec{config.RefSpec("+" + target.commit + ":" + local)}
		if err := remote.FetchContext(ctx, options); err == nil || errors.Is(err, limit.ErrExceeded) {
			return local, err
		}
	}
	options.Depth, options.RefSpecs = 0, []config.RefSpec{"+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*"}
	return target.commit, remote.FetchContext(ctx, options)
}

func (r *gitRemote) writeFiles(commit *object.Commit, dir string) error {
	files, err := commit.Files()
	if err != nil {
		return err
	}
	usage := limit.NewUsage()
	return files.ForEach(func(file *object.File) error {
		if err := usage.Files.Spend(1); err != nil || file.Mode == filemode.Symlink || !tree.InSparseCheckout(file.Name, r.sparse) {
			return err // Flux leaves links out
		}
		if err := usage.Input.Spend(file.Size); err != nil {
			return fmt.Errorf("with %s, %w", file.Name, err)
		}
		if !filepath.IsLocal(file.Name) {
			return fmt.Errorf("the path %s leaves the repository", file.Name)
		}
		content, err := file.Contents()
		name := filepath.Join(dir, file.Name)
		return errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600))
	})
}

// boundedStorage applies the input size limit to the packfile that a server sends.
type boundedStorage struct {
	*filesystem.Storage
	usage *limit.Usage
}

func (s boundedStorage) PackfileWriter() (io.WriteCloser, error) {
	writer, err := s.Storage.PackfileWriter()
	return boundedWriter{writer, &s.usage.Input}, err
}

type boundedWriter struct {
	io.WriteCloser
	budget *limit.Budget
}

func (w boundedWriter) Write(data []byte) (int, error) {
	if err := w.budget.Spend(int64(len(data))); err != nil {
		return 0, err
	}
	return w.WriteCloser.Write(data)
}
