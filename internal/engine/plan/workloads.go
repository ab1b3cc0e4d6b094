package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/known"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/target"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Workload is an entry of workloads and the objects that it describes.
type Workload struct {
	*workload.Layout
	Name   string
	Target *target.Target
	Stated
	kinds []string
}

// podKinds returns the kinds that an entry names outright, if it describes a Pod.
func podKinds(spec v1alpha1.Workload) []string {
	if len(spec.Pod) == 0 && len(spec.Containers) == 0 {
		return nil
	}
	kinds := strings.Split(spec.Target.Kind, "|")
	if slices.ContainsFunc(kinds, func(kind string) bool { return kind == "" || regexp.QuoteMeta(kind) != kind }) {
		return nil
	}
	return kinds
}

// OperatorKinds returns the kinds, known or named in workloads, whose operators make Pods.
func (p *Part) OperatorKinds() []string {
	var kinds []string
	for _, project := range known.Projects() {
		for _, spec := range project.Workloads {
			kinds = append(kinds, podKinds(spec)...)
		}
	}
	for _, entry := range p.Workloads {
		kinds = append(kinds, entry.kinds...)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func (c Compiler) addWorkloads(part *Part) {
	for i, spec := range c.Definition.Spec.Workloads {
		name, at := fmt.Sprintf("%sworkloads[%d]", c.Prefix, i), c.Definition.SpecOrigin().Field("workloads").Item(i).Position
		layout, layoutErr := workload.CompileLayout(spec)
		picks, targetErr := target.Compile(&spec.Target)
		if targetErr == nil && !picks.HasSelector() {
			targetErr = errors.New("the target is empty: give the group and kind of the custom resource")
		}
		if problems := settingProblems(at, name, layoutErr, targetErr); problems != nil {
			part.Problems = append(part.Problems, problems...)
		} else {
			part.Workloads = append(part.Workloads, Workload{Layout: layout, Name: name, Target: picks, Stated: c.stated(at), kinds: podKinds(spec)})
		}
	}
}

// CompileKnown compiles the list rules and workloads of a known project.
func CompileKnown(project *known.Project) (Part, error) {
	var part Part
	var problems []error
	for _, spec := range project.ListRules {
		rule, ruleErr := merge.CompileRule(spec, fmt.Sprintf("the known rule for %s (%s)", spec.Path, project.Name))
		picks, targetErr := target.Compile(spec.Target)
		part.Rules, problems = append(part.Rules, Rule{Rule: &rule, Target: picks}), append(problems, ruleErr, targetErr)
	}
	for _, spec := range project.Workloads {
		layout, layoutErr := workload.CompileLayout(spec)
		picks, targetErr := target.Compile(&spec.Target)
		part.Workloads, problems = append(part.Workloads, Workload{Layout: layout, Target: picks}), append(problems, layoutErr, targetErr)
	}
	return part, errors.Join(problems...)
}

// Known compiles each known project once, when one of its objects is first seen. The zero value is ready for
// use, also concurrently.
type Known struct {
	lock  sync.Mutex
	parts map[*known.Project]*Part
}

// For returns the list rules and workloads of the project that defines an object's kind. They may be empty.
func (k *Known) For(object manifest.ID) *Part {
	project := known.ProjectOf(object.Group, object.Kind)
	if project == nil {
		return &Part{}
	}
	k.lock.Lock()
	defer k.lock.Unlock()
	if k.parts == nil {
		k.parts = map[*known.Project]*Part{}
	}
	if k.parts[project] == nil {
		part, _ := CompileKnown(project) // a test compiles every project
		k.parts[project] = &part
	}
	return k.parts[project]
}

// RulesFor returns the list rules that hold for an object.
func (p *Part) RulesFor(object *manifest.Object) []*merge.Rule {
	var rules []*merge.Rule
	for _, rule := range p.Rules {
		if rule.Target.Matches(object) {
			rules = append(rules, rule.Rule)
		}
	}
	return rules
}

// LayoutsFor returns a layout for each Pod that an object's operator makes. Of two for one Pod, the later wins.
func LayoutsFor(workloads []Workload, object *manifest.Object) []*workload.Layout {
	var layouts []*workload.Layout
	for _, entry := range workloads {
		if entry.Target.Matches(object) {
			layouts = append(slices.DeleteFunc(layouts, entry.SameAt), entry.Layout)
		}
	}
	return layouts
}
