package report

import (
	"cmp"
	"strconv"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// findRestoredItems finds the flags and list items that upstream has dropped, and that the patch adds again.
func (w *writes) findRestoredItems() {
	if w.BuiltIn || w.old == nil {
		return
	}
	_, final, _ := roots(nil, w.objectVersions.now.Final) // one that cannot be parsed has failed its render
	for _, c := range w.after {
		if !c.Before.Absent() || c.After.Absent() {
			continue
		}
		if path, dropped := w.droppedItem(c); dropped != nil {
			w.Overwritten = appendOnce(w.Overwritten, w.field(path, dropped, nil, cmp.Or(path.Find(final), c.After)))
		}
	}
}

// droppedItem returns the item of upstream's old version that a change adds, or adds a field of.
func (w *writes) droppedItem(c change.Change) (change.Path, *node.Node) {
	for i, step := range c.Path {
		item := c.Path[:i+1]
		if step.IsItem && !isIndex(step) && item.Find(w.updated) == nil && item.Find(w.old) != nil {
			return item, item.Find(w.old)
		}
	}
	// An item without a key is known by its value, and so are the items of a list that is added whole.
	list, added := c.Path, c.After.Elements()
	if isIndex(c.Path.Last()) {
		list, added = c.Path[:len(c.Path)-1], []*node.Node{c.After}
	}
	for _, item := range added {
		if old := sameItem(list.Find(w.old), item); old != nil && sameItem(list.Find(w.updated), item) == nil {
			return c.Path, old
		}
	}
	return nil, nil
}

func isIndex(step change.Step) bool {
	_, err := strconv.Atoi(step.Name)
	return step.IsItem && err == nil
}

// sameItem returns the item of a list that equals another, or has its name.
func sameItem(list, wanted *node.Node) *node.Node {
	for _, item := range list.Elements() {
		if name := wanted.Get("name"); node.Equal(item, wanted) || name != nil && node.Equal(item.Get("name"), name) {
			return item
		}
	}
	return nil
}

// addsWhatItFound covers what findRestoredItems cannot look up by its path: a feature gate, which is
// part of a flag's text, and an item of a container that was renamed. The patch found it before, and does not now.
func (w *writes) addsWhatItFound(old, now change.Change) bool {
	if w.BuiltIn || !now.Path.Last().IsItem || old.Before.Absent() || !now.Before.Absent() || now.After.Absent() {
		return false
	}
	list := now.Path
	for list.Last().IsItem {
		list = list[:len(list)-1]
	}
	_, dropped := w.droppedItem(now)
	return dropped == nil && !w.isUnchangedUpstream(list)
}
