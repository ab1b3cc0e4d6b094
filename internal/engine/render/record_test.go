package render_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// requireExplained holds every render of these tests to the property that the recorded changes
// explain the whole difference between input and output.
func requireExplained(t *testing.T, result *render.Result) {
	t.Helper()
	rootOf := func(object *manifest.Object) *node.Node {
		if object == nil {
			return nil
		}
		root, err := object.Root(limit.NewUsage())
		require.NoError(t, err)
		return root
	}
	for _, history := range result.Objects {
		object := history.Final
		for i, edit := range slices.Backward(history.Edits) {
			changes := slices.DeleteFunc(slices.Clone(edit.Changes), change.Change.Redundant)
			after := rootOf(object)
			if object = edit.Undo(object); i == 0 && history.Added {
				object = nil
			}
			before := rootOf(object)
			require.True(t, explains(changes, before, after), "%s: %v does not lead from\n%s to\n%s", edit.Step.Name, changes, before, after)
		}
		require.True(t, node.Identical(rootOf(history.Before()), rootOf(object)), "%s changed with no record, to\n%s", rootOf(history.Before()), rootOf(object))
	}
}

// explains reports whether changes, whose paths start at a value, account for all that differs in it.
func explains(changes []change.Change, before, after *node.Node) bool {
	whole := slices.DeleteFunc(slices.Clone(changes), func(c change.Change) bool { return len(c.Path) > 0 })
	switch {
	case node.Identical(before, after), len(whole) > 0 && node.Identical(whole[len(whole)-1].After, after):
		return true
	case len(whole) > 0 && len(whole) < len(changes):
		return explains(slices.DeleteFunc(slices.Clone(changes), func(c change.Change) bool { return len(c.Path) == 0 }), whole[len(whole)-1].After, after)
	case after.Is(node.String) && (before.Absent() || before.Is(node.String)):
		return len(whole) == 0 && len(changes) > 0 // an edit names places inside the text
	case after == nil || !before.Absent() && before.Kind != after.Kind:
		return false
	case after.Kind == node.Map:
		return len(changes) > 0 && !slices.ContainsFunc(slices.Concat(before.Names(), after.Names()), func(name string) bool {
			return !explains(beneath(changes, change.Step{Name: name}), before.Get(name), after.Get(name))
		})
	}
	return after.Kind == node.List && explainsItems(changes, before.Elements(), after.Items)
}

func beneath(changes []change.Change, step change.Step) []change.Change {
	var found []change.Change
	for _, c := range changes {
		if len(c.Path) > 0 && c.Path[0] == step {
			c.Path = c.Path[1:]
			found = append(found, c)
		}
	}
	return found
}

// explainsItems wants each item that came or went to be one side of a change to one item.
func explainsItems(changes []change.Change, before, after []*node.Node) bool {
	gone, come := slices.Clone(before), []*node.Node{}
	for _, item := range after {
		if i := slices.IndexFunc(gone, func(old *node.Node) bool { return node.Identical(old, item) }); i >= 0 {
			gone = slices.Delete(gone, i, i+1)
		} else {
			come = append(come, item)
		}
	}
	byItem := map[change.Step][]change.Change{}
	for _, c := range changes {
		if len(c.Path) > 0 && byItem[c.Path[0]] == nil {
			byItem[c.Path[0]] = beneath(changes, c.Path[0])
		}
	}
	paired := func(old, item *node.Node) bool {
		for _, ofItem := range byItem {
			if explainsItem(ofItem, old, item) {
				return true
			}
		}
		return slices.ContainsFunc(changes, func(c change.Change) bool { return len(c.Path) > 0 && isWordOf(c, old, item) })
	}
	unexplained := func(items, others []*node.Node, pair func(item, other *node.Node) bool) bool {
		return slices.ContainsFunc(items, func(item *node.Node) bool {
			return !pair(item, nil) && !slices.ContainsFunc(others, func(other *node.Node) bool { return pair(item, other) })
		})
	}
	return len(changes) > 0 && !unexplained(gone, come, paired) && !unexplained(come, gone, func(item, old *node.Node) bool { return paired(old, item) })
}

// explainsItem lets the path stand for the keys of a new item.
func explainsItem(changes []change.Change, old, item *node.Node) bool {
	if old == nil && item.Is(node.Map) && explains(changes, nil, item) {
		return true
	}
	if old == nil && item.Is(node.Map) {
		for _, field := range item.Fields {
			if field.Value.IsScalar() && len(beneath(changes, change.Step{Name: field.Name})) == 0 {
				old = old.With(field.Name, field.Value)
			}
		}
		return len(old.Entries()) <= 2 && explains(changes, old, item)
	}
	if item == nil {
		return slices.ContainsFunc(changes, func(c change.Change) bool { return len(c.Path) == 0 && node.Identical(c.Before, old) })
	}
	return explains(changes, old, item)
}

// isWordOf reports whether an item that came or went is a word of the flag that a change is to.
func isWordOf(c change.Change, old, item *node.Node) bool {
	word, side := old, c.Before
	if old == nil {
		word, side = item, c.After
	}
	return (old == nil || item == nil) && word.Is(node.String) && strings.HasPrefix(c.Path[0].Name, "-") &&
		(strings.HasPrefix(word.Text, c.Path[0].Name) || strings.Contains(word.Text, side.Value()) && len(c.Path) > 1 || slices.Contains(side.Strings(), word.Text))
}

func TestVariablesAreRecordedAndGuarded(t *testing.T) {
	const values = "variables: {values: {NUM: '3', KEY: b, OPEN: '['}}"
	for input, want := range map[string]string{
		pot("replicas: ${NUM}"):            "spec.replicas: ${NUM} -> 3",
		pot("${KEY}: [x, 'a${NUM}']"):      "spec.b: (none) -> [x, 'a3']",
		pot("a: ${OPEN}1]"):                "spec: (none) -> {a: [1]}",
		object("v1", "Pot", "a: ${NUM}\n"): "a: ${NUM} -> 3",
	} {
		result := renderWith(t, input, values, nil)
		require.NoError(t, result.Diagnostics.Err())
		var recorded []string
		for _, c := range result.Objects[0].Edits[0].Changes {
			recorded = append(recorded, fmt.Sprintf("%s: %s -> %s", c.Path, strings.Trim(c.Before.String(), `"`), c.After))
		}
		assert.Contains(t, strings.Join(recorded, "\n"), want)
	}
	sealed := object("v1", "Secret", "stringData:\n  ${KEY}: ENC[a]\nsops: {encrypted_regex: ^stringData$}")
	assert.ErrorContains(t, renderWith(t, sealed, values, nil).Diagnostics.Err(), "encrypted with sops")
}

func TestEveryStepHasAnOutcomeAndItsOwnDiagnostics(t *testing.T) {
	result := renderWith(t, fixture.Stream(app("workingDir: '${DIR}'"), fixture.ConfigMap("a", "1")),
		"variables: {values: {DIR: /d}}, imageMirrors: [{from: docker.io, to: m.test}], podSecurity: {level: restricted, fix: true}, validation: Warn, "+
			"containerPatches: [{name: twin, patch: 'tty: true'}, {name: twin, patch: 'ttty: true'}]", nil)
	var lines []string
	for _, outcome := range result.Outcomes {
		lines = append(lines, fmt.Sprint(outcome.Name, " ", outcome.Matched, outcome.Changed))
	}
	assert.Equal(t, []string{"variables 2 1", "twin 1 1", "twin 1 1", "imageMirrors 1 1", "podSecurity 1 1"}, lines)
	require.Len(t, result.Diagnostics, 1)
	assert.Same(t, result.Outcomes[2].Step, result.Diagnostics[0].Step)
}

func TestAListOverSomethingElse(t *testing.T) {
	check(t, map[string]rule{
		"a directive on a map":      {input: pot("a: {b: 1}"), spec: patchSpec("a: [{$patch: append}, c]"), says: says("spec.a", "has a map")},
		"a directive on a string":   {input: app("args: '${A}'"), spec: patchApp("args: [{$patch: flags}, --a]"), says: says("has a string")},
		"a delete on a map":         {input: pot("a: {b: 1}"), spec: patchSpec("a: [{$patch: delete, b: 1}]"), says: says("has a map")},
		"a plain list replaces":     {input: pot("a: {b: 1}"), spec: patchSpec("a: [c]"), want: pot("a: [c]")},
		"also where it would merge": {input: app("env: '${A}'"), spec: patchApp("env: [{name: a}]"), want: app("env: [{name: a}]")},
	})
}
