package migrate

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// fluxKustomization is a Flux Kustomization, and its source if that shares its file.
type fluxKustomization struct {
	*manifest.Object
	spec   *node.Node
	source *manifest.Object
}

// readFluxKustomization returns the one in a file, or nil for a kustomization of kustomize's own.
func readFluxKustomization(file string) (*fluxKustomization, error) {
	objects, err := readObjects(file)
	found := slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool { return object.Group != "kustomize.toolkit.fluxcd.io" })
	switch {
	case len(found) == 0 && tree.IsKustomizationName(filepath.Base(file)):
		return nil, nil
	case err != nil:
		return nil, err
	case len(found) != 1:
		return nil, fmt.Errorf("%s has %s; name a file that has one, or a kustomization's directory", file, diag.Count(len(found), "Flux Kustomization"))
	}
	k := &fluxKustomization{Object: found[0], spec: found[0].Header().Get("spec")}
	for _, object := range objects {
		if ref := k.spec.Get("sourceRef"); object.Kind == ref.Get("kind").Value() && object.Name == ref.Get("name").Value() {
			k.source = object
		}
	}
	return k, nil
}

// path returns the path inside the source.
func (k *fluxKustomization) path() string { return filepath.Join(".", k.spec.Get("path").Value()) }

// unpatched returns a PatchSet that only reads what the Kustomization does.
func (k *fluxKustomization) unpatched() string {
	text := documentWith(metadataOf(k.Name, k.Namespace), node.NewMap().With("sourceRef", k.sourceRef()).With("path", node.NewString(filepath.ToSlash(k.path()))))
	if k.source != nil {
		text += "---\n" + k.source.Text()
	}
	return text
}

func (k *fluxKustomization) sourceRef() *node.Node {
	return k.spec.Get("sourceRef").With("apiVersion", nil)
}

// asKustomization returns the fields of kustomize's that do what the Kustomization does to its path.
func (k *fluxKustomization) asKustomization() *node.Node {
	root := node.NewMap().With("namespace", k.spec.Get("targetNamespace"))
	for _, name := range []string{"components", "namePrefix", "nameSuffix", "patches", "images"} {
		root = root.With(name, k.spec.Get(name))
	}
	if common := k.spec.Get("commonMetadata"); common != nil {
		patch := node.StringMap(map[string]string{"apiVersion": "v1", "kind": "Any"}).With("metadata", common.With("name", node.NewString("any")))
		root = root.Appending("patches", node.NewMap().With("target", node.NewMap()).With("patch", node.NewString(patch.YAML())))
	}
	return root
}

// readFlux makes the overlay a Flux Kustomization, whose source is in the directory top.
func (o *overlay) readFlux(k *fluxKustomization, top string) {
	o.dir, o.root, o.metadata, o.sourceRef, o.top = filepath.Join(top, k.path()), k.asKustomization(), metadataOf(k.Name, k.Namespace), k.sourceRef(), top
	if o.input = o.dir; k.source != nil {
		o.sources = []string{k.source.Text()}
	}
}

// writeReference writes a kustomization into a directory that builds what Flux would of the objects at its path.
func (k *fluxKustomization) writeReference(dir, top string, objects []*manifest.Object) error {
	file := File{Path: filepath.Join(dir, "kustomization.yaml")}
	root := k.asKustomization().With("components", nil).Appending("resources", node.NewString("objects.yaml"))
	for _, component := range k.spec.Get("components").Strings() {
		root = root.Appending("components", relativeTo(file.Path, filepath.Join(top, k.path(), component)))
	}
	file.Text = root.YAML()
	return errors.Join(file.create(), File{Path: filepath.Join(dir, "objects.yaml"), Text: manifest.Write(objects).String()}.create())
}
