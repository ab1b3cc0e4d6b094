package manifest

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/parallel"
)

// Stream is a YAML stream in pieces, so that unchanged documents are never copied in memory.
type Stream []string

// Write returns the objects as a stream.
func Write(objects []*Object) Stream {
	stream := make(Stream, 0, 2*len(objects))
	for i, text := range parallel.Map(objects, (*Object).Text) {
		// Kubernetes takes a stream that starts with a brace for JSON.
		if i > 0 || strings.HasPrefix(strings.TrimLeft(text, " \t\n"), "{") {
			stream = append(stream, "---\n")
		}
		stream = append(stream, text)
	}
	return stream
}

// WriteTo writes the stream.
func (s Stream) WriteTo(w io.Writer) (int64, error) {
	const size = 64 << 10
	buffer := bufio.NewWriterSize(w, size)
	for _, piece := range s {
		_, _ = buffer.WriteString(piece) // Flush reports any error
	}
	if err := buffer.Flush(); err != nil {
		return 0, err
	}
	return s.Size(), nil
}

// Size returns the length in bytes.
func (s Stream) Size() (size int64) {
	for _, piece := range s {
		size += int64(len(piece))
	}
	return size
}

func (s Stream) String() string {
	var text strings.Builder
	text.Grow(int(s.Size()))
	_, _ = s.WriteTo(&text) // building a string cannot fail
	return text.String()
}

// Digest returns the checksum of the stream, as sha256:HEX.
func (s Stream) Digest() string {
	hash := sha256.New()
	_, _ = s.WriteTo(hash) // hashing cannot fail
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
