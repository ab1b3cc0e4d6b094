package render

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/variables"
)

// checkProvider holds the output to what cluster-api-operator does with a provider's components.
func (r *renderer) checkProvider() {
	if r.Job.Provider == nil {
		return
	}
	var namespaces, stated []string
	for _, history := range r.remaining() {
		object := history.Final
		if object.Kind == "Namespace" {
			namespaces = append(namespaces, object.Name)
		} else if object.Namespace != "" && !slices.Contains(stated, object.Namespace) {
			stated = append(stated, object.Namespace)
		}
		if history.Changed() {
			r.checkPlaceholders(object)
		}
	}
	if len(namespaces) > 1 {
		r.report(diag.Errorf(r.Job.Provider.At, "the operator would refuse components with more than one Namespace: %s", diag.Join(namespaces)).
			WithHint("delete all but one with a patch, and apply the others on their own"))
	}
	if len(stated) > 1 {
		r.report(diag.Notef(r.Job.Provider.At, "the operator moves every object into the provider's namespace, and these are in %s", diag.Join(stated)).
			WithHint("apply those that must stay elsewhere on their own"))
	}
}

// checkPlaceholders finds a ${ that a patch brought in, and that the operator could not fill.
func (r *renderer) checkPlaceholders(object *manifest.Object) {
	text := object.Text()
	if !strings.Contains(text, "${") {
		return
	}
	if err := variables.CheckSyntax(text, object.Start, &r.Usage.Apart().Growth); err != nil {
		problem := diag.Errorf(r.Job.Provider.At, "the operator fills placeholders, and would refuse a malformed one here").WithHint("write $${ for a literal ${")
		problem.Object = object.String()
		r.report(problem)
	}
}
