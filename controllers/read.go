package controllers

import (
	"context"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

// versions are the resource versions of a PatchSet and its ExternalArtifact.
type versions struct{ patchSet, external string }

// read returns a PatchSet and, if that comes from the cache, its ExternalArtifact. The cache is believed only if it
// shows both as the last pass left them, since acting on an older copy would repeat a render and its events.
func (r *Reconciler) read(ctx context.Context, name types.NamespacedName) (*v1alpha1.PatchSet, *sourcev1.ExternalArtifact, error) {
	if left, known := r.left.LoadAndDelete(name); known {
		patchSet, external := &v1alpha1.PatchSet{}, &sourcev1.ExternalArtifact{}
		if r.cached.Get(ctx, name, patchSet) == nil && r.cached.Get(ctx, name, external) == nil &&
			left == (versions{patchSet.ResourceVersion, external.ResourceVersion}) {
			return patchSet, external, nil
		}
	}
	patchSet := &v1alpha1.PatchSet{}
	return patchSet, nil, r.live.Get(ctx, name, patchSet)
}

// rememberVersions is for a pass whose writes have all been answered.
func (r *reconciliation) rememberVersions() {
	if r.external != nil {
		r.left.Store(client.ObjectKeyFromObject(r.patchSet), versions{r.stored.ResourceVersion, r.external.ResourceVersion})
	}
}

// confirmSpec asks the API server, beside a render, whether a PatchSet from the cache is still current. A watch
// may lag, and a revision that follows a suspension must not be published.
func (r *reconciliation) confirmSpec(ctx context.Context) (isConfirmed func() bool) {
	if !r.isFromCache {
		return func() bool { return true }
	}
	name, uid, generation := client.ObjectKeyFromObject(r.patchSet), r.patchSet.UID, r.patchSet.Generation
	answer := make(chan bool, 1)
	go func() {
		now := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.APIVersion, Kind: v1alpha1.Kind}}
		// Version 0 asks the server's own cache, which is also where news of the revision came from.
		err := r.live.Get(ctx, name, now, &client.GetOptions{Raw: &metav1.GetOptions{ResourceVersion: "0"}})
		answer <- err == nil && now.UID == uid && now.Generation == generation && r.Shard.Matches(labels.Set(now.Labels))
	}()
	return func() bool { return <-answer }
}
