package load

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/input/helm"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// DependencyResolver fetches a chart's dependency at its exact version. It is called concurrently.
type DependencyResolver func(ctx context.Context, wanted helm.Dependency) (tree.Entry, error)

// unvendored is a chart as it was read, and the dependencies that it lacks.
type unvendored struct {
	*helm.Chart
	missing []helm.Dependency
}

// readChart reads the chart in a directory or file, with its dependencies. It may be called concurrently.
func (r *reading) readChart(ctx context.Context, root tree.Entry, mayBeUnpacked bool) (*helm.Chart, error) {
	return r.readChartFor(ctx, nil, root, mayBeUnpacked)
}

// readChartFor is readChart for a dependency. The dependents are the identities of the charts that lead to it.
func (r *reading) readChartFor(ctx context.Context, dependents []string, root tree.Entry, mayBeUnpacked bool) (*helm.Chart, error) {
	if slices.Contains(dependents, root.Identity()) {
		return nil, errors.New("charts depend on one another in a cycle")
	}
	purpose := fmt.Sprint("chart ", mayBeUnpacked)
	files := produce(r, root, purpose, func(usage *limit.Usage) (read unvendored, err error) {
		if read.Chart, err = helm.Read(root, mayBeUnpacked, usage); err == nil {
			read.missing, err = read.Missing()
		}
		return read, err
	})
	if files.err == nil && !r.job.Usage.IsFirstUse(purpose+root.CacheKey()) {
		files.cost = limit.Cost{} // its releases share it
	}
	read, err := files.chargedTo(r, root)
	if err != nil {
		return nil, err
	}
	return r.vendor(ctx, append(slices.Clip(dependents), root.Identity()), root, read)
}

// vendor adds the missing dependencies, as helm dependency build would.
func (r *reading) vendor(ctx context.Context, dependents []string, root tree.Entry, read unvendored) (*helm.Chart, error) {
	chart := read.Chart
	for _, wanted := range read.missing {
		subchart, err := r.readDependency(ctx, dependents, root, wanted)
		if err == nil {
			chart, err = chart.With(wanted, subchart)
		}
		if err != nil {
			problems := diag.From(err, read.MetadataPosition())
			for i := range problems {
				problems[i].Message = fmt.Sprintf("the dependency %s: %s", wanted.Name, problems[i].Message)
			}
			return nil, problems
		}
	}
	return chart, nil
}

func (r *reading) readDependency(ctx context.Context, dependents []string, root tree.Entry, wanted helm.Dependency) (_ *helm.Chart, err error) {
	path, isLocal := wanted.Path()
	switch {
	case isLocal:
		root, err = root.Join(path)
	case r.ResolveDependency == nil:
		err = diag.Errorf(diag.Position{}, "it is not in charts/, and the controller fetches no dependency").
			WithHint("let a HelmChart build the chart from this source, and name that in sourceRef")
	default:
		root, err = r.ResolveDependency(ctx, wanted)
	}
	if err != nil {
		return nil, err
	}
	return r.readChartFor(ctx, dependents, root, !isLocal)
}
