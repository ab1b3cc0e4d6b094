package image_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/image"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

func TestMirror(t *testing.T) {
	mirrors := []v1alpha1.ImageMirror{
		{From: "docker.io", To: "m.test/hub/"}, {From: "docker.io/library/redis", To: "m.test/cache"},
		{From: "reg.test", To: "m.test/earlier"}, {From: "reg.test/", To: "m.test/later"}, {From: "localhost", To: "m.test/local"},
	}
	for given, want := range map[string]string{
		"redis:7":                     "m.test/cache:7",
		"redis@sha256:00":             "m.test/cache@sha256:00",
		"redis-stack":                 "m.test/hub/library/redis-stack",
		"team/app:${TAG:=v1}":         "m.test/hub/team/app:${TAG:=v1}",
		"registry.hub.docker.com/a/b": "m.test/hub/a/b",
		"index.docker.io/nginx":       "m.test/hub/library/nginx",
		"reg.test/app":                "m.test/later/app",
		"reg.test:5000/app":           "reg.test:5000/app",
		"localhost/app":               "m.test/local/app",
		"${REGISTRY:=reg.test}/app":   "${REGISTRY:=reg.test}/app",
		"auto":                        "auto", "$(params.image)": "$(params.image)", "{{inputs.image}}": "{{inputs.image}}", "$IMG": "$IMG", "IMAGE": "IMAGE",
		"$(REGISTRY)/app:1": "$(REGISTRY)/app:1", "app-${V}": "app-${V}", "reg.test/$(name)": "m.test/later/$(name)",
		"redis:$(TAG)": "m.test/cache:$(TAG)", "auto:1": "m.test/hub/library/auto:1",
		"registry-1.docker.io/nginx": "m.test/hub/library/nginx", "${IMAGE:-reg.test/app:1}": "${IMAGE:-m.test/later/app:1}",
		"": "",
	} {
		mirrored, _, err := image.Mirror(mirrors, image.Use{Image: given})
		require.NoError(t, err)
		assert.Equal(t, want, mirrored, given)
	}
}

// FuzzRewriter shows that a rewrite changes exactly the images that are listed, in any text.
func FuzzRewriter(f *testing.F) {
	for _, seed := range []string{"image: a:1\n# r.test/a:1", "[r.test/a:1,docker://b:2] ${IMAGE:-c:3}", "--image=r.test/${A}/b:$(C)", "r.test/a:{{", ":-:-"} {
		f.Add("helperImage", seed)
		f.Add("registry", seed)
	}
	f.Fuzz(func(t *testing.T, key, text string) {
		usage := limit.NewUsage()
		object, err := manifest.NewObject(node.StringMap(map[string]string{"apiVersion": "a.test/v1", "kind": "Pot"}).
			With("metadata", node.StringMap(map[string]string{"name": "a"})).With("spec", node.StringMap(map[string]string{key: text, "tag": "1"})), diag.Position{})
		require.NoError(t, err)
		root, err := workload.Open(object, schema.NewCatalog(nil, nil, usage), usage)
		require.NoError(t, err)
		if strings.Contains(text, "m.test") {
			return
		}
		uses := image.Uses(object.ID, root, image.Anywhere)
		edited, _ := image.Rewriter{Rewrite: func(use image.Use) (string, bool) { return "m.test/" + use.Image, true }}.Apply(object.ID, root)
		got := edited.Get("spec", key).Value()
		assert.Equal(t, len(uses), strings.Count(got, "m.test/"))
		assert.Equal(t, root.Value.Get("spec", key).Value(), strings.ReplaceAll(got, "m.test/", ""))
	})
}
