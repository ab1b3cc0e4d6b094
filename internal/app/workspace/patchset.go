package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/temporary"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/output/publish"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// patchSet is a node of the graph. It is rendered at most once, however many others read its artifact.
type patchSet struct {
	project.Found
	// cluster is empty for one that is checked as a file. Otherwise either applied or application is set.
	cluster     string
	applied     *applied
	application *application
	// selected is true if the user asked about it. isLibrary is true if it is not meant to be rendered alone.
	selected, isLibrary bool
	// isUnpatched is true if it only stands for what a Kustomization applied from files.
	isUnpatched bool
	// unknown are the values that it needs, and that only the cluster has.
	unknown []unknownValue
	// unknownNearby are those of all its cluster's sources, since any of them may have the chart of a release.
	unknownNearby []unknownValue
	// unchecked is what is in doubt before it is rendered.
	unchecked diag.List

	producers map[source.Key]*patchSet
	// generated has those of its sources that ArtifactGenerators make.
	generated map[source.Key]generated
	// inCycle is true if it reads its own artifact, directly or not.
	inCycle  bool
	render   func() outcome
	artifact func() (tree.Entry, error)
	// consumptions is for one that Flux applies and that has rendered, once the graph is whole.
	consumptions func() []consumption
}

// outcome is a render, as far as it could be done.
type outcome struct {
	// Result is nil if the machine failed, or if what is unchecked may have made it fail or lose objects.
	*pipeline.Result
	err       error
	unchecked diag.List
}

func (o outcome) succeeded() bool { return o.Result != nil && !o.Diagnostics.Failed() }

func (g *graph) newPatchSet(ctx context.Context, found project.Found) *patchSet {
	p := &patchSet{Found: found, producers: map[source.Key]*patchSet{}, generated: map[source.Key]generated{}}
	p.render = sync.OnceValue(func() outcome { return g.outcomeOf(ctx, p) })
	p.artifact = sync.OnceValues(func() (tree.Entry, error) { return g.writeArtifact(p) })
	p.consumptions = sync.OnceValue(func() []consumption { return g.clusterOf(p).consume(ctx, p) })
	return p
}

// describe returns its entry in the report, without findings.
func (p *patchSet) describe() report.Checked {
	checked := report.Checked{Name: p.Name, Namespace: p.Namespace, Position: p.At, Cluster: p.cluster, OK: true, Diagnostics: diag.List{}}
	if p.application != nil {
		checked.Application = p.application.Name
	}
	return checked
}

func (p *patchSet) artifactKey() source.Key {
	return source.Key{Kind: sourcev1.ExternalArtifactKind, Namespace: p.Namespace, Name: p.Name}
}

func (p *patchSet) sourceKeys() []source.Key {
	if p.Project == nil {
		return nil
	}
	return source.Keys(p.Definition.PatchSet)
}

// link connects PatchSets to those among the candidates whose artifacts they read.
func (g *graph) link(readers, candidates []*patchSet) {
	byArtifact := map[source.Key][]*patchSet{}
	for _, p := range candidates {
		if !p.isLibrary && p.application == nil {
			byArtifact[p.artifactKey()] = append(byArtifact[p.artifactKey()], p)
		}
	}
	for _, p := range readers {
		for _, key := range p.sourceKeys() {
			if _, isGiven := g.Dirs.For(key); len(byArtifact[key]) == 1 && !isGiven {
				p.producers[key] = byArtifact[key][0]
			}
		}
	}
	for _, p := range readers {
		p.inCycle = p.reads(p, map[*patchSet]bool{})
	}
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

func (g *graph) outcomeOf(ctx context.Context, p *patchSet) outcome {
	result, err := g.run(ctx, p, g.Capabilities)
	var unknownAPIs diag.List
	if err == nil && p.cluster != "" && g.Capabilities.APIs == nil {
		unknownAPIs = notesOnAPIs(result.Diagnostics)
	}
	if len(unknownAPIs) > 0 {
		result, err = g.run(ctx, p, plan.Capabilities{KubeVersion: g.Capabilities.KubeVersion, APIs: []string{}})
		if err == nil && result.Diagnostics.Failed() { // the chart or a patch may need what the cluster serves
			return outcome{unchecked: unknownAPIs}
		}
	}
	if err != nil {
		result = pipeline.Failed(err)
	}
	checked := g.excuse(p, result)
	if err != nil && checked.Result != nil {
		return outcome{err: err}
	}
	checked.unchecked = slices.Concat(checked.unchecked, unknownAPIs, p.unchecked)
	return checked
}

func (g *graph) run(ctx context.Context, p *patchSet, capabilities plan.Capabilities) (*pipeline.Result, error) {
	if p.Err != nil {
		return pipeline.Failed(p.Err), nil
	}
	if p.inCycle {
		return pipeline.Failed(diag.Errorf(p.At, "the PatchSet %s is, directly or not, its own source", p.Name)), nil
	}
	request := g.requestOf(p)
	request.Capabilities = capabilities
	resolveOthers := request.Resolve
	request.Resolve = func(ctx context.Context, key source.Key) (load.Source, error) {
		if artifact, isGenerated := p.generated[key]; isGenerated {
			return load.Source{Root: artifact.root}, artifact.err
		}
		if p.producers[key] == nil {
			return resolveOthers(ctx, key)
		}
		root, err := p.producers[key].artifact()
		return load.Source{Root: root}, err
	}
	result, err := pipeline.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	if p.applied != nil {
		result.Notes = append(result.Notes, crossNamespaceChartNotes(p.Project, result.Result)...)
	}
	for _, library := range result.Libraries {
		g.libraries.Store(library, nil)
	}
	return result, nil
}

// requestOf returns the request that the PatchSet's own front end would make.
func (g *graph) requestOf(p *patchSet) load.Request {
	request, sources := g.Request(p.Project)
	switch {
	case p.application != nil:
		request.Destination, sources.Policy = render.ArgoCD, pinnedOnly{}
		if p.application.settings.Strict {
			request.Strict = new(true)
		}
		return request
	case p.applied != nil:
		request.Destination, request.File = render.Flux, nil
		request.Warnings = slices.Concat(request.Warnings, urlNotes(p))
	}
	request.Warnings = slices.Concat(request.Warnings, crossNamespaceNotes(p.Project))
	return request
}

func urlNotes(p *patchSet) diag.List {
	var notes diag.List
	for _, key := range p.sourceKeys() {
		if key.IsURL() {
			notes = append(notes, diag.Notef(p.Definition.SpecOrigin().Position, "the controller refuses %s, unless it is under its --allowed-urls", key))
		}
	}
	return notes
}

// writeArtifact returns a directory with what a PatchSet would publish.
func (g *graph) writeArtifact(p *patchSet) (tree.Entry, error) {
	result := p.render()
	if !result.succeeded() {
		failure := fmt.Errorf("its source, the PatchSet %s in %s, does not render", p.Name, p.At)
		if result.err != nil {
			failure = temporary.Mark(failure)
		}
		return tree.Entry{}, failure
	}
	dir, err := os.MkdirTemp(g.artifacts, "")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, publish.FileName), []byte(result.Manifests.String()), 0o600)
	}
	if err != nil {
		return tree.Entry{}, err
	}
	return tree.Open(dir, p.Name)
}
