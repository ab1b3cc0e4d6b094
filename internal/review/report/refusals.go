package report

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/engine/update"
	"github.com/patchset-dev/patchset/internal/engine/validation"
)

// Refusal is a reason for which the API server would refuse an object after the upgrade.
type Refusal struct {
	Object manifest.ID `json:"object"`
	// PatchSet is set if the object belongs to another one than the upgrade.
	PatchSet string `json:"patchSet,omitempty"`
	// CRD names the changed CRD that the object no longer fits. It is empty if the object's own update is refused.
	CRD string `json:"crd,omitempty"`
	// Invalid is true if the object could not be created either.
	Invalid bool        `json:"invalid,omitempty"`
	Path    change.Path `json:"path"`
	Message string      `json:"message"`
	Hint    string      `json:"hint,omitempty"`

	// release names the HelmRelease that has the object, if one does. Neither Flux's force nor Argo CD's replaces it then.
	release string
}

// IsSolvedByReplacing reports whether the object would be accepted if it were deleted and created again.
func (r Refusal) IsSolvedByReplacing() bool { return r.CRD == "" && !r.Invalid }

// IsSolvedByForce reports whether Flux or Argo CD can be told to do that.
func (r Refusal) IsSolvedByForce() bool { return r.IsSolvedByReplacing() && r.release == "" }

type groupKind struct{ group, kind string }

// crdsAmong returns the CRDs that there are after a change, by the kind that they define.
func crdsAmong(pairs []pair) map[groupKind]pair {
	crds := map[groupKind]pair{}
	for _, p := range pairs {
		if p.id.IsCRD() && p.after != nil {
			spec := p.after.Header().Get("spec")
			crds[groupKind{spec.Get("group").Value(), spec.Get("names", "kind").Value()}] = p
		}
	}
	return crds
}

func (p pair) isChanged() bool {
	return p.before != nil && p.after != nil && !sameText(p.before, p.after)
}

func (p pair) versions() update.Versions { return update.Versions{Before: p.before, After: p.after} }

// checkOwnResources checks the custom resources of a result against the CRDs that change in it.
func (u *Upgrade) checkOwnResources(checker *update.Checker, pairs []pair) error {
	crds := crdsAmong(pairs)
	for _, resource := range pairs {
		if crd := crds[groupKind{resource.id.Group, resource.id.Kind}]; resource.after != nil && crd.isChanged() {
			faults, err := checker.NewFaults(crd.versions(), resource.versions())
			if err != nil {
				return err
			}
			u.addFaults(Refusal{Object: resource.id, CRD: crd.id.Name}, faults)
		}
	}
	return nil
}

func (u *Upgrade) addFaults(refusal Refusal, faults []validation.Fault) {
	for _, fault := range faults {
		refusal.Path, refusal.Message, refusal.Hint = fault.Path, fault.Message, fault.Hint
		u.Refusals = append(u.Refusals, refusal)
	}
}

// ExcuseUpdates drops the refused updates, for a result whose objects are replaced where they cannot be updated.
func (u *Upgrade) ExcuseUpdates() {
	u.Refusals = slices.DeleteFunc(u.Refusals, Refusal.IsSolvedByForce)
	u.conclude()
}

// Versions is one PatchSet of a check, as it was passed to Since, and the Upgrade that came back.
type Versions struct {
	Label       string
	Before, Now *render.Result
	Upgrade     *Upgrade
}

// provided is a CRD in the result of one PatchSet.
type provided struct {
	crd pair
	by  *Upgrade
}

// JudgeTogether adds to each upgrade what only shows across PatchSets, and updates its OK. applied has the objects that
// the cluster now gets without a PatchSet.
//
// It is not known which PatchSets share a cluster. So a custom resource whose PatchSet has no CRD for it is
// refused only if every PatchSet that has such a CRD changes it so that the resource no longer fits.
func JudgeTogether(all []Versions, applied map[manifest.ID]bool) error {
	all = slices.DeleteFunc(slices.Clone(all), func(v Versions) bool { return v.Upgrade == nil })
	pairs, providers := make([][]pair, len(all)), map[groupKind][]provided{}
	for i, each := range all {
		pairs[i] = each.pairs()
		for kind, crd := range crdsAmong(pairs[i]) {
			providers[kind] = append(providers[kind], provided{crd: crd, by: each.Upgrade})
		}
	}
	var checker update.Checker
	for i, each := range all {
		own := crdsAmong(pairs[i])
		for _, resource := range pairs[i] {
			kind := groupKind{resource.id.Group, resource.id.Kind}
			if resource.after == nil || own[kind].after != nil {
				continue
			}
			if err := checkAgainstAll(&checker, providers[kind], resource, each.Label); err != nil {
				return err
			}
		}
		hideSecretsInRefusals(all, each)
	}
	spareMovedObjects(all, applied)
	for _, each := range all {
		each.Upgrade.conclude()
	}
	return nil
}

// pairs takes a PatchSet whose input cannot be read now for unchanged.
func (v Versions) pairs() []pair {
	before, now := cmp.Or(v.Before, &render.Result{}), cmp.Or(v.Now, &render.Result{})
	if now.Incomplete {
		now = before
	}
	return pairResults(before, now)
}

func checkAgainstAll(checker *update.Checker, providers []provided, resource pair, label string) error {
	if slices.ContainsFunc(providers, func(provider provided) bool { return !provider.crd.isChanged() }) {
		return nil
	}
	found := make([][]validation.Fault, len(providers))
	for i, provider := range providers {
		var err error
		if found[i], err = checker.NewFaults(provider.crd.versions(), resource.versions()); len(found[i]) == 0 || err != nil {
			return err
		}
	}
	for i, provider := range providers {
		provider.by.addFaults(Refusal{Object: resource.id, PatchSet: label, CRD: provider.crd.id.Name}, found[i])
	}
	return nil
}

// spareMovedObjects takes a deleted PatchSet's object for moved if another one gains it, as in a rename, or if it is applied without one.
func spareMovedObjects(all []Versions, applied map[manifest.ID]bool) {
	added := map[manifest.ID]bool{}
	for _, each := range all {
		for _, object := range each.Upgrade.Objects {
			added[object.ID] = added[object.ID] || object.State == Added
		}
	}
	for _, each := range all {
		for i, object := range each.Upgrade.Objects {
			if each.Upgrade.Fate == Deleted && (added[object.ID] || applied[object.ID]) {
				each.Upgrade.Objects[i].Destructive = false
			}
		}
	}
}
