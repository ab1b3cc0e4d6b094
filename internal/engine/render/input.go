package render

import (
	"fmt"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/variables"
)

// intake is the objects of one input document.
type intake struct {
	objects  []*History
	unset    []variables.Unset
	problems diag.List
}

func (r *renderer) readInputs() {
	for _, input := range r.Inputs {
		objects, whole := r.readInput(input)
		r.Objects, r.Incomplete = append(r.Objects, objects...), r.Incomplete || !whole
		if input.Entry != nil {
			r.recordEntry(input, objects)
		} else if input.Chart != nil {
			r.UnreadValues = input.Chart.Unread
		}
		escaper := variables.Escaper(input.Parameters.Texts())
		for _, history := range objects {
			history.chart, history.files, history.escaper, history.fromResources = input.Chart, input.Files, escaper, input.Entry != nil
		}
	}
	if len(r.Objects) == 0 || r.Inputs[0].Unread { // without the main source, steps would only miss what is not there
		r.reportUnset(nil)
		r.Incomplete, r.stopped = true, true
	}
}

func (r *renderer) readInput(input plan.Input) (objects []*History, whole bool) {
	whole = !input.Unread
	for _, taken := range parallel.Map(input.Documents, r.take) {
		objects, r.unset = append(objects, taken.objects...), append(r.unset, taken.unset...)
		whole = whole && !taken.problems.Failed()
		r.report(taken.problems...)
	}
	if whole && len(objects) == 0 && !input.Optional {
		problem := noObjects(fmt.Sprintf("the input %s has no objects", input.Name))
		if input.Entry != nil {
			problem.Position, problem.Hint = input.Entry.At, problem.Hint+"\nif it may be empty, set optional: true"
		}
		r.report(problem)
		return nil, false
	}
	return objects, whole
}

// recordEntry gives an entry of resources its outcome. What the PatchSet itself makes is a change; what
// it reads is upstream, as the main source is.
func (r *renderer) recordEntry(input plan.Input, objects []*History) {
	step := r.beginBuiltIn(input.Entry.Name, input.Entry.At)
	if step.Matched = len(objects); !input.Own {
		return
	}
	step.Changed = len(objects)
	for _, history := range objects {
		root, err := history.Upstream.Root(r.Usage)
		r.reportFrom(step, diag.From(err, step.At)...)
		added := []change.Change{{After: root, Line: root.Line()}}
		history.Added, history.Edits = true, []Edit{{Step: step, File: history.Upstream.Start.File, Changes: added}}
	}
}

func (r *renderer) take(document manifest.Document) intake {
	if r.Variables != nil && strings.Contains(document.Unparsed, "${") {
		if substituted, ok := r.parseSubstituted(document); ok {
			return substituted
		}
	}
	taken := intake{problems: document.Problems}
	for _, object := range document.Objects {
		taken.objects = append(taken.objects, newHistory(object))
	}
	return taken
}

func newHistory(object *manifest.Object) *History {
	return &History{Upstream: object, Final: object, unpatched: object}
}
