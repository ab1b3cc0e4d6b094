package validity_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/update"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// sample is an object, and merge patches for it.
type sample struct {
	Object  json.RawMessage   `json:"object"`
	Changes []json.RawMessage `json:"changes"`
}

// applier applies manifests as Flux does, with server-side apply.
type applier struct {
	*stack.Cluster
	t *testing.T
}

func (a applier) apply(manifest string, options ...client.ApplyOption) (*unstructured.Unstructured, error) {
	object := stack.Objects(a.t, manifest)[0]
	object.SetNamespace("default")
	options = append(options, client.FieldOwner("flux"), client.ForceOwnership)
	return object, a.Apply(a.t.Context(), client.ApplyConfigurationFromUnstructured(object), options...)
}

// update creates one version of an object, and returns what the server says to the next. It returns false
// if the server would not create either.
func (a applier) update(old, updated string) (tried bool, refusal error) {
	if _, err := a.apply(updated, client.DryRunAll); err != nil {
		return false, nil
	}
	live, err := a.apply(old)
	if err != nil {
		return false, nil
	}
	switch live.GetKind() {
	case "PersistentVolumeClaim":
		size, _, _ := unstructured.NestedString(live.Object, "spec", "resources", "requests", "storage")
		bound := fmt.Appendf(nil, `{"status": {"phase": "Bound", "capacity": {"storage": %q}}}`, size)
		require.NoError(a.t, a.Status().Patch(a.t.Context(), live, client.RawPatch(types.MergePatchType, bound)))
	case "CustomResourceDefinition":
		a.Kubectl(a.t, "wait", "--for=condition=Established", "crd/"+live.GetName())
	}
	_, refusal = a.apply(updated, client.DryRunAll)
	require.NoError(a.t, a.Delete(a.t.Context(), live))
	return !apierrors.IsForbidden(refusal), refusal // admission refuses for what the cluster lacks
}

// changed returns an object with one change: a sample's, a random one, or a default of the server's spelled out.
func (g generator) changed(server applier, object string, changes []json.RawMessage) string {
	roll := g.IntN(4)
	if roll < 2 {
		merged, err := jsonpatch.MergePatch([]byte(object), changes[g.IntN(len(changes))])
		require.NoError(g.t, err)
		return string(merged)
	}
	source := stack.Objects(g.t, object)[0]
	if roll == 2 {
		source, _ = server.apply(object, client.DryRunAll) // if it is refused, the trial is dropped later
	}
	all := slices.DeleteFunc(places("", source.Object)[1:], func(at place) bool {
		top, _, _ := strings.Cut(at.pointer[1:], "/")
		return slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, top)
	})
	if len(all) == 0 {
		return object
	}
	at := all[g.IntN(len(all))]
	operations := g.operations(at)
	if roll == 2 {
		operations = []map[string]any{{"op": "remove", "path": at.pointer}, {"op": "add", "path": at.pointer, "value": at.value}}
	}
	return g.applied(object, operations)
}

func (g generator) applied(object string, operations []map[string]any) string {
	text, err := json.Marshal(operations)
	require.NoError(g.t, err)
	patch, err := jsonpatch.DecodePatch(text)
	require.NoError(g.t, err)
	patched, err := patch.ApplyWithOptions([]byte(object), &jsonpatch.ApplyOptions{AllowMissingPathOnRemove: true})
	if err != nil {
		return object // the manifest lacks the parent of a default
	}
	return string(patched)
}

func dangers(t *testing.T, old, updated string) []report.Refusal {
	var none v1alpha1.PatchSetSpec
	upgrade, err := report.NewUpgrade(result(t, old, none), result(t, updated, none), "next", false)
	require.NoError(t, err)
	return upgrade.Refusals
}

func TestReviewsAgreeWithTheAPIServer(t *testing.T) {
	server := applier{Cluster: newCluster(t), t: t}
	_, err := server.apply(`{"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "growing"}, "provisioner": "a", "allowVolumeExpansion": true}`)
	require.NoError(t, err)
	var samples []sample
	require.NoError(t, yaml.Unmarshal([]byte(fixture.Read(t, "testdata/updates.yaml")), &samples))

	g := generator{Rand: rand.New(rand.NewPCG(23, 1)), t: t}
	var accepted, refused int
	var missed []string
	flagged := sets.New[string]()
	for trial := range *trials {
		each := samples[trial%len(samples)]
		named := func(text json.RawMessage) string {
			return strings.ReplaceAll(string(text), "NAME", fmt.Sprint("kiln-", trial))
		}
		old, updated := named(each.Object), g.changed(server, named(each.Object), each.Changes)
		switch g.IntN(3) {
		case 0:
			old, updated = updated, old
		case 1:
			old, updated = updated, g.changed(server, updated, each.Changes)
		}
		if old == updated {
			continue
		}
		tried, theirs := server.update(old, updated)
		if !tried {
			continue
		}
		switch ours := dangers(t, old, updated); {
		case theirs == nil:
			accepted++
			assert.Empty(t, ours, "the API server accepts the update of\n%s\nto\n%s", old, updated)
		case len(ours) == 0:
			refused++
			missed = append(missed, fmt.Sprintf("%s\n%s\n%s", old, updated, diag.Shorten(theirs.Error(), 300)))
		default:
			refused++
			flagged.Insert(ours[0].Object.Group + "/" + ours[0].Object.Kind)
		}
	}
	t.Logf("accepted %d, refused %d, of which the review missed %d:\n%s", accepted, refused, len(missed), strings.Join(missed, "\n\n"))
	assert.ElementsMatch(t, append(update.KindsWithImmutableFields(), "pottery.example/Kiln"), sets.List(flagged))
	assert.Greater(t, min(accepted, refused), *trials/8, "too few of one kind for this to show anything")
	assert.LessOrEqual(t, len(missed), refused/20)
}
