package render_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRootWithRunAsNonRoot(t *testing.T) {
	const nonRoot, refused = "securityContext: {runAsNonRoot: true}", "does not go with runAsUser: 0"
	const rootPod = "securityContext: {runAsUser: 0}, "
	check(t, map[string]rule{
		"on one container":      {input: app("securityContext: {runAsUser: 0}"), spec: patchApp(nonRoot), says: says("containers[name=app].securityContext", refused)},
		"the user is the pod's": {input: pod(rootPod + "containers: [{name: app, image: i}]"), spec: patchApp(nonRoot), says: says(refused)},
		"the flag is the pod's": {input: app("securityContext: {runAsUser: 0}"), spec: patchSpec(nonRoot), says: says(refused)},
		"the user comes last":   {input: app(nonRoot), spec: patchApp("securityContext: {runAsUser: 0}"), says: says(refused)},
		"in a custom resource": {
			input: pot("template: {spec: {" + rootPod + "containers: [{name: a}]}}"), spec: "containerPatches: [{patch: '" + nonRoot + "'}]", says: says(refused),
		},
		"the container's user wins": {
			input: pod(rootPod + "containers: [{name: app, image: i, securityContext: {runAsUser: 1}}]"), spec: patchApp(nonRoot),
			want: pod(rootPod + "containers: [{name: app, image: i, securityContext: {runAsUser: 1, runAsNonRoot: true}}]"),
		},
		"upstream's own does not count": {
			input: app("securityContext: {runAsUser: 0, runAsNonRoot: true}"), spec: patchApp("tty: true"),
			want: app("securityContext: {runAsUser: 0, runAsNonRoot: true}, tty: true"),
		},
	})
}

func TestPodSecurityFixCausesNoErrorOfItsOwn(t *testing.T) {
	for _, context := range []string{"runAsUser: 0", "privileged: true", "capabilities: {add: [CAP_SYS_ADMIN]}"} {
		said := renderWith(t, app("securityContext: {"+context+"}"), "podSecurity: {level: restricted, fix: true}", nil).Diagnostics.Text()
		assert.Contains(t, said, "restricted forbids", context)
		assert.NotContains(t, said, "does not go with", context)
	}
}

func TestBuiltInRules(t *testing.T) {
	service := object("v1", "Service", "spec: {ports: [{name: http, port: 80}]}")
	check(t, map[string]rule{
		"both ports of one name are shown": {
			input: app("ports: [{name: http, containerPort: 8080}]"), spec: patchApp("ports: [{name: http, containerPort: 8443, protocol: TCP}]"),
			says: says(`two ports have the name "http"`, "containerPort 8080", "containerPort 8443/TCP"),
		},
		"in a Service too":                {input: service, spec: patchSpec("ports: [{name: http, port: 81}]"), says: says("port 80", "port 81")},
		"a Service starts with a letter":  {input: service, spec: patch("metadata: {name: 1s}", "options: {allowNameChange: true}"), says: says("1s is not a valid name")},
		"a toleration compares no number": {input: app(""), spec: patchSpec("tolerations: [{key: a, operator: Gt, value: '1'}]"), says: says("Gt is not allowed")},
		"minDomains needs a hard spread": {
			input: app(""), spec: patchSpec("topologySpreadConstraints: [{topologyKey: k, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1, minDomains: 2}]"),
			says: says("minDomains may not be set"),
		},
		"a host alias has an address": {input: app(""), spec: patchSpec("hostAliases: [{ip: 999.999.1.1}]"), says: says("it must be an IP address")},
	})
}

func rollout(spec string) string {
	return object("argoproj.io/v1alpha1", "Rollout", "spec: {"+spec+"}")
}

func TestLimitsInCustomResources(t *testing.T) {
	const requests, limits, above = "resources: {requests: {memory: 2Gi}}", "resources: {limits: {memory: 1Gi}}", "above its limit"
	const both = "resources: {requests: {memory: 2Gi}, limits: {memory: 1Gi}"
	check(t, map[string]rule{
		"an operator's container": {input: database(requests), spec: containerPatch(limits), says: says("Cluster/kiln: spec.resources", above)},
		"by an ordinary patch":    {input: prometheus(requests), spec: patchSpec(limits), says: says(above)},
		"in a template":           {input: pot("template: {spec: {containers: [{" + requests + "}]}}"), spec: containerPatch(limits), says: says(above)},
		"upstream's own":          {input: database(both + "}"), spec: patchSpec("instances: 1"), want: database(both + "}, instances: 1")},
	})
}

func TestRolloutSelectsItsPods(t *testing.T) {
	const selector = "selector: {matchLabels: {app: a}}, "
	check(t, map[string]rule{
		"another label": {
			input: rollout(selector + "template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a}]}}"),
			spec:  templatePatch("metadata: {labels: {app: b}}"), says: says("spec.selector", "app=a"),
		},
		"a Deployment's template": {
			input: rollout("workloadRef: {name: a}"), spec: patchSpec(selector), want: rollout(selector + "workloadRef: {name: a}"),
		},
	})
}

func TestMountsInCustomResources(t *testing.T) {
	const mounts, volumes, missing = "volumeMounts: [{name: ca, mountPath: /ca}]", "volumes: [{name: ca}]", `"ca" has no volume`
	const database = "volumeMounts: [{name: prometheus-kiln-db, mountPath: /db}]"
	const claim = "storage: {volumeClaimTemplate: {metadata: {name: ca}}}"
	mount, both := containerPatch(mounts, "containers: {excludeNames: [app]}"), podPatch(volumes)+", "
	beside, besidePatched := app("")+"---\n", pod("containers: [{name: app, image: i}], "+volumes)+"---\n"
	task, mounted := pot("steps: [{image: i}]"), "steps: [{image: i, "+mounts+"}]"
	template := func(fields string) string { return "template: {spec: {containers: [{name: a, " + fields + "}]}}" }
	pool := func(fields string) string {
		return object("kafka.strimzi.io/v1", "KafkaNodePool", "spec: {template: {kafkaContainer: {"+fields+"}}}")
	}
	check(t, map[string]rule{
		"a known operator":      {input: prometheus(""), spec: patchSpec(mounts), says: says("Prometheus/kiln: spec.volumeMounts", missing)},
		"with the volume":       {input: prometheus(volumes), spec: patchSpec(mounts), want: prometheus(volumes + ", " + mounts)},
		"with a claim":          {input: prometheus(claim), spec: patchSpec(mounts), want: prometheus(claim + ", " + mounts)},
		"with a placeholder":    {input: prometheus("volumes: '${A}'"), spec: patchSpec(mounts), want: prometheus("volumes: '${A}', " + mounts)},
		"the operator's volume": {input: prometheus(""), spec: patchSpec(database), want: prometheus(database)},
		"upstream's own mount":  {input: prometheus(mounts), spec: patchSpec("replicas: 2"), want: prometheus(mounts + ", replicas: 2")},
		"a Rollout":             {input: rollout(template("")), spec: mount, says: says(missing)},
		"an unknown operator":   {input: pot(template("")), spec: mount, want: pot(template(mounts))},
		"outside a template":    {input: task, spec: mount, want: pot(mounted), says: says("note:", missing)},
		"the object has it":     {input: pot("steps: [{image: i}], " + volumes), spec: mount, want: pot(mounted + ", " + volumes)},
		"a pod patch missed it": {input: beside + task, spec: both + mount, says: says("error:", missing, "workloads")},
		"a pool inherits it":    {input: beside + pool(""), spec: both + mount, want: besidePatched + pool(mounts)},
		"a volume that is deleted": {
			input: pot("template: {spec: {containers: [{name: a, " + mounts + "}], " + volumes + "}}"), spec: podPatch("volumes: [{name: ca, $patch: delete}]"),
			want: pot("template: {spec: {containers: [{name: a, " + mounts + "}], volumes: []}}"),
		},
		"only other Pods get it": {
			input: beside + pot(template("")), spec: podPatch(volumes, "parentTarget: {kind: Pod}") + ", " + mount,
			want: besidePatched + pot(template(mounts)), says: says("note:", missing),
		},
		"workloads gives it a place": {
			input: task, spec: "workloads: [{target: {kind: Pot}, pod: {spec.volumes: disks}}], " + both + mount, want: pot(mounted + ", disks: [{name: ca}]"),
		},
	})
}

func TestAFailedPodPatchIsNotAlsoAMissingVolume(t *testing.T) {
	spec := podPatch("volumes: [{name: ca}], hostPID: true") + ", " + containerPatch("volumeMounts: [{name: ca, mountPath: /ca}]")
	said := renderWith(t, prometheus(""), spec, nil).Diagnostics.Text()
	assert.Contains(t, said, "no place for the Pod's spec.hostPID")
	assert.NotContains(t, said, "has no volume")
}
