package image

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/workload"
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

// Edit is what an entry does to one object.
type Edit struct {
	Root    *node.Node
	Changes []change.Change
	// Left are the places that may still have the old image or its version.
	Left []change.Path
}

// Edit applies the entry to an object.
func (o Override) Edit(object manifest.ID, root workload.Site) Edit {
	baseName := path.Base(o.match.Name)
	concerns := func(text string) bool { return strings.Contains(text, baseName) }
	if !root.Value.Any(func(value *node.Node) bool { return concerns(value.Text) }) {
		return Edit{Root: root.Value}
	}
	var edit Edit
	versions := workload.TextEditor{Concerns: func(string) bool { return !object.IsSecret() }, Replace: func(text workload.Text) (string, bool) {
		version, known := o.versionAfter(text)
		if !known {
			edit.Left = append(edit.Left, text.Path)
		}
		return version, false
	}}
	root.Value = versions.Edit(root)
	edit.Root, edit.Changes = Rewriter{Reach: InField, Concerns: concerns, Rewrite: func(use Use) (string, bool) { return o.Apply(use.Image) }}.Apply(object, root)
	edit.Changes = append(edit.Changes, versions.Changes...)
	root.Value = edit.Root
	for _, use := range Uses(object, root, Anywhere) {
		// A name without a tag may be only the start of an image, which a new tag does not concern.
		now := Parse(use.Image)
		if wanted, _ := o.Apply(use.Image); wanted != use.Image && (now.Name != use.Image || Parse(wanted).Name != now.Name) {
			edit.Left = append(edit.Left, use.Path)
		}
	}
	return edit
}

var versionNumber = regexp.MustCompile(`\d+(?:\.\d+)+`)

// versionAfter returns what a string is once the image beside it is set. A version that repeats a number of the tag
// follows it, since operators configure the program by that field. known is false if the right value cannot be told.
func (o Override) versionAfter(text workload.Text) (version string, known bool) {
	version = text.Value.Text
	if text.IsItem() || text.Field != "version" && text.Field != "tag" {
		return version, true
	}
	image := text.Owner.Value.Get("image").Value()
	set, _ := o.Apply(image)
	before, after := Parse(image), Parse(set)
	if before.Name == image { // the operator may add the version to the image itself
		return version, after.Name == set || version == ""
	}
	number := strings.TrimPrefix(version, "v")
	old, now := versionNumber.FindAllString(before.Tag, -1), versionNumber.FindAllString(after.Tag, -1)
	i, isSameBuild := slices.Index(old, number), path.Base(before.Name) == path.Base(after.Name)
	switch {
	case i < 0 && len(old) > 0 && len(now) > 0 && number == strings.TrimPrefix(before.Tag, "v") && after.Tag != before.Tag: // as in 1.2-rc.1
		if !isSameBuild {
			return version, false
		}
		return strings.TrimSuffix(version, number) + strings.TrimPrefix(after.Tag, "v"), true
	case i < 0, len(now) == 0, slices.Contains(now, number):
		return version, true
	case len(now) != len(old), !isSameBuild: // another build may count otherwise
		return version, false
	}
	return strings.TrimSuffix(version, number) + now[i], true
}

func fullName(name string) string {
	full, _ := qualify(name)
	return cmp.Or(full, name)
}
