package render

import (
	"cmp"
	"errors"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/sops"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// attempt is a step tried on one object. What only one step needs to know stays with that step: see editAllWith.
type attempt struct {
	position int
	// object is what was there, and result what is to be: object itself, a new one, or nil.
	object, result *manifest.Object
	// reached is false if the step does not apply to the object, as a container patch to a Service.
	reached bool
	changes []change.Change
	// charged is true if the growth of the changes was counted as they were made.
	charged  bool
	lists    []change.ListMerge
	picks    []change.Pick
	problems diag.List
	// undo leads from result back to object. It is nil where the history keeps object itself.
	undo *node.Delta
}

// editor returns the new tree of an object: the old one for no change, and nil to delete it.
type editor func(a *attempt, root workload.Site) *node.Node

// begin starts a step.
func (r *renderer) begin(step *diag.Step) *Outcome {
	outcome := &Outcome{Step: step, Order: len(r.Outcomes)}
	r.Outcomes = append(r.Outcomes, outcome)
	return outcome
}

func (r *renderer) beginBuiltIn(name string, at diag.Position) *Outcome {
	return r.begin(&diag.Step{Name: name, At: at, BuiltIn: true})
}

// editAll tries an edit on the objects at the positions, on all cores, and commits those that work.
func (r *renderer) editAll(step *Outcome, start diag.Position, positions []int, edit editor) []*attempt {
	if !r.reserve(step, r.objectsAt(positions)) {
		return nil
	}
	attempts := parallel.Map(positions, func(position int) *attempt { return r.try(r.attemptAt(position), edit) })
	r.commit(step, start, attempts)
	return attempts
}

// attemptWith is an attempt, and what its step found out about the object.
type attemptWith[Findings any] struct {
	*attempt
	found Findings
}

// editAllWith is editAll for a step that has findings of its own about each object.
func editAllWith[Findings any](
	r *renderer, step *Outcome, start diag.Position, positions []int, edit func(*attemptWith[Findings], workload.Site) *node.Node,
) []*attemptWith[Findings] {
	all, byPosition := make([]*attemptWith[Findings], len(positions)), make(map[int]*attemptWith[Findings], len(positions))
	for i, position := range positions {
		all[i] = &attemptWith[Findings]{}
		byPosition[position] = all[i]
	}
	attempts := r.editAll(step, start, positions, func(a *attempt, root workload.Site) *node.Node {
		byPosition[a.position].attempt = a
		return edit(byPosition[a.position], root)
	})
	for i, a := range attempts {
		all[i].attempt = a // also where the object could not be opened
	}
	return all[:len(attempts)]
}

func (r *renderer) objectsAt(positions []int) []*manifest.Object {
	objects := make([]*manifest.Object, len(positions))
	for i, position := range positions {
		objects[i] = r.index.At(position)
	}
	return objects
}

// reserve charges for parsing the objects, so that too many are refused before any is parsed.
func (r *renderer) reserve(step *Outcome, objects []*manifest.Object) bool {
	err := cmp.Or(parallel.Map(objects, func(object *manifest.Object) error { return object.Reserve(r.Usage) })...)
	if err != nil {
		r.report(diag.Errorf(step.At, "%w", err).About(step.Step))
	}
	return err == nil
}

// commit is the only way that an object changes, so every change is recorded and counted.
func (r *renderer) commit(step *Outcome, start diag.Position, attempts []*attempt) {
	for _, a := range attempts {
		for _, problem := range a.problems {
			r.report(locate(problem.About(step.Step), start, a.object))
		}
		history := r.Objects[a.position]
		if a.reached && history.matchedBy != step {
			history.matchedBy = step
			step.Matched++
		}
		if a.problems.Failed() {
			history.failed, a.result = true, a.object
			continue
		}
		if len(a.changes) > 0 || a.result != a.object {
			history.Edits = append(history.Edits, a.asEdit(step, start.File))
		}
		if a.result != a.object {
			r.replace(step, a.position, a.result)
		}
	}
}

func (a *attempt) asEdit(step *Outcome, file string) Edit {
	edit := Edit{Step: step, File: file, Changes: a.changes, Lists: a.lists, Picks: a.picks, delta: a.undo}
	if a.undo == nil && a.result != a.object {
		edit.before = a.object
	}
	return edit
}

func (r *renderer) replace(step *Outcome, position int, object *manifest.Object) {
	history := r.Objects[position]
	history.Final = object
	if history.changedBy != step {
		history.changedBy = step
		step.Changed++
	}
	r.index.Set(position, object)
	if object != nil && object.IsCRD() {
		r.catalog.AddCRD(schema.FromInput, object)
	}
}

// locate adds the file and the object to a problem that has at most its line in the patch.
func locate(problem diag.Diagnostic, start diag.Position, object *manifest.Object) diag.Diagnostic {
	if errors.Is(problem, limit.ErrExceeded) && problem.File == "" {
		// The object is not named: which one exceeds the limit depends on scheduling.
		problem.Position, problem.Field = start, ""
		return problem
	}
	if problem.File == "" {
		problem.Position = start.At(problem.Line)
	}
	problem.Object = object.String()
	return problem
}

func (r *renderer) open(object *manifest.Object) (workload.Site, error) {
	return r.openWith(object, r.Usage)
}

func (r *renderer) try(a *attempt, edit editor) *attempt {
	root, err := r.open(a.object)
	if err = errors.Join(err, r.Usage.Growth.Spend(0)); err != nil {
		a.reached = true
		a.fail(err)
		return a
	}
	edited := edit(a, root)
	a.fail(cmp.Or(r.Usage.Growth.Spend(a.growth()), r.Usage.Record(len(a.changes))))
	switch {
	case a.problems.Failed() || edited == root.Value:
	case edited == nil:
		a.result = nil
	default:
		result, err := manifest.NewObject(edited, a.object.Start)
		if err != nil {
			a.fail(diag.Errorf(diag.Position{}, "after the patch, %s", diag.From(err, a.object.Start)[0].Message).
				WithHint("to delete the object, write $patch: delete at the top of a merge patch"))
		}
		a.accept(root.Value, result)
		// Keeping each version would take memory in proportion to the object's size times its edits.
		if a.object != r.Objects[a.position].unpatched {
			a.undo = node.Diff(edited, root.Value)
		}
	}
	if !a.problems.Failed() {
		a.fail(r.Usage.Retain(a.retainedBytes()))
	}
	return a
}

// retainedBytes estimates what the history keeps in memory beyond the changes themselves: the way back to the
// previous version, and large values that later edits replace.
func (a *attempt) retainedBytes() int64 {
	const bytesPerItem = 8
	total := a.undo.Bytes()
	for _, pick := range a.picks {
		total += bytesPerItem * int64(len(pick.List.Items))
	}
	for _, c := range a.changes {
		if c.Before != nil && c.After != nil {
			total += int64(len(c.After.Text) + bytesPerItem*len(c.After.Items))
		}
	}
	return total
}

func (r *renderer) attemptAt(position int) *attempt {
	object := r.index.At(position)
	return &attempt{position: position, object: object, result: object}
}

func (a *attempt) fail(err error) {
	a.problems = append(a.problems, diag.From(err, diag.Position{})...)
}

// accept makes an edited object the result. The attempt fails if SOPS could no longer decrypt it.
func (a *attempt) accept(before *node.Node, result *manifest.Object) {
	for _, fault := range sops.Check(before, a.changes) {
		a.problems = append(a.problems, fault.Diagnostic(diag.Error, "", diag.Position{Line: fault.Line}))
	}
	a.result = result
}

// growth is how many bytes the changes add, unless they were charged for as they were made.
func (a *attempt) growth() int64 {
	if a.charged {
		return 0
	}
	var total int64
	for _, c := range a.changes {
		total += max(0, c.After.Extent().BytesAt(len(c.Path))-c.Before.Extent().BytesAt(len(c.Path)))
	}
	return total
}
