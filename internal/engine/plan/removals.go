package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

func (c Compiler) removals() (removal.Guard, diag.List) {
	const all = 100
	spec := *cmp.Or(c.Definition.Spec.Removals, &v1alpha1.Removals{})
	guard := removal.Guard{
		MaxPercent: int(*cmp.Or(spec.MaxPercent, new(int32(removal.DefaultMaxPercent)))),
		At:         c.Definition.SpecOrigin().Field("removals").Position,
		Off: slices.ContainsFunc(spec.Allow, func(entry v1alpha1.Target) bool {
			return entry.Selector == v1alpha1.Selector{Kind: ".*"} && len(entry.Exclude) == 0
		}),
	}
	var problems diag.List
	compile := func(field string, specs []v1alpha1.Target) (compiled []*target.Target) {
		for i, each := range specs {
			one, err := target.Compile(&each)
			if each.IsEmpty() {
				err = errors.New("the entry is empty; for every object, write kind: .*")
			}
			compiled, problems = append(compiled, one), append(problems, settingProblems(guard.At, fmt.Sprintf("removals.%s[%d]", field, i), err)...)
		}
		return compiled
	}
	guard.Protect, guard.Allow = compile("protect", spec.Protect), compile("allow", spec.Allow)
	if guard.MaxPercent < 0 || guard.MaxPercent > all {
		problems = append(problems, diag.Errorf(guard.At, "removals.maxPercent is %d, and must be from 0 to 100", guard.MaxPercent))
	}
	return guard, problems
}
