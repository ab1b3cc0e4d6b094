package render_test

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// everythingShown returns the JSON of each report about two renders.
func everythingShown(t *testing.T, before, now *pipeline.Result) string {
	facts := report.New(now.Result, now.Manifests)
	require.NoError(t, facts.AddDiffs(now.Result))
	images, err := report.ImagesOf(now.Result)
	require.NoError(t, err)
	changed, err := report.Since(before.Result, now.Result, "main")
	require.NoError(t, err)
	created, err := report.Since(nil, now.Result, "main")
	require.NoError(t, err)
	text, err := json.Marshal([]any{facts, images, changed, created})
	require.NoError(t, err)
	return string(text)
}

func TestWhatAChartMakesOfASecretIsMasked(t *testing.T) {
	arg := func(value string) string { return releasePod("args: [--plain=shown, " + value + "]") }
	// Each value has ### where the two versions of the Secret differ.
	for name, c := range map[string]struct{ value, templates, from, spec, hidden, shown string }{
		"in a URL":      {value: "'&hunter/###'", templates: arg(`"db://app:{{ urlquery .Values.token }}@host"`), hidden: "hunter %26", shown: "db://app:(secret)@host"},
		"in base64":     {value: "hunter###", templates: arg(`"Basic {{ print "app:" .Values.token | b64enc }}"`), hidden: "aHVudG 1bnRl", shown: "Basic (secret)"},
		"in JSON":       {value: `'a"&hunter###'`, templates: arg(`{{ dict "p" .Values.token | toJson | quote }}`), hidden: "hunter"},
		"in other case": {value: "hunter###", templates: arg(`{{ upper .Values.token }}`), hidden: "HUNTER"},
		"a number":      {value: "818273###", templates: arg(`"{{ .Values.token }}"`), hidden: "18273 e+08"},
		"a long number": {value: "81827364518273645###", templates: arg(`"{{ .Values.token }}"`), hidden: "18273"},
		"no letters":    {value: "'!?*~%'", templates: arg(`"{{ urlquery .Values.token }}"`), hidden: "%21"},
		"folded": {
			value: strconv.Quote("it's: " + strings.Repeat("hunter### ", 20) + "hunter"), hidden: "hunter", shown: "count: 1",
			templates: arg("a") + "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: |{{ toYaml .Values | nindent 4 }}",
		},
		"the chart refuses any other": {
			value: "hunter###", templates: `{{ if not (hasPrefix "hun" .Values.token) }}{{ div 1 0 }}{{ end }}` + arg(`{{ upper .Values.token }}`), hidden: "HUNTER", shown: "--plain=shown",
		},
		"a list at a targetPath": {
			value: "{hunter###,b}", from: "valuesFrom: [{kind: Secret, name: values, valuesKey: one, targetPath: list}]", templates: arg(`{{ first .Values.list | upper }}`), hidden: "HUNTER",
		},
		"in a name and an image": {
			value: "Hunter###", spec: everyContainer, hidden: "hunter",
			templates: strings.NewReplacer("name: kiln", "name: 'kiln-{{ lower .Values.token }}'", ".Values.tag", "lower .Values.token").Replace(arg("a")),
		},
		"in a message that cuts it short": {
			value: strings.Repeat("hunter###", 20), templates: arg(`{{ upper .Values.token }}`), hidden: "HUNTER", shown: "(secret)...",
			spec: `patches: [{target: {kind: Pod}, patch: '[{op: test, path: /spec/containers/0/args/1, value: a}]'}]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			with := func(digits string) *pipeline.Result {
				value := strings.ReplaceAll(c.value, "###", digits)
				return releaseCase{
					templates: c.templates, release: cmp.Or(c.from, fromSecret), spec: cmp.Or(c.spec, everyContainer),
					beside: "{apiVersion: v1, kind: Secret, metadata: {name: values}, stringData: {one: " + strconv.Quote(value) + ", values.yaml: " + strconv.Quote("token: "+value) + "}}",
				}.render(t)
			}
			shown := everythingShown(t, with("111"), with("777"))
			assert.Contains(t, shown, cmp.Or(c.shown, "--plain=shown"))
			for text := range strings.FieldsSeq(c.hidden) {
				assert.NotContains(t, shown, text)
			}
		})
	}
}

func TestWhatIsOnlyUnknownIsNotMasked(t *testing.T) {
	result := releaseCase{
		templates: releasePod("args: ['{{ .Values.token }}', '{{ .Values.host }}']"), release: fromSecret + ", values: {tag: b, host: '${HOST}'}", beside: valuesSecret, spec: everyContainer,
	}.render(t)
	shown := everythingShown(t, result, result)
	assert.Contains(t, shown, `- (secret)\n+    - '${HOST}'`)
	assert.NotContains(t, shown, "hunter2")
}
