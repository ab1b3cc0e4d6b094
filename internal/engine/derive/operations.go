package derive

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// operations returns a JSON patch from one value to another. It can express any change, and uses no list index.
func operations(pointer string, have workload.Site, want *node.Node) (all []*node.Node) {
	operation := func(name string) []*node.Node {
		written := stringMap("op", name).With("path", node.NewString(pointer))
		if want != nil {
			written = written.With("value", want.Normalized(false))
		}
		return []*node.Node{written}
	}
	beneath := func(segment string) string {
		return pointer + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(segment)
	}
	switch {
	case node.Equal(have.Value, want):
		return nil
	case have.Value == nil:
		return operation("add")
	case want == nil:
		return operation("remove")
	case have.Value.Is(node.Map) && want.Is(node.Map) && want.Get("-") == nil:
		for _, name := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(have.Value.Names(), want.Names())))) {
			all = append(all, operations(beneath(name), have.Child(name), want.Get(name))...)
		}
		return all
	}
	key := sharedKey(have, want)
	if key == "" {
		return operation("replace")
	}
	for i, item := range want.Items {
		all = append(all, operations(beneath("["+key+"="+item.Get(key).Value()+"]"), have.Item(i), item)...)
	}
	return all
}

// sharedKey returns the one field by which two lists have the same items in the same order, or "".
func sharedKey(have workload.Site, want *node.Node) string {
	if !have.Value.Is(node.List) || !want.Is(node.List) {
		return ""
	}
	keys, _ := keysOf(have, want)
	if len(keys) != 1 || !slices.EqualFunc(have.Value.Items, want.Items, func(a, b *node.Node) bool { return a.Get(keys[0]) != nil && node.Equal(a.Get(keys[0]), b.Get(keys[0])) }) {
		return ""
	}
	return keys[0]
}
