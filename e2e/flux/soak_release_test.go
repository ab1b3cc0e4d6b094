//go:build e2e && soak

package flux

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// soakedRelease is a PatchSet that patches inside a HelmRelease, and the means to disturb it.
type soakedRelease struct {
	*stack.Namespace
	t       *testing.T
	version int
}

func newSoakedRelease(t *testing.T, tenant *stack.Namespace) *soakedRelease {
	charts := fixture.NewChartRepository(t)
	charts.Add("1.0.0", releaseChart("1.0.0", "app"))
	charts.Add("2.0.0", releaseChart("2.0.0", "renamed"))
	tenant.Apply(sourceIn(tenant, "HelmRepository", "url: "+charts.URL), tenant.Kustomization("ExternalArtifact", "lantern"), fixture.PatchSet("lantern", fromArtifact+
		"  helmReleases: {name: .*}\n  containerPatches: [{containers: {names: [app]}, patch: 'env: [{name: HTTPS_PROXY, value: proxy.example}]'}]\n"))
	return &soakedRelease{Namespace: tenant, t: t}
}

// publish commits a version of the chart, with a new value that shows in the Deployment.
func (s *soakedRelease) publish(chartVersion string) {
	s.version++
	spec := strings.Replace(fromRepository, "1.0.0", chartVersion, 1) + fmt.Sprintf(", values: {password: v%d}", s.version)
	s.Publish("upstream", fixture.Files{"release.yaml": helmRelease(s.Namespace, spec), "other.yaml": fixture.ConfigMap("other", "1")})
}

func (s *soakedRelease) faults() map[string]func() {
	return map[string]func(){
		"kill helm-controller": func() {
			helmController.Kill()
			helmController.Start()
		},
		"chart that a patch misses": func() { s.publish("2.0.0") },
		"missing chart":             func() { s.publish("3.0.0") },
		"dropped HelmRelease": func() {
			s.Publish("upstream", fixture.Files{"other.yaml": fixture.ConfigMap("other", fmt.Sprint(s.version))})
		},
	}
}

// settle waits until a good commit is installed, and returns the Deployment's UID and the generated password.
func (s *soakedRelease) settle() string {
	s.publish("1.0.0")
	checksum := strings.TrimPrefix(fixture.Digest(fmt.Append(nil, "v", s.version)), "sha256:")
	app := stack.AwaitObject(s.Namespace, "app", func(d *appsv1.Deployment) bool { return d.Spec.Template.Annotations["checksum"] == checksum })
	return fmt.Sprint(app.UID, stack.AwaitObject(s.Namespace, "generated", exists[*corev1.Secret]).Data)
}

// watch fails the test if the Deployment is ever seen without its patch.
func (s *soakedRelease) watch(ctx context.Context) {
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		if app := (&appsv1.Deployment{}); s.Get(ctx, s.Key("app"), app) == nil {
			assert.True(s.t, hasProxy(app))
		}
	}
}
