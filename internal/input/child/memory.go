package child

import (
	"context"
	"fmt"
	"os"
	"runtime/metrics"
	"time"
)

const pollInterval = 5 * time.Millisecond

// runsShort watches this process, until it holds more than the given bytes or the context ends.
func runsShort(ctx context.Context, bytes int64) bool {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	return poll(ctx, func() bool {
		metrics.Read(samples)
		return samples[0].Value.Uint64()-samples[1].Value.Uint64() > uint64(bytes)
	})
}

// outgrows watches a child from outside, until that holds more than the given bytes or the context ends. The child's
// own watch is not enough: the collector halts it for as long as a huge copy takes. This one needs Linux.
func outgrows(ctx context.Context, pid int, bytes int64) bool {
	return poll(ctx, func() bool {
		var mapped, resident, shared int64
		pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		_, _ = fmt.Sscan(string(pages), &mapped, &resident, &shared) // without the file, they stay zero
		return (resident-shared)*int64(os.Getpagesize()) > bytes
	})
}

// poll returns true once the condition holds, or false once the context ends.
func poll(ctx context.Context, holds func() bool) bool {
	for ticks := time.Tick(pollInterval); ; {
		select {
		case <-ctx.Done():
			return false
		case <-ticks:
		}
		if holds() {
			return true
		}
	}
}
