package workspace

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// checkElements returns an error if Argo CD would refuse the elements of a list generator.
func checkElements(set *manifest.Object, elements *node.Node) error {
	if set.Header().Get("spec", "goTemplate").IsTrue() {
		return nil
	}
	for _, each := range elements.Elements() {
		for _, field := range slices.Concat(each.With("values", nil).Entries(), each.Get("values").Entries()) {
			if !field.Value.Is(node.String) {
				return diag.Errorf(set.Start.At(field.Key.Line()), "without goTemplate, Argo CD takes only text for %s", field.Name).
					WithHint("put quotes around it, or set goTemplate: true")
			}
		}
	}
	return nil
}

// checkGenerated returns an error if an Application has no name or place of its own. It adds their names to those that are taken.
func checkGenerated(applications []*manifest.Object, taken map[string]bool) error {
	for _, own := range applications {
		if taken[own.Name] {
			return diag.Errorf(own.Start, "two elements give an Application named %s, which Argo CD refuses", own.Name).
				WithHint("put a value that differs into the template's metadata.name")
		}
		taken[own.Name] = true
		if tag := templateTag.FindString(own.Name + " " + destinationOf(own) + " " + own.Header().Get("spec", "destination", "namespace").Value()); tag != "" {
			return diag.Errorf(own.Start, "the element has no value for %s", tag).
				WithHint("check its spelling; a name with a dot in front needs goTemplate: true")
		}
	}
	return nil
}
