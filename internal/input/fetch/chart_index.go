package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
)

// indexEntry is a version of a chart in a repository's index.yaml. Its digest is not read: neither Helm
// nor source-controller checks it, and a chart that they accept must render here too.
type indexEntry struct {
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
	Created string   `json:"created"`
}

func (e indexEntry) createdAt() time.Time {
	created, _ := time.Parse(time.RFC3339, e.Created) // an entry without a valid time counts as the oldest
	return created
}

// indexedChart fetches a chart from a repository with an index. Like Flux, it assumes that a published
// version never changes.
func (f *Fetcher) indexedChart(ctx context.Context, chart Chart) (Content, error) {
	find := sync.OnceValues(func() (indexEntry, error) { return f.findInIndex(ctx, chart) })
	if !chart.IsPinned() {
		found, err := find()
		if err != nil {
			return Content{}, err
		}
		chart.Version = found.Version
	}
	return f.cached([]string{"chart", chart.Repository.URL, chart.Chart, chart.Version}, func(dir string) (string, error) {
		found, err := find()
		if err != nil {
			return "", err
		}
		return found.Version, f.unpackIndexed(ctx, chart, found, dir)
	})
}

// resolveURL resolves a URL of the index as Helm does. A relative one keeps the repository's query, and
// any on the repository's server keeps its credentials.
func (c Chart) resolveURL(reference string) (address string, onSameServer bool, err error) {
	base, baseErr := url.Parse(c.Repository.URL)
	wanted, wantedErr := url.Parse(reference)
	if baseErr != nil || wantedErr != nil {
		return "", false, errors.New("the HelmRepository's url, or the one that its index gives, is malformed")
	}
	if !wanted.IsAbs() {
		wanted = base.JoinPath("/").ResolveReference(wanted)
		wanted.RawQuery = base.RawQuery
	}
	onSameServer = wanted.Scheme == base.Scheme && wanted.Host == base.Host
	if onSameServer {
		wanted.User = cmp.Or(wanted.User, base.User)
	}
	return wanted.String(), onSameServer, nil
}

// fromRepository downloads a file. Like Helm, it sends credentials to the repository's own server without
// waiting for a challenge, since some servers answer 404 or 403 instead of 401.
func (f *Fetcher) fromRepository(ctx context.Context, address string, onSameServer bool) ([]byte, error) {
	f.reportProgress(address, "")
	return download.Bytes(ctx, withNetrc(f.Client, onSameServer), address)
}

func (f *Fetcher) findInIndex(ctx context.Context, chart Chart) (indexEntry, error) {
	address, onSameServer, err := chart.resolveURL("index.yaml")
	if err != nil {
		return indexEntry{}, err
	}
	text, err := f.fromRepository(ctx, address, onSameServer)
	if err != nil {
		return indexEntry{}, err
	}
	var index struct {
		Entries map[string][]indexEntry `json:"entries"`
	}
	if err := yaml.Unmarshal(text, &index); err != nil || index.Entries == nil {
		return indexEntry{}, fmt.Errorf("%s is not the index of a Helm repository; check the HelmRepository's url", download.Redact(address))
	}
	entries := index.Entries[chart.Chart]
	if len(entries) == 0 {
		return indexEntry{}, fmt.Errorf("%s has no chart %s; %s", download.Redact(address), chart.Chart, diag.Suggest(chart.Chart, slices.Collect(maps.Keys(index.Entries))))
	}
	return chart.pickVersion(entries)
}

// pickVersion follows source-controller: an exact match, else the highest version in the range, and of
// several builds of that version the newest.
func (c Chart) pickVersion(entries []indexEntry) (indexEntry, error) {
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	if exact := slices.Index(versions, c.Version); exact >= 0 {
		return entries[exact], nil
	}
	highest, err := highestVersions(versions, cmp.Or(c.Version, "*"))
	if err != nil {
		return indexEntry{}, fmt.Errorf("the chart %s: %w", c.Chart, err)
	}
	builds := slices.DeleteFunc(slices.Clone(entries), func(entry indexEntry) bool { return !slices.Contains(highest, entry.Version) })
	return slices.MaxFunc(builds, func(a, b indexEntry) int {
		return cmp.Or(a.createdAt().Compare(b.createdAt()), strings.Compare(a.Version, b.Version))
	}), nil
}

func (f *Fetcher) unpackIndexed(ctx context.Context, chart Chart, entry indexEntry, dir string) error {
	if len(entry.URLs) == 0 {
		return fmt.Errorf("the index gives no url for %s %s", chart.Chart, entry.Version)
	}
	address, onSameServer, err := chart.resolveURL(entry.URLs[0])
	if err != nil {
		return err
	}
	if strings.HasPrefix(address, "oci://") {
		return f.unpackFromRegistry(ctx, chart, address, entry.Version, dir)
	}
	if err := chart.Admit(address); err != nil {
		return err
	}
	archive, err := f.fromRepository(ctx, address, onSameServer)
	if err != nil {
		return err
	}
	return download.Unpack(bytes.NewReader(archive), dir)
}

// unpackFromRegistry follows an oci:// URL of an index. Without a tag or digest, the version is the tag.
func (f *Fetcher) unpackFromRegistry(ctx context.Context, chart Chart, address, version, dir string) error {
	var ref sourcev1.OCIRepositoryRef
	if repository, hex, hasDigest := strings.Cut(address, "@sha256:"); hasDigest {
		address, ref.Digest = repository, "sha256:"+hex
	}
	if colon := strings.LastIndex(address, ":"); colon > strings.LastIndex(address, "/") {
		address, version = address[:colon], address[colon+1:]
	}
	ref.Tag = chartTag(version)
	pull, err := newOCIPull(chart.ociSpec(address))
	if err != nil {
		return err
	}
	if err := chart.Admit(address); err != nil {
		return err
	}
	f.reportProgress(address, ref.Tag)
	if ref.Digest == "" {
		ref, err = pull.resolve(ctx, ref)
	}
	if err == nil {
		_, err = pull.unpack(ctx, ref, dir)
	}
	if err != nil {
		return fmt.Errorf("fetching %s at %s: %w", address, version, explainRegistryError(err))
	}
	return nil
}
