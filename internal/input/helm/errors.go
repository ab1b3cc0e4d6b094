package helm

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
)

var (
	templatePosition = regexp.MustCompile(`^(?:\w+ error at \(|template: )?([^\n:]+/templates/[^\n:]+):(\d+)(?::\d+)?\)?:?`)
	yamlPosition     = regexp.MustCompile(`^YAML parse error on ([^\n:]+): (?:error converting YAML to JSON: yaml: )?(?:line (\d+): )?`)
	// quotedInput matches where Helm quotes a whole text or map, unless that is exactly one given value.
	quotedInput = regexp.MustCompile(`((?:cannot parse template|tpl function execution)(?: for)?)(?:( "<the value of [^>]*>")| "(?:\\.|[^"\\])*"?)` +
		`|(invalid map key|type mismatch on [^:]+|unknown anchor).*`)
	// quotedData matches where the errors of Go and Helm show data.
	quotedData = regexp.MustCompile(`"(?:\\.|[^"\\])*"|` + "`[^`]*`" + `|(?s:iterate over .*)`)
	// token is a part of a message that is shown or hidden as a whole.
	token = regexp.MustCompile("<hidden>|<the value of [^>]*>|[^\\s\"'`<>()\\[\\]{}]+")
	word  = regexp.MustCompile(`[\pL\pN]+`)
	// libraryWord is what the errors of Go and Helm are written in.
	libraryWord = regexp.MustCompile(`^(?:[A-Z]?[a-z]+(?:32|64)?|\d{1,3}|JSON|YAML|EOF|SimpleHead)$`)
)

// shortestSecret is the length from which a value is kept out of messages.
const shortestSecret = 4

// templateError gives an error of Helm's its position, and takes the given values out of it.
func (t *templater) templateError(err error) error {
	const longest = 4000
	text, at := err.Error(), diag.Position{File: t.Chart.Name}
	isFromChart := strings.HasPrefix(text, "execution error at") // fail or required
	if found := templatePosition.FindStringSubmatch(text); found != nil {
		at.File, text = t.Chart.nameOf(found[1]), text[len(found[0]):]
		at.Line, _ = strconv.Atoi(found[2]) // it is digits
	} else if found := yamlPosition.FindStringSubmatch(text); found != nil {
		at.File, text = t.Chart.nameOf(found[1])+asRendered, "bad YAML: "+text[len(found[0]):]
		at.Line, _ = strconv.Atoi(found[2]) // it is digits, or else unknown
	}
	text = quotedInput.ReplaceAllString(t.nameValues(text), "$1$2$3")
	text = t.hideDerived(diag.Shorten(strings.TrimSpace(text), longest), isFromChart)
	if !isFromChart {
		text = strings.Join(strings.Fields(text), " ")
	}
	first, rest, _ := strings.Cut(text, "\n")
	return diag.Errorf(at, "%s", first).WithHint("%s", rest)
}

// nameValues puts each given value's path in its place. A short one counts only as a word of its own.
func (t *templater) nameValues(text string) string {
	const unmistakable = 8
	names := map[string]string{}
	for _, each := range scalarsOf(t.values) {
		plain := strings.TrimSpace(fmt.Sprint(each.value))
		if _, isBool := each.value.(bool); isBool || each.value == nil || len(plain) < shortestSecret {
			continue
		}
		for _, form := range []string{plain, strings.Trim(strconv.Quote(plain), `"`), base64.StdEncoding.EncodeToString([]byte(plain))} {
			if strings.Contains(text, form) {
				names[form] = "<the value of " + each.path.String() + ">"
			}
		}
	}
	var pairs []string
	for _, form := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		if len(form) >= unmistakable {
			pairs = append(pairs, form, names[form])
		}
	}
	return token.ReplaceAllStringFunc(strings.NewReplacer(pairs...).Replace(text), func(found string) string {
		bare := strings.TrimRight(found, ".,:;!?")
		if name, isValue := names[bare]; isValue {
			return name + found[len(bare):]
		}
		return cmp.Or(names[found], found)
	})
}

// hideDerived hides what a template has computed from a value, in whatever way: cut, encoded, or run by
// tpl. It shows only the words of the chart's own text, and the plain words of a library's error that no value has.
func (t *templater) hideDerived(text string, isFromChart bool) string {
	var values strings.Builder
	for _, each := range scalarsOf(t.values) {
		plain := fmt.Sprint(each.value)
		decoded, _ := base64.StdEncoding.DecodeString(plain) // as far as it is base64
		fmt.Fprintln(&values, plain, string(decoded))
	}
	public, private := t.publicText()+t.quotable, strings.ToLower(values.String())
	isNotPublic := func(word string) bool { return !strings.Contains(public, word) }
	if isFromChart {
		return hideTokens(text, isNotPublic)
	}
	text = quotedData.ReplaceAllStringFunc(text, func(data string) string { return hideTokens(data, isNotPublic) })
	return hideTokens(text, func(word string) bool {
		isInValue := len(word) >= shortestSecret && strings.Contains(private, strings.ToLower(word))
		return isNotPublic(word) && (isInValue || !libraryWord.MatchString(word))
	})
}

func hideTokens(text string, mayBeSecret func(word string) bool) string {
	return token.ReplaceAllStringFunc(text, func(found string) string {
		bare := strings.TrimRight(found, ".,:;")
		if len(bare) < shortestSecret || strings.HasPrefix(found, "<") || !slices.ContainsFunc(word.FindAllString(bare, -1), mayBeSecret) {
			return found
		}
		return "<hidden>" + found[len(bare):]
	})
}

// publicText returns all that a message may quote: the chart, the release, and the keys of the given values.
func (t *templater) publicText() string {
	var text strings.Builder
	fmt.Fprintln(&text, t.Release, t.defaults, leaves(t.values, nil), "true false nil gotpl iterate over")
	for each := range withSubcharts(t.loaded) {
		fmt.Fprintln(&text, each.Metadata.Version, each.AppVersion(), each.ChartFullPath())
		for _, file := range each.Templates {
			fmt.Fprintln(&text, file.Name, string(file.Data))
		}
	}
	return text.String()
}
