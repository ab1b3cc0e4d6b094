package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/target"
	"github.com/patchset-dev/patchset/internal/engine/variables"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

func (r *renderer) note(note diag.Diagnostic) {
	switch cmp.Or(r.notePolicies[note.Step], r.Settings.Notes) {
	case v1alpha1.PolicyIgnore:
	case v1alpha1.PolicyFail:
		note.Severity = diag.Error
		r.Diagnostics = append(r.Diagnostics, note)
	default:
		r.Result.Notes = append(r.Result.Notes, note)
	}
}

// noteUnused reports notes about unused settings, unless there is an error, which may be why they are unused.
func (r *renderer) noteUnused(step *Outcome, notes diag.List) {
	if !r.Diagnostics.Failed() {
		r.reportFrom(step, notes...)
	}
}

func (r *renderer) noteLints(step *Outcome, lints []target.Lint) {
	for _, lint := range lints {
		r.reportFrom(step, noteOf(lint, step.At))
	}
}

func noteOf(lint target.Lint, at diag.Position) diag.Diagnostic {
	return diag.Notef(at, "%s", lint.Message).WithHint("%s", lint.Hint)
}

func (r *renderer) noteTarget(patch *plan.Patch, document plan.Document) {
	for _, lint := range r.index.Lint(document.Target, patch.RestrictTo) {
		r.reportAbout(patch, noteOf(lint, patch.At))
	}
}

// noteDocument reports likely mistakes in a patch document after it has been applied.
func (r *renderer) noteDocument(patch *plan.Patch, document plan.Document, attempts []*patchAttempt) {
	ignored := ignoredIdentity(patch, document, attempts)
	// kustomize requires a kind and a name even with a target, so patches written for it often have dummy ones.
	isDummy := slices.ContainsFunc(ignored, func(field ignoredField) bool { return field.name == "kind" })
	for _, field := range ignored {
		if !isDummy && field.name != "name" {
			r.reportAbout(patch, diag.Notef(document.Start.At(field.value.Line()), "%s", field).WithHint("%s", field.wayOut))
		}
	}
	for _, name := range r.variablesIn(document) {
		r.reportAbout(patch, diag.Notef(document.Start, "${%s} stays as it is: patches are not substituted", name).
			WithHint("to fill it in, declare it: parameters: [{name: %s}]", name))
	}
	for _, name := range patch.Containers.ExcludeNames {
		r.noteExcludedName(patch, name, attempts)
	}
	for _, a := range attempts {
		r.noteOverriddenData(patch, document, a)
	}
}

// variablesIn returns the variables with a value that a patch has placeholders for.
func (r *renderer) variablesIn(document plan.Document) []string {
	if r.Variables == nil || !document.Written.Any((*node.Node).IsPlaceholder) {
		return nil
	}
	named := variables.NamesIn(document.Written.String())
	return slices.DeleteFunc(r.Variables.Names(), func(name string) bool { return !slices.Contains(named, name) })
}

func (r *renderer) noteExcludedName(patch *plan.Patch, excluded string, attempts []*patchAttempt) {
	var names []string
	for _, a := range attempts {
		names = append(names, a.found.containers...)
	}
	matching := func(pattern string) int {
		return slices.IndexFunc(names, func(name string) bool { return workload.MatchesName(pattern, name) })
	}
	if matching(excluded) >= 0 {
		return
	}
	meant, asGlob := diag.Mistyped(excluded, names), strings.ReplaceAll(excluded, ".*", "*")
	if matching(asGlob) >= 0 {
		meant = asGlob
	}
	if meant != "" {
		r.reportAbout(patch, diag.Notef(patch.At, "%q in excludeNames excludes nothing", excluded).WithHint("did you mean %q?", meant))
	}
}

func (r *renderer) noteOverriddenData(patch *plan.Patch, document plan.Document, a *patchAttempt) {
	if a.result == nil || a.result == a.object || !a.result.IsSecret() {
		return
	}
	// Both have been opened, and so cannot fail now.
	before, _ := a.object.Root(r.Usage)
	after, _ := a.result.Root(r.Usage)
	for _, field := range after.Get("data").Entries() {
		if !node.Equal(field.Value, before.Get("data", field.Name)) && !after.Get("stringData", field.Name).Absent() {
			note := diag.Notef(document.Start, "the Secret's stringData has this key too, and overrides it").WithHint("patch stringData instead")
			note.Object, note.Field = a.object.String(), change.Path{}.Field("data").Field(field.Name).String()
			r.reportAbout(patch, note)
		}
	}
}

// noteUnusedValues reports variables that nothing refers to. One that only a patch refers to gets its
// note from noteDocument instead.
func (r *renderer) noteUnusedValues(step *Outcome, attempts []*attempt) {
	used := map[string]bool{}
	for _, names := range parallel.Map(attempts, func(a *attempt) []string { return r.Objects[a.position].placeholders() }) {
		for _, name := range names {
			used[name] = true
		}
	}
	inInput := slices.Sorted(maps.Keys(used))
	for _, patch := range r.Patches {
		for _, document := range patch.Documents {
			for _, name := range r.variablesIn(document) {
				used[name] = true
			}
		}
	}
	inCharts := r.placeholdersInSkippedCharts()
	var notes diag.List
	for _, name := range r.Variables.Names() {
		if !used[name] {
			notes = append(notes, diag.Notef(step.At, "nothing uses the variable %s", name).WithHint("%s", r.unusedVariableHint(name, inInput, inCharts[name])))
		}
	}
	r.noteUnused(step, notes)
}

func (r *renderer) placeholdersInSkippedCharts() map[string]bool {
	names := map[string]bool{}
	for _, history := range r.Objects {
		if r.skipsChartOutput(history) && !history.Upstream.IsCRD() {
			for _, name := range history.placeholders() {
				names[name] = true
			}
		}
	}
	return names
}

func (r *renderer) unusedVariableHint(name string, inInput []string, isInChart bool) string {
	switch {
	case isInChart:
		return "a chart's output has it, but is substituted only where variables.target names it"
	case name == "true" || name == "false":
		return "YAML reads a bare Y, N, ON or OFF as a boolean; put quotes around such a name"
	case len(inInput) == 0 && r.Inputs[0].Chart != nil:
		return "--set gives a parameter or a variable; a chart's value goes under helm.values"
	case len(inInput) == 0:
		return "the input has no ${…} to fill in"
	}
	return diag.Suggest(name, inInput)
}

func (r *renderer) noteUnusedRules() {
	var notes diag.List
	for _, rule := range r.Rules {
		if rule.InLibrary {
			continue
		}
		for _, lint := range r.index.Lint(rule.Target, nil) {
			notes = append(notes, noteOf(lint, rule.At))
		}
		if !r.usedRules[rule.Rule] {
			notes = append(notes, diag.Notef(rule.At, "no patch has a list at %s, the path of %s", rule.Path(), rule.Rule).
				WithHint("check its target and path; a list on the way is entered with NAME[]"))
		}
	}
	r.noteUnused(nil, notes)
}
