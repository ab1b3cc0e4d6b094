package helm

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestNoFormOfAValueReachesAMessage(t *testing.T) {
	forms := []string{
		".", "b64enc .", `print "user:" . | b64enc`, "b32enc .", "upper .", "title .", "trunc 7 .", "substr 1 9 .", "urlquery .", "toJson .", "toYaml (list (trim .))",
		`printf "%x" .`, `replace "n" "m" .`, "sha256sum .", "b64enc . | b64enc",
	}
	failures := []string{"fail $v", `required $v ""`, "range $v }}{{ end", "include $v .", `mustRegexMatch (print "((" $v) ""`, `mustToDate "2006" $v`, `tpl (print "{{ " $v " }}") $`}
	for _, secret := range []string{"hunter42", "hunterhorse", "hunter&{{ hunted }}\\n"} {
		for _, form := range forms {
			shown, _ := testChart{data: "{{ with .Values.password }}#<{{ " + form + " | b64enc }}>{{ end }}", values: `password: "` + secret + `"`}.run(t)
			_, encoded, _ := strings.Cut(shown.Documents[0].Data, "#<")
			derived, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(strings.TrimSpace(encoded), ">"))
			for _, failure := range failures {
				_, messages := testChart{data: "a: {{ with .Values.password }}{{ $v := " + form + " }}{{ " + failure + " }}{{ end }}", values: `password: "` + secret + `"`}.run(t)
				assert.NotContains(t, messages, string(derived[:6]), "%s of %s", failure, form)
			}
		}
	}
}

func TestErrorsStayReadable(t *testing.T) {
	for data, want := range map[string]string{
		"a: {{ nosuch }}":                          `^error: chart/templates/a.yaml:5: function "nosuch" not defined`,
		"a: {{ .Values.a.b }}":                     `a.yaml:5: executing "kiln/templates/a.yaml" at <.Values.a.b>: nil pointer evaluating interface \{\}.b`,
		"a: {{ upper .Values.replicas }}":          "wrong type for value; expected string; got float64",
		"a: {{ range .Values.password }}{{ end }}": "range can't iterate over <the value of password>",
		"a: {{ tpl .Values.image.tag . }}":         `cannot parse template "<the value of image.tag>": .*function "<hidden>" not defined`,
		"a: {{ .Values.password }}: b":             `a.yaml \(as Helm renders it\):5: bad YAML: mapping values are not allowed`,
		`a: {{ fail (print "no glaze for " .Release.Name ": " (b64enc .Values.password) ".\npick another") }}`: "a.yaml:5: no glaze for pot: <the value of password>.\n  pick another",
	} {
		_, messages := testChart{data: data, values: "password: hunter2, image: {tag: 'a{{ hunter3 }}'}"}.run(t)
		assert.Regexp(t, want, messages)
		assert.NotContains(t, messages, "hunter")
	}
}

func TestAnAbsentAPIIsNamedOnlyIfItIsTheCause(t *testing.T) {
	for failure, isCause := range map[string]bool{`{{ fail "no" }}{{ end }}`: true, `{{ end }}{{ upper .Values.replicas }}`: false} {
		_, messages := testChart{data: `a: {{ if not (.Capabilities.APIVersions.Has "lamps.example/v1") }}` + failure}.run(t)
		assert.Contains(t, messages, "error: ")
		assert.Equal(t, isCause, strings.Contains(messages, "helm.apiVersions"), messages)
	}
}

func TestSchemas(t *testing.T) {
	schema := fixture.Files{"values.schema.json": `{"properties": {
		"replicas": {"type": "integer", "minimum": 1}, "password": {"enum": ["", "a", "b"]}, "flag": {"type": "boolean"},
		"labels": {"$ref": "#/$defs/labels"}, "hosts": {"items": {"anyOf": [{"type": "integer"}, {"pattern": "^v"}]}},
		"image": {"additionalProperties": false, "properties": {"tag": {"pattern": "^[av]", "maxLength": 3}}}},
		"$defs": {"labels": {"type": "object"}}}`}
	for values, want := range map[string]string{
		"image: {tag: hunter2, x: 1}, replicas: 0":                  `(?s)image.tag: .*pattern is \^\[av\].*image: .*allows no x.*replicas: .*minimum is 1\n`,
		"hosts: [hunter2]":                                          `(?s)hosts\[0\]: .*want integer.*pattern is \^v`,
		"image: {tag: '${TAG}'}, replicas: '${N}', hosts: ['${A}']": "^$",
		"password: '${A}'":                                          "^$",
		"flag: '${A}'":                                              "^$",
	} {
		_, messages := testChart{data: "a: {{ toJson .Values | quote }}", values: values, files: schema}.run(t)
		assert.Regexp(t, want, messages)
		assert.NotContains(t, messages, "hunter")
	}
}

func TestASchemaGivesThePlaceholdersSamples(t *testing.T) {
	schema := fixture.Files{"values.schema.json": `{"properties": {"mode": {"enum": ["", "single", "ha"]}, "level": {"enum": ["", "info"]}, "flag": {"type": "boolean"}}}`}
	chart := testChart{
		data:   `a: {{ .Values.level | default "x" }}{{ if eq .Values.mode "ha" }}b{{ end }}{{ if .Values.flag }}c{{ end }}`,
		values: "mode: '${A}', level: '${B}', flag: '${C}'", files: schema,
	}
	assert.Equal(t, "flag mode", chart.reported(t, "filled in later"))
}

func TestARemoteSchemaIsNotFetched(t *testing.T) {
	server := fixture.NewFileServer(t)
	address := server.Put("/never.json", []byte("false"))
	_, messages := testChart{files: fixture.Files{"values.schema.json": `{"allOf": [{"$ref": "` + address + `#/a/b"}, {"$ref": "` + address + `#anchor"}]}`}}.run(t)
	assert.Regexp(t, "^note: .*never fetched", messages)
	assert.Zero(t, server.Requests.Load())
}
