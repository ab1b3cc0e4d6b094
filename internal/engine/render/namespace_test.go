package render_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// in returns an object in a namespace, which may be empty.
func in(namespace, apiVersion, kind, name, rest string) string {
	if namespace != "" {
		name += ", namespace: " + namespace
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, %s}\n", apiVersion, kind, name, rest)
}

const rbacV1 = "rbac.authorization.k8s.io/v1"

// moving is a rule in which NS stands for what follows the move from old to new.
func moving(settings string, documents ...string) rule {
	stream := fixture.Stream(documents...)
	return rule{input: strings.ReplaceAll(stream, "NS", "old"), spec: "namespace: {to: new, " + settings + "}", want: strings.ReplaceAll(stream, "NS", "new")}
}

func (r rule) saying(texts ...string) rule {
	r.says = texts
	return r
}

func TestNamespaceMoves(t *testing.T) {
	namespace, account, hook := in("", "v1", "Namespace", "NS", ""), in("NS", "v1", "ServiceAccount", "kiln", ""), in("NS", "v1", "Service", "hook", "")
	binding := func(subjects string) string {
		return in("", rbacV1, "ClusterRoleBinding", "b", "subjects: ["+subjects+"]")
	}
	subject := func(namespace string) string {
		return "{kind: ServiceAccount, name: a, namespace: " + namespace + "}, "
	}
	settings := func(data string) string { return in("NS", "v1", "ConfigMap", "c", "data: {"+data+"}") }
	custom := func(spec string) string { return in("NS", "a.test/v1", "Pot", "p", "spec: {"+spec+"}") }
	storageClass := func(parameters string) string {
		return in("", "storage.k8s.io/v1", "StorageClass", "s", "provisioner: csi.example, parameters: {"+parameters+"}")
	}
	secret := func(namespace string) string {
		encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
		return in(namespace, "v1", "Secret", "s", fmt.Sprintf("data: {url: %s, binary: %s, config: %s, bad: hook.old.svc}, stringData: {b: hook.%s.svc}",
			encoded("db://u:p@hook."+namespace+".svc/a"), encoded("\x00hook.old.svc"), encoded("namespace: old"), namespace))
	}
	check(t, map[string]rule{
		"users, groups and the default account": moving("mentions: Rewrite", account, binding("{kind: User, name: 'system:serviceaccount:NS:kiln'}, "+
			"{kind: Group, name: 'system:serviceaccounts:NS'}, {kind: ServiceAccount, name: default, namespace: NS}")),
		"the users of a SecurityContextConstraints": moving("exclude: [{name: s}]", account, in("", "security.openshift.io/v1", "SecurityContextConstraints", "s", "users: ['system:serviceaccount:NS:kiln']")),
		"an account that is not in the input":       moving("", account, binding("{kind: ServiceAccount, name: other, namespace: old}")).saying("note:", "not in the input"),
		"moves with a renamed namespace":            moving("", namespace, binding("{kind: ServiceAccount, name: other, namespace: NS}")),
		"an excluded one stays, even so": moving("exclude: [{name: kiln}]",
			namespace, in("old", "v1", "ServiceAccount", "kiln", ""), binding("{kind: ServiceAccount, name: kiln, namespace: old}")),
		"services": moving("", hook, in("", "apiregistration.k8s.io/v1", "APIService", "a", "spec: {service: {name: hook, namespace: NS}}"),
			in("", "apiextensions.k8s.io/v1", "CustomResourceDefinition", "c", "spec: {versions: [{schema: {openAPIV3Schema: {description: hook.old.svc}}}], "+
				"conversion: {strategy: Webhook, webhook: {clientConfig: {service: {name: hook, namespace: NS}}}}}")),
		"a Certificate's secret": moving("", in("NS", "cert-manager.io/v1", "Certificate", "c", "spec: {secretName: s, commonName: hook.NS}"), hook,
			"{apiVersion: v1, kind: Service, metadata: {name: a, namespace: NS, annotations: {cert-manager.io/inject-ca-from-secret: NS/s}}}\n"),
		"hosts":           moving("", hook, settings("a: 'https://pod-0.hook.NS.svc.cluster.local:1,hook.NS.svc hook.older.svc hook.old.svcs hook.old.example'")),
		"a short host":    moving("", hook, settings("a: 'http://hook.NS/a pod-0.hook.NS:80 hook.NS:$(PORT) db://app:$(PW)@hook.NS/app db://pod-0.hook.NS'")),
		"its domain":      moving("", namespace, settings("a: NS.svc.cluster.local, b: 'search NS.svc.a gold.svc.a ${A}old.svc.a'")),
		"a shared domain": moving("", hook, settings("a: old.svc.cluster.local")).saying("note:", "not in the input"),
		"perhaps a host":  moving("", hook, settings("a: hook.old")).saying("note:", "SERVICE.old"),
		"a CA that the webhook creates": moving("", hook, in("", "admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration",
			"w, annotations: {cert-manager.io/inject-ca-from-secret: NS/ca}", "webhooks: [{clientConfig: {service: {name: hook, namespace: NS}}}]")),
		"a Secret's data": {
			input: fixture.Stream(in("old", "v1", "Service", "hook", ""), secret("old")), spec: "namespace: {to: new}",
			want: fixture.Stream(in("new", "v1", "Service", "hook", ""), secret("new")), says: says("in 1 place", "data.config"),
		},
		"every kind of mention": moving("", namespace, settings("WATCH_NAMESPACE: NS, name: old"), custom("targetNamespace: NS, watchNamespaces: [NS, older], "+
			"a: {matchNames: [NS]}, b: {kubernetes.io/metadata.name: NS}, c: {key: kubernetes.io/metadata.name, values: [NS]}, d: {key: app, values: [old]}, "+
			"args: [--namespace, NS, --name, old]")),
		"lists, rules and labels": moving("", namespace, settings("WATCH_NAMESPACES: 'a, NS,older', NAMES: 'a,old'"),
			in("", rbacV1, "ClusterRole", "r", "rules: [{resources: [namespaces], resourceNames: [NS]}, {resources: [secrets], resourceNames: [old]}]"),
			custom("args: ['--namespaces=NS,b'], labels: {a.test/owner-namespace: NS, app: old}, selector: {a.test/owner-namespace: NS}, "+
				"matchExpressions: [{key: a.test/owner-namespace, values: [NS]}]")),
		"FROM/NAME": moving("mentions: Ignore", hook, settings("SERVICE: NS/hook, OTHER: old/other, GIT_REPO: old/hook, IMAGE_NAME: old/hook, PATH: old/hook/a"),
			custom("args: [--publish=NS/hook, --publish, NS/hook, old/hook], annotations: {a.test/backend: NS/hook}, field: old/hook")),
		"Istio's gateways and scopes": moving("", namespace, in("NS", "networking.istio.io/v1", "Gateway", "gate", "spec: {servers: [{hosts: [NS/*, older/*]}]}"),
			in("other", "networking.istio.io/v1", "VirtualService", "v", "spec: {gateways: [NS/gate, mesh, older/gate], exportTo: [., NS]}")),
		"Traefik's names": moving("", in("NS", "traefik.io/v1alpha1", "Middleware", "log-in", ""),
			custom("annotations: {a: 'NS-log-in@kubernetescrd,old-other@kubernetescrd, bold-log-in@kubernetescrd'}, args: [--middlewares=NS-log-in@kubernetescrd]")),
		"FROM/NAME of no input object": moving("", namespace, custom("args: [--certificate=old/tls, --name=old/old]")).saying("note:", "not in the input"),
		"principals": moving("exclude: [{name: stays}]", account, in("old", "v1", "ServiceAccount", "stays", ""),
			custom("principals: [cluster.local/ns/NS/sa/kiln, cluster.local/ns/old/sa/stays, 'spiffe://a/ns/NS/sa/kiln,spiffe://a/ns/older/sa/kiln']")),
		"a pattern of principals": moving("", namespace, custom("principals: ['cluster.local/ns/NS/sa/*'], notPrincipals: ['cluster.local/ns/old/*']")).saying("in 1 place", "notPrincipals"),
		"the API server's host": {
			input: fixture.Stream(in("", "v1", "Namespace", "default", ""), in("default", "v1", "ConfigMap", "c", "data: {a: kubernetes.default.svc}")), spec: "namespace: {to: new}",
			want: fixture.Stream(in("", "v1", "Namespace", "new", ""), in("new", "v1", "ConfigMap", "c", "data: {a: kubernetes.default.svc}")),
		},
		"a SealedSecret": {input: in("old", "bitnami.com/v1alpha1", "SealedSecret", "s", ""), spec: "namespace: {to: new}", says: says("SealedSecret/s", "kubeseal")},
		"SealedSecrets that stay valid": moving("exclude: [{name: stays}]", account, in("old", "bitnami.com/v1alpha1", "SealedSecret", "stays", ""),
			in("NS", "bitnami.com/v1alpha1", "SealedSecret", "s, annotations: {sealedsecrets.bitnami.com/cluster-wide: 'true'}", "")),
		"unknown scopes": {
			input: fixture.Stream(in("", "a.test/v1", "Pot", "a", ""), in("", "a.test/v1", "Pan", "b", "")), spec: "namespace: {to: new}",
			want: fixture.Stream(in("new", "a.test/v1", "Pot", "a", ""), in("new", "a.test/v1", "Pan", "b", "")), says: says("2 objects of unknown scope: Pot/a, Pan/b"),
		},
		"mentions may be ignored": moving("mentions: Ignore", namespace, custom(`namespace: old, a: 'namespace="old"'`)),
		"text in its spellings": moving("", settings(`a: '{"expr": "up{namespace=\"old\"}"}', b: 'run --namespace old', c: 'namespace: older', d: 'namespace: old_jobs'`)).
			saying("in 2 places", "data.a", "data.b"),
		"an excluded Namespace is still the origin": moving("exclude: [{kind: Namespace}]", in("", "v1", "Namespace", "old", ""), account),
		"a binding that stays gets to name its account": {
			input: fixture.Stream(in("old", "v1", "ServiceAccount", "a", ""), in("old", rbacV1, "RoleBinding", "b", "subjects: [{kind: ServiceAccount, name: a}]")),
			spec:  "namespace: {to: new, exclude: [{name: b}]}",
			want:  fixture.Stream(in("new", "v1", "ServiceAccount", "a", ""), in("old", rbacV1, "RoleBinding", "b", "subjects: [{kind: ServiceAccount, name: a, namespace: new}]")),
		},
		"a stated from leaves a namesake elsewhere": {
			input: fixture.Stream(in("", "v1", "ServiceAccount", "a", ""), in("old", "v1", "Pod", "p", ""), binding(subject("other"))), spec: "namespace: {to: new, from: old}",
			want: fixture.Stream(in("new", "v1", "ServiceAccount", "a", ""), in("new", "v1", "Pod", "p", ""), binding(subject("other"))),
		},
		"so does a from in which the account is bound": {
			input: fixture.Stream(in("", "v1", "ServiceAccount", "a", ""), in("old", "v1", "Pod", "p", ""), binding(subject("old")+subject("other"))), spec: "namespace: {to: new}",
			want: fixture.Stream(in("new", "v1", "ServiceAccount", "a", ""), in("new", "v1", "Pod", "p", ""), binding(subject("new")+subject("other"))),
		},
		"namesakes without a from": {
			input: fixture.Stream(in("", "v1", "ServiceAccount", "a", ""), binding(subject("old")+subject("other"))), spec: "namespace: {to: new}",
			says: says("several namespaces: old, other", "namespace.from"),
		},
		"a StorageClass's parameters": moving("", namespace, storageClass("csi.storage.k8s.io/node-stage-secret-namespace: NS, clusterID: NS, pool: old")),
		"keys in other spellings": moving("", namespace, custom("lease_namespace: NS, watch_namespaces: [NS], a: {POD_NAMESPACE: NS}, "+
			"annotations: {a.test/allowed-namespaces: 'NS,b'}, args: [--ns=NS, --dns=old], env: [{name: pod_ns, value: NS}]")),
		"Rook's label":                    moving("", namespace, custom("selector: {matchLabels: {rook_cluster: NS, app: old}}")),
		"the namespaces of other systems": moving("", namespace, custom("clusterID: old, annotations: {vault.example/namespace: old}")),
		"a StorageClass's Secrets": moving("", in("NS", "v1", "Secret", "a", ""), storageClass("csi.storage.k8s.io/provisioner-secret-name: a, "+
			"csi.storage.k8s.io/provisioner-secret-namespace: NS, csi.storage.k8s.io/node-stage-secret-name: b, csi.storage.k8s.io/node-stage-secret-namespace: old")).
			saying("in 1 place", "node-stage-secret-namespace"),
		"Istio's hosts": moving("exclude: [{name: stays}]", namespace, in("old", "v1", "Service", "stays", ""), in("NS", "networking.istio.io/v1", "Sidecar", "s",
			"spec: {egress: [{hosts: [NS/a.example, 'NS/*.NS.svc.cluster.local', ./a.NS.svc.cluster.local, old/stays.old.svc.cluster.local]}]}")),
		"Istio's hosts in a shared namespace": moving("", hook, in("NS", "networking.istio.io/v1", "Sidecar", "s",
			"spec: {egress: [{hosts: [NS/hook.NS.svc.cluster.local, old/a.example]}]}")).saying("in 1 place"),
		"short hosts of no input Service":       moving("", namespace, settings("a: 'other.old:9090', b: 'http://other.old/a', c: 'x,db-0.other.old:80'")).saying("in 3 places"),
		"domains and images are no short hosts": moving("", namespace, settings("a: 'https://example.old/a smtp.example.old:587 team/app.old:1 file.old'")),
		"kubectl's arguments": moving("", namespace, custom("a: {image: registry.example/kubectl, args: [get, pods, -n, NS, old]}, b: {command: [kubectl, -n], args: [NS]}, "+
			"c: {args: [label, --overwrite, ns, NS, a=b]}, d: {image: registry.example/a, args: [-n, old]}")),
		"scripts": moving("", namespace, settings(`a: 'kubectl -n old get pods', b: "helm list \\\n  -n 'old'", c: 'kubectl delete ns/old', d: 'pod_ns=old'`)).saying("in 4 places"),
		"lists and paths in text": moving("", namespace, settings(`a: "request.namespace in ['a', 'old']", b: 'up{namespace=~"a|old"}', c: "namespaces:\n  names:\n  - a\n  - old", `+
			`d: /api/v1/namespaces/old/pods, e: '[Event,*,*] [Pod/*,old,*]', f: '{"key":"kubernetes.io/metadata.name","operator":"NotIn","values":["a","old"]}'`)).saying("in 6 places"),
		"relabel rules": moving("", namespace, custom("a: {sourceLabels: [__meta_kubernetes_namespace], regex: NS}, b: {sourceLabels: [job], regex: old}")),
		"a key and its value in text": moving("", namespace, settings(`a: "- source_labels: [__meta_kubernetes_namespace]\n  action: keep\n  regex: old", `+
			`b: '<property name="namespace" value="old"/>', c: '{"key": "namespace", "value": "old"}', d: "- source_labels: [job]\n  regex: old"`)).saying("in 3 places"),
		"an object by name in text": moving("", hook, settings(`a: 'run --backend=old/hook -v', b: "service: \"old/hook\"\n", c: 'run config-map:old/hook', `+
			`d: "repository: old/hook\n", e: 'run --a=old/hook:1 --b=old/other'`)).saying("in 3 places"),
		"the settings of other systems": moving("", namespace, hook, custom("env: [{name: VAULT_NAMESPACE, value: old}, {name: VAULT_K8S_NAMESPACE, value: NS}, {name: S3_PREFIX, value: old/hook}], "+
			"annotations: {resource.opentelemetry.io/service.namespace: old, vault.hashicorp.com/agent-inject-secret-a: old/hook}")).saying("in 4 places"),
		"a Pod of a Service that is named like its namespace": moving("", in("NS", "v1", "Service", "old", ""), settings("a: 'old-0.old:26257'")),
		"a comment in text": moving("", namespace, settings(`a: "a: 1\n  # namespace: old", b: "# see below\nnamespace: old"`)).saying("in 1 place", "data.b"),
		"text that names something else": moving("", namespace, settings(`a: 'kubectl get pods | grep -n old', b: 'echo -n old', c: 'up{namespace="a",old="b",job="old"}', `+
			`d: "namespaces:\n- a\njobs:\n- old", e: '[ClusterRole,*,old]', f: 'kubectl -n a get pod old', g: 'sum by (namespace,old)'`)),
		"Kyverno's policies": moving("", namespace, custom(`all: [{key: '{{ request.namespace }}', value: NS}, {key: "{{request.object.metadata.namespace || ''}}", value: [a, NS]}, `+
			`{key: '{{ request.name }}', value: old}], any: [{kinds: [Namespace], names: [NS]}, {kinds: [Pod], names: [old]}], pattern: {namespace: '!NS', name: '!old'}`)),
		"a Namespace by name":     moving("", namespace, custom("a: {kind: Namespace, name: NS}, b: {kind: Pod, name: old}, namespaces: {names: [NS]}")),
		"a from that nothing has": {input: in("old", "v1", "Pod", "a", ""), spec: "namespace: {to: new, from: odl}", says: says(`did you mean "old"?`)},
		"a name that cannot be":   {input: pot(""), spec: "namespace: {to: New}", says: says("cannot name a namespace")},
		"onto a twin": {
			input: fixture.Stream(in("old", "v1", "Pod", "a", ""), in("new", "v1", "Pod", "a", "")), spec: "namespace: {to: new, from: old}", says: says("duplicate"),
		},
		"patches speak of upstream's names": {
			input: in("old", "a.test/v1", "Pot", "a", ""), spec: "namespace: {to: new}, patches: [{target: {namespace: old}, patch: 'a: 1'}]", want: in("new", "a.test/v1", "Pot", "a", "a: 1"),
		},
	})
}

func TestAMoveAndBackIsTheIdentity(t *testing.T) {
	random, changed := rand.New(rand.NewPCG(13, 1)), 0
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	ns := func() string { return pick("old", "old", "other", "kube-system") }
	name := func() string { return pick("a", "b", "default") }
	for range 200 {
		documents := []string{in("old", "v1", "ConfigMap", "first", fmt.Sprintf("data: {a: '%s.%s.svc namespace: %s', POD_NAMESPACE: %s}", name(), ns(), ns(), ns()))}
		for _, each := range []string{
			in("", "v1", "Namespace", "old", ""), in(ns(), "v1", "ServiceAccount", name(), ""), in(ns(), "v1", "Service", name(), ""), in(ns(), rbacV1, "Role", name(), ""),
			in(ns(), rbacV1, "RoleBinding", "r", fmt.Sprintf("roleRef: {kind: Role, name: %s}, subjects: [{kind: ServiceAccount, name: %s, namespace: %s}, "+
				"{kind: ServiceAccount, name: %s}, {kind: User, name: 'system:serviceaccount:%s:%s'}]", name(), name(), ns(), name(), ns(), name())),
			in("", "apiregistration.k8s.io/v1", "APIService", "a", fmt.Sprintf("spec: {service: {name: %s, namespace: %s}}", name(), ns())),
			in(ns(), "cert-manager.io/v1", "Certificate", name(), fmt.Sprintf("spec: {dnsNames: [%s.%s, '*.%s.svc']}", name(), ns(), ns())),
			in(ns(), "v1", "Pod", "p", fmt.Sprintf("spec: {containers: [{name: a, image: old/old, args: [--namespace=%s]}]}", ns())),
		} {
			if random.IntN(3) > 0 {
				documents = append(documents, each)
			}
		}
		input, mentions := fixture.Stream(documents...), pick("", "mentions: Rewrite", "mentions: Ignore")
		there := renderWith(t, input, "namespace: {from: old, to: unused, "+mentions+"}", nil)
		require.NoError(t, there.Diagnostics.Err(), input)
		back := renderWith(t, there.Manifests.String(), "namespace: {from: unused, to: old, "+mentions+"}", nil)
		require.NoError(t, back.Diagnostics.Err(), input)
		require.Equal(t, fixture.Decoded(t, input), fixture.Decoded(t, back.Manifests.String()))
		changed += min(1, strings.Count(there.Manifests.String(), "unused")/3)
	}
	assert.Greater(t, changed, 100)
}

func TestAMoveLeavesACRDsSchemasAlone(t *testing.T) {
	const crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: c}\nspec:\n" +
		"  versions: [{name: v1, schema: {openAPIV3Schema: {description: hook.old.svc}}}]\n" +
		"  conversion: {strategy: Webhook, webhook: {clientConfig: {service: {name: hook, namespace: NS}}}}\n"
	check(t, map[string]rule{"with a conversion webhook": moving("", in("NS", "v1", "Service", "hook", ""), crd)})
}
