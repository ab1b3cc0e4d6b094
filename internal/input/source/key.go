// Package source identifies the sources that PatchSets read, alike in a cluster and outside one.
package source

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
)

// Key identifies a Flux source, or else a pinned URL. The zero value is no source.
type Key struct {
	Kind, Namespace, Name string
	URL, Digest           string
}

// KeyOf returns the key of the source of one of a PatchSet's locations.
func KeyOf(patchSet *v1alpha1.PatchSet, location v1alpha1.Location) Key {
	if ref := location.SourceRef; ref != nil {
		return Key{Kind: ref.Kind, Namespace: cmp.Or(ref.Namespace, patchSet.Namespace), Name: ref.Name}
	}
	return Key{URL: location.URL, Digest: location.Digest}
}

// KeyOfObject returns the key of the Flux source that has an identity.
func KeyOfObject(id manifest.ID) Key {
	return Key{Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
}

// Keys returns the key of each source of a PatchSet once, the main source first.
func Keys(patchSet *v1alpha1.PatchSet) []Key {
	var keys []Key
	for _, location := range patchSet.Spec.Locations() {
		if key := KeyOf(patchSet, location); location.HasSource() && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// IsURL reports whether the source is a URL.
func (k Key) IsURL() bool { return k.URL != "" }

// String names the source in messages. It shows no credentials.
func (k Key) String() string {
	switch {
	case k.IsURL():
		return download.Redact(k.URL)
	case k.Namespace == "":
		return k.Kind + "/" + k.Name
	}
	return k.Kind + "/" + k.Namespace + "/" + k.Name
}

// IsCalled reports whether the text is the source's NAME, KIND/NAME or KIND/NAMESPACE/NAME.
func (k Key) IsCalled(text string) bool {
	return !k.IsURL() && (text == k.Name || text == k.Kind+"/"+k.Name || text == k.String())
}
