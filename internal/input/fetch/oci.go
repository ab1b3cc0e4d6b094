package fetch

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
	"github.com/patchset-dev/patchset/internal/registry"
)

const latest = "latest"

// effectiveOCIRef keeps only the field that takes precedence in Flux: digest, semver, tag.
func effectiveOCIRef(given *sourcev1.OCIRepositoryRef, override string) sourcev1.OCIRepositoryRef {
	ref := cmp.Or(given, &sourcev1.OCIRepositoryRef{})
	switch {
	case strings.Contains(override, ":"):
		return sourcev1.OCIRepositoryRef{Digest: override}
	case override != "":
		return sourcev1.OCIRepositoryRef{Tag: override}
	case ref.Digest != "":
		return sourcev1.OCIRepositoryRef{Digest: ref.Digest}
	case ref.SemVer != "":
		return sourcev1.OCIRepositoryRef{SemVer: ref.SemVer, SemverFilter: ref.SemverFilter}
	}
	return sourcev1.OCIRepositoryRef{Tag: cmp.Or(ref.Tag, latest)}
}

// OCIIsPinned reports whether a ref is a digest, or a tag other than latest.
func OCIIsPinned(given *sourcev1.OCIRepositoryRef) bool {
	ref := effectiveOCIRef(given, "")
	return ref.SemVer == "" && ref.Tag != latest
}

// OCI fetches one layer of an artifact. The override, if given, is a tag or digest to take instead of
// the spec's ref.
func (f *Fetcher) OCI(ctx context.Context, spec sourcev1.OCIRepositorySpec, override string) (Content, error) {
	pull, err := newOCIPull(spec)
	if err != nil {
		return Content{}, err
	}
	ref := effectiveOCIRef(spec.Reference, override)
	content, err := f.oci(ctx, pull, ref)
	if err != nil {
		return Content{}, fmt.Errorf("fetching %s at %s: %w", spec.URL, ref.Digest+ref.SemVer+ref.Tag, explainRegistryError(err))
	}
	content.Unconfirmed = explainRegistryError(content.Unconfirmed)
	return content, nil
}

// explainRegistryError also hides the signed URLs that registries redirect to.
func explainRegistryError(err error) error { return download.RedactError(registry.Explain(err), "") }

func (f *Fetcher) oci(ctx context.Context, pull ociPull, ref sourcev1.OCIRepositoryRef) (Content, error) {
	key := func() []string {
		return []string{"oci", pull.repository.Name(), ref.Tag, ref.Digest, pull.mediaType, fmt.Sprint(pull.extracts)}
	}
	lookUp := func(ctx context.Context) (err error) {
		ref, err = pull.resolve(ctx, ref)
		return err
	}
	get := func() (Content, error) {
		return f.cached(key(), func(dir string) (string, error) {
			f.reportProgress("oci://"+pull.repository.Name(), cmp.Or(ref.Tag, ref.Digest))
			return pull.unpack(ctx, ref, dir)
		})
	}
	switch {
	case ref.Digest != "":
		return get()
	case OCIIsPinned(&ref):
		return f.tagged(ctx, key(), lookUp, get)
	}
	if err := lookUp(ctx); err != nil {
		return Content{}, err
	}
	return get()
}

type ociPull struct {
	repository name.Repository
	mediaType  string
	// extracts is false if the layer selector's operation is copy.
	extracts bool
}

func newOCIPull(spec sourcev1.OCIRepositorySpec) (ociPull, error) {
	path, options, err := registry.ParseURL(spec.URL, spec.Insecure)
	if err != nil {
		return ociPull{}, err
	}
	pull := ociPull{extracts: true}
	if pull.repository, err = name.NewRepository(path, options...); err != nil {
		return pull, fmt.Errorf("%s is not a repository (a tag goes under ref): %w", spec.URL, err)
	}
	if spec.LayerSelector != nil {
		pull.mediaType, pull.extracts = spec.LayerSelector.MediaType, spec.LayerSelector.Operation != sourcev1.OCILayerCopy
	}
	return pull, nil
}

// resolve looks up the current tag and digest for a tag or a range.
func (p ociPull) resolve(ctx context.Context, ref sourcev1.OCIRepositoryRef) (sourcev1.OCIRepositoryRef, error) {
	if ref.SemVer != "" {
		tag, err := p.highestTag(ctx, ref)
		if err != nil {
			return ref, err
		}
		ref.Tag = tag
	}
	descriptor, err := remote.Get(p.repository.Tag(ref.Tag), registry.Options(ctx)...)
	if err != nil {
		return ref, err
	}
	return sourcev1.OCIRepositoryRef{Tag: ref.Tag, Digest: descriptor.Digest.String()}, nil
}

// highestTag returns the tag of the highest version in the ref's range. As in source-controller, a _
// in a tag stands for a + only if the layer selector asks for a Helm chart.
func (p ociPull) highestTag(ctx context.Context, ref sourcev1.OCIRepositoryRef) (string, error) {
	filter, err := regexp.Compile(ref.SemverFilter)
	if err != nil {
		return "", fmt.Errorf("semverFilter: %w", err)
	}
	tags, err := remote.List(p.repository, registry.Options(ctx)...)
	if err != nil {
		return "", err
	}
	versions := slices.DeleteFunc(tags, func(tag string) bool { return !filter.MatchString(tag) })
	if p.mediaType == chartLayer {
		for i, tag := range versions {
			versions[i] = strings.ReplaceAll(tag, "_", "+")
		}
	}
	highest, err := highestVersions(versions, ref.SemVer)
	if err != nil {
		return "", err
	}
	return chartTag(highest[len(highest)-1]), nil
}

func (p ociPull) unpack(ctx context.Context, ref sourcev1.OCIRepositoryRef, dir string) (revision string, err error) {
	descriptor, err := remote.Get(p.repository.Digest(ref.Digest), registry.Options(ctx)...)
	if err != nil {
		return "", err
	}
	layer, err := p.layerOf(descriptor)
	if err != nil {
		return "", err
	}
	archive, err := layer.Compressed()
	if err != nil {
		return "", err
	}
	defer archive.Close()
	unpack := download.Unpack
	if p.extracts {
		unpack = download.UnpackLayer
	}
	if err := unpack(archive, dir); err != nil {
		return "", err
	}
	_, err = io.Copy(io.Discard, archive) // the layer's digest is checked at its end
	return strings.TrimPrefix(ref.Tag+"@"+descriptor.Digest.String(), "@"), err
}

func (p ociPull) layerOf(descriptor *remote.Descriptor) (v1.Layer, error) {
	image, err := descriptor.Image()
	if err != nil {
		return nil, err
	}
	manifest, err := image.Manifest()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(manifest.Layers, func(layer v1.Descriptor) bool { return p.mediaType == "" || string(layer.MediaType) == p.mediaType })
	switch {
	case i < 0:
		return nil, fmt.Errorf("it has no layer of type %s", cmp.Or(p.mediaType, "any"))
	case manifest.Layers[i].Size > limit.InputBytes:
		return nil, limit.ExceededBytes("the layer is", limit.InputBytes)
	}
	return image.LayerByDigest(manifest.Layers[i].Digest)
}
