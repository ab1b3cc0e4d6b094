package manifest

import (
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// content is an object as a tree, as text, or both. What is made from it is kept with it, and so lasts just
// as long in a cache.
type content struct {
	// source is the document as it was written, if that can be output as it is. It starts on firstLine.
	source    string
	firstLine int
	// outline is set if the source was skimmed, and its tree is parsed only when it is needed.
	outline
	// header is kept for a CRD, since those are few and often asked for it.
	header *node.Node
	// abridged is set for a CRD that was made from one.
	abridged *Object
	packed   node.Packed

	lock     sync.Mutex
	root     *node.Node
	partial  *oneVersion
	values   int64
	written  string
	deflated []byte
}

// Header returns a tree with at least apiVersion, kind and metadata, and a CRD's spec.group, names, scope and conversion.
func (o *Object) Header() *node.Node {
	switch {
	case o.identity == "":
		return o.edited()
	case o.header != nil:
		return o.header
	}
	return parseSkimmed(o.identity, o.TextStart())
}

// edited returns the tree of an object that was not skimmed.
func (o *Object) edited() *node.Node {
	if o.packed != "" {
		return o.packed.Unpack()
	}
	return o.root
}

// Reserve charges a render, once, for the object's tree, whether or not another has parsed it before.
func (o *Object) Reserve(usage *limit.Usage) error {
	if err := usage.Values.Spend(0); err != nil || o.identity == "" || !usage.IsFirstUse(o) {
		return err
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.values == 0 {
		o.values = node.Estimate(o.source)
	}
	return usage.Values.Spend(o.values)
}

// Root returns the object's tree, which is parsed when it is first needed. A large render does not keep
// one that is quick to read again.
func (o *Object) Root(usage *limit.Usage) (*node.Node, error) {
	if o.identity == "" {
		return o.edited(), nil
	}
	if err := o.Reserve(usage); err != nil {
		return nil, diag.Errorf(o.Start, "%w", err)
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.root == nil {
		root := readTree(o.source, o.TextStart())
		if root != nil && usage.IsLarge() {
			return root, nil
		}
		if o.root, o.partial = root, nil; root == nil {
			o.root = parseSkimmed(o.source, o.TextStart())
		}
	}
	return o.root, nil
}

// Packed returns the object in a form that takes far less memory than a tree, and more time to open.
func (o *Object) Packed() *Object {
	if o.source != "" || o.packed != "" {
		return o
	}
	packed := o.withoutContent()
	packed.packed = o.root.Pack()
	return packed
}

func (o *Object) withoutContent() *Object {
	return &Object{ID: o.ID, Version: o.Version, Generated: o.Generated, Start: o.Start, Labels: o.Labels, Annotations: o.Annotations}
}

// Text returns the object as a YAML document: the very bytes that were read, if it has any.
func (o *Object) Text() string {
	if o.source != "" {
		return o.source
	}
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.written == "" {
		o.written = o.edited().YAML()
	}
	return o.written
}

// TextStart returns the position of the first line of Text.
func (o *Object) TextStart() diag.Position { return o.Start.At(o.firstLine) }
