// Package child does work in a child process of this very program, which can be ended at any time,
// and held to an allowance of memory.
package child

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/input/temporary"
)

// Task is a kind of work. Its name is the one under which the program is started to do it.
type Task[Question, Answer any] string

type request[Question any] struct {
	Question Question
	// Memory is in bytes.
	Memory int64
}

type response[Answer any] struct {
	Answer   Answer
	Cost     limit.Cost
	Problems diag.List
	// PastLimit is true if the problems are about a limit, and OutOfMemory if the work needs more than it was given.
	PastLimit, OutOfMemory bool
	// Temporary is true if the problems are the machine's.
	Temporary bool
}

// Call is one use of a task.
type Call struct {
	// Subject starts the messages about the child itself.
	Subject string
	// MostBytes bounds its memory, as the usage does.
	MostBytes int64
	Usage     *limit.Usage
	// Sharers is how many children may run at once on the usage's memory. Zero counts as one.
	Sharers int
	// Pool keeps the child for the next call. Without one, the child serves only this call.
	Pool *Pool
}

// Ask has a child do the task, and charges for what it spent. The child ends with the context.
func (t Task[Question, Answer]) Ask(ctx context.Context, call Call, question Question) (Answer, error) {
	memory, left := call.Usage.Memory()
	given := min(left/int64(max(1, call.Sharers)), call.MostBytes)
	if memory != nil && memory.Lend != nil {
		defer memory.Lend(given)()
	}
	got, err := t.ask(ctx, call.Pool, request[Question]{question, given})
	switch {
	case err != nil:
		err = temporary.Mark(err) // the child could not be started, or was killed
	case got.OutOfMemory && given == call.MostBytes:
		err = limit.ExceededBytes("the memory needed is", given)
	case got.OutOfMemory:
		err = memory.ExceededBy(call.Subject)
	}
	switch {
	case err != nil:
		return got.Answer, fmt.Errorf("%s: %w", call.Subject, cmp.Or(context.Cause(ctx), err))
	case got.Problems != nil:
		return got.Answer, got.err()
	}
	return got.Answer, call.Usage.Add(got.Cost)
}

// ask tries an idle child first. What that still holds of earlier calls must not fail this one, so a new child has the last word.
func (t Task[Question, Answer]) ask(ctx context.Context, pool *Pool, given request[Question]) (response[Answer], error) {
	if t.IsThisProcess() {
		panic("child: main does not call Serve, so this program would start itself without end")
	}
	if idle := pool.take(string(t)); idle != nil {
		if got, err := t.exchange(ctx, pool, idle, given); err == nil && !got.OutOfMemory || ctx.Err() != nil {
			return got, err
		}
	}
	started, err := start(string(t))
	if err != nil {
		return response[Answer]{}, err
	}
	return t.exchange(ctx, pool, started, given)
}

// exchange returns the child to the pool if it answered, and ends it otherwise.
func (t Task[Question, Answer]) exchange(ctx context.Context, pool *Pool, child *process, given request[Question]) (got response[Answer], _ error) {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	outgrown := errors.New("it needs more memory")
	go func() {
		if outgrows(ctx, child.command.Process.Pid, given.Memory) {
			end(outgrown)
		}
	}()
	spare := context.AfterFunc(ctx, child.kill)
	err := errors.Join(child.requests.Encode(given), child.responses.Decode(&got))
	if isAlive := spare(); isAlive && err == nil && !got.OutOfMemory {
		pool.put(string(t), child)
		return got, nil
	}
	switch ended := child.stop(); {
	case err == nil:
		return got, nil
	case errors.Is(context.Cause(ctx), outgrown):
		return response[Answer]{OutOfMemory: true}, nil
	default:
		return got, fmt.Errorf("it ended without an answer (%w); it may have run out of memory", ended)
	}
}

// err gives the problems back what cannot be sent: their cause, and their lack of a position.
func (r response[Answer]) err() error {
	problems := make([]error, len(r.Problems))
	for i, problem := range r.Problems {
		cause := errors.New(problem.Message)
		if r.PastLimit {
			cause = limit.Error(problem.Message)
		} else if r.Temporary {
			cause = temporary.Mark(cause)
		}
		if problems[i] = cause; problem.File != "" || problem.Hint != "" {
			located := diag.Errorf(problem.Position, "%w", cause)
			located.Field, located.Hint, located.Kind = problem.Field, problem.Hint, problem.Kind
			problems[i] = located
		}
	}
	return errors.Join(problems...)
}
