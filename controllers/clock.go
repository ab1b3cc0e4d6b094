package controllers

import (
	"context"
	"time"
)

// clock is a timeout that can be paused.
type clock struct {
	timer    *time.Timer
	deadline time.Time
}

func startClock(ctx context.Context, timeout time.Duration) (_ context.Context, _ *clock, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	c := &clock{timer: time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) }), deadline: time.Now().Add(timeout)}
	return ctx, c, func() {
		c.timer.Stop()
		cancel(nil)
	}
}

func (c *clock) pause() (resume func()) {
	c.timer.Stop()
	left := time.Until(c.deadline)
	return func() {
		c.deadline = time.Now().Add(left)
		c.timer.Reset(left)
	}
}
