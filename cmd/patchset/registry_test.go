package main

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestOCIRefs(t *testing.T) {
	registry := fixture.NewRegistry(t)
	digests := map[string]string{}
	for _, tag := range []string{"latest", "1.2.0", "1.10.0", "1.11.0-rc.1"} {
		digests[tag] = registry.Push(tag, version(tag))
	}
	for ref, want := range map[string]string{
		"":                                      "latest",
		"tag: 1.2.0":                            "1.2.0",
		"tag: 1.2.0, semver: 1.x":               "1.10.0",
		"semver: '>=0.0.0-0', semverFilter: rc": "1.11.0-rc.1",
		"semver: 1.x, digest: '" + digests["1.2.0"] + "'": "1.2.0",
	} {
		assert.Equal(t, version(want)["a.yaml"], withSource(t, "OCIRepository", registry.Repository, "ref: {"+ref+"}").Output(t, "render"), ref)
	}
	assertCleanFailure(t, withSource(t, "OCIRepository", registry.Repository, "ref: {tag: 9.9.9}"), "no such repository, tag or digest")
	assertCleanFailure(t, withSource(t, "OCIRepository", registry.Repository, "layerSelector: {mediaType: other}"), "no layer of type other")

	pinned := withSource(t, "OCIRepository", registry.Repository, "ref: {tag: 1.2.0}")
	assert.Equal(t, version("1.10.0")["a.yaml"], pinned.Output(t, "render", "--ref", digests["1.10.0"]))
	pinned.Output(t, "render")
	registry.Close()
	assert.Equal(t, version("1.2.0")["a.yaml"], pinned.Output(t, "render"))
	assertCleanFailure(t, withSource(t, "OCIRepository", registry.Repository, ""), "connection refused")
}

func TestDockerCredentials(t *testing.T) {
	registry := fixture.NewRegistry(t)
	registry.Push("latest", version("private"))
	registry.RequireLogin("user", "hunter2")
	command := withSource(t, "OCIRepository", registry.Repository, "")
	login := func(password string) {
		config := fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, registry.Listener.Addr(), base64.StdEncoding.EncodeToString([]byte("user:"+password)))
		fixture.Files{".docker/config.json": config}.WriteInto(t, homeOf(command))
	}
	login("hunter1")
	assertCleanFailure(t, command, "authentication failed")
	login("hunter2")
	assert.Equal(t, version("private")["a.yaml"], command.Output(t, "render"))
}

func TestURLSources(t *testing.T) {
	server := fixture.NewFileServer(t)
	from := func(url, digest, path string) fixture.Command {
		return patchset(t, fixture.Files{"patchset.yaml": fixture.PatchSet("test", fmt.Sprintf("  url: %s?token=hunter2\n  digest: %s\n  path: %s\n", url, digest, path))})
	}
	content := version("1")["a.yaml"]
	archive := fixture.Files{"release/a.yaml": content, "README.yaml": "["}.Archive(t)
	file := server.Put("/components", []byte(content))
	assertCleanFailure(t, from(file, fixture.Digest("other"), "."), "its digest is "+fixture.Digest(content))
	commands := []fixture.Command{from(file, fixture.Digest(content), "."), from(server.Put("/v1.tar.gz", archive), fixture.Digest(archive), "release")}
	for range 2 {
		for _, command := range commands {
			assert.Equal(t, content, command.Output(t, "render"))
		}
		server.Close()
	}
	assertCleanFailure(t, from(file, fixture.Digest(content), "."), "connection refused")
}

func TestPublish(t *testing.T) {
	repository, registry := fixture.NewRepository(t, version("1")), fixture.NewRegistry(t)
	publish := func(tag string) string {
		return withSource(t, "GitRepository", repository.URL, "ref: {branch: main}").Output(t, "publish", registry.Repository+":"+tag)
	}
	digest := publish("first")
	assert.Equal(t, digest, publish("second"), "it is reproducible")

	image, err := remote.Image(registry.Reference("first"))
	require.NoError(t, err)
	pushed, err := image.Digest()
	require.NoError(t, err)
	assert.Equal(t, pushed.String()+"\n", digest)
	manifest, err := image.Manifest()
	require.NoError(t, err)
	require.Len(t, manifest.Layers, 1)
	assert.Equal(t, types.OCILayer, manifest.Layers[0].MediaType, "the type that Argo CD accepts")
	assert.Equal(t, map[string]string{
		"org.opencontainers.image.source": repository.URL, "org.opencontainers.image.revision": "main@sha1:" + repository.Git("rev-parse", "HEAD"),
	}, manifest.Annotations)
	assert.Equal(t, version("1")["a.yaml"], withSource(t, "OCIRepository", registry.Repository, "ref: {digest: '"+strings.TrimSpace(digest)+"'}").Output(t, "render"))

	requests := registry.Requests.Load()
	assert.Equal(t, 1, patchset(t, nil).Run(t, "publish", registry.Repository+":third").Code)
	assert.Equal(t, requests, registry.Requests.Load(), "a failed render pushes nothing")
}
