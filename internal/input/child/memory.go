package child

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const pauseBetweenLooks = 5 * time.Millisecond

// awaitShortage returns once the process holds more than the given bytes. The collector is told to stay
// below that, so only what is really in use can get there.
func awaitShortage(bytes int64) {
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), bytes/4*3))
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for held := uint64(0); held <= uint64(bytes); held = samples[0].Value.Uint64() - samples[1].Value.Uint64() {
		time.Sleep(pauseBetweenLooks)
		metrics.Read(samples)
	}
}

// outgrows watches a child from outside, until that holds more than the given bytes or the context ends. The child's
// own watch is not enough: the collector halts it for as long as a huge copy takes. This one needs Linux.
func outgrows(ctx context.Context, pid int, bytes int64) bool {
	for looks := time.Tick(pauseBetweenLooks); ; {
		select {
		case <-ctx.Done():
			return false
		case <-looks:
		}
		var mapped, resident, shared int64
		pages, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		_, _ = fmt.Sscan(string(pages), &mapped, &resident, &shared) // without the file, they stay zero
		if (resident-shared)*int64(os.Getpagesize()) > bytes {
			return true
		}
	}
}
