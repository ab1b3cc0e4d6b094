//go:build e2e

package flux

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func crdOf(group, kind string) string {
	return fmt.Sprintf("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: %[3]ss.%[1]s}\n"+
		"spec: {group: %[1]s, scope: Namespaced, names: {kind: %[2]s, plural: %[3]ss}, versions: [{name: v1, served: true, storage: true, "+
		"schema: {openAPIV3Schema: {type: object}}}]}\n", group, kind, strings.ToLower(kind))
}

// chartWith returns a chart that has a ConfigMap with the minor version, and an object under a condition.
func chartWith(condition, object string) fixture.Files {
	return fixture.Files{
		"Chart.yaml":       "{apiVersion: v2, name: lantern, version: 1.0.0}",
		"templates/a.yaml": fixture.ConfigMap("version", "minor-{{ .Capabilities.KubeVersion.Minor }}"),
		"templates/b.yaml": "{{ if " + condition + " }}\n" + object + "\n{{ end }}\n",
	}
}

func has(api string) string { return fmt.Sprintf("(.Capabilities.APIVersions.Has %q)", api) }

func chartPatchSet(tenant *stack.Namespace, name string) string {
	return fixture.PatchSet(name, fromArtifact+"  helm: {namespace: "+tenant.Name+"}\n")
}

// awaitDiscovery waits until the controller has seen a new CRD, and so all that happened before it.
func awaitDiscovery(t *testing.T) {
	witness := cluster.NewNamespace(t, nil)
	group := witness.Name + ".witness.example"
	witness.Publish("upstream", chartWith(has(group+"/v1"), fixture.ConfigMap("seen", "a")))
	witness.Apply(chartPatchSet(witness, "witness"))
	witness.AwaitReady("witness")
	witness.Apply(crdOf(group, "Witness"))
	witness.AwaitOutput("witness", containing("name: seen"))
}

func TestDiscoveryBringsAnObjectWithItsCRD(t *testing.T) {
	const api = "monitoring.example/v1/ServiceMonitor"
	tenant := cluster.NewNamespace(t, nil)
	tenant.Publish("upstream", chartWith(has(api), "{apiVersion: monitoring.example/v1, kind: ServiceMonitor, metadata: {name: lantern}}"))
	tenant.Apply(chartPatchSet(tenant, "lantern"), tenant.KustomizationInPlace("lantern"))
	chart := tenant.AwaitReady("lantern").Status.Charts[0]
	assert.True(t, chart.Discovered)
	assert.Equal(t, map[string]bool{api: false}, chart.APIVersions)
	assert.Contains(t, tenant.Kubectl(t, "get", "--raw", "/version"), `"`+chart.KubeVersion+`"`)

	tenant.Apply(crdOf("monitoring.example", "ServiceMonitor"))
	tenant.AwaitOutput("lantern", containing("kind: ServiceMonitor"))
	stack.Await(t, func() error {
		if tenant.Kubectl(t, "-n", tenant.Name, "get", "servicemonitors.monitoring.example", "-o", "name") == "" {
			return errors.New("Flux has not applied the ServiceMonitor")
		}
		return nil
	})

	t.Log("a Kustomization for another cluster ends the discovery")
	tenant.Apply(strings.Replace(tenant.KustomizationInPlace("lantern"), "prune: true", "prune: true, suspend: true, kubeConfig: {secretRef: {name: other}}", 1))
	output := tenant.AwaitOutput("lantern", func(manifests string) bool { return !strings.Contains(manifests, "ServiceMonitor") })
	assert.Contains(t, output, "minor-34")
	assert.False(t, tenant.AwaitReady("lantern").Status.Charts[0].Discovered)
}

func TestDiscoveryHidesAChartsOwnCRD(t *testing.T) {
	owner, other := cluster.NewNamespace(t, nil), cluster.NewNamespace(t, nil)
	chart := chartWith("not "+has("own.example/v1"), crdOf("own.example", "Lamp"))
	owner.Publish("upstream", chart)
	owner.Apply(chartPatchSet(owner, "lantern"), owner.KustomizationInPlace("lantern"))
	first := owner.AwaitReady("lantern").Status
	assert.Equal(t, []string{"lamps.own.example"}, first.Charts[0].OwnCRDs)
	stack.AwaitObject(owner, "version", func(*corev1.ConfigMap) bool { return true })
	awaitDiscovery(t)
	again := stack.AwaitObject(owner, "lantern", func(p *v1alpha1.PatchSet) bool { return p.Status.InputDigest != first.InputDigest }).Status
	assert.Equal(t, first.Artifact.Revision, again.Artifact.Revision)

	t.Log("it is known by Flux's labels when the status has no record of it")
	owner.Apply(strings.Replace(chartPatchSet(owner, "lantern"), "helm: {", "helm: {releaseName: renamed, ", 1))
	assert.Equal(t, first.Artifact.Revision, owner.AwaitReady("lantern").Status.Artifact.Revision)

	t.Log("another PatchSet's chart sees it")
	other.Publish("upstream", chart)
	other.Apply(chartPatchSet(other, "lantern"))
	assert.NotContains(t, other.Output("lantern"), "CustomResourceDefinition")
}

// serveAggregatedAPI registers GROUP/v1 with the kind Gauge, and returns its server.
func serveAggregatedAPI(t *testing.T, tenant *stack.Namespace, group string) *httptest.Server {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path != "/apis/"+group+"/v1" {
			http.NotFound(w, request)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"kind":"APIResourceList","apiVersion":"v1","groupVersion":"%s/v1","resources":`+
			`[{"name":"gauges","singularName":"gauge","kind":"Gauge","namespaced":false,"verbs":["get"]}]}`, group)
	}))
	t.Cleanup(server.Close)
	_, port, err := net.SplitHostPort(server.Listener.Addr().String())
	require.NoError(t, err)
	tenant.Apply("{apiVersion: v1, kind: Service, metadata: {name: api}, spec: {type: ExternalName, externalName: localhost}}\n",
		fmt.Sprintf("{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.%s}, spec: {group: %[1]s, version: v1, "+
			"groupPriorityMinimum: 100, versionPriority: 100, insecureSkipTLSVerify: true, service: {namespace: %s, name: api, port: %s}}}\n", group, tenant.Name, port))
	t.Cleanup(func() {
		_ = cluster.Delete(context.Background(), stack.Objects(t, "{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1."+group+"}}")[0])
	})
	tenant.Kubectl(t, "wait", "--for=condition=Available", "apiservice/v1."+group)
	return server
}

func TestDiscoveryOfAnAggregatedAPIThatIsDown(t *testing.T) {
	const group = "gauges.example"
	tenant := cluster.NewNamespace(t, nil)
	server := serveAggregatedAPI(t, tenant, group)
	tenant.Publish("upstream", chartWith("and "+has(group+"/v1")+" "+has(group+"/v1/Gauge"), fixture.ConfigMap("gauges", "a")))
	tenant.Apply(chartPatchSet(tenant, "lantern"))
	awaitDiscovery(t)
	before := tenant.AwaitOutput("lantern", containing("name: gauges"))

	server.Close()
	// The API server checks an APIService at once when its spec changes.
	tenant.Kubectl(t, "patch", "apiservice/v1."+group, "--type=merge", "-p", `{"spec":{"versionPriority":99}}`)
	tenant.Kubectl(t, "wait", "--for=condition=Available=false", "apiservice/v1."+group)
	stack.Await(t, func() error {
		if !strings.Contains(tenant.Kubectl(t, "api-versions"), group) {
			return nil
		}
		return errors.New("discovery still lists the API")
	})
	awaitDiscovery(t)
	tenant.Apply(chartPatchSet(tenant, "later"))
	assert.Equal(t, before, tenant.Output("lantern"))
	assert.Equal(t, before, tenant.Output("later"))

	t.Log("a controller that has never heard from it does not guess")
	sharded := cluster.NewNamespace(t, nil)
	sharded.Shard = "discovery"
	cluster.StartController(t, controllerBinary, "--watch-label-selector="+stack.ShardLabel+"=discovery")
	sharded.Publish("upstream", chartWith(has(group+"/v1/Gauge"), fixture.ConfigMap("gauges", "a")))
	sharded.Apply(chartPatchSet(sharded, "lantern"))
	assert.Contains(t, message(sharded.AwaitReason("lantern", v1alpha1.FetchFailedReason)), group)
}

func TestParametersInACluster(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	tenant.Publish("east", chartWith("eq .Values.size 2.0", fixture.ConfigMap("two", "a")))
	spec := func(namespace string) string {
		return fixture.PatchSet("lantern", "  parameters: [{name: ZONE, default: east}, {name: SIZE, default: 2}, {name: FILLED}, {name: NS"+namespace+"}]\n"+
			"  sourceRef: {kind: ExternalArtifact, name: '${ZONE}'}\n  helm:\n    namespace: ${NS}\n    values:\n      size: ${SIZE}\n")
	}
	tenant.Apply(spec(", default: shop"))
	assert.Contains(t, tenant.AwaitOutput("lantern", containing("name: two")), "namespace: shop")
	tenant.Publish("east", chartWith("true", fixture.ConfigMap("newer", "a")))
	tenant.AwaitOutput("lantern", containing("name: newer"))

	tenant.Apply(spec(""))
	assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.RenderFailedReason)), "the parameter NS has no value")
	tenant.Apply(spec(", default: Not_A_Name"))
	assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.RenderFailedReason)), "helm.namespace")
}
