//go:build e2e && soak

package flux

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

var (
	soakFaults = flag.Int("faults", 1000, "how many faults the soak test causes")
	soakSeed   = flag.Uint64("seed", 1, "the seed of the soak test")
)

// soak is one guarded PatchSet that Flux applies and prunes, and the means to disturb it.
type soak struct {
	*stack.Namespace
	t          *testing.T
	controller *stack.Controller
	version    int
}

func (s *soak) files() fixture.Files {
	s.version++
	files := configMaps(8)
	maps.Copy(files, s.Provider())
	files["version.yaml"] = fixture.ConfigMap("version", fmt.Sprint("v", s.version))
	return files
}

func (s *soak) publishWith(changed fixture.Files) func() {
	return func() {
		files := s.files()
		maps.Copy(files, changed)
		s.Publish("upstream", files)
	}
}

func (s *soak) restart(meanwhile func()) func() {
	return func() {
		s.controller.Kill()
		meanwhile()
		s.controller.Start()
	}
}

func (s *soak) faults() map[string]func() {
	wipe := func() { _ = os.RemoveAll(s.controller.StoragePath) } // a running controller may write meanwhile
	cut := func() { damage(s.t, s.controller.StoragePath) }
	return map[string]func(){
		"kill": s.restart(func() {}), "kill and wipe": s.restart(wipe), "kill and damage": s.restart(cut), "wipe": wipe, "damage": cut,
		"broken source":  s.publishWith(fixture.Files{"0.yaml": "["}),
		"dropped CRD":    s.publishWith(fixture.Files{"config/crd.yaml": ""}),
		"emptied source": func() { s.Publish("upstream", fixture.Files{"README.md": fmt.Sprint(s.version)}) },
		"shrunk source":  func() { s.Publish("upstream", fixture.Files{"crd.yaml": s.files()["config/crd.yaml"]}) },
		"hung source":    func() { s.PublishHung("upstream") },
		"deleted ExternalArtifact": func() {
			external := &sourcev1.ExternalArtifact{ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, Name: "lantern"}}
			require.NoError(s.t, client.IgnoreNotFound(s.Delete(s.t.Context(), external)))
		},
	}
}

// settle repairs the source, waits until Flux has applied that, and returns the UIDs of the live objects.
func (s *soak) settle() string {
	s.publishWith(nil)()
	want := fmt.Sprint("v", s.version)
	stack.AwaitObject(s.Namespace, "version", func(c *corev1.ConfigMap) bool { return c.Data["value"] == want })
	revision := s.AwaitReady("lantern").Status.Artifact.Revision
	stack.AwaitObject(s.Namespace, "apply", func(k *kustomizev1.Kustomization) bool { return k.Status.LastAppliedRevision == revision })
	return s.Kubectl(s.t, "-n", s.Name, "get", "configmaps,deployments,lamps."+s.Group(), "-o", "custom-columns=NAME:.metadata.name,UID:.metadata.uid")
}

func TestSoak(t *testing.T) {
	const betweenChecks, betweenRestarts = 20, 200
	own, newTenant := ownShard(t, "soak")
	s := &soak{Namespace: newTenant(t), t: t, controller: own}
	s.Apply(fixture.PatchSet("lantern", fromArtifact), s.Kustomization("ExternalArtifact", "lantern"))
	fleet := newSoakedRelease(t, newTenant(t))
	settle := func() string { return s.settle() + fleet.settle() }
	live := settle()

	ctx, stop := context.WithCancel(t.Context())
	var consumer sync.WaitGroup
	var fetched atomic.Int64
	consumer.Go(func() { consume(ctx, t, s.Namespace, &fetched) })
	consumer.Go(func() { fleet.watch(ctx) })
	defer consumer.Wait()
	defer stop()

	random, faults, caused := rand.New(rand.NewPCG(*soakSeed, 0)), s.faults(), map[string]int{}
	maps.Copy(faults, fleet.faults())
	names := slices.Sorted(maps.Keys(faults))
	for i := range *soakFaults {
		if random.IntN(2) == 0 { // so that faults also fall inside good renders
			s.publishWith(nil)()
			fleet.publish("1.0.0")
			time.Sleep(time.Duration(random.IntN(40)) * time.Millisecond)
		}
		if name := names[random.IntN(len(names))]; i%betweenRestarts == betweenRestarts/2 {
			cluster.RestartAPIServer(t)
			caused["API server restart"]++
		} else {
			faults[name]()
			caused[name]++
		}
		time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		if (i+1)%betweenChecks == 0 {
			require.Equal(t, live, settle(), "after %d faults", i+1)
		}
	}
	assert.Equal(t, live, settle())
	assert.Positive(t, fetched.Load())
	t.Logf("no object was lost, and %d fetched artifacts were whole, through: %v", fetched.Load(), caused)
}
