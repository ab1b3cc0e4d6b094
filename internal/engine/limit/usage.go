package limit

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// Budget counts towards a limit. It is safe for concurrent use.
type Budget struct {
	most int64
	used atomic.Int64
	// what and unit word the error. Without a unit, the limit is a size.
	what, unit string
	// memory is charged the weight for each that is spent.
	memory *estimate
	weight int64
}

// Spend counts n, and fails once the total is past the limit.
func (b *Budget) Spend(n int64) error {
	if b.used.Add(n) > b.most {
		return b.pastMost()
	}
	return b.memory.spend(n * b.weight)
}

// Exceeded returns the error for spending more than is left.
func (b *Budget) Exceeded() error {
	if b.Left() < b.most-b.used.Load() {
		return b.memory.of.Exceeded()
	}
	return b.pastMost()
}

func (b *Budget) pastMost() error {
	if b.unit == "" {
		return ExceededBytes(b.what, b.most)
	}
	return Exceeded(b.what, b.most, b.unit)
}

// Left returns how much can still be spent.
func (b *Budget) Left() int64 { return max(0, min(b.most-b.used.Load(), b.memory.left()/b.weight)) }

// Usage holds the budgets of one render.
type Usage struct {
	Input, Files, Values, Aliases, Growth Budget

	lock   sync.Mutex
	used   map[any]bool
	memory *estimate
}

// IsFirstUse reports whether this is the first time that it is asked about a thing, which is then to be paid for.
func (u *Usage) IsFirstUse(thing any) bool {
	u.lock.Lock()
	defer u.lock.Unlock()
	seen := u.used[thing]
	u.used[thing] = true
	return !seen
}

// NewUsage returns budgets with nothing spent, and no bound on memory.
func NewUsage() *Usage { return NewUsageWithin(nil) }

// NewUsageWithin returns budgets with nothing spent, that the memory bounds too, unless it is nil.
func NewUsageWithin(memory *Memory) *Usage {
	e := &estimate{of: memory}
	return &Usage{
		Input:   Budget{most: InputBytes, what: "the input size is", memory: e, weight: bytesPerByte},
		Files:   Budget{most: Files, what: "the input is", unit: "files", memory: e, weight: bytesPerFile},
		Values:  Budget{most: Values, what: "what must be parsed is", unit: "values, counted by lines and punctuation", memory: e, weight: bytesPerValue},
		Aliases: Budget{most: AliasBytes, what: "alias expansion is", memory: e, weight: bytesPerByte},
		Growth:  Budget{most: GrowthBytes, what: "growth through patches and variables is", memory: e, weight: bytesPerByte},
		used:    map[any]bool{},
		memory:  e,
	}
}

// Apart returns budgets with nothing spent, and the memory that is left, for work whose cost is added later.
func (u *Usage) Apart() *Usage {
	apart := NewUsageWithin(u.memory.of)
	apart.memory.used.Store(u.memory.used.Load())
	return apart
}

// Cost is what a piece of work has spent.
type Cost struct {
	Input, Files, Values, Aliases, Growth int64
}

// Cost returns the totals so far.
func (u *Usage) Cost() Cost {
	return Cost{u.Input.used.Load(), u.Files.used.Load(), u.Values.used.Load(), u.Aliases.used.Load(), u.Growth.used.Load()}
}

// Add spends the cost of work that was done apart: for a cache, or in another process.
func (u *Usage) Add(cost Cost) error {
	return cmp.Or(
		u.Input.Spend(cost.Input), u.Files.Spend(cost.Files), u.Values.Spend(cost.Values),
		u.Aliases.Spend(cost.Aliases), u.Growth.Spend(cost.Growth),
	)
}
