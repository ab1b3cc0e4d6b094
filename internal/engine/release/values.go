package release

import (
	"maps"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// MayHaveMovedValues reports whether values that one version states may be, in the other, in an entry of valuesFrom
// that is encrypted or not in the input: such an entry has changed, and so has the set of values that can be read.
func (r *Release) MayHaveMovedValues(earlier *Release) bool {
	wasReadable, wasUnreadable := earlier.valueSources()
	readable, unreadable := r.valueSources()
	return unreadable != wasUnreadable && !maps.Equal(readable, wasReadable)
}

// valueSources returns the paths of values and the readable entries of valuesFrom, and a fingerprint of its other entries.
func (r *Release) valueSources() (readable map[string]bool, unreadable string) {
	readable = map[string]bool{}
	addPaths(readable, "", r.Spec.Get("values"))
	var others strings.Builder
	for _, ref := range r.Spec.Get("valuesFrom").Elements() {
		switch object := r.Input.Find(manifest.ID{Kind: ref.Get("kind").Value(), Namespace: r.Namespace, Name: ref.Get("name").Value()}); {
		case object == nil:
			others.WriteString(ref.Fingerprint())
		case rootOf(object).Any((*node.Node).IsEncrypted):
			others.WriteString(ref.Fingerprint() + object.Text())
		default:
			readable[object.Text()] = true
		}
	}
	return readable, others.String()
}

func addPaths(paths map[string]bool, parent string, values *node.Node) {
	for _, field := range values.Entries() {
		paths[parent+"."+field.Name] = true
		addPaths(paths, parent+"."+field.Name, field.Value)
	}
}
