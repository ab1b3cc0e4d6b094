package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
)

var commitID = regexp.MustCompile(`^[0-9a-f]{7,40}$`)

// gitRef is the field of a GitRepository's ref that takes precedence.
type gitRef struct {
	commit, semver string
	// names are the full ref names to try, in order.
	names []string
}

// effectiveRef follows Flux's precedence: commit, name, tag, semver, branch.
func effectiveRef(ref *sourcev1.GitRepositoryRef, override string) gitRef {
	ref = cmp.Or(ref, &sourcev1.GitRepositoryRef{})
	switch {
	case override != "":
		found := gitRef{names: []string{"refs/tags/" + override, "refs/heads/" + override, override}}
		if commitID.MatchString(override) {
			found.commit = override
		}
		return found
	case ref.Commit != "":
		return gitRef{commit: ref.Commit}
	case ref.Name != "":
		return gitRef{names: []string{strings.TrimSuffix(ref.Name, "^{}")}}
	case ref.Tag != "":
		return gitRef{names: []string{"refs/tags/" + ref.Tag}}
	case ref.SemVer != "":
		return gitRef{semver: ref.SemVer}
	}
	return gitRef{names: []string{"refs/heads/" + cmp.Or(ref.Branch, "master")}}
}

// pin returns the commit or the tag that the ref names, or "" for a branch or a range.
func (r gitRef) pin() string {
	if len(r.names) == 1 && strings.HasPrefix(r.names[0], "refs/tags/") {
		return r.names[0]
	}
	if len(r.names) == 0 {
		return r.commit
	}
	return ""
}

// GitIsPinned reports whether a ref is a commit or a tag.
func GitIsPinned(ref *sourcev1.GitRepositoryRef) bool { return effectiveRef(ref, "").pin() != "" }

// Git fetches one commit of a repository. The override, if given, is a branch, tag or commit to take
// instead of the spec's ref.
func (f *Fetcher) Git(ctx context.Context, spec sourcev1.GitRepositorySpec, override string) (Content, error) {
	remote, err := newGitRemote(spec)
	if err != nil {
		return Content{}, err
	}
	content, err := f.git(ctx, remote, effectiveRef(spec.Reference, override))
	if err != nil {
		return Content{}, fmt.Errorf("fetching %s: %w", download.Redact(spec.URL), remote.credentials.explain(err))
	}
	if content.Unconfirmed != nil {
		content.Unconfirmed = remote.credentials.explain(content.Unconfirmed)
	}
	return content, nil
}

// errMoved means that the ref was updated between listing and fetching it.
var errMoved = errors.New("the ref keeps moving while it is fetched; try again")

func (f *Fetcher) git(ctx context.Context, remote *gitRemote, ref gitRef) (content Content, err error) {
	const tries = 3
	for range tries {
		if content, err = f.gitOnce(ctx, remote, ref); !errors.Is(err, errMoved) {
			break
		}
	}
	return content, err
}

func (f *Fetcher) gitOnce(ctx context.Context, remote *gitRemote, ref gitRef) (Content, error) {
	key := func(version string) []string { return append([]string{"git", remote.url, version}, remote.sparse...) }
	var found []gitTarget
	lookUp := func(ctx context.Context) (err error) {
		found, err = remote.resolve(ctx, ref)
		return err
	}
	export := func(target gitTarget, dir string) (string, error) {
		f.reportProgress(remote.url, cmp.Or(target.name, target.commit))
		return remote.export(ctx, target, dir)
	}
	get := func() (Content, error) {
		target, err := f.newest(ctx, remote, found)
		if err != nil {
			return Content{}, err
		}
		return f.cached(key(target.name+"@"+target.commit), func(dir string) (string, error) { return export(target, dir) })
	}
	switch pin := ref.pin(); {
	case pin != "" && pin == ref.commit:
		return f.cached(key(pin), func(dir string) (string, error) {
			if err := lookUp(ctx); err != nil {
				return "", err
			}
			return export(found[0], dir)
		})
	case pin != "":
		return f.tagged(ctx, append(key(pin), "tag"), lookUp, get)
	}
	if err := lookUp(ctx); err != nil {
		return Content{}, err
	}
	return get()
}

// newest picks among tags whose versions differ only in build metadata, as Flux does: by their commits' times.
func (f *Fetcher) newest(ctx context.Context, remote *gitRemote, targets []gitTarget) (newest gitTarget, err error) {
	if len(targets) == 1 {
		return targets[0], nil
	}
	var latest string
	for _, target := range targets {
		when, err := f.cached([]string{"time", remote.url, target.commit}, func(dir string) (when string, err error) {
			err = remote.withCommit(ctx, target, dir, func(commit *object.Commit) error {
				when = commit.Committer.When.UTC().Format(time.RFC3339)
				return nil
			})
			return when, err
		})
		if err != nil {
			return newest, err
		}
		if when.Revision >= latest {
			newest, latest = target, when.Revision
		}
	}
	return newest, nil
}

// gitTarget is a ref name with the hash that it had when listed, or only a commit.
type gitTarget struct{ name, commit string }

// resolve looks a ref up on the remote. Only a range can give more than one target.
func (r *gitRemote) resolve(ctx context.Context, ref gitRef) (found []gitTarget, err error) {
	listed, err := r.list(ctx)
	if err != nil {
		return nil, err
	}
	hashes := map[string]string{}
	var tags, short []string
	for _, each := range listed {
		if each.Type() == plumbing.HashReference {
			hashes[each.Name().String()], short = each.Hash().String(), append(short, each.Name().Short())
		}
		if each.Type() == plumbing.SymbolicReference && slices.Contains(ref.names, each.Name().String()) {
			ref.names = []string{each.Target().String()} // HEAD stands for the default branch
		}
		if each.Name().IsTag() {
			tags = append(tags, each.Name().Short())
		}
	}
	if ref.semver != "" {
		highest, err := highestVersions(tags, ref.semver)
		for _, tag := range highest {
			found = append(found, gitTarget{name: "refs/tags/" + tag, commit: hashes["refs/tags/"+tag]})
		}
		return found, err
	}
	for _, name := range ref.names {
		if hashes[name] != "" {
			return []gitTarget{{name: name, commit: hashes[name]}}, nil
		}
	}
	switch {
	case commitID.MatchString(ref.commit):
		return []gitTarget{{commit: ref.commit}}, nil
	case ref.commit != "":
		return nil, errors.New("ref.commit must be a commit's hex digits")
	}
	wanted := ref.names[len(ref.names)-1]
	return nil, fmt.Errorf("%w %s; %s", errNoSuchRef, wanted, diag.Suggest(plumbing.ReferenceName(wanted).Short(), short))
}
