package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// urgency orders annotations, since GitHub shows only the first ten of each level.
type urgency int

const (
	isDanger urgency = iota
	isError
	isVerdict
	isUnchecked
	isNewWarning
	isWarning
	isPrivilege
	isNote
)

func (u urgency) level() string {
	switch {
	case u <= isError:
		return "error"
	case u <= isWarning:
		return "warning"
	}
	return "notice"
}

type annotation struct {
	urgency
	message, label string
	// places are where it may be shown, the best first.
	places []diag.Position
}

// Annotations is Check as GitHub Actions' workflow commands: what needs action first, and what several PatchSets share
// once. InRepository returns a file's path from the top of the repository, or "" for one that is not there, such as a
// file of a remote source.
func Annotations(check *report.Check, inRepository func(file string) string) string {
	var all []annotation
	for _, checked := range check.PatchSets {
		all = append(all, annotationsOf(checked)...)
	}
	slices.SortStableFunc(all, func(a, b annotation) int { return cmp.Compare(a.urgency, b.urgency) })
	place := func(a annotation) string {
		for _, at := range a.places {
			if file := inRepository(at.File); file != "" {
				return fmt.Sprintf("file=%s,line=%d,", property(file), max(1, at.Line))
			}
		}
		return ""
	}
	var out strings.Builder
	for _, same := range groupBy(all, func(a annotation) string { return a.level() + place(a) + a.message }) {
		var labels []string
		for _, each := range same {
			labels = append(labels, each.label)
		}
		labels = slices.Compact(labels)
		title := labels[0]
		if len(labels) > 1 {
			title = diag.Join(labels)
		}
		fmt.Fprintf(&out, "::%s %stitle=%s::%s\n", same[0].level(), place(same[0]), property(title), data(same[0].message))
	}
	return out.String() + tally(check) + "\n"
}

func annotationsOf(checked report.Checked) []annotation {
	var all []annotation
	add := func(u urgency, message string, places ...diag.Position) {
		all = append(all, annotation{urgency: u, message: message, label: checked.Label(), places: append(places, checked.Position)})
	}
	upgrade := cmp.Or(checked.Upgrade, &report.Upgrade{})
	for _, each := range dangersOf(upgrade) {
		add(isDanger, diag.Printable("DANGER: "+strings.Join(each, " ")))
	}
	blocked := slices.DeleteFunc(slices.Clone(upgrade.Diagnostics), func(diag.Diagnostic) bool { return checked.Diagnostics.Failed() }).Only(diag.Error)
	for _, problem := range slices.Concat(checked.Diagnostics, blocked, checked.Notes).Folded() {
		u := map[diag.Severity]urgency{diag.Error: isError, diag.Warning: isWarning, diag.Note: isNote}[problem.Severity]
		if u == isWarning && slices.ContainsFunc(upgrade.Diagnostics, func(fresh diag.Diagnostic) bool { return fresh.Message == problem.Message }) {
			u = isNewWarning
		}
		add(u, problem.Error(), problem.Position, cmp.Or(problem.Step, &diag.Step{}).At)
	}
	for _, reason := range checked.Unchecked {
		add(isUnchecked, "partly checked: "+reason.Error(), reason.Position)
	}
	for _, patch := range byUrgency(upgrade.Patches) {
		if patch.Verdict.NeedsAction() && patch.Verdict != report.Broken {
			var p page
			p.verdicts([]report.PatchUpgrade{patch}, "")
			add(isVerdict, strings.TrimSpace(p.String()), patch.Position)
		}
	}
	var unread, privileges page
	unread.unread(upgrade, "")
	if unread.Len() > 0 {
		add(isVerdict, strings.TrimSpace(unread.String()))
	}
	privileges.privileges(upgrade, "")
	if privileges.Len() > 0 {
		add(isPrivilege, strings.TrimSpace(privileges.String()))
	}
	return all
}

func data(text string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(text)
}

func property(text string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data(text))
}
