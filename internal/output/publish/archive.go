// Package publish packs a render as an artifact, and pushes it to a registry.
package publish

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// FileName is the one file that an artifact, or an output directory, holds.
const FileName = "manifests.yaml"

// Archive returns the manifests as a .tar.gz that depends on nothing else: no time, owner or machine.
func Archive(manifests manifest.Stream) ([]byte, error) {
	var archive bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&archive, gzip.BestSpeed) // the level is valid
	entries := tar.NewWriter(zipper)
	if err := entries.WriteHeader(&tar.Header{Name: FileName, Mode: 0o644, Size: manifests.Size()}); err != nil {
		return nil, err
	}
	_, err := manifests.WriteTo(entries)
	err = errors.Join(err, entries.Close(), zipper.Close())
	return archive.Bytes(), err
}

// Extract returns the manifests of what Archive made.
func Extract(archive io.Reader, usage *limit.Usage) (manifest.File, error) {
	unzipper, err := gzip.NewReader(archive)
	if err != nil {
		return manifest.File{}, err
	}
	entries := tar.NewReader(unzipper)
	header, err := entries.Next()
	if err == nil {
		err = usage.Input.Spend(header.Size)
	}
	if err != nil {
		return manifest.File{}, err
	}
	var text strings.Builder
	_, err = io.Copy(&text, entries)
	return manifest.File{Name: header.Name, Data: text.String()}, err
}
