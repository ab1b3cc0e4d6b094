package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/fluxcd/pkg/version"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
)

// chartLayer is the media type under which Helm pushes a chart.
const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// Chart is a HelmChart and its HelmRepository.
type Chart struct {
	sourcev1.HelmChartSpec
	Repository sourcev1.HelmRepositorySpec
	// Admit returns an error if a URL from the repository's index may not be fetched.
	Admit func(address string) error
}

// IsPinned reports whether the version is exact rather than a range.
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
	spec := chart.ociSpec(chart.URL())
	if chart.IsPinned() {
		return f.OCI(ctx, spec, chartTag(chart.Version))
	}
	pull, err := newOCIPull(spec)
	if err != nil {
		return Content{}, err
	}
	tag, err := pull.highestTag(ctx, sourcev1.OCIRepositoryRef{SemVer: cmp.Or(chart.Version, "*")})
	if err != nil {
		return Content{}, fmt.Errorf("fetching %s: %w", spec.URL, explainRegistryError(err))
	}
	return f.OCI(ctx, spec, tag)
}

// ociSpec returns the OCIRepository that pulls a chart from the given oci:// URL.
func (c Chart) ociSpec(address string) sourcev1.OCIRepositorySpec {
	return sourcev1.OCIRepositorySpec{URL: address, Insecure: c.Repository.Insecure, LayerSelector: &sourcev1.OCILayerSelector{MediaType: chartLayer}}
}

// chartTag returns the tag that Helm pushes a version under. A tag cannot contain a +.
func chartTag(version string) string { return strings.ReplaceAll(version, "+", "_") }
