package schedule

import (
	"math"

	"github.com/patchset-dev/patchset/internal/engine/limit"
)

// Size is a class of how much memory a render gets. A render that runs out starts again in the next class.
type Size int

// The sizes. Every worker slot comes with Small. The others add a part of the shared pool, and Whole the cache's memory
// too.
const (
	Small Size = iota
	Quarter
	Half
	Whole
)

// NoLimit is the memory limit of a process that has none.
const NoLimit = math.MaxInt64

// Budget divides the memory of the process and its children.
type Budget struct {
	Limit int64
	// Heap is the garbage collector's memory limit. The rest is for the program's code and for overshoot.
	Heap  int64
	Cache int64

	small, pool int64
}

// NewBudget divides a memory limit among the cache and the given number of workers.
func NewBudget(total, cache int64, workers int) Budget {
	const atRest = 64 * limit.MiB
	b := Budget{Limit: total, Heap: total / 8 * 7}
	free, takers := max(b.Heap-atRest, b.Heap/2), int64(workers+spareSlots)
	b.Cache, b.small = min(cache, free/3), free/5/takers
	b.pool = free - b.Cache - b.small*takers
	return b
}

// Bytes returns how much a render of the size may take.
func (b Budget) Bytes(size Size) int64 {
	if size == Whole {
		return b.small + b.pool + b.Cache
	}
	return b.small + b.pool/allQuarters*size.quarters()
}

const allQuarters = 4

func (s Size) quarters() int64 {
	return [...]int64{Small: 0, Quarter: 1, Half: 2, Whole: allQuarters}[s]
}
