package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/opencontainers/go-digest"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
)

var (
	remoteStart = regexp.MustCompile(`(?i)^(git::|[a-z]+://|github\.com[/:]|[a-z][a-z0-9-]*@[^/]+[:/])`)
	// gitHost is a URL up to its path, and gitMark is what only a repository's URL has.
	gitHost = regexp.MustCompile(`^([a-zA-Z]+://[^/]+/|[^/:]+[:/])`)
	gitMark = regexp.MustCompile(`[^:]//|\.git(/|\?|$)|/_git/`)
	// repositoryPaths split a path into the repository and the directory in it, in the order in which kustomize tries them.
	repositoryPaths = []*regexp.Regexp{
		regexp.MustCompile(`^(.*?_git/[^/]+)(.*)$`),
		regexp.MustCompile(`^(.*?)//(.*)$`),
		regexp.MustCompile(`^(.*?\.git)(/.*|)$`),
		regexp.MustCompile(`^([^/]+/[^/]+)(.*)$`),
		regexp.MustCompile(`^(.*)()$`),
	}
)

// gitResource is a directory of a Git repository, as an entry of a kustomization's resources names it.
type gitResource struct{ url, revision, dir string }

// parseGitResource follows kustomize, whose own parser is internal.
func parseGitResource(reference string) gitResource {
	address, rawQuery, _ := strings.Cut(strings.TrimPrefix(reference, "git::"), "?")
	query, _ := url.ParseQuery(rawQuery) // kustomize too passes over what it cannot parse
	resource := gitResource{revision: cmp.Or(query.Get("ref"), query.Get("version"))}
	host := gitHost.FindString(address)
	rest := strings.TrimPrefix(address, host)
	if strings.HasPrefix(strings.ToLower(host), "github.com") {
		host = "https://github.com/"
	}
	for _, pattern := range repositoryPaths {
		if parts := pattern.FindStringSubmatch(rest); parts != nil {
			resource.url, resource.dir = host+parts[1], strings.Trim(parts[2], "/")
			break
		}
	}
	return resource
}

// fetchDirectory pins the Git repository that a remote resource names, and returns the resource's path on disk.
func (s *sources) fetchDirectory(ctx context.Context, reference string) (string, error) {
	resource := parseGitResource(reference)
	if resource.dir != "" && !filepath.IsLocal(resource.dir) {
		return "", fmt.Errorf("the path %s leads out of %s", resource.dir, download.Redact(resource.url))
	}
	top, err := s.pinGit(ctx, resource.url, resource.revision)
	return filepath.Join(top, resource.dir), err
}

// mayBeFile reports whether a remote resource could be one file. Like kustomize, init then tries that first.
func mayBeFile(reference string) bool {
	return (strings.HasPrefix(reference, "https://") || strings.HasPrefix(reference, "http://")) && !gitMark.MatchString(reference)
}

// pinURL downloads a YAML file, and returns its location with the digest that it has now.
func (s *sources) pinURL(ctx context.Context, address string) (location *node.Node, text string, err error) {
	if err := checkNoPassword(address); err != nil {
		return nil, "", err
	}
	data, err := s.fetcher.Download(ctx, address)
	if err != nil {
		return nil, "", err
	}
	documents, problems := manifest.Trees(manifest.File{Name: download.Redact(address), Data: string(data)}, limit.NewUsage())
	if problems.Failed() || len(documents) == 0 || !documents[0].Root.Is(node.Map) {
		return nil, "", errors.New(download.Redact(address) + " does not serve YAML objects")
	}
	s.urls = append(s.urls, download.Redact(address))
	return node.StringMap(map[string]string{"url": address}).With("digest", node.NewString(digest.FromBytes(data).String())), string(data), nil
}
