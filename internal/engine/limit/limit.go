// Package limit states how much input a render accepts. docs/performance.md explains each figure.
package limit

import (
	"errors"
	"fmt"
	"time"
)

// MiB is the unit of the size limits.
const MiB = 1 << 20

const (
	// InputBytes bounds all files read for one render, and each download or unpacked archive.
	InputBytes = 256 * MiB
	// Files bounds the directory entries visited for one render, and the entries of an archive.
	Files = 100_000
	// Documents bounds the documents in one file.
	Documents = 250_000
	// Depth bounds the nesting of maps and lists.
	Depth = 200
	// Libraries bounds how often, in one render, a library reads patchesFrom of its own.
	Libraries = 1000
	// Values bounds the keys and values that one render parses, which take far more memory than their text.
	Values = 4_000_000
	// AliasBytes bounds what expanding YAML aliases adds to the input.
	AliasBytes = 32 * MiB
	// ConfigMapBytes is how much the API server lets the values of a ConfigMap add up to.
	ConfigMapBytes = MiB
	// BaselineBytes bounds the stored list of a result's objects, which two objects of the cluster hold.
	BaselineBytes = 256 << 10
	// GrowthBytes bounds what variables and patches add to the input.
	GrowthBytes = 128 * MiB
	// ChartTime bounds the templating of one chart, which is a program.
	ChartTime = 2 * time.Minute
	// ChartMemory bounds that too.
	ChartMemory = 2048 * MiB
)

// ErrExceeded is in the chain of every error about a limit.
var ErrExceeded = errors.New("past the limit")

// Error is the message of an error about a limit.
type Error string

func (e Error) Error() string { return string(e) }

// Is reports whether the target is ErrExceeded.
func (Error) Is(target error) bool { return target == ErrExceeded }

// Exceeded returns the error for something past a limit that is a count.
func Exceeded(what string, most int64, unit string) error {
	return Error(fmt.Sprintf("%s %s of %d %s", what, ErrExceeded, most, unit))
}

// ExceededBytes returns the error for something past a limit that is a size.
func ExceededBytes(what string, most int64) error {
	return Exceeded(what, most/MiB, "MiB")
}

// TooDeep returns the error for nesting past Depth.
func TooDeep() error {
	return Exceeded("nesting is", Depth, "levels")
}

// TooManyDocuments returns the error for a file past Documents.
func TooManyDocuments() error {
	return Exceeded("the file is", Documents, "documents")
}
