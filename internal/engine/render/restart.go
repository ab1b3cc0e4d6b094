package render

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// configDigests holds a digest for each ConfigMap of the output, by name and then by namespace.
type configDigests map[string]map[string][]byte

func (r *renderer) annotateConfigDigests() {
	if r.RestartOnConfigChange == nil {
		return
	}
	step, digests := r.beginBuiltIn("restartOnConfigChange", *r.RestartOnConfigChange), configDigests{}
	var users []int
	for _, position := range r.index.Find(nil, nil) {
		switch object := r.index.At(position); {
		case object.Group == "" && object.Kind == "ConfigMap":
			root, err := object.Root(r.Usage)
			r.reportFrom(step, diag.From(err, object.Start)...)
			digests.add(object.ID, workload.ConfigDigest(root))
		case !object.IsCRD() && !r.HoldsValues(object):
			users = append(users, position)
		}
	}
	r.editAll(step, step.At, users, func(a *attempt, root workload.Site) *node.Node {
		// Of Kubernetes' other kinds, a Job's template cannot change, and a CronJob's need not.
		if root.Place.IsBuiltin() && !slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, a.object.Kind) {
			return root.Value
		}
		return root.WithoutLayouts().Edit(schema.PodTemplate, func(template workload.Site) *node.Node {
			return a.annotate(template, digests.of(workload.ConfigMapsOf(template.Value), a.object.Namespace))
		})
	})
}

func (d configDigests) add(id manifest.ID, digest []byte) {
	if d[id.Name] == nil {
		d[id.Name] = map[string][]byte{}
	}
	d[id.Name][id.Namespace] = digest
}

// of returns one digest for those of the ConfigMaps that are in the output, or "". An object that
// states no namespace may end up beside any other.
func (d configDigests) of(names []string, namespace string) string {
	var all []byte
	for _, name := range names {
		if digest := d[name][namespace]; digest != nil {
			all = append(all, digest...)
			continue
		}
		for _, other := range slices.Sorted(maps.Keys(d[name])) {
			if other == "" || namespace == "" {
				all = append(all, d[name][other]...)
			}
		}
	}
	if all == nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(all))
}

func (a *attempt) annotate(template workload.Site, digest string) *node.Node {
	if digest == "" {
		return template.Value
	}
	metadata := template.Value.Get("metadata")
	annotations, path := metadata.Get("annotations"), template.Path.Field("metadata").Field("annotations")
	if a.reached = true; metadata.IsPlaceholder() || annotations.IsPlaceholder() {
		a.fail(fmt.Errorf("%s cannot be added to, since it is a placeholder; give that a value under variables", path))
		return template.Value
	}
	before, after := annotations.Get(v1alpha1.ConfigDigestAnnotation), node.NewString(digest)
	if a.changes = append(a.changes, change.Change{Path: path.Field(v1alpha1.ConfigDigestAnnotation), Before: before, After: after}); node.Equal(before, after) {
		return template.Value
	}
	return template.Value.With("metadata", metadata.With("annotations", annotations.With(v1alpha1.ConfigDigestAnnotation, after)))
}
