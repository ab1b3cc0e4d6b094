package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

func TestImages(t *testing.T) {
	digest := "sha256:" + strings.Repeat("1", 64)
	running := func(image string) string { return pod("containers: [{name: app, image: '" + image + "'}]") }
	sets := func(before, entry, after string) rule {
		return rule{input: running(before), spec: "images: [" + entry + "]", want: running(after)}
	}
	beside := func(before, entry, after string) rule {
		return rule{input: pot(before), spec: "images: [" + entry + "]", want: pot(after)}
	}
	refuses := func(entry, text string) rule {
		return rule{input: running("a:1"), spec: "images: [" + entry + "]", says: says(text)}
	}
	check(t, map[string]rule{
		"both":              sets("a:1", "{name: a, newTag: '2', digest: '"+digest+"'}", "a:2@"+digest),
		"both in newTag":    sets("a:1", "{name: a, newTag: '2@"+digest+"'}", "a:2@"+digest),
		"a name keeps both": sets("a:1@"+digest, "{name: docker.io/a, newName: b.test/c}", "b.test/c:1@"+digest),
		"a placeholder":     sets("r.test:1/a:${TAG:=x/y}", "{name: 'r.test:1/a', newTag: v2}", "r.test:1/a:v2"),
		"in order":          sets("a:1", "{name: a, newName: b}, {name: 'b:1', newTag: '2'}", "b:2"),
		"optional":          sets("a:1", "{name: b, newTag: '2', optional: true}, {name: a, newTag: '1', optional: true}", "a:1"),
		"volumes and fields": {
			input: fixture.Stream(pod("volumes: [{name: v, image: {reference: 'a:1'}}]"), pot("x: {image: 'a:1', other: 'a:1'}")), spec: "images: [{name: a, newTag: '2'}]",
			want: fixture.Stream(pod("volumes: [{name: v, image: {reference: 'a:2'}}]"), pot("x: {image: 'a:2', other: 'a:1'}")),
		},
		"a version follows": beside("a: {image: 'a:v1.2', version: '1.2'}, b: {image: 'a:1.2-slim', version: v1.2}, c: {image: 'b:1.2', version: '1.2'}", "{name: a, newTag: v1.3}",
			"a: {image: 'a:v1.3', version: '1.3'}, b: {image: 'a:v1.3', version: v1.3}, c: {image: 'b:1.2', version: '1.2'}"),
		"the second number of a tag": beside("image: 'a:0.4-db-3.9', version: '3.9'", "{name: a, newTag: 0.5-db-4.0}", "image: 'a:0.5-db-4.0', version: '4.0'"),
		"a version with a suffix":    beside("image: 'a:v1.2-rc.1', version: 1.2-rc.1", "{name: a, newTag: v1.3-rc.2}", "image: 'a:v1.3-rc.2', version: 1.3-rc.2"),
		"an unrelated version":       beside("image: 'a:1.2', version: v1", "{name: a, newTag: '1.3'}", "image: 'a:1.3', version: v1"),
		"a tag without a version":    beside("image: 'a:1.2', version: '1.2'", "{name: a, newTag: fix}", "image: 'a:fix', version: '1.2'"),
		"another build's version": beside("image: 'a:1.2', version: '1.2'", "{name: a, newName: b, newTag: '7.0'}", "image: 'b:7.0', version: '1.2'").
			saying("warning:", "Pot/kiln: spec.version"),
		"a tag in its own field": beside("image: a, tag: v1", "{name: a, newTag: v2}", "image: 'a:v2', tag: v1").saying("Pot/kiln: spec.tag"),
		"other uses": beside("image: 't/a:1', args: ['--helper-image=t/a:1', '--init-image=t/b:1'], baseImage: t/a", "{name: t/a, newTag: '2'}",
			"image: 't/a:2', args: ['--helper-image=t/a:1', '--init-image=t/b:1'], baseImage: t/a").saying("in 1 place", "spec.args[--helper-image]"),
		"only other uses":            {input: pot("args: ['--helper-image=t/a:1']"), spec: "images: [{name: t/a, newTag: '2'}]", says: says("no image field has t/a", "spec.args[--helper-image]", "$patch: edit")},
		"other uses that are meant":  beside("image: 'a:1', helperImage: 'a:1'", "{name: a, newTag: '2', optional: true}", "image: 'a:2', helperImage: 'a:1'"),
		"a tag narrows":              refuses("{name: 'a:2', newTag: '3'}", "the images there are: a:1"),
		"a tag in newName":           refuses("{name: a, newName: 'b:2'}", "newTag"),
		"nothing to set":             refuses("{name: a}", "needs one of"),
		"a short digest":             refuses("{name: a, digest: 'sha256:11'}", "64 hex"),
		"a number as a tag":          refuses("{name: a, newTag: 1.10}", "put quotes"),
		"a digest as a tag":          refuses("{name: a, newTag: '"+digest+"'}", "under digest"),
		"allowed in full":            {input: running("redis:7"), spec: "allowedImages: [docker.io/library]", want: running("redis:7")},
		"an unknown registry":        {input: running("${R}/a"), spec: "allowedImages: [docker.io]", says: says("${R}/a is not under docker.io")},
		"a port is another registry": {input: running("m.test:1/a"), spec: "allowedImages: [m.test]", says: says("not under")},
	})
}

// TestImagesOfTheOutput holds listing, mirroring and allowedImages to the same images. In an object,
// REG marks the registry of an image, and HUB the start of a short name.
func TestImagesOfTheOutput(t *testing.T) {
	config := func(text string) string { return object("v1", "ConfigMap", fmt.Sprintf("data: {a: %q}", text)) }
	running := func(fields string) string { return pod("containers: [{name: app, image: auto, " + fields + "}]") }
	for name, c := range map[string]struct{ object, images string }{
		"words": {
			running(`args: ['REG/a:1,REG/b@sha256:00 x="REG/c:$(TAG)"', --image, REG/d, --other, r.test/d, --helper=REG/e:main]`),
			"r.test/a:1 r.test/b@sha256:00 r.test/c:$(TAG) r.test/d r.test/e:main",
		},
		"where a word starts": {config("[REG/a:1] f(REG/b:1) docker://REG/c:1 ${X:-REG/d:1} REG/${NAME}/e:$TAG"), "r.test/${NAME}/e:$TAG r.test/a:1 r.test/b:1 r.test/c:1 r.test/d:1"},
		"short names": {
			running("args: [--init-image=HUBt/a:1, --image, HUBt/b:1, --name=t/x:1], env: [{name: RELATED_IMAGE_C, value: HUBt/c:1}, {name: D_IMAGE, value: '${D:-HUBt/d:1}'}]"),
			"t/a:1 t/b:1 t/c:1 t/d:1",
		},
		"short names in text": {
			config("- image: HUBt/a:1\n  {\"helperImage\": \"HUBt/b:1\"}\nrun --image HUBt/c:1 IMAGE=HUBt/d:1\nimage: ${E:-HUBt/e:1}\nimage: REG/f\n"),
			"r.test/f t/a:1 t/b:1 t/c:1 t/d:1 t/e:1",
		},
		"fields":          {pot("image: HUBt/a:1, imageName: 'REG/b:1', baseImage: REG/c, x: {image: ami-123}, z: {image: projects/p/images/a}"), "r.test/b:1 r.test/c t/a:1"},
		"an image volume": {pod("volumes: [{name: v, image: {reference: HUBt/a}}]"), "t/a"},
		"split images": {
			pot("a: {registry: REG, repository: t/a, tag: 1.10}, b: {repository: REG/t, image: 'b:1'}, c: {registry: REG/, name: c, version: 'sha256:00'}, " +
				"d: {image: {repository: REG/d}}, e: {registry: REG, tag: v1}, f: {repository: r.test/git, image: 'REG/f:1'}, " +
				"g: {repository: REG/g, digest: 'sha256:00'}"),
			"r.test/ r.test/c@sha256:00 r.test/d r.test/f:1 r.test/g@sha256:00 r.test/t/a:1.10 r.test/t/b:1",
		},
		"not split images": {pot("a: {repository: 'oci://r.test/a', version: '1'}, b: {repository: t/a, tag: '1'}, c: {repository: r.test/a}, " +
			"d: {repository: github.com/t/a, tag: v1}, labels: {registry: r.test, version: v1}"), ""},
		"addresses": {running("args: ['https://r.test/a:1', 'oci://r.test/a:1', 'r.test:443', 'r.test/a:80/b', '10.0.0.0/8:80', 'conf.d/a:ro', --image=r.test:5000], " +
			"env: [{name: IMAGE_PROXY_ADDR, value: r.test/a}, {name: IMAGE_CACHE, value: 'redis:6379/0'}, {name: LOGO_IMAGE, value: r.test/a.png}, {name: IMAGE, value: 'me:secret@host'}]"), ""},
		"what a build pushes": {pot("build: {output: {image: 'registry.example/a:1'}}, output: {to: {name: 'registry.example/b:1'}}, " +
			"args: ['--destination=registry.example/c:1'], image: 'REG/d:1'"), "r.test/d:1"},
		"a manifest in text": {
			config("spec:\n  initContainers:\n  - image: \"HUBt/a\"\n  containers:\n  - name: b\n    args:\n    - x\n\n  # b\n    image: HUBt/b\n    vm:\n      image: ubuntu\n" +
				"  - image: auto\n  - image: {{ .Image }}\n  machines:\n  - image: ami-123\n"),
			"t/a t/b",
		},
		"a manifest in JSON": {
			config("{\n  \"containers\": [\n    {\n      \"image\": \"HUBt/a\"\n    },\n    {\n      \"image\": \"HUBt/b\"\n    }\n  ]\n}\n" +
				`{"containers":[{"name":"c","image":"HUBt/c"}],"image":"logo"}`),
			"t/a t/b t/c",
		},
		"base images": {
			pot("a: {baseImage: HUBt/a, version: v1}, b: {baseImage: HUBt/b}, c: {baseImage: REG/c, tag: '2', version: v1}, d: {baseImage: 'HUBt/d:3', version: v1}, " +
				"e: {baseImage: ubuntu-24.04, version: v1}, f: {baseImage: disks/a.qcow2}, g: {baseImage: projects/p/images/a}"),
			"r.test/c:2 t/a:v1 t/b t/d:3",
		},
		"an address before a slash": {running("args: ['app@tcp(db.shop.svc:3306)/app', 'a@(localhost:3306)/', 'nc db.svc:3306>/dev/null', '${DB:-db.example.com:5432}/app']"), ""},
		"labels and taints":         {running("args: ['r.test/gpu:NoSchedule', 'app.kubernetes.io/name:web', '--labels=r.test/team:blue']"), ""},
		"patterns":                  {pot("a: {image: '!*:latest'}, b: {image: 'r.test/*'}, c: {image: 'r.test/a:*'}, d: ['r.test/a:v1.*'], e: {image: 'r.test/a-*'}"), ""},
		"prose and comments":        {config("see r.test/a\ncannot pull the image: error:1\n  # image: r.test/a:1\n"), ""},
		"a description":             {pot("description: 'such as r.test/a:1'"), ""},
		"a status":                  {object("example.test/v1", "Pot", "status: {image: 'r.test/a:1'}"), ""},
		"Secrets and CRDs":          {fixture.Stream(object("v1", "Secret", "stringData: {image: 'r.test/a:1'}"), potCRD("a: {default: 'r.test/a:1'}")), ""},
	} {
		t.Run(name, func(t *testing.T) {
			input, want := strings.NewReplacer("REG", "r.test", "HUB", "").Replace(c.object), strings.Fields(c.images)
			listed, err := report.ImagesOf(renderWith(t, input, "", nil).Result)
			require.NoError(t, err)
			assert.Equal(t, want, strings.Fields(view.Images(listed)))

			refused := renderWith(t, input, "allowedImages: [m.test]", nil).Diagnostics
			assert.Len(t, refused, len(want), refused.Text())

			mirrored := renderWith(t, input, "allowedImages: [m.test], imageMirrors: [{from: r.test, to: m.test/r}, {from: docker.io, to: m.test/hub}]", nil)
			require.NoError(t, mirrored.Diagnostics.Err())
			assert.Equal(t, fixture.Decoded(t, strings.NewReplacer("REG", "m.test/r", "HUB", "m.test/hub/").Replace(c.object)), fixture.Decoded(t, mirrored.Manifests.String()))
		})
	}
}

func TestMirrors(t *testing.T) {
	check(t, map[string]rule{
		"each image once": {
			input: pot("a: 'r.test/a:1 r.test/b:1', registry: r.test, repository: r.test/c, image: d"), spec: "imageMirrors: [{from: r.test, to: r.test/copy}]",
			want: pot("a: 'r.test/copy/a:1 r.test/copy/b:1', registry: r.test/copy, repository: r.test/c, image: d"),
		},
		"containers only": {
			input: pod("containers: [{name: app, image: r.test/a, args: ['r.test/a:1']}]"), spec: "imageMirrors: [{from: r.test, to: m.test, everywhere: false}]",
			want: pod("containers: [{name: app, image: m.test/a, args: ['r.test/a:1']}]"),
		},
		"a split official image": {
			input: pot("registry: registry-1.docker.io, repository: redis, tag: '7'"), spec: "imageMirrors: [{from: docker.io, to: m.test}]",
			want: pot("registry: m.test/library, repository: redis, tag: '7'"),
		},
		"a from across the split": {
			input: pot("registry: r.test, repository: t/a, tag: '1'"), spec: "imageMirrors: [{from: r.test/t, to: m.test}]",
			says: says("Pot/kiln: spec.registry", "the fields registry and repository", "shorten from to r.test"),
		},
	})
}

func TestRestartOnConfigChange(t *testing.T) {
	digestOf := func(kind, uses, configMap string) string {
		workload := object("apps/v1", kind, "spec: {template: {spec: {"+uses+"}}}")
		result := renderWith(t, fixture.Stream(workload, configMap, fixture.ConfigMap("unused", configMap)), "restartOnConfigChange: true", nil)
		require.NoError(t, result.Diagnostics.Err())
		return result.Output[0].Header().Get("spec", "template", "metadata", "annotations", v1alpha1.ConfigDigestAnnotation).Value()
	}
	const byVolume = "volumes: [{name: v, configMap: {name: kiln}}]"
	first := object("v1", "ConfigMap", "data: {a: '1', b: '2'}")
	const stored = "sha256:0ae8c93f2e2053ca735222b961bd41f7023cb8ad4212020aaf021f101bab55ad"
	for _, uses := range []string{
		byVolume, "volumes: [{name: v, projected: {sources: [{configMap: {name: kiln}}]}}]", "containers: [{envFrom: [{configMapRef: {name: kiln}}]}]",
		"initContainers: [{env: [{valueFrom: {configMapKeyRef: {name: kiln}}}]}]",
	} {
		assert.Equal(t, stored, digestOf("Deployment", uses, first), "a new digest would restart every Pod: %s", uses)
	}
	assert.Equal(t, stored, digestOf("Rollout", byVolume+", containers: [{}]", first))
	assert.Equal(t, stored, digestOf("DaemonSet", byVolume, object("v1", "ConfigMap", "immutable: true\nbinaryData: {}\ndata:\n  b: \"2\" # same\n  a: \"1\"")))
	assert.NotContains(t, []string{"", stored}, digestOf("StatefulSet", byVolume, object("v1", "ConfigMap", "data: {a: '2', b: '1'}")))
	assert.Empty(t, digestOf("ReplicaSet", byVolume, first))
	assert.Empty(t, digestOf("Deployment", "volumes: [{name: v, secret: {secretName: kiln}}]", object("v1", "Secret", "stringData: {a: b}")))
}
