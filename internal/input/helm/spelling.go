package helm

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// checkNumbers finds the given numbers that a string of the output has with an exponent, or as another version.
// To Helm every number is a float, which templates print with an exponent from a million on.
func (t *templater) checkNumbers(base *rendering, documents []manifest.File) (problems []ValueProblem) {
	for _, each := range scalarsOf(t.values) {
		number, isNumber := each.value.(float64)
		printed, how := fmt.Sprint(number), "with an exponent, as in 1.5e+06"
		other := 10 * number // with the same exponent, its text could still end in the first one's
		if !strings.Contains(printed, "e") {
			how, other = "in another spelling, as 1.1 for 1.10", 2*number+1
			isNumber = isNumber && slices.ContainsFunc(t.RespelledVersions, each.path.Covers)
		}
		if !isNumber || countInStrings(documents, printed) == 0 {
			continue
		}
		// The text may come from another value, or from the chart.
		before, after, err := t.changedDocuments(base, t.valuesWith([]scalar{each}, func(scalar) any { return other }))
		if err != nil || countInStrings(after, printed) < countInStrings(before, printed) {
			problem := diag.Errorf(diag.Position{}, "the chart writes this number into a string %s", how)
			problems = append(problems, ValueProblem{each.path, problem.WithHint("put quotes around it")})
		}
	}
	return problems
}

// countInStrings counts a text in the strings of documents, and in the data of Secrets.
func countInStrings(documents []manifest.File, wanted string) (count int) {
	for _, document := range documents {
		if !strings.Contains(document.Data, wanted) && !strings.Contains(document.Data, "Secret") {
			continue
		}
		for _, each := range scalarsOf(parseDocument(document.Data)) {
			text, _ := each.value.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				text += string(decoded)
			}
			count += strings.Count(text, wanted)
		}
	}
	return count
}

// checkQuotedFalse finds the booleans for which "false" gives other objects than false. To a template's
// if, any string but the empty one is true.
func (t *templater) checkQuotedFalse(base *rendering) (problems []ValueProblem) {
	candidates := slices.DeleteFunc(scalarsOf(t.values), func(each scalar) bool {
		text, _ := each.value.(string)
		_, isBoolean := valueAt(t.defaults, each.path).(bool)
		return !isBoolean || !strings.EqualFold(text, "false")
	})
	for _, each := range bisect(candidates, func(some []scalar) bool {
		before, after, err := t.changedDocuments(base, t.valuesWith(some, func(scalar) any { return false }))
		return err != nil || !slices.Equal(before, after)
	}) {
		note := diag.Notef(diag.Position{}, "this is a string, and the chart does not take it for false")
		problems = append(problems, ValueProblem{each.path, note.WithHint("remove its quotes")})
	}
	return problems
}
