package node

import "slices"

// With returns the map with a key set, in its old place or else last. A nil value removes the key.
// An absent map counts as empty.
func (n *Node) With(name string, value *Node) *Node {
	editor := n.Edit()
	editor.Set(Field{Name: name, Value: value})
	return editor.Node()
}

// Appending returns the map with items added to the list under a key, which is created if there are any.
func (n *Node) Appending(name string, items ...*Node) *Node {
	if len(items) == 0 {
		return n
	}
	return n.With(name, NewList(slices.Concat(n.Get(name).Elements(), items)...))
}

// WithFields returns a map with these fields and the comments and layout of n, which may be absent.
func (n *Node) WithFields(fields []Field) *Node {
	changed := n.shell(Map)
	changed.Fields = fields
	return changed
}

// WithItems returns a list with these items and the comments and layout of n, which may be absent.
func (n *Node) WithItems(items []*Node) *Node {
	changed := n.shell(List)
	changed.Items = items
	return changed
}

func (n *Node) shell(kind Kind) *Node {
	shell := &Node{Kind: kind}
	if n == nil {
		return shell
	}
	shell.line = n.line
	// An empty map or list can only be written in flow style, so that style is not kept when it gets entries.
	if n.Kind == kind && len(n.Fields)+len(n.Items) > 0 {
		shell.style = n.style
	}
	return shell.withComments(n.comments())
}

// WithText returns the string with another value, in the same quotes where they can hold it.
func (n *Node) WithText(text string) *Node {
	changed := NewString(text)
	changed.line = n.line
	if n.style != plain || resolve(text) == String && n.IsPlaceholder() {
		changed.style = n.style
	}
	return changed.InPlaceOf(n)
}

// Respelled returns the string with another value and the same quoting, even if YAML then reads another type.
func (n *Node) Respelled(text string) *Node {
	return (&Node{Kind: String, Text: text, style: n.style, line: n.line}).InPlaceOf(n)
}

// Rewrite returns the value with each scalar in it, map keys included, replaced as the function says.
func (n *Node) Rewrite(replace func(scalar *Node, isKey bool) *Node) *Node {
	switch {
	case n == nil:
		return nil
	case n.IsScalar():
		return replace(n, false)
	}
	rewritten := *n
	rewritten.Fields, rewritten.Items = slices.Clone(n.Fields), slices.Clone(n.Items)
	for i, field := range n.Fields {
		key := replace(field.Key, true)
		rewritten.Fields[i] = Field{Name: key.Value(), Key: key, Value: field.Value.Rewrite(replace)}
	}
	for i, item := range n.Items {
		rewritten.Items[i] = item.Rewrite(replace)
	}
	if slices.Equal(rewritten.Fields, n.Fields) && slices.Equal(rewritten.Items, n.Items) {
		return n
	}
	return &rewritten
}

// KeysAsSpelled returns the value with each key named by its text: y is then y, which Kubernetes reads as true.
func (n *Node) KeysAsSpelled() *Node {
	if n.IsScalar() {
		return n
	}
	spelled := *n
	spelled.Fields, spelled.Items = slices.Clone(n.Fields), slices.Clone(n.Items)
	for i, field := range n.Fields {
		spelled.Fields[i] = Field{Name: field.Key.Text, Key: field.Key, Value: field.Value.KeysAsSpelled()}
	}
	for i, item := range n.Items {
		spelled.Items[i] = item.KeysAsSpelled()
	}
	return &spelled
}

// InPlaceOf returns the value with the comments of the one it replaces instead of its own.
func (n *Node) InPlaceOf(old *Node) *Node {
	return n.withComments(old.comments())
}

// Flow returns a map or list that is written on one line, if it can be.
func Flow(n *Node) *Node {
	flowing := *n
	flowing.style = flow
	return &flowing
}

// WithComment returns the value with a comment beside it.
func (n *Node) WithComment(text string) *Node { return n.withComments(comments{line: "# " + text}) }

// WithoutCommentLines returns the value without the comments above and below it. One beside it stays.
func (n *Node) WithoutCommentLines() *Node { return n.withComments(comments{line: n.comments().line}) }

func (n *Node) withComments(c comments) *Node {
	if n.comments() == c {
		return n
	}
	changed := *n
	changed.notes = &notes{comments: c}
	if n.notes != nil {
		changed.notes.tag, changed.notes.quoted = n.notes.tag, n.notes.quoted
	}
	return &changed
}

// Normalized returns the value without comments or layout, and optionally with sorted keys, so that equal values are
// written alike.
func (n *Node) Normalized(sorted bool) *Node {
	if n.Kind == String && !n.IsPlaceholder() {
		return NewString(n.Text)
	}
	if n.IsScalar() {
		return n.InPlaceOf(nil)
	}
	bare := &Node{Kind: n.Kind}
	for _, field := range n.Fields {
		bare.Fields = append(bare.Fields, Field{Name: field.Name, Key: field.Key.Normalized(sorted), Value: field.Value.Normalized(sorted)})
	}
	if sorted {
		slices.SortFunc(bare.Fields, compareNames)
	}
	for _, item := range n.Items {
		bare.Items = append(bare.Items, item.Normalized(sorted))
	}
	return bare
}

// At returns the value as if it had been read from that line.
func (n *Node) At(line int) *Node {
	moved := *n
	moved.line = int32(line)
	return &moved
}

// Editor collects edits to a map, which it copies at the first one.
type Editor struct {
	base   *Node
	fields []Field
	edited bool
	// positions is built only for maps so large that searching them would be quadratic.
	positions map[string]int
	searches  int
}

// Edit starts editing a map. Anything else counts as an empty one.
func (n *Node) Edit() *Editor {
	return &Editor{base: n, fields: n.Entries()}
}

// Field returns the current entry, whose Value is nil if there is none.
func (e *Editor) Field(name string) Field {
	if i := e.find(name); i >= 0 {
		return e.fields[i]
	}
	return Field{}
}

// Set gives a key a value, in its old place or else last. A nil value removes the key.
func (e *Editor) Set(field Field) {
	i := e.find(field.Name)
	if i < 0 && field.Value == nil || i >= 0 && e.fields[i].Value == field.Value {
		return
	}
	if !e.edited {
		e.fields, e.edited = append(make([]Field, 0, len(e.fields)+1), e.fields...), true
	}
	if i >= 0 {
		e.fields[i].Value = field.Value
		return
	}
	if field.Key == nil {
		field.Key = NewString(field.Name)
	}
	if e.positions != nil {
		e.positions[field.Name] = len(e.fields)
	}
	e.fields = append(e.fields, field)
}

// Node returns the edited map; without edits, what editing started from.
func (e *Editor) Node() *Node {
	if !e.edited {
		return e.base
	}
	return e.base.WithFields(slices.DeleteFunc(e.fields, func(field Field) bool { return field.Value == nil }))
}

func (e *Editor) find(name string) int {
	const worthIndexing = 32
	e.searches++
	if e.positions == nil && min(e.searches, len(e.fields)) > worthIndexing {
		e.positions = make(map[string]int, len(e.fields))
		for i, field := range e.fields {
			e.positions[field.Name] = i
		}
	}
	if e.positions == nil {
		return slices.IndexFunc(e.fields, func(field Field) bool { return field.Name == name })
	}
	if i, found := e.positions[name]; found {
		return i
	}
	return -1
}
