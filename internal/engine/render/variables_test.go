package render_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestVariablesSkipObjectsThatOptOut(t *testing.T) {
	script := func(field string) string {
		return in("", "v1", "ConfigMap", field+", "+field+": {kustomize.toolkit.fluxcd.io/substitute: disabled}", "data: {a: '$$ ${A} ${f%.tmp} ${a.b}'}")
	}
	scripts := fixture.Stream(script("labels"), script("annotations"))
	check(t, map[string]rule{
		"by label or annotation": {input: fixture.Stream(pot("a: '${A}'"), scripts), spec: "variables: {values: {A: b}}", want: fixture.Stream(pot("a: b"), scripts)},
		"even if targeted":       {input: scripts, spec: "variables: {target: {name: labels}}", says: says("matches no object", "substitute: disabled")},
	})
}

func TestVariablesSkipAChartsOutput(t *testing.T) {
	chart := fixture.Files{
		"chart/Chart.yaml":       "{apiVersion: v2, name: chart, version: 1.0.0}",
		"chart/templates/a.yaml": in("shop", "v1", "ConfigMap", "script", "data: {a: '${A} ${B}'}"),
	}
	render := func(variables string) (output, notes string) {
		result := renderWith(t, pot("a: '${A}'"), "resources: [{path: chart, helm: {releaseName: a, namespace: shop}}], variables: {values: {A: a, B: b}, "+variables+"}", chart)
		require.NoError(t, result.Diagnostics.Err())
		return result.Manifests.String(), result.Notes.Text()
	}
	for _, variables := range []string{"", "target: {exclude: [{kind: Secret}]}"} {
		output, notes := render(variables)
		assert.Contains(t, output, "a: '${A} ${B}'")
		assert.Contains(t, output, "spec: {a: 'a'}")
		assert.Contains(t, notes, "variables.target")
	}
	output, notes := render("target: {name: script}")
	assert.Contains(t, output, "a: 'a b'")
	assert.Empty(t, notes)
}

func TestWhatAVariableBringsIsValidated(t *testing.T) {
	secret := object("v1", "Secret", "stringData:\n  pin: ${PIN}")
	check(t, map[string]rule{
		"a number":            {input: secret, spec: "variables: {values: {PIN: '1234'}}", says: says("variables", "stringData.pin", "must be a string")},
		"before a patch":      {input: secret, spec: "variables: {values: {PIN: '1234'}}, patches: [{name: label, target: {kind: Secret}, patch: 'metadata: {labels: {a: b}}'}]", says: says("variables: Secret/kiln")},
		"a comment":           {input: secret, spec: "variables: {values: {PIN: '#1234'}}", says: says("in the value of PIN")},
		"a tag":               {input: secret, spec: "variables: {values: {PIN: '!a1'}}", says: says("in the value of PIN")},
		"an anchor":           {input: secret, spec: "variables: {values: {PIN: '&a1'}}", says: says("in the value of PIN")},
		"a tag that is meant": {input: secret, spec: "variables: {values: {PIN: '!!str 1'}}", want: object("v1", "Secret", "stringData: {pin: '1'}")},
		"in quotes":           {input: secret, spec: `variables: {values: {PIN: '"a #1"'}}`, want: object("v1", "Secret", "stringData: {pin: 'a #1'}")},
		"upstream's own":      {input: secret + "  old: 1\n", spec: "variables: {values: {PIN: a}}", want: object("v1", "Secret", "stringData: {pin: a, old: 1}")},
	})
}

func TestAVariableInAFileStaysText(t *testing.T) {
	filled := func(file, value, want string) rule {
		return rule{
			input: app(""), files: fixture.Files{"files/a": file},
			spec: "resources: [{path: files, configMap: {name: c}}], variables: {values: {A: '" + value + "'}}",
			want: fixture.Stream(app(""), in("", "v1", "ConfigMap", "c", "data: {a: "+want+"}")),
		}
	}
	unset := filled("\n\n${B}", "", "")
	unset.want, unset.says = "", says("no value for B", "a:3")
	check(t, map[string]rule{
		"with CRLF":          filled("dir=${A}\r\n", `C:\new "a"`, `"dir=C:\\new \"a\"\r\n"`),
		"without a line end": filled("${A}", "8080", "'8080'"),
		"YAML's punctuation": filled("a ${A}", "b: #c", "'a b: #c'"),
		"without a value":    unset,
	})
}

func TestVariablesLeaveAParametersValue(t *testing.T) {
	added := func(data string) string { return in("", "v1", "ConfigMap", "c", "data: {"+data+"}") }
	gives := func(value, want string) rule {
		return rule{
			input: app(""), want: fixture.Stream(app(""), added("a: '"+want+"', b: 'x $'")),
			spec: "parameters: [{name: P, default: '" + value + "'}], variables: {values: {A: x}}, " +
				"resources: [{objects: " + strconv.Quote(added("a: '${P}', b: '${A} $$'")) + "}]",
		}
	}
	check(t, map[string]rule{
		"two dollars":         gives("pa$$word", "pa$$word"),
		"three, at the end":   gives("it''s $$$", "it''s $$$"),
		"a variable is meant": gives("${A} $${A}", "x ${A}"),
	})
}
