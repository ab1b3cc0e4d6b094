package render_test

import (
	"fmt"
	"strings"
	"testing"
)

func service(spec string) string { return object("v1", "Service", "spec: {"+spec+"}") }

func webhook(fields string) string {
	return object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "webhooks: [{name: a.b.test, "+fields+"}]")
}

func TestExclusiveFields(t *testing.T) {
	changes := func(kind func(string) string, before, change, after string) rule {
		return rule{input: kind(before), spec: patchSpec(change), want: kind(after)}
	}
	statefulSet := func(spec string) string { return object("apps/v1", "StatefulSet", "spec: {"+spec+"}") }
	const balanced = "type: LoadBalancer, loadBalancerClass: a.test/b, healthCheckNodePort: 30001, externalTrafficPolicy: Local, ports: [{port: 80, nodePort: 30000}]"
	check(t, map[string]rule{
		"a webhook's url": {
			input: webhook("clientConfig: {service: {name: a}}"), spec: patch("webhooks: [{name: a.b.test, clientConfig: {url: 'https://a'}}]"),
			want: webhook("clientConfig: {url: 'https://a'}"),
		},
		"sources without a schema": changes(pot, "x: {valueFrom: {fieldRef: {a: b}}}", "x: {valueFrom: {secretKeyRef: {c: d}}}", "x: {valueFrom: {secretKeyRef: {c: d}}}"),
		"OnDelete":                 changes(statefulSet, "updateStrategy: {rollingUpdate: {partition: 1}}", "updateStrategy: {type: OnDelete}", "updateStrategy: {type: OnDelete}"),
		"a profile": changes(pod, "securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}}",
			"securityContext: {seccompProfile: {type: RuntimeDefault}}", "securityContext: {seccompProfile: {type: RuntimeDefault}}"),
		"to NodePort":         changes(service, balanced, "type: NodePort", "type: NodePort, externalTrafficPolicy: Local, ports: [{port: 80, nodePort: 30000}]"),
		"to ClusterIP":        changes(service, balanced, "type: ClusterIP", "type: ClusterIP, ports: [{port: 80}]"),
		"to the default type": changes(service, balanced, "type: null", "ports: [{port: 80}]"),
		"with external addresses": changes(service, balanced, "type: ClusterIP, externalIPs: [192.0.2.1]",
			"type: ClusterIP, externalIPs: [192.0.2.1], externalTrafficPolicy: Local, ports: [{port: 80}]"),
		"a type that is not yet known": changes(service, balanced, "type: '${T}'", strings.Replace(balanced, "LoadBalancer", "'${T}'", 1)),
		"a stated node port is not dropped": {
			input: service(balanced), spec: patchSpec("type: ClusterIP, ports: [{port: 80, nodePort: 30000}]"), says: says("nodePort may not be set"),
		},
	})
}

func TestIfAbsentMakesNoHybrids(t *testing.T) {
	leaves := func(before, change string) rule {
		return rule{input: app(before), spec: patchApp(change, ifAbsent), want: app(before)}
	}
	check(t, map[string]rule{
		"a hook":        leaves("lifecycle: {preStop: {httpGet: {port: 1}}}", "lifecycle: {preStop: {httpGet: {path: /a}}}"),
		"a profile":     leaves("securityContext: {seccompProfile: {type: RuntimeDefault}}", "securityContext: {seccompProfile: {type: Localhost, localhostProfile: a}}"),
		"a reference":   leaves("env: [{name: A, valueFrom: {secretKeyRef: {name: s, key: k}}}]", "env: [{name: A, valueFrom: {secretKeyRef: {optional: true}}}]"),
		"privileged":    leaves("securityContext: {privileged: true}", "securityContext: {allowPrivilegeEscalation: false}"),
		"CAP_SYS_ADMIN": leaves("securityContext: {capabilities: {add: [CAP_SYS_ADMIN]}}", "securityContext: {allowPrivilegeEscalation: false}"),
		"a probe's timing is still filled": {
			input: app("livenessProbe: {exec: {command: [a]}}"), spec: patchApp("livenessProbe: {tcpSocket: {port: 1}, periodSeconds: 5}", ifAbsent),
			want: app("livenessProbe: {exec: {command: [a]}, periodSeconds: 5}"),
		},
	})
}

func TestWildcardsAndDirectives(t *testing.T) {
	const byName = "{$patch: merge, $keys: [metadata.name]}, "
	check(t, map[string]rule{
		"variables": {
			input: app("env: [{name: A_PROXY}, {name: B}, {name: C_PROXY}]"), spec: patchApp("env: [{name: '*_PROXY', $patch: delete}]"), want: app("env: [{name: B}]"),
		},
		"a miss lists the items": {input: pod("volumes: [{name: data}]"), spec: patchSpec("volumes: [{name: 'x*', emptyDir: {}}]"), says: says(`"x*" matches no item`, "data")},
		"not in a replaced list": {input: pod("volumes: [{name: data}]"), spec: patchSpec("volumes: [{$patch: replace}, {name: '*'}]"), says: says("let the list merge")},
		"elsewhere a star is a name": {
			input: pot("a: [{name: b}]"), spec: patchSpec("a: [{$patch: append, $keys: [name]}, {name: '*'}]"), want: pot("a: [{name: b}, {name: '*'}]"),
		},
		"a dotted key": {
			input: pot("a: [{metadata: {name: b1}}, {metadata: {name: c}}]"), spec: patchSpec("a: [" + byName + "{$glob: true, metadata: {name: 'b?'}, x: 1}]"),
			want: pot("a: [{metadata: {name: b1}, x: 1}, {metadata: {name: c}}]"),
		},
		"mounts": {
			input: app("volumeMounts: [{name: a, mountPath: /etc/a}, {name: a, mountPath: /b}]"), spec: patchApp("volumeMounts: [{$glob: true, mountPath: '/etc/*', readOnly: true}]"),
			want: app("volumeMounts: [{name: a, mountPath: /etc/a, readOnly: true}, {name: a, mountPath: /b}]"),
		},
		"$glob needs keys":      {input: pot("a: []"), spec: patchSpec("a: [{$glob: true, b: '*'}]"), says: says("merges by keys")},
		"$always needs no keys": {input: app("env: []"), spec: patchApp("env: [{$patch: append, $always: true}, {name: A}]"), says: says("only once")},
		"$always needs a verb":  {input: pot("a: []"), spec: patchSpec("a: [{$patch: merge, $always: true}]"), says: says("append or prepend")},
		"$always adds maps too": {input: pot("a: [{b: 1}]"), spec: patchSpec("a: [{$patch: prepend, $always: true}, {b: 1}]"), want: pot("a: [{b: 1}, {b: 1}]")},
		"deep nulls in values": {
			input: pot("helm: {valuesObject: {a: {b: 1}}}"), spec: patchSpec("helm: {valuesObject: {a: {$patch: replace, b: {c: null}, d: [{e: null}]}}}"),
			want: pot("helm: {valuesObject: {a: {b: {c: null}, d: [{e: null}]}}}"),
		},
		"elsewhere null stays a removal": {input: pot("a: {b: 1}"), spec: patchSpec("a: {$patch: replace, b: null, c: 1}, z: 1", "optional: true"), want: pot("a: {c: 1}, z: 1")},
	})
}

func TestItemsThatRepeat(t *testing.T) {
	check(t, map[string]rule{
		"may complete each other": {
			input: app(""), spec: patchSpec("containers: [{name: app, env: [{name: A}]}, {name: app, tty: true, env: [{name: B}]}]"), want: app("env: [{name: B}, {name: A}], tty: true"),
		},
		"may not contradict, however deep": {
			input: app(""), spec: patchSpec("containers: [{name: app, env: [{name: A, value: a}]}, {name: app, env: [{name: A, value: b}]}]"), says: says("env[name=A].value", "different values"),
		},
		"nor by exclusive fields": {
			input: app(""), spec: patchApp("env: [{name: A, value: a}, {name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]"), says: says("different values"),
		},
		"a wildcard and an exception are fine": {
			input: app("env: [{name: A}, {name: B}]"), spec: patchApp("env: [{name: '*', value: a}, {name: B, value: b}]"), want: app("env: [{name: A, value: a}, {name: B, value: b}]"),
		},
	})
}

func TestRemovalsOfNoField(t *testing.T) {
	check(t, map[string]rule{
		"in a custom resource's container": {input: pot("containers: [{name: app}]"), spec: patchApp("env: [{name: A, value: a,b}]"), says: says(`"b" has no value`, "quotes")},
		"even if optional":                 {input: app(""), spec: patchApp("ttty: null", "optional: true"), says: says(`did you mean "tty"?`)},
		"it follows validation":            {input: app(""), spec: "validation: Warn, " + patchApp("ttty: null"), want: app(""), says: says("warning:", "ttty")},
		"a field that upstream mistyped":   {input: app("ttty: true"), spec: patchApp("ttty: null"), want: app("")},
		"a field that is merely absent":    {input: app(""), spec: patchApp("tty: null, stdin: true"), want: app("stdin: true")},
		"a key that is only called metadata": {
			input: pot("metadata: {a: 1}"), spec: patchSpec("metadata: {a: 2, b: null}"), want: pot("metadata: {a: 2}"), says: says("note:"),
		},
	})
}

func TestSelectorsAndNames(t *testing.T) {
	annotated := func(value string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: kiln, annotations: {a: %q}}}\n", value)
	}
	rules := map[string]rule{}
	for selector, value := range map[string]string{
		"a=-1": "-1", `a="x,y"`: "x,y", "a==https://a/b?c=d, !b": "https://a/b?c=d", `a in (x/y, "p,q)")`: "p,q)", "a!=x/y": "x/z", "a=two words": "two words", "a>3": "4",
	} {
		rules[selector] = rule{
			input: annotated(value), spec: fmt.Sprintf("patches: [{target: {annotationSelector: %q}, patch: 'data: {}'}]", selector),
			want: strings.Replace(annotated(value), "}}}", "}}, data: {}}", 1),
		}
	}
	named := func(name, target, spelling string) rule {
		return rule{
			input: strings.Replace(pot(""), "kiln", "'"+name+"'", 1), spec: "patches: [{target: {name: '" + target + "'}, patch: 'a: b'}]", says: says("regular expression", spelling),
		}
	}
	rules["a glob"], rules["no expression at all"] = named("capi-a", "capi-*", "capi-.*"), named("a-b", "*-b", ".*-b")
	rules["a placeholder"] = named("${NAME}-plane", "${NAME}-plane", `\$\{NAME\}-plane`)
	rules["add under null"] = rule{input: pot("a: null"), spec: patch("[{op: add, path: /spec/a/b, value: 1}]"), says: says(`"a" is null`, "createParents")}
	check(t, rules)
}
