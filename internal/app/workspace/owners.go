package workspace

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// owner is a Kustomization or Application that applied a result at the commit, and what it does now.
type owner struct {
	name string
	// before has the objects as it applied them. now has those that it applies, and is nil if that is not known.
	before, now []delivery
	isDeleted   bool
	// deletedBy is set if it stays in the repository, but the parent of that name may delete it first.
	deletedBy string
	// prunes reports whether it deletes an object that it no longer applies.
	prunes func(*manifest.Object) bool
	// interim may prune objects before a Kustomization that applied files is pointed at the result.
	interim interim
	// replaces is true if it deletes and creates what it cannot update.
	replaces bool
	// kustomization is its earlier version, and cluster the one that it is in now. Both are nil unless it is a Kustomization of a cluster that stays.
	kustomization *kustomization
	cluster       *cluster
}

// nothingPruned stands for the owners of a result whose objects all stay. An empty list would leave its removals as they are.
func nothingPruned() []owner { return []owner{{now: []delivery{}}} }

// judgeAsApplied corrects a comparison of two results by what their Kustomizations or Application make of them. Those may
// rename, change, drop or spare objects, and may themselves be deleted or pointed elsewhere.
func (c checker) judgeAsApplied(ctx context.Context, pair versions, checked *report.Checked) error {
	before := outcomeOf(pair.before)
	isFileNow := pair.now != nil && pair.now.cluster == "" // then another pair says what its cluster loses
	if checked.Upgrade == nil || !before.succeeded() || before.Provider != nil || isFileNow || outcomeOf(pair.now).Result != nil && !pair.now.render().succeeded() {
		return nil
	}
	owners := c.applicationOf(pair, checked)
	if pair.before.application == nil {
		owners = c.kustomizationsOf(ctx, pair, checked)
	}
	if len(owners) == 0 || slices.ContainsFunc(owners, func(o owner) bool { return o.now == nil }) {
		return nil
	}
	checked.Upgrade.ForgetUnapplied()
	var pruned []report.ObjectUpgrade
	for _, o := range owners {
		own, err := o.compare(renderOf(before.Result), renderOf(pair.latest().render().Result), checked.Upgrade)
		if err = cmp.Or(err, c.compareReleases(ctx, pair, o, checked)); err != nil {
			return err
		}
		if unlisted := checked.Upgrade.Unlisted(own); unlisted > 0 || o.isDeleted && len(own) > 0 {
			addProblems(checked, diag.List{o.warning(checked.Position, unlisted)})
		}
		pruned = append(pruned, own...)
	}
	checked.Upgrade.SetPruned(pruned, pair.before.application == nil)
	return nil
}

// compare returns the objects that the owner would prune, and adds the updates that would be refused to an upgrade.
func (o owner) compare(before, latest *render.Result, upgrade *report.Upgrade) (pruned []report.ObjectUpgrade, err error) {
	applied, applies := map[manifest.ID]*manifest.Object{}, map[manifest.ID]bool{}
	for _, each := range o.before {
		applied[each.id] = each.object
	}
	for _, each := range o.now {
		id := before.Identify(each.id)
		applies[id] = true
		if err := upgrade.CheckUpdate(latest, applied[id], each.object, o.replaces); err != nil {
			return nil, err
		}
	}
	for _, each := range o.before {
		if !applies[each.id] && o.prunes(each.object) || o.interim.prunes(each.object) {
			pruned = append(pruned, report.ObjectUpgrade{ID: each.id, State: report.Removed, Destructive: latest.Guard.Protects(each.object)})
		}
	}
	return pruned, nil
}

func (o owner) warning(at diag.Position, count int) diag.Diagnostic {
	if o.deletedBy != "" {
		return diag.Warnf(at, "the Kustomization %s may delete %s if it is the first to apply this change", o.deletedBy, o.name).
			WithHint("first merge a commit that gives %s prune: false", o.deletedBy)
	}
	if slices.ContainsFunc(objectsOf(o.before), o.interim.prunes) {
		return diag.Warnf(at, "%s may apply %s once more before it is pointed at the result, and then prunes what has left it", o.name, o.kustomization.dir).
			WithHint("keep those files until a later commit, or remove the whole directory")
	}
	if o.isDeleted {
		return diag.Warnf(at, "%s, which applied its result, is deleted", o.name).
			WithHint("to keep the objects, as in a rename, first merge a commit that gives it prune: false, or removes an Application's finalizer")
	}
	return diag.Warnf(at, "%s now moves, renames or drops %s of its result", o.name, diag.Count(count, "object"))
}

// kustomizationsOf returns the owners of a PatchSet that Flux applied.
func (c checker) kustomizationsOf(ctx context.Context, pair versions, checked *report.Checked) (owners []owner) {
	i := slices.IndexFunc(c.now.clusters, func(now *cluster) bool {
		return slices.Contains(now.patchSets, pair.now) || pair.before.applied != nil && now.name == c.before.clusterOf(pair.before).name
	})
	if i < 0 && pair.before.applied != nil && c.isRetired(c.before.clusterOf(pair.before)) {
		return nothingPruned()
	}
	// What the cluster loses of a result that only other PatchSets read shows in theirs.
	if pair.before.applied != nil && len(pair.before.consumptions()) == 0 && c.before.clusterOf(pair.before).isRead(pair.before) {
		return nothingPruned()
	}
	if i < 0 || pair.before.cluster == "" {
		return nil
	}
	for _, each := range pair.before.consumptions() {
		owners = append(owners, c.ownerOf(ctx, pair, each, c.now.clusters[i], checked))
	}
	return owners
}

// ownerOf returns what has become of one Kustomization of the commit.
func (c checker) ownerOf(ctx context.Context, pair versions, consumed consumption, now *cluster, checked *report.Checked) owner {
	old, k := consumed.by, now.versionOf(consumed.by)
	o := owner{name: "the Kustomization " + old.Name, before: deliveriesOf(pair.before, consumed.objects, "", ""), kustomization: old, cluster: now}
	o.interim = now.interimOf(ctx, old)
	prunes := old.deletesItsObjects()
	switch parent := now.formerParent(ctx, old); {
	case k == nil && now.mayStillApply(old.applied):
	case k == nil && now.orphans(ctx, old.applied):
		if pair.now == nil { // otherwise it goes on applying the result
			prunes, o.now = false, []delivery{}
		}
	case k == nil:
		o.isDeleted, o.now = true, []delivery{}
	case parent != nil:
		o.isDeleted, o.deletedBy, o.now = true, parent.Name, []delivery{}
	default:
		prunes, o.replaces = k.prunes(), k.spec().Get("force").IsTrue()
		was, is := c.before.clusterWith(old).variablesOf(old), now.variablesOf(k)
		if name := cmp.Or(was.guessedOf(is, pair.before.render().Output), is.guessedOf(was, pair.latest().render().Output)); name != "" {
			note := diag.Notef(k.Start, "what %s applies is not compared, since on one side only the cluster may have the value of %s", o.name, name)
			checked.Unchecked = append(slices.Clip(checked.Unchecked), note.WithHint("to compare it, pass --set %s=VALUE", name))
		} else if objects, isKnown := now.inventory(ctx, k); isKnown || !prunes {
			o.now = deliveriesOf(pair.before, objects, "", "")
		}
	}
	o.prunes = func(object *manifest.Object) bool { return prunes && old.mayPrune(object) }
	return o
}

// applicationOf returns the owner of a PatchSet that Argo CD applied. Any sync may prune, whatever the sync policy says.
func (c checker) applicationOf(pair versions, checked *report.Checked) []owner {
	old := pair.before.application
	if old == nil {
		return nil
	}
	o := owner{name: "the Application " + old.Name, before: c.before.deliveries(pair.before)}
	spares := "Prune=false"
	for _, p := range c.now.patchSets {
		if p.application != nil && p.application.Name == old.Name && p.cluster == pair.before.cluster {
			o.now = append(o.now, c.now.deliveries(p)...)
		}
	}
	switch now := c.now.applications[applicationKey{pair.before.cluster, old.Name}]; {
	case now != nil && len(c.now.pluginSources(now.Header().Get("spec"))) == 0:
		checked.Unchecked = append(slices.Clip(checked.Unchecked), diag.Notef(now.Start, "%s no longer uses the plugin, so what it applies now is not compared", o.name))
		return nothingPruned() // as far as is known
	case now != nil || c.now.mayHide(pair.before):
	case old.deletesItsObjects():
		o.isDeleted, o.now, spares = true, []delivery{}, "Delete=false"
	default:
		return nothingPruned()
	}
	o.prunes = func(object *manifest.Object) bool { return !object.HasSyncOption(spares) }
	return []owner{o}
}

// resourcesFinalizer makes Argo CD delete what an Application applied along with it.
const resourcesFinalizer = "resources-finalizer.argocd.argoproj.io"

func (a *application) deletesItsObjects() bool {
	return slices.ContainsFunc(a.Header().Get("metadata", "finalizers").Strings(), func(name string) bool { return strings.HasPrefix(name, resourcesFinalizer) })
}
