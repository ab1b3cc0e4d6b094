package load

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/target"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func (l *loader) patchesFrom(ctx context.Context) plan.Part {
	var all plan.Part
	l.notPatches = maps.Clone(l.named)
	for i, from := range l.Definition.Spec.PatchesFrom {
		entry := use{of: l.Definition, index: i, skip: l.notPatches}
		root, err := l.locate(ctx, from.Location)
		if err != nil {
			all.Problems = append(all.Problems, diag.From(err, entry.at())...)
			continue
		}
		all.Join(l.reading(ctx).patchesAt(ctx, root, entry))
	}
	// The files of a cycle all name one another, and so none of them has counted on its own.
	all.Problems = append(all.Problems, diag.From(l.cycle, diag.Position{})...)
	return all
}

// use is an entry of patchesFrom, of the PatchSet or of a library.
type use struct {
	of    *definition.Definition
	index int
	skip  claims
	// through are the libraries that lead to it, and restricted is true if one is under restrictTo.
	through    []tree.Entry
	restricted bool
}

func (u use) at() diag.Position { return u.of.SpecOrigin().Field("patchesFrom").Item(u.index).Position }

func (r *reading) patchesAt(ctx context.Context, root tree.Entry, entry use) plan.Part {
	restrictTo := entry.of.Spec.PatchesFrom[entry.index].RestrictTo
	entry.restricted = entry.restricted || restrictTo != nil
	within, targetErr := target.Compile(restrictTo)
	with, withErr := entry.of.With(entry.index)
	files, filesErr := r.patchFiles(root, entry, with)
	if err := errors.Join(targetErr, withErr, checkScalars(with, entry.at(), nil, checkBoolean).Err(), filesErr); err != nil {
		return plan.Part{Problems: diag.From(err, entry.at())}
	}
	part, declared := r.compileAll(ctx, files)
	// What could not be read may well declare it.
	allKnown := r.cycle == nil && !slices.ContainsFunc(files, func(file patchFile) bool { return file.problems.Failed() })
	for _, name := range with.Names() {
		if allKnown && !slices.Contains(declared, name) {
			part.Problems = append(part.Problems, diag.Errorf(entry.at(), "no library in %s has the parameter %s", root.Name, name).
				WithHint("%s", diag.Suggest(name, declared)))
		}
	}
	if restrictTo != nil {
		part.Restrict(within)
	}
	return part
}

func (r *reading) patchFiles(root tree.Entry, entry use, with *node.Node) ([]patchFile, error) {
	units, err := r.list(root, tree.Selection{}, entry.skip)
	if err == nil && len(units) == 0 {
		err = r.refuseUnreadFiles(root, entry.skip)
	}
	if err != nil {
		return nil, err
	}
	if info, err := root.Stat(); err == nil && !info.IsDir() && info.Size() == 0 {
		return nil, diag.Errorf(diag.Position{}, "%s is empty", root.Name).WithHint("if it is meant to have no patches yet, write a comment into it")
	}
	parsed, err := r.parse(units)
	files := make([]patchFile, len(parsed))
	for i := range files {
		files[i] = patchFile{parsedFile: parsed[i], entry: units[i].Entry, listed: root.Identity(), use: entry, with: with}
	}
	return files, err
}

// refuseUnreadFiles is for a directory that gave no patch. Its files were probably meant to be patches.
func (r *reading) refuseUnreadFiles(root tree.Entry, skip claims) error {
	files, err := produce(r, root, "files that are no manifests", func(usage *limit.Usage) ([]tree.Unit, error) {
		return root.Walk(func(name string, info fs.FileInfo) bool {
			isMarkdown := slices.Contains([]string{".md", ".markdown"}, strings.ToLower(path.Ext(name)))
			return strings.HasPrefix(path.Base(name), ".") || !info.IsDir() && (isMarkdown || manifest.IsManifestName(name))
		}, usage)
	}).chargedTo(r, root)
	var names []string
	for _, file := range files {
		if !skip.covers(root.At(file), root.Identity()) {
			names = append(names, file.Path)
		}
	}
	if len(names) == 0 {
		return err
	}
	return diag.Errorf(diag.Position{}, "no file in %s is read as a patch: %s", root.Name, diag.Join(names)).
		WithHint("end their names in .yaml, .yml or .json, or let path name one file")
}

// compileAll compiles every file first, and only then knows which of them libraries name, and so do
// not count on their own. It returns the names of the parameters too.
func (r *reading) compileAll(ctx context.Context, files []patchFile) (all plan.Part, declared []string) {
	libraries := *r
	libraries.named = claims{}
	parts := make([]plan.Part, len(files))
	for i := range files {
		files[i].reading = &libraries
		parts[i] = files[i].compile(ctx)
	}
	maps.Copy(r.named, libraries.named)
	for i, file := range files {
		if !libraries.named.covers(file.entry, file.listed) {
			all.Join(parts[i])
			declared = append(declared, file.parameters()...)
		}
	}
	return all, declared
}
