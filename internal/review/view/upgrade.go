package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// VerdictWords says what a verdict means, after the patch's name.
func VerdictWords(patch report.PatchUpgrade) string {
	// A built-in step may also be a check, so do not advise deleting it.
	switch {
	case patch.BuiltIn && patch.Verdict == report.NoEffect:
		return "changes nothing any more"
	case patch.BuiltIn && patch.Verdict == report.PartlyNoEffect:
		return "changes fewer fields than before"
	}
	return map[report.Verdict]string{
		report.Broken:         "is broken",
		report.Overwrites:     "overwrites a value that upstream changed",
		report.Retargeted:     "no longer reaches what it did",
		report.NoEffect:       "has no effect any more: delete it",
		report.Unverified:     "could not be compared: check it by hand",
		report.PartlyNoEffect: "has no effect on some fields any more: delete those",
		report.Idle:           "has no effect in either version",
		report.Applies:        "still applies",
	}[patch.Verdict]
}

func verdictColor(verdict report.Verdict) color {
	return cmp.Or(map[report.Verdict]color{report.Broken: red, report.Idle: faint, report.Applies: green}[verdict], yellow)
}

const unreadValues = "Values that the chart no longer reads"

func byUrgency(patches []report.PatchUpgrade) []report.PatchUpgrade {
	order := report.Verdicts()
	return slices.SortedStableFunc(slices.Values(patches), func(a, b report.PatchUpgrade) int {
		return slices.Index(order, a.Verdict) - slices.Index(order, b.Verdict)
	})
}

func fateWords(upgrade *report.Upgrade) string {
	return map[report.Fate]string{
		report.Created: "new", report.Deleted: "deleted", report.IsBroken: "broken",
		report.WasBroken: "fixed: it was broken at " + upgrade.Against + ", so nothing can be compared",
	}[upgrade.Fate]
}

func patchesHeading(upgrade *report.Upgrade) string {
	if upgrade.Fate == "" {
		return "Patches against"
	}
	return "Patches since"
}

// isCompared is false if one side has no objects to compare.
func isCompared(upgrade *report.Upgrade) bool {
	return upgrade.Fate != report.IsBroken && upgrade.Fate != report.WasBroken
}

// Upgrade shows what needs action, what becomes of each patch, and how the objects change.
func Upgrade(upgrade *report.Upgrade, options Options) string {
	p := page{Options: options}
	if words := fateWords(upgrade); words != "" {
		p.line(bold, "The PatchSet is %s", words)
	}
	p.dangers(upgrade, "")
	if len(upgrade.Patches)+len(upgrade.Diagnostics) > 0 {
		p.gap()
		p.line(bold, "%s %s", patchesHeading(upgrade), upgrade.Against)
	}
	p.diagnostics(upgrade.Diagnostics, "  ")
	p.verdicts(upgrade.Patches, "  ")
	p.unread(upgrade, "")
	if len(upgrade.Privileges) > 0 {
		p.gap()
	}
	p.privileges(upgrade, "")
	if isCompared(upgrade) {
		p.gap()
		p.line(bold, "Objects: %s", objectCounts(upgrade))
		p.objects(upgrade.Objects)
	}
	alone := []report.Checked{{Upgrade: upgrade}}
	changes := newChangeSet(alone, options)
	p.changes(changes)
	return withSummary(&p, "Summary", alone, changes)
}

func (p *page) verdicts(patches []report.PatchUpgrade, indent string) {
	for _, patch := range byUrgency(patches) {
		p.wrapped(verdictColor(patch.Verdict), indent, patch.Name, "("+patch.Position.String()+")", VerdictWords(patch))
		p.details(patch, indent+"  ")
	}
}

func (p *page) unread(upgrade *report.Upgrade, indent string) {
	if len(upgrade.UnreadValues) > 0 {
		p.line(yellow, "%s  %s:", indent, unreadValues)
	}
	for _, value := range upgrade.UnreadValues {
		p.line(normal, "%s    %s", indent, value)
	}
}

func (p *page) details(patch report.PatchUpgrade, indent string) {
	if patch.Verdict == report.NoEffect {
		return
	}
	inner := indent + "  "
	p.diagnostics(patch.Diagnostics, indent)
	p.fields(patch.Overwritten, indent, func(f report.Field) {
		p.differences(inner, f.Was, f.Now)
		if f.Patched == nil {
			p.line(normal, "%sremoved by the patch", inner)
		} else {
			p.wrapped(normal, inner, "overwritten with:", show(f.Patched))
		}
	})
	p.fields(patch.Shifted, indent, func(f report.Field) { p.wrapped(normal, inner, "this index led to:", show(f.Was)) })
	p.fields(patch.Missed, indent, func(f report.Field) { p.wrapped(normal, inner, "no longer patched; it stays:", show(f.Now)) })
	p.fields(patch.Uncompared, indent, func(f report.Field) { p.wrapped(normal, inner, "its earlier value is not known; now:", show(f.Now)) })
	for _, moved := range patch.Unchecked {
		p.line(cyan, "%s%s", indent, moved.Object)
		p.wrapped(normal, inner, moved.Was, "-> "+moved.Now+",", "and there is no schema to check the patch:", "add the CRD to schemas")
	}
	p.fields(patch.Needless, indent, func(f report.Field) { p.wrapped(normal, inner, "no effect: upstream now has", show(f.Now)) })
}

// differences shows where two values differ, and not what they share.
func (p *page) differences(indent string, was, now *node.Node) {
	const most = 3
	changes := change.Between(nil, was, now)
	if len(changes) == 0 { // masking has made them alike
		changes = []change.Change{{Before: was, After: now}}
	}
	for _, c := range changes[:min(most, len(changes))] {
		before, after := showBoth(c.Before, c.After)
		p.wrapped(normal, indent, strings.TrimSpace("upstream "+c.Path.String())+":", before, "-> "+after)
	}
	if len(changes) > most {
		p.line(normal, "%sand %s", indent, diag.Count(len(changes)-most, "more field"))
	}
}

func (p *page) fields(fields []report.Field, indent string, describe func(report.Field)) {
	for _, alike := range groupBy(fields, func(f report.Field) string { return fmt.Sprint(anyContainer(f.Path), "\n", f.Was, "\n", f.Now) }) {
		var ids []manifest.ID
		for _, field := range alike {
			ids = append(ids, field.Object)
		}
		p.wrapped(cyan, indent, listed(strings.Split(diag.Join(namesOf(slices.Compact(ids))), ", "))...)
		p.line(normal, "%s%s", indent, cmp.Or(commonPath(alike, func(f report.Field) change.Path { return f.Path }).String(), "the whole object"))
		describe(alike[0])
	}
}

func (p *page) diagnostics(problems diag.List, indent string) {
	for _, problem := range problems.Folded() {
		for _, part := range []string{problem.Object, problem.Field} {
			if part != "" {
				p.wrapped(cyan, indent, strings.Fields(part)...)
			}
		}
		located := diag.Diagnostic{Position: problem.Position, Message: problem.Message}
		p.wrapped(normal, indent, strings.Fields(string(problem.Severity)+": "+located.Error())...)
		for line := range strings.Lines(problem.Hint) {
			p.wrapped(faint, indent+"  ", strings.Fields(line)...)
		}
	}
}
