// Package schedule shares the controller's worker slots and memory among tenants. A request that waits holds neither,
// so there can be no deadlock.
package schedule

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"sync"
)

const (
	// MaxRequests is how many requests may be open at once, and requestsPerTenant how many of those one tenant may
	// have.
	MaxRequests       = 1024
	requestsPerTenant = MaxRequests / 4
	// spareSlots are beyond the number of workers, and only for a tenant that has no slot.
	spareSlots = 1
)

// Scheduler gives out worker slots: first to the tenant that has the fewest, then to the one that was served longest
// ago.
type Scheduler struct {
	Budget
	workers int

	lock    sync.Mutex
	tenants map[string]*tenant
	waiting []*Request
	// clock is a counter that orders requests and grants.
	clock          uint64
	running        int
	quarters, lent int64
}

type tenant struct {
	requests, running int
	quarters          int64
	lastServed        uint64
}

// NewScheduler returns a scheduler for the given number of workers. It sets the garbage collector's memory limit.
func NewScheduler(budget Budget, workers int) *Scheduler {
	s := &Scheduler{Budget: budget, workers: workers, tenants: map[string]*tenant{}}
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

// Request is one reconciliation, which may take and release a worker slot several times. It is for one goroutine.
type Request struct {
	scheduler *Scheduler
	name      string
	tenant    *tenant
	opened    uint64

	size    Size
	hasSlot bool
	granted chan struct{}
}

// Open starts a request, unless the tenant has too many.
func (s *Scheduler) Open(name string) (slots *Request, ok bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	t := cmp.Or(s.tenants[name], &tenant{})
	if t.requests == requestsPerTenant {
		return nil, false
	}
	t.requests++
	s.clock++
	s.tenants[name] = t
	return &Request{scheduler: s, name: name, tenant: t, opened: s.clock}, true
}

// Close ends the request, and releases its slot.
func (r *Request) Close() {
	r.Yield()
	s := r.scheduler
	s.lock.Lock()
	defer s.lock.Unlock()
	if r.tenant.requests--; r.tenant.requests == 0 {
		delete(s.tenants, r.name)
	}
}

// Await waits until the request has a slot of the size. It first releases a slot of another size.
func (r *Request) Await(ctx context.Context, size Size) error {
	s := r.scheduler
	s.lock.Lock()
	if r.hasSlot && r.size == size {
		s.lock.Unlock()
		return nil
	}
	r.release()
	r.size, r.granted = size, make(chan struct{})
	s.waiting = append(s.waiting, r)
	s.dispatch()
	s.lock.Unlock()
	select {
	case <-r.granted:
		return nil
	case <-ctx.Done():
		r.Yield()
		return context.Cause(ctx)
	}
}

// Yield releases the request's slot, if it has one.
func (r *Request) Yield() {
	r.scheduler.lock.Lock()
	defer r.scheduler.lock.Unlock()
	r.release()
	r.scheduler.dispatch()
}

func (r *Request) release() {
	s := r.scheduler
	s.waiting = slices.DeleteFunc(s.waiting, func(other *Request) bool { return other == r })
	if r.hasSlot {
		r.count(-1)
	}
}

// count adds the request's slot to the totals, or with -1 subtracts it.
func (r *Request) count(slots int) {
	quarters := int64(slots) * r.size.quarters()
	r.hasSlot = slots > 0
	r.tenant.running += slots
	r.tenant.quarters += quarters
	r.scheduler.running += slots
	r.scheduler.quarters += quarters
}

// dispatch grants as many slots as there is room for.
func (s *Scheduler) dispatch() {
	for r := s.next(); r != nil; r = s.next() {
		r.release()
		s.clock++
		r.count(1)
		r.tenant.lastServed = s.clock
		close(r.granted)
	}
}

// next returns the request to serve, or nil. A small one may overtake a larger one that waits for memory. Larger ones
// keep their order, so that none starves. A tenant gets the whole pool only for a single render that needs it.
func (s *Scheduler) next() *Request {
	var small, large *Request
	for _, r := range s.waiting {
		if r.size == Small {
			small = earlier(small, r)
		} else if r.tenant.quarters == 0 || r.tenant.quarters+r.size.quarters() < allQuarters {
			large = earlier(large, r)
		}
	}
	if large != nil && s.quarters+large.size.quarters() > allQuarters {
		large = nil
	}
	first := earlier(small, large)
	if first != nil && (s.running < s.workers || s.running < s.workers+spareSlots && first.tenant.running == 0) {
		return first
	}
	return nil
}

func earlier(a, b *Request) *Request {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	if cmp.Or(cmp.Compare(a.tenant.running, b.tenant.running), cmp.Compare(a.tenant.lastServed, b.tenant.lastServed), cmp.Compare(a.opened, b.opened)) < 0 {
		return a
	}
	return b
}
