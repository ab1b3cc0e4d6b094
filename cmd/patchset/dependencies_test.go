package main

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// umbrella returns a command for a chart that has only dependencies.
func umbrella(t *testing.T, dependencies string, more fixture.Files) fixture.Command {
	files := fixture.Files{
		"patchset.yaml":    fixture.PatchSet("test", "  path: chart\n"+asChart),
		"chart/Chart.yaml": "{apiVersion: v2, name: umbrella, version: 1.0.0, dependencies: [" + dependencies + "]}",
	}
	maps.Copy(files, more)
	return patchset(t, files)
}

func TestDependenciesAreFetchedAtAPinnedVersion(t *testing.T) {
	index := fixture.NewChartRepository(t, "1.2.0", "1.10.0")
	at := func(version string) string {
		return fmt.Sprintf("{name: lantern, version: %q, repository: %q}", version, index.URL)
	}
	lock := fixture.Files{"chart/Chart.lock": "dependencies: [" + at("1.2.0") + "]"}
	assert.Contains(t, umbrella(t, at("1.10.0"), nil).Output(t, "render"), "manager:v1.10.0")
	assert.Contains(t, umbrella(t, at("1.x"), lock).Output(t, "render"), "manager:v1.2.0")
	assert.Contains(t, umbrella(t, "{name: lantern, version: 1.x, repository: '@lamps'}", lock).Output(t, "render"), "manager:v1.2.0")
	assert.Contains(t, umbrella(t, at("1.x"), nil).Run(t, "render").Stderr, "commit Chart.lock")
	assert.Contains(t, umbrella(t, at(">=1.5.0"), lock).Run(t, "render").Stderr, "no Chart.lock pins a version in it")

	vendored := fixture.Files{"chart/charts/any.tgz": string(fixture.Chart("1.3.0").Archive(t))}
	assert.Contains(t, umbrella(t, at("1.x"), vendored).Output(t, "render"), "manager:v1.3.0")

	plugin := umbrella(t, at("1.2.0"), nil)
	assert.Contains(t, plugin.Run(t, "cmp", "generate").Stderr, "PATCHSET_ALLOWED_URLS")
	plugin.Env = append(plugin.Env, "PATCHSET_ALLOWED_URLS="+index.URL)
	assert.Contains(t, plugin.Output(t, "cmp", "generate"), "manager:v1.2.0")
}

func TestDependencyFromARegistry(t *testing.T) {
	registry, chart := fixture.NewRegistry(t), fixture.Chart("1.2.0")
	chart["lantern/Chart.yaml"] = "{apiVersion: v2, name: manifests, version: 1.2.0}"
	registry.PushChart("1.2.0", chart)
	dependency := fmt.Sprintf("{name: manifests, version: 1.2.0, repository: %q}", strings.TrimSuffix(registry.Repository, "/manifests"))
	assert.Contains(t, umbrella(t, dependency, nil).Output(t, "render"), "manager:v1.2.0")
}

func TestLocalDependencies(t *testing.T) {
	local := func(version, path string) string {
		return fmt.Sprintf("{name: lantern, version: %s, repository: 'file://%s'}", version, path)
	}
	chart := fixture.Chart("1.2.0")
	assert.Contains(t, umbrella(t, local("1.x", "../lantern"), chart).Output(t, "render"), "manager:v1.2.0")
	assert.Contains(t, umbrella(t, local("2.x", "../lantern"), chart).Run(t, "render").Stderr, "lantern 2.x is wanted")
	assert.Contains(t, umbrella(t, local("1.x", "."), chart).Run(t, "render").Stderr, "cycle")
	assert.Contains(t, umbrella(t, local("1.x", "../../lantern"), chart).Run(t, "cmp", "generate").Stderr, "leaves its source")
}
