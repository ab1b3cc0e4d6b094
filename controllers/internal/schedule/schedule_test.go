package schedule_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/controllers/internal/schedule"
	"github.com/patchset-dev/patchset/internal/engine/limit"
)

// room names visits by their tenant's letter and a number, and records the order in which they are called.
type room struct {
	*schedule.Scheduler
	t        *testing.T
	requests map[string]*schedule.Request
	granted  chan string
}

func inRoom(t *testing.T, workers int, test func(*room)) {
	synctest.Test(t, func(t *testing.T) {
		test(&room{schedule.NewScheduler(schedule.NewBudget(schedule.NoLimit, 0, workers), workers), t, map[string]*schedule.Request{}, make(chan string, 100)})
	})
}

func (r *room) come(ctx context.Context, size schedule.Size, names ...string) {
	for _, name := range names {
		slots, ok := r.Open(name[:1])
		require.True(r.t, ok)
		r.requests[name] = slots
		go func() {
			if slots.Await(ctx, size) == nil {
				r.granted <- name
			}
		}()
		synctest.Wait()
	}
}

// after ends the visits, and returns all that were called since it was last asked.
func (r *room) after(ending ...string) (granted []string) {
	for _, name := range ending {
		r.requests[name].Close()
	}
	synctest.Wait()
	for len(r.granted) > 0 {
		granted = append(granted, <-r.granted)
	}
	return granted
}

func TestTenantsTakeTurns(t *testing.T) {
	inRoom(t, 2, func(r *room) {
		r.come(r.t.Context(), schedule.Small, "a1", "a2", "a3", "a4", "b1", "b2", "c1")
		assert.Equal(t, []string{"a1", "a2", "b1"}, r.after(), "the spare turn is for a tenant that has none")
		assert.Equal(t, []string{"c1"}, r.after("b1"))
		assert.Equal(t, []string{"b2"}, r.after("a1"))
		assert.Empty(t, r.after("b2"))
		assert.Equal(t, []string{"a3"}, r.after("c1"))
	})
}

func TestALargeTurnWaitsForMemoryAndOnlySmallOnesPass(t *testing.T) {
	inRoom(t, 4, func(r *room) {
		r.come(r.t.Context(), schedule.Half, "a1")
		r.come(r.t.Context(), schedule.Whole, "b1")
		r.come(r.t.Context(), schedule.Quarter, "c1")
		r.come(r.t.Context(), schedule.Small, "d1")
		assert.Equal(t, []string{"a1", "d1"}, r.after())
		assert.Equal(t, []string{"b1"}, r.after("a1"))
		assert.Equal(t, []string{"c1"}, r.after("b1"))
	})
}

func TestWhoGivesUpHoldsUpNobody(t *testing.T) {
	inRoom(t, 4, func(r *room) {
		ctx, giveUp := context.WithCancel(r.t.Context())
		r.come(r.t.Context(), schedule.Half, "a1")
		r.come(ctx, schedule.Whole, "b1")
		r.come(r.t.Context(), schedule.Quarter, "c1")
		giveUp()
		assert.Equal(t, []string{"a1", "c1"}, r.after())
	})
}

func TestOneTenantCannotOpenAllVisits(t *testing.T) {
	scheduler, opened := schedule.NewScheduler(schedule.NewBudget(schedule.NoLimit, 0, 1), 1), 0
	for range schedule.MaxRequests {
		if _, ok := scheduler.Open("a"); ok {
			opened++
		}
	}
	assert.Equal(t, schedule.MaxRequests/4, opened)
}

func TestTheBudgetFitsTheLimit(t *testing.T) {
	for _, total := range []int64{64 * limit.MiB, 1024 * limit.MiB, schedule.NoLimit} {
		for _, workers := range []int64{1, 4, 64} {
			budget := schedule.NewBudget(total, 256*limit.MiB, int(workers))
			small := budget.Bytes(schedule.Small)
			assert.Less(t, budget.Bytes(schedule.Whole)+workers*small, budget.Heap)
			assert.Less(t, 2*budget.Bytes(schedule.Half)+(workers-1)*small+budget.Cache, budget.Heap)
			assert.IsIncreasing(t, []int64{0, small, budget.Bytes(schedule.Quarter), budget.Bytes(schedule.Half), budget.Bytes(schedule.Whole)})
		}
	}
}

func TestOneTenantLeavesAQuarterOfThePool(t *testing.T) {
	inRoom(t, 8, func(r *room) {
		r.come(r.t.Context(), schedule.Quarter, "a1", "a2", "a3", "a4", "b1")
		assert.Equal(t, []string{"a1", "a2", "a3", "b1"}, r.after())
	})
}
