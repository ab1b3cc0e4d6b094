package release

import (
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// pointer is a JSON pointer. It keeps the path by keys beside it, for messages.
type pointer struct {
	tokens []string
	path   change.Path
}

func (p pointer) field(name string) pointer {
	return pointer{append(slices.Clip(p.tokens), name), p.path.Field(name)}
}

func (p pointer) item(index int, item *node.Node) pointer {
	return pointer{append(slices.Clip(p.tokens), strconv.Itoa(index)), p.path.Item(change.NameOrIndex(item, index))}
}

// end is the place after a list's last item.
func (p pointer) end() pointer { return pointer{append(slices.Clip(p.tokens), "-"), p.path} }

func (p pointer) String() string {
	var text strings.Builder
	for _, token := range p.tokens {
		text.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(token, "~", "~0"), "/", "~1"))
	}
	return text.String()
}

// find returns the value that the pointer leads to, or nil.
func (p pointer) find(value *node.Node) *node.Node {
	for _, token := range p.tokens {
		if index, err := strconv.Atoi(token); err == nil && index >= 0 && index < len(value.Elements()) {
			value = value.Items[index]
		} else {
			value = value.Get(token)
		}
	}
	return value
}
