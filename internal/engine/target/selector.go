package target

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// selector is a label selector. The zero value matches everything.
type selector struct {
	text   string
	parsed labels.Selector
	// tokens maps each value that is not a valid label value to the token that replaces it in parsed.
	tokens map[string]string
}

func (s *selector) compile(field, text string) error { return s.parse(field, text, text) }

func (s *selector) parse(field, text, parsable string) (err error) {
	s.text = text
	if text == "" {
		return nil
	}
	if s.parsed, err = labels.Parse(parsable); err != nil {
		return fmt.Errorf("%s %q is not a selector: %w", field, text, err)
	}
	return nil
}

const quotedValue = `\s*(?:"[^"]*"|'[^']*')\s*`

var (
	// comparison matches an operator and the value, or the list of values, after it.
	comparison  = regexp.MustCompile(`(==|!=|=)(` + quotedValue + `|[^,]*)|(\s(?:in|notin)\s*\()((?:` + quotedValue + `|[^)])*)`)
	listedValue = regexp.MustCompile(quotedValue + `|[^,]+`)
)

// compileForAnyValue compiles an annotation selector. Kubernetes' parser accepts only valid label
// values, so other values are replaced by tokens first.
func (s *selector) compileForAnyValue(field, text string) error {
	s.tokens = map[string]string{}
	return s.parse(field, text, comparison.ReplaceAllStringFunc(text, func(found string) string {
		parts := comparison.FindStringSubmatch(found)
		return parts[1] + s.tokenFor(parts[2]) + parts[3] + listedValue.ReplaceAllStringFunc(parts[4], s.tokenFor)
	}))
}

func (s *selector) tokenFor(written string) string {
	value := strings.TrimSpace(written)
	if last := len(value) - 1; last > 0 && value[0] == value[last] && strings.ContainsAny(value[:1], `"'`) {
		value = value[1:last]
	}
	token := Token(value)
	if token != value {
		s.tokens[value] = token
	}
	return token
}

// Token returns a value itself if it is a valid label value, and otherwise a hash of it that is one.
func Token(value string) string {
	if len(validation.IsValidLabelValue(value)) == 0 {
		return value
	}
	return fmt.Sprintf("%.24x", sha256.Sum256([]byte(value)))
}

func (s *selector) matches(values *node.Node) bool {
	return s.parsed == nil || s.parsed.Matches(labelMap{values, s.tokens})
}

func (s *selector) eachEquality(visit func(key string, values []string)) {
	if s.parsed == nil {
		return
	}
	requirements, _ := s.parsed.Requirements()
	for _, requirement := range requirements {
		if slices.Contains([]selection.Operator{selection.Equals, selection.DoubleEquals, selection.In}, requirement.Operator()) {
			values := requirement.ValuesUnsorted()
			for value, token := range s.tokens {
				if i := slices.Index(values, token); i >= 0 {
					values[i] = value
				}
			}
			visit(requirement.Key(), values)
		}
	}
}

// labelMap implements labels.Labels on a YAML map, without copying it.
type labelMap struct {
	entries *node.Node
	tokens  map[string]string
}

func (m labelMap) Has(key string) bool { return m.entries.Get(key) != nil }

func (m labelMap) Get(key string) string {
	value := m.entries.Get(key).Value()
	return cmp.Or(m.tokens[value], value)
}

func (m labelMap) Lookup(key string) (string, bool) { return m.Get(key), m.Has(key) }
