package project

import (
	"context"
	"errors"
	"fmt"
	"time"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// fetchTimeout keeps a server that never answers from hanging a pipeline.
const fetchTimeout = 5 * time.Minute

// ErrNoSource is wrapped by the error for a source that is not defined, or that only Flux can fetch.
var ErrNoSource = errors.New("cannot be found")

// Policy restricts fetching.
type Policy interface {
	// Admit returns why a URL may not be fetched, or nil.
	Admit(url string, pinned bool) error
}

// Sources finds a project's sources: in given directories, or else by fetching them.
type Sources struct {
	*Project
	Fetcher *fetch.Fetcher
	Dirs    Dirs
	// Ref, if set, is taken instead of the main source's own ref, and of its directory.
	Ref string
	// Checkout, Policy and Shared are optional. Checkout returns the directory that already holds a Git
	// repository, or "", and what to call it if not by the source's name.
	Checkout func(url string) (dir, label string)
	Policy   Policy
	Shared   *Shared
	// MainURL and MainRevision say what the main source was, once it has been fetched.
	MainURL, MainRevision string

	// input, if set, is looked in first.
	input *release.Input
}

// Request returns the request that renders the project.
func (s *Sources) Request() load.Request {
	return load.Request{
		Definition: s.Definition, File: &s.File, Warnings: s.Warnings, Set: s.set,
		Resolve: s.resolve, ResolveChart: s.resolveChart, ResolveDependency: s.resolveDependency,
	}
}

// CheckDirs warns of directories that stand in for no source of the project, or for several.
func (s *Sources) CheckDirs() diag.List {
	if s.Definition.Spec.HelmReleases != nil { // the releases name further sources
		return nil
	}
	return s.Dirs.check(source.Keys(s.Definition.PatchSet), diag.Position{File: s.File.Name})
}

func (s *Sources) resolve(ctx context.Context, key source.Key) (load.Source, error) {
	var resolved load.Source
	var err error
	resolved.Root, err = s.open(ctx, key, fetching{Sources: s, isMain: key == s.MainKey(), notes: &resolved.Notes})
	return resolved, err
}

func (s *Sources) open(ctx context.Context, key source.Key, fetching fetching) (tree.Entry, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	if key.IsURL() {
		return fetching.url(ctx, key)
	}
	object, err := s.find(key)
	if dir, given := s.Dirs.For(key); given && (s.Ref == "" || !fetching.isMain) {
		return s.openAsFlux(dir, dir, object)
	}
	if err != nil {
		return tree.Entry{}, err
	}
	if object == nil || key.Kind == sourcev1.BucketKind || key.Kind == sourcev1.ExternalArtifactKind {
		return tree.Entry{}, fmt.Errorf("the source %s/%s %w: %s", key.Kind, key.Name, ErrNoSource, s.wayToGive(key))
	}
	root, err := fetching.object(ctx, object)
	if err != nil {
		problem := diag.Errorf(object.Start, "%w", err)
		problem.Object = object.String()
		return tree.Entry{}, problem
	}
	return root, nil
}

func (s *Sources) wayToGive(key source.Key) string {
	inFile := "add its GitRepository or OCIRepository to " + s.File.Name
	if key.Kind == sourcev1.HelmChartKind {
		inFile = "add it and its HelmRepository to " + s.File.Name
	}
	if s.Policy != nil {
		return inFile
	}
	return fmt.Sprintf("pass --source %s=DIR, or %s", key.Name, inFile)
}

func (s *Sources) openAsFlux(dir, label string, object *manifest.Object) (tree.Entry, error) {
	var spec *node.Node
	if object != nil {
		spec = specOf(object)
	}
	ignore, operation := spec.Get("ignore").Value(), spec.Get("layerSelector", "operation").Value()
	return once(s.Shared, fmt.Sprintf("open %q %q %q %q", dir, label, ignore, operation), func() (tree.Entry, error) {
		root, err := tree.Open(dir, label)
		if err != nil || operation == sourcev1.OCILayerCopy { // Flux passes such a layer on unopened
			return root, err
		}
		return root.AsFluxWould(ignore)
	})
}

// HasRef reports whether the main source can be fetched at a ref.
func (s *Sources) HasRef(ctx context.Context, ref string) bool {
	other := *s
	other.Ref = ref
	_, err := other.resolve(ctx, s.MainKey())
	return err == nil
}
