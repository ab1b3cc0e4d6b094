package project

import (
	"context"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/helm"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// resolveDependency fetches a chart's dependency as it would a HelmChart.
func (s *Sources) resolveDependency(ctx context.Context, wanted helm.Dependency) (tree.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	// A published version does not change, so it needs no note if the cached one is used.
	f := fetching{Sources: s, spec: "dependency " + wanted.Name + " " + wanted.Version, notes: &diag.List{}}
	chart := fetch.Chart{
		HelmChartSpec: sourcev1.HelmChartSpec{Chart: wanted.Name, Version: wanted.Version},
		Repository:    sourcev1.HelmRepositorySpec{URL: wanted.Repository},
		Admit:         func(address string) error { return f.admit(address, true) },
	}
	if strings.HasPrefix(wanted.Repository, sourcev1.OCIRepositoryPrefix) {
		chart.Repository.Type = sourcev1.HelmRepositoryTypeOCI
	}
	dir, err := f.fetch(chart.URL(), chart.IsPinned(), func(string) (fetch.Content, error) { return s.Fetcher.Chart(ctx, chart) })
	if err != nil {
		return tree.Entry{}, err
	}
	return tree.Open(dir, wanted.Name+"-"+wanted.Version)
}
