// Package image finds, reads and rewrites the images of an object.
package image

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

// Mirror returns an image as the mirrors rewrite it, and the indexes of all that fit it. The longest
// from wins, and the later of equals. Outside a container, only those marked everywhere count.
func Mirror(mirrors []v1alpha1.ImageMirror, use Use) (mirrored string, fitting []int) {
	full, known := qualify(use.Image)
	if !known || use.Kind == InField && !namesRegistry(use.Image) && Parse(use.Image).Name == use.Image {
		return use.Image, nil // a bare word in a field called image may be a machine's, or a picture
	}
	mirrored = use.Image
	longest := 0
	for i, mirror := range mirrors {
		rest, found := cutPrefix(full, mirror.From)
		if !found || use.Kind != InContainer && !mirror.IsEverywhere() {
			continue
		}
		if fitting = append(fitting, i); len(full)-len(rest) >= longest {
			longest, mirrored = len(full)-len(rest), strings.TrimRight(mirror.To, "/")+rest
		}
	}
	return mirrored, fitting
}

// IsAllowed reports whether an image starts with one of the prefixes. Istio's marker is no image.
func IsAllowed(prefixes []string, image string) bool {
	full, _ := qualify(image)
	return image == istioMarker || slices.ContainsFunc(prefixes, func(prefix string) bool {
		_, asWritten := cutPrefix(image, prefix)
		_, inFull := cutPrefix(full, prefix)
		return asWritten || inFull
	})
}

// cutPrefix goes by whole path segments.
func cutPrefix(image, prefix string) (rest string, found bool) {
	prefix = withoutIndex(strings.TrimRight(prefix, "/"))
	rest, found = strings.CutPrefix(image, prefix)
	// After a bare registry a colon starts a port; after a repository, a tag.
	isRepository := strings.Contains(prefix, "/") || !strings.Contains(rest, "/") && !strings.ContainsAny(prefix, ".:")
	return rest, found && (rest == "" || rest[0] == '/' || isRepository && strings.ContainsAny(rest[:1], ":@"))
}

// CheckPrefix returns why a text is not the start of an image name, or nil.
func CheckPrefix(prefix string) error {
	if strings.Trim(prefix, "/") == "" || strings.Contains(prefix, "://") || strings.Contains(prefix, "*") {
		return fmt.Errorf("%q is not the start of an image name, such as registry.k8s.io", prefix)
	}
	return nil
}
