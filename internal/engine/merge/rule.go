package merge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
)

// Rule is a compiled entry of listRules, without its target.
type Rule struct {
	path     []ruleStep
	keys     []string
	strategy Strategy
	origin   string
	// written is the path as the user wrote it.
	written string
}

type ruleStep struct {
	name           string
	anyKey, isItem bool
}

// String returns the rule's place in its PatchSet.
func (r Rule) String() string { return r.origin }

// Path returns the rule's path as the user wrote it.
func (r Rule) Path() string { return r.written }

// CompileRule checks and compiles a rule. The origin names it in explanations.
func CompileRule(spec v1alpha1.ListRule, origin string) (Rule, error) {
	rule := Rule{keys: spec.Keys, strategy: Merge, origin: origin, written: spec.Path}
	if spec.Strategy != "" {
		rule.strategy = Strategy(spec.Strategy)
	}
	var problems []error
	if !rule.strategy.known() {
		problems = append(problems, fmt.Errorf("strategy %q is not one of merge, append, prepend, replace, flags", spec.Strategy))
	}
	if slices.Contains(spec.Keys, "") {
		problems = append(problems, errors.New("a key is empty"))
	}
	var err error
	if rule.path, err = parseRulePath(spec.Path); err != nil {
		problems = append(problems, fmt.Errorf("path %q: %w", spec.Path, err))
	}
	return rule, errors.Join(problems...)
}

func parseRulePath(text string) ([]ruleStep, error) {
	const escapedDot = "\x00"
	var steps []ruleStep
	for segment := range strings.SplitSeq(strings.ReplaceAll(text, `\.`, escapedDot), ".") {
		name, items := segment, 0
		for ; strings.HasSuffix(name, "[]"); items++ {
			name = strings.TrimSuffix(name, "[]")
		}
		if name == "" || strings.ContainsAny(name, "[]") {
			return nil, errors.New("write keys with dots between them, NAME[] to enter a list's items, and * for any key")
		}
		steps = append(steps, ruleStep{name: strings.ReplaceAll(name, escapedDot, "."), anyKey: name == "*"})
		steps = append(steps, slices.Repeat([]ruleStep{{isItem: true}}, items)...)
	}
	for steps[len(steps)-1].isItem {
		steps = steps[:len(steps)-1] // files[] can only mean the list files
	}
	return steps, nil
}

// Shape returns the path of the rule's list, with its items unnamed, and * for any key.
func (r Rule) Shape() change.Path {
	path := make(change.Path, len(r.path))
	for i, step := range r.path {
		path[i] = change.Step{Name: step.name, IsItem: step.isItem}
	}
	return path
}

func (r Rule) matches(path change.Path) bool {
	return slices.EqualFunc(r.path, path, func(want ruleStep, have change.Step) bool {
		return want.isItem == have.IsItem && (want.isItem || want.anyKey || want.name == have.Name)
	})
}

// rulePath returns the path of a list as a rule would write it.
func rulePath(path change.Path) string {
	var text strings.Builder
	for _, step := range path {
		if step.IsItem {
			text.WriteString("[]")
		} else {
			text.WriteString("." + strings.ReplaceAll(step.Name, ".", `\.`))
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}
