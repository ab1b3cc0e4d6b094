package render

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/variables"
)

func (r *renderer) takesVariables(object *manifest.Object) bool {
	return !variables.OptsOut(object) && !object.IsCRD() && r.Variables.Target.Matches(object)
}

// skipsChartOutput reports whether an object is left alone because a chart gave it. A ${NAME} there is
// usually for a shell or for Grafana, so it is substituted only if the target asks for it.
func (r *renderer) skipsChartOutput(history *History) bool {
	return history.chart != nil && !r.Variables.Target.HasSelector()
}

// parseSubstituted reads a document that is valid YAML only after substitution, such as one with {replicas: ${N}}.
// ok is false if the document's own syntax errors should be reported instead.
func (r *renderer) parseSubstituted(document manifest.Document) (taken intake, ok bool) {
	text, unset, err := r.Variables.Substitute(document.Unparsed, document.Start, &r.Usage.Growth)
	if err != nil {
		return intake{problems: diag.From(err, document.Start)}, errors.Is(err, limit.ErrExceeded)
	}
	taken = intake{unset: unset}
	var substituted []*manifest.Object
	for _, read := range manifest.ReadText(text, document.Start, r.Usage) {
		if read.Problems.Failed() || slices.ContainsFunc(read.Objects, func(o *manifest.Object) bool { return !r.takesVariables(o) }) {
			return intake{unset: unset, problems: document.Problems}, len(unset) > 0
		}
		taken.problems, substituted = append(taken.problems, read.Problems...), append(substituted, read.Objects...)
	}
	written := manifest.FromTree(variables.ParseAround(document.Unparsed, document.Start)).Objects
	for i, object := range substituted {
		history := newHistory(identityOf(object)) // the fallback if the document cannot be parsed before substitution
		if len(written) == len(substituted) {
			history = newHistory(written[i])
		}
		history.substituted, history.written, taken.objects = object, document.Unparsed, append(taken.objects, history)
	}
	return taken, true
}

func identityOf(object *manifest.Object) *manifest.Object {
	var root *node.Node
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		root = root.With(name, object.Header().Get(name))
	}
	bare, _ := manifest.NewObject(root, object.Start) // it has every required field
	return bare
}

func (r *renderer) substituteVariables() {
	if r.Variables == nil {
		return
	}
	step := r.beginBuiltIn("variables", r.Variables.At)
	positions := slices.DeleteFunc(r.inputPositions(), func(position int) bool {
		history := r.Objects[position]
		return history.substituted == nil && (r.skipsChartOutput(history) || !r.takesVariables(r.index.At(position)))
	})
	r.noteLints(step, r.index.Lint(r.Variables.Target, nil))
	substitutions := parallel.Map(positions, r.substitute)
	attempts := make([]*attempt, len(substitutions))
	for i, each := range substitutions {
		attempts[i] = each.attempt
	}
	var changed []*manifest.Object
	for _, a := range attempts {
		if a.result != a.object {
			changed = append(changed, a.object, a.result)
		}
	}
	if !r.reserve(step, changed) {
		return
	}
	r.commit(step, step.At, parallel.Map(attempts, r.recordSubstitution))
	r.noteUnusedValues(step, attempts)
	for _, a := range substitutions {
		history := r.Objects[a.position]
		history.failed = history.failed || len(a.found) > 0
		if history.substituted != nil { // it could not be read before, so there is no earlier version to validate against
			history.unpatched = history.Final
		}
		r.unset = append(r.unset, a.found...)
	}
	if r.Variables.Target != nil && len(positions) == 0 && len(r.unset) == 0 {
		r.reportFrom(step, diag.Errorf(step.At, "variables.target %s matches no object", r.Variables.Target).
			WithHint("fix the target; CRDs and objects with %s: disabled are never substituted,\n"+
				"and a chart's output only if the target has more than exclude", variables.OptOutKey))
	}
	r.reportUnset(step)
}

// substitution is an attempt whose findings are the variables without a value.
type substitution = attemptWith[[]variables.Unset]

func (r *renderer) substitute(position int) *substitution {
	a := &substitution{attempt: r.attemptAt(position)}
	a.reached = true
	switch history := r.Objects[position]; {
	case history.substituted != nil:
		a.result = history.substituted
	case history.files != nil:
		a.result = cmp.Or(r.substituteFiles(a, history.files), a.object)
	default:
		a.result = cmp.Or(r.substituteText(a), a.object)
	}
	return a
}

func (r *renderer) recordSubstitution(a *attempt) *attempt {
	if a.result != a.object {
		before, beforeErr := a.object.Root(r.Usage)
		after, afterErr := a.result.Root(r.Usage)
		a.fail(cmp.Or(beforeErr, afterErr))
		if name := r.Variables.ReadAsSyntax(before, after); name != "" {
			a.fail(diag.Errorf(a.object.Start, "YAML would take a #, ! or & in the value of %s for its own syntax, and drop what follows", name).
				WithHint(`put quotes into the value, as in '"a #b"'`))
		}
		a.changes = change.Between(nil, before, after)
		a.accept(before, a.result)
	}
	return a
}

// substituteFiles fills each string of a ConfigMap of files by itself. In its YAML, a value would be read by the rules
// of whichever quotes the file's bytes happen to need. It returns nil if nothing is substituted.
func (r *renderer) substituteFiles(a *substitution, files []string) *manifest.Object {
	root, err := a.object.Root(r.Usage)
	at, byKey := a.object.Start, map[string]string{}
	for _, name := range files {
		byKey[path.Base(name)] = name
	}
	filled := root.Rewrite(func(scalar *node.Node, isKey bool) *node.Node {
		if isKey && byKey[scalar.Text] != "" {
			at = diag.Position{File: byKey[scalar.Text], Line: 1}
		}
		text, unset, failure := r.Variables.SubstituteString(scalar.Text, at, &r.Usage.Growth)
		a.found, err = append(a.found, unset...), cmp.Or(err, failure)
		if text == scalar.Text {
			return scalar
		}
		return node.NewString(text)
	})
	if err != nil || len(a.found) > 0 || filled == root {
		a.fail(err)
		return nil
	}
	object, err := manifest.NewObject(filled, a.object.Start)
	a.fail(err)
	return object
}

// substituteText works on the object's text, as Flux does, which preserves the layout. It returns nil if nothing is substituted.
func (r *renderer) substituteText(a *substitution) *manifest.Object {
	written := a.object.Text()
	text, unset, err := r.Variables.Substitute(r.escapedText(a), a.object.TextStart(), &r.Usage.Growth)
	a.found = unset
	if err != nil || len(unset) > 0 || text == written {
		a.fail(err)
		return nil
	}
	switch documents := manifest.ReadText(text, a.object.TextStart(), r.Usage); {
	case len(documents) == 1 && len(documents[0].Problems) > 0:
		problem := documents[0].Problems[0].WithHint("this is after substituting variables: a value may need quotes around its placeholder")
		problem.Severity = diag.Error
		a.fail(problem)
	case len(documents) != 1 || len(documents[0].Objects) != 1:
		a.fail(diag.Errorf(a.object.Start, "after substituting variables, the document is no longer one object"))
	default:
		return documents[0].Objects[0]
	}
	return nil
}

// escapedText returns an object's text with the values of its parameters escaped.
func (r *renderer) escapedText(a *substitution) string {
	escaper := r.Objects[a.position].escaper
	if escaper == nil {
		return a.object.Text()
	}
	root, _ := a.object.Root(r.Usage) // it was parsed to fill in the parameters
	escaped := root.Rewrite(func(scalar *node.Node, _ bool) *node.Node {
		if text := escaper.Replace(scalar.Text); text != scalar.Text {
			return scalar.Respelled(text)
		}
		return scalar
	})
	if escaped == root {
		return a.object.Text()
	}
	return escaped.YAML()
}

func (r *renderer) reportUnset(step *Outcome) {
	var names, places []string
	seen := map[string]bool{}
	for _, variable := range r.unset {
		if !seen[variable.Name] {
			seen[variable.Name] = true
			names, places = append(names, variable.Name), append(places, fmt.Sprintf("%s (%s)", variable.Name, variable.At))
		}
	}
	if len(names) > 0 {
		r.reportFrom(step, diag.Errorf(r.Variables.At, "no value for %s", strings.Join(places, ", ")).
			WithHint("give each under variables.values or with --set, or leave them for a later tool with variables.keep: [%s]",
				strings.Join(names, ", ")))
	}
}
