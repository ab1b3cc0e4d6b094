package image

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

var (
	validTag    = regexp.MustCompile(`^\w[\w.-]{0,127}$`)
	validDigest = regexp.MustCompile(`^(sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128})$`)
)

// Override is a compiled entry of spec.images.
type Override struct{ match, with Reference }

// NewOverride validates and compiles an entry.
func NewOverride(spec v1alpha1.Image) (Override, error) {
	tag, digest, hasBoth := strings.Cut(spec.NewTag, "@")
	o := Override{match: Parse(spec.Name), with: Reference{Name: spec.NewName, Tag: tag, Digest: cmp.Or(spec.Digest, digest)}}
	isValid := func(form *regexp.Regexp, text string) bool {
		return text == "" || strings.Contains(text, "${") || form.MatchString(text)
	}
	switch {
	case o.match.Name == "":
		return o, errors.New("name is required")
	case o.with == Reference{}:
		return o, errors.New("it needs one of newName, newTag and digest")
	case Parse(spec.NewName).Name != spec.NewName:
		return o, fmt.Errorf("newName %s has a tag or digest; give those as newTag and digest", spec.NewName)
	case spec.NewName != "" && (CheckPrefix(spec.NewName) != nil || strings.ContainsAny(spec.NewName, " \t\n")):
		return o, fmt.Errorf("newName %q is not an image's name", spec.NewName)
	case hasBoth && spec.Digest != "":
		return o, errors.New("newTag has a digest, and so has digest; keep one")
	case !isValid(validTag, tag):
		return o, fmt.Errorf("newTag %q is not a tag; a digest alone goes under digest", tag)
	case !isValid(validDigest, o.with.Digest):
		return o, fmt.Errorf("%q is not a digest, which is sha256: and 64 hex digits", o.with.Digest)
	}
	return o, nil
}

// Apply returns an image with the entry's name, tag and digest, and whether the entry matches it.
func (o Override) Apply(image string) (string, bool) {
	parts := Parse(image)
	if fullName(parts.Name) != fullName(o.match.Name) || cmp.Or(o.match.Tag, parts.Tag) != parts.Tag || cmp.Or(o.match.Digest, parts.Digest) != parts.Digest {
		return image, false
	}
	if o.with.Tag != "" || o.with.Digest != "" {
		parts.Tag, parts.Digest = o.with.Tag, o.with.Digest
	}
	parts.Name = cmp.Or(o.with.Name, parts.Name)
	return parts.String(), true
}

// BaseName returns the last segment of the name, which every matching image contains.
func (o Override) BaseName() string { return path.Base(o.match.Name) }

func fullName(name string) string {
	full, _ := qualify(name)
	return cmp.Or(full, name)
}
