package workspace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

var parameterised = fixture.Files{
	"web/upstream.yaml": fixture.Stream(fixture.Deployment("lantern"), "apiVersion: v1\nkind: Namespace\nmetadata: {name: shared}\n"),
	"web/patchset.yaml": fixture.PatchSet("web", "  path: upstream.yaml\n  parameters: [{name: COUNT}, {name: ARGOCD_APP_NAMESPACE}]\n"+
		"  patches: [{target: {kind: Deployment}, patch: \"metadata:\\n  labels:\\n    in: ${ARGOCD_APP_NAMESPACE}\\nspec:\\n  replicas: ${COUNT}\"}]\n"),
}

func application(name, namespace, plugin string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: " + name + "}\nspec:\n" +
		"  destination: {name: east, namespace: " + namespace + "}\n  source: {repoURL: '$URL', path: web, plugin: {name: patchset, " + plugin + "}}\n"
}

func TestAnApplicationIsRenderedAsThePluginWould(t *testing.T) {
	r := newRepository(t, parameterised)
	r.write(fixture.Files{"apps.yaml": fixture.Stream(
		application("one", "first", "parameters: [{name: variables, map: {COUNT: '3'}}]"), application("two", "second", "env: [{name: COUNT, value: '4'}]"))})
	r.Commit(nil)
	assertLines(t, r.check(""), "ok    [east] web/patchset.yaml (Application one): 2 objects", "ok    [east] web/patchset.yaml (Application two): 2 objects")

	r.replace("apps.yaml", "namespace: second", "namespace: third")
	assert.Contains(t, text(r.check("main")), "+    in: third\n")
	r.replace("apps.yaml", "namespace: third", "namespace: first")
	assert.Contains(t, text(r.check("")), "another version of this object from web/patchset.yaml (Application one)")

	r.write(fixture.Files{"apps.yaml": application("one", "first", "parameters: [{name: CONT, string: '3'}]")})
	assert.Contains(t, text(r.check("")), `apps.yaml:6: the plugin parameter "CONT" is not known`)
	r.write(fixture.Files{"apps.yaml": application("one", "first", "parameters: [{name: COUNT, string: '3'}]")})
	r.Git("rm", "--cached", "web/patchset.yaml")
	r.Git("commit", "-m", "Without the PatchSet")
	assert.Contains(t, text(r.check("main")), "Prune=confirm")
}

func TestAnApplicationThatDoesNotParseFails(t *testing.T) {
	good := application("one", "first", "env: [{name: COUNT, value: '4'}]")
	r := newRepository(t, parameterised, fixture.Files{"apps.yaml": good, "chart/templates/app.yaml": "{{- if .Values.on }}\n" + good + "{{- end }}\n"})
	assertLines(t, r.check(""), "ok    [east] web/patchset.yaml (Application one): 2 objects")

	r.write(fixture.Files{"more.yaml": strings.Replace(good, "destination: {", "destination: {{", 1)})
	assertLines(t, r.check(""), "FAIL  more.yaml: 1 error", "ok    [east] web/patchset.yaml (Application one): 2 objects")
}

func applicationSet(generator, style string) string {
	set := "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: web}\nspec:\n  generators:\n  - " + generator + `
  template:
    metadata: {name: 'web-{{ .cluster }}'}
    spec:
      destination: {name: '{{.cluster}}', namespace: web}
      source: {repoURL: '$URL', path: web, plugin: {name: patchset, env: [{name: COUNT, value: '{{.values.count}}'}]}}
`
	if style == "go" {
		return set + "  goTemplate: true\n"
	}
	return strings.NewReplacer("{{ .", "{{ ", "{{.", "{{").Replace(set)
}

func TestEachElementOfAListGeneratorIsRendered(t *testing.T) {
	for _, style := range []string{"go", "plain"} {
		r := newRepository(t, parameterised, fixture.Files{"set.yaml": applicationSet(
			"list: {elements: [{cluster: east, values: {count: '3'}}, {cluster: west, values: {count: banana}}, {cluster: off-line}]}\n"+
				"    selector: {matchExpressions: [{key: cluster, operator: NotIn, values: [off-line]}]}", style)})
		assertLines(t, r.check(""), "ok    [east] web/patchset.yaml (Application web-east): 2 objects", "FAIL  [west] web/patchset.yaml (Application web-west): 1 error")
	}
}

func TestAnotherGeneratorIsPartlyChecked(t *testing.T) {
	facts := newRepository(t, parameterised, fixture.Files{"set.yaml": applicationSet("clusters: {}", "go")}).check("", "web")
	assertLines(t, facts, "part  set.yaml (ApplicationSet web): partly checked")
	assert.True(t, facts.OK)
}

func TestAnotherDestinationNamespaceRemovesWhatWasThere(t *testing.T) {
	r := newRepository(t, fixture.Files{
		"web/claim.yaml":    "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}",
		"web/patchset.yaml": fixture.PatchSet("web", "  path: claim.yaml\n"), "apps.yaml": application("one", "first", ""),
	})
	r.replace("apps.yaml", "namespace: first", "namespace: second")
	facts := r.check("main")
	assertLines(t, facts, "FAIL  [east] web/patchset.yaml (Application one): 0 added, 0 changed, 1 removed")
	assert.Contains(t, text(facts), "DANGER: PersistentVolumeClaim/data in first is removed")
}

func TestWhatArgoCDRefusesFails(t *testing.T) {
	const east = "{cluster: east, values: {count: '3'}}"
	one, list := application("one", "first", "env: [{name: COUNT, value: '4'}]"), "list: {elements: ["+east+"]}"
	for says, file := range map[string]string{
		"both helm and plugin":          strings.Replace(one, "path: web", "path: web, helm: {releaseName: a}", 1),
		"a path that starts with /":     strings.Replace(one, "path: web", "path: /web", 1),
		"only text for count":           applicationSet("list: {elements: [{cluster: east, values: {count: 3}}]}", "plain"),
		"an Application named web-east": applicationSet("list: {elements: ["+east+", "+east+"]}", "plain"),
		"no value for {{ .cluster }}":   strings.Replace(applicationSet(list, "go"), "goTemplate: true", "", 1),
		"write {{.cluster}}":            applicationSet(list, "plain") + "  goTemplate: true\n",
	} {
		facts := newRepository(t, parameterised, fixture.Files{"apps.yaml": file}).check("")
		assert.False(t, facts.OK, says)
		assert.Contains(t, text(facts), says)
	}
	empty := strings.Replace(one, "path: web", "path: web, directory: {recurse: false, jsonnet: {}}", 1)
	assert.True(t, newRepository(t, parameterised, fixture.Files{"apps.yaml": empty}).check("").OK)
}
