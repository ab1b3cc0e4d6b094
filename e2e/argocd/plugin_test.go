package argocd

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v2/cmpserver/apiclient"
	"github.com/argoproj/argo-cd/v2/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v2/util/app/discovery"
	"github.com/argoproj/argo-cd/v2/util/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	appPath = "apps/web"
	ownURL  = "https://git.example/platform/fleet.git"
)

func configMap(value string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  value: " + value + "\n"
}

func patchSet(spec string) string {
	return "apiVersion: patchset.dev/v1alpha1\nkind: PatchSet\nmetadata: {name: web}\nspec: {" + spec + "}\n"
}

func fromGit(url, ref, spec string) string {
	return fmt.Sprintf("apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: upstream}\nspec: {url: %q, ref: {%s}}\n---\n", url, ref) +
		patchSet("sourceRef: {kind: GitRepository, name: upstream}, "+spec)
}

// application asks the plugin server what the repo-server would, with the repo-server's own client.
type application struct {
	repository string
	parameters v1alpha1.ApplicationSourcePluginParameters
}

func newApplication(t *testing.T, content files, parameters ...v1alpha1.ApplicationSourcePluginParameter) application {
	return application{repository: content.writeInto(t, t.TempDir()), parameters: parameters}
}

func (a application) dir() string { return filepath.Join(a.repository, appPath) }

func (a application) env(t *testing.T) []string {
	env, err := a.parameters.Environ()
	require.NoError(t, err)
	return append(env, "ARGOCD_APP_NAME=web", "ARGOCD_APP_SOURCE_PATH="+appPath, "ARGOCD_APP_SOURCE_REPO_URL="+ownURL)
}

func (a application) discover(t *testing.T, name string) (apiclient.ConfigManagementPluginServiceClient, error) {
	connection, client, err := discovery.DetectConfigManagementPlugin(t.Context(), a.dir(), a.repository, name, a.env(t), nil)
	if err == nil {
		t.Cleanup(func() { _ = connection.Close() })
	}
	return client, err
}

func (a application) generate(t *testing.T) ([]string, error) {
	client, err := a.discover(t, "patchset")
	require.NoError(t, err)
	stream, err := client.GenerateManifest(t.Context())
	require.NoError(t, err)
	require.NoError(t, cmp.SendRepoStream(t.Context(), a.dir(), a.repository, stream, a.env(t), nil))
	response, err := stream.CloseAndRecv()
	return response.GetManifests(), err
}

func (a application) assertValue(t *testing.T, value string) {
	t.Helper()
	manifests, err := a.generate(t)
	require.NoError(t, err)
	require.Len(t, manifests, 1)
	assert.JSONEq(t, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}, "data": {"value": "`+value+`"}}`, manifests[0])
}

func (a application) assertFails(t *testing.T, message string) {
	t.Helper()
	manifests, err := a.generate(t)
	require.ErrorContains(t, err, message)
	assert.Empty(t, manifests)
}

func TestPlugin(t *testing.T) {
	git := serveGit(t, files{"web.yaml": configMap("remote")})
	index := httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(response, "entries: {web: [{version: 1.0.0, urls: [%q]}]}", git+"/unlisted/web.tgz")
	}))
	t.Cleanup(index.Close)
	sidecar, _ := startSidecar(t, index.URL+", "+git+"/allowed")
	local := func(spec string) files {
		return files{appPath + "/patchset.yaml": patchSet(spec), appPath + "/web.yaml": configMap("${WHO:=local}")}
	}
	const needless = "patches: [{target: {name: web}, patch: 'data: {gone: null}'}]"

	t.Run("discovery", func(t *testing.T) {
		_, err := newApplication(t, local("")).discover(t, "")
		require.NoError(t, err)
		_, err = newApplication(t, files{appPath + "/web.yaml": configMap("a"), "patchset.yaml": patchSet("")}).discover(t, "")
		require.Error(t, err)
		for _, file := range []string{"web.yaml", "missing.yaml"} {
			_, err = newApplication(t, files{appPath + "/web.yaml": configMap("a")}, v1alpha1.ApplicationSourcePluginParameter{Name: "file", String_: &file}).discover(t, "")
			require.Error(t, err, "that parameter is another plugin's")
		}
	})

	t.Run("the parameter announcement", func(t *testing.T) {
		app := newApplication(t, local("parameters: [{name: ZONE, description: Where it runs}, {name: SIZE, default: 2}, {name: ARGOCD_APP_NAME}]"))
		client, err := app.discover(t, "patchset")
		require.NoError(t, err)
		stream, err := client.GetParametersAnnouncement(t.Context())
		require.NoError(t, err)
		require.NoError(t, cmp.SendRepoStream(t.Context(), app.dir(), app.repository, stream, app.env(t), nil))
		response, err := stream.CloseAndRecv()
		require.NoError(t, err)
		announced := map[string]string{}
		for _, parameter := range response.ParameterAnnouncements {
			announced[parameter.Name] = parameter.String_ + parameter.CollectionType
		}
		assert.Equal(t, map[string]string{"file": "patchset.yaml", "variables": "map", "strict": "false", "ZONE": "", "SIZE": "2"}, announced)
		assert.Equal(t, "Where it runs", response.ParameterAnnouncements[3].Tooltip)
		assert.True(t, response.ParameterAnnouncements[3].Required)
	})

	t.Run("parameters", func(t *testing.T) {
		newApplication(t, files{appPath + "/prod.yaml": patchSet(""), appPath + "/web.yaml": configMap("${WHO}")},
			v1alpha1.ApplicationSourcePluginParameter{Name: "file", String_: new("prod.yaml")},
			v1alpha1.ApplicationSourcePluginParameter{Name: "variables", OptionalMap: &v1alpha1.OptionalMap{Map: map[string]string{"WHO": "argo"}}},
		).assertValue(t, "argo")
		newApplication(t, local(needless)).assertValue(t, "${WHO:=local}")
		newApplication(t, local(needless), v1alpha1.ApplicationSourcePluginParameter{Name: "strict", String_: new("true")}).assertFails(t, "no effect")
	})

	t.Run("shared patches beside the application", func(t *testing.T) {
		content := local("patchesFrom: [{path: ../shared-patches}]")
		content["apps/shared-patches/web.yaml"] = configMap("shared")
		newApplication(t, content).assertValue(t, "shared")
	})

	t.Run("its own repository is the checkout", func(t *testing.T) {
		file := fromGit("ssh://git@git.example/platform/fleet", "branch: main", "path: vendor")
		newApplication(t, files{appPath + "/patchset.yaml": file, "vendor/web.yaml": configMap("vendored")}).assertValue(t, "vendored")
	})

	t.Run("remote sources", func(t *testing.T) {
		remote := func(path, ref string) application {
			return newApplication(t, files{appPath + "/patchset.yaml": fromGit(git+path, ref, "")})
		}
		remote("/allowed/repo", "tag: v1").assertValue(t, "remote")
		remote("/allowed/repo", "branch: main").assertFails(t, "must be pinned")
		remote("/allowed/repo", "semver: '*'").assertFails(t, "must be pinned")
		remote("/unlisted/repo", "tag: v1").assertFails(t, "PATCHSET_ALLOWED_URLS")
		remote("/allowed/../unlisted/repo", "tag: v1").assertFails(t, "PATCHSET_ALLOWED_URLS")

		asResource := func(path, ref string) application {
			content := local("")
			content[appPath+"/patchset.yaml"] = strings.Replace(fromGit(git+path, ref, "path: web.yaml"),
				"sourceRef: {kind: GitRepository, name: upstream}", "resources: [{sourceRef: {kind: GitRepository, name: upstream}}]", 1)
			return newApplication(t, content)
		}
		asResource("/allowed/repo", "branch: main").assertFails(t, "must be pinned")
		asResource("/unlisted/repo", "tag: v1").assertFails(t, "PATCHSET_ALLOWED_URLS")
		asResource("/allowed/repo", "tag: v1").assertFails(t, "duplicate") // it was fetched, and has the same object
	})

	t.Run("a chart", func(t *testing.T) {
		chart := files{
			"web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "web/values.yaml": "who: chart",
			"web/templates/web.yaml": configMap("{{ .Values.who }}"), "web/templates/_helpers.tpl": "",
		}
		chart[appPath+"/patchset.yaml"] = patchSet("path: ../../web, helm: {namespace: shop, values: {who: values}}, " +
			"patches: [{target: {name: web}, patch: '[{op: remove, path: /metadata/namespace}]'}]")
		newApplication(t, chart).assertValue(t, "values")

		remote := func(url, version string) application {
			const source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: %s\nmetadata: {name: web}\nspec: {%s}\n---\n"
			return newApplication(t, files{appPath + "/patchset.yaml": fmt.Sprintf(source, "HelmRepository", "url: "+url) +
				fmt.Sprintf(source, "HelmChart", "sourceRef: {kind: HelmRepository, name: web}, chart: web, version: "+version) +
				patchSet("sourceRef: {kind: HelmChart, name: web}, helm: {namespace: shop}")})
		}
		remote(index.URL, "1.x").assertFails(t, "must be pinned")
		remote(git+"/unlisted", "1.0.0").assertFails(t, "PATCHSET_ALLOWED_URLS")
		remote(index.URL, "1.0.0").assertFails(t, "/unlisted/web.tgz is not under")
	})

	t.Run("a path out of the repository", func(t *testing.T) {
		files{"private/web.yaml": configMap("private"), "private/patchset.yaml": patchSet("")}.writeInto(t, sidecar)
		const out = "../../../../../private"
		for _, spec := range []string{"path: " + out, "path: " + sidecar + "/private", "patches: [{path: " + out + "/web.yaml}]", "schemas: [{path: " + out + "}]"} {
			newApplication(t, local(spec)).assertFails(t, "leaves its source")
		}
		newApplication(t, local(""), v1alpha1.ApplicationSourcePluginParameter{Name: "file", String_: new(out + "/patchset.yaml")}).assertFails(t, "leaves its source")
	})

	t.Run("a failing patch", func(t *testing.T) {
		newApplication(t, local("patches: [{name: typo, target: {name: wbe}, patch: 'data: {a: b}'}]")).
			assertFails(t, `error: apps/web/patchset.yaml:4: patch "typo": the target {name: wbe} matches no object`)
	})

	written, err := os.ReadDir(filepath.Join(sidecar, "home"))
	require.NoError(t, err)
	assert.Empty(t, written)
}
