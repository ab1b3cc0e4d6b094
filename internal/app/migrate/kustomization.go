package migrate

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// Origin says what to carry over, and how.
type Origin struct {
	// Path is the file or directory that holds it.
	Path string
	// Input is optional. It is read in place of a kustomization's resources. For an object of Flux or Argo CD, it is
	// the directory of the source.
	Input string
	// Exact adds derived patches until the objects are the original's.
	Exact bool
	// WithSecrets lets the PatchSet hold a Secret's values.
	WithSecrets bool
}

// FromKustomization drafts a PatchSet for each Flux Kustomization in a file or directory, or else one for the
// kustomization there. It returns those that it could draft, also with an error.
func (d *Drafter) FromKustomization(ctx context.Context, from Origin) ([]Migration, error) {
	dir := from.Path
	if tree.IsKustomizationName(filepath.Base(dir)) && !isFluxFile(dir) {
		dir = filepath.Dir(dir)
	} else {
		found, err := findFluxKustomizations(from.Path)
		switch {
		case err != nil:
			return nil, err
		case len(found) > 0:
			return d.fromFlux(ctx, found, from, nil)
		case kustomizationIn(dir) == "":
			return nil, fmt.Errorf("%s has no Flux Kustomization, and is not a directory with a kustomization.yaml", dir)
		}
	}
	migration, err := d.fromOverlay(ctx, dir, from)
	if err != nil {
		return nil, err
	}
	return []Migration{migration}, nil
}

func (d *Drafter) fromOverlay(ctx context.Context, dir string, from Origin) (Migration, error) {
	l, err := readLayer(dir)
	if err != nil {
		return Migration{}, err
	}
	o, err := d.overlayOf(ctx, l)
	defer o.close()
	if err != nil {
		return Migration{}, err
	}
	original, err := o.build(ctx, dir)
	if err != nil {
		return Migration{}, err
	}
	if from.Input != "" {
		resources := node.NewList(node.NewString(relativePath(dir, from.Input)))
		o, err = d.overlayOf(ctx, l.with("resources", resources).with("bases", nil).with("helmCharts", nil))
		defer o.close()
		if err != nil {
			return Migration{}, err
		}
	}
	return o.migrate(ctx, original, from)
}

func (d *Drafter) overlayOf(ctx context.Context, l layer) (*overlay, error) {
	o, err := d.newOverlay(metadataOf(nameAfter(l.dir), ""))
	if err == nil {
		err = o.addKustomization(ctx, l, ancestry{})
	}
	return o, err
}

func (o *overlay) buildOptions() kustomize.Options {
	options := kustomize.Options{AllowRemoteBases: o.drafter.Workspace.AllowRemoteBases, AsSaved: true, Overrides: map[string]string{}}
	for dir, fields := range o.overrides {
		options.Overrides[dir] = fields.YAML()
	}
	return options
}

// build builds a kustomization as the kustomize program would.
func (o *overlay) build(ctx context.Context, dir string) (Original, error) {
	if o.chartErrors != nil {
		return Original{Tool: "kustomize", Unknown: errChart}, nil
	}
	file, err := kustomize.Build(ctx, tree.Local(dir), o.buildOptions(), child.Call{Usage: limit.NewUsage()})
	if err != nil {
		return Original{}, err
	}
	objects, err := o.drafter.objectsIn(ctx, file)
	return Original{Tool: "kustomize", Objects: objects}, err
}

func (d *Drafter) objectsIn(ctx context.Context, file manifest.File) ([]*manifest.Object, error) {
	objects, _, err := d.objectsOf(ctx, load.Documents(manifest.Read(file, limit.NewUsage())))
	return objects, err
}

func metadataOf(name, namespace string) *node.Node {
	metadata := node.StringMap(map[string]string{"name": name})
	if namespace != "" {
		metadata = metadata.With("namespace", node.NewString(namespace))
	}
	return metadata
}
