package controllers

import (
	"errors"
	"fmt"

	"github.com/patchset-dev/patchset/api/v1alpha1"
)

// failure is why a PatchSet is not ready.
type failure struct {
	reason string
	// stalled is true if only a change to the spec or to a source can help.
	stalled bool
	cause   error
}

func (f *failure) Error() string { return f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

func retry(reason, format string, args ...any) error {
	return &failure{reason: reason, cause: fmt.Errorf(format, args...)}
}

func stall(reason, format string, args ...any) error {
	return &failure{reason: reason, stalled: true, cause: fmt.Errorf(format, args...)}
}

// failureOf treats an unclassified error as a failure to write to the disk or the API server, which is retried.
func failureOf(err error) *failure {
	if known, ok := errors.AsType[*failure](err); ok {
		return known
	}
	return &failure{reason: v1alpha1.PublishFailedReason, cause: err}
}

// reasonIn returns the reason of the first failure among a render's errors, or else RenderFailed.
func reasonIn(err error) string {
	if known, ok := errors.AsType[*failure](err); ok {
		return known.reason
	}
	return v1alpha1.RenderFailedReason
}

// isPending reports whether a render only has to wait for source-controller.
func isPending(err error) bool {
	_, isFailure := errors.AsType[*failure](err)
	return errors.Is(err, errChartPending) && !isFailure
}

// unlessStalled returns the error if a retry could help, and else nil.
func unlessStalled(outcome error) error {
	if outcome != nil && failureOf(outcome).stalled {
		return nil
	}
	return outcome
}
