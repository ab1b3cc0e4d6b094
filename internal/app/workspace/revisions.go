package workspace

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// refOf returns what a GitRepository follows, by Flux's order of precedence.
func refOf(repository *manifest.Object) string {
	ref := repository.Header().Get("spec", "ref")
	name := strings.TrimPrefix(strings.TrimPrefix(ref.Get("name").Value(), "refs/heads/"), "refs/tags/")
	return cmp.Or(ref.Get("commit").Value(), name, ref.Get("semver").Value(), ref.Get("tag").Value(), ref.Get("branch").Value(), "master")
}

// isOnOtherBranch reports whether a Kustomization reads this repository at another ref than its cluster's start, and its path is not here.
func (c *cluster) isOnOtherBranch(k *kustomization) bool {
	start := k
	for start.by != nil {
		start = start.by
	}
	return k.ref != "" && k.ref != start.ref && c.lacks(k.dir)
}

// refsOf returns the refs at which a PatchSet's cluster reads this repository, by the name of the source.
func (g *graph) refsOf(p *patchSet) map[string]string {
	refs := map[string]string{}
	if p.application != nil {
		refs["the Application "+p.application.Name] = cmp.Or(p.application.source.Get("targetRevision").Value(), "HEAD")
		return refs
	}
	if p.applied != nil && p.applied.by != nil && p.applied.by.ref != "" {
		refs[sourceKeyOf(p.applied.by.Object).String()] = p.applied.by.ref
	}
	for _, key := range p.sourceKeys() {
		if object, _ := p.Source(key); g.isThisRepository(object) { // the render reports an ambiguous source
			refs[key.String()] = refOf(object)
		}
	}
	return refs
}

// notesOnRefs is about the sources that move to another ref of this repository. Both sides were read from the commits that are compared.
func (c checker) notesOnRefs(pair versions) (notes diag.List) {
	if pair.before == nil || pair.now == nil {
		return nil
	}
	before, now := c.before.refsOf(pair.before), c.now.refsOf(pair.now)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if old := before[name]; old != "" && old != now[name] {
			notes = append(notes, diag.Notef(pair.now.At, "%s moves from %s to %s of this repository, and those two were not compared", name, old, now[name]).
				WithHint("to review that, check out %s and run: patchset check --since %s", now[name], old))
		}
	}
	return notes
}

// notesOnPin is about an Application that reads a tag or a commit which lacks its PatchSet. A tag may yet be moved.
func (g *graph) notesOnPin(ctx context.Context, a *application) diag.List {
	revision, file := a.source.Get("targetRevision").Value(), path.Join(a.source.Get("path").Value(), a.settings.File)
	// Git is not asked about each Application's branch.
	if !strings.ContainsAny(revision, "0123456789") || !g.checkout.IsPinnedWithout(ctx, revision, file) {
		return nil
	}
	return diag.List{diag.Notef(a.Start, "the Application %s is pinned to %s, which lacks %s, so Argo CD cannot render it", a.Name, revision, file).
		WithHint("give it a targetRevision that has this file")}
}
