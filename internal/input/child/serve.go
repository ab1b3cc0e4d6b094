package child

import (
	"context"
	"encoding/gob"
	"errors"
	"os"
	"runtime/debug"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/input/temporary"
)

// Serve returns at once unless this process was started for the task. Then it answers questions, one at a time,
// and exits when its input is closed: once the parent is done with it, or is gone. Call it at the start
// of main or TestMain.
func (t Task[Question, Answer]) Serve(work func(Question, *limit.Usage) (Answer, error)) {
	if !t.IsThisProcess() {
		return
	}
	questions := make(chan request[Question])
	go func() {
		responses, ceiling := gob.NewEncoder(os.Stdout), debug.SetMemoryLimit(-1)
		for given := range questions {
			// The collector stays below the allowance, so only what is really in use can exceed it.
			debug.SetMemoryLimit(min(ceiling, given.Memory/4*3))
			if responses.Encode(answer(given, work)) != nil {
				os.Exit(1) // the parent reports the missing answer
			}
		}
	}()
	for requests := gob.NewDecoder(os.Stdin); ; {
		var given request[Question]
		if requests.Decode(&given) != nil {
			os.Exit(0)
		}
		questions <- given
	}
}

// IsThisProcess reports whether this process was started for the task.
func (t Task[Question, Answer]) IsThisProcess() bool {
	return len(os.Args) == 1 && os.Args[0] == string(t)
}

func answer[Question, Answer any](given request[Question], work func(Question, *limit.Usage) (Answer, error)) response[Answer] {
	ctx, answered := context.WithCancel(context.Background())
	defer answered()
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
		if runsShort(ctx, given.Memory) {
			answers <- response[Answer]{OutOfMemory: true}
		}
	}()
	return <-answers
}
