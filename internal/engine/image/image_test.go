package image_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/image"
)

func TestMirror(t *testing.T) {
	mirrors := []v1alpha1.ImageMirror{
		{From: "docker.io", To: "m.test/hub/"}, {From: "docker.io/library/redis", To: "m.test/cache"},
		{From: "reg.test", To: "m.test/earlier"}, {From: "reg.test/", To: "m.test/later"}, {From: "localhost", To: "m.test/local"},
	}
	for given, want := range map[string]string{
		"redis:7":                   "m.test/cache:7",
		"redis@sha256:00":           "m.test/cache@sha256:00",
		"redis-stack":               "m.test/hub/library/redis-stack",
		"team/app:${TAG:=v1}":       "m.test/hub/team/app:${TAG:=v1}",
		"index.docker.io/nginx":     "m.test/hub/library/nginx",
		"reg.test/app":              "m.test/later/app",
		"reg.test:5000/app":         "reg.test:5000/app",
		"localhost/app":             "m.test/local/app",
		"${REGISTRY:=reg.test}/app": "${REGISTRY:=reg.test}/app",
		"auto":                      "auto", "$(params.image)": "$(params.image)", "{{inputs.image}}": "{{inputs.image}}", "$IMG": "$IMG", "IMAGE": "IMAGE",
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
