package manifest

import (
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// content is an object as text and as a tree. An object starts with at least one of them, and the other
// is made when it is first needed.
type content struct {
	// firstLine is the line of the file on which the text starts, or 0 if the text is not from a file.
	firstLine int
	// header is set if parsing was put off. It is the part of the tree that identifies the object.
	header *node.Node

	lock sync.Mutex
	text string
	root *node.Node
}

// Header returns a tree with at least apiVersion, kind and metadata, and a CRD's spec.group, names, scope
// and conversion. It parses nothing.
func (o *Object) Header() *node.Node {
	if o.header != nil {
		return o.header
	}
	return o.root
}

// Reserve charges a render, once, for the object's tree, whether or not another render has parsed it before.
func (o *Object) Reserve(usage *limit.Usage) error {
	if err := usage.Values.Spend(0); err != nil || o.header == nil || !usage.IsFirstUse(o) {
		return err
	}
	return usage.Values.Spend(node.Estimate(o.text))
}

// Root returns the object's tree.
func (o *Object) Root(usage *limit.Usage) (*node.Node, error) {
	if o.header == nil {
		return o.root, nil
	}
	if err := o.Reserve(usage); err != nil {
		return nil, diag.Errorf(o.Start, "%w", err)
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.root == nil {
		o.root = parseSkimmed(o.text, o.TextStart())
	}
	return o.root, nil
}

// Text returns the object as a YAML document. An unchanged object keeps the bytes that it was read from.
func (o *Object) Text() string {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.text == "" {
		o.text = o.root.YAML()
	}
	return o.text
}

// TextStart returns the position of the first line of Text.
func (o *Object) TextStart() diag.Position { return o.Start.At(o.firstLine) }
