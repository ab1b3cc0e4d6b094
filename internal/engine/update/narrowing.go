package update

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// narrowings compares the keywords of two schemas of one field, but not the schemas inside them.
func narrowings(field string, before, after *node.Node) []Narrowing {
	var found []Narrowing
	for _, name := range after.Get("required").Strings() {
		if !slices.Contains(before.Get("required").Strings(), name) && after.Get("properties", name, "default") == nil {
			found = append(found, Narrowing{Field: childOf(field, name), Message: "is now required"})
		}
	}
	for _, message := range slices.Concat(narrowerType(before, after), narrowerEnum(before, after), narrowerBounds(before, after), newRules(before, after)) {
		found = append(found, Narrowing{Field: strings.TrimSpace(field), Message: message})
	}
	return found
}

func narrowerType(before, after *node.Node) []string {
	const intOrString = "integer or string"
	typeOf := func(schema *node.Node) string {
		if schema.Get("x-kubernetes-int-or-string").IsTrue() {
			return intOrString
		}
		return cmp.Or(schema.Get("type").Value(), "any")
	}
	var messages []string
	switch old, updated := typeOf(before), typeOf(after); {
	case old == updated, updated == "any", old == "integer" && updated == "number":
	case updated == intOrString && (old == "integer" || old == "string"):
	default:
		messages = append(messages, fmt.Sprintf("has the type %s, and had %s", updated, old))
	}
	isOpen := func(schema *node.Node) bool {
		return schema.Get("x-kubernetes-preserve-unknown-fields").IsTrue() || schema.Get("additionalProperties") != nil
	}
	if isOpen(before) && !isOpen(after) && typeOf(after) == "object" {
		messages = append(messages, "no longer keeps unknown fields")
	}
	if before.Get("nullable").IsTrue() && !after.Get("nullable").IsTrue() {
		messages = append(messages, "may no longer be null")
	}
	return messages
}

func narrowerEnum(before, after *node.Node) []string {
	old, updated := before.Get("enum"), after.Get("enum")
	if updated == nil {
		return nil
	}
	if old == nil {
		return []string{"now allows only " + diag.Join(updated.Strings())}
	}
	allowed := updated.Strings()
	if gone := slices.DeleteFunc(old.Strings(), func(value string) bool { return slices.Contains(allowed, value) }); len(gone) > 0 {
		return []string{"no longer allows " + diag.Join(gone)}
	}
	return nil
}

func narrowerBounds(before, after *node.Node) []string {
	var messages []string
	for _, keyword := range []string{"minimum", "minLength", "minItems", "minProperties", "maximum", "maxLength", "maxItems", "maxProperties"} {
		old, oldErr := strconv.ParseFloat(before.Get(keyword).Value(), 64)
		updated, err := strconv.ParseFloat(after.Get(keyword).Value(), 64)
		isLower := strings.HasPrefix(keyword, "min")
		switch {
		case err != nil, isLower && keyword != "minimum" && updated == 0:
		case oldErr != nil:
			messages = append(messages, fmt.Sprintf("now has %s %s", keyword, after.Get(keyword).Value()))
		case isLower && updated > old, !isLower && updated < old:
			messages = append(messages, fmt.Sprintf("has %s %s, and had %s", keyword, after.Get(keyword).Value(), before.Get(keyword).Value()))
		}
	}
	return messages
}

// newRules lists the keywords for which any new value may refuse more.
func newRules(before, after *node.Node) []string {
	const longest = 80
	var messages []string
	for _, keyword := range []string{"pattern", "format", "multipleOf", "exclusiveMinimum", "exclusiveMaximum", "oneOf", "anyOf", "allOf", "not"} {
		value := after.Get(keyword)
		isHarmless := value.Value() == "false" || keyword == "format" && value.Value() == "int64" ||
			keyword == "anyOf" && after.Get("x-kubernetes-int-or-string").IsTrue()
		if value != nil && !isHarmless && !node.Equal(before.Get(keyword), value) {
			messages = append(messages, fmt.Sprintf("now has %s %s", keyword, diag.Shorten(value.String(), longest)))
		}
	}
	if listType := "x-kubernetes-list-type"; after.Get(listType).Value() == "set" && before.Get(listType).Value() != "set" {
		messages = append(messages, "may no longer have duplicates")
	}
	if keys := "x-kubernetes-list-map-keys"; after.Get(keys) != nil && !node.Equal(before.Get(keys), after.Get(keys)) {
		messages = append(messages, "may not have two items with the same "+strings.Join(after.Get(keys).Strings(), " and "))
	}
	known := map[string]bool{}
	for _, rule := range before.Get("x-kubernetes-validations").Elements() {
		known[rule.Get("rule").Value()] = true
	}
	for _, rule := range after.Get("x-kubernetes-validations").Elements() {
		if !known[rule.Get("rule").Value()] {
			messages = append(messages, "has a new rule: "+diag.Shorten(cmp.Or(rule.Get("message").Value(), rule.Get("rule").Value()), longest))
		}
	}
	return messages
}
