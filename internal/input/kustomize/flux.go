package kustomize

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	flux "github.com/fluxcd/pkg/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/openapi/kubernetesapi"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

const fluxTask child.Task[fluxRequest, FluxBuild] = "patchset-flux-kustomize"

// FluxBuild is what kustomize-controller builds, before decryption and postBuild.
type FluxBuild struct {
	Objects []BuiltObject
	// Files names the files that kustomize read, in order. It is also set if the build fails.
	Files []string
	// Encrypted is true if SOPS has encrypted one of them.
	Encrypted bool
}

// BuiltObject is one object of a build.
type BuiltObject struct {
	manifest.ID
	YAML string
	// File names the file that holds the object before any patch, or the kustomization that generates it.
	File string
}

// YAML returns all objects as one stream.
func (b FluxBuild) YAML() string {
	documents := make([]string, len(b.Objects))
	for i, object := range b.Objects {
		documents[i] = object.YAML
	}
	return strings.Join(documents, "---\n")
}

type fluxRequest struct {
	Build request
	// Spec is the Kustomization's, as JSON.
	Spec []byte
}

// BuildFlux builds the spec of a Flux Kustomization with Flux's own generator, and writes no file. The root is that of
// its source, from tree.Open. Options.AsSaved is implied.
func BuildFlux(ctx context.Context, root tree.Entry, spec *node.Node, options Options, call child.Call) (FluxBuild, error) {
	dir := FluxPath(root, spec)
	address, err := dir.Address()
	if err != nil {
		return FluxBuild{}, err
	}
	options.AsSaved = true
	text, _ := spec.MarshalJSON() // every node has a JSON form
	call.Subject, call.MostBytes = dir.Name+": kustomize", math.MaxInt64
	return fluxTask.Ask(ctx, call, fluxRequest{Build: request{options, address}, Spec: text})
}

// FluxPath returns the directory that a Kustomization builds. As in Flux, / and .. stop at the source's root.
func FluxPath(root tree.Entry, spec *node.Node) tree.Entry {
	return root.Child(filepath.FromSlash("." + path.Clean("/"+spec.Get("path").Value())))
}

// build is called in the child process.
func (r fluxRequest) build(usage *limit.Usage) (FluxBuild, error) {
	files, err := r.Build.files(usage)
	if err != nil {
		return FluxBuild{}, err
	}
	var built FluxBuild
	err = files.guarded(func() error {
		keepOrigins, err := files.generate(r.Spec)
		if err != nil {
			return err
		}
		loadBuiltinSchemas()
		resources, err := files.run(types.LoadRestrictionsNone)
		if err == nil {
			built.Objects, err = files.objectsOf(resources, keepOrigins)
		}
		return err
	})
	built.Files, built.Encrypted = files.read, files.encrypted
	if err != nil {
		return built, err
	}
	return built, files.chargeGrowth(len(built.YAML()))
}

// loadBuiltinSchemas lets a kustomization's openapi add to Kubernetes' schemas, as it does in Flux. Flux's own Build parses
// them anew for each Kustomization, which takes longer than most builds.
func loadBuiltinSchemas() {
	if openapi.GetSchemaVersion() != kubernetesapi.DefaultOpenAPI { // an earlier build in this process brought its own
		openapi.ResetOpenAPI()
	}
	openapi.Schema()
}

// generate makes the kustomization that Flux would write into the directory. It turns origin annotations on, and
// reports whether the user has asked for them too.
func (g *guardedFiles) generate(spec []byte) (keepOrigins bool, err error) {
	var fields map[string]any
	if err := json.Unmarshal(spec, &fields); err != nil {
		return false, err
	}
	generator, err := g.generator(unstructured.Unstructured{Object: map[string]any{"spec": fields}})
	if err != nil {
		return false, err
	}
	text, file, _, err := generator.GenerateManifest(g.absolute)
	if err != nil {
		return false, err
	}
	var kustomization types.Kustomization
	if err := yaml.Unmarshal(text, &kustomization); err != nil {
		return false, err
	}
	keepOrigins = slices.Contains(kustomization.BuildMetadata, types.OriginAnnotations)
	if !keepOrigins {
		kustomization.BuildMetadata = append(kustomization.BuildMetadata, types.OriginAnnotations)
	}
	text, err = yaml.Marshal(kustomization)
	g.generated = manifest.File{Name: file, Data: string(text)}
	return keepOrigins, err
}

// generator returns Flux's generator. That reads the disk, so it is told which files the artifact would lack.
func (g *guardedFiles) generator(kustomization unstructured.Unstructured) (*flux.Generator, error) {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if file := filepath.Join(g.absolute, name); g.Exists(file) {
			_, err := g.ReadFile(file) // for errors with the lines of the user's own file
			return flux.NewGenerator(g.Dir.Root, kustomization), err
		}
	}
	var patterns strings.Builder
	err := filepath.WalkDir(g.absolute, func(name string, listed fs.DirEntry, err error) error {
		if err != nil || listed.IsDir() {
			return err
		}
		isKustomization := tree.IsKustomizationName(listed.Name())
		if !isKustomization && !manifest.IsManifestName(name) {
			return nil
		}
		if _, err := g.entry(name).Stat(); err == nil && listed.Type().IsRegular() {
			return nil
		}
		if isKustomization {
			name = filepath.Dir(name)
		}
		fmt.Fprintln(&patterns, globCharacter.ReplaceAllString(filepath.ToSlash(strings.TrimPrefix(name, g.absolute)), "[$0]"))
		return nil
	})
	if patterns.Len() == 0 {
		return flux.NewGenerator(g.Dir.Root, kustomization), err
	}
	return flux.NewGeneratorWithIgnore(g.Dir.Root, patterns.String(), kustomization), err
}

var globCharacter = regexp.MustCompile(`[*?\[]`)

func (g *guardedFiles) objectsOf(resources resmap.ResMap, keepOrigins bool) ([]BuiltObject, error) {
	var objects []BuiltObject
	for _, resource := range resources.Resources() {
		object := BuiltObject{ID: manifest.ID{
			Group: resource.GetGvk().Group, Kind: resource.GetKind(), Namespace: resource.GetNamespace(), Name: resource.GetName(),
		}}
		if origin, _ := resource.GetOrigin(); origin != nil && origin.Repo == "" { // a patch may have overwritten it
			object.File = g.dir.Child(origin.Path + origin.ConfiguredIn).Name
		}
		if !keepOrigins {
			if err := resource.SetOrigin(nil); err != nil {
				return nil, err
			}
		}
		text, err := resource.AsYAML()
		if err != nil {
			return nil, err
		}
		object.YAML = string(text)
		objects = append(objects, object)
	}
	return objects, nil
}
