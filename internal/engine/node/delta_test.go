package node_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

func randomValue(random *rand.Rand, depth int) *node.Node {
	value := node.NewString(fmt.Sprint("text", random.IntN(1000)))
	if depth == 0 {
		return value
	}
	var items []*node.Node
	value = node.NewMap()
	for i := range random.IntN(5) {
		items = append(items, randomValue(random, random.IntN(depth)))
		value = value.With(fmt.Sprint("key", i), items[i])
	}
	if random.IntN(2) == 0 {
		return node.NewList(items...)
	}
	return value
}

// randomEdit adds, removes, edits and reorders entries, and shares the rest with the value.
func randomEdit(random *rand.Rand, value *node.Node) *node.Node {
	if value.IsScalar() || random.IntN(10) == 0 {
		return randomValue(random, random.IntN(2))
	}
	var fields []node.Field
	var items []*node.Node
	for i := range len(value.Fields) + len(value.Items) {
		var field node.Field
		if value.Is(node.Map) {
			field = value.Fields[i]
		} else {
			field.Value = value.Items[i]
		}
		switch random.IntN(6) {
		case 0:
			continue
		case 1:
			field.Value = randomEdit(random, field.Value)
		case 2:
			added := node.NewField(fmt.Sprint("new", random.Int()), randomValue(random, 1))
			fields, items = slices.Insert(fields, 0, added), slices.Insert(items, 0, added.Value)
		}
		fields, items = append(fields, field), append(items, field.Value)
	}
	if random.IntN(5) == 0 {
		slices.Reverse(fields)
		slices.Reverse(items)
	}
	if value.Is(node.Map) {
		return value.WithFields(fields)
	}
	return value.WithItems(items)
}

func TestDeltasUndoAChainOfEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		versions := []*node.Node{randomValue(random, 4)}
		for i := range 3 {
			versions = append(versions, randomEdit(random, versions[i]))
		}
		rebuilt := versions[3]
		for i := 3; i > 0; i-- {
			rebuilt = node.Diff(versions[i], versions[i-1]).Apply(rebuilt)
			require.Equal(t, versions[i-1].YAML(), rebuilt.YAML())
		}
	}
}

func TestADeltaCopiesOnlyTheTextThatDiffers(t *testing.T) {
	long := strings.Repeat("text ", 10_000)
	assert.Less(t, node.Diff(node.NewString(long+"old"+long), node.NewString(long+"new"+long)).Bytes(), int64(1000))
}
