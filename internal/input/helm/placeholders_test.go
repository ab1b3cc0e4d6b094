package helm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestAPlaceholderMayOnlyPassThrough(t *testing.T) {
	const values = "replicas: '${N}', debug: '${DEBUG:=false}', password: 'x${PASSWORD}', image: {tag: '${TAG}'}, labels: {a: '${1} ${env:A}'}"
	for data, want := range map[string]string{
		`a: {{ .Values.password | quote }} # ${PASSWORD}`:                                 "",
		`a: "{{ .Values.replicas }} {{ .Values.debug }} ${N}"`:                            "",
		`a: |{{ toYaml .Values | nindent 4 }}`:                                            "",
		`a: {{ toJson .Values | quote }}`:                                                 "",
		`a: {{ .Values.image.tag | default "b" | trunc 63 | trimSuffix "-" }}`:            "",
		`a: {{ if .Values.password }}b{{ end }}`:                                          "",
		`a: {{ .Values.labels.a | b64enc }}`:                                              "",
		`a: {{ .Values.password | b64enc }}`:                                              "password",
		`a: {{ .Values.password | sha256sum }}`:                                           "password",
		`a: {{ .Values.password | urlquery }}`:                                            "password",
		`a: {{ .Values.password | trunc 4 | quote }}`:                                     "password",
		`a: {{ upper .Values.image.tag }}{{ lower .Values.password }}`:                    "image.tag password",
		`a: {{ .Values.password | replace "." "-" }}-tls`:                                 "password",
		`a: {{ .Values.password | splitList "." | first }}`:                               "password",
		`a: {{ .Values.image.tag | splitList "@" | first | replace "+" "_" }}`:            "",
		`a: {{ int .Values.image.tag }}`:                                                  "image.tag",
		`a: {{ int .Values.replicas }}`:                                                   "replicas",
		`a: b{{ if eq (toString .Values.replicas) "1" }}c{{ end }}`:                       "replicas",
		`a: b{{ if .Values.replicas }}c{{ end }}`:                                         "replicas",
		`a: b{{ if .Values.debug }}c{{ end }}`:                                            "debug",
		`a: b{{ if eq (toString .Values.debug) "true" }}c{{ end }}`:                       "debug",
		`a: {{ if not .Values.replicas }}{{ fail "no" }}{{ end }}{{ not .Values.debug }}`: "debug",
	} {
		assert.Equal(t, want, testChart{data: data, values: values}.reported(t, "filled in later"), data)
	}
}

func TestAChecksumInAnAnnotationMayHaveAPlaceholder(t *testing.T) {
	for annotation, want := range map[string]string{
		"a: {{ sha256sum .Values.password }}": "", "checksum/a: x{{ sha1sum .Values.password | trunc 5 }}": "", "a: {{ b64enc .Values.password }}": "password",
	} {
		chart := testChart{values: "password: '${A}'", files: fixture.Files{"templates/a.yaml": "kind: Pod\nmetadata:\n  annotations:\n    " + annotation}}
		assert.Equal(t, want, chart.reported(t, "filled in later"), annotation)
	}
}

func TestAPlaceholderThatFailsATemplateIsNamed(t *testing.T) {
	_, messages := testChart{data: "a: {{ gt .Values.replicas 1.0 }}{{ .Values.password }}", values: "replicas: '${N}', password: '${A}'"}.run(t)
	assert.Contains(t, messages, "replicas: the chart encodes")
	assert.NotContains(t, messages, "password: the chart encodes")

	_, messages = testChart{data: `a: {{ semverCompare ">1" .Values.image.tag }}`, values: "image: {tag: '${TAG}'}"}.run(t)
	assert.Contains(t, messages, "image.tag: the chart encodes")
}

func TestAPlaceholderCannotBeADependencysCondition(t *testing.T) {
	chart := testChart{values: "clay: {enabled: '${A}'}", files: fixture.Files{
		"Chart.yaml":              "{apiVersion: v2, name: kiln, version: 1.0.0, dependencies: [{name: clay, version: 1.x, condition: clay.enabled}]}",
		"charts/clay/Chart.yaml":  "{apiVersion: v2, name: clay, version: 1.0.0}",
		"charts/clay/crds/a.yaml": fixture.LampCRD("a.test", "name"),
	}}
	assert.Equal(t, "clay.enabled", chart.reported(t, "filled in later"))
}

func TestNumbersWithAnExponent(t *testing.T) {
	const values = "replicas: 8388608, password: '8.388608e+06', labels: {a: [0.00001]}"
	for data, want := range map[string]string{
		`a: {{ .Values.replicas }}`:                                                     "",
		`a: "{{ int .Values.replicas }} {{ toJson .Values.replicas }}"`:                 "",
		`a: {{ quote .Values.password }}`:                                               "",
		`a: --max={{ .Values.replicas }}`:                                               "replicas",
		`a: "{{ first .Values.labels.a }}"`:                                             "labels.a[0]",
		"a: b\n---\nkind: Secret\ndata: {a: {{ toString .Values.replicas | b64enc }} }": "replicas",
	} {
		assert.Equal(t, want, testChart{data: data, values: values}.reported(t, "exponent"), data)
	}
}

func TestQuotedFalse(t *testing.T) {
	assert.Equal(t, "debug", testChart{data: "a: b{{ if .Values.debug }}c{{ end }}", values: "debug: 'false'"}.reported(t, "for false"))
	assert.Empty(t, testChart{data: "a: {{ quote .Values.debug }}", values: "debug: 'false'"}.reported(t, "for false"))
}
