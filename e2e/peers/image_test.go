//go:build e2e && linux

package peers

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// pull unpacks this platform's image, and returns its root and its settings.
func pull(t *testing.T, reference name.Tag) (string, v1.Config) {
	image, err := remote.Image(reference, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	require.NoError(t, err)
	require.NoError(t, validate.Image(image))
	files, err := io.ReadAll(mutate.Extract(image))
	require.NoError(t, err)
	root := t.TempDir()
	fixture.Command{Path: "tar", Stdin: string(files)}.Output(t, "-xpC", root)
	config, err := image.ConfigFile()
	require.NoError(t, err)
	return root, config.Config
}

// asContainer makes a command run as the image's user, with nothing but the image around it.
func asContainer(command *exec.Cmd, root string) {
	const user = 999
	command.Dir, command.SysProcAttr = "/", &syscall.SysProcAttr{Chroot: root, Credential: &syscall.Credential{Uid: user, Gid: user}}
	if os.Getuid() != 0 { // then only a user namespace allows that, and what the tester owns stays writable
		command.SysProcAttr = &syscall.SysProcAttr{
			Chroot: root, Cloneflags: syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{ContainerID: user, HostID: os.Getgid(), Size: 1}},
		}
	}
}

func TestImage(t *testing.T) {
	registry, checkout := fixture.NewRegistry(t), fixture.Command{Path: "make", Dir: fixture.Root(), Env: []string{"VERSION=v9.9.9"}}
	checkout.Output(t, "push", "BIN="+t.TempDir(), "IMAGE="+registry.Reference("v9.9.9").Name())
	index, err := remote.Index(registry.Reference("v9.9.9"))
	require.NoError(t, err)
	digest, err := index.Digest()
	require.NoError(t, err)
	assert.Contains(t, checkout.Output(t, "image", "BIN="+t.TempDir()), digest.String(), "it is reproducible")
	listed, err := index.IndexManifest()
	require.NoError(t, err)
	require.Len(t, listed.Manifests, 2)
	assert.Equal(t, "linux/arm64", listed.Manifests[1].Platform.String())

	root, config := pull(t, registry.Reference("v9.9.9"))
	assert.Equal(t, "999:999", config.User)
	assert.Greater(t, strings.Count(fixture.Read(t, root+"/etc/ssl/certs/ca-certificates.crt"), "BEGIN CERTIFICATE"), 100)

	t.Log("the Dockerfile's own build line gives the same files")
	dockerfile, scratch := fixture.Read(t, fixture.Root("Dockerfile")), t.TempDir()
	assert.Contains(t, dockerfile, fmt.Sprintf("\nENV %s\nUSER %s\nENTRYPOINT %q\n", strings.Join(config.Env, " "), config.User, config.Entrypoint))
	checkout.Path = "sh"
	line := regexp.MustCompile(`(?m)^RUN (make .*)$`).FindStringSubmatch(dockerfile)[1]
	checkout.Output(t, "-c", strings.NewReplacer("/out", scratch+"/out", "/programs", scratch+"/programs").Replace(line))
	fixture.Command{Path: "diff"}.Output(t, "-r", root, scratch+"/out")

	t.Log("both programs run from it")
	version := exec.CommandContext(t.Context(), "/usr/local/bin/patchset", "version")
	require.NoError(t, os.Chmod(root, 0o755))
	asContainer(version, root)
	printed, err := version.CombinedOutput()
	require.NoError(t, err)
	assert.Equal(t, "patchset v9.9.9\n", string(printed))
	runController(t, root, config)
}

func runController(t *testing.T, root string, config v1.Config) {
	controller := cluster.NewController(t, "/usr/local/bin/"+config.Entrypoint[0], "--storage-path=/data", "--enable-leader-election",
		"--watch-label-selector="+stack.ShardLabel+"=image")
	// Every container has /proc and /dev/null, which starting a child process needs.
	fixture.Files{"kubeconfig": fixture.Read(t, controller.Kubeconfig), "proc/self/exe": fixture.LinkTo + controller.Path, "dev/null": "", "data/.keep": ""}.WriteInto(t, root)
	for name, mode := range map[string]os.FileMode{"data": 0o777, "dev/null": 0o666} {
		require.NoError(t, os.Chmod(filepath.Join(root, name), mode))
	}
	controller.Env = append(slices.Clone(config.Env), "KUBECONFIG=/kubeconfig", "RUNTIME_NAMESPACE="+stack.FluxNamespace)
	controller.Prepare = func(command *exec.Cmd) { asContainer(command, root) }
	controller.Start()

	tenant := cluster.NewNamespace(t, nil)
	tenant.Shard = "image"
	tenant.Publish("upstream", fixture.Chart("1.0.0"))
	tenant.Apply(fixture.PatchSet("lantern", "  sourceRef: {kind: ExternalArtifact, name: upstream}\n  helm: {namespace: shop}\n  containerPatches: [{patch: 'tty: true'}]\n"))
	assert.Contains(t, tenant.Output("lantern"), "tty: true")
}
