package helm

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// Each template is in a branch that does not run, so only the analysis can tell what it reads.
func TestUnusedValuesAreThoseThatNoTemplateCouldRead(t *testing.T) {
	const helpers = `{{ define "one" }}{{ .one }}{{ end }}{{ define "x.value" }}{{ .value.one }}{{ toYaml .other }}{{ end }}` +
		`{{ define "walk" }}{{ $v := "" }}{{ $in := .top }}{{ range splitList "." .path }}{{ $v = index $in . }}{{ $in = $v }}{{ end }}{{ $v }}{{ end }}`
	const all, two, none = "extra", "extra.two", ""
	for template, want := range map[string]string{
		`{{/* .Values.extra */}} .Values.extra {{ .Values.other.extra }}`: all,
		`{{ .Values.extra.one }}`:                                                           two,
		`{{ if .Values.extra }}{{ $.Values.extra.one }}{{ end }}`:                           two,
		`{{ with .Values.extra }}{{ .one }}{{ else }}{{ .two }}{{ end }}`:                   two,
		`{{ $v := dict }}{{ $v = .Values }}{{ ($v.extra).one }}`:                            two,
		`{{ (.Values.extra | default dict).one }}`:                                          two,
		`{{ index .Values "extra" "one" }}`:                                                 two,
		`{{ dig "extra" "one" "two" .Values.AsMap }}`:                                       two,
		`{{ hasKey .Values.extra "one" }}`:                                                  two,
		`{{ include "one" .Values.extra }}`:                                                 two,
		`{{ template "one" .Values.extra }}`:                                                two,
		`{{ include "x.value" (dict "value" .Values.extra "top" $) }}`:                      two,
		`{{ include (printf "%s.value" .Chart.Name) (dict "value" .Values.extra) }}`:        two,
		`{{ include "walk" (dict "top" .Values "path" "extra.one") }}`:                      two,
		`{{ $l := list .Values.extra . }}{{ (first $l).one }}{{ (index $l 1).two }}`:        two,
		`{{ range list .Values.extra }}{{ .one }}{{ end }}`:                                 two,
		`{{ $d := dict }}{{ $_ := set $d "k" .Values.extra }}{{ $d.k.one }}`:                two,
		`{{ $d := fromYaml "" }}{{ $_ := merge $d (deepCopy .Values) }}{{ $d.extra.one }}`:  two,
		`{{ if .Values.extra }}{{ end }}`:                                                   none,
		`{{ toYaml .Values.extra }}`:                                                        none,
		`{{ toJson (dict "all" .) }}`:                                                       none,
		`{{ .Values.YAML }}`:                                                                none,
		`{{ range $key, $value := .Values.extra }}{{ $key }}{{ end }}`:                      none,
		`{{ index .Values.extra .Release.Name }}`:                                           none,
		`{{ len .Values.extra }}`:                                                           none,
		`{{ include "x.value" (dict "other" (omit .Values.extra "three")) }}`:               none,
		`{{ tpl "{{ .Values.extra.one }}" . }}`:                                             two,
		`{{ $d := dict }}{{ $_ := set $d .Release.Name .Values.extra }}{{ toYaml $d.pot }}`: none,
	} {
		chart := testChart{data: "a: b{{ if false }}" + template + "{{ end }}", helpers: helpers, values: "extra: {one: 1, two: 2}"}
		assert.Equal(t, want, chart.reported(t, "no effect"), template)
	}
}

func TestValuesAreReadFromOutsideTemplatesToo(t *testing.T) {
	withClay := func(template string) fixture.Files {
		return fixture.Files{
			"Chart.yaml":                   "{apiVersion: v2, name: kiln, version: 1.0.0, dependencies: [{name: clay, version: 1.x, alias: mud, condition: 'a.b, mud.enabled', tags: [wet]}]}",
			"charts/clay/Chart.yaml":       "{apiVersion: v2, name: clay, version: 1.0.0}",
			"charts/clay/templates/b.yaml": "# " + template,
		}
	}
	for name, c := range map[string]struct {
		chart testChart
		want  string
	}{
		"conditions and tags":   {testChart{values: "a: {b: true}, mud: {enabled: true}, tags: {wet: true, dry: true}", files: withClay("")}, "tags.dry"},
		"a disabled dependency": {testChart{values: "mud: {enabled: false, size: 1, szie: 1}, clay: {size: 1}", files: withClay("{{ .Values.size }}")}, "clay mud.szie"},
		"globals":               {testChart{values: "mud: {enabled: false}, global: {a: 1, b: 1}", files: withClay("{{ .Values.global.a }}")}, "global.b"},
		".Subcharts": {
			testChart{data: `a: b{{ if false }}{{ include "h" .Subcharts.mud }}{{ end }}`, helpers: `{{ define "h" }}{{ .Values.a }}{{ end }}`, values: "mud: {a: 1}", files: withClay("")}, "",
		},
		"a value for tpl":           {testChart{data: "a: b{{ if false }}{{ tpl .Values.password . }}{{ end }}", values: "password: '{{ .Values.a }}', a: 1, b: 1"}, "b"},
		"a file for tpl":            {testChart{data: `a: b{{ if false }}{{ tpl (.Files.Get "f") . }}{{ end }}`, values: "a: 1, b: 1", files: fixture.Files{"f": "{{ .Values.a }}"}}, "b"},
		"the schema":                {testChart{values: "a: 1", files: fixture.Files{"values.schema.json": `{"required": ["a"]}`}}, ""},
		"text that is put together": {testChart{data: `a: {{ tpl (print "{" "{ .Values.a }" "}") . }}`, values: "a: x"}, ""},
	} {
		assert.Equal(t, c.want, c.chart.reported(t, "no effect"), name)
	}
}

func TestUnreadValuesIncludeThoseWithDefaults(t *testing.T) {
	chart := testChart{data: "a: {{ .Values.image.tag }}{{ randAlpha 5 }}", values: "replicas: 2, image: {tag: a}, typo: {a: 1, b: 2}"}
	result, _ := chart.run(t)
	assert.Equal(t, "[replicas typo.a typo.b]", fmt.Sprint(result.Unread))
	assert.Equal(t, "typo", chart.reported(t, "no effect"))
}

func TestAnUnusedValueGetsTheNearestKey(t *testing.T) {
	for values, want := range map[string]string{"image: {tga: b}": `"tag"`, "imgae: {tag: b}": `did you mean "image"`, "tag: b": "have that key at image.tag"} {
		_, messages := testChart{values: values}.run(t)
		assert.Contains(t, messages, want)
	}
}
