package report

import (
	"errors"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// addReleases notes which release each object is of. An object that a chart drops is in danger too, unless Helm keeps
// it, or the HelmRelease itself goes, which the guard has judged.
func (c *comparison) addReleases() {
	c.releases, c.leftBehind, c.shortLived = map[manifest.ID]*release.Templated{}, map[manifest.ID]bool{}, map[manifest.ID]bool{}
	stays := map[manifest.ID]bool{}
	for _, deployed := range c.other.DeployedBeside(c.current) {
		stays[deployed.ID], c.releases[deployed.ID], c.shortLived[deployed.ID] = true, deployed.Release, deployed.IsNeverUpdated
	}
	for _, deployed := range c.current.DeployedBeside(c.other) {
		switch of, now := deployed.Release, c.releases[deployed.ID]; {
		case of == nil:
		case !stays[deployed.ID]:
			c.releases[deployed.ID], c.leftBehind[deployed.ID] = of, deployed.IsNeverDeleted
			c.endangered[deployed.ID] = stays[of.ID] && c.isLostIfDropped(deployed)
		case reinstallCause(of, now) != "" && !deployed.IsNeverDeleted && !removal.HelmKeeps(deployed.Object):
			c.shortLived[deployed.ID] = true
		}
	}
}

func (c *comparison) releaseName(id manifest.ID) string {
	if of := c.releases[id]; of != nil {
		return of.Name
	}
	return ""
}

func (c *comparison) isLostIfDropped(deployed render.Deployed) bool {
	return !deployed.IsNeverDeleted && c.other.Guard.Protects(deployed.Object) && !removal.HelmKeeps(deployed.Object) && !release.IsHook(deployed.Object)
}

// excuseUnreadableValues turns the dangers inside a release into a note, if its values may have moved into or out of a
// Secret that the render cannot read. The chart's defaults then stand in for them on one side.
func (c *comparison) excuseUnreadableValues() {
	earlier := map[manifest.ID]*release.Templated{}
	for _, each := range c.current.TemplatedReleases() {
		earlier[each.ID] = each
	}
	for _, now := range c.other.TemplatedReleases() {
		if before := earlier[now.ID]; before == nil || !now.MayHaveMovedValues(before.Release) || reinstallCause(before, now) != "" {
			continue
		}
		var names []string
		isInside := func(id manifest.ID) bool { return c.releases[id] != nil && c.releases[id].ID == now.ID }
		c.Refusals = slices.DeleteFunc(c.Refusals, func(refusal Refusal) bool {
			if refusal.Invalid || !isInside(refusal.Object) {
				return false
			}
			names = append(names, c.other.ShownID(refusal.Object).String())
			return true
		})
		for i, object := range c.Objects {
			if object.Destructive && isInside(object.ID) {
				names, c.Objects[i].Destructive = append(names, c.current.ShownID(object.ID).String()), false
			}
		}
		if names != nil {
			c.Diagnostics = append(c.Diagnostics, diag.Notef(now.Start, "values of %s change that only the cluster can read, so %s cannot be judged", now, diag.Join(slices.Compact(names))).
				WithHint("without those values, an update would be refused or data removed: make sure that they keep things as they are"))
		}
	}
}

// addDepartures adds the protected objects that stay in the result, but leave their release's manifest: for a plain
// file, another release, a hook or the crds directory. Helm deletes those when it upgrades the release.
func (c *comparison) addDepartures() {
	type membership struct{ object, release manifest.ID }
	stays, isMember := map[manifest.ID]bool{}, map[membership]bool{}
	for _, deployed := range c.other.DeployedBeside(c.current) {
		stays[deployed.ID] = true
		if deployed.Release != nil && !deployed.IsNeverDeleted && !release.IsHook(deployed.Object) {
			isMember[membership{deployed.ID, deployed.Release.ID}] = true
		}
	}
	for _, deployed := range c.current.DeployedBeside(c.other) {
		if of := deployed.Release; of != nil && stays[deployed.ID] && stays[of.ID] && !isMember[membership{deployed.ID, of.ID}] && c.isLostIfDropped(deployed) {
			c.Objects = append(c.Objects, ObjectUpgrade{ID: deployed.ID, Release: of.String(), State: Removed, Destructive: true})
			warning := of.Errorf("%s leaves the release's manifest, so Helm deletes it, although it is then applied in another way", deployed.ID).
				WithHint("first merge a commit that gives it the annotation helm.sh/resource-policy: keep")
			warning.Severity = diag.Warning
			c.Diagnostics = append(c.Diagnostics, warning)
		}
	}
}

// addReinstalls adds the protected objects that both versions of a release have, but that an uninstall between them deletes.
func (c *comparison) addReinstalls() {
	isReported := map[*release.Templated]bool{}
	for _, deployed := range c.current.DeployedBeside(c.other) {
		before, now := deployed.Release, c.releases[deployed.ID]
		if reinstallCause(before, now) == "" {
			continue
		}
		if !isReported[now] {
			isReported[now] = true
			c.warnOfReinstall(now.Object, now.ReinstallCause(before))
		}
		if c.isLostIfDropped(deployed) {
			c.Objects = append(c.Objects, ObjectUpgrade{ID: deployed.ID, Release: now.String(), State: Removed, Destructive: true})
		}
	}
}

// addUnopenedReinstalls is addReinstalls for the releases whose objects are not known on both sides.
func (c *comparison) addUnopenedReinstalls(pairs []pair) {
	c.opened = map[string]int{}
	for _, each := range slices.Concat(c.current.TemplatedReleases(), c.other.TemplatedReleases()) {
		c.opened[each.Name]++
	}
	for _, p := range pairs {
		c.checkReinstall(c.other.Guard, p.before, p.after)
	}
}

// checkReinstall lists such a HelmRelease as removed if it is uninstalled. The entry names it as its own release, since
// Helm and not Flux deletes its objects.
func (u *Upgrade) checkReinstall(guard removal.Guard, before, after *manifest.Object) {
	if before == nil || after == nil || !release.IsHelmRelease(after.ID) || u.opened[after.Name] > 1 {
		return
	}
	if cause := release.ReinstallCause(before, after); cause != "" {
		u.warnOfReinstall(after, cause)
		u.Objects = append(u.Objects, ObjectUpgrade{ID: after.ID, Release: after.ID.String(), State: Removed, Destructive: guard.Protects(after)})
	}
}

var errReinstalled = errors.New("helm-controller uninstalls the release and installs it anew")

func (u *Upgrade) warnOfReinstall(helmRelease *manifest.Object, cause string) {
	warning := diag.Errorf(helmRelease.Start, "its %s changes, so %w", cause, errReinstalled)
	warning.Object, warning.Severity = helmRelease.String(), diag.Warning
	u.Diagnostics = append(u.Diagnostics, warning)
}

// reinstallCause is empty unless both are versions of one release, and helm-controller uninstalls the first.
func reinstallCause(before, now *release.Templated) string {
	if before == nil || now == nil || before.ID != now.ID {
		return ""
	}
	return now.ReinstallCause(before)
}
