package validation

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// rule is something that the API server asks of a struct, and that no schema says.
type rule func(s subject)

// subject is the struct that a rule looks at. Its methods find nothing in a placeholder.
type subject struct {
	*node.Node
	v *validator
	// at leads here from the value that the validator is at.
	at change.Path
}

func (v *validator) apply(rules []rule, value *node.Node) {
	for _, each := range rules {
		each(subject{Node: value, v: v})
	}
}

func (s subject) field(names ...string) subject {
	for _, name := range names {
		s.Node, s.at = s.Get(name), s.at.Field(name)
	}
	return s
}

// items returns the items of the lists under the given names.
func (s subject) items(lists ...string) []subject {
	var items []subject
	for _, name := range lists {
		for i, item := range s.Get(name).Elements() {
			items = append(items, subject{Node: item, v: s.v, at: s.at.Field(name).Item(change.NameOrIndex(item, i))})
		}
	}
	return items
}

func (s subject) path() change.Path { return slices.Concat(s.v.path(), s.at) }

func (s subject) show() string { return change.Show(s.v.object, s.path(), s.Node) }

func (s subject) fail(hint, format string, args ...any) {
	s.v.faults = append(s.v.faults, Fault{Path: s.path(), Line: s.Line(), Message: fmt.Sprintf(format, args...), Hint: hint, Kind: format})
}

// text returns a string that is there, and is known.
func text(value *node.Node) (string, bool) {
	return value.Value(), value.Is(node.String) && !value.IsUnresolved()
}

// isSet reports whether a value is surely more than Go's zero value.
func isSet(value *node.Node) bool {
	return !value.Absent() && !value.IsUnresolved() && (!value.Is(node.String) || value.Text != "") && (!value.Is(node.List) || len(value.Items) > 0)
}

// isUnset is not the opposite of isSet: a placeholder is neither.
func isUnset(value *node.Node) bool { return !isSet(value) && !value.IsUnresolved() }

// is reports whether a field is surely one of the values; "" stands for its absence.
func (s subject) is(name string, values ...string) bool {
	return !s.Get(name).IsUnresolved() && slices.Contains(values, s.Get(name).Value())
}

func when(name string, values []string, rules ...rule) rule {
	return func(s subject) {
		if s.is(name, values...) {
			for _, each := range rules {
				each(s)
			}
		}
	}
}

// inside applies a rule to the map under a name.
func inside(name string, inner rule) rule {
	return func(s subject) {
		if s.Get(name).Is(node.Map) {
			inner(s.field(name))
		}
	}
}

func required(names ...string) rule {
	return func(s subject) {
		for _, name := range names {
			if isUnset(s.Get(name)) {
				s.fail("", "the required field %q is missing", name)
			}
		}
	}
}

func forbidden(why string, names ...string) rule {
	return func(s subject) {
		for _, name := range names {
			if isSet(s.Get(name)) {
				s.field(name).fail("remove it with null", "%s may not be set %s", name, why)
			}
		}
	}
}

func atMostOne(names ...string) rule {
	return func(s subject) {
		var set []string
		for _, name := range names {
			if isSet(s.Get(name)) {
				set = append(set, name)
			}
		}
		if len(set) > 1 {
			s.fail("remove all but one with null", "%s exclude each other", strings.Join(set, " and "))
		}
	}
}

func exactlyOne(names ...string) rule {
	noMore := atMostOne(names...)
	return func(s subject) {
		if noMore(s); !slices.ContainsFunc(names, func(name string) bool { return !isUnset(s.Get(name)) }) {
			s.fail("", "one of %s is required", strings.Join(names, ", "))
		}
	}
}

func oneOf(name string, values ...string) rule {
	return func(s subject) {
		if isSet(s.Get(name)) && !s.is(name, values...) {
			s.field(name).fail("it must be one of: "+diag.Join(values), "%s is not allowed here", s.field(name).show())
		}
	}
}

// between holds for the numbers that are given.
func between(least, most float64, names ...string) rule {
	return func(s subject) {
		for _, name := range names {
			if number, given := numberOf(s.Get(name)); given && (number < least || number > most) {
				s.field(name).fail(fmt.Sprintf("it must be from %.0f to %.0f", least, most), "%s is out of range", s.field(name).show())
			}
		}
	}
}

// form is one of apimachinery's tests for a name.
type form func(string) []string

func (f form) check(s subject, value *node.Node, what string) {
	if spelled, known := text(value); known && spelled != "" {
		if faults := f(spelled); len(faults) > 0 {
			s.fail(withoutExamples(faults[0]), "%s is not a valid %s", change.Show(s.v.object, s.path(), value), what)
		}
	}
}

// withoutExamples drops the regular expression that apimachinery ends its advice with.
func withoutExamples(advice string) string {
	advice, _, _ = strings.Cut(advice, " (e.g. ")
	advice, _, _ = strings.Cut(advice, " (regex used")
	return advice
}

// spelled holds for the strings that are given.
func spelled(f form, names ...string) rule {
	return func(s subject) {
		for _, name := range names {
			if s.Get(name) != nil {
				f.check(s.field(name), s.Get(name), name)
			}
		}
	}
}

// keysSpelled holds for the keys of the maps under the names.
func keysSpelled(f form, names ...string) rule {
	return func(s subject) {
		for _, name := range names {
			for _, entry := range s.Get(name).Entries() {
				if faults := f(entry.Name); len(faults) > 0 && !entry.Key.IsPlaceholder() {
					s.field(name, entry.Name).fail(withoutExamples(faults[0]), "%q is not a valid key", entry.Name)
				}
			}
		}
	}
}

func labels(name string) rule {
	keys := keysSpelled(validation.IsQualifiedName, name)
	return func(s subject) {
		keys(s)
		for _, label := range s.Get(name).Entries() {
			form(validation.IsValidLabelValue).check(s.field(name, label.Name), label.Value, "label value")
		}
	}
}

// distinct holds for a field of the items of one or more lists together.
func distinct(key, what string, lists ...string) rule {
	return func(s subject) {
		seen := map[string]bool{}
		for _, list := range lists {
			for _, item := range s.Get(list).Elements() {
				name, known := text(item.Get(key))
				if known && name != "" && seen[name] {
					s.field(list).fail("to change an item, name it by the keys of its list; to swap it, delete the old one", "two %s have the %s %q", what, key, name)
				}
				seen[name] = true
			}
		}
	}
}
