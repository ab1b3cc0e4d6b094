// Package node is the tree that a YAML or JSON document is held in.
//
// A node never changes once it is built: an edit copies the path from the root and shares the
// rest. That lets renders share parsed input, and makes "did this change?" a pointer comparison.
// Scalars have the type that Kubernetes reads them as (YAML 1.1), and remember their spelling.
//
// Every method that only reads accepts a nil node, which stands for an absent value.
package node

import (
	"maps"
	"slices"
	"strings"
)

// Kind is the type of a value.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	Map
	List
)

func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a map", "a list"}[k]
}

type style uint8

const (
	plain style = iota // for maps and lists: block
	singleQuoted
	doubleQuoted
	literal
	flow
)

// Node is a value.
type Node struct {
	Kind  Kind
	style style
	line  int32
	// Text is a string's value, or the spelling of any other scalar.
	Text   string
	Fields []Field
	Items  []*Node
	notes  *notes
}

// Field is an entry of a map.
type Field struct {
	// Name is the key as Kubernetes reads it.
	Name  string
	Key   *Node
	Value *Node
}

// notes holds what few nodes have.
type notes struct {
	comments
	tag string
	// quoted is a double-quoted scalar as it was written, if it has escapes.
	quoted string
}

type comments struct{ head, line, foot string }

// NewString returns a string, which is written with quotes only if it needs them.
func NewString(text string) *Node {
	return &Node{Kind: String, Text: text, style: styleFor(text)}
}

// NewPlain returns what the text is without quotes.
func NewPlain(text string) *Node { return &Node{Kind: resolve(text), Text: text} }

// NewMarked returns a string that was written in the quotes ' or ", or as a block after |.
func NewMarked(mark byte, text string) *Node {
	return &Node{Kind: String, Text: text, style: singleQuoted + style(strings.IndexByte(`'"|`, mark))}
}

// NewBool returns a boolean.
func NewBool(value bool) *Node {
	if value {
		return &Node{Kind: Bool, Text: "true"}
	}
	return &Node{Kind: Bool, Text: "false"}
}

// NewField returns an entry for a map.
func NewField(name string, value *Node) Field {
	return Field{Name: name, Key: NewString(name), Value: value}
}

// NewMap returns a map.
func NewMap(fields ...Field) *Node { return &Node{Kind: Map, Fields: fields} }

// StringMap returns a map of strings, in the order of their keys.
func StringMap(values map[string]string) *Node {
	var fields []Field
	for _, name := range slices.Sorted(maps.Keys(values)) {
		fields = append(fields, NewField(name, NewString(values[name])))
	}
	return NewMap(fields...)
}

// NewList returns a list.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// Is reports whether the value is there and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Absent reports whether the value is missing or null, which Kubernetes does not tell apart.
func (n *Node) Absent() bool { return n == nil || n.Kind == Null }

// IsScalar reports whether the value is there and neither a map nor a list.
func (n *Node) IsScalar() bool { return n != nil && n.Kind < Map }

// IsPlain reports whether a scalar was written without quotes, a block indicator or a tag.
func (n *Node) IsPlain() bool { return n.IsScalar() && n.style == plain && n.tag() == "" }

// IsFlow reports whether a map or list was written in braces or brackets.
func (n *Node) IsFlow() bool { return n != nil && n.style == flow }

// Line returns the line of the file that the value was read from, or 0.
func (n *Node) Line() int {
	if n == nil {
		return 0
	}
	return int(n.line)
}

// TextLine returns the line on which a string's text starts: below the | of a block scalar.
func (n *Node) TextLine() int {
	if n != nil && n.style == literal {
		return n.Line() + 1
	}
	return n.Line()
}

// Entries returns a map's fields.
func (n *Node) Entries() []Field {
	if n == nil {
		return nil
	}
	return n.Fields
}

// Elements returns a list's items.
func (n *Node) Elements() []*Node {
	if n == nil {
		return nil
	}
	return n.Items
}

// Names returns a map's keys.
func (n *Node) Names() []string {
	names := make([]string, len(n.Entries()))
	for i, field := range n.Entries() {
		names[i] = field.Name
	}
	return names
}

// Strings returns the values of a list of scalars.
func (n *Node) Strings() []string {
	var values []string
	for _, item := range n.Elements() {
		values = append(values, item.Value())
	}
	return values
}

// Field returns a map's entry, whose Value is nil if there is none.
func (n *Node) Field(name string) Field {
	if i := n.index(name); i >= 0 {
		return n.Fields[i]
	}
	return Field{}
}

func (n *Node) index(name string) int {
	return slices.IndexFunc(n.Entries(), func(field Field) bool { return field.Name == name })
}

// Get follows map keys, and returns nil where they lead nowhere.
func (n *Node) Get(names ...string) *Node {
	for _, name := range names {
		n = n.Field(name).Value
	}
	return n
}

// ItemWith returns the first item of a list whose field has a value, or nil.
func (n *Node) ItemWith(field, value string) *Node {
	for _, item := range n.Elements() {
		if item.Get(field).Value() == value {
			return item
		}
	}
	return nil
}

// Comments returns the comments above and beside the entry.
func (f Field) Comments() []string {
	key, value := f.Key.comments(), f.Value.comments()
	return slices.DeleteFunc([]string{key.line, value.line, key.head, value.head}, func(c string) bool { return c == "" })
}

func (n *Node) comments() comments {
	if n == nil || n.notes == nil {
		return comments{}
	}
	return n.notes.comments
}

// Any reports whether the value, or any beneath it, passes the test.
func (n *Node) Any(test func(*Node) bool) bool {
	return n != nil && (test(n) ||
		slices.ContainsFunc(n.Fields, func(field Field) bool { return field.Value.Any(test) }) ||
		slices.ContainsFunc(n.Items, func(item *Node) bool { return item.Any(test) }))
}
