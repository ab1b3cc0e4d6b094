package helm

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"k8s.io/utils/lru"
)

// prepared is the work on a chart that does not depend on a release. Its releases share it, and must not change it.
type prepared struct {
	loaded *chart.Chart
	// defaults are the chart's values, with those of all its dependencies.
	defaults map[string]any
	// schemas are compiled on first use, by their text.
	schemas map[string]*valuesSchema
}

// chartCache has the charts that a child process has used last.
type chartCache struct{ byDigest *lru.Cache }

func newChartCache() *chartCache {
	const charts = 4
	return &chartCache{lru.New(charts)}
}

func (c *chartCache) prepare(files *Chart) (*prepared, error) {
	cached, _ := c.byDigest.Get(files.Digest)
	if known, found := cached.(*prepared); found {
		return known, nil
	}
	loaded, err := files.load()
	if err != nil {
		return nil, err
	}
	made := &prepared{loaded: loaded, defaults: defaultsOf(loaded), schemas: map[string]*valuesSchema{}}
	c.byDigest.Add(files.Digest, made)
	return made, nil
}

func (c *Chart) load() (*chart.Chart, error) {
	files := make([]*archive.BufferedFile, len(c.Files))
	for i, file := range c.Files {
		files[i] = &archive.BufferedFile{Name: file.Name, Data: []byte(file.Data)}
	}
	loaded, err := loader.LoadFiles(files)
	if err != nil {
		return nil, err
	}
	if loaded.Metadata.Type == "library" {
		return nil, errors.New("this is a library chart, which gives no objects; use a chart that depends on it")
	}
	for each := range withSubcharts(loaded) {
		// The loader leaves them in the order of a Go map.
		slices.SortFunc(each.Dependencies(), func(a, b *chart.Chart) int {
			return cmp.Or(strings.Compare(a.Name(), b.Name()), strings.Compare(a.Metadata.Version, b.Metadata.Version))
		})
		for _, file := range each.Templates {
			file.Data = instrument(file.Name, file.Data)
		}
	}
	return loaded, checkDependencies(loaded, false)
}
