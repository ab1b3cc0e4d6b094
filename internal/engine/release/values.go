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
		switch object := r.Input.Find(ValuesID(ref, r.Namespace)); {
		case object == nil:
			others.WriteString(ref.Fingerprint())
		case isEncrypted(object):
			others.WriteString(ref.Fingerprint() + object.Text())
		default:
			readable[object.Text()] = true
		}
	}
	return readable, others.String()
}

// UnreadableValues returns the ConfigMaps and Secrets of valuesFrom that are encrypted or not in the input.
func (r *Release) UnreadableValues() (unreadable []manifest.ID) {
	for _, ref := range r.Spec.Get("valuesFrom").Elements() {
		id := ValuesID(ref, r.Namespace)
		if object := r.Input.Find(id); object == nil || isEncrypted(object) {
			unreadable = append(unreadable, id)
		}
	}
	return unreadable
}

// ValuesID returns the ConfigMap or Secret that an entry of valuesFrom names, in a release of the given namespace.
func ValuesID(ref *node.Node, namespace string) manifest.ID {
	return manifest.ID{Kind: ref.Get("kind").Value(), Namespace: namespace, Name: ref.Get("name").Value()}
}

func isEncrypted(object *manifest.Object) bool { return rootOf(object).Any((*node.Node).IsEncrypted) }

func addPaths(paths map[string]bool, parent string, values *node.Node) {
	for _, field := range values.Entries() {
		paths[parent+"."+field.Name] = true
		addPaths(paths, parent+"."+field.Name, field.Value)
	}
}
