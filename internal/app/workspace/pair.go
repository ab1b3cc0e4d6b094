package workspace

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// versions is a PatchSet at the commit and now. Either may be nil.
type versions struct{ before, now *patchSet }

func (v versions) latest() *patchSet { return cmp.Or(v.now, v.before) }

func (v versions) isSelected() bool {
	return v.now != nil && v.now.selected || v.before != nil && v.before.selected
}

// pairPatchSets finds each PatchSet of the commit again. In a cluster that is by its name, so one that is renamed counts
// as deleted and new. A file is looked for in its place, else moved to another, else as what has become of it. One that
// leaves its directory while others have its name is new, since each directory may be another cluster.
func pairPatchSets(before, now *graph) []versions {
	pairs := make([]versions, len(now.patchSets))
	for i, p := range now.patchSets {
		pairs[i].now = p
	}
	unpaired := slices.Clone(before.patchSets)
	for _, isSame := range []func(a, b *patchSet) bool{
		func(a, b *patchSet) bool { return samePlace(a, b) && sameFile(a, b) && sameName(a, b) },
		func(a, b *patchSet) bool {
			isNear := a.cluster != "" || path.Dir(a.At.File) == path.Dir(b.At.File) || before.hasUniqueName(a) && now.hasUniqueName(b)
			return samePlace(a, b) && a.Name != "" && sameName(a, b) && isNear
		},
		func(a, b *patchSet) bool { return samePlace(a, b) && a.application != nil },
		// Its cluster's directory was renamed, or it is reached by Flux or Argo CD on one side only.
		func(a, b *patchSet) bool {
			isOneCluster := a.cluster == "" || b.cluster == "" || !now.hasCluster(a.cluster) && !before.hasCluster(b.cluster)
			movedAlong := a.applied != nil && b.applied != nil && pathInCluster(before, a) == pathInCluster(now, b)
			return isOneCluster && (sameFile(a, b) || movedAlong) && sameName(a, b)
		},
		func(a, b *patchSet) bool { return samePlace(a, b) && sameFile(a, b) && (a.Name == "" || b.Name == "") },
	} {
		for i, pair := range pairs {
			if j := slices.IndexFunc(unpaired, func(old *patchSet) bool { return pair.before == nil && isSame(old, pair.now) }); j >= 0 {
				pairs[i].before = unpaired[j]
				unpaired = slices.Delete(unpaired, j, j+1)
			}
		}
	}
	return append(pairs, now.deleted(pairs, unpaired)...)
}

// deleted returns the PatchSets of the commit that are gone from this state, or from their clusters.
func (g *graph) deleted(pairs []versions, unpaired []*patchSet) (gone []versions) {
	for _, pair := range pairs {
		if g.hasDropped(pair.before, pair.now) {
			unpaired = append(unpaired, pair.before)
		}
	}
	for _, old := range unpaired {
		if !g.mayHide(old) {
			gone = append(gone, versions{before: old})
		}
	}
	return gone
}

// hasDropped reports whether a cluster no longer gets a PatchSet whose file is still there. For that cluster it is deleted.
func (g *graph) hasDropped(before, now *patchSet) bool {
	mayStillApply := func(c *cluster) bool {
		return c.name == before.cluster && before.applied != nil && c.mayStillApply(before.applied)
	}
	if before == nil || before.cluster == "" || now.cluster != "" {
		return false
	}
	return before.application != nil || g.hasCluster(before.cluster) && !slices.ContainsFunc(g.clusters, mayStillApply)
}

// pathInCluster returns the path of an applied PatchSet's file from its cluster's directory.
func pathInCluster(g *graph, p *patchSet) string {
	return strings.TrimPrefix(p.At.File, g.clusterOf(p).dir)
}

func sameName(a, b *patchSet) bool { return a.Name == b.Name && a.Namespace == b.Namespace }
func sameFile(a, b *patchSet) bool { return a.At.File == b.At.File }

func samePlace(a, b *patchSet) bool {
	return a.cluster == b.cluster && a.describe().Application == b.describe().Application
}

func (g *graph) hasUniqueName(p *patchSet) bool {
	return !slices.ContainsFunc(g.patchSets, func(other *patchSet) bool { return other != p && other.cluster == p.cluster && sameName(other, p) })
}

func (g *graph) hasCluster(name string) bool {
	return slices.ContainsFunc(g.patchSets, func(p *patchSet) bool { return p.cluster == name }) || g.clusterNamed(name) != nil
}

// mayHide reports whether a PatchSet of the other state may be behind something that could not be read in this one.
func (g *graph) mayHide(p *patchSet) bool {
	return slices.ContainsFunc(g.patchSets, func(other *patchSet) bool { return other.Name == "" && sameFile(other, p) }) ||
		slices.ContainsFunc(g.skipped, func(s skipped) bool {
			switch {
			case p.applied != nil:
				return p.applied.isBehind(s.Namespace, s.Name) && s.Cluster == p.cluster
			case p.application != nil:
				return s.Name == p.application.Name || s.Kind == "ApplicationSet" && s.File == p.application.Start.File
			}
			return s.covers != nil && s.covers(p.Entry.Name)
		})
}
