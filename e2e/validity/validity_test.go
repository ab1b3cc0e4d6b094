// Package validity_test compares validation and reviews with a real API server, on generated patches and updates.
package validity_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

var trials = flag.Int("trials", 1500, "how many patches or updates to generate")

func result(t *testing.T, object string, spec v1alpha1.PatchSetSpec) *render.Result {
	return render.Render(t.Context(), load.Load(t.Context(), load.Request{
		Definition: &definition.Definition{PatchSet: &v1alpha1.PatchSet{Spec: spec}}, Schemas: []tree.Entry{tree.Local("testdata/crd.yaml")},
		Main: load.Documents(manifest.Read(manifest.File{Name: "input.yaml", Data: object}, limit.NewUsage())),
	}))
}

// rendered returns what a patch makes of an object, or else the errors.
func rendered(t *testing.T, object string, patch v1alpha1.PatchSetSpec, validation v1alpha1.Policy) (string, diag.List) {
	patch.Validation = validation
	patched := result(t, object, patch)
	return manifest.Write(patched.Output).String(), patched.Diagnostics.Only(diag.Error)
}

func newCluster(t *testing.T) *stack.Cluster {
	cluster := stack.NewCluster(t)
	cluster.Kubectl(t, "apply", "-f", "testdata/crd.yaml")
	cluster.Kubectl(t, "wait", "--for=condition=Established", "crd/kilns.pottery.example")
	return cluster
}

// isBeyondTheServer is true for a removal with a typo, and for a container that only the kubelet refuses.
func isBeyondTheServer(problem diag.Diagnostic) bool {
	return strings.Contains(problem.Message, "which is no field here") || strings.Contains(problem.Message, "kubelet")
}

func TestValidationAgreesWithTheAPIServer(t *testing.T) {
	cluster := newCluster(t)
	dryRun := func(text string) error {
		object := stack.Objects(t, text)[0]
		object.SetNamespace("default")
		return cluster.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict"))
	}
	objects := strings.Split(fixture.Read(t, "testdata/objects.yaml"), "---\n")
	for _, object := range objects {
		require.NoError(t, dryRun(object))
	}

	g := generator{Rand: rand.New(rand.NewPCG(11, 1)), t: t, habits: readHabits(t)}
	var accepted, refused int
	var missed []string
	for range *trials {
		object := objects[g.IntN(len(objects))]
		patch, written := g.patchFor(object)
		output, _ := rendered(t, object, patch, v1alpha1.PolicyIgnore)
		if output == "" {
			continue // the patch does not apply at all
		}
		_, ours := rendered(t, object, patch, v1alpha1.PolicyFail)
		theirs := dryRun(output)
		switch {
		case theirs == nil:
			accepted++
			ours = slices.DeleteFunc(ours, isBeyondTheServer)
			assert.Empty(t, ours.Text(), "the API server accepts %s", written)
		case apierrors.IsForbidden(theirs): // by admission, for what the cluster lacks
		case len(ours) == 0:
			missed = append(missed, written+": "+diag.Shorten(theirs.Error(), 300))
			fallthrough
		default:
			refused++
		}
	}
	t.Logf("accepted %d, refused %d, of which validation missed %d:\n%s", accepted, refused, len(missed), strings.Join(missed, "\n"))
	assert.Greater(t, min(accepted, refused), *trials/5, "too few of one kind for this to show anything")
	assert.LessOrEqual(t, len(missed), refused/20)
}
