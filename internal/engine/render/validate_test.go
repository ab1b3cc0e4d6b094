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
