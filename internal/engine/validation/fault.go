package validation

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// Fault is something wrong with an object.
type Fault struct {
	Path change.Path
	// Line is where the offending key or value was read, in whichever file that was.
	Line          int
	Message, Hint string
	// Kind groups faults that differ only in the values that they show.
	Kind string
	// Unknown is true if the fault is the key itself.
	Unknown bool
	// Unsure is true if something outside the input may make the object right. Such a fault is only a note.
	Unsure bool
}

// Diagnostic returns the fault as a message about an object.
func (f Fault) Diagnostic(severity diag.Severity, object string, at diag.Position) diag.Diagnostic {
	if f.Unsure {
		severity = diag.Note
	}
	return diag.Diagnostic{Severity: severity, Position: at, Object: object, Field: f.Path.String(), Message: f.Message, Hint: f.Hint, Kind: f.Kind}
}

// Added returns the faults that are not among the earlier ones. A fault is still the same when its
// list item moves or is renamed.
func Added(earlier, faults []Fault) []Fault {
	exact := func(f Fault) string { return f.Path.String() + "\n" + f.Message }
	moved := func(f Fault) string { return f.Path.Shape().String() + "\n" + f.Message }
	for _, identity := range []func(Fault) string{exact, moved} {
		earlier, faults = without(earlier, faults, identity), without(faults, earlier, identity)
	}
	return faults
}

// without subtracts others from faults, as multisets.
func without(faults, others []Fault, identity func(Fault) string) []Fault {
	counts := map[string]int{}
	for _, other := range others {
		counts[identity(other)]++
	}
	return slices.DeleteFunc(slices.Clone(faults), func(f Fault) bool {
		counts[identity(f)]--
		return counts[identity(f)] >= 0
	})
}
