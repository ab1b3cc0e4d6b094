package merge

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// LookupKind is what a part of a patch looks for.
type LookupKind uint8

// The kinds of lookup.
const (
	// ItemToDelete is for an item with $patch: delete.
	ItemToDelete LookupKind = iota
	// Container is for a container item that can only patch an existing one: a wildcard, or an item without an image.
	Container
	// WildcardMatch is for a wildcard in any other list.
	WildcardMatch
	// FieldOfType is for the removal of a field from one of Kubernetes' own types.
	FieldOfType
	// FieldToRemove is for a removal anywhere else.
	FieldToRemove
	// BareKey is for a key without a value inside {...}, which is a mistake unless it removes something.
	BareKey
	// ValueOfList is for a value that a directive orders or deletes.
	ValueOfList
	// PossibleTypo is for a name that no schema declares. It is reported if it is close to an existing name.
	PossibleTypo
)

// Search records whether a part of the patch found what it refers to in one object. It is reported only if it is found
// in none of the patch's objects.
type Search struct {
	Kind LookupKind
	// Part is the key or item of the patch. Kind, Part and Wanted identify a search across objects.
	Part   *node.Node
	Wanted string
	Found  bool
	Path   change.Path
	// InSecret is true if Wanted may be part of a Secret's value, and so must not be shown.
	InSecret bool
	// Present returns the names that exist instead, for the hint. It may be nil.
	Present func() []string
}

// Miss returns the diagnostic for a search that found nothing, given the names that exist instead. It returns false if
// there is nothing to report.
func (s Search) Miss(present []string) (problem diag.Diagnostic, isReported bool) {
	at := diag.Position{Line: s.Part.Line()}
	switch s.Kind {
	case ItemToDelete:
		problem = diag.Warnf(at, "no effect: there is no item %s to delete", s.Wanted).
			WithHint("upstream may have removed it: take the item out of the patch")
	case Container:
		problem = diag.Errorf(at, "there is no container %q", s.Wanted).
			WithHint("the containers there are: %s\nto add a new one, give it a plain name and an image; %s", listOrNone(diag.ByNearness(s.Wanted, present)), MayBeAbsent)
	case WildcardMatch:
		problem = diag.Errorf(at, "the wildcard %q matches no item", s.Wanted).
			WithHint("the items there are: %s\n%s", listOrNone(diag.ByNearness(s.Wanted, present)), MayBeAbsent)
	case FieldOfType:
		problem = diag.Errorf(at, "the patch removes %q, which is no field here", s.Wanted).WithHint("%s", diag.Suggest(s.Wanted, present))
	case FieldToRemove:
		problem = diag.Notef(at, "there is no %q for the null or delete to remove", s.Wanted).WithHint("the keys there are: %s%s", listOrNone(diag.ByNearness(s.Wanted, present)), helmNullHint(s.Path))
	case BareKey:
		key := "the key " + strconv.Quote(s.Wanted)
		if s.InSecret {
			key = "a key"
		}
		problem = diag.Errorf(at, "%s has no value, and there is nothing for it to remove", key).
			WithHint("%s\nto remove a key that may be absent, write null", commaHint)
	case ValueOfList:
		problem = diag.Notef(at, "the list has no %s", s.Wanted).WithHint("%s", diag.Suggest(s.Wanted, present))
	case PossibleTypo:
		near := diag.Mistyped(s.Wanted, present)
		if near == "" {
			return problem, false
		}
		problem = diag.Notef(at, "%q is added beside %q", s.Wanted, near).WithHint("if this is not a typo, set options.notes: Ignore")
	}
	problem.Field = s.Path.String()
	return problem, true
}

// MayBeAbsent is the hint for a patch whose target does not exist.
const MayBeAbsent = "if it may be absent, set optional: true"

const commaHint = "inside {...} a comma ends a value: put quotes around a value that has one"

func helmNullHint(path change.Path) string {
	if slices.ContainsFunc(path, isValuesKey) {
		return "\nto hand Helm a null, write the values beneath $patch: replace"
	}
	return ""
}

func (m *Merger) searchedToDelete(item *node.Node, wanted string, found bool, at site) {
	if !m.IfAbsent {
		m.Searches = append(m.Searches, Search{Kind: ItemToDelete, Part: item, Wanted: wanted, Found: found, Path: at.path})
	}
}

func (m *Merger) searchedForBareKey(field node.Field, found bool, at site) {
	m.Searches = append(m.Searches, Search{Kind: BareKey, Part: field.Key, Wanted: field.Key.Text, Found: found, Path: at.path, InSecret: m.Object.IsSecret()})
}

func (m *Merger) searchedForValue(value *node.Node, found bool, list *node.Node, at site) {
	m.Searches = append(m.Searches, Search{Kind: ValueOfList, Part: value, Wanted: m.label(value, at), Found: found, Path: at.path, Present: func() []string {
		var labels []string
		for _, item := range list.Elements() {
			labels = append(labels, m.label(item, at))
		}
		return labels
	}})
}

// searchedForPossibleTypo records a name that may be a typo for one of the candidates.
func (m *Merger) searchedForPossibleTypo(part *node.Node, name string, found bool, candidates func() []string, at site) {
	m.Searches = append(m.Searches, Search{Kind: PossibleTypo, Part: part, Wanted: name, Found: found, Path: at.path, Present: func() []string {
		if near := diag.Mistyped(name, candidates()); near != "" {
			return []string{near}
		}
		return nil
	}})
}

// typoCandidates returns the existing names that the patch does not name too, and so may have mistyped. They
// are worked out once, when the first name is not found.
func typoCandidates(existing, named func() []string) func() []string {
	return sync.OnceValue(func() []string {
		const mostCompared = 1000 // each new name is compared with each candidate
		names := existing()
		if len(names) > mostCompared {
			return nil
		}
		isNamed := map[string]bool{}
		for _, name := range named() {
			isNamed[name] = true
		}
		return slices.DeleteFunc(names, func(name string) bool { return isNamed[name] })
	})
}

// forgetDeletes drops the failed searches for items to delete made since mark. The patch has just created their list, so it
// is no mistake that they are missing.
func (m *Merger) forgetDeletes(mark int) {
	kept := slices.DeleteFunc(m.Searches[mark:], func(search Search) bool { return search.Kind == ItemToDelete && !search.Found })
	m.Searches = m.Searches[:mark+len(kept)]
}

func listOrNone(names []string) string { return cmp.Or(diag.Join(names), "none") }
