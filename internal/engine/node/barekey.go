package node

// IsBareKey reports whether a field of the map is a key without a value inside {...}. That is how YAML reads
// the b of {password: a,b}.
func (n *Node) IsBareKey(field Field) bool {
	return n.IsFlow() && field.Value.Is(Null) && field.Value.IsPlain() && field.Value.Text == ""
}
