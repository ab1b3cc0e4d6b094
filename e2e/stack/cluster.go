// Package stack runs a real Kubernetes control plane, Flux and the PatchSet controller on loopback,
// without Docker, for the tests, the demo and the benchmarks.
package stack

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/go-logr/logr"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	clientscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// FluxNamespace is where config/default installs the controller.
const FluxNamespace = "flux-system"

// Cluster is etcd and kube-apiserver, with Flux's CRDs and config/default installed.
type Cluster struct {
	client.WithWatch
	// Kubeconfig is the path of an administrator's.
	Kubeconfig string
	// Assets is the directory of Kubernetes' binaries.
	Assets string

	apiServer *envtest.APIServer
	// restarts are when the API server was starting again. It then denies everyone until it has read the roles.
	restarts []period
}

type period struct{ from, until time.Time }

// NewCluster starts a cluster.
func NewCluster(t fixture.T) *Cluster {
	t.Helper()
	log.SetLogger(logr.Discard())
	c := &Cluster{Assets: fixture.Tool(t, "kubernetes"), Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	environment := &envtest.Environment{
		BinaryAssetsDirectory: c.Assets, UseExistingCluster: new(false), ErrorIfCRDPathMissing: true,
		CRDDirectoryPaths:        []string{fixture.Tool(t, "source-crds"), fixture.Tool(t, "kustomize-crds")},
		ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience,
	}
	c.apiServer = environment.ControlPlane.GetAPIServer()
	c.apiServer.CertDir = t.TempDir() // so that its keys outlast a restart
	c.apiServer.Configure().Set("shutdown-send-retry-after", "true").
		Set("bind-address", "127.0.0.1").Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	config, err := environment.Start()
	require.NoError(t, err)
	t.Cleanup(func() { _ = environment.Stop() })
	require.NoError(t, os.WriteFile(c.Kubeconfig, environment.KubeConfig, 0o600))

	scheme := runtime.NewScheme()
	require.NoError(t, errors.Join(
		clientscheme.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), sourcev1.AddToScheme(scheme), kustomizev1.AddToScheme(scheme)))
	c.WithWatch, err = client.NewWithWatch(config, client.Options{Scheme: scheme})
	require.NoError(t, err)

	require.NoError(t, c.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: FluxNamespace, Labels: Restricted()}}))
	// Pod Security only warns about a Deployment, so the warning has to be made to count.
	c.Kubectl(t, "apply", "--warnings-as-errors", "-k", fixture.Root("config", "default"))
	c.Kubectl(t, "wait", "--for=condition=Established", "crd/patchsets.patchset.dev")
	return c
}

// RestartAPIServer stops the API server, and starts it again on the same data and address.
func (c *Cluster) RestartAPIServer(t fixture.T) {
	t.Helper()
	from := time.Now()
	require.NoError(t, c.apiServer.Stop())
	require.NoError(t, c.apiServer.Start())
	Await(t, func() error { return c.List(t.Context(), &v1alpha1.PatchSetList{}, client.Limit(1)) })
	const toLog = time.Second // a client logs an answer a little after it was given
	c.restarts = append(c.restarts, period{from, time.Now().Add(toLog)})
}

// Restricted returns the labels of a namespace that enforces the restricted Pod Security level.
func Restricted() map[string]string {
	return map[string]string{"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted"}
}

// Kubectl runs a kubectl command that must succeed.
func (c *Cluster) Kubectl(t fixture.T, args ...string) string {
	t.Helper()
	command := fixture.Command{
		Path: filepath.Join(c.Assets, "kubectl"), Env: []string{"KUBECONFIG=" + c.Kubeconfig, "HOME=" + filepath.Dir(c.Kubeconfig)},
	}
	return command.Output(t, args...)
}

// Objects reads manifests as Kubernetes does.
func Objects(t fixture.T, manifests string) []*unstructured.Unstructured {
	t.Helper()
	var objects []*unstructured.Unstructured
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests))
	for {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return objects
		}
		require.NoError(t, err)
		if object.Object != nil {
			objects = append(objects, object)
		}
	}
}

// StartFlux starts kube-controller-manager, source-controller and kustomize-controller.
func (c *Cluster) StartFlux(t fixture.T) {
	t.Helper()
	manager := filepath.Join(c.Assets, "kube-controller-manager")
	require.FileExists(t, manager, "install micromamba, or set KUBEBUILDER_ASSETS to a directory that also has kube-controller-manager")
	flux, storage := fixture.Tool(t, "flux"), FreeAddress(t)
	for _, process := range []*Process{
		NewProcess(t, manager, "--kubeconfig="+c.Kubeconfig, "--bind-address=127.0.0.1", "--secure-port=0", "--leader-elect=false",
			"--controllers=deployment,replicaset,serviceaccount,garbagecollector,namespace"),
		NewProcess(t, filepath.Join(flux, "source-controller"), "--storage-path="+t.TempDir(), "--storage-addr="+storage,
			"--storage-adv-addr="+storage, "--metrics-addr=0", "--health-addr="+FreeAddress(t), "--max-retry-delay=2s"),
		NewProcess(t, filepath.Join(flux, "kustomize-controller"), "--feature-gates=ExternalArtifact=true", "--no-remote-bases=true",
			"--metrics-addr=0", "--health-addr="+FreeAddress(t), "--requeue-dependency=1s", "--http-retry=0"),
	} {
		c.Run(process)
	}
}

// StartHelmController installs the HelmRelease CRD, and starts helm-controller.
func (c *Cluster) StartHelmController(t fixture.T) *Process {
	t.Helper()
	c.InstallCRDs(t, "helm-crds")
	process := NewProcess(t, filepath.Join(fixture.Tool(t, "flux"), "helm-controller"), "--metrics-addr=0", "--health-addr="+FreeAddress(t), "--max-retry-delay=2s")
	c.Run(process)
	return process
}

// Run starts a process as an administrator of the cluster.
func (c *Cluster) Run(process *Process) {
	process.Env = append(process.Env, "KUBECONFIG="+c.Kubeconfig)
	process.Start()
}

// InstallCRDs installs those that .ci/tools has under a name.
func (c *Cluster) InstallCRDs(t fixture.T, name string) {
	t.Helper()
	c.Kubectl(t, "apply", "--server-side", "-f", fixture.Tool(t, name))
	c.Kubectl(t, "wait", "--for=condition=Established", "crd", "--all")
}
