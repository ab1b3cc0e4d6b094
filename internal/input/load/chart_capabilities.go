package load

import (
	"cmp"
	"context"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/input/helm"
)

// Discoverer asks the cluster that a release will run in for its version, and for every API and kind that it serves.
// It returns nothing if that cluster is not known. For HelmReleases it is called concurrently and without a name, since
// Helm shows every chart the same.
type Discoverer func(ctx context.Context, release string) (plan.Capabilities, error)

// chartTarget is what is known of where a chart will run, before any cluster is asked.
type chartTarget struct {
	// release names the chart in the status, and to a Discoverer unless it is a HelmRelease.
	release       string
	isHelmRelease bool
	stated        plan.Capabilities
	// isRemote is true if it runs in another cluster than the one that would answer.
	isRemote bool
}

// aim gives a release the version and the APIs of its cluster, and returns the record of that. Until the chart has
// answered, the record says that any API may matter.
func (r *reading) aim(ctx context.Context, release *plan.Release, target chartTarget) (run plan.ChartRun, err error) {
	stated := target.stated.Over(r.allCharts)
	var found plan.Capabilities
	if stated.KubeVersion == "" && !target.isRemote && r.Discover != nil {
		name := target.release
		if target.isHelmRelease {
			name = ""
		}
		if found, err = r.Discover(ctx, name); err != nil {
			return run, err
		}
	}
	stated = stated.Over(r.Capabilities)
	release.KubeVersion = cmp.Or(found.KubeVersion, stated.KubeVersion, v1alpha1.DefaultKubeVersion)
	release.Discovered, release.APIsAreKnown = found.APIs, found.APIs != nil || stated.APIs != nil
	release.APIs = slices.Concat(stated.APIs, schema.ServedBy(r.stated))
	if found.APIs == nil {
		release.APIs = append(release.APIs, schema.ServedBy(r.standIns)...)
	}
	release.KubeMinor, err = plan.KubeMinor(release.KubeVersion)
	run.ChartStatus = v1alpha1.ChartStatus{Release: target.release, KubeVersion: release.KubeVersion, Discovered: found.KubeVersion != "", ReadsAllAPIs: true}
	return run, err
}

// unstatedAPIs returns a problem for each API whose absence defeats the given values.
func unstatedAPIs(questions helm.Questions, severity diag.Severity, at diag.Position) (problems diag.List) {
	for _, api := range questions.Unstated {
		problem := diag.Errorf(at, "with these values the chart gives objects of %s if the cluster serves that, and nothing says whether it does", api).
			WithHint("if it does, set helm.apiVersions: [%s]; if not, set helm.apiVersions: []", api)
		problem.Severity = severity
		problems = append(problems, problem)
	}
	return problems
}
