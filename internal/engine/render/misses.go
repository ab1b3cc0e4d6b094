package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// mostExplained bounds how many misses get candidates, each of which costs a pass over all objects.
const mostExplained = 25

func (r *renderer) reportAbout(patch *plan.Patch, problem diag.Diagnostic) {
	r.report(problem.About(&patch.Step))
}

func (r *renderer) reportNoMatch(patch *plan.Patch, document plan.Document) {
	problem := diag.Errorf(patch.At, "the target %s matches no object", document.Target)
	if document.Identifies {
		problem = diag.Errorf(document.Start, "no object is %s", document.Target)
	}
	var hints []string
	if patch.Restricted {
		hints = append(hints, fmt.Sprintf("it sees only the objects of restrictTo %s", patch.RestrictTo))
	}
	r.misses++
	if r.misses <= mostExplained {
		for _, lint := range r.index.Lint(document.Target, patch.RestrictTo) {
			hints = append(hints, lint.Message, lint.Hint)
		}
		for _, candidate := range r.index.Nearest(document.Target, patch.RestrictTo) {
			hints = append(hints, "near: "+candidate)
		}
	}
	switch {
	case r.Incomplete:
		hints = append(hints, "it may be in the input that could not be read")
	case r.Namespace != nil && document.Target.IsInNamespace(r.Namespace.To):
		hints = append(hints, "patches run before namespace.to moves the objects, so match the namespace that upstream gives them")
	case document.Identifies || document.Target.NamesOneObject():
		hints = append(hints, "a patch adds no object: to add one, list it under resources")
	default:
		hints = append(hints, merge.MayBeAbsent)
	}
	problem.Hint = strings.Join(hints, "\n")
	r.reportAbout(patch, problem)
}

func (r *renderer) reportAmbiguous(patch *plan.Patch, document plan.Document, positions []int) {
	var names []string
	for _, position := range positions {
		names = append(names, r.index.At(position).String())
	}
	r.reportAbout(patch, diag.Errorf(document.Start, "several objects fit: %s", diag.Join(names)).
		WithHint("give the patch a metadata.namespace, or a target if it is meant for all of them"))
}

// reportMisses reports what a patch looked for in all its objects and found in none.
func (r *renderer) reportMisses(patch *plan.Patch, document plan.Document, attempts []*patchAttempt) {
	before := len(r.Diagnostics)
	r.reportSearches(patch, document, attempts)
	hasEffect := slices.ContainsFunc(attempts, func(a *patchAttempt) bool { return a.result != a.object || a.problems.Failed() })
	switch {
	case patch.Optional:
	case !slices.ContainsFunc(attempts, func(a *patchAttempt) bool { return a.reached }):
		r.reportAbout(patch, unreached(patch, document, attempts))
	case !hasEffect && !patch.Options.IfAbsent && len(r.Diagnostics) == before:
		r.reportAbout(patch, noEffect(patch, document, attempts))
	}
}

func noEffect(patch *plan.Patch, document plan.Document, attempts []*patchAttempt) diag.Diagnostic {
	var names []string
	for _, a := range attempts {
		if a.reached {
			names = append(names, a.object.String())
		}
	}
	hints := []string{"upstream may have caught up: delete the patch, or set optional: true"}
	if document.Merge.Any(func(value *node.Node) bool { return value.Is(node.List) && len(value.Items) == 0 }) {
		hints = append(hints, "[] adds nothing to a list that merges; to clear one, write null")
	}
	for i, field := range ignoredIdentity(patch, document, attempts) {
		hints = append(hints[:i], field.String()+": "+field.wayOut)
	}
	return diag.Warnf(document.Start, "no effect on %s", diag.Join(names)).WithHint("%s", strings.Join(hints, "\n"))
}

func unreached(patch *plan.Patch, document plan.Document, attempts []*patchAttempt) diag.Diagnostic {
	where := "the input"
	if document.Target != nil {
		where = "the objects of " + document.Target.String()
	}
	hint := strings.TrimSpace(workloadsHint(attempts) + "\n" + merge.MayBeAbsent)
	if patch.Scope == plan.Pods {
		return diag.Errorf(patch.At, "there is no pod template in %s", where).WithHint("%s", hint)
	}
	owners := map[string]string{}
	var names []string
	for _, a := range attempts {
		for _, container := range a.found.skipped {
			if _, seen := owners[container.name]; !seen {
				names = append(names, container.name)
				owners[container.name] = fmt.Sprintf("%s of %s, image %s", container.field, a.object, cmp.Or(container.image, "not stated"))
			}
		}
	}
	if len(names) == 0 {
		return diag.Errorf(patch.At, "there is no container in %s", where).WithHint("%s", hint)
	}
	const most = 5
	var hints []string
	for _, name := range diag.ByNearness(strings.Join(patch.Containers.Names, ""), names)[:min(most, len(names))] {
		hints = append(hints, fmt.Sprintf("near: %q in %s", name, owners[name]))
	}
	if slices.ContainsFunc(patch.Containers.Names, func(name string) bool { return strings.Contains(name, ".*") || strings.Contains(name, "|") }) {
		hints = append(hints, "names are globs, not regular expressions: write * for any text, and list alternatives")
	}
	return diag.Errorf(patch.At, "no container in %s has %s", where, workload.Describe(patch.Containers)).
		WithHint("%s", strings.Join(append(hints, merge.MayBeAbsent), "\n"))
}
