package image

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// split is an image that is spread over the fields of one map, such as registry, repository and tag.
type split struct {
	// fields are the keys that hold the image's name, in order.
	fields []string
	// first is the value of the first field, which is the only one that a mirror changes.
	first string
	// rest is what the other fields add to it, with the tag and the digest.
	rest string
}

var (
	// splitPart matches the value of a field that holds a part of an image's name.
	splitPart = regexp.MustCompile(`^(?:[\w.:/@-]|` + anyPlaceholder + `)+$`)
	tagPart   = regexp.MustCompile(`^(?:\w|` + anyPlaceholder + `)(?:[\w.:@-]|` + anyPlaceholder + `)*$`)
)

// splitAround returns the split image whose name the string is a part of, or nil.
func splitAround(text workload.Text) *split {
	if text.Field == "baseImage" {
		return baseImage(text)
	}
	if text.IsItem() || text.Field != "registry" && text.Field != "repository" && text.Field != "image" || text.Owner.HoldsLabels() {
		return nil
	}
	owner := text.Owner.Value
	has := func(field string) bool { return owner.Get(field) != nil }
	if !slices.ContainsFunc([]string{"tag", "version", "digest", "image"}, has) && !isImageName(text.Owner.Field) {
		return nil
	}
	if parts := splitIn(owner); parts != nil && slices.Contains(parts.fields, text.Field) {
		return parts
	}
	return nil
}

// baseImage returns the image in a field to which an operator adds the version, as those of Prometheus and TiDB do.
// A name without a slash is left out, since it may be that of a machine's disk.
func baseImage(text workload.Text) *split {
	name := text.Value.Text
	isShort := !namesRegistry(name) && strings.Count(name, "/") == 1 && !isFile(Parse(name))
	if reference.FindString(name) != name || Registry(name) == "" || !isShort && (!namesRegistry(name) || isAddress(Parse(name))) {
		return nil
	}
	return &split{fields: []string{text.Field}, first: name, rest: versionIn(text.Owner.Value, Parse(name))}
}

func splitIn(owner *node.Node) *split {
	fields := nameFields(owner)
	if fields == nil {
		return nil
	}
	parts := &split{fields: fields, first: owner.Get(fields[0]).Text}
	for _, field := range fields[1:] {
		parts.rest += "/" + strings.Trim(owner.Get(field).Text, "/")
	}
	if strings.Contains(parts.image(), "/") {
		parts.rest += versionIn(owner, Parse(parts.image()))
	} else {
		parts.rest = "/" // only the registry is known; without the slash it would read as a short name
	}
	if Registry(parts.image()) == "" || !mayBeRegistry(Registry(parts.image())) {
		return nil
	}
	return parts
}

// nameFields returns the keys of a map that together hold an image's name, or nil if it holds no split image.
func nameFields(owner *node.Node) []string {
	isPart := func(field string) bool {
		value := owner.Get(field)
		return value.Is(node.String) && splitPart.MatchString(value.Text) && !strings.Contains(value.Text, "://")
	}
	fields := slices.DeleteFunc([]string{"registry", "repository"}, func(field string) bool { return owner.Get(field).Value() == "" })
	switch {
	case len(fields) == 0, !isPart(fields[0]), !isPart(fields[len(fields)-1]):
		return nil
	case len(fields) == 1 && !namesRegistry(owner.Get(fields[0]).Text+"/"):
		return nil
	case namesRegistry(owner.Get("image").Value()):
		return nil // the image is complete, so the other fields are about something else
	case isPart("image"):
		return append(fields, "image")
	case fields[len(fields)-1] == "registry" && isPart("name"):
		return append(fields, "name")
	}
	return fields
}

// versionIn returns the tag and the digest that a map adds to an image, such as ":1.2".
func versionIn(owner *node.Node, named Reference) string {
	if named.Tag != "" || named.Digest != "" {
		return ""
	}
	spelled := func(field string) string {
		if value := owner.Get(field); value.IsScalar() && !value.Absent() && tagPart.MatchString(value.Text) {
			return value.Text
		}
		return ""
	}
	version := Reference{Tag: cmp.Or(spelled("tag"), spelled("version"))}
	switch {
	case strings.HasPrefix(version.Tag, "sha256:"):
		version = Reference{Digest: version.Tag}
	case !strings.Contains(version.Tag, "@") && strings.Contains(spelled("digest"), ":"):
		version.Digest = spelled("digest")
	}
	return version.String()
}

func (s *split) image() string { return strings.TrimRight(s.first, "/") + s.rest }

// firstValueFor returns the value that the first field needs for the fields to give the image.
func (s *split) firstValueFor(image string) string {
	trailingSlashes := s.first[len(strings.TrimRight(s.first, "/")):]
	return strings.TrimSuffix(image, s.rest) + trailingSlashes
}
