package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/podsecurity"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

// Compiler compiles one PatchSet or library.
type Compiler struct {
	Definition *definition.Definition
	// ReadFile reads a patch file, by its path relative to the definition's file.
	ReadFile func(path string) (manifest.File, error)
	// Prefix tells a library's unnamed entries from the PatchSet's.
	Prefix string
	Usage  *limit.Usage
}

// Part compiles what a library may set too. What it names in other files is the caller's to read.
func (c Compiler) Part() Part {
	part := Part{Definitions: []*definition.Definition{c.Definition}}
	c.addPatches(&part)
	spec, origin := c.Definition.Spec, c.Definition.SpecOrigin()
	for i, rule := range spec.ListRules {
		name, at := fmt.Sprintf("%slistRules[%d]", c.Prefix, i), origin.Field("listRules").Item(i).Position
		compiled, ruleErr := merge.CompileRule(rule, name)
		picks, targetErr := target.Compile(rule.Target)
		if problems := settingProblems(at, name, ruleErr, targetErr); problems != nil {
			part.Problems = append(part.Problems, problems...)
		} else {
			part.Rules = append(part.Rules, Rule{Rule: &compiled, Target: picks, Stated: c.stated(at)})
		}
	}
	c.addWorkloads(&part)
	c.addImages(&part)
	part.RestartOnConfigChange = c.statedIf(spec.RestartOnConfigChange, "restartOnConfigChange")
	c.addPodSecurity(&part)
	c.addCapabilities(&part)
	return part
}

func (c Compiler) stated(at diag.Position) Stated { return Stated{At: at, InLibrary: c.Prefix != ""} }

func (c Compiler) addPodSecurity(part *Part) {
	spec := c.Definition.Spec.PodSecurity
	if spec == nil {
		return
	}
	compiled := &PodSecurity{At: c.Definition.SpecOrigin().Field("podSecurity").Position}
	var err error
	switch {
	case spec.Level != "":
		compiled.Policy, err = podsecurity.New(*spec)
	case spec.Fix || spec.Version != "":
		err = errors.New("fix and version need a level beside them")
	}
	problems := settingProblems(compiled.At, "podSecurity", err)
	var exclusionProblems diag.List
	compiled.Exclude, exclusionProblems = compileExclusions(spec.Exclude, compiled.At, "podSecurity")
	problems = append(problems, exclusionProblems...)
	if part.Problems = append(part.Problems, problems...); problems == nil {
		part.PodSecurity = compiled
	}
}

func compileExclusions(specs []v1alpha1.Target, at diag.Position, field string) (compiled []*target.Target, problems diag.List) {
	for i, exclusion := range specs {
		excluded, err := target.Compile(&exclusion)
		if exclusion.IsEmpty() {
			err = target.ErrEmptyExclusion
		}
		compiled, problems = append(compiled, excluded), append(problems, settingProblems(at, fmt.Sprintf("%s.exclude[%d]", field, i), err)...)
	}
	return compiled, problems
}

// statedIf returns where a switch is written, or nil if it is off.
func (c Compiler) statedIf(on bool, field string) *diag.Position {
	if !on {
		return nil
	}
	return new(c.Definition.SpecOrigin().Field(field).Position)
}

func oneOf(policy v1alpha1.Policy, allowed ...v1alpha1.Policy) error {
	if policy == "" || slices.Contains(allowed, policy) {
		return nil
	}
	return fmt.Errorf("%q is not one of %v", policy, allowed)
}

// settingProblems returns one diagnostic for each error, joined ones included.
func settingProblems(at diag.Position, field string, errs ...error) diag.List {
	problems := diag.From(errors.Join(errs...), at)
	for i := range problems {
		problems[i].Field = field
	}
	return problems
}
