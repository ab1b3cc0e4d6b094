package helm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// Dependency is a chart that another needs.
type Dependency struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	Repository string `json:"repository"`
}

// Path returns the directory of a file:// dependency, relative to the chart that needs it.
func (d Dependency) Path() (_ string, isLocal bool) {
	return strings.CutPrefix(d.Repository, "file://")
}

// metadata is the part of Chart.yaml, a lock or requirements.yaml that dependencies need.
type metadata struct {
	Name         string       `json:"name"`
	Version      string       `json:"version"`
	Dependencies []Dependency `json:"dependencies"`
}

// metadataIn returns nothing for a file that is missing or malformed. Helm's loader reports that.
func (c *Chart) metadataIn(name string) (read metadata) {
	if i := slices.IndexFunc(c.Files, func(file manifest.File) bool { return file.Name == name }); i >= 0 {
		_ = yaml.Unmarshal([]byte(c.Files[i].Data), &read)
	}
	return read
}

// Missing returns the dependencies that are not in charts/ and name a repository. Each that is not local has an exact version.
func (c *Chart) Missing() (missing []Dependency, err error) {
	wanted, locked := c.metadataIn("requirements.yaml").Dependencies, c.metadataIn("requirements.lock").Dependencies
	if wanted == nil {
		wanted, locked = c.metadataIn(MetadataFile).Dependencies, c.metadataIn("Chart.lock").Dependencies
	}
	var problems diag.List
	for _, dependency := range wanted {
		if dependency.Repository == "" || c.hasSubchart(dependency) {
			continue
		}
		pinned, err := dependency.pinned(locked)
		problems = append(problems, diag.From(err, c.MetadataPosition())...)
		if !slices.Contains(missing, pinned) {
			missing = append(missing, pinned)
		}
	}
	return missing, problems.Err()
}

// MetadataPosition returns where the chart's Chart.yaml is.
func (c *Chart) MetadataPosition() diag.Position {
	return diag.Position{File: path.Join(c.Name, MetadataFile)}
}

// hasSubchart goes by the name alone, as Helm does.
func (c *Chart) hasSubchart(wanted Dependency) bool {
	var archives []manifest.File
	for _, file := range c.Files {
		inside, isSubchart := strings.CutPrefix(file.Name, "charts/")
		switch top, rest, _ := strings.Cut(inside, "/"); {
		case !isSubchart || strings.IndexAny(top, "_.") == 0:
		case rest == MetadataFile && c.metadataIn(file.Name).Name == wanted.Name, inside == wanted.Name+"-"+wanted.Version+".tgz":
			return true
		case rest == "" && path.Ext(top) == ".tgz":
			archives = append(archives, file)
		}
	}
	// Opening an archive is slow, so the likeliest go first.
	isNamed := func(archive manifest.File) bool { return strings.HasPrefix(archive.Name, "charts/"+wanted.Name+"-") }
	named := slices.DeleteFunc(slices.Clone(archives), func(archive manifest.File) bool { return !isNamed(archive) })
	return slices.ContainsFunc(append(named, slices.DeleteFunc(archives, isNamed)...), func(archive manifest.File) bool {
		subchart, err := ReadArchive(archive, limit.NewUsage())
		return err != nil || subchart.metadataIn(MetadataFile).Name == wanted.Name // Helm's loader reports a bad archive
	})
}

// pinned returns the dependency at its exact version, or else that of the lock.
func (d Dependency) pinned(locked []Dependency) (Dependency, error) {
	if _, isLocal := d.Path(); isLocal {
		return d, nil
	}
	isAlias := !strings.Contains(d.Repository, "://")
	i := slices.IndexFunc(locked, func(entry Dependency) bool {
		sameRepository := isAlias || strings.TrimSuffix(entry.Repository, "/") == strings.TrimSuffix(d.Repository, "/")
		return entry.Name == d.Name && sameRepository && d.accepts(entry.Version)
	})
	exact := strings.TrimSpace(strings.TrimPrefix(d.Version, "="))
	_, notExact := semver.StrictNewVersion(strings.TrimPrefix(exact, "v"))
	switch {
	case i >= 0 && strings.Contains(locked[i].Repository, "://"):
		return locked[i], nil
	case isAlias:
		return d, diag.Errorf(diag.Position{}, "the dependency %s names its repository as %s, which only helm repo add knows", d.Name, d.Repository).
			WithHint("write the repository's URL")
	case notExact != nil:
		return d, diag.Errorf(diag.Position{}, "the dependency %s has the range %q, and no Chart.lock pins a version in it", d.Name, d.Version).
			WithHint("write an exact version, or run helm dependency update and commit Chart.lock")
	}
	d.Version = exact
	return d, nil
}

func (d Dependency) accepts(version string) bool {
	return d.Version == "" || chartutil.IsCompatibleRange(d.Version, version)
}

// With returns the chart with a dependency in its charts/.
func (c *Chart) With(wanted Dependency, subchart *Chart) (*Chart, error) {
	found := subchart.metadataIn(MetadataFile)
	if found.Name != wanted.Name || !wanted.accepts(found.Version) {
		return nil, fmt.Errorf("%s is the chart %s %s, and %s %s is wanted", subchart.Name, found.Name, found.Version, wanted.Name, cmp.Or(wanted.Version, "*"))
	}
	dir := path.Join("charts", strings.ReplaceAll(found.Name+"-"+found.Version, "/", "-"))
	files := slices.DeleteFunc(slices.Clone(c.Files), func(file manifest.File) bool { return strings.HasPrefix(file.Name, dir+"/") })
	for _, file := range subchart.Files {
		files = append(files, manifest.File{Name: path.Join(dir, file.Name), Data: file.Data})
	}
	return newChart(c.Name, files)
}
