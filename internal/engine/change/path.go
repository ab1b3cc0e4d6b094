package change

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Step is a map key, or a list item by whatever identifies it, such as "name=manager".
type Step struct {
	Name   string
	IsItem bool
}

// Path leads from an object's root to a value. It names list items by key, so that it means the
// same after items have been added or upstream has moved them.
type Path []Step

// Field returns the path to a key of the map at p.
func (p Path) Field(name string) Path { return p.with(Step{Name: name}) }

// Item returns the path to an item of the list at p.
func (p Path) Item(selector string) Path { return p.with(Step{Name: selector, IsItem: true}) }

// with leaves no room to grow, as append would: the record keeps many paths.
func (p Path) with(step Step) Path { return append(append(make(Path, 0, len(p)+1), p...), step) }

// Last returns the final step, which is empty for the root.
func (p Path) Last() Step {
	if len(p) == 0 {
		return Step{}
	}
	return p[len(p)-1]
}

// Covers reports whether other is p or lies beneath it.
func (p Path) Covers(other Path) bool {
	return len(p) <= len(other) && slices.Equal(p, other[:len(p)])
}

// String returns the path as in spec.containers[name=app].env, or metadata.labels["a.b/c"].
func (p Path) String() string {
	var text strings.Builder
	for i, step := range p {
		switch {
		case step.IsItem:
			text.WriteString("[" + step.Name + "]")
		case step.Name == "" || strings.ContainsAny(step.Name, ".[]\" \n"):
			text.WriteString("[" + strconv.Quote(step.Name) + "]")
		case i > 0:
			text.WriteString("." + step.Name)
		default:
			text.WriteString(step.Name)
		}
	}
	return text.String()
}

// Shape returns the path with its list items left unnamed.
func (p Path) Shape() Path {
	shape := slices.Clone(p)
	for i := range shape {
		if shape[i].IsItem {
			shape[i].Name = ""
		}
	}
	return shape
}

// MarshalText returns the path as String does.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// Find returns the value that the path leads to, or nil.
func (p Path) Find(value *node.Node) *node.Node {
	for _, step := range p {
		if !step.IsItem {
			value = value.Get(step.Name)
			continue
		}
		items := value.Elements()
		i := slices.IndexFunc(items, step.names)
		if index, err := strconv.Atoi(step.Name); i < 0 && err == nil && index < len(items) {
			i = index
		}
		if i < 0 {
			return nil
		}
		value = items[i]
	}
	return value
}

// names reports whether an item is a flag or value of the step's name, or has its keys.
func (s Step) names(item *node.Node) bool {
	if item.IsScalar() {
		rest, found := strings.CutPrefix(item.Value(), s.Name)
		return found && (rest == "" || rest[0] == '=' || rest[0] == ' ' && strings.HasPrefix(s.Name, "-"))
	}
	for i, pair := range strings.Split(s.Name, ",") {
		key, want, _ := strings.Cut(pair, "=")
		have := cmp.Or(item.Get(key), item.Get(strings.Split(key, ".")...))
		// A later key may be left to its default.
		if have == nil && i == 0 || have != nil && have.Value() != want {
			return false
		}
	}
	return true
}
