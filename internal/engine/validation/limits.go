package validation

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// brokenLimit says how a value breaks the limits of its schema, or returns "".
func brokenLimit(value *node.Node, t *schema.Type) string {
	if t.Limits == nil {
		return ""
	}
	if broken := brokenBound(value, t.Limits); broken != "" {
		return broken
	}
	if chooses(value, t.Limits, t) == no {
		return "does not fit the schema's choice" + describeChoice(t.Limits)
	}
	return ""
}

func brokenBound(value *node.Node, limits *schema.Limits) string {
	switch value.Kind {
	case node.Number:
		return brokenNumber(value, limits.Keywords)
	case node.List:
		return brokenSize(len(value.Items), limits.Keywords, "Items", "item")
	case node.Map:
		return brokenSize(len(value.Fields), limits.Keywords, "Properties", "key")
	case node.String:
		if pattern := limits.Pattern(); pattern != nil && !pattern.MatchString(value.Text) {
			return "does not match the pattern " + pattern.String()
		}
		return brokenSize(utf8.RuneCountInString(value.Text), limits.Keywords, "Length", "character")
	default:
		return ""
	}
}

func numberOf(value *node.Node) (float64, bool) {
	number, err := strconv.ParseFloat(value.Value(), 64)
	return number, err == nil && value.Is(node.Number)
}

func brokenNumber(value, keywords *node.Node) string {
	number, _ := numberOf(value)
	if least, given := numberOf(keywords.Get("minimum")); given && (number < least || number == least && keywords.Get("exclusiveMinimum").IsTrue()) {
		return "is too small: the minimum is " + keywords.Get("minimum").Value()
	}
	if most, given := numberOf(keywords.Get("maximum")); given && (number > most || number == most && keywords.Get("exclusiveMaximum").IsTrue()) {
		return "is too large: the maximum is " + keywords.Get("maximum").Value()
	}
	if factor, _ := numberOf(keywords.Get("multipleOf")); keywords.Get("multipleOf").IsInteger() && factor > 0 && math.Mod(number, factor) != 0 {
		return "is not a multiple of " + keywords.Get("multipleOf").Value()
	}
	return ""
}

func brokenSize(size int, keywords *node.Node, suffix, unit string) string {
	if least, given := numberOf(keywords.Get("min" + suffix)); given && float64(size) < least {
		return "must have at least " + diag.Count(int(least), unit)
	}
	if most, given := numberOf(keywords.Get("max" + suffix)); given && float64(size) > most {
		return "may have at most " + diag.Count(int(most), unit)
	}
	return ""
}

// verdict is whether a value fits. It is open where a placeholder or a format decides.
type verdict int

const (
	no verdict = iota
	perhaps
	yes
)

// chooses applies oneOf, anyOf and not. The value's own type has the defaults that they see.
func chooses(value *node.Node, limits *schema.Limits, own *schema.Type) verdict {
	result := yes
	if limits.Not != nil {
		result = yes - fits(value, limits.Not, own)
	}
	if counts := tally(value, limits.AnyOf, own); len(limits.AnyOf) > 0 && counts[yes] == 0 {
		result = min(result, verdict(min(1, counts[perhaps])))
	}
	switch counts := tally(value, limits.OneOf, own); {
	case len(limits.OneOf) == 0:
	case counts[yes] > 1 || counts[no] == len(limits.OneOf):
		return no
	case counts[perhaps] > 0:
		return min(result, perhaps)
	}
	return result
}

func tally(value *node.Node, alternatives []*schema.Type, own *schema.Type) (counts [yes + 1]int) {
	for _, alternative := range alternatives {
		counts[fits(value, alternative, own)]++
	}
	return counts
}

// fits tests a value against an alternative, which unlike a type may leave fields undeclared. Only a
// CRD's are followed into further choices: those of an OpenAPI file may refer to themselves.
func fits(value *node.Node, t, own *schema.Type) verdict {
	switch {
	case value.IsUnresolved() || t.Limits != nil && t.Limits.MayRecur:
		return perhaps
	case !t.Allows(value) || !inEnum(value, t) || t.Limits != nil && brokenBound(value, t.Limits) != "":
		return no
	}
	result := fitsInside(value, t, own)
	if t.Limits != nil {
		result = min(result, chooses(value, t.Limits, own))
	}
	if t.Format != "" {
		return min(result, perhaps)
	}
	return result
}

func fitsInside(value *node.Node, t, own *schema.Type) verdict {
	result := yes
	field := func(name string) *node.Node {
		if given := value.Get(name); !given.Absent() || own.Field(name) == nil {
			return given
		}
		return own.Field(name).Default
	}
	if value.Is(node.Map) && slices.ContainsFunc(t.Required, func(name string) bool { return field(name).Absent() }) {
		return no
	}
	for name, inner := range t.Fields {
		if given := field(name); !given.Absent() {
			result = min(result, fits(given, inner, own.Field(name)))
		}
	}
	for _, item := range value.Items {
		if t.Items != nil {
			result = min(result, fits(item, t.Items, own.Item()))
		}
	}
	return result
}

// describeChoice names the usual kind of choice: between fields.
func describeChoice(limits *schema.Limits) string {
	words, alternatives := ": exactly one of ", limits.OneOf
	if len(alternatives) == 0 {
		words, alternatives = ": at least one of ", limits.AnyOf
	}
	var names []string
	for _, alternative := range alternatives {
		if len(alternative.Required) > 0 {
			names = append(names, strings.Join(alternative.Required, " with "))
		}
	}
	if len(names) == 0 || len(names) < len(alternatives) {
		return " (oneOf, anyOf or not)"
	}
	return words + diag.Join(names)
}
