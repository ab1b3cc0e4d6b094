// Package temporary tells the machine's failures, which a retry may cure, from faults in the input.
package temporary

import (
	"errors"
	"net"
	"slices"
	"syscall"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Mark returns an error for which Is reports true.
func Mark(err error) error { return marked{err} }

// Is reports whether an error was marked, is one of the network, or says that the system lacks a resource.
func Is(err error) bool {
	_, isMarked := errors.AsType[marked](err)
	_, isNetwork := errors.AsType[*net.OpError](err)
	shortages := []syscall.Errno{syscall.EAGAIN, syscall.EIO, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.ENOSPC, syscall.ESTALE}
	return isMarked || isNetwork || slices.ContainsFunc(shortages, func(errno syscall.Errno) bool { return errors.Is(err, errno) })
}
