package child_test

import (
	"context"
	"math"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/input/child"
)

const (
	hoard child.Task[int, bool] = "patchset-test-hoard"
	// keep holds on to some bytes for good, and answers with the process ID.
	keep child.Task[int, int] = "patchset-test-keep"
)

func TestMain(m *testing.M) {
	keep.Serve(func(size int, _ *limit.Usage) (int, error) {
		_, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_POPULATE)
		time.Sleep(time.Second) // its memory is polled meanwhile
		return os.Getpid(), err
	})
	// The Go runtime does not know of this memory, so the child cannot notice it by itself.
	hoard.Serve(func(size int, _ *limit.Usage) (bool, error) {
		if _, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_POPULATE); err != nil {
			return false, err
		}
		select {}
	})
	os.Exit(m.Run())
}

func TestAChildThatCannotWatchItselfIsHeldToItsMemory(t *testing.T) {
	const allowance = 128 * limit.MiB
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	_, err := hoard.Ask(ctx, child.Call{Subject: "hoarding", MostBytes: allowance, Usage: limit.NewUsageWithin(nil)}, 2*allowance)
	require.EqualError(t, err, "hoarding: the memory needed is past the limit of 128 MiB")

	shared := &limit.Memory{Bytes: allowance}
	_, err = hoard.Ask(ctx, child.Call{Subject: "hoarding", MostBytes: math.MaxInt64, Usage: limit.NewUsageWithin(shared)}, 2*allowance)
	require.ErrorIs(t, err, limit.ErrExceeded)
	assert.True(t, shared.RanShort(), "so the render starts again with more")
}

func TestAPoolKeepsAChildWhileItIsSound(t *testing.T) {
	var pool child.Pool
	ask := func(size int) int {
		pid, err := keep.Ask(t.Context(), child.Call{MostBytes: 512 * limit.MiB, Usage: limit.NewUsage(), Pool: &pool}, size)
		require.NoError(t, err)
		return pid
	}
	first := ask(1)
	assert.Equal(t, first, ask(1))

	require.NoError(t, syscall.Kill(first, syscall.SIGKILL))
	second := ask(300 * limit.MiB)
	assert.NotEqual(t, first, second)

	last := ask(300 * limit.MiB)
	assert.NotEqual(t, second, last, "what an earlier call left behind fails no later one")

	pool.Close()
	assert.ErrorIs(t, syscall.Kill(last, 0), syscall.ESRCH)
}
