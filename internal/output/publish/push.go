package publish

import (
	"context"
	"fmt"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/registry"
)

// Annotations that say where an artifact came from.
const (
	SourceAnnotation   = "org.opencontainers.image.source"
	RevisionAnnotation = "org.opencontainers.image.revision"
)

// ParseDestination reads oci://HOST/REPOSITORY:TAG.
func ParseDestination(address string, insecure bool) (name.Tag, error) {
	path, options, err := registry.ParseURL(address, insecure)
	if err != nil {
		return name.Tag{}, err
	}
	return name.NewTag(path, options...)
}

// Push uploads the manifests, and returns the artifact's digest.
func Push(ctx context.Context, destination name.Tag, manifests manifest.Stream, annotations map[string]string) (string, error) {
	archive, err := Archive(manifests)
	if err != nil {
		return "", err
	}
	// Flux reads a layer of any type, and Argo CD refuses Flux's own, so the plain OCI type serves both.
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.AppendLayers(base, static.NewLayer(archive, types.OCILayer))
	if err != nil {
		return "", err
	}
	image, _ = mutate.Annotations(image, annotations).(v1.Image) // an image stays an image
	if err := remote.Write(destination, image, registry.Options(ctx)...); err != nil {
		return "", fmt.Errorf("pushing %s: %w", destination, registry.Explain(err))
	}
	digest, err := image.Digest()
	return digest.String(), err
}
