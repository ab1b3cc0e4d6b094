package load

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parameters"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// patchFile is one file of patchesFrom. Its reading gets the files that its libraries name.
type patchFile struct {
	*reading
	parsedFile
	entry tree.Entry
	// listed is the identity of the file or directory that the use names.
	listed string
	use    use
	with   *node.Node
}

func (f patchFile) parameters() []string {
	var names []string
	for _, document := range f.trees {
		if definition.IsPatchSet(document.Root) {
			names = append(names, parameters.Declared(document)...)
		}
	}
	return names
}

func (f patchFile) compile(ctx context.Context) plan.Part {
	if f.closesCycle() {
		return plan.Part{}
	}
	part := plan.Part{Problems: slices.Clone(f.problems)}
	for i, document := range f.trees {
		name := f.entry.Name
		if len(f.trees) > 1 {
			name = fmt.Sprintf("%s#%d", name, i+1)
		}
		if definition.IsPatchSet(document.Root) {
			part.Join(f.library(ctx, name, document))
		} else {
			part.Join(plan.FromDocument(name, document))
		}
	}
	return part
}

func (f patchFile) closesCycle() bool {
	start := slices.IndexFunc(f.use.through, func(library tree.Entry) bool { return library.Identity() == f.entry.Identity() })
	if start >= 0 && f.cycle == nil {
		var names []string
		for _, library := range f.use.through[start:] {
			names = append(names, library.Name)
		}
		f.cycle = diag.Errorf(f.use.at(), "libraries use one another in a cycle: %s -> %s", strings.Join(names, " -> "), f.entry.Name).
			WithHint("move what they share into a library of its own")
	}
	return start >= 0
}

func (f patchFile) library(ctx context.Context, name string, document node.Parsed) plan.Part {
	f.job.Libraries = append(f.job.Libraries, f.entry.Identity())
	library, err := definition.DecodeLibrary(document, f.with, f.job.Usage)
	if err == nil {
		err = plan.CheckLibrary(library, document, f.use.restricted).Err()
	}
	if err != nil {
		return plan.Part{Problems: diag.From(err, document.Start)}
	}
	return f.read(ctx, plan.Compiler{Definition: library, Prefix: name + " ", Usage: f.job.Usage})
}

// read reads all that a library names.
func (f patchFile) read(ctx context.Context, compiler plan.Compiler) plan.Part {
	// The claims start afresh: two libraries may well name one file.
	own, around := *f.reading, f.named
	own.named, f.reading = claims{}, &own
	defer maps.Copy(around, own.named)
	compiler.ReadFile = f.readBeside
	resources := locateResources(compiler, f.named, func(location v1alpha1.Location) (tree.Entry, error) { return f.beside(location.Path) })
	inline := compiler.Part()
	inline.Join(f.schemasOf(compiler.Definition))
	part := f.nested(ctx, compiler.Definition, f.leftOut())
	part.Join(inline)
	for _, each := range resources {
		if each.chart == nil {
			part.Join(f.resource(ctx, each, f.leftOut()))
			continue
		}
		part.Inputs = append(part.Inputs, each.Input)
		f.libraryCharts[each.Entry] = func() plan.Part { return f.resource(ctx, each, nil) }
	}
	return part
}

// templateLibraryCharts comes after all libraries are read, since a later one may describe the cluster.
func (l *loader) templateLibraryCharts(libraries *plan.Part) {
	for i, input := range libraries.Inputs {
		if template := l.libraryCharts[input.Entry]; template != nil {
			templated := template()
			libraries.Inputs[i], libraries.Problems = templated.Inputs[0], append(libraries.Problems, templated.Problems...)
		}
	}
}

// leftOut returns what a directory that the library names leaves out, as of now. The libraries that
// lead here are not among that, so that a cycle shows.
func (f patchFile) leftOut() claims {
	all := maps.Clone(f.notPatches)
	maps.Copy(all, f.named)
	all.add(f.entry)
	return all
}

// nested reads the library's own patchesFrom, which apply before its patches.
func (f patchFile) nested(ctx context.Context, library *definition.Definition, skip claims) plan.Part {
	var all plan.Part
	for i, from := range library.Spec.PatchesFrom {
		entry := use{of: library, index: i, skip: skip, through: append(slices.Clip(f.use.through), f.entry), restricted: f.use.restricted}
		root, err := f.entry.Parent().Join(from.Path)
		if f.nestedUses++; f.nestedUses > limit.Libraries {
			err = limit.Exceeded("what libraries read through patchesFrom is", limit.Libraries, "entries")
		}
		if all.Problems = append(all.Problems, diag.From(err, entry.at())...); err == nil && f.cycle == nil {
			all.Join(f.patchesAt(ctx, root, entry))
		}
	}
	return all
}

func (f patchFile) schemasOf(library *definition.Definition) plan.Part {
	var all plan.Part
	for i, location := range library.Spec.Schemas {
		var schemas plan.Part
		entry, err := f.beside(location.Path)
		if err == nil {
			schemas, err = f.schemasAt(entry)
		}
		all.Join(schemas)
		f.stated = append(f.stated, schemas.Schemas...)
		all.Problems = append(all.Problems, diag.From(err, library.SpecOrigin().Field("schemas").Item(i).Position)...)
	}
	return all
}

func (f patchFile) beside(path string) (tree.Entry, error) {
	entry, err := f.entry.Parent().Join(path)
	if err == nil && entry.Identity() == f.entry.Identity() {
		err = fmt.Errorf("the path %s names the library's own file", path)
	}
	return entry, err
}

func (f patchFile) readBeside(path string) (manifest.File, error) {
	entry, err := f.beside(path)
	if err != nil {
		return manifest.File{}, err
	}
	return f.file(entry)
}
