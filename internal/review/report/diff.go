package report

import (
	"errors"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// Hunks is the hunks of a unified diff, without its two header lines.
type Hunks string

// AddDiffs adds the diff against upstream to each added, changed or removed object.
func (r *Report) AddDiffs(result *render.Result) error {
	for i, history := range result.Objects {
		if history.Changed() {
			before, after, err := roots(history.Before(), history.Final)
			if err == nil {
				var hunks Hunks
				hunks, err = diff(history.Masked(), before, after, false)
				r.Objects[i].Diff = Hunks(result.Secrets.Hide(string(hunks)))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// Compare returns the objects that differ between two sets, whatever their order and layout, with diffs.
func Compare(before, after []*manifest.Object) (objects []Object, err error) {
	pairs := pairUp(before, after, func(id manifest.ID) manifest.ID { return id })
	err = eachDifference(pairs, func(p pair, state State, old, updated *node.Node) error {
		hunks, err := diff(p.id, old, updated, true)
		objects = append(objects, Object{ID: p.id, State: state, Diff: hunks})
		return err
	})
	return objects, err
}

func eachDifference(pairs []pair, found func(p pair, state State, old, updated *node.Node) error) error {
	for _, pair := range pairs {
		if sameText(pair.before, pair.after) {
			continue
		}
		old, updated, err := roots(pair.before, pair.after)
		switch {
		case err != nil:
		case old == nil:
			err = found(pair, Added, old, updated)
		case updated == nil:
			err = found(pair, Removed, old, updated)
		case !node.Equal(old, updated):
			err = found(pair, Changed, old, updated)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type pair struct {
	id            manifest.ID
	before, after *manifest.Object
}

// pairUp matches objects by identity; those that share a generateName, by their order.
func pairUp(before, after []*manifest.Object, identify removal.Identify) []pair {
	var pairs []pair
	waiting := map[manifest.ID][]int{}
	for i, object := range before {
		id := identify(object.ID)
		pairs, waiting[id] = append(pairs, pair{id: object.ID, before: object}), append(waiting[id], i)
	}
	for _, object := range after {
		id := identify(object.ID)
		if queue := waiting[id]; len(queue) > 0 {
			pairs[queue[0]].after, waiting[id] = object, queue[1:]
		} else {
			pairs = append(pairs, pair{id: object.ID, after: object})
		}
	}
	return pairs
}

func roots(before, after *manifest.Object) (old, updated *node.Node, err error) {
	var oldErr, updatedErr error
	if before != nil {
		old, oldErr = before.Root(limit.NewUsage())
	}
	if after != nil {
		updated, updatedErr = after.Root(limit.NewUsage())
	}
	return old, updated, errors.Join(oldErr, updatedErr)
}

func diff(id manifest.ID, before, after *node.Node, sorted bool) (Hunks, error) {
	return diffOf(maskedTexts(id, before, after, sorted))
}

func maskedTexts(id manifest.ID, before, after *node.Node, sorted bool) (old, updated string) {
	// A secret value that changed must still show as a changed line.
	secrets := map[string]*node.Node{}
	before = change.MaskWith(id, nil, before, func(path change.Path, value *node.Node) string {
		secrets[path.String()] = value
		return change.Masked
	})
	after = change.MaskWith(id, nil, after, func(path change.Path, value *node.Node) string {
		if old := secrets[path.String()]; old != nil && !node.Equal(old, value) {
			return "(secret, changed)"
		}
		return change.Masked
	})
	return text(before, sorted), text(after, sorted)
}

func diffOf(old, updated string) (Hunks, error) {
	unified, err := udiff.ToUnified("", "", old, udiff.Lines(old, updated), udiff.DefaultContextLines)
	if _, hunks, found := strings.Cut(unified, "\n@@"); found {
		return Hunks("@@" + hunks), err
	}
	return "", err
}

func text(root *node.Node, sorted bool) string {
	if root == nil {
		return ""
	}
	return root.Normalized(sorted).YAML()
}
