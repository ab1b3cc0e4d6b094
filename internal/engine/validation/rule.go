package validation

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// rule is a check that the API server makes in Go code on one of its own types.
type rule func(c cursor)

// cursor is a value that a rule checks, and its path. A placeholder has no fields and no items.
type cursor struct {
	*node.Node
	v *walker
	// at is the path from the walker's current value.
	at change.Path
}

func (v *walker) apply(rules []rule, value *node.Node) {
	for _, each := range rules {
		each(cursor{Node: value, v: v})
	}
}

func (c cursor) field(names ...string) cursor {
	for _, name := range names {
		c.Node, c.at = c.Get(name), c.at.Field(name)
	}
	return c
}

// items returns the items of the lists under the given names.
func (c cursor) items(lists ...string) []cursor {
	var items []cursor
	for _, name := range lists {
		for i, item := range c.Get(name).Elements() {
			items = append(items, cursor{Node: item, v: c.v, at: c.at.Field(name).Item(change.NameOrIndex(item, i))})
		}
	}
	return items
}

func (c cursor) path() change.Path { return slices.Concat(c.v.path(), c.at) }

func (c cursor) show() string { return change.Show(c.v.object, c.path(), c.Node) }

func (c cursor) fail(hint, message string, args ...any) {
	c.v.faults = append(c.v.faults, Fault{Path: c.path(), Line: c.Line(), Message: fmt.Sprintf(message, args...), Hint: hint, Kind: message})
}

// text returns a string, and false for any other value, a placeholder or ciphertext.
func text(value *node.Node) (string, bool) {
	return value.Value(), value.Is(node.String) && !value.IsUnresolved()
}

// isSet reports whether a value is present, known and not empty.
func isSet(value *node.Node) bool {
	return !value.Absent() && !value.IsUnresolved() && (!value.Is(node.String) || value.Text != "") && (!value.Is(node.List) || len(value.Items) > 0)
}

// isUnset is not the opposite of isSet: a placeholder is neither.
func isUnset(value *node.Node) bool { return !isSet(value) && !value.IsUnresolved() }

// is reports whether a field is known to have one of the values; "" stands for its absence.
func (c cursor) is(name string, values ...string) bool {
	return !c.Get(name).IsUnresolved() && slices.Contains(values, c.Get(name).Value())
}

func when(name string, values []string, rules ...rule) rule {
	return func(c cursor) {
		if c.is(name, values...) {
			for _, each := range rules {
				each(c)
			}
		}
	}
}

// inside applies a rule to the map under a name.
func inside(name string, inner rule) rule {
	return func(c cursor) {
		if c.Get(name).Is(node.Map) {
			inner(c.field(name))
		}
	}
}

func required(names ...string) rule {
	return func(c cursor) {
		for _, name := range names {
			if isUnset(c.Get(name)) {
				c.fail("", "the required field %q is missing", name)
			}
		}
	}
}

func forbidden(why string, names ...string) rule {
	return func(c cursor) {
		for _, name := range names {
			if isSet(c.Get(name)) {
				c.field(name).fail("remove it with null", "%s may not be set %s", name, why)
			}
		}
	}
}

func atMostOne(names ...string) rule {
	return func(c cursor) {
		var set []string
		for _, name := range names {
			if isSet(c.Get(name)) {
				set = append(set, name)
			}
		}
		if len(set) > 1 {
			c.fail("remove all but one with null", "%s exclude each other", strings.Join(set, " and "))
		}
	}
}

func anyOf(names ...string) rule {
	return func(c cursor) {
		if !slices.ContainsFunc(names, func(name string) bool { return !isUnset(c.Get(name)) }) {
			c.fail("", "one of %s is required", strings.Join(names, ", "))
		}
	}
}

func exactlyOne(names ...string) rule {
	return func(c cursor) {
		atMostOne(names...)(c)
		anyOf(names...)(c)
	}
}

func oneOf(name string, values ...string) rule {
	return func(c cursor) {
		if isSet(c.Get(name)) && !c.is(name, values...) {
			c.field(name).fail("it must be one of: "+diag.Join(values), "%s is not allowed here", c.field(name).show())
		}
	}
}

func numberOf(value *node.Node) (float64, bool) {
	number, err := strconv.ParseFloat(value.Value(), 64)
	return number, err == nil && value.Is(node.Number)
}

// between checks the range of each named number that is present.
func between(least, most float64, names ...string) rule {
	return func(c cursor) {
		for _, name := range names {
			if number, given := numberOf(c.Get(name)); given && (number < least || number > most) {
				c.field(name).fail(fmt.Sprintf("it must be from %.0f to %.0f", least, most), "%s is out of range", c.field(name).show())
			}
		}
	}
}

// ordered checks that one number is not above another.
func ordered(low, high string) rule {
	return func(c cursor) {
		lower, hasLower := numberOf(c.Get(low))
		if higher, hasHigher := numberOf(c.Get(high)); hasLower && hasHigher && lower > higher {
			c.fail("", "%s %s is above %s %s", low, c.Get(low), high, c.Get(high))
		}
	}
}

// positive checks each named quantity that is present.
func positive(names ...string) rule {
	return func(c cursor) {
		for _, name := range names {
			if quantity, known := Quantity(c.Get(name)); known && quantity.Sign() <= 0 {
				c.field(name).fail("", "%s must be above 0", c.field(name).show())
			}
		}
	}
}

// format returns what is wrong with a string, as apimachinery's validation functions do.
type format func(string) []string

func (f format) check(c cursor, value *node.Node, what string) {
	if written, known := text(value); known && written != "" {
		if faults := f(written); len(faults) > 0 {
			c.fail(withoutExamples(faults[0]), "%s is not a valid %s", change.Show(c.v.object, c.path(), value), what)
		}
	}
}

// withoutExamples drops the regular expression that apimachinery ends its advice with.
func withoutExamples(advice string) string {
	advice, _, _ = strings.Cut(advice, " (e.g. ")
	advice, _, _ = strings.Cut(advice, " (regex used")
	return advice
}

// formatted checks each named string that is present.
func formatted(f format, names ...string) rule {
	return func(c cursor) {
		for _, name := range names {
			if c.Get(name) != nil {
				f.check(c.field(name), c.Get(name), name)
			}
		}
	}
}

// keysFormatted checks the keys of the named maps.
func keysFormatted(f format, names ...string) rule {
	return func(c cursor) {
		for _, name := range names {
			for _, entry := range c.Get(name).Entries() {
				if faults := f(entry.Name); len(faults) > 0 && !entry.Key.IsPlaceholder() {
					c.field(name, entry.Name).fail(withoutExamples(faults[0]), "%q is not a valid key", entry.Name)
				}
			}
		}
	}
}

func labels(name string) rule {
	keys := keysFormatted(validation.IsQualifiedName, name)
	return func(c cursor) {
		keys(c)
		for _, label := range c.Get(name).Entries() {
			format(validation.IsValidLabelValue).check(c.field(name, label.Name), label.Value, "label value")
		}
	}
}

// itemsFormatted checks the strings of the named list.
func itemsFormatted(f format, list, what string) rule {
	return func(c cursor) {
		for _, item := range c.items(list) {
			f.check(item, item.Node, what)
		}
	}
}

// distinct checks that a field is unique among the items of one or more lists.
func distinct(key, what string, lists ...string) rule {
	return func(c cursor) {
		seen := map[string]bool{}
		for _, list := range lists {
			for _, item := range c.Get(list).Elements() {
				name, known := text(item.Get(key))
				if known && name != "" && seen[name] {
					c.field(list).fail("to change an item, name it by the keys of its list; to swap it, delete the old one", "two %s have the %s %q", what, key, name)
				}
				seen[name] = true
			}
		}
	}
}

// distinctPortNames shows both ports by their number, which is the field that patches merge them by.
func distinctPortNames(number string) rule {
	describe := func(port *node.Node) string {
		return strings.TrimSuffix(number+" "+port.Get(number).Value()+"/"+port.Get("protocol").Value(), "/")
	}
	return func(c cursor) {
		first := map[string]*node.Node{}
		for _, port := range c.Get("ports").Elements() {
			switch name, known := text(port.Get("name")); {
			case !known || name == "":
			case first[name] == nil:
				first[name] = port
			default:
				c.field("ports").fail("ports merge by "+number+" and protocol; to change those, remove the old port with $patch: delete",
					"two ports have the name %q: %s and %s", name, describe(first[name]), describe(port))
			}
		}
	}
}
