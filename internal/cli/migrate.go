package cli

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/migrate"
	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

// migrate carries a kustomization over, and says how the results compare.
func (i *initCommand) migrate(cmd *cobra.Command, input string) error {
	i.cache, i.shared, i.asSaved = load.NewCache(limit.InputBytes), &project.Shared{}, true
	overlay := &migrate.Overlay{File: i.file, Render: i.renderer(cmd), Input: input}
	built, err := i.readOverlay(cmd, overlay)
	if err != nil {
		return err
	}
	var exact *derive.Request
	if i.exact {
		exact = &derive.Request{Wanted: built, WithSecrets: i.withSecrets}
	}
	migration, err := overlay.Migrate(exact)
	if err == nil {
		err = create(cmd, migration.Files)
	}
	if err != nil {
		return err
	}
	if len(migration.Left) > 0 {
		cmd.Println("not carried over:", diag.Printable(strings.Join(migration.Left, ", ")))
	}
	if migration.Derived > 0 {
		cmd.Println("derived to close the gap:", diag.Count(migration.Derived, "step"))
	}
	if built == nil {
		return write(cmd, "the results were not compared: add the source to the file, or give its directory as INPUT\n")
	}
	return i.compare(cmd, built, overlay.Render(migration.Files[0].Text))
}

func (i *initCommand) compare(cmd *cobra.Command, built []*manifest.Object, result *render.Result) error {
	if err := conclude(cmd, result); err != nil {
		cmd.Println("the results differ: kustomize builds this, but the PatchSet has errors to mend; --exact does that")
		return err
	}
	different, err := report.Compare(built, result.Output)
	if err != nil {
		return err
	}
	if len(different) == 0 {
		return write(cmd, "kustomize and the PatchSet give the same objects\n")
	}
	return write(cmd, "the results differ in "+diag.Count(len(different), "object")+"; --exact would close that:\n"+
		view.Diff(different, view.Sides{Before: "kustomize", After: "patchset"}, viewOptions(cmd)))
}

// readOverlay returns what kustomize builds, which is nil for a Flux Kustomization whose source is not at hand.
func (i *initCommand) readOverlay(cmd *cobra.Command, overlay *migrate.Overlay) ([]*manifest.Object, error) {
	dir := i.kustomization
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		flux, err := migrate.ReadFluxKustomization(dir)
		if err != nil {
			return nil, err
		}
		if flux != nil {
			return i.readFlux(cmd, overlay, flux)
		}
		dir = filepath.Dir(dir)
	}
	if err := overlay.ReadKustomization(dir); err != nil {
		return nil, err
	}
	return i.objectsAt(cmd, tree.Local(dir))
}

func (i *initCommand) readFlux(cmd *cobra.Command, overlay *migrate.Overlay, flux *migrate.FluxKustomization) ([]*manifest.Object, error) {
	read, err := i.parse(flux.Unpatched())
	if err != nil {
		return nil, err
	}
	top, err := i.sourceOf(cmd, read, flux.Path(), overlay.Input)
	if overlay.ReadFlux(flux, top); err != nil && !i.exact {
		return nil, nil
	} else if err != nil {
		return nil, errors.Join(err, errors.New("--exact needs the Kustomization's source: add it to the file, or give its directory as INPUT"))
	}
	i.sources = []string{read.MainKey().Name + "=" + top}
	unpatched := overlay.Render(flux.Unpatched())
	if unpatched.Diagnostics.Failed() {
		return nil, unpatched.Diagnostics
	}
	dir, err := os.MkdirTemp("", "patchset-flux-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := flux.WriteReference(dir, top, unpatched.Output); err != nil {
		return nil, err
	}
	reference := tree.Local(dir)
	reference.Name = i.kustomization
	return i.objectsAt(cmd, reference)
}

// sourceOf returns the directory of a Flux Kustomization's source. One that its file does not have is
// taken to be the nearest directory around that file which has the path.
func (i *initCommand) sourceOf(cmd *cobra.Command, read *project.Project, path, given string) (string, error) {
	if given != "" {
		return given, nil
	}
	i.checkout.Repository, _ = history.Open(i.kustomization) // it need not be in one
	request, _ := i.request(cmd, read)
	root, err := request.Resolve(cmd.Context(), read.MainKey())
	if err == nil {
		address, err := root.Address()
		return address.Root, err
	}
	for dir, _ := filepath.Abs(i.kustomization); path != "." && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if _, missing := os.Stat(filepath.Join(dir, path)); missing == nil {
			cmd.Printf("taking the directory that has %s for the source %s\n", diag.Printable(path), diag.Printable(read.MainKey().Name))
			return dir, nil
		}
	}
	return "", err
}
