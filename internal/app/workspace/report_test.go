package workspace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

// upgraded returns the review of a change to the input of a PatchSet.
func upgraded(t *testing.T, before, after string) *report.Check {
	r := newRepository(t, fixture.Files{"patchset.yaml": fixture.PatchSet("app", "  path: in.yaml\n"), "in.yaml": before})
	r.write(fixture.Files{"in.yaml": after})
	return r.check("main")
}

func numbered(count int, document func(i int) string) string {
	documents := make([]string, count)
	for i := range documents {
		documents[i] = document(i)
	}
	return fixture.Stream(documents...)
}

func TestWhatChangesAlikeEverywhereIsOneLine(t *testing.T) {
	release := func(version string) string {
		return numbered(30, func(i int) string {
			value := "same"
			if i == 7 {
				value = version
			}
			return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: c%d, labels: {version: %s}, annotations: {checksum/config: %q}}, data: {a: %s}}\n",
				i, version, fixture.Digest(fmt.Sprint(version, i)), value)
		})
	}
	shown := text(upgraded(t, release("v1"), release("v2")))
	assert.Contains(t, shown, "all that changes in 29:\n  checksums change in 30 objects\n  label version: v1 -> v2, in 30 objects\n")
	assert.Contains(t, shown, "-  a: v1\n+  a: v2\n")
	assert.Equal(t, 1, strings.Count(shown, "\n-"))
}

func TestWhatNeedsALookIsNotListedAsOnlyPartlyChecked(t *testing.T) {
	const patches = "  containerPatches: [{patch: 'args: [{$patch: flags}, --v=4, \"--zone=${ZONE}\"]'}]\n"
	r := newRepository(t, bootstrap("a"), fixture.Files{
		"clusters/a/apps.yaml": kustomization("apps", "./apps", "  postBuild: {substituteFrom: [{kind: Secret, name: elsewhere}]}\n"),
		"apps/a.yaml":          applied("a", patches),
	})
	assertLines(t, r.check("main"), "part  [clusters/a] apps/a.yaml (a): partly checked; unchanged")

	r.replace("upstream/lantern.yaml", "--v=0", "--v=1")
	assertLines(t, r.check("main"), "look  [clusters/a] apps/a.yaml (a): partly checked; unchanged")
}

func TestKeyedListsAreComparedByKey(t *testing.T) {
	withEnv := func(env string) string {
		return "{apiVersion: v1, kind: PodTemplate, metadata: {name: a}, template: {spec: {containers: [{name: main, image: a, env: [" + env + "]}]}}}\n"
	}
	shown := text(upgraded(t,
		withEnv("{name: A, value: a}, {name: B, value: b}, {name: C, value: c}, {name: D, value: d}"),
		withEnv("{name: D, value: d}, {name: C, value: changed}, {name: E, value: e}, {name: F, value: b}, {name: A, value: a}")))
	assert.Contains(t, shown, "! the order changes in template.spec.containers[name=main].env\n")
	assert.Contains(t, shown, " @@ template.spec.containers[name=main].env[name=B]\n")
	assert.Contains(t, shown, "-      - name: B\n-        value: b\n       - name: C\n-        value: c\n+        value: changed\n")
	assert.NotRegexp(t, `(?m)^[-+].*name: [AD]`, shown)
}

func TestALongLineShowsOnlyWhatDiffers(t *testing.T) {
	filler := strings.Repeat("panel,", 2000)
	for _, line := range []string{filler + "width=OLD," + filler + "height=OLD," + filler, strings.ReplaceAll(filler, ",", "") + "width=OLD", "width=OLD " + filler} {
		shown := text(upgraded(t, fixture.ConfigMap("a", line), fixture.ConfigMap("a", strings.ReplaceAll(line, "OLD", "NEWER"))))
		assert.Regexp(t, `(?m)^-  value: .*width=OLD.*\n\+  value: .*width=NEWER`, shown)
		assert.Equal(t, strings.Count(line, "OLD"), strings.Count(shown, "NEWER"))
		assert.Less(t, len(shown), 1000)
	}
}

func TestALongReportLeadsWithASummary(t *testing.T) {
	release := func(version string) string {
		return numbered(30, func(i int) string {
			return strings.ReplaceAll(fixture.Deployment(fmt.Sprint("d", i)), "manager:v1.4.0", fmt.Sprint("m", i, ":", version))
		})
	}
	facts := upgraded(t, fixture.Stream(release("v1"), "{apiVersion: v1, kind: Namespace, metadata: {name: data}}\n"), release("v2"))
	summary, _, _ := strings.Cut(text(facts), "\n\n")
	assert.Less(t, strings.Count(summary, "\n"), 24)
	for _, line := range []string{
		"DANGER: Namespace/data is removed", "objects: 0 added, 30 changed, 1 removed", "image: registry.example/lantern/m0:v1 -> v2", "image: and 26 others",
	} {
		assert.Contains(t, summary, line)
		assert.Contains(t, view.CheckMarkdown(facts), line)
	}
}

func TestWhatNeedsActionComesFirstAndWhole(t *testing.T) {
	const count = 120
	patches := "  path: ../in.yaml\n  patches:\n"
	for i := range count {
		patches += fmt.Sprintf("  - {name: p%d, target: {name: c%d}, patch: 'data: {value: mine}'}\n", i, i)
	}
	release := func(value string) string {
		return numbered(count, func(i int) string { return fixture.ConfigMap(fmt.Sprint("c", i), value) })
	}
	r := newRepository(t, fixture.Files{
		"a/patchset.yaml": fixture.PatchSet("a", patches), "in.yaml": release("old"),
		"z/patchset.yaml": fixture.PatchSet("z", "  path: in.yaml\n"),
		"z/in.yaml":       fixture.Stream(fixture.ConfigMap("z", "1"), "{apiVersion: v1, kind: Namespace, metadata: {name: data}}\n"),
	})
	r.write(fixture.Files{"in.yaml": release("new"), "z/in.yaml": fixture.ConfigMap("z", "1")})
	facts := r.check("main")
	assert.Regexp(t, `^::error [^\n]*DANGER: Namespace/data is removed`, view.Annotations(facts, func(file string) string { return file }))
	assert.Equal(t, count, strings.Count(view.CheckMarkdown(facts), "overwritten with: mine"))
}
