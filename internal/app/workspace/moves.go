package workspace

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// addMoves adds the objects that are pruned although the result still has them, because its Kustomization or
// Application now applies them under another name or namespace, or not at all.
func (c checker) addMoves(pair versions, checked *report.Checked) {
	if checked.Upgrade.Fate != report.Kept {
		return
	}
	before, now := c.before.placingOf(pair.before), c.now.placingOf(pair.now)
	if before == nil || now == nil || slices.Equal(before, now) {
		return
	}
	stays, isListed := map[manifest.ID]bool{}, map[[2]string]bool{}
	for _, each := range c.now.deliveries(pair.now) {
		stays[each.id] = true
	}
	for _, object := range checked.Upgrade.Objects {
		isListed[[2]string{object.Kind, object.Name}] = object.State == report.Removed
	}
	var moved []report.ObjectUpgrade
	for _, each := range c.before.deliveries(pair.before) {
		if !stays[each.id] && !isListed[[2]string{each.id.Kind, each.id.Name}] && removal.IsPrunable(each.object) {
			moved = append(moved, report.ObjectUpgrade{ID: each.id, State: report.Removed, Destructive: pair.now.render().Guard.Protects(each.object)})
		}
	}
	if len(moved) > 0 && len(stays) > 0 { // if none stays, the Kustomization does not build, and prunes nothing
		checked.Upgrade.Objects = append(checked.Upgrade.Objects, moved...)
		addProblems(checked, diag.List{diag.Warnf(checked.Position, "what applies its result now moves, renames or drops %s", diag.Count(len(moved), "object"))})
	}
}

// placingOf returns the settings outside a PatchSet that decide which objects its result becomes. It is nil if nothing would prune them.
func (g *graph) placingOf(p *patchSet) (settings []string) {
	if p.application != nil {
		return []string{p.application.destination().Get("namespace").Value()}
	}
	if p.applied == nil {
		return nil
	}
	for _, k := range g.clusterOf(p).consumers(p) {
		if !k.spec().Get("prune").IsTrue() {
			continue
		}
		for _, field := range []string{"targetNamespace", "namePrefix", "nameSuffix", "patches"} {
			settings = append(settings, k.spec().Get(field).Fingerprint())
		}
	}
	return settings
}
