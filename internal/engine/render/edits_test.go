package render_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/review/report"
)

func holding(text string) string {
	return object("v1", "ConfigMap", fmt.Sprintf("data: {a: %q}", text))
}

func editing(operation string, settings ...string) string {
	return patch("data: {a: {$patch: edit, "+operation+"}}", settings...)
}

func edits(before, operation, after string) rule {
	return rule{input: holding(before), spec: editing(operation), want: holding(after)}
}

func TestEditsOfText(t *testing.T) {
	fails := func(before, operation string, texts ...string) rule {
		return rule{input: holding(before), spec: editing(operation), says: texts}
	}
	check(t, map[string]rule{
		"every occurrence, in order": edits("a a\nb", "replace: [{old: a, new: $1}, {old: b, new: ''}]", "$1 $1\n"),
		"groups":                     edits("x=1\nz=22\n", `replace: [{old: '(?m)^(\w)=(\d+)$', new: '${2}:${1}', regex: true}]`, "1:x\n22:z\n"),
		"across lines":               edits("a\nb\na\nb\n", `replace: [{old: "a\nb\n", new: c}]`, "cc"),
		"prepend":                    edits("b\n", `prepend: "a\n"`, "a\nb\n"),
		"lines that are there":       edits("a\nb\nc\n", `append: "b\n"`, "a\nb\nc\n").saying("no effect"),
		"part of a line is not":      edits("ab\nc\n", `append: "b\n"`, "ab\nc\nb\n"),
		"nor at the end":             edits("#b\n", `append: "b\n"`, "#b\nb\n"),
		"lines start on their own":   edits("a", `append: "b\n"`, "a\nb\n"),
		"part of a line joins it":    edits("a", `append: " b"`, "a b"),
		"matches on a long line":     edits(strings.Repeat("é", 300)+"a"+strings.Repeat("é", 300)+"aa", "replace: [{old: a, new: b}]", strings.Repeat("é", 300)+"b"+strings.Repeat("é", 300)+"bb"),
		"another separator":          edits("-a  -b\n", "add: [-b, -c], separator: ' '", "-a  -b -c\n"),
		"lines as items":             edits("a\nb\n", `remove: [b], separator: "\n"`, "a\n"),
		"an item of several":         edits("a,", "add: ['a, b', 8080]", "a,b,8080"),
		"spelling stays":             edits("a , b,c ,b", "remove: [b, d]", "a ,c ").saying("note:", "has no d"),
		"nothing is made to remove from": {
			input: app(""), spec: patchApp("tty: true, env: [{name: A, value: {$patch: edit, remove: [a]}}]", "optional: true"), want: app("tty: true"),
		},
		"ifAbsent only creates": {
			input: holding("x"), spec: patch("data: {a: {$patch: edit, add: [z]}, b: {$patch: edit, append: z}}", ifAbsent), want: object("v1", "ConfigMap", "data: {a: x, b: z}"),
		},
		"binary data": {
			input: object("v1", "ConfigMap", "binaryData: {a: YQ==}"), spec: patch("binaryData: {a: {$patch: edit, append: b}}"), want: object("v1", "ConfigMap", "binaryData: {a: YWI=}"),
		},
		"two operations":       fails("a", "append: a, prepend: b", "exactly one"),
		"a mistyped one":       fails("a", "apend: a", `did you mean "append"?`),
		"a comma in new":       fails("a", "replace: [{old: a, new: b,c}]", "put quotes"),
		"a group that is none": fails("a", "replace: [{old: (a), new: '${NAME}', regex: true}]", "no group for ${NAME}"),
		"too much text":        fails(strings.Repeat("a", 100_000), "replace: [{old: a, new: "+strings.Repeat("b", 10_000)+"}]", "128 MiB"),
		"no string":            {input: pot("a: 1"), spec: patchSpec("a: {$patch: edit, append: b}"), says: says("has a number")},
		"ciphertext": {
			input: object("v1", "Secret", "stringData: {a: 'ENC[a]'}\nsops: {}"), spec: patch("stringData: {a: {$patch: edit, append: b}}"), says: says("sops"),
		},
	})
}

func TestEditsOfDocuments(t *testing.T) {
	const wide = "---\n# top\n\nserver:\n    port:   80   # old\n\n    # hosts\n    hosts:\n      - name: a   # first\n        tls: no\n      -\n        name: b\n# end\n"
	keyed := func(items string) string {
		return "merge: {server: {hosts: [{$patch: append, $keys: [name]}, " + items + "]}}"
	}
	changed := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(wide) }
	check(t, map[string]rule{
		"a value":              edits(wide, "merge: {server: {port: 90}}", changed("port:   80   #", "port: 90 #")),
		"a removal":            edits(wide, "merge: {server: {port: null}}", changed("    port:   80   # old\n", "")),
		"new maps":             edits(wide, "merge: {log: {to: {files: [a]}}}", changed("# end", "log:\n    to:\n        files:\n          - a\n# end")),
		"inside items":         edits(wide, keyed("{name: a, tls: yes}, {name: b, x: 1}"), changed("tls: no", "tls: yes", "name: b\n", "name: b\n        x: 1\n")),
		"items":                edits(wide, keyed("{name: b, $patch: delete}, {name: c}"), changed("      -\n        name: b\n", "      - name: c\n")),
		"an item's first":      edits(wide, "merge: [{op: remove, path: /server/hosts/0/name}]", changed("name: a   # first\n        ", "")),
		"line ends":            edits("a: 1\r\nb: 2", "merge: {c: 3}", "a: 1\r\nb: 2\r\nc: 3"),
		"below a block scalar": edits("a:   1\nb: |\n  x", "merge: {c: 3}", "a:   1\nb: |-\n  x\nc: 3"),
		"above a block scalar": edits("a: 1\nb: >\n  x", "merge: {a: 3}", "a: 3\nb: >\n  x"),
		"only comments":        edits("# none yet\n", "merge: {a: 1}", "# none yet\na: 1\n"),
		"an alias stays":       edits("a: &x {b: 1}\nc: *x\nd: 1\n", "merge: {d: 2}", "a: &x {b: 1}\nc: *x\nd: 2\n"),
		"or is expanded":       edits("a: &x\n    b: 1\nc: *x\n", "merge: {a: {b: 2}}", "a:\n    b: 2\nc:\n    b: 1\n"),
		"compact JSON":         edits(`{"b":[1],"a":"\u003c"}`, "merge: {c: {d: ['<', 1.0]}, b: [{$patch: append}, 2]}", `{"b":[1,2],"a":"\u003c","c":{"d":["<",1.0]}}`),
		"JSON with tabs":       edits("{\n\t\"a\": [1, 2],\n\t\"b\": 1\n}\n", "merge: {b: null, c: {d: on}}", "{\n\t\"a\": [1, 2],\n\t\"c\": {\n\t\t\"d\": true\n\t}\n}\n"),
		"ifAbsent":             {input: holding("a: 1\n"), spec: editing("merge: {a: 2, b: 2}", ifAbsent), want: holding("a: 1\nb: 2\n")},
		"list rules":           {input: holding("b: [1]\n"), spec: "listRules: [{path: data.a.b, strategy: append}], " + editing("merge: {b: [2]}"), want: holding("b: [1, 2]\n")},
		"other text":           {input: holding("[a]\nb=1\n"), spec: editing("merge: {b: 2}"), says: says("not one YAML or JSON document", "with replace")},
		"a template of JSON":   {input: holding("{\n  \"a\": \"b\",\n  \"mtu\": __MTU__\n}"), spec: editing("merge: {a: c}"), says: says("line 3", "with replace")},
		"two documents":        {input: holding("a: 1\n---\nb: 1\n"), spec: editing("merge: {b: 2}"), says: says("line 3")},
	})
}

func TestEditsShowNothingOfASecretsText(t *testing.T) {
	secret := object("v1", "Secret", "stringData: {a: \"hunter2: hunter2\\nl: [{hunter2: hunter2}]\\nhunter2: 1\"}")
	for _, operation := range []string{
		"replace: [{old: hunter3, new: a}]", "merge: {l: [a]}", "merge: {hunter: null, huntr2: 1}", "merge: [{op: remove, path: /z}]", "remove: [z]", "append: z",
		"replace: [{old: a, new: $hunter2, regex: true}]",
	} {
		result := renderWith(t, secret, patch("stringData: {a: {$patch: edit, "+operation+"}}"), nil)
		facts := report.New(result.Result, result.Manifests)
		require.NoError(t, facts.AddDiffs(result.Result))
		assert.NotContains(t, toJSON(t, facts), "hunter", operation)
		assert.Contains(t, toJSON(t, facts), "stringData.a", operation)
	}
}

func textOf(t *testing.T, manifests string) string {
	data, _ := fixture.Decoded(t, manifests)[0]["data"].(fields)
	text, _ := data["a"].(string)
	return text
}

func TestAnEditAppliedTwiceEqualsItAppliedOnce(t *testing.T) {
	random, changed := rand.New(rand.NewPCG(14, 1)), 0
	some := func() (text string) {
		for range random.IntN(6) {
			text += []string{"a", "b", "ab", ",", ", ", " ", "\n"}[random.IntN(7)]
		}
		return text
	}
	for i := range 600 {
		operation := fmt.Sprintf("%s: %q", []string{"append", "prepend"}[i%2], some())
		if i%3 > 0 {
			operation = fmt.Sprintf("%s: [%q, %q], separator: %q", []string{"add", "remove"}[i%2], some(), some(), []string{",", ", ", " ", "\n"}[random.IntN(4)])
		}
		before := some() + some()
		once := textOf(t, patched(t, holding(before), "data: {a: {$patch: edit, "+operation+"}}", nil, ""))
		require.Equal(t, once, textOf(t, patched(t, holding(once), "data: {a: {$patch: edit, "+operation+"}}", nil, "")), "%s on %q", operation, before)
		if once != before {
			changed++
		}
	}
	assert.Greater(t, changed, 200)
}

func scalarsIn(pointer string, value *node.Node) (pointers []string) {
	for _, field := range value.Fields {
		pointers = append(pointers, scalarsIn(pointer+"/"+field.Name, field.Value)...)
	}
	for i, item := range value.Items {
		pointers = append(pointers, scalarsIn(fmt.Sprint(pointer, "/", i), item)...)
	}
	if value.IsScalar() {
		return []string{pointer}
	}
	return pointers
}

func TestAnEditOfADocumentChangesOnlyTheFieldThatItNames(t *testing.T) {
	g := newGenerator(15)
	for i := range 300 {
		document := g.deployment()
		document["script"] = "one\n# two\n"
		text := "# top\n" + strings.ReplaceAll(toYAML(t, document), "\nkind:", "\n\n# kind\nkind:")
		if i%2 == 0 {
			indented, err := json.MarshalIndent(document, "", strings.Repeat(" ", 1+i%5))
			require.NoError(t, err)
			text = string(indented)
		}
		parsed, err := node.Parse(toYAML(t, document), diag.Position{}, limit.NewUsage())
		require.NoError(t, err)
		pointers := scalarsIn("/spec", parsed.Root.Get("spec"))
		operations := fmt.Sprintf(`[{"op": "replace", "path": %q, "value": "changed"}]`, pointers[g.IntN(len(pointers))])
		edited := textOf(t, patched(t, holding(text), "data: {a: {$patch: edit, merge: "+operations+"}}", nil, ""))

		var want, got any
		require.NoError(t, yaml.Unmarshal([]byte(patched(t, toYAML(t, document), operations, nil, "")), &want))
		require.NoError(t, yaml.Unmarshal([]byte(edited), &got))
		require.Equal(t, want, got)
		before, after := strings.Split(text, "\n"), strings.Split(edited, "\n")
		require.Len(t, after, len(before), edited)
		for j := range before {
			require.True(t, before[j] == after[j] || strings.Contains(after[j], `"changed"`), "%s\n%s", text, edited)
		}
	}
}

// blockScalar returns a block scalar of any style for a key or a dash in the given column.
func (g generator) blockScalar(column int) string {
	header := []string{"|", ">"}[g.IntN(2)] + []string{"", "2"}[g.IntN(2)] + []string{"", "-", "+"}[g.IntN(3)] + []string{"", " # why"}[g.IntN(2)]
	text := []string{"one", "one\ntwo", "one\n\n  more\n# three", "one: 1\n- two "}[g.IntN(4)]
	indent := "\n" + strings.Repeat(" ", column+2)
	return header + indent + strings.ReplaceAll(text, "\n", indent) + strings.Repeat("\n", 1+g.IntN(3)/2*g.IntN(3))
}

// textWithBlockScalars returns YAML with the keys a, b and c in some order: a scalar, a map and a list.
func (g generator) textWithBlockScalars() string {
	value := func(column int) string {
		if g.IntN(4) == 0 {
			return "plain\n"
		}
		return g.blockScalar(column)
	}
	entries := []string{"a: " + value(0), "b:\n  x: " + value(2) + "  z: " + value(2), "c:\n- " + value(0) + "- k: " + value(2)}
	g.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	text := "# top\n" + strings.Join(entries, []string{"", "# between\n"}[g.IntN(2)])
	if g.IntN(2) == 0 {
		text = strings.TrimRight(text, "\n")
	}
	if g.IntN(8) == 0 {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func TestAMergeEditKeepsEveryValueThatItDoesNotName(t *testing.T) {
	g := newGenerator(16)
	for range 1500 {
		text := g.textWithBlockScalars()
		var want, got fields
		require.NoError(t, yaml.Unmarshal([]byte(text), &want), text)
		var value any = []string{"word", "line\n", "two\nlines", "kept\n\n"}[g.IntN(4)]
		var change fields
		switch key := []string{"a", "new", "x", "z", "inner", "c"}[g.IntN(6)]; key {
		case "c":
			items, _ := want[key].([]any)
			want[key], change = append(items, value), fields{key: []any{fields{"$patch": "append"}, value}}
		case "a", "new":
			change = fields{key: setOrRemove(g, want, key, value)}
		default:
			inner, _ := want["b"].(fields)
			change = fields{"b": fields{key: setOrRemove(g, inner, key, value)}}
		}
		edited := textOf(t, patched(t, holding(text), "data: {a: {$patch: edit, merge: "+toJSON(t, change)+"}}", nil, ""))
		require.NoError(t, yaml.Unmarshal([]byte(edited), &got), edited)
		require.Equal(t, want, got, "%s on %q gives %q", toJSON(t, change), text, edited)
		require.Contains(t, edited, "# top")
	}
}

// setOrRemove changes a key of a map, and returns the value that asks for this in a patch.
func setOrRemove(g generator, in fields, key string, value any) any {
	if in[key] != nil && g.IntN(2) == 0 {
		delete(in, key)
		return nil
	}
	in[key] = value
	return value
}
