//go:build e2e

package flux

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// reviewedFleet is a bootstrapped repository that Flux applies to one namespace, which its files call $NAMESPACE.
// Its Kustomizations are flux-system, then apps and teams, and then web, which applies the protected ConfigMap "data".
type reviewedFleet struct {
	*fixture.Repository
	t      *testing.T
	tenant *stack.Namespace
	data   types.UID
}

const fromOwnRepository = "sourceRef: {kind: GitRepository, name: flux-system}"

func inFleet(apiVersion, kind, name, body string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s, namespace: $NAMESPACE}\n%s\n", apiVersion, kind, name, body)
}

func kustomization(name, spec string) string {
	return inFleet("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, "spec: {interval: 1h, retryInterval: 1s, "+spec+"}")
}

func applyingPath(name, path, spec string) string {
	return kustomization(name, fromOwnRepository+", path: "+path+", "+spec)
}

func applyingResult(spec string) string {
	return kustomization("web", "sourceRef: {kind: ExternalArtifact, name: web}, targetNamespace: $NAMESPACE, "+spec)
}

func protectingData(spec string) string {
	return inFleet("patchset.dev/v1alpha1", "PatchSet", "web", "spec: {"+fromOwnRepository+", path: upstream, removals: {protect: [{name: data}]}, "+spec+"}")
}

func merged(all ...fixture.Files) fixture.Files {
	files := fixture.Files{}
	for _, each := range all {
		maps.Copy(files, each)
	}
	return files
}

func newReviewedFleet(t *testing.T, own fixture.Files) *reviewedFleet {
	f := &reviewedFleet{Repository: fixture.NewRepository(t, nil), t: t, tenant: cluster.NewNamespace(t, nil)}
	f.Git("remote", "add", "origin", f.URL)
	const sync = "cluster/flux-system/gotk-sync.yaml"
	source := inFleet("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", "spec: {url: '"+f.URL+"', ref: {branch: main}, interval: 1s}")
	f.write(merged(fixture.Files{
		sync:                 fixture.Stream(source, applyingPath("flux-system", "cluster", "prune: true")),
		"cluster/apps.yaml":  applyingPath("apps", "apps", "prune: true"),
		"cluster/teams.yaml": applyingPath("teams", "teams", "prune: true"),
		"apps/other.yaml":    inFleet("v1", "ConfigMap", "other", ""),
		"teams/team.yaml":    inFleet("v1", "ConfigMap", "team", ""),
		"apps/patchset.yaml": protectingData(""),
		"apps/web.yaml":      applyingResult("prune: true"),
		"upstream/data.yaml": fixture.ConfigMap("data", "1"),
	}, own))
	commit := f.Commit(nil)
	f.tenant.Apply(fixture.Read(t, filepath.Join(f.Dir, sync)))
	f.data = stack.AwaitObject(f.tenant, "data", exists[*corev1.ConfigMap]).UID
	f.awaitApplied(commit)
	return f
}

// remove ends the retries of its objects, which would slow the later tests down.
func (f *reviewedFleet) remove() {
	f.tenant.Kubectl(f.t, "delete", "--wait=false", "namespace", f.tenant.Name)
}

// write changes the working tree. A name without text is deleted.
func (f *reviewedFleet) write(files fixture.Files) {
	for name, text := range files {
		if text == "" {
			require.NoError(f.t, os.RemoveAll(filepath.Join(f.Dir, name)))
		} else {
			fixture.Files{name: strings.ReplaceAll(text, "$NAMESPACE", f.tenant.Name)}.WriteInto(f.t, f.Dir)
		}
	}
}

// apply commits the working tree. The Kustomizations named in late get the commit only when the others are done with it.
func (f *reviewedFleet) apply(late ...string) {
	suspend := func(isSuspended bool) {
		for _, name := range late {
			k := &kustomizev1.Kustomization{}
			k.Namespace, k.Name = f.tenant.Name, name
			patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"suspend": %t}}`, isSuspended))
			require.NoError(f.t, f.tenant.Patch(f.t.Context(), k, patch))
		}
	}
	suspend(true)
	commit := f.Commit(nil)
	f.awaitApplied(commit, late...)
	suspend(false)
	f.awaitApplied(commit)
}

// awaitApplied waits until each Kustomization has applied a commit, has failed on it, or waits for one that is late.
func (f *reviewedFleet) awaitApplied(commit string, late ...string) {
	f.t.Helper()
	isLate := func(ref kustomizev1.DependencyReference) bool { return slices.Contains(late, ref.Name) }
	isDone := func(k *kustomizev1.Kustomization) bool {
		switch ready := conditions.Get(k, meta.ReadyCondition); {
		case ready == nil || ready.ObservedGeneration != k.Generation || ready.Reason == meta.ProgressingReason:
			return false
		case ready.Reason == meta.DependencyNotReadyReason:
			return slices.ContainsFunc(k.Spec.DependsOn, isLate)
		default:
			return k.Spec.SourceRef.Kind != "GitRepository" || strings.HasSuffix(k.Status.LastAttemptedRevision, commit) || strings.Contains(ready.Message, "path not found")
		}
	}
	stack.Await(f.t, func() error {
		var all kustomizev1.KustomizationList
		require.NoError(f.t, f.tenant.List(f.t.Context(), &all, client.InNamespace(f.tenant.Name)))
		for _, k := range all.Items {
			if k.DeletionTimestamp != nil || !k.Spec.Suspend && !isDone(&k) {
				return fmt.Errorf("%s is still at work: %+v", k.Name, k.Status)
			}
		}
		return nil
	})
}

// review reports whether the working tree's change is called a DANGER to the data. Nothing else may fail it.
func (f *reviewedFleet) review() (isDanger bool, said string) {
	outcome := fixture.Command{Path: cli, Dir: f.Dir, Env: []string{"PATCHSET_CACHE_DIR=" + f.t.TempDir()}}.Run(f.t, "check", "--since", "HEAD")
	said = outcome.Stdout + outcome.Stderr
	require.Equal(f.t, strings.Contains(said, "DANGER: ConfigMap/data"), outcome.Code != 0, said)
	return outcome.Code != 0, said
}

// hasLostData is also true if the ConfigMap has been made anew.
func (f *reviewedFleet) hasLostData() bool {
	var now corev1.ConfigMap
	require.NoError(f.t, client.IgnoreNotFound(f.tenant.Get(f.t.Context(), f.tenant.Key("data"), &now)))
	return now.UID != f.data
}
