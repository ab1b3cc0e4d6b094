package namespace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Reason is why something still names the old namespace.
type Reason uint8

// The reasons.
const (
	// Mention is a field, flag or variable that namespace.mentions says to leave.
	Mention Reason = iota
	// InText is a mention in a query or a configuration file, which is never rewritten.
	InText
	// Unknown is a reference to an object that is not in the input.
	Unknown
	// ShortHost is SERVICE.FROM, which may be a host name or anything else.
	ShortHost
)

// Leftover is a place that still names the old namespace.
type Leftover struct {
	Reason Reason
	Object *manifest.Object
	Path   change.Path
	// kind is the kind of the object that an Unknown reference names.
	kind string
}

// leave records a leftover, once for each string and reason.
func (e *editing) leave(text workload.Text, reason Reason, kind string) {
	isSame := func(other Leftover) bool { return other.Reason == reason && slices.Equal(other.Path, text.Path) }
	if recent := e.Leftovers[max(0, len(e.Leftovers)-int(ShortHost)):]; !slices.ContainsFunc(recent, isSame) {
		e.Leftovers = append(e.Leftovers, Leftover{Reason: reason, Object: e.object, Path: text.Path, kind: kind})
	}
}

// Report returns one warning with every mention and text that is left, and a note for each other place.
func (m *Move) Report(leftovers []Leftover) diag.List {
	var problems diag.List
	var places []string
	for _, left := range leftovers {
		note := diag.Notef(m.At, "this names a %s in %s that is not in the input, and so does not follow", left.kind, m.From).
			WithHint("if that moves too, change this with a patch")
		switch {
		case left.Reason == Unknown:
		case m.Mentions == v1alpha1.PolicyIgnore:
			continue
		case left.Reason == ShortHost:
			note = diag.Notef(m.At, "this may name a Service that moves as SERVICE.%s, which does not follow", m.From).
				WithHint("change it with a patch; with a scheme, a port or .svc, a host name follows by itself")
		case left.Reason == InText:
			places = append(places, fmt.Sprintf("%s: %s (in text)", left.Object, left.Path))
			continue
		default:
			places = append(places, fmt.Sprintf("%s: %s", left.Object, left.Path))
			continue
		}
		note.Object, note.Field = left.Object.String(), left.Path.String()
		problems = append(problems, note)
	}
	if len(places) == 0 {
		return problems
	}
	hint := "change text with $patch: edit; if the rest is meant, set namespace.mentions: Ignore"
	if slices.ContainsFunc(leftovers, func(left Leftover) bool { return left.Reason == Mention }) {
		hint = "namespace.mentions: Rewrite changes all but text, and Ignore leaves all as it is"
	}
	return append(problems, diag.Warnf(m.At, "the old namespace %s is still named in %s", m.From, diag.Count(len(places), "place")).
		WithHint("%s\n%s", hint, strings.Join(places, "\n")))
}
