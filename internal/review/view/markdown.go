package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// backticks returns a run of at least the given length that the text does not hold.
func backticks(text string, least int) string {
	longest, run := 0, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return strings.Repeat("`", max(least, longest+1))
}

// code returns text as a span in which nothing is Markdown, a mention or the end of a table cell.
func code(text string) string {
	text = strings.ReplaceAll(diag.Printable(text), "|", `\|`)
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return backticks(text, 1) + text + backticks(text, 1)
}

func fenced(language, text string) string {
	fence := backticks(text, 3)
	return fence + language + "\n" + text + fence + "\n"
}

// DiffMarkdown is Diff for a pull request, after a table of the patches.
func DiffMarkdown(r *report.Report, options Options) string {
	var out strings.Builder
	changed := len(diffGroups(r.Objects, false))
	fmt.Fprintf(&out, "### PatchSet changes %d of %s\n", changed, diag.Count(len(r.Objects), "object"))
	if len(r.Patches) > 0 {
		out.WriteString("\n| Patch | Matched | Changed |\n| --- | --- | --- |\n")
	}
	for _, patch := range r.Patches {
		fmt.Fprintf(&out, "| %s | %d | %d |\n", code(patch.Name), patch.Matched, patch.Changed)
	}
	if said := r.Diagnostics.Text() + r.Notes.Text(); said != "" {
		out.WriteString("\n" + fenced("text", said))
	}
	for _, group := range diffGroups(r.Objects, options.Group) {
		fmt.Fprintf(&out, "\n#### %s\n\n%s", code(group[0].String()), fenced("diff", string(group[0].Diff)))
		if len(group) > 1 {
			out.WriteString("\nThe same lines change in:\n\n")
		}
		for _, object := range group[1:] {
			fmt.Fprintf(&out, "- %s\n", code(object.String()))
		}
	}
	return out.String()
}

// comment is Markdown that fits a comment on a pull request. What comes first matters most, and what does not fit is counted.
type comment struct {
	text    strings.Builder
	leftOut int
}

// commentBytes leaves room below GitHub's 65,536 characters, the lowest of the common limits.
const commentBytes = 60_000

func (c *comment) add(format string, args ...any) {
	if part := fmt.Sprintf(format, args...); c.leftOut == 0 && c.text.Len()+len(part) <= commentBytes {
		c.text.WriteString(part)
	} else {
		c.leftOut++
	}
}

// block adds text in a fence, under a heading. No one block may crowd out the rest.
func (c *comment) block(heading, language, text string) {
	c.blockWithin(commentBytes/8, heading, language, text)
}

func (c *comment) blockWithin(most int, heading, language, text string) {
	if len(text) > most {
		kept := text[:strings.LastIndexByte(text[:most], '\n')+1]
		text = kept + "... and " + diag.Count(strings.Count(text[len(kept):], "\n"), "more line") + "\n"
	}
	if text != "" {
		c.add("%s\n%s", heading, fenced(language, text))
	}
}

// findings adds what needs action, under the headings in their labels. That may take all the room. If it needs more,
// the longest are cut to the same length, so that each still starts with what is most urgent.
func (c *comment) findings(all []finding) {
	const fences, least = 64, 500
	room, sizes := commentBytes-c.text.Len(), make([]int, len(all))
	for i, each := range all {
		room, sizes[i] = room-len(each.label)-fences, len(each.text)
	}
	slices.Sort(sizes)
	most := commentBytes
	for i, size := range sizes {
		if share := room / (len(sizes) - i); size > share {
			most = max(least, share)
			break
		}
		room -= size
	}
	for _, each := range all {
		c.blockWithin(most, each.label, "text", each.text)
	}
}

// summary adds one if the diffs are longer than a screen.
func (c *comment) summary(patchSets []report.Checked, changes changeSet) {
	var diffs, summary page
	diffs.changes(changes)
	if strings.Count(diffs.String(), "\n") > screenLines {
		summary.summary(patchSets, changes, "")
		c.block("", "text", summary.String())
	}
}

func (c *comment) String() string {
	if c.leftOut == 0 {
		return c.text.String()
	}
	return c.text.String() + fmt.Sprintf("\n**%s left out to fit a comment.** Run the command without `--format` to see all.\n", diag.Count(c.leftOut, "more part"))
}

func (c *comment) changes(set changeSet) {
	var folded page
	for _, line := range set.folded {
		folded.line(normal, "%s", line)
	}
	c.block("\n#### "+set.foldedHeading()+"\n", "text", folded.String())
	for _, alike := range set.groups {
		var shown page
		for _, line := range schemaLines(alike[0].Schema) {
			shown.line(normal, "# %s", line)
		}
		shown.hunks(alike[0].Diff)
		c.block(fmt.Sprintf("\n#### %s %s\n", alike[0].State, code(alike[0].String())), "diff", shown.String())
		const mostOthers = 20
		var others strings.Builder
		for _, other := range alike[1:min(len(alike), 1+mostOthers)] {
			others.WriteString("- " + code(other.String()) + "\n")
		}
		if len(alike) > 1+mostOthers {
			fmt.Fprintf(&others, "- and %d more\n", len(alike)-1-mostOthers)
		}
		if len(alike) > 1 {
			c.add("\nThe same lines change in:\n\n%s", others.String())
		}
	}
}

// UpgradeMarkdown is Upgrade for a pull request.
func UpgradeMarkdown(upgrade *report.Upgrade, options Options) string {
	var c comment
	c.add("### %s %s\n", patchesHeading(upgrade), code(upgrade.Against))
	alone := []report.Checked{{Upgrade: upgrade}}
	changes := newChangeSet(alone, options)
	c.summary(alone, changes)
	var urgent, listing page
	if words := fateWords(upgrade); words != "" {
		urgent.line(normal, "The PatchSet is %s", words)
	}
	urgent.dangers(upgrade, "")
	urgent.diagnostics(upgrade.Diagnostics, "")
	urgent.verdicts(needingAction(upgrade), "")
	urgent.unread(upgrade, "")
	urgent.privileges(upgrade, "")
	c.findings([]finding{{text: urgent.String()}})
	if len(upgrade.Patches) > 0 {
		c.add("\n| Patch | Verdict |\n| --- | --- |\n")
	}
	for _, patch := range byUrgency(upgrade.Patches) {
		c.add("| %s | %s |\n", code(patch.Name), VerdictWords(patch))
	}
	if isCompared(upgrade) {
		c.add("\n### Objects: %s\n", objectCounts(upgrade))
	}
	listing.objects(upgrade.Objects)
	c.block("", "text", listing.String())
	c.changes(changes)
	return c.String()
}

func needingAction(upgrade *report.Upgrade) []report.PatchUpgrade {
	return slices.DeleteFunc(slices.Clone(upgrade.Patches), func(patch report.PatchUpgrade) bool {
		return !patch.Verdict.NeedsAction() && len(patch.Diagnostics) == 0
	})
}
