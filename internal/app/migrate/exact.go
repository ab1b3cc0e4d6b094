package migrate

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// makeExact adds derived patches. What was carried over and stands in their way is given up, as little as possible.
func (m *migrator) makeExact(request derive.Request) (err error) {
	for _, givenUp := range [][]string{nil, {"images"}, {"namespace"}, {"namespace", "images"}, {"namespace", "images", "patches"}} {
		base, left := m.spec, m.Left
		for _, field := range givenUp {
			if base.Get(field) != nil {
				base, left = base.With(field, nil), append(slices.Clip(left), field)
			}
		}
		var spec *node.Node
		if spec, err = request.Complete(base); err == nil {
			m.spec, m.Left, m.Derived = spec, left, countEntries(spec)-countEntries(base)
			return nil
		}
		if errors.Is(err, derive.ErrSecret) {
			return err
		}
	}
	return errors.Join(errors.New("no PatchSet was found that gives the same objects; one can still read the kustomization as it is, with path"), err)
}

func countEntries(spec *node.Node) (count int) {
	for _, field := range []string{"resources", "patches", "containerPatches", "images"} {
		count += len(spec.Get(field).Elements())
	}
	if spec.Get("namespace") != nil {
		count++
	}
	return count
}

// dropFailingPatches leaves out the patches that fail, which kustomize lets pass, and makes those without effect optional.
func (m *migrator) dropFailingPatches(inputs *node.Node) {
	if failures, warnings := m.problemsOf(m.spec); failures+warnings == 0 {
		return
	}
	whole := m.spec
	m.spec = inputs.With("validation", node.NewString(string(v1alpha1.PolicyIgnore)))
	for i, patch := range whole.Get("patches").Elements() {
		failures, _ := m.problemsOf(m.spec)
		if after, _ := m.problemsOf(m.spec.Appending("patches", patch)); after > failures {
			m.Left = append(m.Left, "the patch "+patchName(patch, i))
		} else {
			m.tryAdding("patches", patch, patch.With("optional", node.NewBool(true)))
		}
	}
	m.spec = whole.With("patches", m.spec.Get("patches"))
}

func patchName(patch *node.Node, index int) string {
	return cmp.Or(patch.Get("name").Value(), patch.Get("path").Value(), strconv.Itoa(index+1))
}
