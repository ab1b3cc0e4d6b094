package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// Kustomization says which kustomization to carry over, and how.
type Kustomization struct {
	// Path is a kustomization's directory or file, or the file of a Flux Kustomization.
	Path string
	// Input, if not empty, is read instead of its resources, or is the directory of a Flux Kustomization's source.
	Input string
	// Exact adds derived patches until the objects are kustomize's. WithSecrets lets those hold a Secret's values.
	Exact, WithSecrets bool
}

// FromKustomization drafts a PatchSet in place of a kustomization. Its Reference is what kustomize builds,
// unless the source of a Flux Kustomization is not at hand.
func (d *Drafter) FromKustomization(ctx context.Context, from Kustomization) (Migration, error) {
	o := &overlay{file: d.File, renderText: d.renderer(ctx), input: from.Input}
	built, err := d.readOverlay(ctx, from, o)
	if err != nil {
		return Migration{}, err
	}
	var exact *derive.Request
	if from.Exact {
		exact = &derive.Request{Wanted: built.Reference, WithSecrets: from.WithSecrets}
	}
	return o.migrate(built, exact)
}

// readOverlay returns a migration that has only the reference, and what there is to say about that.
func (d *Drafter) readOverlay(ctx context.Context, from Kustomization, o *overlay) (Migration, error) {
	dir := from.Path
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		flux, err := readFluxKustomization(dir)
		if err != nil {
			return Migration{}, err
		}
		if flux != nil {
			return d.readFluxOverlay(ctx, from, o, flux)
		}
		dir = filepath.Dir(dir)
	}
	if err := o.readKustomization(dir); err != nil {
		return Migration{}, err
	}
	return d.build(ctx, tree.Local(dir))
}

// build builds a kustomization just as the kustomize program would.
func (d *Drafter) build(ctx context.Context, dir tree.Entry) (Migration, error) {
	usage := limit.NewUsage()
	file, err := kustomize.Build(ctx, dir, kustomize.Options{AllowRemoteBases: d.Workspace.AllowRemoteBases, AsSaved: true}, usage)
	if err != nil {
		return Migration{}, err
	}
	objects, warnings, err := d.objectsOf(ctx, load.Documents(manifest.Read(file, usage)))
	return Migration{Reference: objects, Warnings: warnings}, err
}

func (d *Drafter) readFluxOverlay(ctx context.Context, from Kustomization, o *overlay, flux *fluxKustomization) (Migration, error) {
	patchSet, err := d.parse(flux.unpatched())
	if err != nil {
		return Migration{}, err
	}
	top, remarks, err := d.sourceDir(ctx, from, patchSet, flux.path())
	o.readFlux(flux, top)
	if err != nil && from.Exact {
		return Migration{}, errors.Join(err, errors.New("--exact needs the Kustomization's source: add it to the file, or give its directory as INPUT"))
	} else if err != nil {
		return Migration{}, nil
	}
	d.Workspace.Dirs = project.Dirs{patchSet.MainKey().Name: top}
	unpatched := d.Render(ctx, flux.unpatched())
	if unpatched.Diagnostics.Failed() {
		return Migration{}, unpatched.Diagnostics
	}
	dir, err := os.MkdirTemp("", "patchset-flux-")
	if err != nil {
		return Migration{}, err
	}
	defer os.RemoveAll(dir)
	if err := flux.writeReference(dir, top, unpatched.Output); err != nil {
		return Migration{}, err
	}
	reference := tree.Local(dir)
	reference.Name = from.Path
	built, err := d.build(ctx, reference)
	built.Remarks = remarks
	return built, err
}

// sourceDir returns the directory of a Flux Kustomization's source. If the source is not in the Kustomization's file,
// it takes the nearest directory around that file which has the path.
func (d *Drafter) sourceDir(ctx context.Context, from Kustomization, patchSet *project.Project, path string) (dir string, remarks []string, err error) {
	if from.Input != "" {
		return from.Input, nil, nil
	}
	inRepository, _ := d.Workspace.InRepositoryOf(from.Path) // it need not be in one
	request, _ := inRepository.Request(patchSet)
	source, err := request.Resolve(ctx, patchSet.MainKey())
	if err == nil {
		address, err := source.Root.Address()
		return address.Root, nil, err
	}
	for dir, _ := filepath.Abs(from.Path); path != "." && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if _, missing := os.Stat(filepath.Join(dir, path)); missing == nil {
			return dir, []string{diag.Printable(fmt.Sprintf("taking the directory that has %s for the source %s", path, patchSet.MainKey().Name))}, nil
		}
	}
	return "", nil, err
}
