package helm

import (
	"cmp"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/child"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func TestMain(m *testing.M) {
	ServeChild()
	os.Exit(m.Run())
}

// testChart is a chart whose one ConfigMap has the given data, and values for it in YAML.
type testChart struct {
	data, helpers, values string
	files                 fixture.Files
}

func (c testChart) request(t *testing.T) Request {
	t.Helper()
	files := fixture.Files{
		"Chart.yaml":       "{apiVersion: v2, name: kiln, version: 1.0.0}",
		"values.yaml":      "{replicas: 1, debug: false, password: '', image: {tag: a}, labels: {}}",
		"templates/a.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  " + cmp.Or(c.data, "a: b") + "\n",
		"templates/_h.tpl": c.helpers,
	}
	maps.Copy(files, c.files)
	root, err := tree.Open(files.Write(t), "chart")
	require.NoError(t, err)
	chart, err := Read(root, false, limit.NewUsage())
	require.NoError(t, err)
	values, err := yaml.YAMLToJSON([]byte("{" + c.values + "}"))
	require.NoError(t, err)
	return Request{Chart: chart, Release: plan.Release{Name: "pot", Namespace: "shop", KubeVersion: "1.34.0", KubeMinor: 34}, Values: []string{string(values)}}
}

// run templates the chart in this process, and returns everything that is said about it too.
func (c testChart) run(t *testing.T) (result Result, messages string) {
	t.Helper()
	result, err := c.request(t).run(newChartCache(), limit.NewUsage())
	problems := append(diag.From(err, diag.Position{}), result.Notes...)
	for _, each := range result.ValueProblems {
		each.Diagnostic.Field = each.Path.String()
		problems = append(problems, each.Diagnostic)
	}
	return result, problems.Text()
}

// reported returns the paths of the values that have a problem of the given kind.
func (c testChart) reported(t *testing.T, kind string) string {
	t.Helper()
	result, err := c.request(t).run(newChartCache(), limit.NewUsage())
	require.NoError(t, err)
	var paths []string
	for _, each := range result.ValueProblems {
		if strings.Contains(each.Diagnostic.Message, kind) {
			paths = append(paths, each.Path.String())
		}
	}
	return strings.Join(paths, " ")
}

func TestTheChildGivesWhatThisProcessGives(t *testing.T) {
	chart := testChart{data: "a: {{ randAlpha 5 }}", values: "typo: 1"}
	want, _ := chart.run(t)
	got, err := Template(t.Context(), chart.request(t), child.Call{Usage: limit.NewUsage()})
	require.NoError(t, err)
	assert.Equal(t, want, got)
	assert.Len(t, got.ValueProblems, 1)
}

func TestTheKeyHasAllThatTheResultDependsOn(t *testing.T) {
	base := testChart{}.request(t)
	literal, renamed := base, base
	literal.LiteralNames, renamed.Release.Name = []string{"A"}, "other"
	for _, other := range []Request{literal, renamed, testChart{data: "a: c"}.request(t), testChart{values: "a: b"}.request(t)} {
		assert.NotEqual(t, base.Key(), other.Key())
	}
	assert.Equal(t, base.Key(), testChart{}.request(t).Key())
}

func TestEveryRandomFunctionShowsAndRepeats(t *testing.T) {
	for _, call := range []string{
		"randAlpha 1 | lower", "randAlphaNum 1", "randNumeric 1", "randAscii 1", "randBytes 1", "randInt 0 2", `shuffle "ab"`, "uuidv4 | trunc 1", `htpasswd "a" "b"`, `bcrypt "a"`,
		`encryptAES "a" "b"`, `genPrivateKey "rsa"`, `(genSignedCert "a" nil nil 1 (genCA "b" 1)).Cert`, `(genCAWithKey "a" 1 (genPrivateKey "rsa")).Cert`,
		`$ca := genCA "a" 1 }}{{ (buildCustomCert ($ca.Cert | b64enc) ($ca.Key | b64enc)).Key`,
		`now | date "2006"`, `date "Mon" .Values.replicas`, "htmlDate nil", "ago 0", `toDate "2006" "2000" | durationRound`, `tpl "{{ now }}" .`,
	} {
		chart := testChart{data: `a: {{ include "h" . | quote }}`, helpers: `{{ define "h" }}{{ ` + call + " }}{{ end }}"}
		first, messages := chart.run(t)
		assert.True(t, first.IsRandom, "%s: %s", call, messages)
		if again, _ := chart.run(t); !strings.HasPrefix(call, "encrypt") {
			assert.Equal(t, first, again, call)
		}
	}
}

func TestWhatNeedsAReleaseIsTraced(t *testing.T) {
	result, messages := testChart{data: `a: '{{ lookup "" "" "" "" }}{{ $.Release.IsUpgrade }}{{ if false }}{{ .Release.Revision }}{{ end }}'`}.run(t)
	assert.Equal(t, []string{"chart/templates/a.yaml"}, result.Lookups)
	assert.Contains(t, messages, "reads .Release.IsUpgrade")
	assert.NotContains(t, messages, "reads .Release.Revision")
}

func TestHooksAreListedAndSorted(t *testing.T) {
	var documents []string
	for _, events := range []string{"crd-install", "test", "Pre-Install, pre-delete", "test-failure", "post-rollback"} {
		documents = append(documents, "kind: Pod\nmetadata: {name: a, annotations: {helm.sh/hook: '"+events+"'}}\n")
	}
	result, _ := testChart{files: fixture.Files{"templates/b.yaml": fixture.Stream(documents...)}}.run(t)
	var unknown []string
	for _, hook := range result.Hooks {
		unknown = append(unknown, hook.Unknown)
	}
	assert.Equal(t, []string{"", "crd-install", "test-failure"}, unknown)
	require.Len(t, result.Documents, 3)
	assert.Contains(t, result.Documents[1].Data, "Pre-Install")
	assert.Contains(t, result.Documents[2].Data, "crd-install")
}

func TestCapabilitiesHaveStatedAPIsAndOwnCRDs(t *testing.T) {
	request := testChart{
		data:  `a: '{{ range list "a.test/v1/Lamp" "b.test/v1/Any" "c.test/v1" }}{{ $.Capabilities.APIVersions.Has . }} {{ end }}'`,
		files: fixture.Files{"crds/a.yaml": fixture.LampCRD("a.test", "name")},
	}.request(t)
	request.Release.APIs = []string{"b.test/v1"}
	result, err := request.run(newChartCache(), limit.NewUsage())
	require.NoError(t, err)
	assert.Contains(t, result.Documents[0].Data, "true true false")
}

func TestAnArchiveIsTheSameChartAsItsDirectory(t *testing.T) {
	files := fixture.Chart("1.0.0")
	files["lantern.tgz"] = string(files.Archive(t))
	root, err := tree.Open(files.Write(t), ".")
	require.NoError(t, err)
	directory, err := Read(root.Child("lantern"), false, limit.NewUsage())
	require.NoError(t, err)
	archive, err := Read(root.Child("lantern.tgz"), false, limit.NewUsage())
	require.NoError(t, err)
	assert.Equal(t, directory.Digest, archive.Digest)
	_, err = Read(root, false, limit.NewUsage())
	assert.ErrorContains(t, err, "there are: lantern")
}

func TestAReleaseDoesNotChangeItsChartForTheNext(t *testing.T) {
	const changes = `{{ toJson .Values | quote }}{{ $_ := set .Values.image "tag" "changed" }}{{ $_ := set (first .Values.list) "a" "changed" }}`
	const defaults = "{image: {tag: a}, list: [{a: b}]}"
	request := testChart{data: "a: " + changes, files: fixture.Files{
		"values.yaml":                 defaults,
		"Chart.yaml":                  "{apiVersion: v2, name: kiln, version: 1.0.0, dependencies: [{name: sub, version: 1.0.0, import-values: [{child: image, parent: imported}]}]}",
		"charts/sub/Chart.yaml":       "{apiVersion: v2, name: sub, version: 1.0.0}",
		"charts/sub/values.yaml":      defaults,
		"charts/sub/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: sub}, data: {a: " + changes + "}}",
	}}.request(t)
	charts := newChartCache()
	first, err := request.run(charts, limit.NewUsage())
	require.NoError(t, err)
	second, err := request.run(charts, limit.NewUsage())
	require.NoError(t, err)
	assert.Equal(t, first.Documents, second.Documents)
}
