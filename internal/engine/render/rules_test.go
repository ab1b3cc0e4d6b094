package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestTargets(t *testing.T) {
	configMapIn := func(namespace, rest string) string {
		return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: kiln, namespace: " + namespace + ", " + rest + "}\n"
	}
	const mark = "data: {a: b}\n"
	marking := func(target string) string { return fmt.Sprintf("patches: [{target: {%s}, patch: %q}]", target, mark) }
	east, west := configMapIn("east", "annotations: {team: x}"), configMapIn("west", "labels: {tier: gold}")
	both := fixture.Stream(east, west)
	check(t, map[string]rule{
		"core is the core group": {input: fixture.Stream(east, pot("")), spec: marking("group: core"), want: fixture.Stream(east+mark, pot(""))},
		"by annotation":          {input: both, spec: marking("annotationSelector: team=x"), want: fixture.Stream(east+mark, west)},
		"exceptions to exclusions": {
			input: both, spec: marking("exclude: [{version: v1, exclude: [{namespace: w.*}]}]"), want: fixture.Stream(east, west+mark),
		},
		"a miss says what differs":    {input: both, spec: marking("namespace: west, labelSelector: tier=tin"), says: says("near: ConfigMap/kiln in west (its labels are tier=gold)")},
		"a bad expression is located": {input: both, spec: marking("name: '*'"), says: says("patchset.yaml:5", "write .*")},
		"a namespace tells twins apart": {
			input: both, spec: fmt.Sprintf("patches: [{patch: %q}]", configMapIn("west", "")+mark), want: fixture.Stream(east, west+mark),
		},
		"without one they are an error": {input: both, spec: fmt.Sprintf("patches: [{patch: %q}]", object("v1", "ConfigMap", mark)), says: says("several objects fit")},
		"name and kind change on request": {
			input: pot(""), spec: patch("{apiVersion: v9, kind: Pan, metadata: {name: hob, namespace: n1}}", "options: {allowNameChange: true, allowKindChange: true}"),
			want: "{apiVersion: example.test/v1, kind: Pan, metadata: {name: hob}, spec: {}}", says: says("apiVersion v9 is ignored", "namespace n1 is ignored"),
		},
		"a later patch sees the new name and labels": {
			input: fixture.Stream(pot(""), fixture.ConfigMap("other", "1")),
			spec: "patches: [{target: {name: kiln}, options: {allowNameChange: true}, patch: 'metadata: {name: hob, labels: {a: b}}'}," +
				"{target: {name: hob, labelSelector: a=b}, patch: 'spec: {c: 1}'}]",
			want: fixture.Stream("{apiVersion: example.test/v1, kind: Pot, metadata: {name: hob, labels: {a: b}}, spec: {c: 1}}\n", fixture.ConfigMap("other", "1")),
		},
		"optional may change nothing": {input: pot("a: 1"), spec: patchSpec("a: 1", "optional: true"), want: pot("a: 1")},
		"strict in the spec":          {input: pot("a: 1"), spec: "strict: true, " + patchSpec("a: 1"), says: says("error:", "no effect")},
		"twins in the output":         {input: fixture.Stream(pot(""), pot("")), says: says("input.yaml:6: Pot/kiln: duplicate", "from input.yaml:1")},
		"generated names may repeat": {
			input: strings.Repeat("---\n{apiVersion: v1, kind: Pod, metadata: {generateName: a-}}\n", 2),
			want:  strings.Repeat("---\n{apiVersion: v1, kind: Pod, metadata: {generateName: a-}}\n", 2),
		},
		"a mistyped setting gets a suggestion": {input: pot(""), spec: "patches: [{targt: {}, patch: {a: 1}}]", says: says(`did you mean "target"?`, "patch: |")},
		"faults of every stage come in one run": {
			input: fixture.Stream("a: [\n", app("")), says: says("input.yaml:1: bad YAML", "listLoss", "patches[0]", "patches[1]", `unknown field "ttty"`),
			spec: "listLoss: Maybe, patches: [{patch: '['}, {target: {kind: Job}, patch: 'a: b'}], containerPatches: [{patch: 'ttty: true'}]",
		},
	})
}

func TestContainers(t *testing.T) {
	const tty = "containerPatches: [{patch: 'tty: true'}]"
	reaches := func(spec string) rule {
		return rule{input: pot(strings.ReplaceAll(spec, ", HIT", "")), spec: tty, want: pot(strings.ReplaceAll(spec, "HIT", "tty: true"))}
	}
	check(t, map[string]rule{
		"without a schema": reaches("ephemeralContainers: [{name: a, HIT}], steps: [{image: i, HIT}, {name: b, HIT}], sidecars: [{name: c}], " +
			"extraContainers: [{image: i, HIT}], x: [{script: {image: i, HIT}}, {container: {image: {repository: r}}}], " +
			"patches: [{containers: [{name: d}]}], deep: {pattern: {spec: {containers: [{name: e}]}}}"),
		"a schema decides where there is one": {
			input: pot("main: {name: a}, containers: [{name: b}], free: {containers: [{name: c}]}"), spec: "schemas: [{path: crd.yaml}], " + tty,
			files: fixture.Files{"crd.yaml": potCRD("main: " + containerSchema + ", containers: {type: array, items: {type: object, properties: {name: {}}}}, " +
				"free: {type: object, x-kubernetes-preserve-unknown-fields: true}")},
			want: pot("main: {name: a, tty: true}, containers: [{name: b}], free: {containers: [{name: c, tty: true}]}"),
		},
		"never in a CRD": {input: potCRD("a: {default: {containers: [{name: a, image: i}]}}"), spec: tty, says: says("there is no container")},
		"a nameless one matches * only": {
			input: pot("containers: [{image: i}]"), spec: "containerPatches: [{containers: {names: ['*?', '**']}, patch: 'tty: true'}]", says: says("no container"),
		},
		"a nameless item matches the only nameless container": {
			input: pot("containers: [{image: i}]"), spec: patchSpec("containers: [{tty: true}]"), want: pot("containers: [{image: i, tty: true}]"),
		},
		"a wildcard must find one": {input: app(""), spec: patchSpec("containers: [{name: 'x*', image: j}]"), says: says(`no container "x*"`, "app")},
		"a wildcard deletes": {
			input: pod("containers: [{name: a1}, {name: b}, {name: a2}]"), spec: patchSpec("containers: [{name: 'a?', $patch: delete}]"), want: pod("containers: [{name: b}]"),
		},
		"a custom resource gets one without an image": {
			input: pot(""), spec: patchSpec("containers: [{name: a, tty: true}]"), want: pot("containers: [{name: a, tty: true}]"), says: says("without an image"),
		},
		"but not from a pod patch": {
			input: pot("template: {spec: {containers: [{name: a}]}}"), spec: "podPatches: [{patch: 'spec: {containers: [{name: b, tty: true}]}'}]", says: says(`no container "b"`),
		},
		"a container patch may not set name": {input: app(""), spec: "containerPatches: [{patch: 'name: b'}]", says: says("may not set name")},
		"a replaced container keeps its name": {
			input: app("tty: true"), spec: "containerPatches: [{patch: '{$patch: replace, image: j}'}]", want: pod("containers: [{name: app, image: j}]"),
		},
		"a pod patch must reach one":         {input: pot("containers: [{name: a}]"), spec: "podPatches: [{patch: 'spec: {priority: 1}'}]", says: says("no pod template")},
		"a pod patch starts in the template": {input: app(""), spec: "podPatches: [{patch: 'spec: {template: {}}'}]", says: says("leave out spec.template")},
		"patches, then pod patches, then container patches": {
			input: app(""), want: pod("containers: [{name: app, image: i, tty: true}, {name: side, image: i, tty: true}], priority: 2"),
			spec: tty + ", podPatches: [{patch: 'spec: {priority: 2, containers: [{name: side, image: i}]}'}], " + patchSpec("priority: 1"),
		},
	})
}

func TestLibraries(t *testing.T) {
	library := func(spec string) string { return fixture.PatchSet("lib", "  {"+spec+"}\n") }
	const from, restricted = "patchesFrom: [{path: lib}]", "patchesFrom: [{path: lib, restrictTo: {kind: Pod}}]"
	check(t, map[string]rule{
		"settings count for the whole render, and the later wins": {
			input: app(""), spec: from + ", imageMirrors: [{from: docker.io, to: own.test}]", want: pod("containers: [{name: app, image: own.test/library/i}]"),
			files: fixture.Files{
				"lib/1.yaml": library("podSecurity: {level: restricted, fix: true}, imageMirrors: [{from: docker.io, to: lib.test}]"),
				"lib/2.yaml": library("podSecurity: {level: baseline}"),
			},
		},
		"its schemas serve inline patches, and are no patches themselves": {
			input: fixture.Lamp("a.test", "[{name: a}]"), want: fixture.Lamp("a.test", "[{name: b}, {name: a}]"),
			spec:  from + ", patches: [{target: {kind: Lamp}, patch: 'spec: {wicks: [{name: b}]}'}]",
			files: fixture.Files{"lib/lib.yaml": library("schemas: [{path: crds}]"), "lib/crds/lamp.yaml": fixture.LampCRD("a.test", "name")},
		},
		"it has no source or variables": {
			input: app(""), spec: from, files: fixture.Files{"lib/a.yaml": library("path: x, variables: {}")}, says: says("may not set path", "may not set variables"),
		},
		"restricted, it has only patches": {
			input: app(""), spec: restricted, files: fixture.Files{"lib/a.yaml": library("imageMirrors: [{from: a, to: b}]")}, says: says("under restrictTo may not set imageMirrors"),
		},
		"restricted, it cannot rename": {
			input: app(""), spec: restricted, files: fixture.Files{"lib/a.yaml": library(patch("[{op: add, path: /metadata/namespace, value: kube-system}]"))},
			says: says("may not change an object's group, kind, name or namespace"),
		},
		"restricted, its wildcards see less": {
			input: fixture.Stream(app(""), pot("containers: [{name: a}]")), spec: restricted, want: fixture.Stream(app("tty: true"), pot("containers: [{name: a}]")),
			files: fixture.Files{"lib/a.yaml": library("containerPatches: [{patch: 'tty: true'}]")},
		},
		"a JSON file is a patch too": {
			input: pot(""), spec: from, want: pot("a: b/c"),
			files: fixture.Files{"lib/a.json": `{"apiVersion": "example.test/v1", "kind": "Pot", "metadata": {"name": "kiln"}, "spec": {"a": "b\/c"}}`},
		},
	})
}

func TestVariables(t *testing.T) {
	crd := potCRD("a: {description: '${NAME}'}")
	check(t, map[string]rule{
		"never in a CRD": {input: crd, spec: "variables: {}", want: crd},
		"before targets are looked at": {
			input: "apiVersion: example.test/v1\nkind: Pot\nmetadata:\n  name: ${NAME}\n", spec: "variables: {values: {NAME: kiln}}, " + patchSpec("a: 1"), want: pot("a: 1"),
		},
		"in what is YAML only afterwards": {input: pot("a: ${A}"), spec: "variables: {values: {A: '2'}}", want: pot("a: 2")},
		"in each item of a list": {
			input: "kind: List\napiVersion: v1\nitems:\n- {apiVersion: example.test/v1, kind: Pot, metadata: {name: kiln}, spec: {a: '${A}'}}\n",
			spec:  "variables: {values: {A: '2'}}", want: pot("a: '2'"),
		},
		"a value that breaks the YAML": {input: object("v1", "Secret", "a: ${A}"), spec: "variables: {values: {A: 'b: c: d'}}", says: says("input.yaml:4", "after substituting")},
		"a target must match":          {input: pot(""), spec: "variables: {target: {kind: Pan}}", says: says("matches no object")},
	})
}

func TestChecks(t *testing.T) {
	const fix = "podSecurity: {level: restricted, fix: true}"
	const hardened = "allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}"
	required := fixture.Files{"crd.yaml": potCRD("a: {type: object, required: [b, c], properties: {b: {type: integer}, c: {default: 1}, d: {}}}")}
	sops := func(rest string) string {
		return object("v1", "Secret", "stringData: {token: 'ENC[a]'}\nsops: {mac: 'ENC[b]', "+rest+"}")
	}
	check(t, map[string]rule{
		"a required field":                  {input: pot(""), files: required, spec: "schemas: [{path: crd.yaml}], " + patchSpec("a: {d: 1}"), says: says(`required field "b"`)},
		"ciphertext fits":                   {input: pot(""), files: required, spec: "schemas: [{path: crd.yaml}], " + patchSpec("a: {b: 'ENC[x]'}"), want: pot("a: {b: 'ENC[x]'}")},
		"validation is off":                 {input: app(""), spec: "validation: Ignore, " + patchApp("tty: 5"), want: app("tty: 5")},
		"labels are strings":                {input: pot(""), spec: patch("metadata: {labels: {a: yes}}"), says: says("metadata.labels.a", "put quotes around it")},
		"upstream's fault excuses no other": {input: app("env: [{name: A, x: 1}]"), spec: patchApp("env: [{name: B, x: 1}]"), says: says("env[name=B].x")},
		"a fault names its patch and line": {
			input: app(""), says: says(`b.yaml:3: patch "second": Pod/kiln: spec.containers[name=app].resources.limit: unknown field`, `did you mean "limits"?`),
			spec:  "containerPatches: [{patch: 'tty: true'}, {name: second, path: b.yaml}, {patch: 'stdin: true'}]",
			files: fixture.Files{"b.yaml": "workingDir: /\nresources:\n  limit:\n    cpu: 1\n"},
		},
		"a fault that a later patch fixes is none": {input: app(""), spec: "containerPatches: [{patch: 'tty: 5'}, {patch: 'tty: true'}]", want: app("tty: true")},
		"baseline": {input: pod("hostPID: true"), spec: "podSecurity: {level: baseline}", says: says("hostPID")},
		"a version of the level": {
			input: app("securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false}"), spec: "podSecurity: {level: restricted, version: v1.18}",
			want: app("securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false}"),
		},
		"a volume without a source is an emptyDir": {
			input: pod("volumes: [{name: a}, {name: b, emptyDir: null}]"), spec: "podSecurity: {level: restricted}", want: pod("volumes: [{name: a}, {name: b, emptyDir: null}]"),
		},
		"excluded objects are not fixed": {input: app(""), spec: "podSecurity: {level: restricted, fix: true, exclude: [{kind: Pod}]}", want: app("")},
		"fix keeps what the pod states":  {input: pod("securityContext: {runAsNonRoot: false}, containers: [{name: app}]"), spec: fix, says: says("runAsNonRoot")},
		"a placeholder that no check reads": {
			input: app("resources: {limits: {memory: '${MEMORY}'}}, ports: [{containerPort: '${PORT}'}]"), spec: "podSecurity: {level: baseline}",
			want: app("resources: {limits: {memory: '${MEMORY}'}}, ports: [{containerPort: '${PORT}'}]"),
		},
		"fix leaves a placeholder": {
			input: app("securityContext: {runAsUser: '${UID}'}"), spec: fix, says: says("runAsUser: a placeholder counts as unstated"),
			want: app("securityContext: {runAsUser: '${UID}', runAsNonRoot: true, " + hardened + "}"),
		},
		"fix writes no Linux settings for Windows": {
			input: pod("os: {name: windows}, containers: [{name: a}]"), spec: fix, want: pod("os: {name: windows}, containers: [{name: a, securityContext: {runAsNonRoot: true}}]"),
		},
		"containers outside a template": {input: pot("steps: [{image: i}]"), spec: fix, want: pot("steps: [{image: i}]"), says: says("Pot/kiln", "cannot be checked")},
		"sops: removing ciphertext":     {input: sops("encrypted_regex: ^stringData$"), spec: patch("stringData: null"), says: says("sops")},
		"sops: a new encrypted key":     {input: sops("encrypted_regex: ^(data|stringData)$"), spec: patch("data: {a: Yg==}"), says: says("data.a", "sops")},
		"sops: moving ciphertext":       {input: sops(""), spec: patch("[{op: move, from: /stringData/token, path: /type}]"), says: says("sops")},
		"sops: without a stated rule":   {input: sops(""), spec: patch("stringData: {a: b}"), says: says("sops")},
		"sops: its own metadata":        {input: sops(""), spec: patch("sops: {version: '1'}"), says: says("sops")},
	})
}
