package report

import (
	"errors"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// ForgetUnapplied drops the invalid values and the reinstalls among the result's own objects, which a Kustomization's
// patches may undo. CheckUpdate finds those that stay.
func (u *Upgrade) ForgetUnapplied() {
	u.Refusals = slices.DeleteFunc(u.Refusals, func(each Refusal) bool { return each.Invalid && each.release == "" })
	reinstalled := map[string]bool{}
	u.Objects = slices.DeleteFunc(u.Objects, func(each ObjectUpgrade) bool {
		if each.Release != each.ID.String() {
			return false
		}
		reinstalled[each.Release] = true
		return true
	})
	u.Diagnostics = slices.DeleteFunc(u.Diagnostics, func(d diag.Diagnostic) bool { return reinstalled[d.Object] && errors.Is(d, errReinstalled) })
}

// CheckUpdate adds the refusals of an object as it is after a Kustomization's patches and postBuild. The result has
// the schemas and the guard. before is nil for a new object.
func (u *Upgrade) CheckUpdate(result *render.Result, before, after *manifest.Object, isReplaced bool) error {
	if sameText(before, after) {
		return nil
	}
	u.checkReinstall(result.Guard, before, after)
	c := comparison{Upgrade: &Upgrade{}, current: result, other: result}
	_, err := c.checkUpdate(pair{id: after.ID, before: before, after: after})
	if isReplaced {
		c.ExcuseUpdates()
	}
	for _, refusal := range c.Refusals {
		u.addRefusal(refusal)
	}
	return err
}

func (u *Upgrade) addRefusal(refusal Refusal) {
	isListed := func(other Refusal) bool {
		return isNamesake(other.Object, refusal.Object) && slices.Equal(other.Path, refusal.Path)
	}
	if !slices.ContainsFunc(u.Refusals, isListed) {
		u.Refusals = append(u.Refusals, refusal)
	}
}

// AddDangersInReleases adds what another comparison finds that Helm would delete, or fail to update. Its refusals take
// the place of those in the named releases.
func (u *Upgrade) AddDangersInReleases(other *Upgrade, names []string) {
	u.Refusals = slices.DeleteFunc(u.Refusals, func(each Refusal) bool { return slices.Contains(names, each.release) })
	for _, refusal := range other.Refusals {
		if refusal.release != "" {
			u.addRefusal(refusal)
		}
	}
	for _, object := range other.Objects {
		isListed := func(own ObjectUpgrade) bool {
			return own.State == Removed && own.Release != "" && isNamesake(own.ID, object.ID)
		}
		switch i := slices.IndexFunc(u.Objects, isListed); {
		case !object.Destructive || object.Release == "":
		case i >= 0: // if the PatchSet is still there, its own comparison has judged this removal
			u.Objects[i].Destructive = u.Objects[i].Destructive || u.Fate == Deleted
		default:
			u.Objects = append(u.Objects, object)
		}
	}
	u.conclude()
}

// isNamesake is true for an object of a result, and the same object once it has been put into a namespace.
func isNamesake(own, applied manifest.ID) bool {
	return own.Kind == applied.Kind && own.Name == applied.Name
}

// removedOwn returns the positions of the result's own removed objects, by kind and name.
func (u *Upgrade) removedOwn() map[[2]string][]int {
	positions := map[[2]string][]int{}
	for i, object := range u.Objects {
		if key := [2]string{object.Kind, object.Name}; object.State == Removed && object.Release == "" {
			positions[key] = append(positions[key], i)
		}
	}
	return positions
}

// Unlisted counts the pruned objects that the result still has.
func (u *Upgrade) Unlisted(pruned []ObjectUpgrade) int {
	listed := u.removedOwn()
	return len(slices.DeleteFunc(slices.Clone(pruned), func(object ObjectUpgrade) bool { return listed[[2]string{object.Kind, object.Name}] != nil }))
}

// SetPruned says which objects the cluster really loses. No other removal of the result's own is then a DANGER.
// Unless the controller's guard stands between the two, what that would block does not count either.
func (u *Upgrade) SetPruned(pruned []ObjectUpgrade, isGuarded bool) {
	listed := u.removedOwn()
	for _, positions := range listed {
		for _, i := range positions {
			u.Objects[i].Destructive = false
		}
	}
	for _, object := range pruned {
		positions := listed[[2]string{object.Kind, object.Name}]
		for _, i := range positions {
			u.Objects[i].Destructive = u.Objects[i].Destructive || object.Destructive
		}
		if positions == nil {
			u.Objects = append(u.Objects, object)
		}
	}
	if !isGuarded && len(pruned) == 0 && u.Fate != IsBroken {
		u.failed, u.Diagnostics = false, slices.DeleteFunc(u.Diagnostics, func(d diag.Diagnostic) bool { return errors.Is(d, removal.ErrBlocked) })
	}
	u.conclude()
}
