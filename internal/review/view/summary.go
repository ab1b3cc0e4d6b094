package view

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// screenLines is how long a report may be without a summary.
const screenLines = 60

// withSummary puts a summary of at most 24 lines in front of a report that is longer than a screen.
func withSummary(body *page, title string, patchSets []report.Checked, set changeSet) string {
	if strings.Count(body.String(), "\n") <= screenLines {
		return body.String()
	}
	p := page{Options: body.Options}
	p.line(bold, "%s", title)
	p.summary(patchSets, set, "  ")
	return p.String() + "\n" + body.String()
}

// totals adds up what the summary counts.
type totals struct {
	// merged has the objects of all upgrades.
	merged                                       report.Upgrade
	dangers, errors, patches, values, privileges []string
	crds, narrowedCRDs                           int
}

func (t *totals) add(checked report.Checked) {
	problems := checked.Diagnostics
	if checked.Upgrade != nil {
		problems = checked.Upgrade.Diagnostics
	}
	for _, problem := range problems.Only(diag.Error) {
		t.errors = append(t.errors, diag.Diagnostic{Position: problem.Position, Object: problem.Object, Message: problem.Message}.Error())
	}
	upgrade := checked.Upgrade
	if upgrade == nil {
		return
	}
	t.merged.Objects = append(t.merged.Objects, upgrade.Objects...)
	for _, each := range dangersOf(upgrade) {
		t.dangers = append(t.dangers, strings.Join(each, " "))
	}
	for _, patch := range byUrgency(needingAction(upgrade)) {
		t.patches = append(t.patches, patch.Name+" "+VerdictWords(patch))
	}
	for _, value := range upgrade.UnreadValues {
		t.values = append(t.values, value.String())
	}
	for _, gain := range upgrade.Privileges {
		t.privileges = append(t.privileges, gain.Object.String()+" "+gain.Message)
	}
	for _, object := range upgrade.Objects {
		if schema := object.Schema; schema != nil && object.State == report.Changed && schemaLines(schema)[0] != sameSchemas {
			t.crds++
			if len(schema.RemovedVersions)+len(schema.UnservedVersions)+len(schema.RemovedFields)+len(schema.Narrowed) > 0 {
				t.narrowedCRDs++
			}
		}
	}
}

// summary names the first of each kind of finding, most urgent first, and counts the rest.
func (p *page) summary(patchSets []report.Checked, set changeSet, indent string) {
	var t totals
	for _, checked := range urgentFirst(patchSets) {
		t.add(checked)
	}
	p.firstOf(red, indent+"DANGER: ", t.dangers, 3)
	p.firstOf(red, indent+"error: ", t.errors, 2)
	p.firstOf(yellow, indent+"patch: ", t.patches, 3)
	p.firstOf(yellow, indent+"value no longer read: ", t.values, 1)
	p.firstOf(yellow, indent+"new privilege: ", t.privileges, 1)
	if len(t.merged.Objects) > 0 {
		p.line(normal, "%sobjects: %s", indent, objectCounts(&t.merged))
	}
	if set.onlyFolded > 0 {
		p.line(normal, "%sonly labels or annotations change in %d of them", indent, set.onlyFolded)
	}
	if t.crds > 0 {
		p.line(normal, "%sCRDs: the schemas of %d change, and %d of those allow less", indent, t.crds, t.narrowedCRDs)
	}
	p.firstOf(normal, indent+"image: ", set.images, 4)
}

func (p *page) firstOf(c color, prefix string, lines []string, most int) {
	const longest = 120
	var distinct []string
	for _, same := range groupBy(lines, func(line string) string { return line }) {
		distinct = append(distinct, same[0])
	}
	if len(distinct) > most+1 {
		distinct = append(slices.Clip(distinct[:most]), "and "+diag.Count(len(distinct)-most, "other"))
	}
	for _, line := range distinct {
		p.line(c, "%s", diag.Shorten(prefix+line, longest))
	}
}
