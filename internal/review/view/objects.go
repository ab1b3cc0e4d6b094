package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/update"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// mostOfKind is how many objects of one kind are named before the rest are counted.
const mostOfKind = 3

func objectCounts(upgrade *report.Upgrade) string {
	counts := map[report.State]int{}
	for _, object := range upgrade.Objects {
		counts[object.State]++
	}
	return fmt.Sprintf("%d added, %d changed, %d removed", counts[report.Added], counts[report.Changed], counts[report.Removed])
}

// objects lists every removal, but only the first few added or changed objects of each kind.
func (p *page) objects(objects []report.ObjectUpgrade) {
	for _, state := range []report.State{report.Removed, report.Added, report.Changed} {
		inState := slices.DeleteFunc(slices.Clone(objects), func(object report.ObjectUpgrade) bool { return object.State != state })
		c := map[report.State]color{report.Added: green, report.Removed: red}[state]
		for _, ofKind := range groupBy(inState, func(object report.ObjectUpgrade) string { return object.Kind }) {
			for i, object := range ofKind {
				if i == mostOfKind && len(ofKind) > mostOfKind+1 && state != report.Removed {
					p.line(c, "  %-8s and %d more of kind %s", state, len(ofKind)-i, object.Kind)
					break
				}
				p.line(c, "  %-8s %s", state, object)
			}
		}
	}
}

// objectChange is a change to an object of a PatchSet, which is unnamed if it is the only one.
type objectChange struct {
	report.ObjectUpgrade
	patchSet string
}

func (o objectChange) String() string {
	if o.patchSet == "" {
		return o.ObjectUpgrade.String()
	}
	return o.ObjectUpgrade.String() + " of " + o.patchSet
}

// changesOf returns the added and changed objects. CRDs and added objects come last.
func changesOf(patchSets []report.Checked) []objectChange {
	var changes []objectChange
	for _, checked := range patchSets {
		for _, object := range cmp.Or(checked.Upgrade, &report.Upgrade{}).Objects {
			if object.State != report.Removed {
				changes = append(changes, objectChange{object, checked.Label()})
			}
		}
	}
	rank := func(o objectChange) int {
		switch {
		case o.State != report.Changed:
			return 2
		case o.Schema != nil:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(changes, func(a, b objectChange) int { return rank(a) - rank(b) })
	return changes
}

const sameSchemas = "its schemas differ in descriptions at most"

// schemaLines starts with the changes that could refuse or prune stored objects.
func schemaLines(schema *update.SchemaChange) []string {
	const mostNarrowed = 8
	if schema == nil {
		return nil
	}
	var lines []string
	add := func(what string, names []string) {
		if len(names) > 0 {
			lines = append(lines, what+": "+diag.Join(names))
		}
	}
	add("versions removed", schema.RemovedVersions)
	add("versions no longer served", schema.UnservedVersions)
	add("fields removed", schema.RemovedFields)
	narrowed := map[string]bool{}
	for i, each := range schema.Narrowed {
		narrowed[each.Field] = true
		if i < mostNarrowed {
			lines = append(lines, each.Field+" "+each.Message)
		}
	}
	if more := len(schema.Narrowed) - mostNarrowed; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more that allow less, which --format json lists", more))
	}
	add("versions added", schema.AddedVersions)
	add("fields added", schema.AddedFields)
	add("fields with other rules", slices.DeleteFunc(slices.Clone(schema.ChangedFields), func(field string) bool { return narrowed[field] }))
	if lines == nil {
		return []string{sameSchemas}
	}
	return lines
}

func (p *page) objectChange(alike []objectChange) {
	p.line(bold, "%s %s", alike[0].State, alike[0])
	for _, line := range schemaLines(alike[0].Schema) {
		var pieces []string
		for _, piece := range listed(strings.Split(line, ", ")) {
			pieces = append(pieces, unsplitIfShort(piece)...)
		}
		p.wrapped(normal, "  ", pieces...)
	}
	p.hunks(alike[0].Diff)
	if len(alike) > 1 {
		p.line(bold, "The same lines change in %s:", diag.Count(len(alike)-1, "more object"))
	}
	for _, other := range alike[1:] {
		p.line(normal, "  %s", other)
	}
}
