package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/version"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/registry"
)

// chartLayer is the media type under which Helm pushes a chart.
const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// Chart is a HelmChart and its HelmRepository.
type Chart struct {
	sourcev1.HelmChartSpec
	Repository sourcev1.HelmRepositorySpec
	// Admit returns why an address that the repository's index gives may not be fetched, or nil.
	Admit func(address string) error
}

// IsPinned reports whether the version is one, and not a range.
func (c Chart) IsPinned() bool {
	_, err := version.ParseVersion(c.Version)
	return err == nil
}

// URL returns where the chart is looked for first.
func (c Chart) URL() string {
	if c.Repository.Type == sourcev1.HelmRepositoryTypeOCI {
		return strings.TrimSuffix(c.Repository.URL, "/") + "/" + c.Chart
	}
	return c.Repository.URL
}

// Chart fetches a chart, and unpacks it as it would a HelmChart's artifact.
func (f *Fetcher) Chart(ctx context.Context, chart Chart) (Content, error) {
	get := f.indexedChart
	switch isOCI := chart.Repository.Type == sourcev1.HelmRepositoryTypeOCI; {
	case isOCI:
		get = f.registryChart
	case strings.HasPrefix(chart.Repository.URL, "oci://"):
		return Content{}, errors.New("a HelmRepository with an oci:// url needs type: oci")
	}
	content, err := get(ctx, chart)
	if err != nil || len(chart.ValuesFiles) == 0 {
		return content, err
	}
	replaced, err := f.cached(append([]string{"values", content.Dir, fmt.Sprint(chart.IgnoreMissingValuesFiles)}, chart.ValuesFiles...), func(dir string) (string, error) {
		return content.Revision, cmp.Or(os.CopyFS(dir, os.DirFS(content.Dir)), chart.replaceDefaults(dir))
	})
	replaced.Unconfirmed = content.Unconfirmed
	return replaced, err
}

func (f *Fetcher) registryChart(ctx context.Context, chart Chart) (Content, error) {
	spec := sourcev1.OCIRepositorySpec{URL: chart.URL(), Insecure: chart.Repository.Insecure, LayerSelector: &sourcev1.OCILayerSelector{MediaType: chartLayer}}
	wanted := chart.Version
	if !chart.IsPinned() {
		pull, err := newOCIPull(spec)
		if err != nil {
			return Content{}, err
		}
		tags, err := remote.List(pull.repository, registry.Options(ctx)...)
		for i, tag := range tags {
			tags[i] = strings.ReplaceAll(tag, "_", "+") // a tag cannot hold a +
		}
		if err == nil {
			wanted, err = highestTag(tags, cmp.Or(wanted, "*"))
		}
		if err != nil {
			return Content{}, fmt.Errorf("fetching %s: %w", spec.URL, explainRegistryError(err))
		}
	}
	return f.OCI(ctx, spec, strings.ReplaceAll(wanted, "+", "_"))
}

// indexEntry is a version of a chart in a repository's index.yaml.
type indexEntry struct {
	Version string   `json:"version"`
	URLs    []string `json:"urls"`
	Digest  string   `json:"digest"`
}

// indexedChart takes a version to stay what it is, as Flux does.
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

// inRepository resolves an address as Helm does: a relative one keeps the repository's query.
func (c Chart) inRepository(reference string) (string, error) {
	base, baseErr := url.Parse(c.Repository.URL)
	wanted, wantedErr := url.Parse(reference)
	if baseErr != nil || wantedErr != nil {
		return "", errors.New("the HelmRepository's url, or the one that its index gives, is malformed")
	}
	if !wanted.IsAbs() {
		wanted = base.JoinPath("/").ResolveReference(wanted)
		wanted.RawQuery = base.RawQuery
	}
	return wanted.String(), nil
}

func (f *Fetcher) findInIndex(ctx context.Context, chart Chart) (indexEntry, error) {
	address, err := chart.inRepository("index.yaml")
	if err != nil {
		return indexEntry{}, err
	}
	f.announce(address, "")
	text, err := download.Bytes(ctx, withNetrc(f.Client), address)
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
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	wanted := chart.Version
	if !slices.Contains(versions, wanted) {
		if wanted, err = highestTag(versions, cmp.Or(wanted, "*")); err != nil {
			return indexEntry{}, fmt.Errorf("the chart %s: %w", chart.Chart, err)
		}
	}
	return entries[slices.Index(versions, wanted)], nil
}

func (f *Fetcher) unpackIndexed(ctx context.Context, chart Chart, entry indexEntry, dir string) error {
	if len(entry.URLs) == 0 {
		return fmt.Errorf("the index gives no url for %s %s", chart.Chart, entry.Version)
	}
	address, err := chart.inRepository(entry.URLs[0])
	if err == nil {
		err = chart.Admit(address)
	}
	if err != nil {
		return err
	}
	f.announce(address, "")
	archive, err := download.Bytes(ctx, withNetrc(f.Client), address)
	if err != nil {
		return err
	}
	if want := strings.TrimPrefix(entry.Digest, "sha256:"); want != "" && want != fmt.Sprintf("%x", sha256.Sum256(archive)) {
		return fmt.Errorf("%s does not have the digest that the repository's index gives; try again, or tell its owner", download.Redact(address))
	}
	return download.Unpack(bytes.NewReader(archive), dir)
}
