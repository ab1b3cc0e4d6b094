package controllers

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/input/source"
)

// ownerLabel has the UID of the PatchSet that a source was made for. An owner reference cannot cross namespaces.
const ownerLabel = v1alpha1.Group + "/owner"

// ownedKinds returns an empty object of each kind that the controller makes in order to get charts.
func ownedKinds() map[string]fluxSource {
	kinds := fluxSources()
	delete(kinds, sourcev1.ExternalArtifactKind)
	kinds[sourcev1.HelmRepositoryKind] = &sourcev1.HelmRepository{}
	return kinds
}

// ensureSource creates a source for the PatchSet unless it exists. Its name is made from its spec, so it is never updated.
func (f *renderFetcher) ensureSource(ctx context.Context, kind, namespace string, spec *node.Node) (source.Key, error) {
	const longestPrefix = 40
	patchSet := f.inputs.patchSet
	text, _ := spec.With("suspend", nil).Normalized(true).MarshalJSON() // every node has a JSON form
	prefix := strings.TrimRight(patchSet.Name[:min(len(patchSet.Name), longestPrefix)], ".-")
	key := source.Key{Kind: kind, Namespace: namespace, Name: fmt.Sprintf("%s-%.8x", prefix, sha256.Sum256(append([]byte(patchSet.UID), text...)))}
	f.lock.Lock()
	known := f.owned[key]
	f.owned[key] = true
	f.lock.Unlock()
	if known || f.cached.Get(ctx, objectKey(key), ownedKinds()[kind]) == nil {
		return key, nil
	}
	var fields map[string]any
	_ = json.Unmarshal(text, &fields) // the API server refuses a spec that is missing
	object := &unstructured.Unstructured{Object: map[string]any{"spec": fields}}
	object.SetGroupVersionKind(sourcev1.GroupVersion.WithKind(kind))
	object.SetNamespace(key.Namespace)
	object.SetName(key.Name)
	object.SetLabels(map[string]string{ownerLabel: string(patchSet.UID), "app.kubernetes.io/managed-by": Name})
	if namespace == patchSet.Namespace {
		object.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(patchSet, v1alpha1.GroupVersion().WithKind(v1alpha1.Kind))})
	}
	switch err := client.IgnoreAlreadyExists(f.cached.Create(ctx, object)); {
	case apierrors.IsInvalid(err) || apierrors.IsBadRequest(err):
		return key, stall(v1alpha1.RenderFailedReason, "the %s for its chart is refused: %w", kind, err)
	case err != nil:
		return key, retry(v1alpha1.FetchFailedReason, "creating the %s for its chart: %w", kind, err)
	}
	return key, nil
}

// checkMayCopy keeps the input from aiming source-controller at an address that nobody with access to the cluster chose.
func (f *renderFetcher) checkMayCopy(ctx context.Context, object *manifest.Object, spec *node.Node) error {
	address, namespace := addressOf(spec.Get("url").Value(), spec.Get("endpoint").Value(), spec.Get("bucketName").Value()), f.inputs.patchSet.Namespace
	if f.AllowedURLs.Allows(address) {
		return nil
	}
	for kind := range ownedKinds() {
		others, err := listSources(ctx, f.cached, kind, client.InNamespace(namespace))
		if err != nil {
			return retry(v1alpha1.FetchFailedReason, "listing the sources of the namespace: %w", err)
		}
		if slices.ContainsFunc(others, func(other client.Object) bool {
			return other.GetLabels()[ownerLabel] == "" && hasAddress(other, address)
		}) {
			return nil
		}
	}
	// It is retried, since such a source may be created at any time.
	return retry(v1alpha1.AccessDeniedReason, "%s is in the input, and its address %s is not allowed; add that to the controller's --allowed-urls, "+
		"or create a source with that address in the namespace %s", object, download.Redact(address), namespace)
}

func addressOf(url, endpoint, bucket string) string {
	if endpoint != "" {
		return "https://" + endpoint + "/" + bucket
	}
	return strings.TrimSuffix(url, "/")
}

func hasAddress(object client.Object, address string) bool {
	switch object := object.(type) {
	case *sourcev1.GitRepository:
		return addressOf(object.Spec.URL, "", "") == address
	case *sourcev1.OCIRepository:
		return addressOf(object.Spec.URL, "", "") == address
	case *sourcev1.HelmRepository:
		return addressOf(object.Spec.URL, "", "") == address
	case *sourcev1.Bucket:
		return addressOf("", object.Spec.Endpoint, object.Spec.BucketName) == address
	}
	return false
}

// listSources returns nothing for a kind whose CRD is not installed.
func listSources(ctx context.Context, from client.Reader, kind string, options ...client.ListOption) (objects []client.Object, err error) {
	list := map[string]client.ObjectList{
		sourcev1.GitRepositoryKind: &sourcev1.GitRepositoryList{}, sourcev1.OCIRepositoryKind: &sourcev1.OCIRepositoryList{},
		sourcev1.HelmRepositoryKind: &sourcev1.HelmRepositoryList{}, sourcev1.HelmChartKind: &sourcev1.HelmChartList{}, sourcev1.BucketKind: &sourcev1.BucketList{},
	}[kind]
	if err := from.List(ctx, list, options...); isGone(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	err = apimeta.EachListItem(list, func(item runtime.Object) error {
		object, _ := item.(client.Object)
		objects = append(objects, object)
		return nil
	})
	return objects, err
}

// deleteOwnedSources deletes the sources that were made for a PatchSet, but for those to keep.
func (r *Reconciler) deleteOwnedSources(ctx context.Context, from client.Reader, patchSet *v1alpha1.PatchSet, keep map[source.Key]bool) error {
	var errs []error
	for kind := range ownedKinds() {
		owned, err := listSources(ctx, from, kind, client.MatchingLabels{ownerLabel: string(patchSet.UID)})
		for _, object := range owned {
			if !keep[keyOfObject(kind, client.ObjectKeyFromObject(object))] {
				err = errors.Join(err, client.IgnoreNotFound(r.cached.Delete(ctx, object)))
			}
		}
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("deleting the sources of charts: %w", err)
	}
	return nil
}
