package migrate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

const (
	fluxGroups     = "toolkit.fluxcd.io"
	kustomizeGroup = "kustomize." + fluxGroups
)

// fluxKustomization is a Flux Kustomization, and its source if that was found with it.
type fluxKustomization struct {
	*manifest.Object
	spec   *node.Node
	source *manifest.Object
	// isNameTaken is true if an ArtifactGenerator makes an artifact of its name.
	isNameTaken bool
}

// findFluxKustomizations returns those of a file or directory. One without a sourceRef is only a patch.
func findFluxKustomizations(path string) (found []fluxKustomization, err error) {
	objects, err := findObjects(path, fluxGroups)
	generators := sync.OnceValue(func() []*manifest.Object {
		dir := path
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			dir = filepath.Dir(path)
		}
		return project.Find([]tree.Entry{tree.Local(dir)}).ArtifactGenerators
	})
	for _, object := range objects {
		ref := specOf(object).Get("sourceRef")
		if object.Group != kustomizeGroup || ref.Get("name") == nil {
			continue
		}
		k := fluxKustomization{Object: object, spec: specOf(object)}
		for _, source := range objects {
			if source.Kind == ref.Get("kind").Value() && source.Name == ref.Get("name").Value() && source.Start.File == object.Start.File {
				k.source = source
			}
		}
		if k.readsArtifact() {
			k = k.pastGenerator(generators())
		}
		found = append(found, k)
	}
	return found, err
}

func isFluxFile(path string) bool {
	found, _ := findFluxKustomizations(path) // kustomize's own file is no object
	return len(found) > 0
}

// dirIn returns the directory that the Kustomization builds, given that of its source.
func (k fluxKustomization) dirIn(top string) string {
	return inside(top, k.spec.Get("path").Value())
}

func (k fluxKustomization) sourceRef() *node.Node {
	return node.Flow(k.spec.Get("sourceRef").With("apiVersion", nil))
}

// edits returns the fields that move into the PatchSet, as those of a kustomization. A name's prefix and suffix stay
// with Flux, unless derived patches are to stand in for them.
func (k fluxKustomization) edits(dir string, exact bool) *node.Node {
	edits := node.NewMap().With("namespace", k.spec.Get("targetNamespace"))
	for _, name := range movedFields(exact) {
		edits = edits.With(name, k.spec.Get(name))
	}
	components := slices.DeleteFunc(slices.Clone(k.spec.Get("components").Elements()), func(component *node.Node) bool {
		return k.spec.Get("ignoreMissingComponents").IsTrue() && !exists(filepath.Join(dir, component.Value()))
	})
	return edits.With("components", node.NewList(components...))
}

func movedFields(exact bool) []string {
	if exact {
		return []string{"patches", "images", "components", "namePrefix", "nameSuffix"}
	}
	return []string{"patches", "images", "components"}
}

// switchedSpec returns the spec that applies the PatchSet's result, without the fields that the PatchSet has taken over.
func (k fluxKustomization) switchedSpec(patchSet string, migration Migration, exact bool) *node.Node {
	spec := k.spec.With("sourceRef", sourceRef(sourcev1.ExternalArtifactKind, patchSet))
	for _, name := range append(movedFields(exact), "path", "ignoreMissingComponents") {
		spec = spec.With(name, nil)
	}
	// Kustomize also gives cluster-scoped custom resources a namespace. Flux must go on doing that, to see the same objects.
	setsMore := countWithoutNamespace(migration.Applied) > countWithoutNamespace(migration.Original.Objects)
	if setsMore || slices.Contains(migration.Left, "namespace") || migration.Original.Unknown != nil {
		return spec // applying it twice does no harm
	}
	return spec.With("targetNamespace", nil)
}

func countWithoutNamespace(objects []*manifest.Object) (count int) {
	for _, object := range objects {
		if object.Namespace == "" {
			count++
		}
	}
	return count
}

// fromFlux drafts a PatchSet for each Kustomization. The releases, if not nil, are its helmReleases.
func (d *Drafter) fromFlux(ctx context.Context, found []fluxKustomization, from Origin, releases *node.Node) (migrations []Migration, err error) {
	var failures diag.List
	for _, k := range found {
		each := *d
		if len(found) > 1 || k.Start.File != filepath.ToSlash(filepath.Clean(from.Path)) {
			each.placeBeside(k)
		}
		migration, err := each.fromFluxKustomization(ctx, k, from, releases)
		switch {
		case errors.Is(err, errStays) && len(found) > 1:
			migrations = append(migrations, stays(k.Object, err))
		case err != nil:
			failures = append(failures, failureOf(k.Object, err)...)
		default:
			migrations = append(migrations, migration)
		}
	}
	return migrations, failures.Err()
}

// placeBeside names the PatchSet's file after the Kustomization. It goes beside that, so that it is applied with it,
// unless the user has chosen a directory.
func (d *Drafter) placeBeside(k fluxKustomization) {
	dir := filepath.Dir(k.Start.File)
	if d.File != project.DefaultFile {
		dir = filepath.Dir(d.File)
	}
	d.moveTo(filepath.Join(dir, validName(k.Name)+"-"+filepath.Base(d.File)))
}

func (d *Drafter) fromFluxKustomization(ctx context.Context, k fluxKustomization, from Origin, releases *node.Node) (Migration, error) {
	name, err := patchSetName(ctx, k)
	if err != nil {
		return Migration{}, err
	}
	d.Workspace, _ = d.Workspace.InRepositoryOf(ctx, k.Start.File) // it need not be in one
	o, err := d.newOverlay(metadataOf(name, k.Namespace))
	if err != nil {
		return Migration{}, err
	}
	defer o.close()
	o.settings = node.NewMap().With("helmReleases", releases)
	root, top, missing := o.addFluxSource(ctx, k, from.Input)
	dir := k.dirIn(top)
	if err := k.checkMovable(fluxLayer(dir), d.File); err != nil {
		return Migration{}, err
	}
	if err := o.addEdited(ctx, dir, k.edits(dir, from.Exact)); err != nil {
		return Migration{}, err
	}
	original := Original{Tool: "Flux", Unknown: missing}
	if missing == nil {
		o.ignoreJSON(dir)
		if original.Objects, err = o.buildOriginal(ctx, root, dir, k.spec); err != nil {
			return Migration{}, err
		}
	}
	migration, err := o.migrateForFlux(ctx, k, original, from)
	if err != nil {
		return Migration{}, err
	}
	return o.switchOver(ctx, k, migration, from.Exact)
}

// checkMovable fails if a PatchSet that is saved as file cannot build what the Kustomization does.
func (k fluxKustomization) checkMovable(built layer, file string) error {
	if built.includes(k.Start.File) {
		return fmt.Errorf("%w, since it applies itself and would have to apply its own PatchSet", errStays)
	}
	if kustomizationIn(built.dir) == "" && filepath.IsLocal(relativePath(realPath(built.dir), realPath(file))) {
		return fmt.Errorf("%s would be part of its own input; choose a place outside %s with -f", file, k.dirIn("."))
	}
	built.root = built.root.Appending(built.key("components"), k.spec.Get("components").Elements()...)
	if built.anyLayer(layer.hasEncryptedInput) {
		return fmt.Errorf("%w, since only Flux can decrypt the files of its secretGenerator or patches; "+
			"to move it, encrypt whole Secrets and list them under resources", errStays)
	}
	return nil
}

// patchSetName returns the Kustomization's name, unless an ExternalArtifact has that already.
func patchSetName(ctx context.Context, k fluxKustomization) (string, error) {
	if k.readsArtifact() {
		artifact := k.sourceRef().Get("name").Value()
		for _, found := range project.Find([]tree.Entry{tree.Local(topOf(ctx, k.Start.File))}).PatchSets {
			if found.Name == artifact {
				return "", fmt.Errorf("%w, since it applies the PatchSet %s already", errStays, found.Name)
			}
		}
		k.isNameTaken = artifact == k.Name
	}
	if k.isNameTaken {
		return k.Name + "-patched", nil
	}
	return k.Name, nil
}

// switchOver adds the Kustomization as it must become, and what Flux then applies.
func (o *overlay) switchOver(ctx context.Context, k fluxKustomization, migration Migration, exact bool) (Migration, error) {
	spec := k.switchedSpec(o.metadata.Get("name").Value(), migration, exact)
	migration.Consumer = withSpec(k.Object, spec)
	migration.Remarks = append(migration.Remarks, k.howToApply(o.file)...)
	if migration.Original.Unknown != nil {
		migration.Result = nil // it would only say that the source is missing
	}
	if migration.Result == nil || migration.Result.Diagnostics.Failed() {
		return migration, nil
	}
	artifact, err := o.standIn(manifest.Write(migration.Result.Output).String())
	if err != nil {
		return Migration{}, err
	}
	root, err := tree.Open(artifact, "the PatchSet's result")
	if err == nil {
		migration.Applied, err = o.buildFlux(ctx, root, spec)
	}
	return migration, err
}

// howToApply says what is left to do for Flux to apply a PatchSet's file together with the Kustomization.
func (k fluxKustomization) howToApply(file string) []string {
	own := filepath.Dir(k.Start.File)
	for _, dir := range []string{filepath.Dir(file), own, filepath.Join(own, "..")} {
		if listing := kustomizationIn(dir); listing != "" && fluxLayer(dir).includes(k.Start.File) {
			return []string{fmt.Sprintf("add %s to the resources of %s", relativePath(dir, file), listing)}
		}
	}
	if filepath.IsLocal(relativePath(realPath(own), realPath(file))) {
		return nil
	}
	return []string{fmt.Sprintf("Flux must apply %s too; if it does not, move it beside %s", file, k.Start.File)}
}

// ignoreJSON leaves out the JSON files of a directory without a kustomization, as Flux does.
func (o *overlay) ignoreJSON(dir string) {
	units, _ := tree.Local(dir).Manifests() // the build reports a directory that cannot be read
	isPlain := kustomizationIn(dir) == "" && len(o.overrides) == 0
	if isPlain && slices.ContainsFunc(units, func(unit tree.Unit) bool { return path.Ext(unit.Path) == ".json" }) {
		o.inputs[0] = o.inputs[0].With("ignore", node.NewString("*.json"))
	}
}

// buildOriginal builds the Kustomization as it is now, in a directory of its source.
func (o *overlay) buildOriginal(ctx context.Context, root tree.Entry, dir string, spec *node.Node) (_ []*manifest.Object, err error) {
	if o.chartErrors != nil {
		return nil, o.chartErrors
	}
	if len(o.overrides) > 0 { // what has been fetched lies outside the source
		volume := filepath.VolumeName(dir) + string(filepath.Separator)
		if root, err = tree.Open(volume, volume); err != nil {
			return nil, err
		}
		spec = spec.With("path", node.NewString(relativePath(volume, dir)))
	}
	return o.buildFlux(ctx, root, spec)
}

// buildFlux builds a spec with Flux's own generator. It leaves out buildMetadata, which only records the files' names.
func (o *overlay) buildFlux(ctx context.Context, root tree.Entry, spec *node.Node) ([]*manifest.Object, error) {
	built, err := kustomize.BuildFlux(ctx, root, spec.With("buildMetadata", nil), o.buildOptions(), child.Call{Usage: limit.NewUsage()})
	if err != nil {
		return nil, err
	}
	return o.drafter.objectsIn(ctx, manifest.File{Name: kustomize.FluxPath(root, spec).Name + " (as Flux builds it)", Data: built.YAML()})
}
