package validation

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// location is the value that one of the API server's field paths leads to, or the last one on the way there.
type location struct {
	workload.Site
	// key is the map key that the value stands under, if any.
	key *node.Node
	// schema describes the value, and parent the map or list around it. Either may be nil.
	schema, parent *node.Node
	// missing is the rest of the path, if the object does not have it.
	missing string
}

// locate follows a path such as spec.rules[0].labels[a.b/c]. The libraries write some map keys after a
// dot and others in brackets, and quote none, so the object decides where a key ends.
func locate(root workload.Site, schema *node.Node, path string) location {
	at := location{Site: root, schema: schema}
	for path = strings.TrimPrefix(path, "<nil>"); path != ""; {
		path = strings.TrimPrefix(path, ".")
		if field, rest := leadingField(at.Value, path); field.Value != nil {
			inner := cmp.Or(at.schema.Get("properties", field.Name), at.schema.Get("additionalProperties"))
			at, path = location{Site: at.Child(field.Name), key: field.Key, schema: inner, parent: at.schema}, rest
			continue
		}
		number, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		index, err := strconv.Atoi(number)
		if err != nil || index < 0 || index >= len(at.Value.Elements()) {
			at.missing = path
			break
		}
		at, path = location{Site: at.Item(index), schema: at.schema.Get("items"), parent: at.schema}, rest
	}
	return at
}

// leadingField returns the longest key of a map that a path starts with, and the rest of the path.
func leadingField(value *node.Node, path string) (found node.Field, rest string) {
	inner, inBrackets := strings.CutPrefix(path, "[")
	for _, field := range value.Entries() {
		after, matches := strings.CutPrefix(inner, field.Name)
		if matches && inBrackets {
			after, matches = strings.CutPrefix(after, "]")
		}
		if matches && (after == "" || after[0] == '.' || after[0] == '[') && len(field.Name) >= len(found.Name) {
			found, rest = field, after
		}
	}
	return found, rest
}
