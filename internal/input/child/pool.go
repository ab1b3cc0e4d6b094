package child

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
)

// Pool keeps children between calls, which spares each call the start of a process. It never has more
// children of a task than have run at once. The zero value is ready to use, and a nil Pool keeps none.
type Pool struct {
	lock sync.Mutex
	idle map[string][]*process
}

// Close ends the idle children and waits for them. The pool can be used again.
func (p *Pool) Close() {
	p.lock.Lock()
	defer p.lock.Unlock()
	for _, children := range p.idle {
		for _, each := range children {
			_ = each.stop() // it has given all its answers
		}
	}
	p.idle = nil
}

// take returns the child that was used last, or nil.
func (p *Pool) take(task string) *process {
	if p == nil {
		return nil
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	children := p.idle[task]
	if len(children) == 0 {
		return nil
	}
	p.idle[task] = children[:len(children)-1]
	return children[len(children)-1]
}

func (p *Pool) put(task string, child *process) {
	if p == nil {
		_ = child.stop() // it has given its answer
		return
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.idle == nil {
		p.idle = map[string][]*process{}
	}
	p.idle[task] = append(p.idle[task], child)
}

// process is a running child.
type process struct {
	command   *exec.Cmd
	input     io.Closer
	requests  *gob.Encoder
	responses *gob.Decoder
}

func start(task string) (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := &exec.Cmd{Path: program, Args: []string{task}}
	in, inErr := command.StdinPipe()
	out, outErr := command.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	return &process{command: command, input: in, requests: gob.NewEncoder(in), responses: gob.NewDecoder(out)}, command.Start()
}

func (p *process) kill() { _ = p.command.Process.Kill() } // it may have ended already

// stop has the child exit, and returns how it ended.
func (p *process) stop() error {
	_ = p.input.Close() // it may have ended already
	return p.command.Wait()
}
