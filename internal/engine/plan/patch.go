package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/jsonpatch"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

// Scope is what a patch is applied to.
type Scope uint8

// The scopes.
const (
	Objects Scope = iota
	Pods
	Containers
)

// Patch is one entry of patches, podPatches or containerPatches, or one document of patchesFrom.
type Patch struct {
	diag.Step
	Scope      Scope
	Optional   bool
	Options    v1alpha1.PatchOptions
	Containers v1alpha1.ContainerSelector
	// RestrictTo is nil unless the patch came from under restrictTo.
	RestrictTo *target.Target
	Restricted bool
	Documents  []Document
	// Notes are about how it was written.
	Notes diag.List
}

// Document is one document of a patch: a merge patch, or else JSON operations.
type Document struct {
	Start      diag.Position
	Target     *target.Target
	Merge      *node.Node
	Operations jsonpatch.Patch
	// Identifies is true if the document names its own object, of which there must be just one.
	Identifies bool
	// Written is the document as it was written, with any identity that Merge leaves out.
	Written *node.Node
}

// Restrict makes the part's patches see only the objects of a target.
func (p *Part) Restrict(to *target.Target) {
	for _, patch := range p.Patches {
		patch.RestrictTo, patch.Restricted = target.Both(patch.RestrictTo, to), true
	}
}

// entry is an entry of any of the three lists of patches.
type entry struct {
	Patch
	field  string
	index  int
	body   v1alpha1.PatchBody
	target *v1alpha1.Target
}

func entriesOf(spec v1alpha1.PatchSetSpec) []entry {
	var entries []entry
	for i, p := range spec.Patches {
		entries = append(entries, entry{Patch{Options: p.Options}, "patches", i, p.PatchBody, p.Target})
	}
	for i, p := range spec.PodPatches {
		patch := Patch{Scope: Pods, Options: v1alpha1.PatchOptions{MergeOptions: p.Options}}
		entries = append(entries, entry{patch, "podPatches", i, p.PatchBody, p.ParentTarget})
	}
	for i, p := range spec.ContainerPatches {
		patch := Patch{Scope: Containers, Options: v1alpha1.PatchOptions{MergeOptions: p.Options}, Containers: p.Containers}
		entries = append(entries, entry{patch, "containerPatches", i, p.PatchBody, p.ParentTarget})
	}
	return entries
}

func (c Compiler) addPatches(part *Part) {
	for _, e := range entriesOf(c.Definition.Spec) {
		origin := c.Definition.SpecOrigin().Field(e.field).Item(e.index)
		patch := e.Patch
		patch.Name = cmp.Or(e.body.Name, e.body.Path, fmt.Sprintf("%s%s[%d]", c.Prefix, e.field, e.index))
		patch.At, patch.Optional = origin.Position, e.body.Optional
		picks, err := target.Compile(e.target)
		trees, problems := c.readBody(e.body, origin)
		patch.Notes = c.Definition.Parameters.Typos(trees)
		trees, problems = c.filled(trees, problems)
		part.add(&patch, picks, trees, slices.Concat(settingProblems(patch.At, "", err), problems,
			settingProblems(patch.At, "options.notes", oneOf(patch.Options.Notes, v1alpha1.PolicyFail, v1alpha1.PolicyIgnore))))
	}
}

func (c Compiler) fill(tree node.Parsed) (node.Parsed, diag.List) {
	return c.Definition.Parameters.Fill(tree, c.Usage)
}

func (c Compiler) filled(trees []node.Parsed, problems diag.List) ([]node.Parsed, diag.List) {
	for i, tree := range trees {
		var found diag.List
		trees[i], found = c.fill(tree)
		problems = append(problems, found...)
	}
	return trees, problems
}

func (c Compiler) readBody(body v1alpha1.PatchBody, origin definition.Origin) ([]node.Parsed, diag.List) {
	switch {
	case (body.Patch == "") == (body.Path == ""):
		return nil, settingProblems(origin.Position, "", errors.New("exactly one of patch and path is required"))
	case body.Patch != "":
		return manifest.InlineTrees(body.Patch, origin.At(origin.Field("patch").TextLine()), c.Usage)
	}
	file, err := c.ReadFile(body.Path)
	if err != nil {
		return nil, diag.From(err, origin.Field("path").Position)
	}
	return manifest.Trees(file, c.Usage)
}

// FromDocument returns the part for a merge patch that stands alone and identifies its own object.
func FromDocument(name string, tree node.Parsed) Part {
	var part Part
	part.add(&Patch{Step: diag.Step{Name: name, At: tree.Start}}, nil, []node.Parsed{tree}, nil)
	return part
}

// add finishes a patch. One with errors is left out, so that the others can still be tried.
func (p *Part) add(patch *Patch, picks *target.Target, trees []node.Parsed, problems diag.List) {
	if len(trees) == 0 && !problems.Failed() && !patch.Optional {
		problems = append(problems, diag.Warnf(patch.At, "the patch is empty, so it has no effect"))
	}
	for _, tree := range trees {
		documents, found := compileDocument(patch, picks, tree)
		patch.Documents, problems = append(patch.Documents, documents...), append(problems, found...)
	}
	for _, problem := range problems {
		p.Problems = append(p.Problems, problem.About(&patch.Step))
	}
	if !problems.Failed() {
		p.Patches = append(p.Patches, patch)
	}
}
