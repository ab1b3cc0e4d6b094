package controllers

import (
	"cmp"
	"context"
	"slices"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/runtime/conditions"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
)

// +kubebuilder:rbac:groups=kustomize.toolkit.fluxcd.io,resources=kustomizations,verbs=get;list;watch

// consumer is a Kustomization that applies an ExternalArtifact. The zero value is any other.
type consumer struct {
	name, artifact types.NamespacedName
	isRemote       bool
	// postRendererPatches are those of its patches that name a HelmRelease's postRenderers, if it has any.
	postRendererPatches kustomize.PostRenderer
}

// affectsRender reports whether a render may depend on it.
func (c consumer) affectsRender() bool { return c.isRemote || c.postRendererPatches != "" }

func consumerOf(object client.Object) consumer {
	kustomization, _ := object.(*kustomizev1.Kustomization)
	ref := kustomization.Spec.SourceRef
	artifact := types.NamespacedName{Namespace: cmp.Or(ref.Namespace, kustomization.Namespace), Name: ref.Name}
	// One of another namespace counts only once Flux has allowed it, or any tenant could change what a chart sees.
	ready := conditions.Get(kustomization, meta.ReadyCondition)
	isAllowed := artifact.Namespace == kustomization.Namespace || kustomization.Status.LastAppliedRevision != "" ||
		ready != nil && ready.Reason != v1alpha1.AccessDeniedReason && ready.Reason != meta.ProgressingReason
	if ref.Kind != sourcev1.ExternalArtifactKind || !isAllowed {
		return consumer{}
	}
	return consumer{
		name: client.ObjectKeyFromObject(object), artifact: artifact,
		isRemote: kustomization.Spec.KubeConfig != nil, postRendererPatches: postRendererPatchesOf(kustomization),
	}
}

// consumerChanged passes the events that may change a render.
func consumerChanged() predicate.Predicate {
	changed := predicate.NewPredicateFuncs(func(object client.Object) bool { return consumerOf(object).affectsRender() })
	changed.UpdateFunc = func(update event.UpdateEvent) bool {
		old, updated := consumerOf(update.ObjectOld), consumerOf(update.ObjectNew)
		return old != updated && (old.affectsRender() || updated.affectsRender())
	}
	return changed
}

// consumers returns the Kustomizations that apply a PatchSet's artifact, also through other PatchSets.
func (r *Reconciler) consumers(ctx context.Context, patchSet *v1alpha1.PatchSet) (found []consumer, err error) {
	var list kustomizev1.KustomizationList
	if err := r.cached.List(ctx, &list, client.UnsafeDisableDeepCopy); err != nil && !isGone(err) {
		return nil, err
	}
	artifacts := slices.DeleteFunc(r.withReaders(ctx, patchSet), func(reader ctrl.Request) bool {
		return r.NoCrossNamespaceRefs && reader.Namespace != patchSet.Namespace
	})
	for i := range list.Items {
		if each := consumerOf(&list.Items[i]); slices.Contains(artifacts, ctrl.Request{NamespacedName: each.artifact}) {
			found = append(found, each)
		}
	}
	slices.SortFunc(found, func(a, b consumer) int { return cmp.Compare(a.name.String(), b.name.String()) })
	return found, nil
}
