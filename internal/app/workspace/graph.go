package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/temporary"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/output/publish"
)

// graph is the PatchSets beneath some paths, each linked to those whose artifacts it reads.
type graph struct {
	workspace *Workspace
	patchSets []*patchSet
	// artifacts is the directory that holds the artifacts which PatchSets read from each other.
	artifacts string
	// libraries has the identity of each file that was read as a library.
	libraries sync.Map
}

// patchSet is a node of the graph. It is rendered at most once, however many others read its artifact.
type patchSet struct {
	project.Found
	producers map[source.Key]*patchSet
	// inCycle is true if it reads its own artifact, directly or not.
	inCycle  bool
	render   func() (*pipeline.Result, error)
	artifact func() (dir string, err error)
}

func (w *Workspace) newGraph(ctx context.Context, paths []string, artifacts string) *graph {
	g := &graph{workspace: w, artifacts: artifacts}
	byArtifact := map[source.Key][]*patchSet{}
	for _, found := range project.Find(w.entries(paths)) {
		p := &patchSet{Found: found, producers: map[source.Key]*patchSet{}}
		p.render = sync.OnceValues(func() (*pipeline.Result, error) { return g.render(ctx, p) })
		p.artifact = sync.OnceValues(func() (string, error) { return g.writeArtifact(p) })
		g.patchSets = append(g.patchSets, p)
		if key := (source.Key{Kind: sourcev1.ExternalArtifactKind, Namespace: found.Namespace, Name: found.Name}); !found.IsLibrary {
			byArtifact[key] = append(byArtifact[key], p)
		}
	}
	for _, p := range g.patchSets {
		for _, key := range p.sourceKeys() {
			if _, isGiven := w.Dirs.For(key); len(byArtifact[key]) == 1 && !isGiven {
				p.producers[key] = byArtifact[key][0]
			}
		}
	}
	for _, p := range g.patchSets {
		p.inCycle = p.reads(p, map[*patchSet]bool{})
	}
	return g
}

func (p *patchSet) sourceKeys() []source.Key {
	if p.Project == nil {
		return nil
	}
	return source.Keys(p.Definition.PatchSet)
}

// reads reports whether p reads the artifact of another, directly or not.
func (p *patchSet) reads(other *patchSet, seen map[*patchSet]bool) bool {
	seen[p] = true
	for _, producer := range p.producers {
		if producer == other || !seen[producer] && producer.reads(other, seen) {
			return true
		}
	}
	return false
}

func (g *graph) render(ctx context.Context, p *patchSet) (*pipeline.Result, error) {
	if p.Err != nil {
		return pipeline.Failed(p.Err), nil
	}
	if p.inCycle {
		return pipeline.Failed(diag.Errorf(p.At, "the PatchSet %s is, directly or not, its own source", p.Name)), nil
	}
	request, _ := g.workspace.Request(p.Project)
	resolveOthers := request.Resolve
	request.Resolve = func(ctx context.Context, key source.Key) (load.Source, error) {
		if p.producers[key] == nil {
			return resolveOthers(ctx, key)
		}
		dir, err := p.producers[key].artifact()
		if err != nil {
			return load.Source{}, err
		}
		root, err := tree.Open(dir, key.Name)
		return load.Source{Root: root}, err
	}
	result, err := pipeline.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	for _, library := range result.Libraries {
		g.libraries.Store(library, nil)
	}
	return result, nil
}

// writeArtifact returns a directory with what a PatchSet would publish.
func (g *graph) writeArtifact(p *patchSet) (string, error) {
	result, err := p.render()
	if err != nil || result.Diagnostics.Failed() {
		failure := fmt.Errorf("its source, the PatchSet %s in %s, does not render", p.Name, p.At)
		if err != nil {
			failure = temporary.Mark(failure)
		}
		return "", failure
	}
	dir, err := os.MkdirTemp(g.artifacts, "")
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, publish.FileName), []byte(result.Manifests.String()), 0o600)
}

// isUsedLibrary reports whether a document was read as a library by one of the PatchSets rendered so far.
func (g *graph) isUsedLibrary(p *patchSet) bool {
	if p == nil || !p.MayBeLibrary {
		return false
	}
	_, used := g.libraries.Load(p.Entry.Identity())
	return used
}
