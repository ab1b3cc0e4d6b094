package report

import (
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/removal"
)

// addReleases notes which release each object is of. An object that a chart drops is in danger too, unless Helm keeps
// it, or the HelmRelease itself goes, which the guard has judged.
func (c *comparison) addReleases() {
	c.releases, c.leftBehind = map[manifest.ID]*release.Templated{}, map[manifest.ID]bool{}
	stays := map[manifest.ID]bool{}
	for _, deployed := range c.other.DeployedBeside(c.current) {
		stays[deployed.ID], c.releases[deployed.ID] = true, deployed.Release
	}
	for _, deployed := range c.current.DeployedBeside(c.other) {
		if of := deployed.Release; of != nil && !stays[deployed.ID] {
			c.releases[deployed.ID], c.leftBehind[deployed.ID] = of, deployed.IsNeverDeleted
			c.endangered[deployed.ID] = stays[of.ID] && c.other.Guard.Protects(deployed.Object) && !removal.HelmKeeps(deployed.Object) && !release.IsHook(deployed.Object)
		}
	}
}
