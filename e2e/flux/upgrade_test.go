//go:build e2e

package flux

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// written is what the controller of that commit left in the namespace "upgraded": its objects, and its storage.
const written = "testdata/cb0bb32"

func upgradedSource() fixture.Files {
	files := configMaps(4)
	files["metadata.yaml"] = "releaseSeries: []\n"
	return files
}

// restore creates the recorded objects, each with its status and its owner's new UID.
func restore(t *testing.T, tenant *stack.Namespace, dir string) {
	owners := map[string]types.UID{}
	for _, object := range stack.Objects(t, fixture.Read(t, filepath.Join(dir, "objects.yaml"))) {
		status, references := object.Object["status"], object.GetOwnerReferences()
		for i := range references {
			references[i].UID = owners[references[i].Name]
		}
		object.SetOwnerReferences(references)
		require.NoError(t, tenant.Create(t.Context(), object))
		if object.Object["status"] = status; object.GetKind() == v1alpha1.Kind {
			owners[object.GetName()] = object.GetUID()
		}
		require.NoError(t, tenant.Status().Update(t.Context(), object))
	}
}

// namedTenant returns a namespace, and a shard, of the name that recorded objects have.
func namedTenant(t *testing.T, name string) *stack.Namespace {
	tenant := cluster.NewNamespace(t, nil)
	tenant.Name, tenant.Shard = name, name
	require.NoError(t, tenant.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}))
	return tenant
}

func TestAStoredListOfObjectsGuardsAPatchSetWithoutRemovals(t *testing.T) {
	tenant := namedTenant(t, "stored")
	tenant.Publish("upstream", configMaps(4))
	restore(t, tenant, "testdata/585c0c2")
	cluster.StartController(t, controllerBinary, "--watch-label-selector="+stack.ShardLabel+"=stored")
	assert.Contains(t, message(tenant.AwaitReason("lantern", v1alpha1.RemovalBlockedReason)), "1 protected object: Namespace/shop")
}

func TestUpgradeInPlace(t *testing.T) {
	tenant := namedTenant(t, "upgraded")
	tenant.Publish("upstream", upgradedSource())
	restore(t, tenant, written)
	before := map[string]*sourcev1.ExternalArtifact{}
	for _, name := range []string{"ready", "suspended", "provider", "lost"} {
		before[name] = stack.AwaitObject(tenant, name, exists[*sourcev1.ExternalArtifact])
	}
	own := cluster.NewController(t, controllerBinary, "--watch-label-selector="+stack.ShardLabel+"=upgraded")
	require.NoError(t, os.CopyFS(own.StoragePath, os.DirFS(filepath.Join(written, "storage"))))
	require.NoError(t, os.Remove(filepath.Join(own.StoragePath, before["lost"].Status.Artifact.Path)))
	tenant.Apply(tenant.Kustomization("ExternalArtifact", "ready"))
	own.Start()

	for name, old := range before {
		now := stack.AwaitObject(tenant, name, func(e *sourcev1.ExternalArtifact) bool { return strings.Contains(e.Status.Artifact.URL, own.Address) })
		assert.Equal(t, old.UID, now.UID)
		assert.Equal(t, old.Status.Artifact.Revision, now.Status.Artifact.Revision)
		assert.Equal(t, old.Status.Artifact.Digest, now.Status.Artifact.Digest)
	}
	stack.AwaitObject(tenant, "ready", func(p *v1alpha1.PatchSet) bool {
		return strings.Contains(p.Status.Artifact.URL, own.Address) && conditions.IsReady(p)
	})
	stack.AwaitObject(tenant, "c3", exists[*corev1.ConfigMap])
	tenant.AwaitEvent(v1alpha1.ArtifactLostCondition)
	for _, event := range tenant.Events() {
		assert.NotEqual(t, v1alpha1.NewArtifactReason, event.Reason)
	}

	t.Log("what was learned from the files guards the next revision, though the files are gone")
	own.Kill()
	require.NoError(t, os.RemoveAll(own.StoragePath))
	tenant.Publish("upstream", fixture.Files{"0.yaml": upgradedSource()["0.yaml"], "metadata.yaml": "releaseSeries: [{major: 1, minor: 4, contract: v1beta1}]\n"})
	for name := range before {
		tenant.Kubectl(t, "-n", tenant.Name, "patch", "patchset", name, "--type=merge", "-p", `{"spec": {"suspend": false}}`)
	}
	own.Start()
	for name, want := range map[string]string{"ready": "3 of its 4", "suspended": "3 of its 4", "provider": "3 of its 4", "lost": "are not known"} {
		assert.Contains(t, message(tenant.AwaitReason(name, v1alpha1.RemovalBlockedReason)), want, name)
	}
}
