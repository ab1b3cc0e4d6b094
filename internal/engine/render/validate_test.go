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
