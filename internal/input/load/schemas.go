package load

import (
	"context"
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// schemas returns the PatchSet's own schemas, and gives the job what stands for the cluster's.
func (l *loader) schemas(ctx context.Context) plan.Part {
	var own, extra plan.Part
	origin := l.Definition.SpecOrigin()
	for i, location := range l.Definition.Spec.Schemas {
		root, err := l.locate(ctx, location)
		if err == nil {
			err = l.addSchemas(ctx, &own, root)
		}
		l.fail(err, origin.Field("schemas").Item(i).Position)
	}
	l.stated = slices.Clone(own.Schemas)
	for _, root := range l.Schemas {
		l.fail(l.addSchemas(ctx, &extra, root), diag.Position{})
	}
	l.standIns = extra.Schemas
	if l.Definition.Spec.ClusterSchemas {
		if l.Cluster == nil && len(l.Schemas) == 0 {
			l.fail(diag.Errorf(origin.Field("clusterSchemas").Position, "clusterSchemas is set, and there is no cluster here").
				WithHint("save the CRDs with kubectl get crds -o yaml, and pass the file with --schemas"), diag.Position{})
		}
		l.job.Cluster, l.job.ClusterStandIns, extra.Schemas = l.Cluster, extra.Schemas, nil
	}
	own.Join(extra)
	return own
}

func (l *loader) addSchemas(ctx context.Context, to *plan.Part, root tree.Entry) error {
	r := l.reading(ctx)
	part, err := r.schemasAt(root)
	to.Join(part)
	return err
}

func (r *reading) schemasAt(root tree.Entry) (plan.Part, error) {
	var part plan.Part
	units, err := r.list(root, tree.Selection{}, nil)
	if err != nil {
		return part, err
	}
	files, err := r.parse(units)
	for _, file := range files {
		part.Join(plan.Part{Schemas: file.trees, Problems: file.problems})
	}
	if err == nil && !part.Problems.Failed() && !slices.ContainsFunc(part.Schemas, schema.DescribesKinds) {
		err = fmt.Errorf("%s holds no CRD, and no OpenAPI definition with x-kubernetes-group-version-kind", root.Name)
	}
	return part, err
}
