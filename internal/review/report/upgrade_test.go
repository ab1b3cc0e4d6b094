package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

// upgraded compares an input with itself after some replacements.
func upgraded(t *testing.T, spec, input string, replacements ...string) *report.Upgrade {
	t.Helper()
	next := strings.NewReplacer(replacements...).Replace(input)
	require.NotEqual(t, input, next)
	upgrade, err := report.NewUpgrade(rendered(t, spec, input), rendered(t, spec, next), "next", false)
	require.NoError(t, err)
	return upgrade
}

// shown returns the text of a review on one line.
func shown(upgrade *report.Upgrade) string {
	return strings.Join(strings.Fields(view.Upgrade(upgrade, view.Options{})), " ")
}

func job(metadata, container string) string {
	return fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: a, %s}, spec: {template: {spec: {containers: [{name: c, %s}]}}}}\n", metadata, container)
}

func TestRefusedUpdates(t *testing.T) {
	upgrade := upgraded(t, "", job("", "image: 'i:1'"), "i:1", "i:2")
	assert.False(t, upgrade.OK)
	assert.Equal(t, []string{"spec.template"}, upgrade.Objects[0].Immutable)
	assert.Contains(t, shown(upgrade), "DANGER: Job/a cannot be updated: spec.template.spec.containers[name=c].image: spec.template is immutable")

	for _, metadata := range []string{
		"annotations: {kustomize.toolkit.fluxcd.io/force: Enabled}", "labels: {kustomize.toolkit.fluxcd.io/force: enabled}",
		"annotations: {argocd.argoproj.io/sync-options: 'Replace=true, Force=true'}", "annotations: {kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}",
		"annotations: {helm.sh/hook: pre-upgrade}", "annotations: {argocd.argoproj.io/hook: PreSync}",
	} {
		assert.True(t, upgraded(t, "", job(metadata, "image: 'i:1'"), "i:1", "i:2").OK, metadata)
	}
	assert.False(t, upgraded(t, "", job("annotations: {argocd.argoproj.io/sync-options: Replace=true}", "image: 'i:1'"), "i:1", "i:2").OK)
	assert.True(t, upgraded(t, "removals: {allow: [{kind: Job}]}", job("", "image: 'i:1'"), "i:1", "i:2").OK)
}

func TestUnknownValuesAreNoDanger(t *testing.T) {
	assert.True(t, upgraded(t, "", job("", "image: 'i:1'"), "i:1", "${IMAGE}").OK)
	assert.False(t, upgraded(t, "", job("", "image: '${IMAGE}', tty: true"), "true", "false").OK)
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: a}, immutable: true, stringData: {a: 'ENC[one]', b: hunter2}}\n"
	assert.True(t, upgraded(t, "", secret, "one", "two").OK)
	changed := upgraded(t, "", secret, "hunter2", "hunter3")
	assert.False(t, changed.OK)
	assert.NotContains(t, shown(changed), "hunter")
}

func potCRD(spec string) string {
	return "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: pots.a.test}, spec: {group: a.test, scope: Namespaced, " +
		"names: {kind: Pot}, versions: [{name: v2, served: true, storage: true}, {name: v1, served: true, schema: {openAPIV3Schema: " +
		"{type: object, properties: {spec: {type: object, " + spec + "}}}}}]}}\n"
}

const (
	tinted = "properties: {tint: {type: string, enum: [red, blue]}, heat: {type: number, maximum: 9}}"
	pot    = "{apiVersion: a.test/v1, kind: Pot, metadata: {name: kiln}, spec: {tint: blue}}\n"
)

func TestTransitionRules(t *testing.T) {
	input := fixture.Stream(potCRD(tinted+", x-kubernetes-validations: [{rule: self == oldSelf, message: spec is frozen}]"), pot)
	assert.Contains(t, shown(upgraded(t, "", input, "tint: blue", "tint: red")), "DANGER: Pot/kiln cannot be updated: spec is frozen")
	assert.True(t, upgraded(t, "", input, "tint: blue", "tint: '${TINT}'").OK)
	assert.True(t, upgraded(t, "", input, "name: kiln", "name: kiln, labels: {a: b}").OK)
}

func TestChangedCRDs(t *testing.T) {
	for summary, c := range map[string]struct {
		change []string
		// danger is what the review says if there is a Pot.
		danger string
	}{
		"v1 spec.tint no longer allows blue":                {[]string{"red, blue", "red"}, "spec.tint: blue is not allowed"},
		"versions no longer served: v1":                     {[]string{"v1, served: true", "v1, served: false"}, "apiVersion: a.test/v1 is not served"},
		"fields removed: v1 spec.tint":                      {[]string{"tint: {", "hue: {"}, `spec.tint: unknown field "tint"`},
		"v1 spec.heat is now required":                      {[]string{"properties: {tint", "required: [heat], properties: {tint"}, `the required field "heat"`},
		"v1 spec.heat has maximum 5, and had 9":             {[]string{"maximum: 9", "maximum: 5"}, ""},
		"v1 spec.heat has the type integer, and had number": {[]string{"number", "integer"}, ""},
	} {
		alone := upgraded(t, "", potCRD(tinted), c.change...)
		assert.True(t, alone.OK, summary)
		assert.Contains(t, shown(alone), "changed CustomResourceDefinition/pots.a.test "+summary)
		withPot := upgraded(t, "", fixture.Stream(potCRD(tinted), pot), c.change...)
		assert.Equal(t, c.danger == "", withPot.OK, summary)
		assert.Contains(t, shown(withPot), c.danger)
	}
	assert.Empty(t, upgraded(t, "", potCRD(tinted), "maximum: 9", "maximum: 10", "blue", "blue, green").Objects[0].Schema.Narrowed)
	assert.Contains(t, shown(upgraded(t, "", potCRD(tinted), "Namespaced", "Cluster")), "DANGER: CustomResourceDefinition/pots.a.test cannot be updated: spec.scope")
	assert.Contains(t, shown(upgraded(t, "", potCRD(tinted), "v2", "v3")), "drops the storage version v2")
	assert.True(t, upgraded(t, "", fixture.Stream(potCRD(tinted), pot), "red, blue", "red", "tint: blue", "tint: red").OK, "the object moves along")
}

// together reviews PatchSets as one check does. Each is its input before and now, and "" is none.
func together(t *testing.T, patchSets ...[2]string) []report.Versions {
	t.Helper()
	var all []report.Versions
	for i, inputs := range patchSets {
		each := report.Versions{Label: fmt.Sprint("set", i)}
		if inputs[0] != "" {
			each.Before = rendered(t, "", inputs[0])
		}
		if inputs[1] != "" {
			each.Now = rendered(t, "", inputs[1])
		}
		var err error
		each.Upgrade, err = report.Since(each.Before, each.Now, "main")
		require.NoError(t, err)
		all = append(all, each)
	}
	require.NoError(t, report.JudgeTogether(all, nil))
	return all
}

func TestCRDsAcrossPatchSets(t *testing.T) {
	wide := potCRD(tinted)
	narrowing, users := [2]string{wide, strings.Replace(wide, ", blue", "", 1)}, [2]string{pot, pot}

	all := together(t, narrowing, users)
	assert.False(t, all[0].Upgrade.OK)
	assert.Contains(t, shown(all[0].Upgrade), "DANGER: Pot/kiln of set1 would no longer fit the CRD pots.a.test: spec.tint")
	assert.True(t, all[1].Upgrade.OK)

	assert.False(t, together(t, narrowing, narrowing, users)[1].Upgrade.OK, "every cluster gets the new CRD")
	assert.True(t, together(t, narrowing, [2]string{wide, wide}, users)[0].Upgrade.OK, "the Pot may be in the cluster that keeps the old one")
}

func TestADeletedPatchSet(t *testing.T) {
	const namespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shed}}\n"
	assert.False(t, together(t, [2]string{namespace, ""})[0].Upgrade.OK)
	assert.True(t, together(t, [2]string{namespace, ""}, [2]string{"", namespace})[0].Upgrade.OK, "it is only renamed")
}

func TestNewPrivileges(t *testing.T) {
	const header = "{apiVersion: rbac.authorization.k8s.io/v1, "
	role := func(name, resources string) string {
		return fmt.Sprintf("%skind: ClusterRole, metadata: {name: %s}, rules: [{apiGroups: [''], resources: [%s], verbs: [get, list]}]}\n", header, name, resources)
	}
	binding := func(name, user string) string {
		return fmt.Sprintf("%skind: ClusterRoleBinding, metadata: {name: %s}, roleRef: {kind: ClusterRole, name: %[2]s}, subjects: [{kind: User, name: %s}]}\n", header, name, user)
	}
	input := fixture.Stream(role("one", "pods"), binding("one", "ann"), role("two", "nodes"), binding("two", "ann"), role("three", "secrets"), binding("three", "bob"),
		role("unbound", "'*'"), job("annotations: {helm.sh/hook: test}", "image: i"))
	for want, change := range map[string][]string{
		"ClusterRole/one may get, list: secrets":                                      {"[pods]", "[pods, secrets]"},
		"ClusterRole/one may delete: pods":                                            {"[pods], verbs: [get", "[pods], verbs: [delete, get"},
		"ClusterRoleBinding/three gives ClusterRole/three to User/cy":                 {"name: bob", "name: cy"},
		"Job/a meets the Pod Security level privileged, and met baseline: privileged": {"image: i", "image: i, securityContext: {privileged: true}"},
	} {
		upgrade := upgraded(t, "", input, change...)
		assert.True(t, upgrade.OK, want)
		assert.Contains(t, shown(upgrade), "New privileges: "+want+" Objects:")
	}
	for name, change := range map[string][]string{
		"a rule moves between one user's roles": {"[pods]", "[pods, nodes]"},
		"a role and its binding are renamed":    {"three", "third"},
		"a role that nothing binds is renamed":  {"unbound", "free"},
		"a wildcard is spelled out":             {"'*'", "pods"},
	} {
		assert.Empty(t, upgraded(t, "", input, change...).Privileges, name)
	}
}

func TestAPatchThatPutsBackWhatUpstreamDropped(t *testing.T) {
	const input = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {tolerations: [{key: t}, {key: u}], " +
		"containers: [{name: c, args: [--old=1, '--feature-gates=A=true,Old=true'], env: [{name: KEPT}, {name: OLD, value: a}]}]}}\n"
	tolerating := "podPatches: [{patch: 'spec: {tolerations: [{$patch: append}, {key: t}, {key: ours}]}'}]"
	for name, c := range map[string]struct{ spec, dropped string }{
		"a flag":           {inContainers("args: [{$patch: flags}, --old=2]"), "--old=1, "},
		"all flags":        {inContainers("args: [{$patch: flags}, --old=2]"), "args: [--old=1, '--feature-gates=A=true,Old=true'], "},
		"a gate":           {inContainers("args: [{$patch: flags}, --feature-gates=Old=false]"), ",Old=true"},
		"all gates":        {inContainers("args: [{$patch: flags}, --feature-gates=Old=false]"), ", '--feature-gates=A=true,Old=true'"},
		"an item":          {inContainers("env: [{name: OLD, value: b}]"), ", {name: OLD, value: a}"},
		"its whole list":   {inContainers("env: [{name: OLD, value: b}]"), ", env: [{name: KEPT}, {name: OLD, value: a}]"},
		"one without keys": {tolerating, "{key: t}, "},
	} {
		assert.Equal(t, report.Overwrites, upgraded(t, c.spec, input, c.dropped, "").Patches[0].Verdict, name)
	}
	assert.Equal(t, report.Applies, upgraded(t, tolerating, input, ", {key: u}", "").Patches[0].Verdict)
	assert.Equal(t, report.Applies, upgraded(t, inContainers("env: [{name: NEW, value: b}]"), input, ", {name: OLD, value: a}", "").Patches[0].Verdict)
}

func TestAPatchOnAnotherAPIVersion(t *testing.T) {
	heat := inKind("Pot", "spec: {heat: 1}")
	unchecked := upgraded(t, heat, pot, "v1", "v2")
	assert.Equal(t, report.Unverified, unchecked.Patches[0].Verdict)
	assert.Contains(t, shown(unchecked), "a.test/v1 -> a.test/v2")
	assert.Equal(t, report.Applies, upgraded(t, inKind("Pot", "metadata: {labels: {a: b}}"), pot, "v1", "v2").Patches[0].Verdict)
	withSchema := fixture.Stream(potCRD(tinted), strings.Replace(pot, "v1", "v2", 1))
	assert.Equal(t, report.Applies, upgraded(t, heat, withSchema, "a.test/v2", "a.test/v1").Patches[0].Verdict)
}
