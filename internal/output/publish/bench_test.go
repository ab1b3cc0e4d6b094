package publish_test

import (
	"errors"
	"flag"
	"io"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/output/publish"
)

var bundle = flag.String("bundle", "", "a `FILE` of manifests to pack, in place of generated ones")

// BenchmarkArchive shows what joining the gzip stream from kept parts saves after a commit that
// changes only a patch.
func BenchmarkArchive(b *testing.B) {
	text := fixture.Bundle("a", 5_600_000)
	if *bundle != "" {
		text = fixture.Read(b, *bundle)
	}
	b.Run("unchanged documents", func(b *testing.B) {
		manifests, archiver := stream(text), publish.NewArchiver()
		for b.Loop() {
			_, err := archiver.Archive(manifests)
			require.NoError(b, err)
		}
	})
	b.Run("one gzip writer", func(b *testing.B) {
		manifests := stream(text)
		for b.Loop() {
			writer, _ := gzip.NewWriterLevel(io.Discard, gzip.BestSpeed)
			_, err := manifests.WriteTo(writer)
			require.NoError(b, errors.Join(err, writer.Close()))
		}
	})
}
