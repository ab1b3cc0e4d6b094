package render_test

import (
	"testing"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestMaps(t *testing.T) {
	deployment := func(strategy string) string {
		return object("apps/v1", "Deployment", "spec: {strategy: {"+strategy+"}}")
	}
	check(t, map[string]rule{
		"other keys with $ are data": {input: pot(""), spec: patchSpec("$ref: a, $schema: b"), want: pot("$ref: a, $schema: b")},
		"replace and delete on maps": {
			input: pot("a: {x: 1}, b: {x: 1}, c: {x: 1}"), spec: patchSpec("a: {$patch: replace, z: 2}, b: {$patch: delete}, c: {$patch: merge, z: 2}"),
			want: pot("a: {z: 2}, c: {x: 1, z: 2}"),
		},
		"a replaced object keeps its identity": {input: pot("a: 1"), spec: patch("{$patch: replace, spec: {b: 2}}"), want: pot("b: 2")},
		"so does one that retains keys":        {input: pot("a: 1"), spec: patch("$retainKeys: []"), want: object("example.test/v1", "Pot", "")},
		"an object cannot lose its name":       {input: pot(""), spec: patch("metadata: null"), says: says("no metadata.name")},
		"a retained key must be listed":        {input: pot("a: 1"), spec: patchSpec("$retainKeys: [a], b: 1"), says: says(`sets "b"`)},
		"nothing goes in, nothing is created": {
			says: says("note:"), input: pot("a: 1"), spec: patchSpec("a: 2, b: {c: null}, d: [], e: [{$patch: append}]"), want: pot("a: 2"),
		},
		"an empty map is something": {input: pot(""), spec: patchSpec("selector: {}"), want: pot("selector: {}")},
		"null counts as missing":    {input: pot("a: null"), spec: patchSpec("a: {b: 1}"), want: pot("a: {b: 1}")},
		"a probe has one handler": {
			input: app("livenessProbe: {exec: {command: [x]}, periodSeconds: 1}, lifecycle: {preStop: {exec: {command: [x]}}}"),
			spec:  patchApp("livenessProbe: {grpc: {port: 1}}, lifecycle: {preStop: {sleep: {seconds: 1}}}"),
			want:  app("livenessProbe: {grpc: {port: 1}, periodSeconds: 1}, lifecycle: {preStop: {sleep: {seconds: 1}}}"),
		},
		"Recreate removes rollingUpdate": {
			input: deployment("rollingUpdate: {maxSurge: 1}"), spec: patchSpec("strategy: {type: Recreate}"), want: deployment("type: Recreate"),
		},
		"a changed scalar keeps its comment": {
			input: object("v1", "ConfigMap", "data:\n  a: b # why"), spec: patch(`data: {a: "on"}`),
			want: object("v1", "ConfigMap", `data: {a: "on"}`), text: `a: "on" # why`,
		},
		"quoting a placeholder is a change": {
			input: object("v1", "ConfigMap", "data:\n  a: ${A}"), spec: patch(`data: {a: "${A}"}`),
			want: object("v1", "ConfigMap", `data: {a: "${A}"}`), text: `a: "${A}"`,
		},
	})
}

func TestIfAbsent(t *testing.T) {
	full := app("tty: true, args: [a], env: [{name: A, valueFrom: {fieldRef: {fieldPath: p}}}], resources: {limits: {cpu: 1}}")
	check(t, map[string]rule{
		"changes and removes nothing, without a warning": {input: full, want: full, spec: patchApp(
			"tty: null, args: [{$patch: append}, b], env: [{name: A, value: x}, {name: A, $patch: delete}], resources: {$patch: replace}", ifAbsent)},
		"deletes no object": {input: full, want: full, spec: patch("$patch: delete", ifAbsent)},
		"adds items":        {input: app("env: [{name: A}]"), spec: patchApp("env: [{name: A, value: a}, {name: B}]", ifAbsent), want: app("env: [{name: A, value: a}, {name: B}]")},
		"adds flags and gates": {
			input: app("args: [--v=1, --feature-gates=A=true]"), spec: patchApp("args: [{$patch: flags}, --v=2, --w, '--feature-gates=A=false,B=true']", ifAbsent),
			want: app("args: [--v=1, '--feature-gates=A=true,B=true', --w]"),
		},
	})
}

func TestLists(t *testing.T) {
	coats := pot("coats: [{name: a, depth: 1}, {name: b, depth: 1}]")
	check(t, map[string]rule{
		"the last rule wins, and a directive over it takes its keys": {
			input: coats, spec: "listRules: [{path: spec.coats, strategy: replace}, {path: spec.coats, keys: [name]}], " + patchSpec("coats: [{$patch: append}, {name: c}, {name: a, depth: 2}]"),
			want: pot("coats: [{name: a, depth: 2}, {name: b, depth: 1}, {name: c}]"),
		},
		"a rule holds only for its target": {
			input: coats, spec: "listRules: [{target: {kind: Pan}, path: spec.coats, keys: [name]}], " + patchSpec("coats: [{name: c}]"),
			says: says("loses 2 of its 2 items", "{$patch: append}", `path: "spec.coats", strategy: append`),
		},
		"a comment in the patch": {
			input: coats, want: pot("coats: [{name: a, depth: 1}, {name: b, depth: 2}]"),
			spec: patch("spec:\n  # {\"x-kubernetes-list-type\":\"map\",\"x-kubernetes-list-map-keys\":[\"name\"]}\n  coats: [{name: b, depth: 2}]"),
		},
		"prepend keeps the patch's order": {
			input: app("env: [{name: A}]"), spec: patchApp("env: [{$patch: prepend}, {name: X}, {name: A}, {name: Z}]"), want: app("env: [{name: X}, {name: Z}, {name: A}]"),
		},
		"scalars merge by value":       {input: pot("t: [a, b]"), spec: patchSpec("t: [{$patch: merge}, a, c]"), want: pot("t: [a, c, b]")},
		"objects need keys to merge":   {input: coats, spec: patchSpec("coats: [{$patch: merge}, {name: c}]"), says: says("needs keys")},
		"a run is not added twice":     {input: pot("t: [a, b, c]"), spec: patchSpec("t: [{$patch: append}, b, c]"), want: pot("t: [a, b, c]"), says: says("no effect")},
		"[] empties and null removes":  {input: pot("a: [1], b: [1]"), spec: patchSpec("a: [], b: null"), want: pot("a: []")},
		"a scalar does not eat a list": {input: pot("a: [1]"), spec: patchSpec("a: 2"), says: says("a list of 1 item")},
		"a delete makes the rest append": {
			input: coats, spec: patchSpec("coats: [{name: c}, {$patch: delete, name: a}]"), want: pot("coats: [{name: b, depth: 1}, {name: c}]"),
		},
		"a delete must single out": {input: coats, spec: patchSpec("coats: [{$patch: delete, depth: 1}]"), says: says("several items")},
		"a delete may miss in some objects": {
			input: fixture.Stream(app("env: [{name: A}]"), pot("containers: [{name: app, env: [{name: B}]}]")), spec: patchApp("env: [{name: A, $patch: delete}]"),
			want: fixture.Stream(app("env: []"), pot("containers: [{name: app, env: [{name: B}]}]")),
		},
		"a partial key must find its item": {
			input: coats, spec: patchSpec("coats: [{$patch: merge, $keys: [name, depth]}, {name: c}]"), says: says(`without the key "depth"`),
		},
		"one list has one directive": {input: coats, spec: patchSpec("coats: [{$patch: append}, {$patch: replace}]"), says: says("two directives")},
		"metadata's lists merge in a custom resource": {
			input: "apiVersion: a.test/v1\nkind: A\nmetadata: {name: kiln, finalizers: [a]}\n", spec: patch("metadata: {finalizers: [b]}"),
			want: "apiVersion: a.test/v1\nkind: A\nmetadata: {name: kiln, finalizers: [b, a]}\n",
		},
		"a tie counts within the patch too": {
			input: pod("topologySpreadConstraints: [{topologyKey: k, whenUnsatisfiable: DoNotSchedule}]"),
			spec:  patchSpec("topologySpreadConstraints: [{topologyKey: k, whenUnsatisfiable: DoNotSchedule}, {topologyKey: k, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1}]"),
			want:  pod("topologySpreadConstraints: [{topologyKey: k, whenUnsatisfiable: DoNotSchedule}, {topologyKey: k, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1}]"),
		},
		"init containers can be reordered, quietly": {
			input: pod("initContainers: [{name: a, image: i}, {name: b, image: i}]"),
			spec:  patchSpec("$setElementOrder/initContainers: [{name: b}, {name: a}], initContainers: [{name: b}, {name: a}]"),
			want:  pod("initContainers: [{name: b, image: i}, {name: a, image: i}]"),
		},
		"new variables are ordered among themselves": {
			input: app("env: [{name: A}]"), spec: patchApp("env: [{name: C, value: $(B)$(C)}, {name: B, value: $(A)$$(C)}]"),
			want: app("env: [{name: A}, {name: B, value: $(A)$$(C)}, {name: C, value: $(B)$(C)}]"),
		},
		"a variable that fits nowhere": {
			input: app("env: [{name: A, value: $(NEW)}, {name: B}]"), spec: patchApp("env: [{name: NEW, value: $(B)}]"), says: says("new variable NEW cannot go"),
		},
		"schemas win over a CRD in the input": {
			input: fixture.Stream(fixture.LampCRD("a.test", "name"), fixture.Lamp("a.test", "[{name: a, color: red}]")),
			files: fixture.Files{"crd.yaml": fixture.LampCRD("a.test", "color")},
			spec:  "schemas: [{path: crd.yaml}], patches: [{target: {kind: Lamp}, patch: 'spec: {wicks: [{name: b, color: red}]}'}]",
			want:  fixture.Stream(fixture.LampCRD("a.test", "name"), fixture.Lamp("a.test", "[{name: b, color: red}]")),
		},
		"a patched CRD counts for later patches": {
			input: fixture.Stream(potCRD(""), pot("")), want: fixture.Stream(potCRD("extra: {type: string}"), pot("extra: x")),
			spec: "patches: [{target: {kind: Custom.*}, patch: '[{op: add, path: /spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/extra, value: {type: string}}]'}," +
				"{target: {kind: Pot}, patch: 'spec: {extra: x}'}]",
		},
		"a $ref to Kubernetes' own type": {
			input: pot("job: {containers: [{name: a, image: i}], volumes: [{name: a}]}"), spec: "schemas: [{path: s.json}], " + patchSpec("job: {volumes: [{name: b}]}"),
			files: fixture.Files{"s.json": `{"definitions": {"Pot": {"x-kubernetes-group-version-kind": [{"group": "example.test", "version": "v1", "kind": "Pot"}],
				"properties": {"spec": {"properties": {"job": {"$ref": "#/definitions/io.k8s.api.core.v1.PodSpec"}}}}}}}`},
			want: pot("job: {containers: [{name: a, image: i}], volumes: [{name: b}, {name: a}]}"),
		},
	})
}

func TestSpreadConstraints(t *testing.T) {
	const hard, soft = "{topologyKey: k, whenUnsatisfiable: DoNotSchedule, maxSkew: 1}", "{topologyKey: k, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1}"
	list := func(items string) string { return "topologySpreadConstraints: [" + items + "]" }
	gives := func(items, after string, texts ...string) rule {
		return rule{input: pod(list(hard)), spec: patchSpec(list(items)), want: pod(list(after)), says: texts}
	}
	check(t, map[string]rule{
		"a soft one joins a hard one": gives(soft, soft+", "+hard),
		"a delete spares the other":   gives("{$patch: delete, topologyKey: k, whenUnsatisfiable: ScheduleAnyway}", hard, "no effect"),
		"a part changes the only one": gives("{topologyKey: k, whenUnsatisfiable: ScheduleAnyway}", soft),
		"so does one with $keys":      gives("{$patch: merge, $keys: [topologyKey]}, "+soft, soft),
		"the key alone finds it":      gives("{topologyKey: k, maxSkew: 2}", "{topologyKey: k, whenUnsatisfiable: DoNotSchedule, maxSkew: 2}"),
	})
}

func TestFlags(t *testing.T) {
	flags := func(before, items, after string, texts ...string) rule {
		r := rule{input: app("args: [" + before + "]"), spec: patchApp("args: [{$patch: flags}, " + items + "]"), says: texts}
		if after != "" {
			r.want = app("args: [" + after + "]")
		}
		return r
	}
	check(t, map[string]rule{
		"several replace several":        flags("--a=1, --b, --a=2", "--a=3, --a=4", "--a=3, --a=4, --b"),
		"words: 1 leaves the word":       flags("--debug, serve", "{flag: --debug, value: false, words: 1}", "--debug=false, serve"),
		"words: 2 respells":              flags("--level=1, run", "{flag: --level, value: 2, words: 2}", "--level, '2', run"),
		"a delete takes words":           flags("--level, info, run", "{$patch: delete, flag: --level, words: 2}", "run"),
		"a delete is not guessed at":     flags("--level, info", "{$patch: delete, flag: --level}", "", "words"),
		"a delete that misses warns":     flags("--a", "--b, {$patch: delete, flag: --c}", "--a, --b", "no effect", "--c"),
		"nothing after -- is a flag":     flags("--, --a=1", "--a=2", "--a=2, --, --a=1"),
		"a plain word is no flag":        flags("--a", "serve", "", "not a flag"),
		"commas in a placeholder":        flags("'--feature-gates=A=${A:=x,y},B=true'", "--feature-gates=B=false", "'--feature-gates=A=${A:=x,y},B=false'"),
		"gates as two words":             flags("--feature-gates, A=true", "{flag: --feature-gates, value: B=true, words: 2}", "--feature-gates, 'A=true,B=true'"),
		"gates from several flags":       flags("--feature-gates=A=true, --v, --feature-gates=B=true", "--feature-gates=B=false", "'--feature-gates=A=true,B=false', --v"),
		"gates where there are none yet": flags("--v", "--feature-gates=A=true", "--v, --feature-gates=A=true"),
	})
}

func TestJSONPatches(t *testing.T) {
	check(t, map[string]rule{
		"needs a target": {input: pot(""), spec: "patches: [{patch: '[{op: remove, path: /spec}]'}]", says: says("needs a target")},
		"may change the identity": {
			input: pot(""), spec: patch("[{op: replace, path: /kind, value: Pan}, {op: add, path: /metadata/namespace, value: n1}]"),
			want: "{apiVersion: example.test/v1, kind: Pan, metadata: {name: kiln, namespace: n1}, spec: {}}",
		},
		"- needs a list":          {input: pot("a: {}"), spec: patch("[{op: add, path: /spec/a/-, value: 1}]"), says: says("- needs a list")},
		"a key picks one item":    {input: pot("a: [{k: 1}, {k: 1}]"), spec: patch("[{op: remove, path: '/spec/a/[k=1]'}]"), says: says("2 items have k=1")},
		"a key shows what exists": {input: app(""), spec: patch("[{op: remove, path: '/spec/containers/[name=ap]'}]"), says: says(`did you mean "app"`)},
		"createParents makes maps and lists": {
			input: pot(""), spec: patch("[{op: add, path: /spec/a/b/0/c, value: 1}]", "options: {createParents: true}"), want: pot("a: {b: [{c: 1}]}"),
		},
		"there and back has no effect": {
			input: pot(""), spec: patch("[{op: add, path: /spec/a, value: 1}, {op: remove, path: /spec/a}]"), want: pot(""), says: says("no effect"),
		},
		"every bad operation is named": {input: pot(""), spec: patch("[{op: put, path: /a}, {op: add, path: a, value: 1}]"), says: says("operation 1", "operation 2")},
	})
}
