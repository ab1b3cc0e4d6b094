// Package podsecurity checks pod templates against a Pod Security level, and fills in what the level requires.
package podsecurity

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Policy checks pod templates with Kubernetes' own admission library.
type Policy struct {
	level     api.LevelVersion
	fixes     bool
	evaluator policy.Evaluator
}

// New checks the settings, and returns the check.
func New(spec v1alpha1.PodSecurity) (*Policy, error) {
	level, levelErr := api.ParseLevel(spec.Level)
	if levelErr != nil {
		levelErr = fmt.Errorf("level %q: %w", spec.Level, levelErr)
	} else if spec.Fix && level != api.LevelRestricted {
		levelErr = errors.New("fix needs level restricted")
	}
	version, versionErr := api.ParseVersion(cmp.Or(spec.Version, api.VersionLatest))
	if versionErr != nil {
		versionErr = fmt.Errorf("version %q: %w", spec.Version, versionErr)
	}
	evaluator, err := policy.NewEvaluator(policy.DefaultChecks(), nil)
	check := &Policy{level: api.LevelVersion{Level: level, Version: version}, fixes: spec.Fix, evaluator: evaluator}
	return check, errors.Join(levelErr, versionErr, err)
}

// Check returns an error for each check that a pod template of the object fails, and warnings about
// what could not be checked.
func (p *Policy) Check(object *manifest.Object, root workload.Site) diag.List {
	var problems diag.List
	add := func(severity diag.Severity, faults ...validation.Fault) {
		for _, fault := range faults {
			problems = append(problems, fault.Diagnostic(severity, object.String(), object.Start))
		}
	}
	for _, template := range root.WithoutLayouts().Find(schema.PodTemplate) {
		var unknown []validation.Fault
		known := withoutPlaceholders(template.Value, template.Place.AsPodTemplate().Type(), template.Path, &unknown)
		add(diag.Warning, unknown...)
		add(diag.Error, p.evaluate(known, template.Path)...)
	}
	for _, container := range root.Find(schema.Container) {
		if container.Template == nil || container.Operator != nil && !isOperatorDefault(container) {
			add(diag.Warning, validation.Fault{
				Path: container.Path, Message: "pod security cannot be checked for containers outside a pod template",
				Hint: "check the Pods that it makes in another way, and list the object under podSecurity.exclude",
			})
			break
		}
	}
	return problems
}

// isOperatorDefault is true for a container that an operator adds by itself, unless the object sets its privileges.
func isOperatorDefault(container workload.Site) bool {
	return container.Operator.MakesContainer(container.PodPath) && container.Value.Get("securityContext") == nil && container.Value.Get("ports") == nil
}

func (p *Policy) evaluate(template *node.Node, path change.Path) []validation.Fault {
	var pod corev1.PodTemplateSpec
	text, _ := template.MarshalJSON() // every node has a JSON form
	if err := json.Unmarshal(text, &pod); err != nil {
		return []validation.Fault{{Path: path, Message: "pod security cannot be checked: " + err.Error(), Hint: "fix the value with a patch"}}
	}
	for i, volume := range pod.Spec.Volumes {
		if volume.VolumeSource == (corev1.VolumeSource{}) { // as the API server does before admission
			pod.Spec.Volumes[i].EmptyDir = &corev1.EmptyDirVolumeSource{}
		}
	}
	hint := "fix it with a patch, or list the object under podSecurity.exclude"
	if p.level.Level == api.LevelRestricted && !p.fixes {
		hint += "; podSecurity.fix fills in the fields that are unset"
	}
	var faults []validation.Fault
	for _, result := range p.evaluator.EvaluatePod(p.level, &pod.ObjectMeta, &pod.Spec) {
		if !result.Allowed {
			message := fmt.Sprintf("pod security level %s forbids %s (%s)", p.level.Level, result.ForbiddenReason, result.ForbiddenDetail)
			faults = append(faults, validation.Fault{Path: path, Message: message, Kind: result.ForbiddenReason})
		}
	}
	if len(faults) > 0 {
		faults[len(faults)-1].Hint = hint
	}
	return faults
}

// isChecked reports whether a Pod Security check reads a field, or one beneath it.
func isChecked(step change.Step) bool {
	return !step.IsItem && slices.Contains([]string{"securityContext", "hostNetwork", "hostPID", "hostIPC", "hostUsers", "hostPort"}, step.Name)
}

// withoutPlaceholders leaves out each placeholder that stands where a string cannot, and notes it.
func withoutPlaceholders(value *node.Node, t *schema.Type, path change.Path, noted *[]validation.Fault) *node.Node {
	switch {
	case t == nil || !value.Any((*node.Node).IsUnresolved) || value.IsUnresolved() && (t.Kind == schema.String || t.Kind == schema.IntOrString):
		return value
	case value.IsUnresolved() && t.Fields == nil && t.Items == nil && !slices.ContainsFunc(path, isChecked):
		return nil
	case value.IsUnresolved():
		*noted = append(*noted, validation.Fault{
			Path: path, Message: "a placeholder counts as unstated for the pod security check",
			Hint: "give it a value under variables to have it checked",
		})
		return nil
	case value.Kind == node.Map:
		editor := value.Edit()
		for _, field := range value.Fields {
			field.Value = withoutPlaceholders(field.Value, t.Field(field.Name), path.Field(field.Name), noted)
			editor.Set(field)
		}
		return editor.Node()
	}
	var items []*node.Node
	for i, item := range value.Items {
		if kept := withoutPlaceholders(item, t.Items, path.Item(change.NameOrIndex(item, i)), noted); kept != nil {
			items = append(items, kept)
		}
	}
	return value.WithItems(items)
}
