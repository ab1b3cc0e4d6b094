//go:build e2e

package flux

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestCrashRecovery(t *testing.T) {
	tenant := cluster.NewNamespace(t, nil)
	tenant.Shard = "crash"
	crashing := cluster.StartController(t, controllerBinary, "--watch-label-selector="+stack.ShardLabel+"=crash")
	bundle := fixture.Bundle("lantern", 4<<20)
	version := func(round int) string { return fixture.Stream(bundle, fixture.ConfigMap("round", fmt.Sprint(round))) }
	awaitRound := func(round int) {
		stack.AwaitObject(tenant, "lantern", func(e *sourcev1.ExternalArtifact) bool {
			return e.Status.Artifact.HasRevision("latest@" + fixture.Digest(version(round)))
		})
		tenant.AwaitOutput("lantern", func(manifests string) bool { return manifests == version(round) })
	}
	tenant.Publish("upstream", fixture.Files{"all.yaml": version(0)})
	tenant.Apply(fixture.PatchSet("lantern", fromArtifact+"  interval: 1h\n"))
	awaitRound(0)

	ctx, stop := context.WithCancel(t.Context())
	var consumer sync.WaitGroup
	var fetched atomic.Int64
	consumer.Go(func() { consume(ctx, t, tenant, &fetched) })
	defer consumer.Wait()
	defer stop()

	random, interrupted := rand.New(rand.NewPCG(4, 20)), 0
	for round := 1; round <= 20; round++ {
		source := tenant.Publish("upstream", fixture.Files{"all.yaml": version(round)})
		time.Sleep(time.Duration(random.IntN(120)) * time.Millisecond)
		crashing.Kill()
		if status := stack.AwaitObject(tenant, "lantern", func(*v1alpha1.PatchSet) bool { return true }).Status; status.Sources[0].Digest != source.Digest {
			interrupted++
		}
		switch round % 4 {
		case 1:
			require.NoError(t, os.RemoveAll(crashing.StoragePath))
		case 2:
			damage(t, crashing.StoragePath)
		}
		crashing.Start()
		awaitRound(round)
	}
	t.Logf("%d of 20 kills fell inside a render; a consumer fetched %d whole artifacts", interrupted, fetched.Load())
	assert.Positive(t, fetched.Load())

	stop()
	consumer.Wait()
	t.Log("damage while it runs is repaired, though nobody asks for the file")
	artifact := tenant.AwaitReady("lantern").Status.Artifact
	damage(t, crashing.StoragePath)
	stack.Await(t, func() error {
		if content, _ := os.ReadFile(filepath.Join(crashing.StoragePath, artifact.Path)); fixture.Digest(content) != artifact.Digest {
			return fmt.Errorf("%s is still damaged", artifact.Path)
		}
		return nil
	})
}

// consume fetches whatever the ExternalArtifact names, as Flux would. It may get nothing, but never a part.
func consume(ctx context.Context, t *testing.T, tenant *stack.Namespace, fetched *atomic.Int64) {
	for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		external := &sourcev1.ExternalArtifact{}
		if tenant.Get(ctx, tenant.Key("lantern"), external) != nil || external.Status.Artifact == nil {
			continue
		}
		if archive, err := stack.Get(external.Status.Artifact.URL); err == nil {
			assert.Equal(t, external.Status.Artifact.Digest, fixture.Digest(archive))
			fetched.Add(1)
		}
	}
}

// damage cuts every stored file in half.
func damage(t *testing.T, dir string) {
	t.Helper()
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			err = os.Truncate(path, info.Size()/2)
		}
		if errors.Is(err, fs.ErrNotExist) { // a running controller has just collected it
			return nil
		}
		return err
	}))
}
