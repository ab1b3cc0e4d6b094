package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/image"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// Images is what patchset images prints as JSON.
type Images struct {
	Version int     `json:"version"`
	Images  []Image `json:"images"`
}

// Image is an image of the output.
type Image struct {
	Image string     `json:"image"`
	Uses  []ImageUse `json:"uses"`
}

// ImageUse is a field in which an image occurs.
type ImageUse struct {
	Object manifest.ID `json:"object"`
	// Release names the HelmRelease that installs the object, if one does.
	Release string      `json:"release,omitempty"`
	Path    change.Path `json:"path"`
	// Upstream is the image that the field had in the input, if any.
	Upstream string `json:"upstream,omitempty"`
}

// foundImage is one occurrence of an image in the output.
type foundImage struct {
	image.Use
	history  *render.History
	upstream string
}

// ImagesOf returns each image of a result once, sorted.
func ImagesOf(result *render.Result) (*Images, error) {
	var found []foundImage
	for _, history := range result.Objects {
		if history.Final != nil && !history.Final.IsCRD() && !result.HoldsValues(history.Final) {
			own, err := imagesIn(result, history)
			if err != nil {
				return nil, err
			}
			found = append(found, own...)
		}
	}
	uses := map[string][]ImageUse{}
	for _, each := range found {
		if !each.isMarker() {
			use := ImageUse{Object: result.ShownID(each.history.ID()), Release: each.history.ReleaseLabel(), Path: shownPath(result.Secrets.Hide, each.Path), Upstream: each.upstream}
			if each.history.Release.MayBeFromSecret(cmp.Or(each.upstream, each.Image)) {
				each.Image, use.Upstream = result.Secrets.Hide(each.Image), result.Secrets.Hide(each.upstream)
			}
			uses[each.Image] = append(uses[each.Image], use)
		}
	}
	list := &Images{Version: FormatVersion, Images: []Image{}}
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		list.Images = append(list.Images, Image{Image: name, Uses: uses[name]})
	}
	return list, nil
}

// isMarker reports whether a container's image is a value for another tool to replace, such as Istio's
// auto or $(params.image). Nothing can be pulled by that name.
func (f foundImage) isMarker() bool {
	return image.Registry(f.Image) == "" && !strings.Contains(f.Image, "${")
}

func imagesIn(result *render.Result, history *render.History) ([]foundImage, error) {
	uses := func(object *manifest.Object) ([]image.Use, error) {
		if object == nil {
			return nil, nil
		}
		root, err := result.Open(object)
		return image.Uses(history.Masked(), root, image.Anywhere), err
	}
	now, nowErr := uses(history.Final)
	was, wasErr := uses(history.Before())
	upstream := map[string][]string{}
	for _, use := range was {
		upstream[use.Path.String()] = append(upstream[use.Path.String()], use.Image)
	}
	var found []foundImage
	for _, use := range now {
		each := foundImage{Use: use, history: history}
		if queue := upstream[use.Path.String()]; len(queue) > 0 {
			each.upstream, upstream[use.Path.String()] = queue[0], queue[1:]
		}
		found = append(found, each)
	}
	return found, cmp.Or(nowErr, wasErr)
}
