package workspace_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestALibraryIsToldByItsUse(t *testing.T) {
	r := newRepository(t, parameterised, fixture.Files{
		"lib/patchset.yaml": fixture.PatchSet("lib", "  parameters: [{name: NUM}]\n"+replicas("${NUM}")),
		"app/patchset.yaml": fixture.PatchSet("app", "  path: ../web/upstream.yaml\n  patchesFrom: [{path: ../lib, with: {NUM: 4}}]\n"),
	})
	assertLines(t, r.check(""), "ok    app/patchset.yaml (app): 2 objects", "FAIL  web/patchset.yaml (web): 2 errors")
	assertLines(t, r.check("", "lib"), "ok    app/patchset.yaml (app): 2 objects")
	r.set = map[string]string{"COUNT": "3", "ARGOCD_APP_NAMESPACE": "web"}
	assertLines(t, r.check(""), "ok    app/patchset.yaml (app): 2 objects", "ok    web/patchset.yaml (web): 2 objects")
}

func TestAnUnusedLibraryIsCompiled(t *testing.T) {
	facts := newRepository(t, fixture.Files{
		"bad.yaml":  fixture.PatchSet("bad", "  patches: [{target: {name: '('}, patch: 'spec: {a: b}'}]\n"),
		"good.yaml": fixture.PatchSet("good", "  parameters: [{name: NUM}, {name: MAYBE}]\n"+replicas("${NUM}")+"    optional: ${MAYBE}\n"),
		"typo.yaml": fixture.PatchSet("typo", "  patches: [{targt: {name: a}, patch: 'spec: {a: b}'}]\n"),
	}).check("")
	assertLines(t, facts, "FAIL  bad.yaml (bad): 1 error", "skip  good.yaml (good): a library that nothing here uses", "FAIL  typo.yaml (typo): 1 error")
}

func TestAnOptionalPatchMustReachSomethingSomewhere(t *testing.T) {
	const optional = "  - {optional: true, patch: 'metadata: {labels: {a: b}}', target: "
	user := fixture.PatchSet("user", "  path: in.yaml\n  patchesFrom: [{path: ../lib.yaml}]\n")
	r := newRepository(t, fixture.Files{
		"lib.yaml":        fixture.PatchSet("lib", "  patches:\n"+optional+"{kind: ConfigMap}}\n"+optional+"{kind: ConfigMop}}\n"),
		"a/patchset.yaml": user, "a/in.yaml": fixture.Deployment("a"), "b/patchset.yaml": user, "b/in.yaml": fixture.ConfigMap("b", "1"),
	})
	facts := r.check("")
	assertLines(t, facts, "ok    a/patchset.yaml (user): 1 object", "ok    b/patchset.yaml (user): 1 object", "look  lib.yaml: 1 warning")
	assert.Contains(t, text(facts), "warning: lib.yaml:7:")
	assertLines(t, r.check("", "a"), "ok    a/patchset.yaml (user): 1 object")
}
