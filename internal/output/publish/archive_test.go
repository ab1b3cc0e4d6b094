package publish_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/output/publish"
)

func stream(text string) manifest.Stream {
	var objects []*manifest.Object
	for _, document := range manifest.Read(manifest.File{Data: text}, limit.NewUsage()) {
		objects = append(objects, document.Objects...)
	}
	return manifest.Write(objects)
}

func TestArchivesAreReproducibleAndReadByTar(t *testing.T) {
	small := fixture.ConfigMap("a", "")
	for _, text := range []string{
		small, fixture.ConfigMap("a", strings.Repeat("x", 512-len(small))), fixture.Bundle("a", 200_000), fixture.Stream(small, fixture.Bundle("a", 1), small),
	} {
		manifests := stream(text)
		archive, err := publish.Archive(manifests)
		require.NoError(t, err)
		assert.Equal(t, fixture.Files{publish.FileName: text}, fixture.Unpack(t, archive))
		assert.Equal(t, text, fixture.Command{Path: "tar", Stdin: string(archive)}.Output(t, "-xzOf", "-"))
		for _, same := range []manifest.Stream{manifests, stream(text)} {
			again, err := publish.Archive(same)
			require.NoError(t, err)
			assert.Equal(t, archive, again)
		}
	}
}
