package migrate

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// makeExact adds derived patches. What was carried over and stands in their way is given up, as little as possible.
func (m *migrator) makeExact(request derive.Request, inputs *node.Node) (err error) {
	request.Render = m.render
	if failures, warnings := m.problemsOf(m.spec); failures+warnings > 0 {
		m.keepSoundPatches(inputs)
	}
	if !request.WithSecrets {
		if err := m.checkInlineSecrets(); err != nil {
			return err
		}
	}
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
	return errors.Join(errors.New("no PatchSet was found that gives kustomize's objects; one can still read the kustomization as it is, with path"), err)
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

// keepSoundPatches leaves out those that fail, which kustomize lets pass, and marks those without effect.
func (m *migrator) keepSoundPatches(inputs *node.Node) {
	whole := m.spec
	m.spec = inputs.With("validation", node.NewString(string(v1alpha1.PolicyIgnore)))
	for i, patch := range whole.Get("patches").Elements() {
		failures, _ := m.problemsOf(m.spec)
		if after, _ := m.problemsOf(m.spec.Appending("patches", patch)); after > failures {
			m.Left = append(m.Left, "the patch "+cmp.Or(patch.Get("name").Value(), patch.Get("path").Value(), strconv.Itoa(i+1)))
		} else {
			m.tryAdding("patches", patch, patch.With("optional", node.NewBool(true)))
		}
	}
	m.spec = whole.With("patches", m.spec.Get("patches"))
}

// checkInlineSecrets looks at the patches whose text the PatchSet would hold.
func (m *migrator) checkInlineSecrets() error {
	var names []string
	for _, history := range m.render(m.spec).Objects {
		for _, edit := range history.Edits {
			isSecret := func(c change.Change) bool {
				return !node.Equal(c.After, change.Mask(history.Masked(), c.Path, c.After))
			}
			if edit.Step.Patch != nil && edit.File == edit.Step.At.File && slices.ContainsFunc(edit.Changes, isSecret) {
				names = append(names, history.ID().String())
			}
		}
	}
	if names != nil {
		return derive.SecretError(slices.Compact(names))
	}
	return nil
}
