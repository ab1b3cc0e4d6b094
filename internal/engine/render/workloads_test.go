package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func database(spec string) string {
	return object("postgresql.cnpg.io/v1", "Cluster", "spec: {"+spec+"}")
}
func kafka(spec string) string { return object("kafka.strimzi.io/v1", "Kafka", "spec: {"+spec+"}") }
func prometheus(spec string) string {
	return object("monitoring.coreos.com/v1", "Prometheus", "spec: {"+spec+"}")
}

func templatePatch(body string, settings ...string) string {
	return fmt.Sprintf("podPatches: [{patch: %q, %s}]", body, strings.Join(settings, ", "))
}

func TestOperatorPods(t *testing.T) {
	const env, mainOnly = "env: [{name: A, value: a}]", "containers: {names: [prometheus]}"
	const reloaders = "{name: config-reloader, " + env + "}], initContainers: [{name: init-config-reloader, " + env + "}]"
	pool := func(spec string) string { return object("kafka.strimzi.io/v1", "KafkaNodePool", "spec: {"+spec+"}") }
	collector := func(spec string) string {
		return object("opentelemetry.io/v1beta1", "OpenTelemetryCollector", "spec: {"+spec+"}")
	}
	check(t, map[string]rule{
		"every container, once": {input: prometheus("containers: [{name: side, image: i}, {name: prometheus, env: [{name: B}]}]"), spec: containerPatch(env),
			want: prometheus("containers: [{name: side, image: i, " + env + "}, {name: prometheus, env: [{name: B}, {name: A, value: a}]}, " + reloaders)},
		"a wildcard": {input: prometheus(""), spec: templatePatch("spec: {containers: [{name: '*', " + env + "}], initContainers: [{name: '*', " + env + "}]}"),
			want: prometheus("containers: [{name: prometheus, " + env + "}, " + reloaders)},
		"the main container is first": {input: prometheus(""), spec: containerPatch("resources: {limits: {cpu: 1}}", "containers: {index: 0, fields: [containers]}"),
			want: prometheus("resources: {limits: {cpu: 1}}")},
		"a container that is switched on": {input: prometheus("thanos: {}"), spec: containerPatch(env, "containers: {names: [thanos-*]}"),
			want: prometheus("thanos: {}, containers: [{name: thanos-sidecar, " + env + "}]")},
		"a field that overrides the operator's": {input: prometheus("image: a, containers: [{name: prometheus, image: b}]"), spec: containerPatch("image: c", mainOnly),
			want: prometheus("image: a, containers: [{name: prometheus, image: c}]")},
		"args": {input: prometheus(""), spec: containerPatch("args: [{$patch: flags}, --a]", mainOnly), says: says("Prometheus/kiln", "[name=prometheus].args", "parentTarget.exclude")},
		"a sidecar comes and goes": {input: prometheus("containers: [{name: old, image: i}, {name: prometheus}]"),
			spec: templatePatch("spec: {containers: [{name: old, $patch: delete}, {name: new, image: i, tty: true}, {name: prometheus, " + env + "}]}"),
			want: prometheus("containers: [{name: new, image: i, tty: true}, {name: prometheus, " + env + "}]")},
		"no place for a sidecar":  {input: database(""), spec: templatePatch("spec: {containers: [{name: new, image: i}]}"), says: says("spec.containers[name=new]\n")},
		"its own container stays": {input: database(env), spec: templatePatch("spec: {containers: [{name: postgres, $patch: delete}]}"), says: says("cannot be removed")},
		"replacing the list":      {input: prometheus(""), spec: templatePatch("spec: {containers: [{$patch: replace}, {name: new, image: i}]}"), says: says("cannot be removed")},
		"removing a map of places": {input: database("affinity: {nodeAffinity: {}, topologyKey: k}"), spec: templatePatch("spec: {affinity: null}"),
			want: database("affinity: {topologyKey: k}")},
		"removing what has no place": {input: database(""), spec: containerPatch("workingDir: null"), says: says("workingDir")},
		"replacing a container":      {input: database(env), spec: containerPatch("{$patch: replace, imagePullPolicy: Always}"), want: database("imagePullPolicy: Always")},
		"replacing, with no place":   {input: database(env), spec: containerPatch("{$patch: replace, tty: true}"), says: says("tty")},
		"an edit":                    {input: database(env), spec: containerPatch("env: [{name: A, value: {$patch: edit, append: b}}]"), want: database("env: [{name: A, value: ab}]")},
		"ifAbsent":                   {input: database(env), spec: containerPatch("env: [{name: A, value: b}, {name: B}]", ifAbsent), want: database("env: [{name: A, value: a}, {name: B}]")},
		"a placeholder":              {input: database("affinity: '${A}'"), spec: templatePatch("spec: {nodeSelector: {a: b}}"), says: says("no place")},
		"no takeover": {input: kafka("kafka: {template: {pod: {volumes: [{name: a, emptyDir: {}}]}}}"), spec: templatePatch("spec: {volumes: [{name: a, secret: {}}]}"),
			says: says("spec.kafka.template.pod.volumes[name=a]", "another source")},
		"runAsNonRoot over root": {input: database("podSecurityContext: {runAsUser: 0}"), spec: containerPatch("securityContext: {runAsNonRoot: true}"),
			says: says("spec.securityContext", "kubelet")},
		"several Pods": {input: kafka("kafka: {}, entityOperator: {userOperator: {}}"), spec: containerPatch(env),
			want: kafka("kafka: {template: {kafkaContainer: {" + env + "}}}, entityOperator: {userOperator: {}, template: {userOperatorContainer: {" + env + "}}}")},
		"a pool keeps inheriting": {input: pool("template: {pod: {}}"), spec: templatePatch("{metadata: {labels: {a: b}}, spec: {containers: [{name: '*', " + env + "}]}}"),
			want: pool("template: {pod: {metadata: {labels: {a: b}}}}")},
		"conditions": {input: collector("targetAllocator: {enabled: false}"), spec: templatePatch("spec: {tolerations: [{key: a}]}"),
			want: collector("targetAllocator: {enabled: false}, tolerations: [{key: a}]")},
		"a sidecar collector has no placement": {input: collector("mode: sidecar"), spec: templatePatch("spec: {tolerations: [{key: a}]}"), says: says("no place")},
		"images": {input: database("imageName: postgres"), spec: "images: [{name: postgres, newTag: '17'}], imageMirrors: [{from: docker.io, to: m.test}]",
			want: database("imageName: 'm.test/library/postgres:17'")},
		"allowedImages": {input: database("imageName: postgres"), spec: "allowedImages: [m.test]", says: says("spec.imageName")},
		"pod security takes no part for the whole": {input: prometheus(""), spec: containerPatch(env, mainOnly) + ", podSecurity: {level: restricted, fix: true}",
			want: prometheus("containers: [{name: prometheus, " + env + "}]")},
	})
}

func TestOptionalPatchPassesOverField(t *testing.T) {
	result := renderWith(t, database(""), containerPatch("{workingDir: /srv, imagePullPolicy: Always}", "optional: true"), nil)
	require.Empty(t, result.Diagnostics)
	assert.Equal(t, fixture.Decoded(t, database("imagePullPolicy: Always")), fixture.Decoded(t, result.Manifests.String()))
	require.Len(t, result.Outcomes[0].Skipped, 1)
	assert.Equal(t, "spec.containers[name=postgres].workingDir", result.Outcomes[0].Skipped[0].Field.String())
}

func TestOwnWorkloads(t *testing.T) {
	const env = "env: [{name: A}]"
	entry := func(fields string) string {
		return "workloads: [{target: {name: kiln}, " + fields + "}], " + containerPatch(env)
	}
	withPod := func(other string) string { return app("") + "---\n" + other }
	patched := func(other string) string { return app(env) + "---\n" + other }
	values := object("example.test/v1", "Release", "spec: {values: {image: 'r.test/a:1'}}")
	check(t, map[string]rule{
		"each item": {input: pot("pools: [{size: 1}, {size: 0}, {size: 2}]"), spec: entry("at: 'spec.pools[size!=0]', containers: {a: {env: vars}}"),
			want: pot("pools: [{size: 1, vars: [{name: A}]}, {size: 0}, {size: 2, vars: [{name: A}]}]")},
		"it replaces the known one": {input: database(""), spec: entry("containers: {a: {env: vars}}"), want: database("vars: [{name: A}]")},
		"an empty one turns it off": {input: withPod(database("imageName: 'r.test/a:1'")), spec: entry(""), want: patched(database("imageName: 'r.test/a:1'"))},
		"also for pod patches": {input: withPod(database("")), want: withPod(database("")),
			spec: "workloads: [{target: {kind: Cluster}}], " + templatePatch("metadata: {labels: {a: null}}", ifAbsent)},
		"other containers are found too": {input: pot("sidecars: [{image: i}]"), spec: entry("containers: {a: {env: vars}}"),
			want: pot("sidecars: [{image: i, " + env + "}], vars: [{name: A}]")},
		"a library's gives way": {input: pot(""), spec: "patchesFrom: [{path: lib.yaml}], " + entry("containers: {a: {env: mine}}"), want: pot("mine: [{name: A}]"),
			files: fixture.Files{"lib.yaml": fixture.PatchSet("lib", "  workloads: [{target: {kind: Pot}, containers: {a: {env: theirs}}}]\n")}},
		"a target that matches nothing": {input: pot(""), spec: "workloads: [{target: {kind: Pott}}]", want: pot(""), says: says("workloads[0] matches no object")},
		"a bad path":                    {input: pot(""), spec: entry("containers: {a: {env: 'a..b'}}"), says: says("workloads[0]", "a..b")},
		"many places":                   {input: pot(""), spec: entry("containers: {a: {env: 'a[].b'}}"), says: says("one item")},
		"an unknown field":              {input: pot(""), spec: entry("pod: {nodeSelector: a}"), says: says("nodeSelector: Kubernetes has no such field")},
		"nested fields":                 {input: pot(""), spec: entry("pod: {spec.affinity: a, spec.affinity.nodeAffinity: b}"), says: says("part of spec.affinity")},
		"a note on an image": {input: withPod(pot("image: 'r.test/a:1'")), spec: templatePatch("spec: {containers: [{name: app, " + env + "}]}"),
			want: patched(pot("image: 'r.test/a:1'")), says: says("Pot/kiln", "workloads")},
		"none for a named container": {input: withPod(pot("image: 'r.test/a:1'")), spec: containerPatch(env, "containers: {names: [app]}"),
			want: patched(pot("image: 'r.test/a:1'"))},
		"none for Helm values": {input: withPod(values), spec: containerPatch(env), want: patched(values)},
		"a miss points to it":  {input: pot("image: 'r.test/a:1'"), spec: containerPatch(env, "parentTarget: {kind: Pot}"), says: says("no container", "workloads")},
	})
}

func TestPodSecurityExclusionsAddUp(t *testing.T) {
	const from = "patchesFrom: [{path: lib.yaml}], "
	library := fixture.Files{"lib.yaml": fixture.PatchSet("lib", "  podSecurity: {level: restricted, exclude: [{name: kiln}]}\n")}
	two := app("") + "---\n" + strings.Replace(app(""), "kiln", "oven", 1)
	check(t, map[string]rule{
		"both count":      {input: two, files: library, spec: from + "podSecurity: {exclude: [{name: oven}]}", want: two},
		"the level stays": {input: two, files: library, spec: from + "podSecurity: {exclude: [{kind: Job}]}", says: says("Pod/oven", "restricted")},
		"no level at all": {input: two, spec: "podSecurity: {exclude: [{name: oven}]}", says: says("no level")},
	})
}

func TestPatchPathOnDirectory(t *testing.T) {
	check(t, map[string]rule{"it is told of patchesFrom": {
		input: app(""), files: fixture.Files{"more/a.yaml": ""}, spec: "patches: [{path: more}]", says: says("patchset.yaml:", "patchesFrom: [{path: more}]"),
	}})
}

func TestTemplatesWithoutAMainContainer(t *testing.T) {
	const pool = "nodeSelector: {pool: infra}"
	gets := func(spec string) rule {
		return rule{input: pot("template: {spec: {" + spec + "}}"), spec: podPatch(pool), want: pot("template: {spec: {" + spec + ", " + pool + "}}")}
	}
	check(t, map[string]rule{
		"an empty list":        gets("containers: []"),
		"only init containers": gets("initContainers: [{name: a}]"),
		"a container patch says what it leaves": {
			input: pot("template: {spec: {initContainers: [{name: a}]}}"), spec: containerPatch("tty: true"),
			want: pot("template: {spec: {initContainers: [{name: a, tty: true}]}}"), says: says("note:", "Pot/kiln", "main container", "workloads"),
		},
		"a list of names": {input: pot("template: {spec: {containers: [a]}}"), spec: podPatch(pool), says: says("no pod template")},
	})
}

func TestContainersWithoutATemplate(t *testing.T) {
	const pool, steps = "nodeSelector: {pool: infra}", "steps: [{image: i}]"
	input, patched := app("")+"---\n"+pot(steps), pod("containers: [{name: app, image: i}], "+pool)+"---\n"
	check(t, map[string]rule{
		"a note":             {input: input, spec: podPatch(pool), want: patched + pot(steps), says: says("Pot/kiln", "no pod template", "workloads")},
		"none with a target": {input: input, spec: podPatch(pool, "parentTarget: {kind: Pod}"), want: patched + pot(steps)},
		"workloads reaches it": {input: input, spec: "workloads: [{target: {kind: Pot}, pod: {spec.nodeSelector: nodeSelector}}], " + podPatch(pool),
			want: patched + pot(steps+", "+pool)},
	})
}
