package render_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/known"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func kubeadm(spec string) string {
	return object("bootstrap.cluster.x-k8s.io/v1beta2", "KubeadmConfig", "spec: {"+spec+"}")
}

func TestKnownProjects(t *testing.T) {
	for _, project := range known.Projects() {
		_, err := plan.CompileKnown(project)
		require.NoError(t, err, project.Name)
		for group, kinds := range project.Groups {
			for _, kind := range slices.Concat(kinds.Namespaced, kinds.ClusterScoped, kinds.Protected) {
				assert.Same(t, project, known.ProjectOf(group, kind), "%s/%s", group, kind)
			}
		}
	}
	library, err := known.Library()
	require.NoError(t, err)
	check(t, map[string]rule{"the printed rules work as a library": {
		input: kubeadm("files: [{path: a}]"), files: fixture.Files{"known.yaml": library},
		spec: "patchesFrom: [{path: known.yaml}], " + patchSpec("files: [{path: b}]"), want: kubeadm("files: [{path: a}, {path: b}]"),
	}})
}

func TestKnownLists(t *testing.T) {
	args := func(items string) string {
		return "joinConfiguration: {nodeRegistration: {kubeletExtraArgs: [" + items + "]}}"
	}
	keyedBy := func(keys string) fixture.Files {
		const open = "type: object, x-kubernetes-preserve-unknown-fields: true"
		return fixture.Files{"crd.yaml": "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: c}\n" +
			"spec: {group: bootstrap.cluster.x-k8s.io, names: {kind: KubeadmConfig}, versions: [{name: v1beta2, served: true, schema: {openAPIV3Schema: " +
			"{type: object, properties: {spec: {type: object, properties: {joinConfiguration: {type: object, properties: {nodeRegistration: " +
			"{type: object, properties: {kubeletExtraArgs: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [" + keys + "], " +
			"items: {" + open + ", properties: {name: {type: string}, value: {type: string}}}}}}}}}}}}}}]}\n"}
	}
	const withCRD, two = "schemas: [{path: crd.yaml}], ", "files: [{path: a, content: x}, {path: b}]"
	check(t, map[string]rule{
		"a file has one source": {input: kubeadm(two), spec: patchSpec("files: [{path: a, contentFrom: {secret: {name: s}}}]"), want: kubeadm("files: [{path: a, contentFrom: {secret: {name: s}}}, {path: b}]")},
		"new items go last": {input: kubeadm(two), spec: patchSpec("files: [{path: c}, {path: a, owner: o}]"),
			want: kubeadm("files: [{path: a, content: x, owner: o}, {path: b}, {path: c}]")},
		"a whole list gives its order": {input: kubeadm(two), spec: patchSpec("files: [{path: c}, {path: b}, {path: a, content: x}]"),
			want: kubeadm("files: [{path: c}, {path: b}, {path: a, content: x}]")},
		"an empty list clears": {input: kubeadm(two), spec: patchSpec("files: []"), want: kubeadm("files: []")},
		"a directive wins": {input: kubeadm(two), spec: patchSpec("files: [{$patch: append}, {path: a, append: true}]"),
			want: kubeadm("files: [{path: a, content: x}, {path: b}, {path: a, append: true}]")},
		"merge takes the keys": {input: kubeadm(two), spec: patchSpec("files: [{$patch: merge}, {path: b, owner: o}]"),
			want: kubeadm("files: [{path: a, content: x}, {path: b, owner: o}]")},
		"a rule wins": {input: kubeadm(two), spec: "listRules: [{path: spec.files, strategy: replace}], " + patchSpec("files: [{path: c}]"),
			want: kubeadm("files: [{path: c}]")},
		"delete by key":   {input: kubeadm(two), spec: patchSpec("files: [{$patch: delete, path: a}]"), want: kubeadm("files: [{path: b}]")},
		"delete by field": {input: kubeadm(two), spec: patchSpec("files: [{$patch: delete, content: x}]"), want: kubeadm("files: [{path: b}]")},
		"ifAbsent": {input: kubeadm(two), spec: patchSpec("files: [{path: a, content: z}, {path: c}]", ifAbsent),
			want: kubeadm("files: [{path: a, content: x}, {path: b}, {path: c}]")},
		"a set": {input: kubeadm("joinConfiguration: {skipPhases: [a, b]}"), spec: patchSpec("joinConfiguration: {skipPhases: [c, b]}"),
			want: kubeadm("joinConfiguration: {skipPhases: [a, b, c]}")},
		"a list for another version": {
			input: object("bootstrap.cluster.x-k8s.io/v1beta1", "KubeadmConfig", "spec: {joinConfiguration: {nodeRegistration: {kubeletExtraArgs: {a: p}}}}"),
			spec:  patchSpec(args("{name: b, value: q}")), says: says("another API version")},
		"a list without a rule": {input: kubeadm("mounts: [[a, b]]"), spec: patchSpec("mounts: [[c, d]]"), says: says("loses 1")},
		"a flag that is given twice": {input: kubeadm(args("{name: a, value: p}, {name: a, value: q}, {name: b, value: p}")), files: keyedBy("name, value"),
			spec: withCRD + patchSpec(args("{name: a, value: r}, {name: b, value: r}")),
			want: kubeadm(args("{name: a, value: p}, {name: a, value: q}, {name: b, value: r}, {name: a, value: r}"))},
		"a whole list, with the schema's keys": {input: kubeadm(args("{name: a, value: p}")), files: keyedBy("name, value"),
			spec: withCRD + patchSpec(args("{name: b, value: r}, {name: a, value: p}")), want: kubeadm(args("{name: b, value: r}, {name: a, value: p}"))},
		"a directive with the schema's keys": {input: kubeadm(args("{name: a, value: p}")), files: keyedBy("name, value"),
			spec: withCRD + patchSpec(args("{$patch: merge}, {name: a, value: r}")), want: kubeadm(args("{name: a, value: r}"))},
		"a schema with other keys wins": {input: kubeadm(args("{name: a, value: p}")), files: keyedBy("value"),
			spec: withCRD + patchSpec(args("{name: b, value: p}")), want: kubeadm(args("{name: b, value: p}"))},
	})
}

func TestPodListsInAnyKind(t *testing.T) {
	check(t, map[string]rule{
		"env": {input: pot("a: {env: [{name: A, value: a}, {name: B}]}"), spec: patchSpec("a: {env: [{name: C}, {name: A, valueFrom: {}}]}"),
			want: pot("a: {env: [{name: A, valueFrom: {}}, {name: B}, {name: C}]}")},
		"a volume's source": {input: pot("volumes: [{name: a, emptyDir: {}}, {name: b}]"), spec: patchSpec("volumes: [{name: a, secret: {secretName: s}}]"),
			want: pot("volumes: [{name: a, secret: {secretName: s}}, {name: b}]")},
		"mounts": {input: pot("volumeMounts: [{name: a, mountPath: /a}]"), spec: patchSpec("volumeMounts: [{name: a, mountPath: /b}]"),
			want: pot("volumeMounts: [{name: a, mountPath: /a}, {name: a, mountPath: /b}]")},
		"tolerations, each once": {input: pot("tolerations: [{key: a}, {key: b}]"), spec: patchSpec("tolerations: [{key: c}, {key: b}]"),
			want: pot("tolerations: [{key: a}, {key: b}, {key: c}]")},
		"other items":     {input: pot("volumes: [{name: a, size: 1}]"), spec: patchSpec("volumes: [{name: b}]"), says: says("loses 1")},
		"scalars":         {input: pot("env: [A=1]"), spec: patchSpec("env: [B=1]"), says: says("loses 1")},
		"a built-in kind": {input: pod("tolerations: [{key: a}]"), spec: patchSpec("tolerations: [{key: b}]"), says: says("loses 1")},
	})
}
