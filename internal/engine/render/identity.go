package render

import (
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
)

// ignoredField is a part of an identity that a merge patch states, that none of its objects has, and
// that is not applied.
type ignoredField struct {
	name   string
	value  *node.Node
	wayOut string
}

func (f ignoredField) String() string {
	return fmt.Sprintf("the patch's %s %s is ignored", f.name, f.value.Value())
}

func ignoredIdentity(patch *plan.Patch, document plan.Document, attempts []*patchAttempt) []ignoredField {
	if document.Merge == nil || patch.Scope != plan.Objects {
		return nil
	}
	var ignored []ignoredField
	check := func(wayOut string, path ...string) {
		stated := document.Written.Get(path...)
		isItsOwn := func(a *patchAttempt) bool { return node.Equal(a.object.Header().Get(path...), stated) }
		if stated.Value() != "" && document.Merge.Get(path...) == nil && !slices.ContainsFunc(attempts, isItsOwn) {
			ignored = append(ignored, ignoredField{name: path[len(path)-1], value: stated, wayOut: wayOut})
		}
	}
	check("to change it, use a JSON patch", "apiVersion")
	check("to change it, set options.allowKindChange", "kind")
	check("to change it, set options.allowNameChange", "metadata", "name")
	check("to move objects, use spec.namespace; to pick them, target.namespace", "metadata", "namespace")
	return ignored
}
