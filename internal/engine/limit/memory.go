package limit

import (
	"cmp"
	"math"
	"sync/atomic"
)

// What a render keeps in memory for each unit that it spends. TestTheEstimateCoversTheHeap holds these to the facts.
const (
	bytesPerByte   = 4
	bytesPerValue  = 130
	bytesPerFile   = 512
	bytesPerChange = 1000
)

// Memory is how much a render may take, where it shares a process with others. The render's own use
// is estimated from what it spends, so that it stops before it has taken more.
type Memory struct {
	Bytes int64
	// Lend, if set, is told of the bytes that a child process may take, until takeBack is called.
	Lend func(bytes int64) (takeBack func())

	short atomic.Bool
	taker atomic.Pointer[string]
}

// RanShort reports whether more was asked for. The result of the render then means nothing.
func (m *Memory) RanShort() bool { return m != nil && m.short.Load() }

// Exceeded returns the error for needing more, and remembers that.
func (m *Memory) Exceeded() error {
	m.short.Store(true)
	return ExceededBytes("the memory needed is", m.Bytes)
}

// ExceededBy is Exceeded for a child process, and remembers what that was for.
func (m *Memory) ExceededBy(subject string) error {
	m.taker.Store(&subject)
	return m.Exceeded()
}

// Taker names what needed more.
func (m *Memory) Taker() string { return *cmp.Or(m.taker.Load(), new("the render")) }

// estimate counts towards a Memory. Without one, it allows anything.
type estimate struct {
	of   *Memory
	used atomic.Int64
}

func (e *estimate) spend(bytes int64) error {
	if e.of != nil && e.used.Add(bytes) > e.of.Bytes {
		return e.of.Exceeded()
	}
	return nil
}

func (e *estimate) left() int64 {
	if e.of == nil {
		return math.MaxInt64
	}
	return max(0, e.of.Bytes-e.used.Load())
}

// Memory returns what the usage is held to, which may be nil, and how much of that is left.
func (u *Usage) Memory() (memory *Memory, left int64) { return u.memory.of, u.memory.left() }

// Record charges for the memory that changes take: their record, and the copies of what they change.
func (u *Usage) Record(changes int) error { return u.memory.spend(int64(changes) * bytesPerChange) }

// Retain charges for bytes that the record of the changes keeps in memory, beyond what Record allows for.
func (u *Usage) Retain(bytes int64) error { return u.memory.spend(bytes) }
