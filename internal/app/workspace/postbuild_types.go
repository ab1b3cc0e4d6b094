package workspace

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/update"
)

// checkTypes finds the fields to which postBuild gives a value of the wrong type, as when it turns "${PORT}" into a
// number. Without a postBuild, it finds those that keep a placeholder, but take no such text.
func (c consumption) checkTypes(p *patchSet) (problems diag.List) {
	severity := diag.Error
	switch p.Definition.Spec.Validation {
	case v1alpha1.PolicyIgnore:
		return nil
	case v1alpha1.PolicyWarn:
		severity = diag.Warning
	default:
	}
	if c.by.spec().Get("postBuild").Absent() {
		return c.checkPlaceholders(p, severity)
	}
	for _, each := range c.filled {
		before, beforeErr := p.render().Open(each.Before)
		after, afterErr := p.render().Open(each.After)
		if beforeErr != nil || afterErr != nil {
			continue
		}
		for _, fault := range update.NewWrongTypes(each.After.ID, before, after) {
			problem := fault.Diagnostic(severity, each.After.String(), c.by.Start)
			problem.Message = "after the postBuild of the Kustomization " + c.by.Name + ", " + problem.Message
			if problem.Hint != "" {
				problem.Hint = `kustomize drops the quotes around a placeholder, so put them into the variable's value, as in '"8080"'`
			}
			problems = append(problems, problem)
		}
	}
	return problems
}

func (c consumption) checkPlaceholders(p *patchSet, severity diag.Severity) (problems diag.List) {
	objects := slices.Clone(c.objects)
	// A patch may replace a release's value.
	if result := p.render().Result.Result; len(result.TemplatedReleases()) > 0 && c.by.spec().Get("patches").Absent() {
		for _, deployed := range result.DeployedBeside(result) {
			if deployed.Release != nil {
				objects = append(objects, deployed.Object)
			}
		}
	}
	for _, object := range objects {
		if object.IsCRD() || object.IsSecret() || !strings.Contains(object.Text(), "${") {
			continue
		}
		written, err := p.render().Open(object)
		if err != nil {
			continue
		}
		// Validation lets a placeholder stand for anything, so each is tried as the plain text that it stays.
		literal := written
		literal.Value = written.Value.Rewrite(func(scalar *node.Node, isKey bool) *node.Node {
			if isKey || !scalar.IsPlaceholder() {
				return scalar
			}
			return node.NewString("text")
		})
		for _, fault := range update.NewWrongTypes(object.ID, written, literal) {
			fault.Message = "this keeps its placeholder, since the Kustomization " + c.by.Name + " has no postBuild"
			fault.Hint = "give it a value in postBuild, or under the PatchSet's variables"
			problems = append(problems, fault.Diagnostic(severity, object.String(), c.by.Start))
		}
	}
	return problems
}
