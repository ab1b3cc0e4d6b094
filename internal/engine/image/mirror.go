// Package image finds, parses and rewrites the images of an object.
package image

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// withDefault matches a placeholder with a default, such as ${IMAGE:-redis:7}.
var withDefault = regexp.MustCompile(`^(\$\{\w+:[-=])([^{}]+)\}$`)

// Mirror returns an image as the mirrors rewrite it, and the indexes of all mirrors that match it.
// The longest from wins, and the later one of equals.
func Mirror(mirrors []v1alpha1.ImageMirror, use Use) (mirrored string, matching []int, err error) {
	if parts := withDefault.FindStringSubmatch(use.Image); parts != nil {
		use.Image = parts[2]
		mirrored, matching, err = Mirror(mirrors, use)
		return parts[1] + mirrored + "}", matching, err
	}
	full, known := qualify(use.Image)
	if !known {
		return use.Image, nil, nil
	}
	var best v1alpha1.ImageMirror
	kept := full
	for i, mirror := range mirrors {
		rest, found := cutPrefix(full, mirror.From)
		if !found || !use.InContainer && !mirror.IsEverywhere() {
			continue
		}
		matching = append(matching, i)
		if len(rest) <= len(kept) {
			best, kept = mirror, rest
		}
	}
	switch {
	case matching == nil:
		return use.Image, nil, nil
	case use.split != nil && !strings.HasSuffix(kept, use.split.rest):
		return use.Image, matching, splitError(best, use)
	}
	return strings.TrimRight(best.To, "/") + kept, matching, nil
}

func splitError(mirror v1alpha1.ImageMirror, use Use) error {
	fields := use.split.fields
	problem := diag.Errorf(diag.Position{}, "the image %s is split over the fields %s, and the mirror's from %s goes past the end of %s",
		use.Image, strings.Join(fields, " and "), mirror.From, fields[0]).
		WithHint("shorten from to %s, or set these fields to the mirror with a patch", strings.TrimRight(use.split.first, "/"))
	problem.Field = use.Path.String()
	return problem
}

// IsAllowed reports whether an image starts with one of the prefixes. Istio's auto is always allowed.
func IsAllowed(prefixes []string, image string) bool {
	full, _ := qualify(image)
	return image == istioMarker || slices.ContainsFunc(prefixes, func(prefix string) bool {
		_, asWritten := cutPrefix(image, prefix)
		_, inFull := cutPrefix(full, prefix)
		return asWritten || inFull
	})
}

// cutPrefix is strings.CutPrefix by whole path segments.
func cutPrefix(image, prefix string) (rest string, found bool) {
	prefix = withoutHubAlias(strings.TrimRight(prefix, "/"))
	rest, found = strings.CutPrefix(image, prefix)
	// After a bare registry a colon starts a port; after a repository, a tag.
	isRepository := strings.Contains(prefix, "/") || !strings.Contains(rest, "/") && !strings.ContainsAny(prefix, ".:")
	return rest, found && (rest == "" || rest[0] == '/' || isRepository && strings.ContainsAny(rest[:1], ":@"))
}

// CheckPrefix returns an error if a text cannot be the start of an image name.
func CheckPrefix(prefix string) error {
	if strings.Trim(prefix, "/") == "" || strings.Contains(prefix, "://") || strings.Contains(prefix, "*") {
		return fmt.Errorf("%q is not the start of an image name, such as registry.k8s.io", prefix)
	}
	return nil
}
