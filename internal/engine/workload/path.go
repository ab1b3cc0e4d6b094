package workload

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// fieldPath is a parsed path of an entry of workloads.
type fieldPath []segment

// segment is a map key, and what is written after it.
type segment struct {
	name string
	// mustExist is true for NAME?, which is never added.
	mustExist bool
	// hasBrackets is true for NAME[], NAME[key=value] and NAME[key!=value].
	hasBrackets bool
	key, value  string
	negated     bool
}

var segmentSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((?:\\\.|[^.\[\]?*\s\\])+)(\?)?(\[(?:([^=!,\[\]]+)(!?)=([^,\[\]]+))?\])?(?:\.|$)`)
})

func parsePath(text string) (fieldPath, error) {
	var path fieldPath
	for {
		parts := segmentSyntax().FindStringSubmatch(text)
		if parts == nil {
			return nil, errors.New("write keys with dots between them, and NAME[key=value] for an item of a list")
		}
		path = append(path, segment{
			name: strings.ReplaceAll(parts[1], `\.`, "."), mustExist: parts[2] != "",
			hasBrackets: parts[3] != "", key: parts[4], negated: parts[5] != "", value: parts[6],
		})
		text = text[len(parts[0]):]
		if text == "" && !strings.HasSuffix(parts[0], ".") {
			return path, nil
		}
	}
}

// selects reports whether a value is a map that meets the segment's condition, if there is one.
func (s segment) selects(value *node.Node) bool {
	return value.Is(node.Map) && (s.key == "" || (value.Get(s.key).Value() == s.value) != s.negated)
}

// from returns the path in an object, given where it starts.
func (p fieldPath) from(start change.Path) change.Path {
	for _, s := range p {
		start = start.Field(s.name)
		if s.hasBrackets {
			start = start.Item(s.key + "=" + s.value)
		}
	}
	return start
}

// inItem returns the path to a field of the named item of the list at p.
func (p fieldPath) inItem(name, field string) fieldPath {
	path := append(slices.Clone(p), segment{name: field})
	list := &path[len(p)-1]
	list.hasBrackets, list.key, list.value = true, "name", name
	return path
}

// get returns the value at the path, which may be nil, and whether one can be written there.
func (p fieldPath) get(value *node.Node) (*node.Node, Placement) {
	for _, s := range p {
		if !value.Absent() && !value.Is(node.Map) {
			return nil, NoPlace // such as a placeholder, which writing would overwrite
		}
		value = value.Get(s.name)
		switch {
		case s.mustExist && value.Absent():
			return nil, PassedOver
		case !s.hasBrackets || value.Absent():
		case !value.Is(node.List):
			return nil, NoPlace
		default:
			value = itemAt(value.Items, slices.IndexFunc(value.Items, s.selects))
		}
	}
	return value, Placed
}

func itemAt(items []*node.Node, index int) *node.Node {
	if index < 0 {
		return nil
	}
	return items[index]
}

// set returns parent with a value at the path, and adds the maps and items on the way. Nil removes the value.
func (p fieldPath) set(parent, value *node.Node) *node.Node {
	if len(p) == 0 {
		return value
	}
	s, child := p[0], parent.Get(p[0].name)
	if !s.hasBrackets {
		return parent.With(s.name, p[1:].set(child, value))
	}
	items := slices.Clone(child.Elements())
	i := slices.IndexFunc(items, s.selects)
	if i < 0 {
		i, items = len(items), append(items, node.NewMap(node.NewField(s.key, node.NewString(s.value))))
	}
	items[i] = p[1:].set(items[i], value)
	return parent.With(s.name, child.WithItems(items))
}

// editEach replaces each map that the path selects beneath a site with what edit returns.
func (p fieldPath) editEach(site Site, edit func(Site) *node.Node) *node.Node {
	if len(p) == 0 {
		return edit(site)
	}
	s, child := p[0], site.Child(p[0].name)
	if s.selects(child.Value) {
		return site.Value.With(s.name, p[1:].editEach(child, edit))
	}
	if !s.hasBrackets {
		return site.Value
	}
	items := slices.Clone(child.Value.Elements())
	for i, item := range items {
		if s.selects(item) {
			items[i] = p[1:].editEach(child.Item(i), edit)
		}
	}
	if slices.Equal(items, child.Value.Elements()) {
		return site.Value
	}
	return site.Value.With(s.name, child.Value.WithItems(items))
}

// stoppedAt returns the paths of the missing keys, and the keys of the failed conditions, at which the path ends early.
func (p fieldPath) stoppedAt(site Site) []change.Path {
	if len(p) == 0 {
		return nil
	}
	child := site.Child(p[0].name)
	if child.Value.Absent() {
		return []change.Path{child.Path}
	}
	candidates := []Site{child}
	for i := range child.Value.Elements() {
		candidates = append(candidates, child.Item(i))
	}
	var paths []change.Path
	for _, candidate := range candidates {
		if p[0].selects(candidate.Value) {
			paths = append(paths, p[1:].stoppedAt(candidate)...)
		} else if candidate.Value.Is(node.Map) {
			paths = append(paths, candidate.Path.Field(p[0].key))
		}
	}
	return paths
}
