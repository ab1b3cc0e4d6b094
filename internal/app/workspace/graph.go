package workspace

import (
	"context"
	"path"
	"slices"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// graph is the PatchSets of one state of a repository, as its clusters get them.
type graph struct {
	*Workspace
	// paths are those that the user asked about. The rest of the repository is read only to reach them.
	paths []string
	// artifacts is the directory that holds the results which PatchSets and Kustomizations read.
	artifacts string

	clusters  []*cluster
	patchSets []*patchSet
	// applications has all of Argo CD's, whether or not they use the plugin.
	applications map[applicationKey]*manifest.Object
	// skipped are the Kustomizations, Applications and sources that could not be followed.
	skipped []skipped
	// reached has the real path of each file that Flux or Argo CD reads.
	reached map[string]bool

	// libraries has the identity of each file that a render has read as a library.
	libraries sync.Map
	// These cache opened sources and builds, parsed files, searches by name, and the real paths of files.
	builds, documents, named, realPaths sync.Map
}

// skipped is an object behind which there may be PatchSets that were not checked.
type skipped struct {
	report.Checked
	selected bool
	// covers reports whether a file may be one of those PatchSets. It is nil if that cannot be told.
	covers func(file string) bool
}

func (w *Workspace) newGraph(ctx context.Context, paths []string, artifacts string) *graph {
	g := &graph{Workspace: w, paths: paths, artifacts: artifacts, reached: map[string]bool{}}
	g.addFluxClusters(ctx)
	g.addApplications(ctx)
	g.addFiles(ctx)
	g.selectUsersOfLibraries()
	return g
}

// addFiles adds the PatchSets that neither Flux nor Argo CD reaches.
func (g *graph) addFiles(ctx context.Context) {
	var files []*patchSet
	for _, found := range g.index().PatchSets {
		isCovered := func(s skipped) bool { return s.covers != nil && s.covers(found.Entry.Name) }
		if g.reached[history.RealPath(found.Entry.Name)] || slices.ContainsFunc(g.skipped, isCovered) {
			continue
		}
		p := g.newPatchSet(ctx, found)
		p.selected = g.isSelected(found.Entry.Name)
		// Without a source, a PatchSet reads its own directory. Only one in the default file is likely to mean that.
		p.isLibrary = found.IsFunction || found.MayBeLibrary && path.Base(found.Entry.Name) != project.DefaultFile
		if p.Project != nil {
			p.Project = g.amongSources(p.With(project.Arguments{Set: g.setFor(p.Project)}))
		}
		files = append(files, p)
	}
	g.link(files, slices.Concat(files, g.patchSets))
	g.patchSets = append(g.patchSets, files...)
}

// setFor returns the values of --set that a PatchSet takes. The others would turn its variables on.
func (g *graph) setFor(patchSet *project.Project) map[string]string {
	values := map[string]string{}
	for name, value := range g.Set {
		if patchSet.Definition.Spec.Variables != nil || patchSet.Definition.Parameters.Declares(name) {
			values[name] = value
		}
	}
	return values
}

// isSelected reports whether one of the files is beneath the user's paths.
func (g *graph) isSelected(files ...string) bool {
	return slices.ContainsFunc(g.paths, func(dir string) bool {
		return slices.ContainsFunc(files, func(file string) bool { return file != "" && isBeneath(file, dir) })
	})
}

// documentsOf returns the documents of a file as it is written.
func (g *graph) documentsOf(file string) []node.Parsed {
	return cached(&g.documents, file, func() []node.Parsed { return project.Documents(g.checkout.Entry(file)) })
}

// cached returns what the first call for a key returned.
func cached[T any](cache *sync.Map, key string, compute func() T) T {
	stored, _ := cache.LoadOrStore(key, sync.OnceValue(compute))
	first, _ := stored.(func() T)
	return first()
}
