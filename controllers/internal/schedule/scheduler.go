// Package share shares the controller's turns and memory among tenants. Whoever waits holds neither,
// so no two can wait for each other.
package schedule

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"sync"
)

const (
	// Visits is how many may be open at once, and visitsPerTenant how many of those one tenant may have.
	Visits          = 1024
	visitsPerTenant = Visits / 4
	// spareTurns are beyond the usual number, and only for a tenant that has no turn.
	spareTurns = 1
)

// Scheduler gives out turns: first to the tenant that has the fewest, then to the one whose last is longest ago.
type Scheduler struct {
	Budget
	turns int

	lock    sync.Mutex
	tenants map[string]*tenant
	waiting []*Visit
	// clock orders visits and turns.
	clock          uint64
	running        int
	quarters, lent int64
}

type tenant struct {
	visits, running int
	quarters        int64
	lastTurn        uint64
}

// NewScheduler returns one for the given number of turns at once. It takes over the collector's limit.
func NewScheduler(budget Budget, turns int) *Scheduler {
	s := &Scheduler{Budget: budget, turns: turns, tenants: map[string]*tenant{}}
	s.lend(0)
	return s
}

// Lend lowers the collector's limit while a child process has a part of the memory.
func (s *Scheduler) Lend(bytes int64) (takeBack func()) {
	s.lend(bytes)
	return func() { s.lend(-bytes) }
}

func (s *Scheduler) lend(bytes int64) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.lent += bytes; s.Limit != NoLimit {
		debug.SetMemoryLimit(s.Heap - s.lent)
	}
}

// Visit is one piece of a tenant's work, which may take several turns. It is for one goroutine.
type Visit struct {
	scheduler *Scheduler
	name      string
	tenant    *tenant
	opened    uint64

	size    Size
	hasTurn bool
	called  chan struct{}
}

// Open starts a visit, unless the tenant has too many.
func (s *Scheduler) Open(name string) (visit *Visit, ok bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	t := cmp.Or(s.tenants[name], &tenant{})
	if t.visits == visitsPerTenant {
		return nil, false
	}
	t.visits++
	s.clock++
	s.tenants[name] = t
	return &Visit{scheduler: s, name: name, tenant: t, opened: s.clock}, true
}

// Close ends the visit, and its turn.
func (v *Visit) Close() {
	v.Yield()
	s := v.scheduler
	s.lock.Lock()
	defer s.lock.Unlock()
	if v.tenant.visits--; v.tenant.visits == 0 {
		delete(s.tenants, v.name)
	}
}

// Await makes sure that the visit has a turn of the size. It gives up one of another size first.
func (v *Visit) Await(ctx context.Context, size Size) error {
	s := v.scheduler
	s.lock.Lock()
	if v.hasTurn && v.size == size {
		s.lock.Unlock()
		return nil
	}
	v.stepDown()
	v.size, v.called = size, make(chan struct{})
	s.waiting = append(s.waiting, v)
	s.call()
	s.lock.Unlock()
	select {
	case <-v.called:
		return nil
	case <-ctx.Done():
		v.Yield()
		return context.Cause(ctx)
	}
}

// Yield gives up the visit's turn, if it has one.
func (v *Visit) Yield() {
	v.scheduler.lock.Lock()
	defer v.scheduler.lock.Unlock()
	v.stepDown()
	v.scheduler.call()
}

func (v *Visit) stepDown() {
	s := v.scheduler
	s.waiting = slices.DeleteFunc(s.waiting, func(other *Visit) bool { return other == v })
	if v.hasTurn {
		v.count(-1)
	}
}

// count adds the visit's turn to those that are running, or takes it off.
func (v *Visit) count(turns int) {
	quarters := int64(turns) * v.size.quarters()
	v.hasTurn = turns > 0
	v.tenant.running += turns
	v.tenant.quarters += quarters
	v.scheduler.running += turns
	v.scheduler.quarters += quarters
}

// call starts all the turns that there is room for.
func (s *Scheduler) call() {
	for v := s.next(); v != nil; v = s.next() {
		v.stepDown()
		s.clock++
		v.count(1)
		v.tenant.lastTurn = s.clock
		close(v.called)
	}
}

// next lets a small turn pass a larger one that waits for memory. Larger ones keep their order, so that none starves.
// A tenant gets the whole pool only for one render that needs it.
func (s *Scheduler) next() *Visit {
	var small, large *Visit
	for _, v := range s.waiting {
		if v.size == Small {
			small = earlier(small, v)
		} else if v.tenant.quarters == 0 || v.tenant.quarters+v.size.quarters() < allQuarters {
			large = earlier(large, v)
		}
	}
	if large != nil && s.quarters+large.size.quarters() > allQuarters {
		large = nil
	}
	first := earlier(small, large)
	if first != nil && (s.running < s.turns || s.running < s.turns+spareTurns && first.tenant.running == 0) {
		return first
	}
	return nil
}

func earlier(a, b *Visit) *Visit {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	if cmp.Or(cmp.Compare(a.tenant.running, b.tenant.running), cmp.Compare(a.tenant.lastTurn, b.tenant.lastTurn), cmp.Compare(a.opened, b.opened)) < 0 {
		return a
	}
	return b
}
