// Package load reads everything that a PatchSet names, and makes a render job of it. Front ends
// differ only in the Resolver that they give it.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// Resolver returns a source. It is asked once for each, so that all uses see one revision.
type Resolver func(ctx context.Context, key source.Key) (Source, error)

// Source is the files of a source, and what there is to say about how they were had.
type Source struct {
	Root  tree.Entry
	Notes diag.List
}

// Request says what to load.
type Request struct {
	Definition *definition.Definition
	// File is what the definition was read from, or nil for an object in a cluster.
	File *tree.Entry
	// Warnings are those from reading the definition.
	Warnings     diag.List
	Resolve      Resolver
	ResolveChart ChartResolver
	// ResolveDependency is nil where no dependency of a chart may be fetched.
	ResolveDependency DependencyResolver

	// Main is optional.
	Main StandIn

	// Schemas are further schemas; under clusterSchemas, they or Cluster must stand for the cluster.
	Schemas []tree.Entry
	Cluster schema.ClusterLookup
	// Capabilities are what the command line says about the cluster. What a PatchSet states wins. Discover is optional.
	Capabilities plan.Capabilities
	Discover     Discoverer
	// Outputs are files that the render will write, and so must not read.
	Outputs          []tree.Entry
	Set              map[string]string
	AllowRemoteBases bool
	// Strict, if set, takes the place of spec.strict.
	Strict      *bool
	Destination render.Destination
	// Cache and Memory are optional.
	Cache  *Cache
	Memory *limit.Memory
	// Children, if set, lets renders share child processes. An idle one holds memory, so it does not go with Memory.
	Children *child.Pool
}

type loader struct {
	Request
	job   *render.Job
	named claims
	// notPatches is what was named before any patchesFrom was read.
	notPatches claims
	roots      map[source.Key]func() (tree.Entry, error)
	// mainChart is nil unless the main source is a chart.
	mainChart *chartUse
	// stated are the schemas that the PatchSet and its libraries have named so far.
	stated []node.Parsed
	// standIns are schemas whose APIs count as served, unless a cluster answers.
	standIns []node.Parsed
	// allCharts is what the PatchSet and its libraries state for every chart. A library's charts wait for it in libraryCharts.
	allCharts     plan.Capabilities
	libraryCharts map[*diag.Step]func() plan.Part
	// nestedUses counts the entries of patchesFrom that libraries have had read.
	nestedUses int
	// cycle is the first one found among libraries.
	cycle error
}

// Load reads what the request names. What fails becomes one of the job's problems.
func Load(ctx context.Context, request Request) *render.Job {
	l := loader{
		Request: request, job: &render.Job{Usage: limit.NewUsageWithin(request.Memory)},
		named: claims{}, roots: map[source.Key]func() (tree.Entry, error){}, libraryCharts: map[*diag.Step]func() plan.Part{},
	}
	if l.Cache == nil {
		l.Cache = NewCache(0)
	}
	l.job.Builtins = &l.Cache.builtins
	if l.Definition.Problems.Failed() {
		l.job.Problems, l.job.Inputs = slices.Concat(l.Warnings, l.Definition.Problems), []plan.Input{{Unread: true}}
		return l.job
	}
	go l.job.Builtins.Prepared() // reading a file leaves the other cores idle
	for _, entry := range request.Outputs {
		l.named.add(entry)
	}
	if request.File != nil {
		l.named.add(*request.File)
	}
	compiler := plan.Compiler{Definition: l.Definition, ReadFile: l.readBeside, Usage: l.job.Usage}
	settings, problems := compiler.Settings(l.Set)
	l.job.Settings, l.job.Problems = settings, slices.Concat(l.Warnings, problems)
	l.job.Strict, l.job.Destination = *cmp.Or(l.Strict, &settings.Strict), l.Destination
	l.readAll(ctx, compiler)
	return l.job
}

// readAll reads all that the PatchSet names. What a directory leaves out depends on the order: each step claims
// files before the next lists any.
func (l *loader) readAll(ctx context.Context, compiler plan.Compiler) {
	locate, spec := func(location v1alpha1.Location) (tree.Entry, error) { return l.locate(ctx, location) }, l.Definition.Spec
	main := v1alpha1.Resource{SourceRef: spec.SourceRef, URL: spec.URL, Path: spec.Path, Ignore: spec.Ignore, Helm: spec.Helm}
	if spec.Helm.IsChart() {
		l.mainChart = locateChart(main, l.Definition.SpecOrigin(), l.named, locate)
	}
	resources := locateResources(compiler, l.named, locate)
	inline := compiler.Part()
	inline.Join(l.schemas(ctx))
	libraries := l.patchesFrom(ctx)
	l.allCharts = inline.Capabilities.Over(libraries.Capabilities)
	l.templateLibraryCharts(&libraries)
	l.loadProvider(ctx)
	inputs := plan.Part{Inputs: []plan.Input{l.mainInput(ctx)}}
	for _, each := range resources {
		inputs.Join(l.reading(ctx).resource(ctx, each, l.named))
	}
	l.job.Join(inputs)
	l.job.Join(libraries)
	l.job.Join(inline)
}

func (l *loader) fail(err error, at diag.Position) {
	l.job.Problems = append(l.job.Problems, diag.From(err, at)...)
}

// readBeside reads a file by its path relative to the PatchSet's own.
func (l *loader) readBeside(path string) (manifest.File, error) {
	entry, err := l.beside(path)
	if err != nil {
		return manifest.File{}, err
	}
	l.named.add(entry)
	if info, err := entry.Stat(); err == nil && info.IsDir() {
		return manifest.File{}, diag.Errorf(diag.Position{}, "%s is a directory, and a patch's path names one file", entry.Name).
			WithHint("to apply all the patches in it, write patchesFrom: [{path: %s}]", path)
	}
	return entry.Read(l.job.Usage)
}

func (l *loader) beside(path string) (tree.Entry, error) {
	if l.File == nil {
		return tree.Entry{}, errors.New("a path needs a sourceRef or a url here, since the controller has no files beside a PatchSet; " +
			"add the sourceRef of your repository, with the path from its root. A patch's file goes under patchesFrom")
	}
	return l.File.Parent().Join(path)
}

// locate returns a location's own file or directory.
func (l *loader) locate(ctx context.Context, location v1alpha1.Location) (tree.Entry, error) {
	if err := checkLocation(location); err != nil {
		return tree.Entry{}, err
	}
	if !location.HasSource() {
		return l.beside(location.Path)
	}
	key := source.KeyOf(l.Definition.PatchSet, location)
	if l.roots[key] == nil {
		l.roots[key] = sync.OnceValues(func() (tree.Entry, error) {
			resolved, err := l.Resolve(ctx, key)
			l.job.Problems = append(l.job.Problems, resolved.Notes...)
			return resolved.Root, err
		})
	}
	root, err := l.roots[key]()
	if err != nil {
		return tree.Entry{}, err
	}
	return root.Join(location.Path)
}

func checkLocation(location v1alpha1.Location) error {
	kinds := []string{"GitRepository", "OCIRepository", "Bucket", "ExternalArtifact", "HelmChart"}
	switch ref := location.SourceRef; {
	case ref != nil && location.URL != "":
		return errors.New("give sourceRef or url, not both")
	case location.URL != "" && location.Digest == "":
		return errors.New("a url is always pinned: add digest: sha256:HEX, with the checksum that sha256sum prints")
	case location.URL == "" && location.Digest != "":
		return errors.New("digest goes with url")
	case ref != nil && ref.Kind == "HelmRepository":
		return errors.New("a HelmRepository has many charts: add a HelmChart that names one of them, and refer to that")
	case strings.Contains(location.Path, "://"):
		return errors.New("a path is no URL: name a file by url and digest, or a repository by sourceRef")
	case ref != nil && (ref.Name == "" || !slices.Contains(kinds, ref.Kind)):
		return fmt.Errorf("a sourceRef needs a name, and a kind that is one of %s", diag.Join(kinds))
	}
	return nil
}
