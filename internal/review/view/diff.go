package view

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// Sides names the two things that a diff compares.
type Sides struct{ Before, After string }

// Diff shows a unified diff for each object that has one.
func Diff(objects []report.Object, sides Sides, options Options) string {
	p := page{Options: options}
	for _, group := range diffGroups(objects, options.Group) {
		p.line(bold, "--- %s %s", sides.Before, group[0])
		p.line(bold, "+++ %s %s", sides.After, group[0])
		p.hunks(group[0].Diff)
		if len(group) > 1 {
			p.line(bold, "The same lines change in %s:", diag.Count(len(group)-1, "more object"))
			for _, object := range group[1:] {
				p.line(normal, "  %s", object)
			}
		}
	}
	return p.String()
}

func (p *page) hunks(hunks report.Hunks) {
	for line := range strings.Lines(string(hunks)) {
		p.line(map[byte]color{'+': green, '-': red, '@': cyan, '!': yellow}[line[0]], "%s", strings.TrimSuffix(line, "\n"))
	}
}

func diffGroups(objects []report.Object, group bool) [][]report.Object {
	objects = slices.DeleteFunc(slices.Clone(objects), func(object report.Object) bool { return object.Diff == "" })
	// A HelmRelease's own diff is mostly its post-renderer, whose effect its objects show.
	slices.SortStableFunc(objects, func(a, b report.Object) int { return min(len(b.Release), 1) - min(len(a.Release), 1) })
	if !group {
		return slices.Collect(slices.Chunk(objects, 1))
	}
	return groupBy(objects, func(object report.Object) string { return changedLines(object.Diff) })
}

// changedLines is the same for two diffs that add and remove the same lines, wherever and how often.
func changedLines(hunks report.Hunks) string {
	var lines []string
	for line := range strings.Lines(string(hunks)) {
		if line[0] == '+' || line[0] == '-' || line[0] == '!' {
			lines = append(lines, line[:1]+strings.TrimLeft(line[1:], " "))
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}
