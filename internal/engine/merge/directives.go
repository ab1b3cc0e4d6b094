package merge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// listPatch is a list in a patch, split into its directive, its items and its deletes.
type listPatch struct {
	strategy Strategy
	keys     []string
	// always adds items even if they are there.
	always         bool
	items, deletes []*node.Node
}

func (m *Merger) readListPatch(list *node.Node, at site) (patch listPatch, ok bool) {
	problems := len(m.Problems)
	for _, item := range list.Elements() {
		at.line = item.Line()
		directive := item.Get(PatchDirective)
		switch stray := strayKey(item); {
		case len(item.Fields) > 0 && !slices.ContainsFunc(item.Fields, isData):
			m.readListDirective(&patch, item, at)
		case stray != "":
			m.reportStrayKey(stray, directive, at)
		case directive.Value() == Delete:
			patch.deletes = append(patch.deletes, item)
		case directive != nil && directive.Value() != string(Merge) && directive.Value() != string(Replace):
			m.unknownDirective(directive, at)
		default:
			patch.items = append(patch.items, item)
		}
	}
	return patch, !m.Problems[problems:].Failed()
}

// isData is false for the fields of a list's directive item.
func isData(field node.Field) bool {
	return field.Name != PatchDirective && field.Name != keysDirective && field.Name != alwaysDirective
}

// strayKey returns the first other key of an item that can only be meant as the list's directive, or "".
func strayKey(item *node.Node) string {
	strategy, i := Strategy(item.Get(PatchDirective).Value()), slices.IndexFunc(item.Fields, isData)
	if i < 0 || !strategy.known() {
		return ""
	}
	// merge and replace may also stand in an ordinary item.
	field := item.Fields[i]
	isOnlyForLists := strategy != Merge && strategy != Replace || item.Get(keysDirective) != nil || item.Get(alwaysDirective) != nil
	looksLikeOption := strings.HasPrefix(field.Name, "$") || strategy == Merge && field.Name == "keys" && field.Value.Is(node.List)
	if isOnlyForLists || len(item.Fields) == 2 && looksLikeOption && optionNear(field.Name) != "" {
		return field.Name
	}
	return ""
}

// optionNear returns the option of a list directive that a key may be a typo for, or "".
func optionNear(key string) string {
	for _, option := range []string{keysDirective, alwaysDirective} {
		if diag.Distance(key, option) <= 1 || strings.HasPrefix(key, "$") && diag.Distance(key, option) == 2 {
			return option
		}
	}
	return ""
}

func (m *Merger) reportStrayKey(key string, directive *node.Node, at site) {
	problem := m.fail(at, "the list directive $patch: %s has no field %q", directive, key)
	problem.Hint = "give the directive an item of its own: start the next field with a dash"
	if option := optionNear(key); option != "" {
		problem.Hint = fmt.Sprintf("did you mean %q?", option)
	}
}

func (m *Merger) readListDirective(patch *listPatch, item *node.Node, at site) {
	directive, keys, always := item.Get(PatchDirective), item.Get(keysDirective), item.Get(alwaysDirective)
	switch strategy := Strategy(directive.Value()); {
	case always != nil && (!always.Is(node.Bool) || strategy != Append && strategy != Prepend):
		m.fail(at, "%s goes with append or prepend", alwaysDirective).Hint = "write: {$patch: append, $always: true}"
	case directive == nil:
		m.fail(at, "%s needs a strategy beside it", keysDirective).Hint = "write: {$patch: merge, $keys: " + keys.String() + "}"
	case directive.Value() == Delete:
		m.fail(at, "$patch: delete does not say which item to delete").
			Hint = "give the item's key beside it; null removes the whole list"
	case !strategy.known():
		m.unknownDirective(directive, at)
	case patch.strategy != "":
		m.fail(at, "the list has two directives, %s and %s", patch.strategy, directive).Hint = "keep one"
	case keys != nil && (!keys.Is(node.List) || slices.Contains(keys.Strings(), "")):
		m.fail(at, "%s must be a list of field names, such as [name]", keysDirective)
	default:
		patch.strategy, patch.keys, patch.always = strategy, keys.Strings(), always.IsTrue()
	}
}

// fitsMethod reports an error for $always in a list with keys, and for $glob in one without.
func (m *Merger) fitsMethod(patch listPatch, how method, at site) bool {
	if patch.always && how.keys.Known() {
		m.fail(at, "%s is for a list without keys, and this one can hold an item only once", alwaysDirective).Hint = "take it out"
		return false
	}
	for _, item := range slices.Concat(patch.items, patch.deletes) {
		if glob := item.Get(globDirective); glob != nil && (len(how.keys.Names) == 0 || !glob.Is(node.Bool)) {
			at.line = item.Line()
			m.fail(at, "%s: true is for an item of a list that merges by keys", globDirective).
				Hint = "give the keys with an item {$patch: merge, $keys: [...]}"
			return false
		}
	}
	return true
}
