package migrate

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// assignment is one of Helm's --set, --set-string and --set-file.
type assignment struct {
	name string
	into func(values map[string]any) error
}

var unescapedComma = regexp.MustCompile(`\\?,`)

// assignments returns parameters and fileParameters in the order in which Helm applies them.
func (c argoChart) assignments(ctx context.Context) []assignment {
	var typed, texts []assignment
	for _, parameter := range c.settings.Get("parameters").Elements() {
		name, value := parameter.Get("name").Value(), c.expand(textOf(parameter.Get("value")))
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") { // that is a list
			value = unescapedComma.ReplaceAllString(value, `\,`)
		}
		if parameter.Get("forceString").IsTrue() {
			texts = append(texts, assignment{name, func(values map[string]any) error { return strvals.ParseIntoString(name+"="+value, values) }})
		} else {
			typed = append(typed, assignment{name, func(values map[string]any) error { return strvals.ParseInto(name+"="+value, values) }})
		}
	}
	for _, parameter := range c.settings.Get("fileParameters").Elements() {
		name := parameter.Get("name").Value()
		read := func([]rune) (any, error) {
			path, err := c.resolve(ctx, parameter.Get("path").Value())
			if err != nil {
				return nil, err
			}
			file, err := tree.Local(path).Read(limit.NewUsage())
			return file.Data, err
		}
		c.remarks = append(c.remarks, fmt.Sprintf("the value %s is a copy of %s, and does not follow that file", name, parameter.Get("path").Value()))
		texts = append(texts, assignment{name, func(values map[string]any) error { return strvals.ParseIntoFile(name+"=file", values, read) }})
	}
	return append(typed, texts...)
}

// withParameters merges the parameters into the values. One that sets an item of a list needs the whole list, which
// may come from a file.
func (c argoChart) withParameters(ctx context.Context, values, fromFiles *node.Node) (*node.Node, error) {
	all, assigned := map[string]any{}, map[string]any{}
	text, _ := mergeValues(cmp.Or(fromFiles, node.NewMap()), values).MarshalJSON() // every node has a JSON form
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	if err := decoder.Decode(&all); err != nil {
		return nil, errValues
	}
	for _, each := range c.assignments(ctx) {
		if cmp.Or(each.into(all), each.into(assigned)) != nil { // Helm's error may quote the value
			return nil, fmt.Errorf("the parameter %s cannot be set: check its name, and its value or file", each.name)
		}
	}
	text, err := json.Marshal(pick(all, assigned))
	if err != nil {
		return nil, err
	}
	parsed, err := node.ParseJSON(string(text), "parameters", limit.NewUsage())
	if err != nil {
		return nil, err
	}
	return mergeValues(values, parsed[0].Root.Normalized(false)), nil
}

// pick returns the values at the keys that another map has.
func pick(values, keys map[string]any) map[string]any {
	picked := map[string]any{}
	for key, below := range keys {
		picked[key] = values[key]
		inner, isMap := values[key].(map[string]any)
		if innerKeys, hasKeys := below.(map[string]any); isMap && hasKeys {
			picked[key] = pick(inner, innerKeys)
		}
	}
	return picked
}

// withoutExponents quotes each number of a parameter that the chart has printed as 1e+07. Helm reads a number of
// --set as an integer, but one among the values as a float. It fails if the chart can print only an integer.
func (c argoChart) withoutExponents(values *node.Node, trial *render.Result) (*node.Node, error) {
	texts := textsOf(trial)
	printed := strings.Join(slices.Concat(texts.public, texts.secret), "\n") + trial.Diagnostics.Text()
	for _, parameter := range c.settings.Get("parameters").Elements() {
		text := textOf(parameter.Get("value"))
		number, err := strconv.ParseInt(text, 10, 64)
		asFloat := fmt.Sprint(float64(number))
		if err == nil && strings.Contains(printed, "%!d(float64="+asFloat+")") {
			return nil, diag.Errorf(c.object.Start, "the chart prints the parameter %s with %%d, which takes no number from a PatchSet's values", parameter.Get("name").Value()).
				WithHint("change the chart to use int, or remove the parameter and set the field with a patch")
		}
		if err != nil || asFloat == text || !strings.Contains(printed, asFloat) && !strings.Contains(printed, base64.StdEncoding.EncodeToString([]byte(asFloat))) {
			continue
		}
		values = values.Rewrite(func(scalar *node.Node, _ bool) *node.Node {
			if scalar.IsInteger() && scalar.Value() == text {
				return node.NewString(text)
			}
			return scalar
		})
	}
	return values, nil
}
