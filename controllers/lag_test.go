package controllers_test

import (
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// relay stands between a controller and the API server.
type relay struct {
	// While lags is set, the watch of PatchSets gives nothing more.
	lags atomic.Bool
}

// newRelay points a kubeconfig at a relay to its server.
func newRelay(t *testing.T, kubeconfig string) *relay {
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	require.NoError(t, err)
	target, urlErr := url.Parse(config.Host)
	transport, err := rest.TransportFor(config)
	require.NoError(t, errors.Join(urlErr, err))
	r, proxy := &relay{}, httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.ModifyResponse, proxy.ErrorLog = transport, r.observe, log.New(io.Discard, "", 0)
	server := httptest.NewServer(proxy)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	require.NoError(t, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{"relay": {Server: server.URL}},
		Contexts: map[string]*clientcmdapi.Context{"relay": {Cluster: "relay"}}, CurrentContext: "relay",
	}, kubeconfig))
	return r
}

func (r *relay) observe(response *http.Response) error {
	if request := response.Request; request.URL.Query().Has("watch") && strings.HasSuffix(request.URL.Path, "/patchsets") {
		response.Body = laggingBody{response.Body, &r.lags, request.Context().Done()}
	}
	return nil
}

type laggingBody struct {
	io.ReadCloser
	lags  *atomic.Bool
	ended <-chan struct{}
}

func (b laggingBody) Read(buffer []byte) (int, error) {
	length, err := b.ReadCloser.Read(buffer)
	if b.lags.Load() {
		<-b.ended
	}
	return length, err
}

func TestALaggingWatchHidesNoSuspension(t *testing.T) {
	own := stack.NewCluster(t)
	process := own.NewController(t, fixture.Build(t, "patchset-controller", "-race"), "--min-interval=0")
	api := newRelay(t, process.Kubeconfig)
	t.Cleanup(process.Kill) // before the relay, which waits for its watches
	process.Start()
	tenant := own.NewNamespace(t, nil)
	publish := func(value string) {
		tenant.Publish("upstream", fixture.Files{"a.yaml": fixture.ConfigMap("a", value)})
	}
	publish("first")
	tenant.Apply(fixture.PatchSet("a", fromUpstream))
	last := tenant.AwaitReady("a").Status.Artifact

	api.lags.Store(true)
	tenant.Apply(fixture.PatchSet("a", fromUpstream+"  suspend: true\n"))
	publish("second")
	suspended := stack.AwaitObject(tenant, "a", func(p *v1alpha1.PatchSet) bool { return p.Status.State == v1alpha1.StateSuspended })
	assert.Equal(t, last, suspended.Status.Artifact)
	assert.Equal(t, last, stack.AwaitObject(tenant, "a", func(*sourcev1.ExternalArtifact) bool { return true }).Status.Artifact)
	assert.NotContains(t, process.Log(), "DATA RACE")
}
