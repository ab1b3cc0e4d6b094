// Package child does work in a child process of this very program, which can be ended at any time,
// and held to an allowance of memory.
package child

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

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

// Serve returns at once unless this process was started for the task. Then it answers one question,
// and exits when its input is closed: once the parent has the answer, or is gone. Call it at the start
// of main or TestMain.
func (t Task[Question, Answer]) Serve(work func(Question, *limit.Usage) (Answer, error)) {
	if !t.isThisProcess() {
		return
	}
	var given request[Question]
	if gob.NewDecoder(os.Stdin).Decode(&given) == nil {
		go func() {
			_ = errors.Join(gob.NewEncoder(os.Stdout).Encode(answer(given, work)), os.Stdout.Close()) // the parent reports a missing answer
		}()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}
	os.Exit(0)
}

func (t Task[Question, Answer]) isThisProcess() bool {
	return len(os.Args) == 1 && os.Args[0] == string(t)
}

func answer[Question, Answer any](given request[Question], work func(Question, *limit.Usage) (Answer, error)) response[Answer] {
	answers := make(chan response[Answer], 2)
	go func() {
		memory := &limit.Memory{Bytes: given.Memory}
		usage := limit.NewUsageWithin(memory)
		result, err := work(given.Question, usage)
		answers <- response[Answer]{
			Answer: result, Cost: usage.Cost(), Problems: diag.From(err, diag.Position{}),
			PastLimit: errors.Is(err, limit.ErrExceeded), OutOfMemory: memory.RanShort(), Temporary: temporary.Is(err),
		}
	}()
	go func() {
		awaitShortage(given.Memory)
		answers <- response[Answer]{OutOfMemory: true}
	}()
	return <-answers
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
}

// Ask has a child do the task, and charges for what it spent. The child ends with the context.
func (t Task[Question, Answer]) Ask(ctx context.Context, call Call, question Question) (Answer, error) {
	memory, left := call.Usage.Memory()
	given := min(left/int64(max(1, call.Sharers)), call.MostBytes)
	if memory != nil && memory.Lend != nil {
		defer memory.Lend(given)()
	}
	got, err := t.exchange(ctx, request[Question]{question, given})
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

func (t Task[Question, Answer]) exchange(ctx context.Context, given request[Question]) (got response[Answer], err error) {
	if t.isThisProcess() {
		panic("child: main does not call Serve, so this program would start itself without end")
	}
	program, err := os.Executable()
	if err != nil {
		return got, err
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	process := exec.CommandContext(ctx, program)
	process.Args = []string{string(t)}
	in, inErr := process.StdinPipe()
	out, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return got, err
	}
	if err := process.Start(); err != nil {
		return got, err
	}
	outgrown := errors.New("it needs more memory")
	go func() {
		if outgrows(ctx, process.Process.Pid, given.Memory) {
			end(outgrown)
		}
	}()
	err = errors.Join(gob.NewEncoder(in).Encode(given), gob.NewDecoder(out).Decode(&got), in.Close())
	switch ended := process.Wait(); {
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
