package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// judged patches an empty Pot whose CRD has the properties. Without texts to say, the patch must pass.
func judged(properties, fields string, texts ...string) rule {
	r := rule{input: pot(""), files: fixture.Files{"crd.yaml": potCRD(properties)}, spec: "schemas: [{path: crd.yaml}], " + patchSpec(fields), says: texts}
	if len(texts) == 0 {
		r.want = pot(fields)
	}
	return r
}

const bounds = "a: {type: object, properties: {low: {type: integer}, high: {type: integer, default: 10}, name: {type: string}}, " +
	"x-kubernetes-validations: [{rule: '!has(self.low) || self.low <= self.high', message: low must not pass high}]}"

func TestCustomResources(t *testing.T) {
	const (
		door    = "a: {type: object, properties: {b: {type: string}, c: {type: string}}, oneOf: [{required: [b]}, {required: [c]}]}"
		byValue = "a: {type: object, properties: {b: {type: string}}, anyOf: [{properties: {b: {enum: [x]}}}, {properties: {b: {format: ipv4}}}]}"
		shelves = "a: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: " +
			"{type: object, required: [k], properties: {k: {type: string}, m: {type: object, additionalProperties: {type: integer, minimum: 1}}}}}"
	)
	check(t, map[string]rule{
		"a rule sees defaults":             judged(bounds, "a: {low: 11}", "spec.a: low must not pass high"),
		"a placeholder fits a rule":        judged(bounds, "a: {low: '${LOW}'}"),
		"but excuses no other field":       judged(bounds, "a: {low: 11, name: '${NAME}'}", "low must not pass high"),
		"a placeholder fits a whole map":   judged(bounds, "a: '${ALL}'"),
		"and a key":                        judged(bounds, "a: {'${KEY}': 1}"),
		"the nearest name":                 judged(bounds, "a: {hihg: 1}", `spec.a.hihg: unknown field "hihg"`, `did you mean "high"?`),
		"a wrong type":                     judged(bounds, "a: {name: 5}", "this must be a string, but 5 is a number", "put quotes"),
		"a format":                         judged("a: {type: string, format: date-time}", "a: noon", "spec.a: noon must be of type date-time"),
		"the range of int32":               judged("a: {type: integer, format: int32}", "a: 3000000000", "spec.a: 3000000000 must be of type integer with format int32"),
		"a fraction as multipleOf":         judged("a: {type: number, multipleOf: 0.5}", "a: 0.7", "multiple of 0.5"),
		"a choice of fields":               judged(door, "a: {b: x, c: '${C}'}", "exactly one of b, c"),
		"a choice by value":                judged(byValue, "a: {b: z}", "anyOf"),
		"which a placeholder leaves open":  judged(byValue, "a: {b: '${B}'}"),
		"items by key, and keys with dots": judged(shelves, "a: [{k: top, m: {x: 1, x.y: 0}}]", `spec.a[k=top].m["x.y"]: 0 should be greater than or equal to 1`),
		"an embedded resource": judged("a: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}",
			"a: {apiVersion: v1}", "spec.a.kind"),
	})
}

func TestOneFaultGivesOneError(t *testing.T) {
	for _, r := range []rule{
		judged(bounds, "a: {low: one}"), judged(bounds, "a: {low: 1.5}"),
		judged("a: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}", "a: true"),
		judged("a: {type: object, properties: {b: {type: string}, c: {type: string}}, oneOf: [{required: [b]}, {required: [c]}]}", "a: {}"),
	} {
		assert.Len(t, renderWith(t, r.input, r.spec, r.files).Diagnostics, 1, r.spec)
	}
}

func TestFaultsOfUpstream(t *testing.T) {
	r := judged(bounds+", b: {type: string, enum: [x]}", "a: {low: 11}", "low must not pass high")
	r.input = pot("b: z")
	const door = "a: {type: object, properties: {b: {}, c: {}, d: {}}, oneOf: [{required: [b]}, {required: [c]}]}"
	beside := judged(door, "a: {d: 1}")
	beside.input, beside.want = pot("a: {b: 1, c: 1}"), pot("a: {b: 1, c: 1, d: 1}")
	check(t, map[string]rule{"the server would stop at the enum": r, "a patch beside it is not blamed": beside})
}

func TestFaultyCRDs(t *testing.T) {
	passes := func(r rule, fields string) rule {
		r.want = pot(fields)
		return r
	}
	const badRule, badPattern = "a: {type: integer, maximum: 5, x-kubernetes-validations: [{rule: 'self.b('}]}", "a: {type: string, pattern: '(?!x)'}"
	const schema = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/a"
	changing := func(operation string, texts ...string) rule {
		return rule{input: potCRD("a: {type: integer}"), spec: `patches: [{target: {kind: CustomResourceDefinition}, patch: "[` + operation + `]"}]`, says: texts}
	}
	labelled := strings.Replace(potCRD(badRule), "metadata: {", "metadata: {labels: {a: b}, ", 1)
	check(t, map[string]rule{
		"a rule that does not compile":    passes(judged(badRule, "a: 1", "note:", "does not compile, at spec.a"), "a: 1"),
		"the rest is still checked":       judged(badRule, "a: 6", "less than or equal to 5"),
		"a pattern that does not compile": passes(judged(badPattern, "a: x", "note:", "(?!x)"), "a: x"),
		"a schema that cannot be loaded":  judged("a: {type: integer, patternProperties: {b: {}}}", "a: x", "must be an integer", "note:", "patternProperties"),
		"a label on such a CRD": {
			input: potCRD(badRule), spec: "patches: [{target: {kind: CustomResourceDefinition}, patch: 'metadata: {labels: {a: b}}'}]", want: labelled,
		},
		"a patch breaks a rule":    changing("{op: add, path: "+schema+"/x-kubernetes-validations, value: [{rule: self.b}]}", "x-kubernetes-validations[rule=self.b].rule", "compilation failed"),
		"a patch breaks a default": changing("{op: add, path: "+schema+"/default, value: x}", "properties.a.default", "integer"),
		"a patch drops a type":     changing("{op: remove, path: "+schema+"/type}", "properties.a.type", "must not be empty"),
	})
}

func TestVersionsThatAreNotServed(t *testing.T) {
	current := potCRD("a: {type: integer}")
	later := strings.Replace(current, "name: v1,", "name: v2,", 1)
	label, labelled := patch("metadata: {labels: {a: b}}"), strings.Replace(pot(""), "kiln", "kiln, labels: {a: b}", 1)
	const schemas = "schemas: [{path: crd.yaml}], "
	check(t, map[string]rule{
		"any change counts":            {input: fixture.Stream(later, pot("")), spec: label, says: says("example.test/v1 is not served", "that it serves: v2")},
		"an untouched object does not": {input: fixture.Stream(later, pot("")), want: fixture.Stream(later, pot(""))},
		"the input's CRD has the say":  {input: fixture.Stream(later, pot("")), files: fixture.Files{"crd.yaml": current}, spec: schemas + label, says: says("not served")},
		"also over schemas that lag":   {input: fixture.Stream(current, pot("")), files: fixture.Files{"crd.yaml": later}, spec: schemas + label, want: fixture.Stream(current, labelled)},
		"a patch may move it to a version that is": {
			input: fixture.Stream(later, pot("")), spec: patch("[{op: replace, path: /apiVersion, value: example.test/v2}]", "options: {allowKindChange: true}"),
			want: fixture.Stream(later, object("example.test/v2", "Pot", "spec: {}")),
		},
	})
}

func TestOpenAPIDocuments(t *testing.T) {
	with := func(fields string, texts ...string) rule {
		r := judged("", fields, texts...)
		r.files["crd.yaml"] = `definitions:
  pot:
    x-kubernetes-group-version-kind: [{group: example.test, version: v1, kind: Pot}]
    properties: {spec: {$ref: '#/definitions/spec'}}
  spec:
    properties: {a: {type: integer, maximum: 5}, inner: {allOf: [{$ref: '#/definitions/spec'}]}, free: {type: object}}
`
		return r
	}
	check(t, map[string]rule{
		"a bound behind a reference": with("a: 6", "less than or equal to 5"),
		"a type that recurs":         with("inner: {inner: {b: 1}}", `unknown field "b"`),
		"an object is open":          with("free: {b: 1}"),
	})
}

func TestTheServersMessagesShowNoSecret(t *testing.T) {
	crd := strings.ReplaceAll(potCRD("a: {type: string, format: uuid}, c: {type: array, x-kubernetes-list-type: set, items: {type: string}}, "+
		`b: {type: string, x-kubernetes-validations: [{rule: 'false', messageExpression: '"bad: " + self'}]}`), "kind: Pot", "kind: Secret")
	spec := "schemas: [{path: crd.yaml}], " + patchSpec("a: hunter2, b: hunter2, c: [hunter2, hunter2]")
	problems := renderWith(t, object("example.test/v1", "Secret", "spec: {}"), spec, fixture.Files{"crd.yaml": crd}).Diagnostics
	assert.GreaterOrEqual(t, len(problems), 2)
	assert.NotContains(t, problems.Text(), "hunter2")
}

func TestAPatchSetIsHeldToItsCRD(t *testing.T) {
	library := fixture.Files{"lib.yaml": fixture.PatchSet("lib", "  {containerPatches: [{name: "+strings.Repeat("a", 254)+", patch: 'tty: true'}]}\n")}
	check(t, map[string]rule{
		"a pattern":           {input: app(""), spec: "interval: -5m", says: says("patchset.yaml:5", "spec.interval", "should match")},
		"whatever is off":     {input: app(""), spec: "validation: Ignore, interval: -5m", says: says("spec.interval")},
		"a library too":       {input: app(""), files: library, spec: "patchesFrom: [{path: lib.yaml}]", says: says("lib.yaml:5", "may not be more than 253")},
		"a path needs a file": {input: app(""), files: fixture.Files{"p.yaml": "tty: true"}, spec: "containerPatches: [{path: p.yaml}]", want: app("tty: true")},
	})
}
