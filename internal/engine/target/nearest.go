package target

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// Nearest describes the objects that come closest to matching t, and says why each does not.
// Only objects that match within are considered.
func (x *Index) Nearest(t, within *Target) []string {
	const most = 4
	type candidate struct {
		text     string
		distance int
	}
	var candidates []candidate
	for _, position := range x.Find(within, nil) {
		object := x.objects[position]
		differences, distance := t.differences(object)
		candidates = append(candidates, candidate{fmt.Sprintf("%s (%s)", object.ID, strings.Join(differences, "; ")), distance})
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.distance - b.distance })
	var nearest []string
	for _, c := range candidates[:min(most, len(candidates))] {
		nearest = append(nearest, c.text)
	}
	return nearest
}

func (t *Target) differences(object *manifest.Object) (differences []string, distance int) {
	if t == nil {
		return nil, 0
	}
	differ := func(matches bool, weight int, text string) {
		if !matches {
			differences, distance = append(differences, text), distance+weight
		}
	}
	differ(t.matchesGroup(object.Group), 3, "its group is "+cmp.Or(object.Group, "core"))
	differ(t.version.matches(object.Version), 2, "its version is "+object.Version)
	differ(t.kind.matches(object.Kind), 4*t.kind.distance(object.Kind), "the kind differs")
	differ(t.name.matches(object.Name), 2*t.name.distance(object.Name), "the name differs")
	differ(t.namespace.matches(object.Namespace), 3, "its namespace is "+cmp.Or(object.Namespace, "not set"))
	differ(t.labels.matches(object.Labels), 3, "its labels are "+labelsOf(object))
	differ(t.annotations.matches(object.Annotations), 3, "the annotations differ")
	differ(!t.Excludes(object), 1, "it is excluded")
	return differences, distance
}

// distance rates how far a value is from matching, from 1 to 10. A substring match counts as 1.
func (p *pattern) distance(value string) int {
	if p.matches(value) || strings.Contains(value, p.text) {
		return 1
	}
	return 1 + min(9, 9*diag.Distance(p.text, value)/max(len(p.text), len(value)))
}

func labelsOf(object *manifest.Object) string {
	var pairs []string
	for _, label := range object.Labels.Entries() {
		pairs = append(pairs, label.Name+"="+label.Value.Value())
	}
	return cmp.Or(diag.Join(pairs), "not set")
}
