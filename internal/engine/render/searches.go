package render

import (
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
)

// failedSearch is a search that found nothing in any object, with its try on each.
type failedSearch struct {
	merge.Search
	tries   []merge.Search
	objects []string
}

func failedSearches(attempts []*patchAttempt) []*failedSearch {
	type identity struct {
		kind   merge.LookupKind
		part   *node.Node
		wanted string
	}
	var all []*failedSearch
	known := map[identity]*failedSearch{}
	for _, a := range attempts {
		for _, search := range a.found.searches {
			key := identity{search.Kind, search.Part, search.Wanted}
			if known[key] == nil {
				known[key] = &failedSearch{Search: search}
				all = append(all, known[key])
			}
			total := known[key]
			total.Found, total.InSecret = total.Found || search.Found, total.InSecret || search.InSecret
			if !total.Found {
				total.tries, total.objects = append(total.tries, search), append(total.objects, a.object.String())
			}
		}
	}
	return slices.DeleteFunc(all, func(search *failedSearch) bool { return search.Found })
}

// present returns the names that the search saw instead, each once.
func (s *failedSearch) present() []string {
	var names []string
	seen := map[string]bool{}
	for _, try := range s.tries {
		if try.Present == nil {
			continue
		}
		for _, name := range try.Present() {
			if !seen[name] {
				names, seen[name] = append(names, name), true
			}
		}
	}
	return names
}

func (r *renderer) reportSearches(patch *plan.Patch, document plan.Document, attempts []*patchAttempt) {
	for _, search := range failedSearches(attempts) {
		// An unknown field and a bare key are mistakes in the patch itself, which optional does not excuse.
		isValidation := search.Kind == merge.FieldOfType
		isExcused := patch.Optional && !isValidation && search.Kind != merge.BareKey
		if isExcused || isValidation && r.Validation == v1alpha1.PolicyIgnore {
			continue
		}
		problem, isReported := search.Miss(search.present())
		if isValidation && r.Validation == v1alpha1.PolicyWarn {
			problem.Severity = diag.Warning
		}
		if isReported {
			problem.Position, problem.Object = document.Start.At(problem.Line), diag.Join(slices.Compact(search.objects))
			r.reportAbout(patch, problem)
		}
	}
}
