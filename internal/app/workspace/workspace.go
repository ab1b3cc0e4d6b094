// Package workspace renders and reviews the PatchSets of a directory or a Git repository, as they are now or
// as they were at a commit.
package workspace

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/fetch"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// Options hold for every PatchSet of a workspace.
type Options struct {
	Fetcher *fetch.Fetcher
	// Dirs stand in for sources.
	Dirs project.Dirs
	// Schemas are paths of further schemas. Outputs are paths that the caller will write, and so are no input.
	Schemas, Outputs []string
	Set              map[string]string
	// Capabilities describe the cluster that charts will run in.
	Capabilities plan.Capabilities
	// Strict makes warnings errors, whatever a PatchSet says.
	Strict           bool
	AllowRemoteBases bool
}

// Workspace is one state of the user's files. Its renders share what they fetch and parse.
type Workspace struct {
	Options
	checkout history.Checkout
	// index searches the files when it is first called. It is nil for a workspace that is in no repository and has no paths.
	index  func() *project.Index
	shared *project.Shared
	cache  *load.Cache
	// children is nil unless many PatchSets are being rendered.
	children *child.Pool
}

// UsageError is a request that cannot be meant, whatever the files hold.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// New returns the workspace of the files as they are now.
func New(options Options) *Workspace {
	return &Workspace{Options: options, shared: &project.Shared{}, cache: load.NewCache(2 * limit.InputBytes)}
}

// sharingChildren returns a workspace whose renders share child processes. The caller must call stop.
func (w *Workspace) sharingChildren() (_ *Workspace, stop func()) {
	sharing := *w
	sharing.children = &child.Pool{}
	return &sharing, sharing.children.Close
}

func (w *Workspace) entries(paths []string) []tree.Entry {
	var entries []tree.Entry
	for _, path := range paths {
		if path != "" {
			entries = append(entries, w.given(path))
		}
	}
	return entries
}

// Request returns the request that renders a PatchSet in this workspace, and the sources that it will read.
func (w *Workspace) Request(patchSet *project.Project) (load.Request, *project.Sources) {
	dirs := project.Dirs{}
	for name, dir := range w.Dirs {
		dirs[name] = dir
		if !w.lacks(dir) {
			dirs[name] = w.checkout.Path(dir)
		}
	}
	sources := &project.Sources{Project: patchSet, Fetcher: w.Fetcher, Dirs: dirs, Checkout: w.checkoutOf, Shared: w.shared}
	request := sources.Request()
	request.Schemas, request.Outputs = w.entries(w.Schemas), w.entries(w.Outputs)
	request.Children = w.children
	request.AllowRemoteBases, request.Cache, request.Capabilities = w.AllowRemoteBases, w.cache, w.Capabilities
	if w.Strict {
		request.Strict = new(true)
	}
	return request, sources
}

// Stdin is the Input that stands for standard input.
const Stdin = "-"

// Selection names one PatchSet, and what to read in place of its main source.
type Selection struct {
	File string
	// Input is a path, or Stdin to read from Reader. Ref is another revision of the source. Both are optional.
	Input, Ref string
	Reader     io.Reader
}

// IsPatchSetFile reports whether a path is a file with one PatchSet.
func IsPatchSetFile(path string) bool {
	if !mentions(path, v1alpha1.APIVersion) {
		return false
	}
	_, err := project.Read(tree.Local(path))
	return err == nil
}

// mentions reports whether a path is a regular file that has one of the words. A pipe can be read only once.
func mentions(path string, words ...string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > limit.InputBytes {
		return false
	}
	text, _ := os.ReadFile(path) // the render reports that
	return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}

// Rendered is the result of one PatchSet.
type Rendered struct {
	*pipeline.Result
	// Sources is nil if the PatchSet's file could not be read.
	Sources *project.Sources
}

// Render renders one PatchSet, with the sources of the repository around it.
func (w *Workspace) Render(ctx context.Context, selected Selection) (Rendered, error) {
	now, err := w.around(ctx, selected.File)
	if err != nil {
		return Rendered{}, err
	}
	defer now.checkout.Close()
	return now.render(ctx, selected)
}

// around returns the working tree of a PatchSet's file. The caller must close its checkout. Outside a repository, and
// without the git program, a render still has the sources of its own file.
func (w *Workspace) around(ctx context.Context, file string) (*Workspace, error) {
	if !mentions(file, "sourceRef", "helmReleases") {
		return w, nil // it looks no source up
	}
	inside, _ := w.InRepositoryOf(ctx, file)
	return inside.workingTree(ctx, nil)
}

func (w *Workspace) render(ctx context.Context, selected Selection) (Rendered, error) {
	patchSet, err := project.Read(w.checkout.Entry(selected.File))
	if err != nil {
		return Rendered{Result: pipeline.Failed(err)}, nil
	}
	patchSet = patchSet.With(project.Arguments{Set: w.Set})
	request, sources := w.requestFor(patchSet, selected)
	_, mainIsDir := sources.Dirs.For(patchSet.MainKey())
	if selected.Ref != "" && (patchSet.Definition.Spec.SourceRef == nil || selected.Input != "" || mainIsDir) {
		return Rendered{}, Usagef("a ref needs a remote source: %s must read a GitRepository, OCIRepository or HelmChart, "+
			"and neither INPUT nor --source may replace it", selected.File)
	}
	result, err := pipeline.Run(ctx, request)
	return Rendered{Result: result, Sources: sources}, err
}

func (w *Workspace) requestFor(patchSet *project.Project, selected Selection) (load.Request, *project.Sources) {
	request, sources := w.Request(w.amongSources(patchSet))
	sources.Ref = selected.Ref
	request.Warnings = slices.Concat(request.Warnings, sources.CheckDirs(), crossNamespaceNotes(patchSet))
	if selected.Input == Stdin {
		request.Main = load.Stdin{Reader: selected.Reader}
	} else if selected.Input != "" {
		request.Main = load.Path(w.checkout.Entry(selected.Input))
	}
	return request, sources
}

// amongSources lets a PatchSet use the sources of all files that the workspace has.
func (w *Workspace) amongSources(patchSet *project.Project) *project.Project {
	if w.index == nil {
		return patchSet
	}
	return patchSet.Among(func() []*manifest.Object { return w.index().Sources })
}

// crossNamespaceNotes is about the references that work here, and that the controller refuses by default.
func crossNamespaceNotes(patchSet *project.Project) diag.List {
	return notesOnNamespaces(patchSet, source.Keys(patchSet.Definition.PatchSet))
}

// crossNamespaceChartNotes is that for the sources of the releases' charts. The controller copies those of the input.
func crossNamespaceChartNotes(patchSet *project.Project, result *render.Result) diag.List {
	var keys []source.Key
	for _, each := range result.TemplatedReleases() {
		id := each.ChartSource()
		if key := source.KeyOfObject(id); each.Input.Find(id) == nil && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return notesOnNamespaces(patchSet, keys)
}

func notesOnNamespaces(patchSet *project.Project, keys []source.Key) diag.List {
	var notes diag.List
	own := patchSet.Definition.Namespace
	for _, key := range keys {
		if own != "" && !key.IsURL() && key.Namespace != own {
			notes = append(notes, diag.Notef(patchSet.Definition.SpecOrigin().Position, "%s is in another namespace, which the controller refuses by default", key).
				WithHint("put the source in %s, or run the controller with --no-cross-namespace-refs=false", own))
		}
	}
	return notes
}
