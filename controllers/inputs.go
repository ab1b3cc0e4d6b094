package controllers

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apimeta "k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/version"
)

// fluxSource is any kind that a sourceRef may name.
type fluxSource interface {
	conditions.Getter
	GetArtifact() *meta.Artifact
}

// fluxSources returns an empty object of each such kind.
func fluxSources() map[string]fluxSource {
	return map[string]fluxSource{
		sourcev1.GitRepositoryKind:    &sourcev1.GitRepository{},
		sourcev1.OCIRepositoryKind:    &sourcev1.OCIRepository{},
		sourcev1.HelmChartKind:        &sourcev1.HelmChart{},
		sourcev1.BucketKind:           &sourcev1.Bucket{},
		sourcev1.ExternalArtifactKind: &sourcev1.ExternalArtifact{},
	}
}

// isGone is true for an object that does not exist, or whose CRD does not.
func isGone(err error) bool { return apierrors.IsNotFound(err) || apimeta.IsNoMatchError(err) }

// sourceKeys returns the sources that a PatchSet names once its parameters are filled in.
func sourceKeys(patchSet *v1alpha1.PatchSet) []source.Key {
	return source.Keys(definition.FromObject(patchSet).PatchSet)
}

func objectKey(key source.Key) client.ObjectKey {
	return client.ObjectKey{Namespace: key.Namespace, Name: key.Name}
}

func keyOfObject(kind string, name client.ObjectKey) source.Key {
	return source.Key{Kind: kind, Namespace: name.Namespace, Name: name.Name}
}

// input is one source at one revision.
type input struct {
	v1alpha1.SourceStatus
	// address is where to fetch it, and origin the upstream revision that the artifact's metadata repeats.
	address, origin string
	// id is its cache key. It includes the source's name, or a tenant could read another's content by stating its
	// digest.
	id string
}

// inputs is all that a render depends on, as known before anything is fetched.
type inputs struct {
	patchSet *v1alpha1.PatchSet
	// sources has the main source first, and those of HelmReleases' charts last. byKey has those that the spec names.
	sources []input
	byKey   map[source.Key]input
	crds    clusterCRDs
	cluster *clusterView
	// failing is set if a source still has an artifact to render from, but cannot get newer ones.
	failing error
}

// lookups are what a render asked the cluster: the groups in which it looked for a CRD, and its charts' questions.
type lookups struct {
	groups []string
	charts []v1alpha1.ChartStatus
}

// digest identifies the inputs, with the cluster's answers to the given lookups.
func (in *inputs) digest(asked lookups) string {
	spec := in.patchSet.Spec
	spec.Interval, spec.Timeout = nil, nil
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(spec) // it was read from JSON, and hashing cannot fail
	text := fmt.Appendln(nil, version.String(), in.crds.versions(asked.groups), in.cluster.answers(asked.charts))
	for _, used := range in.sources {
		text = fmt.Appendln(text, used.SourceStatus, used.origin)
	}
	hash.Write(text)
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

func (r *reconciliation) gatherInputs(ctx context.Context) (*inputs, error) {
	if err := definition.CheckObject(ctx, r.patchSet); err != nil {
		return nil, stall(v1alpha1.RenderFailedReason, "%w", err)
	}
	if err := cmp.Or(r.checkAccess(), r.checkForCycle(ctx)); err != nil {
		return nil, err
	}
	in := &inputs{patchSet: r.patchSet, cluster: r.newClusterView(ctx), byKey: map[source.Key]input{}}
	for _, key := range sourceKeys(r.patchSet) {
		found, err := r.inputAt(ctx, key, in)
		if err != nil {
			return nil, err
		}
		found.id = fmt.Sprintf("%#v@%s", key, found.Digest)
		in.sources, in.byKey[key] = append(in.sources, found), found
	}
	var err error
	if r.patchSet.Spec.ClusterSchemas {
		in.crds, err = r.listCRDs(ctx)
	}
	return in.withCharts(r.chartInputs(ctx)), err
}

func (r *reconciliation) checkAccess() error {
	for _, key := range sourceKeys(r.patchSet) {
		switch {
		case key.IsURL() && !r.AllowedURLs.Allows(key.URL):
			return stall(v1alpha1.AccessDeniedReason, "the url %s is not under the controller's --allowed-urls", key)
		case !key.IsURL() && !r.mayRead(r.patchSet, key):
			return r.checkNamespace(r.patchSet, key)
		}
	}
	return nil
}

func (r *Reconciler) checkNamespace(patchSet *v1alpha1.PatchSet, key source.Key) error {
	if r.mayRead(patchSet, key) {
		return nil
	}
	return stall(v1alpha1.AccessDeniedReason,
		"%s is in another namespace, and cross-namespace references are refused unless the controller has --no-cross-namespace-refs=false", key)
}

func (r *Reconciler) mayRead(patchSet *v1alpha1.PatchSet, key source.Key) bool {
	return !r.NoCrossNamespaceRefs || key.Namespace == patchSet.Namespace
}

func (r *reconciliation) inputAt(ctx context.Context, key source.Key, in *inputs) (input, error) {
	if key.IsURL() {
		status := v1alpha1.SourceStatus{URL: key.String(), Revision: key.Digest, Digest: key.Digest}
		return input{SourceStatus: status, address: key.URL, origin: key.Digest}, nil
	}
	object := fluxSources()[key.Kind]
	if err := r.cached.Get(ctx, objectKey(key), object); isGone(err) {
		return input{}, retry(v1alpha1.SourceNotFoundReason, "the source %s was not found; create it, or fix the sourceRef", key)
	} else if err != nil {
		return input{}, retry(v1alpha1.FetchFailedReason, "reading %s: %w", key, err)
	}
	artifact, why := object.GetArtifact(), cmp.Or(conditions.GetMessage(object, meta.ReadyCondition), "it has no status")
	if artifact == nil {
		return input{}, retry(v1alpha1.SourceNotReadyReason, "the source %s has no artifact yet: %s", key, why)
	}
	if conditions.IsFalse(object, meta.ReadyCondition) && in.failing == nil {
		in.failing = retry(v1alpha1.SourceNotReadyReason, "the source %s is failing, so its last revision %s is used: %s", key, artifact.Revision, why)
	}
	status := v1alpha1.SourceStatus{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, Revision: artifact.Revision, Digest: artifact.Digest}
	return input{SourceStatus: status, address: artifact.URL, origin: cmp.Or(artifact.Metadata[originRevisionKey], artifact.Revision)}, nil
}
