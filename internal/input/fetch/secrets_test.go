package fetch_test

import (
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/fetch"
)

const secret = "tangerine42"

// newFetcher returns a fetcher with an empty cache and home directory, and what it reports as progress.
func newFetcher(t *testing.T, home fixture.Files) (*fetch.Fetcher, *strings.Builder) {
	t.Helper()
	t.Setenv("HOME", home.Write(t))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ASKPASS", "")
	progress := &strings.Builder{}
	return &fetch.Fetcher{CacheDir: t.TempDir(), Client: &http.Client{}, Progress: progress}, progress
}

func chartAt(address, version string) fetch.Chart {
	return fetch.Chart{
		HelmChartSpec: sourcev1.HelmChartSpec{Chart: "lantern", Version: version},
		Repository:    sourcev1.HelmRepositorySpec{URL: address},
		Admit:         func(string) error { return nil },
	}
}

func TestNoErrorShowsASecret(t *testing.T) {
	echo := func(status int) http.HandlerFunc {
		return func(response http.ResponseWriter, request *http.Request) {
			_, password, _ := request.BasicAuth()
			http.Error(response, request.URL.RawQuery+" "+password, status)
		}
	}
	redirect := func(location string) http.HandlerFunc {
		return func(response http.ResponseWriter, _ *http.Request) {
			response.Header().Set("Location", location)
			response.WriteHeader(http.StatusFound)
		}
	}
	for name, handler := range map[string]http.HandlerFunc{
		"200": echo(http.StatusOK), "400": echo(http.StatusBadRequest), "403": echo(http.StatusForbidden), "404": echo(http.StatusNotFound),
		"a redirect loop":      redirect("/again?signature=" + secret),
		"a malformed redirect": redirect("/%zz?signature=" + secret),
	} {
		t.Run(name, func(t *testing.T) {
			fetcher, progress := newFetcher(t, nil)
			server := fixture.NewFileServer(t)
			for _, path := range []string{"/a", "/a/info/refs", "/a/index.yaml", "/v2/", "/again"} {
				server.Handle(path, handler)
			}
			host := server.Listener.Addr().String()
			for _, address := range []string{host + "/a", host + "/a?token=" + secret, host + "/a?" + secret, "me:" + secret + "@" + host + "/a", secret + "@" + host + "/a"} {
				_, gitErr := fetcher.Git(t.Context(), sourcev1.GitRepositorySpec{URL: "http://" + address}, "")
				_, ociErr := fetcher.OCI(t.Context(), sourcev1.OCIRepositorySpec{URL: "oci://" + address, Insecure: true}, "")
				_, chartErr := fetcher.Chart(t.Context(), chartAt("http://"+address, ""))
				_, urlErr := fetcher.URL(t.Context(), "http://"+address, fixture.Digest(""))
				for _, err := range []error{gitErr, ociErr, chartErr, urlErr} {
					require.Error(t, err, address)
					assert.NotContains(t, err.Error(), secret)
				}
			}
			assert.NotContains(t, progress.String(), secret)
		})
	}
}

func TestTheCacheHoldsNoSecret(t *testing.T) {
	fetcher, progress := newFetcher(t, nil)
	content := []byte(fixture.ConfigMap("a", "b"))
	withLogin := func(address string) string { return strings.Replace(address, "://", "://me:"+secret+"@", 1) }
	_, err := fetcher.URL(t.Context(), withLogin(fixture.NewFileServer(t).Put("/a.yaml", content))+"?token="+secret, fixture.Digest(content))
	require.NoError(t, err)
	_, err = fetcher.Chart(t.Context(), chartAt(withLogin(fixture.NewChartRepository(t, "1.0.0").URL)+"?token="+secret, ""))
	require.NoError(t, err)
	_, err = fetcher.Git(t.Context(), sourcev1.GitRepositorySpec{URL: withLogin(fixture.NewRepository(t, fixture.Files{"a.yaml": "a"}).URL)}, "main")
	require.NoError(t, err)

	assert.NotContains(t, progress.String(), secret)
	require.NoError(t, filepath.WalkDir(fetcher.CacheDir, func(name string, entry fs.DirEntry, err error) error {
		assert.NotContains(t, name, secret)
		if err == nil && !entry.IsDir() {
			assert.NotContains(t, fixture.Read(t, name), secret, name)
		}
		return err
	}))
}

func TestARedirectDoesNotPassTheQueryOn(t *testing.T) {
	fetcher, _ := newFetcher(t, nil)
	content, storage := []byte(fixture.ConfigMap("a", "b")), fixture.NewFileServer(t)
	storage.Admit(func(request *http.Request) bool { return !strings.Contains(request.Referer(), secret) })
	address := fixture.NewFileServer(t).Handle("/a.yaml", http.RedirectHandler(storage.Put("/a.yaml", content), http.StatusFound))
	fetched, err := fetcher.URL(t.Context(), address+"?token="+secret, fixture.Digest(content))
	require.NoError(t, err)
	assert.FileExists(t, filepath.Join(fetched.Dir, "a.yaml"))
}
