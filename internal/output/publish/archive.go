// Package publish packs a render as an artifact, and pushes it to a registry.
package publish

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
)

// FileName is the one file that an artifact, or an output directory, holds.
const FileName = "manifests.yaml"

const (
	tarBlock = 512
	// largeDocument is the size from which a document is worth compressing on its own.
	largeDocument = 16 << 10

	gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff" // deflate, with no time or system
	lastBlock  = "\x01\x00\x00\xff\xff"                     // an empty one that ends the stream
)

// Archiver packs manifests. It is safe for concurrent use.
type Archiver struct {
	// idle keeps a few compressors: their tables are most of what a small render allocates.
	idle chan *flate.Writer
}

// NewArchiver returns an archiver.
func NewArchiver() *Archiver {
	const mostIdle = 4
	return &Archiver{idle: make(chan *flate.Writer, mostIdle)}
}

// Archive returns the manifests as a .tar.gz that depends on nothing else: no time, owner or machine.
//
// Compressing would be most of the controller's time from a commit to its artifact. So the gzip
// stream is joined from parts that are compressed apart: on all cores, and for an unchanged document
// only once.
func (a *Archiver) Archive(manifests manifest.Stream) ([]byte, error) {
	var header strings.Builder
	size := manifests.Size()
	if err := tar.NewWriter(&header).WriteHeader(&tar.Header{Name: FileName, Mode: 0o644, Size: size}); err != nil {
		return nil, err
	}
	padding := strings.Repeat("\x00", int(-size&(tarBlock-1))+2*tarBlock)
	archive := slices.Concat(manifest.Stream{{Text: header.String()}}, manifests, manifest.Stream{{Text: padding}})

	parts := parallel.Map(joinSmall(archive), func(part manifest.Piece) []byte { return part.Deflated(a.deflate) })
	checksum := crc32.NewIEEE()
	total, err := archive.WriteTo(checksum)
	trailer := binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32([]byte(lastBlock), checksum.Sum32()), uint32(total))
	return slices.Concat([]byte(gzipHeader), slices.Concat(parts...), trailer), err
}

// joinSmall makes one piece of each run of small ones, which would compress badly apart.
func joinSmall(stream manifest.Stream) manifest.Stream {
	var joined manifest.Stream
	start := 0
	for i, piece := range stream {
		if len(piece.Text) >= largeDocument {
			joined, start = append(joined, manifest.Piece{Text: stream[start:i].String()}, piece), i+1
		}
	}
	return append(joined, manifest.Piece{Text: stream[start:].String()})
}

// deflate returns blocks that end on a byte, and that others may follow. Writing to memory cannot fail.
func (a *Archiver) deflate(text string) []byte {
	if len(text) < tarBlock { // too short to be worth a compressor's tables
		length := uint16(len(text))
		return append(binary.LittleEndian.AppendUint16(binary.LittleEndian.AppendUint16([]byte{0}, length), ^length), text...)
	}
	var blocks bytes.Buffer
	var writer *flate.Writer
	select {
	case writer = <-a.idle:
		writer.Reset(&blocks)
	default:
		writer, _ = flate.NewWriter(&blocks, flate.BestSpeed)
	}
	_, _ = io.WriteString(writer, text)
	_ = writer.Flush()
	writer.Reset(io.Discard) // or it would hold on to the blocks
	select {
	case a.idle <- writer:
	default:
	}
	return blocks.Bytes()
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
