package fetch

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"
)

// replaceDefaults does what Flux does for a HelmChart's valuesFiles: together they take the place of
// values.yaml, and the version is given the HelmChart's generation, which is 1 for a new one.
func (c Chart) replaceDefaults(unpacked string) error {
	found, _ := fs.Glob(os.DirFS(unpacked), "*/"+chartutil.ChartfileName) // the pattern is valid
	if len(found) != 1 {
		return errors.New("the archive does not hold one chart")
	}
	dir, file := filepath.Join(unpacked, path.Dir(found[0])), filepath.Join(unpacked, found[0])
	values, err := c.mergedValues(os.DirFS(dir))
	if err != nil {
		return err
	}
	metadata, err := chartutil.LoadChartfile(file)
	if err != nil {
		return err
	}
	version, err := semver.NewVersion(metadata.Version)
	if err != nil {
		return fmt.Errorf("the chart's version: %w", err)
	}
	metadata.Version = semver.New(version.Major(), version.Minor(), version.Patch(), version.Prerelease(), "1").String()
	return errors.Join(chartutil.SaveChartfile(file, metadata), os.WriteFile(filepath.Join(dir, chartutil.ValuesfileName), values, 0o600))
}

func (c Chart) mergedValues(files fs.FS) ([]byte, error) {
	merged := map[string]any{}
	for _, name := range c.ValuesFiles {
		text, err := fs.ReadFile(files, path.Clean(name))
		if errors.Is(err, fs.ErrNotExist) && c.IgnoreMissingValuesFiles {
			continue
		}
		var values map[string]any
		if err == nil {
			values, err = loader.LoadValues(bytes.NewReader(text))
		}
		if err != nil {
			return nil, fmt.Errorf("valuesFiles: %w", err)
		}
		merged = loader.MergeMaps(merged, values)
	}
	return yaml.Marshal(merged)
}
