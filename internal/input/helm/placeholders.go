package helm

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"unicode"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// placeholder matches ${NAME}, also with an operator of Flux's, but not the ${1} or ${env:NAME} of other programs.
var placeholder = regexp.MustCompile(`\$\{([A-Za-z_]\w*)(?:(?::?[-=?+]|:\d|[,^#%/])[^{}]*)?\}`)

// placeholdersIn returns the placeholders of a value that are to be filled in later.
func (t *templater) placeholdersIn(value any) (found []string) {
	text, _ := value.(string)
	for _, match := range placeholder.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(t.LiteralNames, match[1]) {
			found = append(found, match[0])
		}
	}
	return found
}

func (t *templater) valuesWithPlaceholders() []scalar {
	return slices.DeleteFunc(scalarsOf(t.values), func(each scalar) bool { return t.placeholdersIn(each.value) == nil })
}

// samplesByType are what a placeholder may become, by the names that JSON schemas have for types.
var samplesByType = map[string][]any{"boolean": {true, false}, "number": {23.0, 0.0, 1.0}, "integer": {23.0, 0.0, 1.0}}

func (t *templater) isOnePlaceholder(value any) bool {
	found := t.placeholdersIn(value)
	return len(found) == 1 && found[0] == value
}

// typedSamples returns what a value may become, if it is one placeholder and the chart tells its type. Else it is nil.
func (t *templater) typedSamples(given scalar) []any {
	if !t.isOnePlaceholder(given.value) {
		return nil
	}
	if samples := t.knownSamples[given.path.String()]; samples != nil {
		return samples
	}
	switch valueAt(t.defaults, given.path).(type) {
	case bool:
		return samplesByType["boolean"]
	case float64:
		return samplesByType["number"]
	}
	return nil
}

// textPrefixes start the samples of any other placeholder. Letters show a change of case, the dot that a host name is
// split or made into an object's name, and only digits a conversion to a number.
var textPrefixes = []string{"sAmple.tExt", ""}

// fillIn returns the values with the placeholders of some filled in, and what fills in the same in a chart's output.
func (t *templater) fillIn(some []scalar, round int) (map[string]any, *strings.Replacer) {
	var pairs []string
	typed := map[any]any{}
	for _, each := range some {
		if samples := t.typedSamples(each); samples != nil && typed[each.value] == nil {
			typed[each.value] = samples[round%len(samples)]
			pairs = append(pairs, fmt.Sprint(each.value), fmt.Sprint(typed[each.value]))
		}
	}
	for _, each := range some {
		for _, found := range t.placeholdersIn(each.value) {
			pairs = append(pairs, found, textPrefixes[round%len(textPrefixes)]+strconv.Itoa(1000+len(pairs)))
		}
	}
	replacer := strings.NewReplacer(pairs...) // the first pair for a placeholder wins
	return t.valuesWith(some, func(each scalar) any {
		if t.typedSamples(each) != nil {
			return typed[each.value]
		}
		return replacer.Replace(fmt.Sprint(each.value))
	}), replacer
}

// checkPlaceholders finds the values whose placeholders do more than pass through: filling in samples
// before the chart runs gives other objects than filling them in afterwards.
func (t *templater) checkPlaceholders(base *rendering) (problems []ValueProblem) {
	candidates := t.valuesWithPlaceholders()
	for round := 0; len(candidates) > 0; round++ {
		candidates = slices.DeleteFunc(candidates, func(each scalar) bool {
			isReported := slices.ContainsFunc(problems, func(problem ValueProblem) bool { return slices.Equal(problem.Path, each.path) })
			return isReported || round >= cmp.Or(len(t.typedSamples(each)), len(textPrefixes))
		})
		for _, each := range bisect(candidates, func(some []scalar) bool {
			values, replacer := t.fillIn(some, round)
			before, after, err := t.changedDocuments(base, values)
			if err != nil {
				return len(some) > 1 // a sample that the chart refuses proves nothing, but may hide another
			}
			return !reflect.DeepEqual(filledIn(before, replacer), filledIn(after, replacer))
		}) {
			problems = append(problems, t.misusedPlaceholder(each))
		}
	}
	return problems
}

// withSamples is fillIn for a chart that cannot take a placeholder. In the first rounds it prefers the chart's default, but not one that
// turns something off.
func (t *templater) withSamples(some []scalar, round int) map[string]any {
	values, _ := t.fillIn(some, round)
	if round >= len(textPrefixes) {
		return values
	}
	whole := slices.DeleteFunc(slices.Clone(some), func(each scalar) bool { return !t.isOnePlaceholder(each.value) })
	values, _ = mapScalars(values, nil, func(each scalar) any {
		switch preset := valueAt(t.defaults, each.path); preset.(type) {
		case string, float64:
			if preset != "" && preset != 0.0 && each.isAmong(whole) {
				return preset
			}
		}
		return each.value
	}).(map[string]any)
	return values
}

// placeholdersThatFail returns the values whose placeholders make the templates fail, and the round whose samples do not.
func (t *templater) placeholdersThatFail(replaced template.FuncMap) (failing []scalar, round int) {
	all := t.valuesWithPlaceholders()
	failsWith := func(unfilled []scalar) bool {
		values := t.withSamples(slices.DeleteFunc(slices.Clone(all), func(each scalar) bool { return each.isAmong(unfilled) }), round)
		_, err := t.renderAs(values, firstSeed, 1, replaced)
		return err != nil
	}
	for ; round < 2*len(textPrefixes) && len(all) > 0; round++ {
		if !failsWith(nil) {
			return bisect(all, failsWith), round
		}
	}
	return nil, 0
}

// misusedPlaceholder does not show the placeholder, which may be part of a password.
func (t *templater) misusedPlaceholder(given scalar) ValueProblem {
	problem := diag.Errorf(diag.Position{}, "the chart encodes, converts or tests this value, so its ${…} cannot be filled in later")
	return ValueProblem{given.path, problem.WithHint("give the value itself, or name an existing Secret in the chart's values\n" +
		"if the text is meant literally, list the name under variables.keep")}
}

var (
	checksumName  = regexp.MustCompile(`(?i)checksum|hash|digest`)
	checksumValue = regexp.MustCompile(`[0-9a-f]{7,}`)
)

// filledIn returns documents as they are once their placeholders are filled in. It leaves out checksums in
// annotations, and the quotes and line breaks that toYaml chooses by what a text looks like.
func filledIn(documents []manifest.File, replacer *strings.Replacer) (all []any) {
	withoutLayout := func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`"'\`, r) {
			return -1
		}
		return r
	}
	for _, document := range documents {
		all = append(all, mapScalars(parseDocument(replacer.Replace(document.Data)), nil, func(each scalar) any {
			text := strings.Map(withoutLayout, fmt.Sprint(each.value))
			if depth := len(each.path); depth < 2 || !strings.HasSuffix(strings.ToLower(each.path[depth-2].Name), "annotations") {
				return text
			}
			if checksumName.MatchString(each.path.Last().Name) {
				return ""
			}
			return checksumValue.ReplaceAllString(text, "")
		}))
	}
	return all
}
