package crd_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/crd"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

const kilnSchema = `
type: object
required: [door]
x-kubernetes-validations:
- rule: "!has(self.door) || !has(self.door.max__dash__heat) || self.door.max__dash__heat > self.limits.heat"
- rule: "has(self.shelves) && self.shelves.all(s, has(s.pot) && s.pot.size < 5)"
  fieldPath: .title
properties:
  title: {type: string, maxLength: 3}
  limits:
    type: object
    default: {}
    properties: {heat: {type: integer, default: 7}, hours: {type: integer, default: 2, x-kubernetes-validations: [{rule: self > 2}]}}
  door:
    type: object
    oneOf: [{required: [latch]}, {required: [bolt]}]
    allOf: [{x-kubernetes-validations: [{rule: "has(self.hinge)"}]}]
    properties: {latch: {type: boolean}, bolt: {type: boolean}, hinge: {type: string}, max-heat: {type: integer}}
  shelves:
    type: array
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [level]
    items:
      type: object
      properties:
        level: {type: integer, default: 1}
        pot: {type: object, properties: {size: {type: integer}, tint: {type: string, enum: [red]}}}
  notes:
    type: object
    additionalProperties: {type: object, properties: {a: {type: string}, b: {type: string}}, x-kubernetes-validations: [{rule: has(self.a)}]}
`

const kiln = `
title: large
limits: {heat: 1, hours: 3}
door: {latch: true, bolt: true, hinge: left, max-heat: 5, knob: 1}
shelves: [{level: 1, pot: {size: 9, tint: blue}}, {level: 2, pot: {size: 1}}]
notes: {one: {a: x, b: 1}, two: {b: z}}
`

func parse(t *testing.T, text string) *node.Node {
	asJSON, err := yaml.YAMLToJSON([]byte(text))
	require.NoError(t, err)
	parsed, err := node.ParseJSON(string(asJSON), "", limit.NewUsage())
	require.NoError(t, err)
	return parsed[0].Root
}

// thinned removes fields at random.
func thinned(random *rand.Rand, value *node.Node) *node.Node {
	for _, field := range value.Fields {
		if random.IntN(3) == 0 {
			value = value.With(field.Name, nil)
		} else {
			value = value.With(field.Name, thinned(random, field.Value))
		}
	}
	if !value.Is(node.List) {
		return value
	}
	var items []*node.Node
	for _, item := range value.Items {
		items = append(items, thinned(random, item))
	}
	return node.NewList(items...)
}

func verdict(t *testing.T, schema *crd.Schema, object *node.Node) []string {
	errs := schema.Validate(t.Context(), object)
	messages := slices.Concat(errs.Unknown, errs.Unchecked)
	for _, err := range slices.Concat(errs.Schema, errs.Embedded, errs.Rules) {
		messages = append(messages, err.Error())
	}
	return messages
}

func TestAReducedSchemaGivesTheSameErrors(t *testing.T) {
	source, whole := parse(t, kilnSchema), parse(t, kiln)
	full, err := crd.Compile(source, false)
	require.NoError(t, err)
	random, seen := rand.New(rand.NewPCG(4, 1)), map[string]bool{}
	for range 150 {
		object := thinned(random, whole)
		reduced, err := crd.Compile(crd.Reduce(source, []*node.Node{object}), false)
		require.NoError(t, err)
		want := verdict(t, full, object)
		require.ElementsMatch(t, want, verdict(t, reduced, object), object.String())
		for _, message := range want {
			seen[message] = true
		}
	}
	assert.Greater(t, len(seen), 12, "too few errors for this to show anything")
}
