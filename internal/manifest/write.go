package manifest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/patchset-dev/patchset/internal/parallel"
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
	var total int64
	for _, piece := range s {
		n, err := io.WriteString(w, piece)
		if total += int64(n); err != nil {
			return total, err
		}
	}
	return total, nil
}

// Size returns the length in bytes.
func (s Stream) Size() int64 {
	size, _ := s.WriteTo(io.Discard) // discarding cannot fail
	return size
}

func (s Stream) String() string { return strings.Join(s, "") }

// Digest returns the checksum of the stream, as sha256:HEX.
func (s Stream) Digest() string {
	hash := sha256.New()
	_, _ = s.WriteTo(hash) // hashing cannot fail
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
