package controllers

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	fluxkustomize "github.com/fluxcd/pkg/apis/kustomize"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/temporary"
)

// postRendererPatchesOf returns the patches that name postRenderers, in the form in which kustomize can try them.
func postRendererPatchesOf(kustomization *kustomizev1.Kustomization) kustomize.PostRenderer {
	patches := slices.DeleteFunc(slices.Clone(kustomization.Spec.Patches), func(patch fluxkustomize.Patch) bool {
		return !strings.Contains(patch.Patch, "postRenderers")
	})
	if len(patches) == 0 {
		return ""
	}
	text, _ := json.Marshal(patches) // they were read from JSON
	return kustomize.PostRenderer(`{"kustomize": {"patches": ` + string(text) + `}}`)
}

// checkPostRenderers fails a result if a Kustomization that applies it would replace a post-renderer, since that release
// would run unpatched.
func (r *reconciliation) checkPostRenderers(ctx context.Context, view *clusterView, result *pipeline.Result) error {
	if len(result.PostRenderers) == 0 {
		return nil
	}
	consumers, err := view.consumers()
	if err != nil {
		return err
	}
	for _, each := range consumers {
		if each.postRendererPatches == "" || each.artifact != client.ObjectKeyFromObject(r.patchSet) {
			continue
		}
		patched, err := patchedReleases(ctx, each, result)
		if temporary.Is(err) { // kustomize-controller reports a patch that fails
			return err
		}
		for _, own := range result.PostRenderers {
			if object := patched[own.Release.ID]; object != nil {
				result.Fail(own.CheckKept(object, each.name.Name, diag.Position{}))
			}
		}
	}
	return nil
}

// patchedReleases returns the HelmReleases of a result after a Kustomization's patches.
func patchedReleases(ctx context.Context, by consumer, result *pipeline.Result) (map[manifest.ID]*manifest.Object, error) {
	var releases []manifest.File
	for _, object := range result.Output {
		if release.IsHelmRelease(object.ID) {
			releases = append(releases, manifest.File{Name: object.String(), Data: object.Text()})
		}
	}
	call := child.Call{Subject: "trying the patches of the Kustomization " + by.name.Name, Usage: result.Usage.Apart()}
	runs, err := kustomize.PostRender(ctx, by.postRendererPatches, [][]manifest.File{releases}, call)
	patched := map[manifest.ID]*manifest.Object{}
	for _, file := range slices.Concat(runs...) {
		for _, document := range manifest.Read(file, call.Usage) {
			for _, object := range document.Objects {
				patched[object.ID] = object
			}
		}
	}
	return patched, err
}
