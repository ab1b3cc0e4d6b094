package workspace

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/history"
)

// addFluxClusters makes a cluster of each directory with Kustomizations that no other leads to.
func (g *graph) addFluxClusters(ctx context.Context) {
	trials := g.findStarts(ctx)
	var clusters []*cluster
	for _, trial := range trials {
		// A Kustomization that its bootstrapped directory does not list is switched off, or applied by hand.
		if !trial.appliesItsDirectory() && slices.ContainsFunc(trials, func(other *cluster) bool { return other.name == trial.name && other.appliesItsDirectory() }) {
			trial.name = g.clusterName(trial.starts[0].file)
		}
		i := slices.IndexFunc(clusters, func(c *cluster) bool { return c.name == trial.name })
		if i < 0 {
			i, clusters = len(clusters), append(clusters, &cluster{graph: g, name: trial.name, dir: trial.dir})
		}
		if start := trial.starts[0]; !slices.ContainsFunc(clusters[i].starts, start.isSameObject) {
			clusters[i].starts = append(clusters[i].starts, start)
		}
	}
	for _, c := range clusters {
		c.others = slices.DeleteFunc(slices.Clone(trials), func(other *cluster) bool { return other.name == c.name })
		c.follow(ctx)
	}
	g.clusters = withoutLedTo(clusters) // a PatchSet's result may lead to Kustomizations too
	slices.SortFunc(g.clusters, func(a, b *cluster) int { return strings.Compare(a.name, b.name) })
	for _, c := range g.clusters {
		c.checkProducers()
		g.patchSets, g.skipped = append(g.patchSets, c.patchSets...), append(g.skipped, c.skippedObjects()...)
		for file := range c.read {
			g.reached[file] = true
		}
	}
	g.skipped = onePerReason(g.skipped)
}

// appliesItsDirectory reports whether a cluster's start builds the directory that it is named after, as after a bootstrap.
func (c *cluster) appliesItsDirectory() bool {
	return c.kustomizations[0].dir != "" && history.RealPath(c.kustomizations[0].dir) == history.RealPath(c.dir)
}

// onePerReason keeps the first of the selected Kustomizations that lack the same source. While that is missing, it is not
// known which of them lead to the others.
func onePerReason(all []skipped) []skipped {
	seen := map[string]bool{}
	for i, each := range all {
		if each.selected && each.covers == nil && len(each.Unchecked) == 1 && strings.HasSuffix(each.Unchecked[0].Message, sourceIsMissing) {
			all[i].selected, seen[each.Unchecked[0].Message] = !seen[each.Unchecked[0].Message], true
		}
	}
	return all
}

// findStarts returns, for each Kustomization that no other leads to, the cluster that it alone would give.
func (g *graph) findStarts(ctx context.Context) []*cluster {
	// The likely starts go first, so that few of the others are built as they are written, which no cluster does.
	rank := func(object *manifest.Object) int {
		if object.Name == bootstrapName {
			return -1
		}
		return strings.Count(history.RealPath(object.Start.File), "/")
	}
	candidates := slices.SortedStableFunc(slices.Values(g.index().Kustomizations), func(a, b *manifest.Object) int { return cmp.Compare(rank(a), rank(b)) })
	trials := g.fluxInstances(ctx)
	for _, object := range candidates {
		file := history.RealPath(object.Start.File)
		if object.Header().Get("spec", "sourceRef").Absent() || slices.ContainsFunc(trials, func(c *cluster) bool { return c.read[file] }) {
			continue
		}
		trial := &cluster{graph: g, dir: path.Dir(object.Start.File), starts: []*applied{g.written(object)}}
		if path.Base(history.RealPath(trial.dir)) == bootstrapName {
			trial.dir = path.Join(trial.dir, "..")
		}
		trial.name = g.clusterName(trial.dir)
		trial.settle(ctx)
		trials = append(trials, trial)
	}
	return withoutLedTo(trials)
}

// fluxInstances returns a cluster for each directory of this repository that the Flux Operator syncs.
func (g *graph) fluxInstances(ctx context.Context) []*cluster {
	var clusters []*cluster
	for _, object := range g.index().Syncs {
		c := &cluster{graph: g, starts: []*applied{g.written(object)}}
		c.settle(ctx)
		// A path that is not there is one that an overlay replaces.
		c.dir = c.kustomizations[0].dir
		if c.dir != "" && !g.lacks(c.dir) {
			c.name, clusters = g.clusterName(c.dir), append(clusters, c)
		}
	}
	return clusters
}

// clusterName is a directory's path from the top, so that it does not depend on where the command runs.
func (g *graph) clusterName(dir string) string {
	if g.checkout.Repository != nil {
		if relative, isInside := g.checkout.Within(dir); isInside {
			return relative
		}
	}
	return dir
}

// withoutLedTo drops the clusters whose starts another one applies. Of several that lead to each other, the first stays.
func withoutLedTo(clusters []*cluster) []*cluster {
	for i := len(clusters) - 1; i >= 0; i-- {
		c := clusters[i]
		isStart := func(start *applied) bool {
			file := history.RealPath(start.file)
			return !slices.ContainsFunc(clusters, func(other *cluster) bool { return other != c && other.read[file] })
		}
		// The Flux Operator's Kustomization is in no file, so whoever applies its FluxInstance does not lead to it.
		isSync := func(start *applied) bool { return slices.Contains(c.index().Syncs, start.Object) }
		if !slices.ContainsFunc(c.starts, isStart) && !slices.ContainsFunc(c.starts, isSync) {
			clusters = slices.Delete(clusters, i, i+1)
		}
	}
	return clusters
}

// clusterOf returns the cluster of a PatchSet that Flux applies.
func (g *graph) clusterOf(p *patchSet) *cluster {
	return g.clusters[slices.IndexFunc(g.clusters, func(c *cluster) bool { return slices.Contains(c.patchSets, p) })]
}

// isForced reports whether every Kustomization that applies a PatchSet's result replaces what it cannot update.
func (g *graph) isForced(p *patchSet) bool {
	if p == nil || p.applied == nil {
		return false
	}
	consumers := g.clusterOf(p).consumers(p)
	return len(consumers) > 0 && !slices.ContainsFunc(consumers, func(k *kustomization) bool { return !k.spec().Get("force").IsTrue() })
}
