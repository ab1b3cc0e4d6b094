package render

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
)

// checkDroppedHooks reports the workloads that name an object which hooks: Drop left out, and which nothing else supplies.
func (r *renderer) checkDroppedHooks(chart *plan.Chart) {
	if len(chart.DroppedHooks) == 0 {
		return
	}
	remaining, supplied := r.remaining(), map[manifest.ID]bool{}
	for _, history := range remaining {
		supplied[manifest.ID{Kind: history.Final.Kind, Namespace: history.Final.Namespace, Name: history.Final.Name}] = true
	}
	for _, history := range slices.DeleteFunc(remaining, func(history *History) bool { return history.Final.IsCRD() }) {
		object := history.Final
		root, err := object.Root(r.Usage)
		r.report(diag.From(err, object.Start)...)
		visitReferences(root.Get("spec"), change.Path{}.Field("spec"), func(used manifest.ID, path change.Path) {
			isDropped := slices.ContainsFunc(chart.DroppedHooks, func(hook manifest.ID) bool {
				return hook.Kind == used.Kind && hook.Name == used.Name && cmp.Or(hook.Namespace, chart.Namespace) == history.Upstream.Namespace
			})
			if isDropped && !supplied[used] && !supplied[manifest.ID{Kind: used.Kind, Namespace: object.Namespace, Name: used.Name}] {
				problem := diag.Errorf(object.Start, "this names %s, a hook that helm.hooks: Drop leaves out", used).
					WithHint("set helm.hooks to Keep and delete the other hooks with a patch, or add that object under resources")
				problem.Object, problem.Field = object.String(), path.String()
				r.report(problem)
			}
		})
	}
}

// referencedKinds has the fields by which a Pod names another object, as KEY or PARENT.KEY. Operators use the same.
var referencedKinds = map[string]string{
	"serviceAccountName": "ServiceAccount", "serviceAccount": "ServiceAccount",
	"priorityClassName": "PriorityClass", "runtimeClassName": "RuntimeClass",
	"configMap.name": "ConfigMap", "configMapRef.name": "ConfigMap", "configMapKeyRef.name": "ConfigMap",
	"secret.name": "Secret", "secretRef.name": "Secret", "secretKeyRef.name": "Secret", "secret.secretName": "Secret",
	"imagePullSecrets.name": "Secret", "nodePublishSecretRef.name": "Secret",
	"persistentVolumeClaim.claimName": "PersistentVolumeClaim",
}

func visitReferences(value *node.Node, path change.Path, visit func(manifest.ID, change.Path)) {
	parent := path.Last()
	if parent.IsItem {
		parent = path[len(path)-2]
	}
	for _, field := range value.Entries() {
		if !field.Value.IsScalar() {
			visitReferences(field.Value, path.Field(field.Name), visit)
		} else if kind := cmp.Or(referencedKinds[field.Name], referencedKinds[parent.Name+"."+field.Name]); kind != "" {
			visit(manifest.ID{Kind: kind, Name: field.Value.Value()}, path.Field(field.Name))
		}
	}
	for i, item := range value.Elements() {
		visitReferences(item, path.Item(change.NameOrIndex(item, i)), visit)
	}
}
