package render_test

import (
	"testing"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestNotes(t *testing.T) {
	noted := func(input, spec, want string, texts ...string) rule {
		return rule{input: input, spec: "strict: true, " + spec, want: want, says: append(texts, "note:")}
	}
	secret := func(fields string) string { return object("v1", "Secret", fields+"\nstringData: {a: hunter2}") }
	check(t, map[string]rule{
		"an exclusion near a name": noted(pot(""), "patches: [{target: {exclude: [{name: klin}]}, patch: 'spec: {a: 1}'}]", pot("a: 1"), "name: kiln?"),
		"of pod security":          noted(app(""), "podSecurity: {level: baseline, exclude: [{kind: pod}]}", app(""), "kind: Pod?"),
		"of a container":           noted(app(""), "containerPatches: [{containers: {excludeNames: ['ap.*']}, patch: 'tty: true'}]", app("tty: true"), `"ap*"`),
		"an unused rule":           noted(pot(""), "listRules: [{path: spec.a}]", pot(""), "listRules[0]", "spec.a"),
		"a variable":               noted(app("env: [{name: HTTP_PROXY}]"), patchApp("env: [{name: HTTP_PORXY}]"), app("env: [{name: HTTP_PORXY}, {name: HTTP_PROXY}]"), "HTTP_PROXY"),
		"a flag":                   noted(app("args: [--leader-elect]"), patchApp("args: [{$patch: flags}, --leader-elcet]"), app("args: [--leader-elect, --leader-elcet]"), "beside"),
		"a gate": noted(app("args: [--feature-gates=Machines=true]"), patchApp("args: [{$patch: flags}, --feature-gates=Machnes=false]"),
			app("args: ['--feature-gates=Machines=true,Machnes=false']"), `"Machines"`),
		"a null for Helm": noted(pot("values: {}"), patchSpec("values: {a: null, b: 1}"), pot("values: {b: 1}"), "$patch: replace"),
		"a skipped run":   noted(pot("a: [b]"), patchSpec("a: [{$patch: append}, b], c: 1"), pot("a: [b], c: 1"), "$always"),
		"a missed order":  noted(pot("a: [b, c]"), patchSpec("$setElementOrder/a: [c, b, d]"), pot("a: [c, b]"), "has no d"),
		"a missed value":  noted(pot("a: [b, c]"), patchSpec("$deleteFromPrimitiveList/a: [c, d]"), pot("a: [b]"), "has no d"),
		"text replaced":   noted(pot(`a: "b: 1\nc: 2"`), patchSpec("a: {b: 2}"), pot("a: {b: 2}"), "$patch: edit"),
		"overridden data": noted(secret(""), patch("data: {a: YQ==}"), secret("data: {a: YQ==}"), "data.a", "stringData"),

		"a patch may fail on them":   {input: pot("timeout: 1"), spec: patchSpec("timeuot: 2", "options: {notes: Fail}"), says: says("error:")},
		"or hide them":               {input: pot("timeout: 1"), spec: "notes: Fail, " + patchSpec("timeuot: 2", "options: {notes: Ignore}"), want: pot("timeout: 1, timeuot: 2")},
		"an optional patch has none": {input: pot("timeout: 1"), spec: patchSpec("timeuot: 2", "optional: true"), want: pot("timeout: 1, timeuot: 2")},
		"a rename is meant":          {input: pot("timeout: 1"), spec: patchSpec("timeuot: 2, timeout: null"), want: pot("timeuot: 2")},
		"a schema declares it": {
			input: fixture.Stream(potCRD("host: {}, hosts: {}"), pot("host: a")), spec: patchSpec("hosts: b"), want: fixture.Stream(potCRD("host: {}, hosts: {}"), pot("host: a, hosts: b")),
		},
		"a made-up identity": {input: pot(""), spec: patch("{apiVersion: v1, kind: Any, metadata: {name: any}, spec: {a: 1}}"), want: pot("a: 1")},
		"a library's unused settings": {
			input: app(""), spec: "patchesFrom: [{path: lib.yaml}]", want: app(""),
			files: fixture.Files{"lib.yaml": fixture.PatchSet("lib", "  {imageMirrors: [{from: a.test, to: b.test}], listRules: [{path: a}]}")},
		},
	})
}
