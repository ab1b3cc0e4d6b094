package migrate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// addFluxSource returns the root and the directory of the Kustomization's source. If that is not at hand, it returns
// why, and a directory that does not exist.
func (o *overlay) addFluxSource(ctx context.Context, k fluxKustomization, top string) (_ tree.Entry, _ string, missing error) {
	name := k.sourceRef().Get("kind").Value() + "/" + k.sourceRef().Get("name").Value()
	reading := o.text(node.NewMap().With("sourceRef", k.sourceRef()))
	if k.source != nil {
		reading += "---\n" + k.source.Text()
		// In a repository the source is found where it is, and a copy could be applied twice.
		if _, err := history.Open(ctx, o.file); err != nil && realPath(filepath.Dir(o.file)) != realPath(filepath.Dir(k.Start.File)) {
			o.documents = append(o.documents, k.source.Text())
		}
	}
	if top == "" {
		_, top, missing = o.drafter.mainSource(ctx, reading)
	}
	isUnknown := errors.Is(missing, project.ErrNoSource)
	if around := dirAround(k.Start.File, k.dirIn(".")); isUnknown && around != "" && !k.readsArtifact() {
		top, missing = around, nil
		o.remarks = append(o.remarks, fmt.Sprintf("taking the directory that has %s for the source %s", k.dirIn("."), name))
	}
	var root tree.Entry
	if missing == nil {
		withDir := *o.drafter.Workspace
		withDir.Dirs = project.Dirs{name: top}
		o.drafter.Workspace = &withDir
		root, top, missing = o.drafter.mainSource(ctx, reading)
	}
	if missing != nil {
		top = filepath.Join(o.scratch, "missing")
		if isUnknown {
			missing = fmt.Errorf("the source %s cannot be found", name)
		}
		missing = fmt.Errorf("%w; give its directory as INPUT", missing)
	}
	o.roots, o.taken = append(o.roots, sourceRoot{dir: top, ref: k.sourceRef()}), append(o.taken, name)
	return root, top, missing
}

// mainSource returns the root and the directory of a PatchSet's main source, which it fetches if need be.
func (d *Drafter) mainSource(ctx context.Context, text string) (root tree.Entry, dir string, err error) {
	patchSet, err := d.parse(text)
	if err != nil {
		return root, "", err
	}
	request, _ := d.Workspace.Request(patchSet)
	source, err := request.Resolve(ctx, patchSet.MainKey())
	if err != nil {
		return root, "", err
	}
	address, err := source.Root.Address()
	return source.Root, address.Root, err
}

// dirAround returns the nearest directory around a file that has a path, or "".
func dirAround(file, path string) string {
	for dir := realPath(file); path != "." && dir != filepath.Dir(dir); {
		if dir = filepath.Dir(dir); exists(filepath.Join(dir, path)) {
			return dir
		}
	}
	return ""
}
