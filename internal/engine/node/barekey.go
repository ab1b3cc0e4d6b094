package node

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// IsBareKey reports whether a field of the map is a key without a value inside {...}. That is how YAML reads
// the b of {password: a,b}.
func (n *Node) IsBareKey(field Field) bool {
	return n.IsFlow() && field.Value.Is(Null) && field.Value.IsPlain() && field.Value.Text == ""
}

// CheckBareKeys refuses the first bare key at any depth. The error does not show the key, which may be half of a password.
func (n *Node) CheckBareKeys(at diag.Position) (err error) {
	n.Any(func(value *Node) bool {
		if i := slices.IndexFunc(value.Fields, value.IsBareKey); i >= 0 {
			err = diag.Errorf(at.At(value.Fields[i].Key.Line()), "there is a key without a value inside {...}").
				WithHint("a comma ends a value there: put quotes around a value that has one, or write null")
		}
		return err != nil
	})
	return err
}
