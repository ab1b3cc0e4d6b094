package workspace

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
)

// placement identifies an object among all clusters.
type placement struct {
	cluster string
	id      manifest.ID
}

// delivery is an object as it reaches a cluster.
type delivery struct {
	placement
	object *manifest.Object
	from   *patchSet
}

// conflicts returns an error for each PatchSet whose result has another version of an object than a second result of its
// cluster has. The two would overwrite each other for ever.
func (g *graph) conflicts() map[*patchSet]diag.List {
	first, problems := map[placement]delivery{}, map[*patchSet]diag.List{}
	for _, each := range slices.Concat(parallel.Map(g.withSelectedClusters(), func(p *patchSet) []delivery { return g.deliveries(p) })...) {
		other, seen := first[each.placement]
		if !seen {
			first[each.placement] = each
		} else if other.from != each.from && differ(other.object, each.object) {
			problems[each.from] = append(problems[each.from], conflict(each, other))
			problems[other.from] = append(problems[other.from], conflict(other, each))
		}
	}
	return problems
}

func conflict(own, other delivery) diag.Diagnostic {
	problem := diag.Errorf(own.from.At, "the cluster gets another version of this object from %s", other.from.describe().NameInCluster()).
		WithHint("delete it from one of the two results with a patch, or make both the same")
	problem.Object, problem.Kind = own.id.String(), "conflict with "+other.from.describe().Label()
	return problem
}

func differ(a, b *manifest.Object) bool {
	content := func(object *manifest.Object) *node.Node {
		root, _ := object.Root(limit.NewUsage()) // it has been rendered
		return root.With("metadata", root.Get("metadata").With("namespace", nil))
	}
	return a.Text() != b.Text() && !node.Equal(content(a), content(b))
}

// withSelectedClusters returns all PatchSets of the clusters that have a selected one.
func (g *graph) withSelectedClusters() []*patchSet {
	clusters := map[string]bool{}
	for _, p := range g.patchSets {
		clusters[p.cluster] = clusters[p.cluster] || p.selected && p.cluster != ""
	}
	return slices.DeleteFunc(slices.Clone(g.patchSets), func(p *patchSet) bool { return !clusters[p.cluster] })
}

// deliveries returns a result's objects as they are applied. One that only other PatchSets read is not applied.
func (g *graph) deliveries(p *patchSet) []delivery {
	result := p.render()
	if !result.succeeded() {
		return nil
	}
	if p.application != nil {
		return deliveriesOf(p, result.Output, p.cluster, p.application.destination().Get("namespace").Value())
	}
	c := g.clusterOf(p)
	if len(p.consumptions()) == 0 && !c.isRead(p) {
		return deliveriesOf(p, result.Output, p.cluster, "")
	}
	var all []delivery
	for _, each := range p.consumptions() {
		all = append(all, deliveriesOf(p, each.objects, c.nameOf(&applied{by: each.by}), "")...)
	}
	return all
}

// deliveriesOf identifies objects by the schemas of a PatchSet that has rendered. The namespace is for those that state none.
func deliveriesOf(p *patchSet, objects []*manifest.Object, cluster, namespace string) []delivery {
	all := []delivery{}
	for _, object := range objects {
		id := object.ID
		id.Namespace = cmp.Or(id.Namespace, namespace)
		if !object.Generated {
			all = append(all, delivery{placement{cluster, p.render().Identify(id)}, object, p})
		}
	}
	return all
}
