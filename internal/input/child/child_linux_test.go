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

const hoard child.Task[int, bool] = "patchset-test-hoard"

// The Go runtime does not know of this memory, so the child cannot notice it by itself.
func TestMain(m *testing.M) {
	hoard.Serve(func(bytes int, _ *limit.Usage) (bool, error) {
		if _, err := syscall.Mmap(-1, 0, bytes, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_POPULATE); err != nil {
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
