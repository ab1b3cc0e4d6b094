package merge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

const lossFormat = "replacing this list loses %d of its %s: %s"

func (m *Merger) lossSeverity() diag.Severity {
	if m.WarnOnLoss {
		return diag.Warning
	}
	return diag.Error
}

// checkLoss reports the items that are lost when a list is replaced although the user did not ask for that.
func (m *Merger) checkLoss(base, replacement []*node.Node, patch listPatch, how method, at site) {
	problem := m.reportLoss(base, replacement, at)
	if problem == nil {
		return
	}
	why := how.origin + " gives it no keys"
	switch {
	case how.native:
		why = "Kubernetes gives it no keys"
	case at.place.Type() == nil:
		why = "no schema describes it"
	}
	problem.Hint = "it is replaced because " + why + "\n" + m.strategyHint(base, patch.items, at)
	if !m.WarnOnLoss {
		m.checkNestedLoss(base, patch, at)
	}
}

// reportLoss returns nil if no item is lost, and else the problem, so that it can be given a hint.
func (m *Merger) reportLoss(base, replacement []*node.Node, at site) *diag.Diagnostic {
	lost := missingFrom(replacement, base)
	if len(lost) == 0 || len(replacement) == 0 || dropsAllCapabilities(replacement, at) {
		return nil
	}
	examples := m.show(lost[0], at)
	if len(lost) > 1 {
		examples += fmt.Sprintf(" and %d more", len(lost)-1)
	}
	return m.report(at, m.lossSeverity(), lossFormat, len(lost), diag.Count(len(base), "item"), examples)
}

// CheckAdd reports what a JSON patch's add loses where the object has a list or a map already.
func (m *Merger) CheckAdd(made change.Change) {
	const ifMeant = "\nif replacing is meant, write op: replace"
	at := site{path: made.Path, line: made.Line}
	if problem := m.reportLoss(made.Before.Elements(), made.After.Elements(), at); problem != nil {
		problem.Hint = "add replaces a list that is there\nto keep its items, add each new one at a path that ends in /-" + ifMeant
	}
	lost := slices.DeleteFunc(made.Before.Names(), func(name string) bool { return made.After.Get(name) != nil })
	if len(lost) > 0 {
		m.report(at, diag.Note, "add replaces the map that is there, which loses %s", diag.Count(len(lost), "key")).
			Hint = "to keep them, add each new key at a path of its own, or use a merge patch" + ifMeant
	}
}

// dropsAllCapabilities is true for capabilities.drop: [ALL], which includes whatever was dropped before.
func dropsAllCapabilities(items []*node.Node, at site) bool {
	isAll := func(item *node.Node) bool { return strings.EqualFold(item.Value(), "ALL") }
	return at.path.Last().Name == "drop" && len(at.path) > 1 && at.path[len(at.path)-2].Name == "capabilities" && slices.ContainsFunc(items, isAll)
}

// checkNestedLoss reports the lists that would lose items once this one merges as the hint proposes, so
// that one run shows all the directives that a patch needs.
func (m *Merger) checkNestedLoss(base []*node.Node, patch listPatch, at site) {
	key := likelyKey(base, patch.items)
	if key == "" {
		return
	}
	trial := Merger{Options: m.Options}
	trial.mergeKeyed(base, patch, method{strategy: Append, keys: schema.Keys{Names: []string{key}}}, at)
	for _, problem := range trial.Problems {
		if problem.Kind == lossFormat {
			m.Problems = append(m.Problems, problem)
		}
	}
}

// strategyHint shows the directives, and a list rule, that settle how a patch's items join a list.
func (m *Merger) strategyHint(base, patch []*node.Node, at site) string {
	const keep = "to keep the other items, put this first in the patch's list: - "
	lines, rule := []string{keep + "{$patch: append}"}, "strategy: append"
	isFlagItem := func(item *node.Node) bool { return isFlag(item.Value()) }
	if key := likelyKey(base, patch); key != "" {
		strategy := Merge
		rule = "keys: [" + key + "]"
		if countMatches(key, base, patch) < len(patch) {
			strategy, rule = Append, rule+", strategy: append"
		}
		lines = []string{
			fmt.Sprintf("%s{$patch: %s, $keys: [%s]}", keep, strategy, key),
			fmt.Sprintf("or, if an item with the same %s is a new item: - {$patch: append}", key),
		}
	} else if slices.ContainsFunc(patch, isFlagItem) {
		lines, rule = []string{keep + "{$patch: flags}"}, "strategy: flags"
		if slices.ContainsFunc(patch, func(item *node.Node) bool { return !isFlagItem(item) }) {
			lines = append(lines, "then list only flags, and write one of two words as {flag: --name, value: VALUE, words: 2}")
		}
	}
	if at.path.Last().Name == "nodeSelectorTerms" {
		lines = append(lines, "a node need fit only one term; to demand more of it, add to each term's matchExpressions with a JSON patch")
	}
	return strings.Join(append(lines,
		fmt.Sprintf("or add to listRules: - {target: {kind: %s}, path: %s, %s}", m.Object.Kind, strconv.Quote(rulePath(at.objectPath())), rule),
		"if replacing is meant, put this first instead: - {$patch: replace}",
	), "\n")
}

// likelyKey returns the field by which the patch seems to name items that are there, or "" if its items
// look new. A field whose value the patch may be changing is never returned.
func likelyKey(base, patch []*node.Node) string {
	if len(patch) == 0 {
		return ""
	}
	for _, key := range []string{"name", "path", "key", "id", "type", "metadata.name"} {
		if !everyItemHas(key, patch) {
			continue
		}
		if isUnique(key, base) && isUnique(key, patch) && countMatches(key, base, patch) > 0 && !changesKey(key, base, patch) {
			return key
		}
		return ""
	}
	// People write first what identifies an item.
	for _, field := range patch[0].Entries() {
		if key := field.Name; !IsDirective(key) {
			if field.Value.Is(node.String) && isUnique(key, base) && isUnique(key, patch) && countMatches(key, base, patch) == len(patch) {
				return key
			}
			break
		}
	}
	return ""
}

func everyItemHas(key string, items []*node.Node) bool {
	return !slices.ContainsFunc(items, func(item *node.Node) bool { return !schema.KeyOf(item, key).IsScalar() })
}

// keyCounts counts the items by their value for a key. Items without the key are left out.
func keyCounts(key string, items []*node.Node) map[string]int {
	counts := map[string]int{}
	for _, item := range items {
		if value := schema.KeyOf(item, key); value != nil {
			counts[value.Fingerprint()]++
		}
	}
	return counts
}

func isUnique(key string, items []*node.Node) bool {
	for _, count := range keyCounts(key, items) {
		if count > 1 {
			return false
		}
	}
	return true
}

// countMatches counts the patch's items whose value for a key is that of an item of base.
func countMatches(key string, base, patch []*node.Node) (matches int) {
	existing := keyCounts(key, base)
	for value, count := range keyCounts(key, patch) {
		if existing[value] > 0 {
			matches += count
		}
	}
	return matches
}

// changesKey reports whether an item with a new value for the key equals, in all its other fields, an item
// that the patch leaves out.
func changesKey(key string, base, patch []*node.Node) bool {
	otherFields := func(items, others []*node.Node) (rest []*node.Node) {
		known := keyCounts(key, others)
		for _, item := range items {
			if known[schema.KeyOf(item, key).Fingerprint()] == 0 && len(item.Fields) > 1 {
				rest = append(rest, item.With(key, nil))
			}
		}
		return rest
	}
	added, leftOut := missingFrom(nil, otherFields(patch, base)), otherFields(base, patch)
	return len(missingFrom(leftOut, added)) < len(added)
}
