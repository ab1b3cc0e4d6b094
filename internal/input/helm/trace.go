package helm

import (
	"bytes"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// trace is what the templates of one render really executed.
type trace struct {
	// template is the one that Helm is rendering, though a helper of it may be running.
	template string
	// usedRandom is true once a random function or the clock was called.
	usedRandom bool
	// lookups has the templates that called lookup.
	lookups sets.Set[string]
	// answers has what APIVersions.Has returned for each API.
	answers map[string]bool
	// releaseReads has the templates that read each field of .Release that needs a Helm release.
	releaseReads map[string]sets.Set[string]
}

func newTrace() *trace {
	return &trace{answers: map[string]bool{}, lookups: sets.New[string](), releaseReads: map[string]sets.Set[string]{"Revision": {}, "IsUpgrade": {}}}
}

const (
	// enterFunc is called at the start of each template.
	enterFunc = "traceEnter"
	literal   = `"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|` + "`[^`]*`"
)

// instrument returns a template that gives the same text, on the same lines, and tells the trace what it
// does. Helm's engine says neither which template it is in, nor which fields are read.
func instrument(name string, text []byte) []byte {
	if bytes.Contains(text, []byte(".Release.Revision")) || bytes.Contains(text, []byte(".Release.IsUpgrade")) {
		text = replaceOperands(text, `\.Release\.(Revision|IsUpgrade)`, `${1}(traceRead "${3}" ${2}.Release.${3})`)
	}
	if bytes.Contains(text, []byte(".APIVersions.Has")) {
		text = replaceOperands(text, `\.APIVersions\.Has`, `${1}(traceAPIs ${2}.APIVersions).Has`)
	}
	if strings.HasPrefix(path.Base(name), "_") {
		return text
	}
	return append([]byte("{{"+enterFunc+" $}}"), text...)
}

// replaceOperands replaces each chain of fields that has an ending, in actions but not in their strings or comments.
// In the replacement, group 1 is the character before the chain, and 2 the chain without its ending.
func replaceOperands(text []byte, ending, replacement string) []byte {
	action := regexp.MustCompile(`(?s)\{\{(?:-\s)?/\*.*?\*/|\{\{(?:` + literal + `|.)*?\}\}`)
	operand := regexp.MustCompile(literal + `|([\s{(|=])((?:\$\w*)?(?:\.\w+)*)` + ending + `\b`)
	return action.ReplaceAllFunc(text, func(action []byte) []byte {
		return operand.ReplaceAllFunc(action, func(found []byte) []byte {
			if groups := operand.FindSubmatchIndex(found); groups[2] >= 0 {
				return operand.Expand(nil, []byte(replacement), found, groups)
			}
			return found
		})
	})
}

// tracedAPIs stands in for .Capabilities.APIVersions.
type tracedAPIs struct {
	trace  *trace
	served common.VersionSet
}

// Has is Helm's, and records the answer.
func (a tracedAPIs) Has(api string) bool {
	answer := a.served.Has(api)
	if !isNotes(a.trace.template) {
		a.trace.answers[api] = answer
	}
	return answer
}

// functions returns those that take the place of Helm's own.
func (t *trace) functions(seed seed) template.FuncMap {
	all := (&deterministicFuncs{trace: t, seed: seed, calls: map[string]int{}}).functions(sprig.TxtFuncMap())
	all[enterFunc] = func(data any) string {
		top, _ := data.(common.Values)
		current, _ := top["Template"].(common.Values)
		if name, known := current["Name"].(string); known {
			t.template = name
		}
		return ""
	}
	all["traceRead"] = func(field string, value any) any {
		t.releaseReads[field].Insert(t.template)
		return value
	}
	all["traceAPIs"] = func(value any) any {
		if served, isHelms := value.(common.VersionSet); isHelms {
			return tracedAPIs{trace: t, served: served}
		}
		return value
	}
	all["lookup"] = func(_, _, _, _ string) map[string]any {
		t.lookups.Insert(t.template)
		return map[string]any{}
	}
	all["keys"], all["values"] = sortedKeys, sortedValues
	return all
}

// sortedKeys is sprig's keys in a fixed order.
func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func sortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range sortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

// fileNames returns how messages call templates, without NOTES.txt.
func (c *Chart) fileNames(templates sets.Set[string]) (names []string) {
	for _, name := range slices.DeleteFunc(sets.List(templates), isNotes) {
		names = append(names, c.nameOf(name))
	}
	return names
}

func (t *trace) notes(in *Chart) (notes diag.List) {
	for _, field := range slices.Sorted(maps.Keys(t.releaseReads)) {
		for _, name := range in.fileNames(t.releaseReads[field]) {
			notes = append(notes, diag.Notef(diag.Position{File: name}, "the template reads .Release.%s, which never changes", field).
				WithHint("without a Helm release, every render is a first install: Revision is 1, and IsUpgrade is false"))
		}
	}
	return notes
}
