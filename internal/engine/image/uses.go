package image

import (
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Reach says where in an object to look for images.
type Reach uint8

const (
	// Anywhere finds the images of the output: those that are listed, mirrored and checked.
	Anywhere Reach = iota
	// InField finds containers' images, image volumes and all other fields called image, even if
	// the value is a bare word. It is for spec.images, where the user has named the image.
	InField
)

// Use is one occurrence of an image in an object.
type Use struct {
	Image string
	Path  change.Path
	// InContainer is true for a container's image field.
	InContainer bool

	// split is set if the image is spread over several fields. Path then leads to the first.
	split *split
}

// Rewriter rewrites the images of an object. The caller must leave out CRDs.
type Rewriter struct {
	Reach Reach
	// Concerns is an optional filter. Strings for which it returns false are skipped.
	Concerns func(text string) bool
	// Rewrite returns the new image, and whether the use matched. A match is recorded even if nothing changes.
	Rewrite func(Use) (image string, matched bool)
}

// Apply returns the object with its images rewritten, and the changes.
func (r Rewriter) Apply(object manifest.ID, root workload.Site) (*node.Node, []change.Change) {
	editor := workload.TextEditor{Concerns: r.Concerns, Replace: func(text workload.Text) (string, bool) {
		value := text.Value.Text
		switch {
		case isImageField(text) && text.Owner.Place.Role == schema.Container, text.IsOperatorImage():
			return r.Rewrite(Use{Image: value, Path: text.Path, InContainer: true})
		case object.IsSecret():
			return value, false
		case r.Reach == InField:
			return r.rewriteField(text)
		}
		return r.rewriteOutsideContainers(text)
	}}
	if editor.Concerns == nil {
		editor.Concerns = func(string) bool { return true }
	}
	edited := editor.Edit(root)
	return edited, editor.Changes
}

// Uses returns the images of an object, in order.
func Uses(object manifest.ID, root workload.Site, reach Reach) []Use {
	var uses []Use
	Rewriter{Reach: reach, Rewrite: func(use Use) (string, bool) {
		uses = append(uses, use)
		return use.Image, false
	}}.Apply(object, root)
	return uses
}

// NamesImageToRun reports whether an object has an image in a field that is named for one. Images in Helm values,
// policies and patches do not count: they are data for other objects.
func NamesImageToRun(object manifest.ID, root workload.Site) bool {
	return slices.ContainsFunc(Uses(object, root, Anywhere), func(use Use) bool {
		place := root.Place
		for _, step := range use.Path[:len(use.Path)-1] {
			if step.IsItem {
				place = place.Item()
			} else {
				place = place.Field(step.Name)
			}
		}
		name := strings.ToLower(use.Path.Last().Name)
		isNamed := use.split != nil || strings.HasSuffix(name, "image") || strings.HasSuffix(name, "imagename")
		return isNamed && use.Path[0].Name != "metadata" && place.MayHoldContainers()
	})
}

func (r Rewriter) rewriteField(text workload.Text) (string, bool) {
	value := text.Value.Text
	if !isImageField(text) || value == "" || strings.ContainsAny(value, " \t\n") || strings.Contains(value, "://") {
		return value, false
	}
	return r.Rewrite(Use{Image: value, Path: text.Path})
}

func (r Rewriter) rewriteOutsideContainers(text workload.Text) (string, bool) {
	value := text.Value.Text
	if isInformational(text) || isPushed(text) {
		return value, false
	}
	if isImageVolume(text) {
		return r.rewriteField(text)
	}
	if parts := splitAround(text); parts != nil {
		if text.Field != parts.fields[0] {
			return value, false // the whole image is handled at its first field
		}
		image, matched := r.Rewrite(Use{Image: parts.image(), Path: text.Path, split: parts})
		return parts.firstValueFor(image), matched
	}
	if !strings.ContainsAny(value, ":/") {
		return value, false
	}
	setting, anyMatched := text.Setting(), false
	if isImageField(text) {
		setting.Name = "image"
	}
	rewritten := replaceInText(setting, func(word string) string {
		image, matched := r.Rewrite(Use{Image: word, Path: text.Path})
		anyMatched = anyMatched || matched
		return image
	})
	return setting.Prefix + rewritten, anyMatched
}

func isImageField(text workload.Text) bool {
	return !text.IsItem() && (text.Field == "image" || text.Field == "reference" && text.Owner.Field == "image")
}

// isImageVolume reports whether the string is a volume's image.reference. The kubelet pulls it as it
// does a container's image, so a bare name counts.
func isImageVolume(text workload.Text) bool {
	inVolumes := slices.ContainsFunc(text.Path, func(step change.Step) bool { return step.Name == "volumes" })
	return text.Field == "reference" && isImageField(text) && inVolumes
}

// isInformational reports whether the string is a description or a record of an earlier state. Nothing
// is pulled because of it.
func isInformational(text workload.Text) bool {
	return text.Path[0].Name == "status" || path.Base(text.Field) == "description" || text.Field == "kubectl.kubernetes.io/last-applied-configuration"
}

// isPushed reports whether the string is where a build puts its result: spec.build.output.image of Strimzi,
// spec.output of Shipwright and OpenShift, or kaniko's --destination. A mirror takes no pushes.
func isPushed(text workload.Text) bool {
	inOutput := slices.Contains(text.Path[:len(text.Path)-1], change.Step{Name: "output"})
	return inOutput && (text.Field == "image" || text.Owner.Field == "to") || text.Setting().Name == "--destination"
}
