package target

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// pattern is an anchored regular expression. The zero value matches everything.
type pattern struct {
	text string
	// literals holds the alternatives of a pattern such as a|b, which needs no regular expression.
	literals   []string
	expression *regexp.Regexp
	prefix     string
}

func (p *pattern) compile(field, text string) error {
	p.text = text
	if text == "" {
		return nil
	}
	if names := strings.ReplaceAll(text, "|", ""); regexp.QuoteMeta(names) == names {
		p.literals = strings.Split(text, "|")
		return nil
	}
	// Compiled alone first, since something like "a)|(b" would escape the anchors.
	alone, err := regexp.Compile(text)
	if err == nil {
		p.prefix, _ = alone.LiteralPrefix()
		p.expression, err = regexp.Compile("^(?:" + text + ")$")
	}
	if err != nil {
		return fmt.Errorf("%s %q is not a regular expression (%s): %w", field, text, syntaxHint(text), err)
	}
	return nil
}

func (p *pattern) matches(value string) bool {
	if p.expression != nil {
		return p.expression.MatchString(value)
	}
	return p.literals == nil || slices.Contains(p.literals, value)
}

func syntaxHint(broken string) string {
	if strings.Contains(broken, "*") {
		return "for any text write .*, as in " + globAsExpression(broken)
	}
	return "to match it as it is, write " + regexp.QuoteMeta(broken)
}

// globAsExpression converts globs that are separated by | to a regular expression.
func globAsExpression(text string) string {
	return strings.NewReplacer(`\.\*`, ".*", `\*`, ".*", `\?`, ".", `\|`, "|").Replace(regexp.QuoteMeta(text))
}

// asGlob returns the pattern as it would be if the user meant a glob or a literal name. A pattern with a
// backslash is clearly a regular expression, and is returned unchanged.
func (p *pattern) asGlob() pattern {
	var glob pattern
	if p.expression == nil || strings.Contains(p.text, `\`) || glob.compile("", globAsExpression(p.text)) != nil {
		return *p
	}
	return glob
}
