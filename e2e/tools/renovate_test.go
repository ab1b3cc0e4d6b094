//go:build e2e

package tools

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

const renovated = `
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: lantern}
spec: {url: "https://git.example/lantern", ref: {tag: v1.4.0}}
---
apiVersion: patchset.dev/v1alpha1
kind: PatchSet
metadata: {name: lantern}
spec:
  sourceRef: {kind: GitRepository, name: lantern}
  resources:
  - url: https://github.com/lamps/wick/releases/download/v0.3.0/wick-v0.3.0.yaml
    # A comment may stand between the two.
    digest: sha256:HEX
  - sourceRef: {kind: HelmChart, name: upstream}
    helm:
      namespace: lamps
      values:
        image: {repository: lamps/porch, tag: 1.0.0@sha256:HEX}
        sidecars: [{image: {registry: registry.example, repository: lamps/proxy, tag: "2.10"}}]
        exporter: {image: {tag: v3}}
  images:
  - {name: registry.example/lantern/manager, newTag: v1.4.1}
  - name: redis
    newName: mirror.example/redis
    newTag: "7.2"
    digest: sha256:HEX
  - {name: renamed, newName: mirror.example/renamed}
  - {name: open, newTag: "${TAG}"}
`

// renovate returns one of Renovate's programs. Every request that it makes goes to a proxy that fails the test.
func renovate(t *testing.T, program string, files fixture.Files) fixture.Command {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		assert.Fail(t, "Renovate is not offline", request.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	path := filepath.Join(fixture.Tool(t, "renovate"), program)
	return fixture.Command{Path: path, Dir: files.Write(t), Env: []string{
		fixture.OnPath(path), "HOME=" + t.TempDir(), "RENOVATE_BASE_DIR=" + t.TempDir(), "RENOVATE_X_IGNORE_RE2=true", "LOG_FORMAT=json",
		"HTTP_PROXY=" + proxy.URL, "HTTPS_PROXY=" + proxy.URL, "NO_PROXY=", "no_proxy=",
	}}
}

func TestTheRenovatePresetIsValid(t *testing.T) {
	preset := fixture.Read(t, fixture.Root("config", "renovate", "default.json"))
	validator := renovate(t, "renovate-config-validator", fixture.Files{
		"preset.json": preset, "broken.json": strings.Replace(preset, "spec.images[", "spec.images[[", 1),
	})
	validator.Output(t, "--strict", "--no-global", "preset.json")
	assert.NotZero(t, validator.Run(t, "--strict", "--no-global", "broken.json").Code)
}

func TestRenovateFindsImagesAndSources(t *testing.T) {
	hex := strings.Repeat("ab", 32)
	command := renovate(t, "renovate", fixture.Files{
		"renovate.json":      fixture.Read(t, fixture.Root("config", "renovate", "default.json")),
		"clusters/east.yaml": strings.ReplaceAll(renovated, "HEX", hex),
		"sources.yaml":       fixture.HelmChart("chart: porch, version: 1.2.0", `url: "https://charts.example"`),
		"alone.yaml":         fixture.PatchSet("alone", "  images: [{name: nginx, newTag: 1.27.0}]\n"),
		"other.yaml":         "apiVersion: a.test/v1\nkind: Lamp\nspec: {images: [{name: other, newTag: v1}]}\n",
	})
	assert.ElementsMatch(t, []string{
		"git-tags lantern v1.4.0",
		"helm porch 1.2.0",
		"github-release-attachments lamps/wick v0.3.0 " + hex + " github-token-required", // which the test does not give it
		"docker lamps/porch 1.0.0 sha256:" + hex,
		"docker registry.example/lamps/proxy 2.10",
		"docker registry.example/lantern/manager v1.4.1",
		"docker mirror.example/redis 7.2 sha256:" + hex,
		"docker nginx 1.27.0",
	}, extracted(t, command.Output(t, "--platform=local", "--dry-run=extract")))
}

// extracted returns the dependencies that Renovate has logged.
func extracted(t *testing.T, log string) (found []string) {
	type dependency struct{ Datasource, DepName, CurrentValue, CurrentDigest, SkipReason string }
	for line := range strings.Lines(log) {
		if !strings.Contains(line, `"msg":"Extracted dependencies"`) {
			continue
		}
		var entry struct {
			PackageFiles map[string][]struct{ Deps []dependency }
		}
		require.NoError(t, json.Unmarshal([]byte(line), &entry))
		for _, files := range entry.PackageFiles {
			for _, file := range files {
				for _, d := range file.Deps {
					found = append(found, strings.TrimSpace(strings.Join([]string{d.Datasource, d.DepName, d.CurrentValue, d.CurrentDigest, d.SkipReason}, " ")))
				}
			}
		}
	}
	return found
}
