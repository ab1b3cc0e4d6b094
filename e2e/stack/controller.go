package stack

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// ShardLabel is the label that Flux's guides shard by.
const ShardLabel = "sharding.fluxcd.io/key"

// MemoryLimit is that of the shipped Deployment.
const MemoryLimit = 1 << 30

// Controller is the PatchSet controller's binary, running under the shipped RBAC role.
type Controller struct {
	*Process
	StoragePath, Address, Kubeconfig string
	MetricsURL, HealthURL            string
}

// NewController returns a controller that has not been started.
func (c *Cluster) NewController(t fixture.T, binary string, args ...string) *Controller {
	t.Helper()
	metrics, health := FreeAddress(t), FreeAddress(t)
	controller := &Controller{
		StoragePath: t.TempDir(), Address: FreeAddress(t), Kubeconfig: c.serviceAccountKubeconfig(t),
		MetricsURL: "http://" + metrics + "/metrics", HealthURL: "http://" + health,
	}
	controller.Process = NewProcess(t, binary, append([]string{
		"--storage-path=" + controller.StoragePath, "--storage-addr=" + controller.Address, "--storage-adv-addr=" + controller.Address,
		"--metrics-addr=" + metrics, "--health-addr=" + health, "--max-retry-delay=2s",
	}, args...)...)
	controller.Env = append(controller.Env, "KUBECONFIG="+controller.Kubeconfig, "RUNTIME_NAMESPACE="+FluxNamespace, fmt.Sprint("GOMEMLIMIT=", MemoryLimit))
	return controller
}

// StartController starts a controller. When it ends, its log must show no race and no denied request.
func (c *Cluster) StartController(t fixture.T, binary string, args ...string) *Controller {
	t.Helper()
	controller := c.NewController(t, binary, args...)
	controller.Start()
	t.Cleanup(func() {
		log := c.withoutDenialsInRestarts(controller.Log())
		for _, sign := range []string{"DATA RACE", "panic", denial} {
			_, rest, found := strings.Cut(log, sign)
			require.False(t, found, "the controller's log has: %s%.3000s", sign, rest)
		}
	})
	Await(t, func() error {
		if _, err := Get(controller.HealthURL + "/readyz"); err != nil {
			return fmt.Errorf("%w\n%s", err, controller.Log())
		}
		return nil
	})
	return controller
}

const denial = "is forbidden: User"

func (c *Cluster) withoutDenialsInRestarts(log string) string {
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(log)), func(line string) bool {
		var entry struct {
			Time time.Time `json:"ts"`
		}
		return strings.Contains(line, denial) && json.Unmarshal([]byte(line), &entry) == nil &&
			slices.ContainsFunc(c.restarts, func(p period) bool { return entry.Time.After(p.from) && entry.Time.Before(p.until) })
	}), "")
}

func (c *Cluster) serviceAccountKubeconfig(t fixture.T) string {
	const day = 24 * 60 * 60
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: FluxNamespace, Name: "patchset-controller"}}
	token := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(day))}}
	require.NoError(t, c.SubResource("token").Create(t.Context(), account, token))
	config, err := clientcmd.LoadFromFile(c.Kubeconfig)
	require.NoError(t, err)
	for name := range config.AuthInfos {
		config.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: token.Status.Token}
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*config, path))
	return path
}

// Metric returns the sum of the controller's samples whose name and labels hold all the given texts.
func (c *Controller) Metric(texts ...string) float64 {
	c.t.Helper()
	page, err := Get(c.MetricsURL)
	require.NoError(c.t, err)
	var sum float64
samples:
	for line := range strings.Lines(string(page)) {
		for _, text := range texts {
			if line[0] == '#' || !strings.Contains(line, text) {
				continue samples
			}
		}
		value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
		require.NoError(c.t, err)
		sum += value
	}
	return sum
}

// Writes returns how many requests the controller has made that could change something.
func (c *Controller) Writes() float64 {
	const requests = "rest_client_requests_total"
	var sum float64
	for _, method := range []string{"POST", "PUT", "PATCH", "DELETE"} {
		sum += c.Metric(requests, `method="`+method+`"`)
	}
	return sum
}

// Get returns the body of a URL that answers 200.
func Get(url string) ([]byte, error) {
	response, err := http.Get(url)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}
