package target

import (
	"fmt"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// Lint is something about a target that is allowed, but probably not meant.
type Lint struct{ Message, Hint string }

type namedPattern struct {
	field string
	*pattern
	value func(*manifest.Object) string
}

func (t *Target) patterns() []namedPattern {
	return []namedPattern{
		{"name", &t.name, func(o *manifest.Object) string { return o.Name }},
		{"kind", &t.kind, func(o *manifest.Object) string { return o.Kind }},
		{"namespace", &t.namespace, func(o *manifest.Object) string { return o.Namespace }},
		{"group", &t.group, func(o *manifest.Object) string { return o.Group }},
		{"version", &t.version, func(o *manifest.Object) string { return o.Version }},
	}
}

// Lint returns likely mistakes in a target and its exclusions. Only objects that match within are considered.
func (x *Index) Lint(t, within *Target) []Lint {
	if t == nil {
		return nil
	}
	lints := x.lintGlobs(t, within)
	if len(t.exclude) > 0 {
		included := *t
		included.exclude = nil
		lints = append(lints, x.LintExclusions(t.exclude, Both(&included, within))...)
	}
	return lints
}

// LintExclusions is Lint for exclusions. An exclusion that simply matches nothing is not reported.
func (x *Index) LintExclusions(exclusions []*Target, within *Target) []Lint {
	var lints []Lint
	for _, exclusion := range exclusions {
		found := x.Lint(exclusion, within)
		if len(found) == 0 && len(x.Find(exclusion, within)) == 0 {
			found = x.lintTypos(exclusion, within)
		}
		lints = append(lints, found...)
	}
	return lints
}

// lintGlobs finds a pattern that would match more objects as a glob, or as plain text.
func (x *Index) lintGlobs(t, within *Target) []Lint {
	var lints []Lint
	for i, written := range t.patterns() {
		if written.expression == nil {
			continue
		}
		meant := *t
		*meant.patterns()[i].pattern = written.asGlob()
		missed := slices.DeleteFunc(x.Find(&meant, within), func(position int) bool { return t.Matches(x.objects[position]) })
		if len(missed) > 0 {
			lints = append(lints, Lint{
				Message: fmt.Sprintf("%s: %s is a regular expression, and as one does not match %s", written.field, written.text, x.objects[missed[0]]),
				Hint:    fmt.Sprintf("to match %s, write %s: '%s'", diag.Count(len(missed), "such object"), written.field, globAsExpression(written.text)),
			})
		}
	}
	return lints
}

// lintTypos finds a literal that looks like a typo, and is the only reason why an exclusion misses an object.
func (x *Index) lintTypos(t, within *Target) []Lint {
	for i, written := range t.patterns() {
		if written.literals == nil {
			continue
		}
		loose := *t
		*loose.patterns()[i].pattern = pattern{}
		var values []string
		for _, position := range x.Find(&loose, within) {
			values = append(values, written.value(x.objects[position]))
		}
		for _, literal := range written.literals {
			if near := diag.Mistyped(literal, values); near != "" {
				return []Lint{{Message: fmt.Sprintf("the exclusion %s excludes nothing", t), Hint: fmt.Sprintf("did you mean %s: %s?", written.field, near)}}
			}
		}
	}
	return nil
}
