package view

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// leastAlike is in how many objects a label or annotation must change alike to be folded into one line.
const leastAlike = 3

// changeSet is the changes of a report, as a person is shown them.
type changeSet struct {
	// groups are the objects in which the same lines change. CRDs and added objects come last.
	groups [][]objectChange
	// folded has a line for each change that is left out of the diffs, and onlyFolded counts the objects with no other.
	folded     []string
	onlyFolded int
	// images has a line for each image that changes.
	images []string
}

// metadataChange is a label or annotation that changes. All checksums are one.
type metadataChange struct{ what, before, after string }

var checksum = regexp.MustCompile(`^(sha256:)?[0-9a-f]{32,}$`)

func newMetadataChange(field, key string, before, after *node.Node) metadataChange {
	if checksum.MatchString(before.Value()) && checksum.MatchString(after.Value()) {
		return metadataChange{what: "checksums"}
	}
	old, updated := showBoth(before, after)
	return metadataChange{what: strings.TrimSuffix(field, "s") + " " + key, before: old + "\x00" + before.Value(), after: updated + "\x00" + after.Value()}
}

func (m metadataChange) line(objects int) string {
	if m.before == "" {
		return "checksums change in " + diag.Count(objects, "object")
	}
	before, _, _ := strings.Cut(m.before, "\x00")
	after, _, _ := strings.Cut(m.after, "\x00")
	return fmt.Sprintf("%s: %s -> %s, in %s", m.what, before, after, diag.Count(objects, "object"))
}

// revision walks two versions of an object. It returns the earlier one with the changes that takes accepts.
type revision struct {
	takes   func(metadataChange) bool
	onImage func(before, after string)
}

func (r revision) walk(before, after *node.Node, name, parent string) *node.Node {
	switch {
	case before.Is(node.List) && after.Is(node.List):
		items := slices.Clone(before.Items)
		for _, pair := range pairItems(before, after) {
			if pair.before >= 0 && pair.after >= 0 {
				items[pair.before] = r.walk(items[pair.before], after.Items[pair.after], "", name)
			}
		}
		return before.WithItems(items)
	case before.Is(node.Map) && after.Is(node.Map):
		fields := slices.Clone(before.Fields)
		for i, field := range fields {
			updated := after.Get(field.Name)
			isMetadata := parent == "metadata" && (name == "labels" || name == "annotations")
			if !isMetadata {
				fields[i].Value = r.walk(field.Value, updated, field.Name, name)
			} else if updated != nil && !node.Equal(field.Value, updated) && r.takes(newMetadataChange(name, field.Name, field.Value, updated)) {
				fields[i].Value = updated
			}
		}
		return before.WithFields(fields)
	case name == "image" && before.Is(node.String) && after.Is(node.String) && before.Text != after.Text:
		r.onImage(before.Text, after.Text)
	}
	return before
}

func newChangeSet(patchSets []report.Checked, options Options) changeSet {
	var set changeSet
	changes := changesOf(patchSets)
	if !options.Full {
		changes = set.abridge(changes)
	}
	set.groups = slices.Collect(slices.Chunk(changes, 1))
	if options.Group {
		set.groups = groupBy(changes, func(o objectChange) string { return changedLines(o.Diff) + strings.Join(schemaLines(o.Schema), "\n") })
	}
	for _, alike := range set.groups {
		if !options.Full { // after grouping, since two shortened lines may look the same
			alike[0].Diff = shortenLines(alike[0].Diff)
		}
	}
	return set
}

// abridge replaces each diff by one that is by key, and without what changes alike in many objects.
func (s *changeSet) abridge(changes []objectChange) []objectChange {
	var order []metadataChange
	objects := map[metadataChange]map[manifest.ID]bool{}
	before, after := make([]*node.Node, len(changes)), make([]*node.Node, len(changes))
	for i, change := range changes {
		before[i], after[i] = parse(change.Before), parse(change.After)
		revision{onImage: s.addImage, takes: func(m metadataChange) bool {
			if objects[m] == nil {
				objects[m], order = map[manifest.ID]bool{}, append(order, m)
			}
			objects[m][change.ID] = true
			return false
		}}.walk(before[i], after[i], "", "")
	}
	isFolded := func(m metadataChange) bool { return len(objects[m]) >= leastAlike }
	slices.SortStableFunc(order, func(a, b metadataChange) int { return cmp.Compare(len(objects[b]), len(objects[a])) })
	for _, m := range order {
		if isFolded(m) {
			s.folded = append(s.folded, m.line(len(objects[m])))
		}
	}
	var shown []objectChange
	for i, change := range changes {
		if before[i] != nil && after[i] != nil {
			rest := revision{takes: isFolded, onImage: s.addImage}.walk(before[i], after[i], "", "")
			if hunks, ok := keyedHunks(rest, after[i]); ok {
				change.Diff = hunks
			}
		}
		if change.Diff == "" && change.Schema == nil && len(s.folded) > 0 {
			s.onlyFolded++
		} else {
			shown = append(shown, change)
		}
	}
	return shown
}

func (s *changeSet) addImage(before, after string) {
	const shortDigest = len("@sha256:") + 12
	short := func(image string) string {
		if i := strings.Index(image, "@sha256:"); i >= 0 {
			return image[:min(len(image), i+shortDigest)]
		}
		return image
	}
	before, after = short(before), short(after)
	name, _, _ := strings.Cut(before, "@")
	if i := strings.LastIndex(name, ":"); i > strings.LastIndex(name, "/") {
		after = strings.TrimPrefix(after, name[:i+1])
	}
	if line := before + " -> " + after; !slices.Contains(s.images, line) {
		s.images = append(s.images, line)
	}
}

// changes shows the folded lines, and then each group's diff.
func (p *page) changes(set changeSet) {
	if len(set.folded) > 0 {
		p.gap()
		p.line(bold, "%s:", set.foldedHeading())
	}
	for _, line := range set.folded {
		p.line(normal, "  %s", line)
	}
	for _, alike := range set.groups {
		p.gap()
		p.objectChange(alike)
	}
}

func (s changeSet) foldedHeading() string {
	if s.onlyFolded == 0 {
		return "Alike in many objects, and left out below"
	}
	return fmt.Sprintf("Alike in many objects, and all that changes in %d", s.onlyFolded)
}
