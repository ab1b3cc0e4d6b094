package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
)

// sources fetches and pins what a PatchSet reads from elsewhere, and writes the Flux sources for it.
type sources struct {
	fetcher *fetch.Fetcher
	// file is where the PatchSet will be saved, and metadata is the PatchSet's.
	file     string
	metadata *node.Node

	roots []sourceRoot
	// documents follow the PatchSet in its file, and taken has the kind and name of each.
	documents, taken []string
	// urls are those that a render will fetch.
	urls    []string
	remarks []string
}

// sourceRoot is the directory that holds a source's files.
type sourceRoot struct {
	dir string
	ref *node.Node
	// chart is the subdirectory of a HelmChart that has the chart. A location need not name it.
	chart string
}

// location returns a path on disk as the PatchSet must write it.
func (s *sources) location(path string) *node.Node {
	for _, root := range slices.Backward(s.roots) {
		if relative := relativePath(realPath(root.dir), realPath(path)); filepath.IsLocal(relative) {
			location := node.NewMap().With("sourceRef", root.ref)
			if relative != "." && relative != root.chart {
				location = location.With("path", node.NewString(relative))
			}
			return location
		}
	}
	return node.NewMap().With("path", relativeTo(s.file, path))
}

func (s *sources) has(dir string) bool {
	return slices.ContainsFunc(s.roots, func(root sourceRoot) bool { return root.dir == dir })
}

// declare adds a source object, and returns a reference to it. Its name starts with the PatchSet's, so that the
// sources of two PatchSets in one namespace do not collide.
func (s *sources) declare(kind, subject string, spec *node.Node) *node.Node {
	first, subject := s.metadata.Get("name").Value(), validName(subject)
	if !strings.Contains(first, subject) {
		first += "-" + subject
	}
	name := first
	for i := 2; slices.Contains(s.taken, kind+"/"+name); i++ {
		name = first + "-" + strconv.Itoa(i)
	}
	s.taken = append(s.taken, kind+"/"+name)
	metadata := s.metadata.With("name", node.NewString(name))
	s.documents = append(s.documents, object(sourcev1.GroupVersion.String(), kind, metadata, spec.With("interval", node.NewString("1h"))))
	return sourceRef(kind, name)
}

func sourceRef(kind, name string) *node.Node {
	return node.Flow(node.StringMap(map[string]string{"kind": kind, "name": name}))
}

// checkNoPassword keeps a password in a URL out of the generated file.
func checkNoPassword(address string) error {
	parsed, err := url.Parse(address)
	if err == nil && parsed.User != nil && parsed.Scheme != "ssh" {
		return fmt.Errorf("%s has credentials in it; take them out, and put them into ~/.netrc", download.Redact(address))
	}
	return nil
}

// pinGit fetches a Git repository, and returns its directory. A branch is pinned to the commit that it is at.
func (s *sources) pinGit(ctx context.Context, address, revision string) (string, error) {
	address, revision = withScheme(address), cmp.Or(revision, "HEAD")
	if err := checkNoPassword(address); err != nil {
		return "", err
	}
	content, isTag, err := s.fetchGit(ctx, address, revision)
	if err != nil || s.has(content.Dir) {
		return content.Dir, err
	}
	name, commit, _ := strings.Cut(content.Revision, "sha1:")
	name = strings.TrimSuffix(name, "@")
	pin := node.StringMap(map[string]string{"commit": commit})
	if isTag {
		pin = node.StringMap(map[string]string{"tag": name})
	} else if name != "" { // Flux takes the commit, and Renovate follows the branch
		pin = pin.With("branch", node.NewString(name))
	}
	if pinned := pin.Fields[0].Value.Value(); !strings.HasPrefix(pinned, revision) {
		s.remarks = append(s.remarks, fmt.Sprintf("pinned %s of %s to %s", revision, address, pinned))
	}
	spec := node.StringMap(map[string]string{"url": address}).With("ref", node.Flow(pin))
	ref := s.declare(sourcev1.GitRepositoryKind, strings.TrimSuffix(path.Base(address), ".git"), spec)
	s.roots, s.urls = append(s.roots, sourceRoot{dir: content.Dir, ref: ref}), append(s.urls, address)
	return content.Dir, nil
}

// fetchGit takes a revision as kustomize and Argo CD do: a tag, a branch, a commit or a range of versions.
func (s *sources) fetchGit(ctx context.Context, address, revision string) (content fetch.Content, isTag bool, err error) {
	spec := sourcev1.GitRepositorySpec{URL: address, Reference: &sourcev1.GitRepositoryRef{Tag: strings.TrimPrefix(revision, "refs/tags/")}}
	if strings.ContainsAny(revision, "*^~<>") {
		spec.Reference = &sourcev1.GitRepositoryRef{SemVer: revision}
	}
	content, err = s.fetcher.Git(ctx, spec, "")
	if err == nil || spec.Reference.SemVer != "" {
		return content, true, err
	}
	content, err = s.fetcher.Git(ctx, spec, revision)
	return content, false, err
}

// withScheme turns git@host:org/repo into the URL that Flux takes.
func withScheme(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	return "ssh://" + strings.Replace(address, ":", "/", 1)
}

// pinChart fetches a chart, and returns its directory. A range is pinned to the version that it gives now.
func (s *sources) pinChart(ctx context.Context, repository, name, version string) (string, error) {
	if !strings.Contains(repository, "://") { // as Argo CD writes a registry
		repository = "oci://" + repository
	}
	if err := checkNoPassword(repository); err != nil {
		return "", err
	}
	chart := fetch.Chart{
		HelmChartSpec: sourcev1.HelmChartSpec{Chart: name, Version: cmp.Or(version, "*")},
		Repository:    sourcev1.HelmRepositorySpec{URL: repository}, Admit: func(string) error { return nil },
	}
	spec := node.StringMap(map[string]string{"url": repository})
	if strings.HasPrefix(repository, "oci://") {
		chart.Repository.Type = sourcev1.HelmRepositoryTypeOCI
		spec = spec.With("type", node.NewString(sourcev1.HelmRepositoryTypeOCI))
	}
	content, err := s.fetcher.Chart(ctx, chart)
	if err != nil {
		return "", err
	}
	dir, err := chartIn(content.Dir)
	if err != nil || s.has(content.Dir) {
		return dir, err
	}
	tag, _, _ := strings.Cut(content.Revision, "@")
	pinned := strings.ReplaceAll(tag, "_", "+") // a registry's tag cannot contain a +
	if !chart.IsPinned() {
		s.remarks = append(s.remarks, fmt.Sprintf("pinned the version %s of the chart %s to %s", chart.Version, name, pinned))
	}
	repositoryRef := s.declare(sourcev1.HelmRepositoryKind, path.Base(name), spec)
	ref := s.declare(sourcev1.HelmChartKind, path.Base(name), node.StringMap(map[string]string{"chart": name, "version": pinned}).With("sourceRef", repositoryRef))
	s.roots, s.urls = append(s.roots, sourceRoot{dir: content.Dir, ref: ref, chart: filepath.Base(dir)}), append(s.urls, chart.URL())
	return dir, nil
}

// chartIn returns the directory that a chart's archive has unpacked to.
func chartIn(unpacked string) (string, error) {
	found, _ := fs.Glob(os.DirFS(unpacked), "*/Chart.yaml") // the pattern is valid
	if len(found) != 1 {
		return "", errors.New("the archive does not hold one chart")
	}
	return filepath.Join(unpacked, path.Dir(found[0])), nil
}
