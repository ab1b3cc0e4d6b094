package workspace

import (
	"context"
	"path"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// selectUsersOfLibraries adds the PatchSets that read a selected library, since that is checked through them.
func (g *graph) selectUsersOfLibraries() {
	var libraries []string
	for _, p := range g.patchSets {
		if p.selected && p.MayBeLibrary && p.cluster == "" {
			libraries = append(libraries, p.Entry.Name)
		}
	}
	for _, p := range g.patchSets {
		if p.selected || p.Project == nil || p.isLibrary {
			continue
		}
		for _, from := range p.Definition.Spec.PatchesFrom {
			for _, dir := range g.localPaths(p.Project, []v1alpha1.Location{from.Location}) {
				p.selected = p.selected || slices.ContainsFunc(libraries, func(library string) bool { return isBeneath(library, dir) })
			}
		}
	}
}

// isUsedLibrary reports whether a file was read as a library by one of the PatchSets rendered so far.
func (g *graph) isUsedLibrary(p *patchSet) bool {
	if p == nil || !p.MayBeLibrary || p.cluster != "" {
		return false
	}
	_, used := g.libraries.Load(p.Entry.Identity())
	return used
}

// compileLibrary returns the errors that a library has whatever it is applied to. A parameter without a default
// keeps its placeholder.
func (g *graph) compileLibrary(ctx context.Context, library *patchSet) diag.List {
	if library.Err != nil || library.IsFunction {
		return diag.From(library.Err, library.At)
	}
	with := node.NewMap()
	var unknown []unknownValue
	for _, parameter := range library.Definition.Spec.Parameters {
		if parameter.Default == nil {
			with, unknown = with.With(parameter.Name, node.NewString(placeholder(parameter.Name))), append(unknown, unknownValue{name: parameter.Name})
		}
	}
	values, _ := with.MarshalJSON() // every node has a JSON form
	use := v1alpha1.PatchesFrom{Location: v1alpha1.Location{Path: path.Base(library.Entry.Name)}, With: &apiextensionsv1.JSON{Raw: values}}
	request, _ := g.Request(&project.Project{
		Definition: &definition.Definition{PatchSet: &v1alpha1.PatchSet{Spec: v1alpha1.PatchSetSpec{PatchesFrom: []v1alpha1.PatchesFrom{use}}}},
		File:       library.Entry.Parent().Child("a user of " + use.Path),
	})
	request.Main = load.Documents(nil)
	problems := load.Load(ctx, request).Problems.Only(diag.Error)
	if len(unknown) == 0 || len(problems) == 0 {
		return problems
	}
	file, _ := library.Entry.Read(limit.NewUsage())
	lines := strings.Split(file.Data, "\n")
	return slices.DeleteFunc(problems, func(problem diag.Diagnostic) bool {
		isOwnLine := problem.File == library.Entry.Name && problem.Line > 0 && problem.Line <= len(lines)
		return isAbout(unknown, problem) || isOwnLine && occursIn(unknown, lines[problem.Line-1])
	})
}

// idleOptionalPatches returns an entry for each file with optional patches that reach nothing in any of their users.
// It returns none unless every possible user has rendered.
func (g *graph) idleOptionalPatches() []report.Checked {
	if len(g.skipped) > 0 {
		return nil
	}
	var optional []*diag.Step
	reaches := map[string]bool{}
	for _, p := range g.patchSets {
		if p.isLibrary || g.isUsedLibrary(p) {
			continue
		}
		if !p.selected || !p.render().succeeded() {
			return nil
		}
		for _, step := range p.render().Outcomes {
			if step.Patch == nil || !step.Patch.Optional || step.At.File == p.Definition.Origin.File || g.PathInRepository(step.At.File) == "" {
				continue
			}
			key := g.stepKey(step.Step)
			if _, seen := reaches[key]; !seen {
				optional = append(optional, step.Step)
			}
			reaches[key] = reaches[key] || step.Matched > 0
		}
	}
	return g.warnOf(slices.DeleteFunc(optional, func(step *diag.Step) bool { return reaches[g.stepKey(step)] }))
}

// stepKey is the same for a patch however its users spell the path of its file.
func (g *graph) stepKey(step *diag.Step) string {
	return diag.Position{File: g.checkout.Entry(step.At.File).Identity(), Line: step.At.Line}.String()
}

func (g *graph) warnOf(idle []*diag.Step) []report.Checked {
	var entries []report.Checked
	for _, step := range idle {
		i := slices.IndexFunc(entries, func(entry report.Checked) bool { return entry.File == step.At.File })
		if i < 0 {
			i, entries = len(entries), append(entries, report.Checked{Kind: report.Library, Position: diag.Position{File: step.At.File}, OK: !g.Strict})
		}
		warning := diag.Warnf(step.At, "it is optional, and reaches nothing in any PatchSet that uses it").WithHint("correct what it selects, or delete it").About(step)
		if g.Strict {
			warning.Severity = diag.Error
		}
		entries[i].Diagnostics = append(entries[i].Diagnostics, warning)
	}
	return entries
}
