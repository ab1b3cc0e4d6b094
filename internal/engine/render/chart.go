package render

import (
	"cmp"
	"context"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// placeChartObjects gives the release's namespace to a chart's objects that state none, and the main chart's to
// such objects of resources. That is part of the input, as on helm install, but has to wait for the schemas, which know the scopes.
func (r *renderer) placeChartObjects() {
	var mainChart, unsureChart *plan.Chart
	for _, input := range r.Inputs {
		if input.Entry == nil {
			mainChart = input.Chart
		}
	}
	var unsure []string
	for position, history := range r.Objects {
		chart := cmp.Or(history.chart, mainChart)
		if chart == nil || history.Release != nil || history.Upstream.Namespace != "" {
			continue
		}
		scope, err := r.catalog.Scope(history.Upstream.ID)
		if err == nil && scope != schema.ClusterWide {
			err = r.place(position, chart.Namespace)
		}
		r.report(diag.From(err, history.Upstream.Start)...)
		if err == nil && scope == schema.UnknownScope {
			unsure, unsureChart = append(unsure, history.Upstream.Kind+"/"+history.Upstream.Name), cmp.Or(unsureChart, chart)
		}
	}
	if len(unsure) > 0 {
		r.report(diag.Warnf(unsureChart.At, "nothing says whether these are namespaced, so they get the release's namespace: %s", diag.Join(unsure)).
			WithHint("add their CRDs to schemas"))
	}
}

func (r *renderer) place(position int, namespace string) error {
	history := r.Objects[position]
	placed, root, err := r.inNamespace(history.Upstream, namespace)
	if err != nil {
		return err
	}
	history.Upstream, history.Final, history.unpatched = placed, placed, placed
	r.index.Set(position, placed)
	if history.Added {
		history.Edits[0].Changes[0].After = root
	}
	if history.substituted != nil && history.substituted.Namespace == "" {
		history.substituted, _, err = r.inNamespace(history.substituted, namespace)
	}
	return err
}

func (r *renderer) inNamespace(object *manifest.Object, namespace string) (*manifest.Object, *node.Node, error) {
	root, err := object.Root(r.Usage)
	if err != nil {
		return nil, nil, err
	}
	root = root.With("metadata", root.Get("metadata").With("namespace", node.NewString(namespace)))
	placed, err := manifest.NewObject(root, object.Start)
	return placed, root, err
}

func (r *renderer) addSkippedCRDs() {
	for _, input := range r.Inputs {
		if input.Chart == nil {
			continue
		}
		for _, document := range input.Chart.SkippedCRDs {
			for _, object := range document.Objects {
				if object.IsCRD() {
					r.catalog.AddCRD(schema.FromInput, object)
				}
			}
		}
	}
}

// checkCharts runs the checks that a patch can satisfy, and so need the result.
func (r *renderer) checkCharts(ctx context.Context) {
	r.checkRepeatable(ctx)
	for _, input := range r.Inputs {
		if input.Chart != nil {
			r.report(input.Chart.HookErrors...)
			r.checkDroppedHooks(input.Chart)
		}
	}
}

// checkRepeatable renders again, with what the charts give for other random values and another time. Only
// the result tells whether a patch has given such a field a fixed value.
func (r *renderer) checkRepeatable(ctx context.Context) {
	again, isRandom := *r.Job, false
	again.Inputs, again.Usage = slices.Clone(r.Inputs), r.Usage.Apart()
	for i, input := range again.Inputs {
		if input.Chart == nil {
			continue
		}
		chart := *input.Chart
		if chart.IsRandom {
			again.Inputs[i].Documents, isRandom = chart.SecondRun, true
		}
		chart.IsRandom, chart.HookErrors, chart.DroppedHooks = false, nil, nil
		again.Inputs[i].Chart = &chart
	}
	if !isRandom || r.Diagnostics.Failed() {
		return
	}
	other := Render(ctx, &again)
	for _, problem := range other.Diagnostics.Only(diag.Error) {
		r.report(problem.WithHint("the chart's output differs from one render to the next, and this is how another render fails"))
	}
	if !other.Diagnostics.Failed() {
		r.reportDifferences(r.Output, other.Output)
	}
}

func (r *renderer) reportDifferences(first, second []*manifest.Object) {
	if len(first) != len(second) {
		r.reportObjectsInOne(first, second)
		return
	}
	for i, object := range first {
		if object == second[i] {
			continue
		}
		one, oneErr := object.Root(r.Usage)
		other, otherErr := second[i].Root(r.Usage)
		if err := cmp.Or(oneErr, otherErr); err != nil {
			r.report(diag.From(err, object.Start)...)
			return
		}
		for _, c := range change.Between(nil, one, other) {
			r.report(unrepeatable(object, c.Path, "this"))
		}
	}
}

func (r *renderer) reportObjectsInOne(first, second []*manifest.Object) {
	if len(first) < len(second) {
		first, second = second, first
	}
	inOther := map[manifest.ID]int{}
	for _, object := range second {
		inOther[object.ID]++
	}
	for _, object := range first {
		if inOther[object.ID]--; inOther[object.ID] < 0 {
			r.report(unrepeatable(object, nil, "whether there is this object"))
		}
	}
}

func unrepeatable(object *manifest.Object, field change.Path, what string) diag.Diagnostic {
	problem := diag.Errorf(object.Start, "%s differs from one render to the next, so every render would rotate it", what).
		WithHint("the chart uses a random value or the time; fix the field with a value of the chart, or with a patch")
	problem.Object, problem.Field = object.String(), field.String()
	return problem
}
