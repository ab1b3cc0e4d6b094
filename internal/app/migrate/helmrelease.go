package migrate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// bootstrapName is the name and the namespace that flux bootstrap gives the repository's source.
const bootstrapName = "flux-system"

func isHelmRelease(object *manifest.Object) bool {
	return object.Kind == "HelmRelease" && object.Group == "helm."+fluxGroups
}

// FromHelmRelease drafts a PatchSet that patches inside the HelmReleases of a file, for each Flux Kustomization of the
// repository that applies the file. If there is none, it also drafts the Kustomization.
func (d *Drafter) FromHelmRelease(ctx context.Context, from Origin) ([]Migration, error) {
	if info, err := os.Stat(from.Path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory; name the file of a HelmRelease", from.Path)
	}
	objects, err := findObjects(from.Path, fluxGroups)
	if err != nil {
		return nil, err
	}
	releases := slices.DeleteFunc(objects, func(object *manifest.Object) bool { return !isHelmRelease(object) })
	if len(releases) == 0 {
		return nil, fmt.Errorf("%s has no HelmRelease", from.Path)
	}
	var names []string
	for _, release := range releases {
		names = append(names, regexp.QuoteMeta(release.Name))
	}
	target := node.Flow(node.StringMap(map[string]string{"name": strings.Join(slices.Compact(names), "|")}))
	top := topOf(ctx, from.Path)
	found, err := kustomizationsFor(from.Path, top)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return d.withNewKustomization(releases[0], target, top)
	}
	if len(found) == 1 && d.File != project.DefaultFile {
		from.Path = found[0].Start.File // so that the PatchSet gets the name that the user gave
	}
	from.Input = top
	return d.fromFlux(ctx, found, from, target)
}

// kustomizationsFor returns the Flux Kustomizations of a repository that apply a file of it. It fails if something
// else applies the file, since a new Kustomization would fight with that over the release.
func kustomizationsFor(file, top string) (applying []fluxKustomization, err error) {
	for _, found := range project.Find([]tree.Entry{tree.Local(top)}).PatchSets {
		if found.Project == nil || found.Definition.Spec.SourceRef == nil || found.Definition.Spec.Path == "" {
			continue
		}
		if path := inside(top, found.Definition.Spec.Path); realPath(path) == realPath(file) || fluxLayer(path).includes(file) {
			return nil, fmt.Errorf("the PatchSet in %s reads %s already; name the release in its helmReleases", found.Entry.Name, file)
		}
	}
	all, err := findFluxKustomizations(top)
	for _, k := range all {
		switch built := fluxLayer(k.dirIn(top)); {
		case k.readsArtifact(), !built.includes(file):
		case !built.includes(k.Start.File):
			applying = append(applying, k)
		case k.sourceRef().Get("name").Value() == bootstrapName:
			return nil, fmt.Errorf("the Kustomization %s applies %s and also itself, so it cannot apply a PatchSet's result; annotate the release "+
				"with kustomize.toolkit.fluxcd.io/prune: disabled, then move its file out of %s and run this again", k.Name, file, k.dirIn(top))
		}
	}
	return applying, err
}

// withNewKustomization drafts the PatchSet for a file of the bootstrapped repository that nothing applies yet.
func (d *Drafter) withNewKustomization(release *manifest.Object, target *node.Node, top string) ([]Migration, error) {
	path := relativePath(realPath(top), realPath(release.Start.File))
	if !filepath.IsLocal(path) {
		return nil, fmt.Errorf("%s is in no Git repository; run init in the directory that Flux's source holds", release.Start.File)
	}
	metadata := metadataOf(release.Name, bootstrapName)
	spec := node.NewMap().With("sourceRef", sourceRef(sourcev1.GitRepositoryKind, bootstrapName)).
		With("path", node.NewString(path)).With("helmReleases", target)
	kustomization := node.NewMap().With("sourceRef", sourceRef(sourcev1.ExternalArtifactKind, release.Name)).
		With("interval", node.NewString("1h")).With("prune", node.NewBool(true))
	remarks := []string{fmt.Sprintf("no Kustomization here applies %s, so it is taken to be in the GitRepository %s; render it with --source %[2]s=%s",
		release.Start.File, bootstrapName, top),
		"if a Kustomization elsewhere applies it, give that one to --from-kustomization instead"}
	if release.Namespace == "" {
		remarks = append(remarks, "the HelmRelease has no namespace: give it one, or set namespace.to in the PatchSet")
	}
	return []Migration{{
		File: File{Path: d.File, Text: d.document(metadata, spec)}, Remarks: remarks,
		Consumer: File{Text: object(kustomizeGroup+"/v1", "Kustomization", metadata, kustomization)},
	}}, nil
}
