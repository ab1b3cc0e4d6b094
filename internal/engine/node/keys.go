package node

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// mostWarnings bounds the repeated keys that are reported for one document.
const mostWarnings = 100

// mapBuilder collects a map's entries so that the last value of a key wins.
type mapBuilder struct {
	Editor
	inherited map[string]bool
	warnings  *diag.List
	// keptOwnKey is true if a key has won over a << below it.
	keptOwnKey bool
}

func newMapBuilder(size int, warnings *diag.List) mapBuilder {
	return mapBuilder{Editor: Editor{fields: make([]Field, 0, size), edited: true}, warnings: warnings}
}

func (b *mapBuilder) add(key, value *Node, at diag.Position) {
	if key.Kind == Null {
		key = NewString(cmp.Or(key.Text, "null")).At(key.Line()).InPlaceOf(key) // Kubernetes takes no null key
	}
	name := key.Value()
	i := b.find(name)
	if i < 0 {
		b.Set(Field{Name: name, Key: key, Value: value})
		return
	}
	first := b.fields[i].Key
	before, own := first.comments(), key.comments()
	b.fields[i].Value = value
	b.fields[i].Key = first.withComments(comments{joinLines(before.head, own.head), own.line, joinLines(before.foot, own.foot)})
	if !b.inherited[name] && len(*b.warnings) < mostWarnings {
		*b.warnings = append(*b.warnings, diag.Warnf(at, "the key %q is repeated (first on line %d); the last value wins", key.Text, first.line))
	}
	delete(b.inherited, name)
}

// inherit applies a << key. The map's own keys win, as YAML says and kustomize does. With overrides, those before it lose.
func (b *mapBuilder) inherit(key, value *Node, overrides bool) bool {
	sources := value.Items
	if value.Kind != List {
		sources = []*Node{value}
	}
	if b.inherited == nil {
		b.inherited = map[string]bool{}
	}
	above := joinLines(key.comments().head, key.comments().line, value.comments().line)
	for _, source := range slices.Backward(sources) {
		if source.Kind != Map {
			return false
		}
		for _, field := range source.Fields {
			if !overrides && !b.inherited[field.Name] && b.find(field.Name) >= 0 {
				b.keptOwnKey = true
				continue
			}
			own := field.Key.comments()
			own.head, above = joinLines(above, own.head), ""
			field.Key = field.Key.withComments(own)
			b.Set(field)
			b.inherited[field.Name] = true
		}
	}
	return true
}
