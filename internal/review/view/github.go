package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// Annotations is Check as GitHub Actions' workflow commands. InRepository returns a file's path from the
// top of the repository, or "" for one that is not there, such as a file of a remote source.
func Annotations(check *report.Check, inRepository func(file string) string) string {
	var out strings.Builder
	for _, checked := range check.PatchSets {
		annotate := func(level, message string, places ...diag.Position) {
			var at string
			for _, place := range append(places, checked.Position) {
				if file := inRepository(place.File); file != "" && at == "" {
					at = fmt.Sprintf("file=%s,line=%d,", property(file), max(1, place.Line))
				}
			}
			fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", level, at, property(checked.Label()), data(message))
		}
		upgrade := cmp.Or(checked.Upgrade, &report.Upgrade{})
		// GitHub shows only ten annotations of each level, so these come first.
		for _, each := range dangersOf(upgrade) {
			annotate("error", diag.Printable("DANGER: "+strings.Join(each, " ")))
		}
		blocked := slices.DeleteFunc(slices.Clone(upgrade.Diagnostics), func(diag.Diagnostic) bool { return checked.Diagnostics.Failed() }).Only(diag.Error)
		for _, problem := range slices.Concat(checked.Diagnostics, blocked, checked.Unchecked, checked.Notes).Folded() {
			level := map[diag.Severity]string{diag.Error: "error", diag.Warning: "warning", diag.Note: "notice"}[problem.Severity]
			annotate(level, problem.Error(), problem.Position, cmp.Or(problem.Step, &diag.Step{}).At)
		}
		if len(upgrade.Privileges) > 0 {
			var p page
			p.privileges(upgrade, "")
			annotate("notice", strings.TrimSpace(p.String()))
		}
		for _, patch := range upgrade.Patches {
			if patch.Verdict.NeedsAction() && patch.Verdict != report.Broken {
				var p page
				p.verdicts([]report.PatchUpgrade{patch}, "")
				annotate("warning", strings.TrimSpace(p.String()), patch.Position)
			}
		}
	}
	return out.String() + tally(check) + "\n"
}

func data(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}

func property(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data(text))
}
