package plan

import (
	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

// HelmReleases picks the releases to patch inside.
type HelmReleases struct {
	Target *target.Target
	At     diag.Position
}

func (c Compiler) helmReleases() (*HelmReleases, diag.List) {
	if c.Definition.Spec.HelmReleases == nil {
		return nil, nil
	}
	at := c.Definition.SpecOrigin().Field("helmReleases").Position
	picks, err := target.Compile(c.Definition.Spec.HelmReleases)
	if err != nil {
		return nil, settingProblems(at, "helmReleases", err)
	}
	return &HelmReleases{Target: picks, At: at}, nil
}

// CompileHelmRelease returns the settings that a HelmRelease's chart is templated with.
func CompileHelmRelease(of *release.Release) (Release, error) {
	return CompileRelease(&v1alpha1.Helm{Namespace: of.ReleaseNamespace, ReleaseName: of.ReleaseName}, definition.Origin{Position: of.Start}, "")
}
