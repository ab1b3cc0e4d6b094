package fetch_test

import (
	"errors"
	"fmt"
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

// serveIndex serves an index of the chart "lantern" with the given entries, which are in flow style.
func serveIndex(server *fixture.FileServer, entries ...string) {
	server.Put("/index.yaml", []byte("entries: {lantern: ["+strings.Join(entries, ", ")+"]}"))
}

func serveChart(t *testing.T, server *fixture.FileServer, version string) (address string) {
	return server.Put("/lantern-"+version+".tgz", fixture.Chart(version).Archive(t))
}

func assertVersion(t *testing.T, want string, content fetch.Content, err error) {
	t.Helper()
	require.NoError(t, err)
	assert.Contains(t, fixture.Read(t, filepath.Join(content.Dir, "lantern", "Chart.yaml")), "version: "+want+"\n")
}

func TestTheNewestBuildOfAVersionWins(t *testing.T) {
	fetcher, _ := newFetcher(t, nil)
	server := fixture.NewFileServer(t)
	entry := func(version, day string) string {
		return fmt.Sprintf("{version: %s, urls: ['%s'], created: '2025-01-%sT00:00:00.5Z'}", version, serveChart(t, server, version), day)
	}
	serveIndex(server, entry("1.0.0+a", "01"), entry("1.0.0+b", "03"), entry("1.0.0+c", "02"), entry("0.9.0", "04"))
	for version, want := range map[string]string{"": "1.0.0+b", "1.0.0": "1.0.0+b", "1.0.0+a": "1.0.0+a"} {
		content, err := fetcher.Chart(t.Context(), chartAt(server.URL, version))
		assertVersion(t, want, content, err)
	}
}

func TestAStaleDigestInAnIndexIsIgnored(t *testing.T) {
	fetcher, _ := newFetcher(t, nil)
	server := fixture.NewFileServer(t)
	serveIndex(server, fmt.Sprintf("{version: 1.0.0, urls: ['%s'], digest: '%s'}", serveChart(t, server, "1.0.0"), fixture.Digest("another build")))
	content, err := fetcher.Chart(t.Context(), chartAt(server.URL, "1.0.0"))
	assertVersion(t, "1.0.0", content, err)
}

func TestAnIndexMayPointToARegistry(t *testing.T) {
	fetcher, _ := newFetcher(t, nil)
	server, registry := fixture.NewFileServer(t), fixture.NewRegistry(t)
	for _, version := range []string{"1.0.0", "2.0.0+7"} {
		registry.PushChart(version, fixture.Chart(version))
	}
	serveIndex(server, "{version: 1.0.0, urls: ['"+registry.Repository+":1.0.0']}", "{version: 2.0.0+7, urls: ['"+registry.Repository+"']}")

	refused, refusal := chartAt(server.URL, ""), errors.New("not allowed")
	refused.Admit = func(string) error { return refusal }
	_, err := fetcher.Chart(t.Context(), refused)
	require.ErrorIs(t, err, refusal)

	for _, version := range []string{"1.0.0", "2.0.0+7"} {
		content, err := fetcher.Chart(t.Context(), chartAt(server.URL, version))
		assertVersion(t, version, content, err)
	}
}

func TestAnUnderscoreIsAPlusOnlyInAChartsTags(t *testing.T) {
	fetcher, _ := newFetcher(t, nil)
	registry := fixture.NewRegistry(t)
	for _, version := range []string{"1.0.0", "1.1.0+7"} {
		registry.PushChart(version, fixture.Chart(version))
	}
	for mediaType, want := range map[string]string{"": "1.0.0", "application/vnd.cncf.helm.chart.content.v1.tar+gzip": "1.1.0+7"} {
		content, err := fetcher.OCI(t.Context(), sourcev1.OCIRepositorySpec{
			URL: registry.Repository, Reference: &sourcev1.OCIRepositoryRef{SemVer: "1.x"}, LayerSelector: &sourcev1.OCILayerSelector{MediaType: mediaType},
		}, "")
		assertVersion(t, want, content, err)
	}
}

func TestCredentialsNeedNoChallenge(t *testing.T) {
	hasPassword := func(request *http.Request) bool {
		_, password, _ := request.BasicAuth()
		return password == secret
	}
	private, public := fixture.NewFileServer(t), fixture.NewFileServer(t)
	private.Admit(hasPassword)
	public.Admit(func(request *http.Request) bool { return !hasPassword(request) })
	serveIndex(private, "{version: 1.0.0, urls: ['"+serveChart(t, private, "1.0.0")+"']}", "{version: 2.0.0, urls: ['"+serveChart(t, public, "2.0.0")+"']}")
	for address, home := range map[string]fixture.Files{
		private.URL: {".netrc": "machine 127.0.0.1 login me password " + secret + "\n"},
		strings.Replace(private.URL, "://", "://me:"+secret+"@", 1): nil,
	} {
		fetcher, _ := newFetcher(t, home)
		for _, version := range []string{"1.0.0", "2.0.0"} {
			content, err := fetcher.Chart(t.Context(), chartAt(address, version))
			assertVersion(t, version, content, err)
		}
	}
}
