package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// ExplainObjects shows each change to each object, in the order in which they were made.
func ExplainObjects(objects []report.Object, options Options) string {
	p := page{Options: options}
	for _, object := range objects {
		p.gap()
		p.line(bold, "%s", object)
		if len(object.Changes) == 0 {
			p.line(normal, "  no patch changes this")
		}
		for _, c := range object.Changes {
			p.change(c, c.Path)
			p.wrapped(faint, "    ", "by", c.Patch, "("+c.Position.String()+")")
		}
		p.lists(object.Lists)
	}
	return p.String()
}

func (p *page) change(c report.Change, path change.Path) {
	if len(path) == 0 && c.After == nil {
		p.line(red, "  the object is deleted")
		return
	}
	if len(path) == 0 && c.Before == nil {
		p.line(green, "  the object is added")
		return
	}
	p.line(normal, "  %s", cmp.Or(path.String(), "the whole object"))
	before, after := showBoth(c.Before, c.After)
	p.wrapped(green, "    ", before, "-> "+after)
	if c.OverriddenBy != "" {
		p.line(yellow, "    overridden by %s", c.OverriddenBy)
	}
}

func (p *page) lists(lists []report.List) {
	for _, alike := range groupBy(lists, func(l report.List) string { return fmt.Sprint(anyContainer(l.Path), l.Strategy, l.Keys, l.Origin) }) {
		list := alike[0]
		how := list.Strategy
		if len(list.Keys) > 0 {
			how += " by " + strings.Join(list.Keys, " and ")
		}
		p.line(faint, "  list %s", commonPath(alike, func(l report.List) change.Path { return l.Path }))
		p.wrapped(faint, "    ", append([]string{how + ","}, strings.Fields("from "+list.Origin)...)...)
	}
}

// occurrence is a change and the object that it was made to.
type occurrence struct {
	report.Change
	object manifest.ID
}

// Explain shows what each patch did. A change that was made in many places is shown once.
func Explain(r *report.Report, options Options) string {
	p := page{Options: options}
	var all []occurrence
	lists := map[int][]report.List{}
	for _, object := range r.Objects {
		for _, c := range object.Changes {
			all = append(all, occurrence{c, object.ID})
		}
		for _, list := range object.Lists {
			lists[list.Step] = append(lists[list.Step], list)
		}
	}
	slices.SortStableFunc(all, func(a, b occurrence) int { return a.Step - b.Step })
	for _, ofPatch := range groupBy(all, func(o occurrence) string { return strconv.Itoa(o.Step) }) {
		p.gap()
		first := slices.MinFunc(ofPatch, func(a, b occurrence) int { return a.Line - b.Line })
		p.wrapped(bold, "", first.Patch, "("+first.Position.String()+")")
		p.occurrences(ofPatch)
		p.lists(lists[first.Step])
	}
	if p.Len() == 0 {
		p.line(normal, "no patch changes anything")
	}
	for _, patch := range r.Patches {
		p.skipped(patch)
	}
	return p.String()
}

func (p *page) skipped(patch report.Patch) {
	if len(patch.Skipped) > 0 {
		p.gap()
		p.wrapped(bold, "", patch.Name, "("+patch.Position.String()+")", "passed over fields that have no place")
	}
	for _, field := range patch.Skipped {
		p.wrapped(yellow, "  ", field.Object.String(), "at "+field.Pod.String()+":", field.Field.String())
	}
}

func (p *page) occurrences(all []occurrence) {
	changes := groupBy(all, func(o occurrence) string {
		if len(o.Path) == 0 && o.Before == nil {
			return "added"
		}
		return fmt.Sprint(anyContainer(o.Path), "\n", o.Before, "\n", o.After, "\n", o.OverriddenBy)
	})
	for _, together := range groupBy(changes, func(same []occurrence) string { return fmt.Sprint(places(same)) }) {
		p.places(places(together[0]))
		for _, same := range together {
			p.change(same[0].Change, commonPath(same, func(o occurrence) change.Path { return o.Path }))
		}
	}
}

// place is an object and, if a change was made to several, its containers.
type place struct {
	object     manifest.ID
	containers []string
}

func places(same []occurrence) []place {
	several := slices.ContainsFunc(same, func(o occurrence) bool { return !slices.Equal(o.Path, same[0].Path) })
	var found []place
	for _, ofObject := range groupBy(same, func(o occurrence) string { return o.object.Group + "/" + o.object.String() }) {
		at := place{object: ofObject[0].object}
		for _, o := range ofObject {
			if i := containerStep(o.Path); several && i >= 0 {
				at.containers = append(at.containers, strings.TrimPrefix(o.Path[i].Name, "name="))
			}
		}
		found = append(found, at)
	}
	return found
}

func (p *page) places(all []place) {
	const most = 8
	for _, at := range all[:min(most, len(all))] {
		if len(at.containers) == 0 {
			p.line(cyan, " %s", at.object)
		} else {
			p.wrapped(cyan, " ", append([]string{at.object.String() + ":"}, listed(at.containers)...)...)
		}
	}
	if len(all) > most {
		p.line(cyan, " and %s", diag.Count(len(all)-most, "more object"))
	}
}

// containerStep returns the index of the step that names a container, or -1.
func containerStep(path change.Path) int {
	for i := 1; i < len(path); i++ {
		if path[i].IsItem && strings.HasSuffix(strings.ToLower(path[i-1].Name), "containers") {
			return i
		}
	}
	return -1
}

func anyContainer(path change.Path) change.Path {
	i := containerStep(path)
	if i < 0 {
		return path
	}
	return slices.Concat(path[:i].Item("*"), path[i+1:])
}

// commonPath returns the path that all items have, with * for the container if they differ in it.
func commonPath[T any](items []T, pathOf func(T) change.Path) change.Path {
	first := pathOf(items[0])
	if slices.ContainsFunc(items, func(item T) bool { return !slices.Equal(pathOf(item), first) }) {
		return anyContainer(first)
	}
	return first
}
