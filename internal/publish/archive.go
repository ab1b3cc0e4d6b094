// Package publish packs a render as an artifact, and pushes it to a registry.
package publish

import (
	"archive/tar"
	"bytes"
	"errors"

	"github.com/klauspost/compress/gzip"

	"github.com/patchset-dev/patchset/internal/manifest"
)

// FileName is the one file that an artifact, or an output directory, holds.
const FileName = "manifests.yaml"

// Archive returns the manifests as a .tar.gz that depends on nothing else: no time, owner or machine.
func Archive(manifests manifest.Stream) ([]byte, error) {
	var packed bytes.Buffer
	// Compressing is most of the controller's time from a commit to its artifact, so speed wins over size.
	zipper, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	archive := tar.NewWriter(zipper)
	if err := archive.WriteHeader(&tar.Header{Name: FileName, Mode: 0o644, Size: manifests.Size()}); err != nil {
		return nil, err
	}
	_, err = manifests.WriteTo(archive)
	err = errors.Join(err, archive.Close(), zipper.Close())
	return packed.Bytes(), err
}
