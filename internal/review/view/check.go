package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/review/report"
)

func statusOf(checked report.Checked) (word string, c color) {
	switch upgrade := checked.Upgrade; {
	case !checked.OK:
		return "FAIL", red
	case upgrade != nil && len(needingAction(upgrade))+len(upgrade.UnreadValues)+len(upgrade.Privileges) > 0:
		return "look", yellow
	case len(checked.Unchecked) > 0:
		return "part", yellow
	case checked.Unused:
		return "skip", faint
	case checked.Kind == report.Library:
		return "look", yellow
	}
	return "ok", green
}

func summaryOf(checked report.Checked) string {
	switch {
	case len(checked.Unchecked) == 0:
		return resultOf(checked)
	case checked.OK && checked.Objects == 0 && checked.Upgrade == nil:
		return "partly checked"
	}
	return "partly checked; " + resultOf(checked)
}

func resultOf(checked report.Checked) string {
	upgrade := checked.Upgrade
	switch errors := checked.Diagnostics.Only(diag.Error); {
	case checked.Unused && checked.OK:
		return "a library that nothing here uses"
	case checked.Kind == report.Library && checked.OK:
		return diag.Count(len(checked.Diagnostics), "warning")
	case len(errors) > 0 && upgrade != nil:
		return "broken, with " + diag.Count(len(errors), "error")
	case len(errors) > 0:
		return diag.Count(len(errors), "error")
	case upgrade == nil:
		return diag.Count(checked.Objects, "object")
	case upgrade.Fate == report.WasBroken:
		return fateWords(upgrade)
	case upgrade.Fate != report.Kept:
		return fateWords(upgrade) + ", with " + diag.Count(len(upgrade.Objects), "object")
	case len(upgrade.Objects) == 0:
		return "unchanged"
	}
	return objectCounts(upgrade)
}

// findings shows a PatchSet's dangers, diagnostics, verdicts and privileges, but not its diffs.
func (p *page) findings(checked report.Checked, indent string) {
	upgrade := checked.Upgrade
	if upgrade == nil {
		p.indented(checked.Diagnostics.Text()+checked.Unchecked.Text()+checked.Notes.Text(), indent)
		return
	}
	p.dangers(upgrade, indent)
	p.indented(upgrade.Diagnostics.Text()+checked.Unchecked.Text(), indent)
	p.verdicts(needingAction(upgrade), indent)
	p.unread(upgrade, indent)
	p.privileges(upgrade, indent)
	if applying := len(upgrade.Patches) - len(needingAction(upgrade)); applying > 0 {
		p.line(green, "%supstream changed; nothing to do for %d of %s", indent, applying, diag.Count(len(upgrade.Patches), "patch"))
	}
	for _, object := range upgrade.Objects {
		if object.State == report.Removed && upgrade.Fate != report.Deleted {
			p.line(red, "%sremoved %s", indent, object)
		}
	}
}

func (p *page) indented(text, indent string) {
	for line := range strings.Lines(text) {
		p.line(normal, "%s%s", indent, strings.TrimSuffix(line, "\n"))
	}
}

func tally(check *report.Check) string {
	var all, failed, partial, changed int
	for _, checked := range check.PatchSets {
		if !checked.Unused && checked.Kind == "" {
			all++
		}
		if len(checked.Unchecked) > 0 {
			partial++
		}
		if !checked.OK {
			failed++
		}
		if checked.Upgrade != nil && len(checked.Upgrade.Objects) > 0 {
			changed++
		}
	}
	text := fmt.Sprintf("%s, %d failed", diag.Count(all, "PatchSet"), failed)
	if partial > 0 {
		text += fmt.Sprintf(", %d partly checked", partial)
	}
	if check.Since != "" {
		text += fmt.Sprintf(", %d changed", changed)
	}
	return text
}

// Check shows a line for each PatchSet, then the findings, and then each distinct diff once.
func Check(check *report.Check, options Options) string {
	const mostUnchanged = 20
	p := page{Options: options}
	listed := slices.DeleteFunc(slices.Clone(check.PatchSets), isUnchanged)
	unchanged := len(check.PatchSets) - len(listed)
	if unchanged <= mostUnchanged {
		listed = check.PatchSets
	}
	for _, checked := range listed {
		word, c := statusOf(checked)
		p.line(c, "%-4s  %s: %s", word, checked.Label(), summaryOf(checked))
	}
	if unchanged > mostUnchanged {
		p.line(green, "ok    %s: unchanged", diag.Count(unchanged, "PatchSet"))
	}
	for _, alike := range findingGroups(check, options, "  ") {
		p.gap()
		for _, each := range alike {
			p.line(bold, "%s", each.label)
		}
		p.WriteString(alike[0].text)
	}
	changes := newChangeSet(check.PatchSets, Options{Group: true})
	p.changes(changes)
	return withSummary(&p, "Summary: "+tally(check), check.PatchSets, changes)
}

func isUnchanged(checked report.Checked) bool {
	_, status := statusOf(checked)
	return status == green && checked.Upgrade != nil && checked.Upgrade.Fate == report.Kept && len(checked.Upgrade.Objects) == 0
}

type finding struct{ label, text string }

// findingGroups groups the PatchSets that have the same findings, the failed ones first.
func findingGroups(check *report.Check, options Options, indent string) [][]finding {
	var all []finding
	for _, checked := range urgentFirst(check.PatchSets) {
		p := page{Options: options}
		if p.findings(checked, indent); p.Len() > 0 {
			all = append(all, finding{checked.Label(), p.String()})
		}
	}
	return groupBy(all, func(f finding) string { return f.text })
}

func urgentFirst(patchSets []report.Checked) []report.Checked {
	rank := func(checked report.Checked) int {
		_, c := statusOf(checked)
		return slices.Index([]color{red, yellow, green, faint}, c)
	}
	return slices.SortedStableFunc(slices.Values(patchSets), func(a, b report.Checked) int { return rank(a) - rank(b) })
}

// CheckMarkdown is Check as one comment on a pull request. It lists only the PatchSets that fail or change.
func CheckMarkdown(check *report.Check) string {
	const mostRows = 50
	var c comment
	if c.add("### %s", tally(check)); check.Since != "" {
		c.add(" since %s", code(check.Since))
	}
	c.add("\n")
	rows := slices.DeleteFunc(urgentFirst(check.PatchSets), func(checked report.Checked) bool {
		return check.Since != "" && checked.Unused && checked.OK || isUnchanged(checked)
	})
	changes := newChangeSet(check.PatchSets, Options{Group: true})
	c.summary(check.PatchSets, changes)
	if len(rows) > 0 {
		c.add("\n| | PatchSet | Result |\n| --- | --- | --- |\n")
	}
	for _, checked := range rows[:min(mostRows, len(rows))] {
		word, _ := statusOf(checked)
		c.add("| %s | %s | %s |\n", word, code(checked.Label()), code(summaryOf(checked)))
	}
	if len(rows) > mostRows {
		c.add("| | and %d more | |\n", len(rows)-mostRows)
	}
	var findings []finding
	for _, alike := range findingGroups(check, Options{}, "") {
		var labels []string
		for _, each := range alike {
			labels = append(labels, code(each.label))
		}
		findings = append(findings, finding{label: "\n#### " + diag.Join(labels) + "\n", text: alike[0].text})
	}
	c.findings(findings)
	c.changes(changes)
	return c.String()
}
