package kustomize

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/child"
)

const postRenderTask child.Task[postRenderRequest, [][]manifest.File] = "patchset-post-render"

// PostRenderer is the JSON of an entry of a HelmRelease's postRenderers.
type PostRenderer string

type postRenderRequest struct {
	Renderer PostRenderer
	Runs     [][]manifest.File
}

// PostRender runs a post-renderer on each list of documents, in a child process.
func PostRender(ctx context.Context, renderer PostRenderer, runs [][]manifest.File, call child.Call) ([][]manifest.File, error) {
	call.MostBytes = math.MaxInt64
	return postRenderTask.Ask(ctx, call, postRenderRequest{renderer, runs})
}

func (r postRenderRequest) run(*limit.Usage) (results [][]manifest.File, err error) {
	results = make([][]manifest.File, len(r.Runs))
	for i := 0; i < len(r.Runs) && err == nil; i++ {
		results[i], err = r.Renderer.Run(r.Runs[i])
	}
	return results, err
}

// fileAnnotation is how Helm follows a document through the post-renderers.
const fileAnnotation = "postrenderer.helm.sh/postrender-filename"

// Run builds documents as helm-controller does, and returns one for each object. It reads no file and fetches nothing.
// Kustomize has global state and cannot be interrupted, so call it only in a child process.
func (p PostRenderer) Run(documents []manifest.File) (_ []manifest.File, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize crashed on this input: %v", cause)
		}
	}()
	kustomization, err := p.kustomization()
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	input, err := annotated(documents)
	files := filesys.MakeFsInMemory()
	if err := errors.Join(err, files.WriteFile(inputFile, []byte(input)), files.WriteFile("kustomization.yaml", kustomization)); err != nil {
		return nil, err
	}
	resources, err := krusty.MakeKustomizer(&krusty.Options{LoadRestrictions: types.LoadRestrictionsNone, PluginConfig: types.DisabledPluginConfig()}).Run(files, ".")
	if err != nil {
		return nil, err
	}
	return deannotated(resources)
}

const inputFile = "helm-output.yaml"

// kustomization takes only the fields that Flux has. A patch's path, in particular, could name a URL.
func (p PostRenderer) kustomization() ([]byte, error) {
	var entry struct {
		Kustomize struct {
			Patches []struct {
				Patch  string
				Target *types.Selector
			}
			Images []types.Image
		}
	}
	if err := json.Unmarshal([]byte(p), &entry); err != nil {
		return nil, err
	}
	kustomization := types.Kustomization{Resources: []string{inputFile}, Images: entry.Kustomize.Images}
	for _, patch := range entry.Kustomize.Patches {
		kustomization.Patches = append(kustomization.Patches, types.Patch{Patch: patch.Patch, Target: patch.Target})
	}
	return json.Marshal(kustomization)
}

func annotated(documents []manifest.File) (string, error) {
	var all []*yaml.RNode
	for _, document := range documents {
		objects, err := kio.ParseAll(document.Data)
		for i := 0; i < len(objects) && err == nil; i++ {
			err = objects[i].PipeE(yaml.SetAnnotation(fileAnnotation, document.Name))
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", document.Name, err)
		}
		all = append(all, objects...)
	}
	return kio.StringAll(all)
}

func deannotated(resources resmap.ResMap) (documents []manifest.File, err error) {
	for _, resource := range resources.Resources() {
		annotations := resource.GetAnnotations()
		name := annotations[fileAnnotation]
		err := errors.Join(resource.PipeE(yaml.ClearAnnotation(fileAnnotation)), yaml.ClearEmptyAnnotations(&resource.RNode))
		text, writeErr := resource.AsYAML()
		if err := errors.Join(err, writeErr); err != nil {
			return nil, err
		}
		documents = append(documents, manifest.File{Name: strings.TrimSpace(name), Data: string(text)})
	}
	return documents, nil
}
