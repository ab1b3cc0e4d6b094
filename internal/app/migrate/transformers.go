package migrate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// kindsAmong returns a pattern for those of the kinds that the input has. If that is not known, it has all.
func (m *migrator) kindsAmong(kinds string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(kinds), func(kind string) bool {
		return !m.upstream.Incomplete && !slices.ContainsFunc(m.upstream.Objects, func(history *render.History) bool { return history.Upstream.Kind == kind })
	}), "|")
}

// metadataPatches carries labels and annotations to where kustomize puts them, in the common kinds.
func (m *migrator) metadataPatches(l layer) (entries []*node.Node) {
	const workloads = "Deployment ReplicaSet DaemonSet StatefulSet"
	add := func(name string, pairs *node.Node, kinds string, paths ...string) {
		if kinds != ".*" {
			kinds = m.kindsAmong(kinds)
		}
		if kinds != "" && len(pairs.Entries()) > 0 {
			entries = append(entries, entry(name, node.StringMap(map[string]string{"kind": kinds}), nest(pairs.Normalized(false), paths...)))
		}
	}
	inTemplates := func(field string, pairs *node.Node) {
		add("pod-"+field, pairs, workloads+" ReplicationController Job", "spec.template.metadata."+field)
		add("job-"+field, pairs, "CronJob", "spec.jobTemplate.metadata."+field, "spec.jobTemplate.spec.template.metadata."+field)
	}
	common := node.NewMap().With("pairs", l.field("commonLabels")).With("includeSelectors", node.NewBool(true))
	for _, labels := range append(slices.Clone(l.field("labels").Elements()), common) {
		pairs, inSelectors := labels.Get("pairs"), labels.Get("includeSelectors").IsTrue()
		if add("labels", pairs, ".*", "metadata.labels"); inSelectors || labels.Get("includeTemplates").IsTrue() {
			inTemplates("labels", pairs)
		}
		if inSelectors {
			add("selectors", pairs, workloads+" PodDisruptionBudget", "spec.selector.matchLabels")
			add("service-selectors", pairs, "Service ReplicationController", "spec.selector")
		}
		if labels.Get("fields") != nil {
			m.Left = append(m.Left, "labels.fields")
		}
	}
	add("annotations", l.field("commonAnnotations"), ".*", "metadata.annotations")
	inTemplates("annotations", l.field("commonAnnotations"))
	return entries
}

// problemsOf counts the errors and the warnings of a spec.
func (m *migrator) problemsOf(spec *node.Node) (failures, warnings int) {
	problems := m.render(spec).Diagnostics
	return len(problems.Only(diag.Error)), len(problems.Only(diag.Warning))
}

func (m *migrator) addNamespace() {
	var to *node.Node
	for _, each := range m.layers {
		if own := each.field("namespace"); own.Value() != "" && !own.Absent() {
			to = own
		}
	}
	if to == nil {
		return
	}
	if len(m.inputs) == 0 {
		return // the charts have it as their release's namespace
	}
	// Kustomize leaves other mentions of the old namespace as they are, and the objects of charts where they are.
	move := node.NewMap().With("to", to).With("mentions", node.NewString(string(v1alpha1.PolicyWarn)))
	for _, namespace := range m.chartNamespaces {
		move = move.Appending("exclude", node.StringMap(map[string]string{"namespace": namespace}))
	}
	moved := m.spec.With("namespace", node.Flow(move))
	before, _ := m.problemsOf(m.spec)
	if after, _ := m.problemsOf(moved); after > before {
		m.Left = append(m.Left, "namespace")
	} else {
		m.spec = moved
	}
}

func (m *migrator) addImages() {
	for _, each := range m.layers {
		for _, written := range each.field("images").Elements() {
			if !m.tryAdding("images", written, written.With("optional", node.NewBool(true)).WithComment("it changes nothing here")) {
				m.Left = append(m.Left, "the image "+written.Get("name").Value())
			}
		}
	}
}

// tryAdding adds the first of the entries that brings in no problem, or else the first that brings no error.
func (m *migrator) tryAdding(field string, entries ...*node.Node) bool {
	failures, warnings := m.problemsOf(m.spec)
	var tolerable *node.Node
	for _, each := range entries {
		spec := m.spec.Appending(field, each)
		if f, w := m.problemsOf(spec); f <= failures && w <= warnings {
			m.spec = spec
			return true
		} else if f <= failures {
			tolerable = cmp.Or(tolerable, spec)
		}
	}
	m.spec = cmp.Or(tolerable, m.spec)
	return tolerable != nil
}
