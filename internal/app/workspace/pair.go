package workspace

import (
	"path"
	"slices"
)

// versions is a PatchSet at the commit and now. Either may be nil.
type versions struct{ before, now *patchSet }

// pairPatchSets finds each PatchSet of the commit again: in its file, else moved to another, else as what has become of
// its file. One that is renamed counts as deleted and new, as in a cluster. So does one that leaves its directory while
// others have its name, since each directory may be another cluster.
func pairPatchSets(before, now []*patchSet) []versions {
	pairs := make([]versions, len(now))
	for i, p := range now {
		pairs[i].now = p
	}
	unpaired := slices.Clone(before)
	for _, isSame := range []func(a, b *patchSet) bool{
		func(a, b *patchSet) bool { return a.At.File == b.At.File && sameName(a, b) },
		func(a, b *patchSet) bool {
			return a.Name != "" && sameName(a, b) && (path.Dir(a.At.File) == path.Dir(b.At.File) || hasUniqueName(a, before) && hasUniqueName(b, now))
		},
		func(a, b *patchSet) bool { return a.At.File == b.At.File && (a.Name == "" || b.Name == "") },
	} {
		for i, pair := range pairs {
			if j := slices.IndexFunc(unpaired, func(old *patchSet) bool { return pair.before == nil && isSame(old, pair.now) }); j >= 0 {
				pairs[i].before = unpaired[j]
				unpaired = slices.Delete(unpaired, j, j+1)
			}
		}
	}
	for _, old := range unpaired {
		isUnreadable := func(p *patchSet) bool { return p.Name == "" && p.At.File == old.At.File }
		if !slices.ContainsFunc(now, isUnreadable) {
			pairs = append(pairs, versions{before: old})
		}
	}
	return pairs
}

func sameName(a, b *patchSet) bool { return a.Name == b.Name && a.Namespace == b.Namespace }

func hasUniqueName(p *patchSet, all []*patchSet) bool {
	return !slices.ContainsFunc(all, func(other *patchSet) bool { return other != p && sameName(other, p) })
}
