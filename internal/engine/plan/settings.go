package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/namespace"
	"github.com/patchset-dev/patchset/internal/engine/target"
	"github.com/patchset-dev/patchset/internal/engine/variables"
)

// Settings compiles what a library may not set. Overrides win over the variables' values, except those that name a parameter.
func (c Compiler) Settings(overrides map[string]string) (Settings, diag.List) {
	spec, origin := c.Definition.Spec, c.Definition.SpecOrigin()
	settings := Settings{ListLoss: spec.ListLoss, Validation: spec.Validation, Notes: spec.Notes, Strict: spec.Strict}
	problems := slices.Concat(
		settingProblems(origin.Field("listLoss").Position, "listLoss", oneOf(spec.ListLoss, v1alpha1.PolicyFail, v1alpha1.PolicyWarn)),
		settingProblems(origin.Field("validation").Position, "validation",
			oneOf(spec.Validation, v1alpha1.PolicyFail, v1alpha1.PolicyWarn, v1alpha1.PolicyIgnore)),
		settingProblems(origin.Field("notes").Position, "notes", oneOf(spec.Notes, v1alpha1.PolicyFail, v1alpha1.PolicyIgnore)),
	)
	var removalProblems, releaseProblems diag.List
	settings.HelmReleases, releaseProblems = c.helmReleases()
	settings.Removals, removalProblems = c.removals()
	problems = slices.Concat(problems, c.addNamespace(&settings), removalProblems, releaseProblems)
	overrides = maps.Clone(overrides)
	maps.DeleteFunc(overrides, func(name, _ string) bool { return c.Definition.Parameters.Declares(name) })
	if spec.Variables == nil && len(overrides) == 0 {
		return settings, problems
	}
	var given v1alpha1.Variables
	if spec.Variables != nil {
		given = *spec.Variables
	}
	values := map[string]string{}
	maps.Copy(values, given.Values)
	maps.Copy(values, overrides)
	set, valueErr := variables.New(values, given.Keep)
	picks, targetErr := target.Compile(given.Target)
	at := origin.Field("variables").Position
	if valueErr == nil && targetErr == nil {
		settings.Variables = &Variables{Set: set, Target: picks, At: at}
	}
	return settings, append(problems, settingProblems(at, "variables", valueErr, targetErr)...)
}

func (c Compiler) addNamespace(settings *Settings) diag.List {
	spec, at := c.Definition.Spec.Namespace, c.Definition.SpecOrigin().Field("namespace").Position
	if spec == nil {
		return nil
	}
	exclude, problems := compileExclusions(spec.Exclude, at, "namespace")
	problems = slices.Concat(problems, settingProblems(at, "namespace.to", checkNamespaceName(spec.To)),
		settingProblems(at, "namespace.mentions", oneOf(spec.Mentions, v1alpha1.PolicyRewrite, v1alpha1.PolicyWarn, v1alpha1.PolicyIgnore)))
	if problems == nil {
		settings.Namespace = &namespace.Request{To: spec.To, From: spec.From, Exclude: exclude, Mentions: spec.Mentions, At: at}
	}
	return problems
}

func checkNamespaceName(name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 && !strings.Contains(name, "${") {
		return fmt.Errorf("%q cannot name a namespace, which has up to 63 lower-case letters, digits and dashes", name)
	}
	return nil
}
