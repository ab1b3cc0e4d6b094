// Package target selects objects by their identity, labels and annotations.
package target

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// ErrEmptyExclusion is the error for {} in a list of exclusions.
var ErrEmptyExclusion = errors.New("an entry of exclude is empty, and so would exclude every object")

// Target is a compiled v1alpha1.Target. A nil one matches every object.
type Target struct {
	group, version, kind, name, namespace pattern
	labels, annotations                   selector
	exclude                               []*Target
	// within is a second target that an object must match too.
	within *Target
}

// Compile checks and compiles a target. An empty one gives nil.
func Compile(spec *v1alpha1.Target) (*Target, error) {
	if spec.IsEmpty() {
		return nil, nil
	}
	target, err := compileSelector(spec.Selector)
	problems := []error{err}
	for _, exclusion := range spec.Exclude {
		inner := v1alpha1.Target{Selector: exclusion.Selector}
		for _, exception := range exclusion.Exclude {
			inner.Exclude = append(inner.Exclude, v1alpha1.Exclusion{Selector: exception})
		}
		excluded, err := Compile(&inner)
		if inner.IsEmpty() {
			err = ErrEmptyExclusion
		}
		target.exclude, problems = append(target.exclude, excluded), append(problems, err)
	}
	return target, errors.Join(problems...)
}

func compileSelector(spec v1alpha1.Selector) (*Target, error) {
	var t Target
	return &t, errors.Join(
		t.group.compile("group", spec.Group), t.version.compile("version", spec.Version),
		t.kind.compile("kind", spec.Kind), t.name.compile("name", spec.Name),
		t.namespace.compile("namespace", spec.Namespace),
		t.labels.compile("labelSelector", spec.LabelSelector),
		t.annotations.compileForAnyValue("annotationSelector", spec.AnnotationSelector),
	)
}

// Exactly returns the target of one group, kind and name, and of the namespace if it is given.
func Exactly(id manifest.ID) *Target {
	literal := func(text string) pattern { return pattern{text: text, literals: []string{text}} }
	t := &Target{group: literal(id.Group), kind: literal(id.Kind), name: literal(id.Name)}
	if id.Namespace != "" {
		t.namespace = literal(id.Namespace)
	}
	return t
}

// Matches reports whether the target picks the object.
func (t *Target) Matches(object *manifest.Object) bool {
	if t == nil {
		return true
	}
	return t.name.matches(object.Name) && t.kind.matches(object.Kind) && t.namespace.matches(object.Namespace) &&
		t.matchesGroup(object.Group) && t.version.matches(object.Version) &&
		t.labels.matches(object.Labels) && t.annotations.matches(object.Annotations) && !t.Excludes(object) &&
		t.within.Matches(object)
}

func (t *Target) matchesGroup(group string) bool {
	return t.group.matches(group) || group == "" && t.group.matches("core")
}

// Excludes reports whether an entry of exclude picks the object.
func (t *Target) Excludes(object *manifest.Object) bool {
	return t != nil && AnyMatches(t.exclude, object)
}

// AnyMatches reports whether one of the targets picks the object.
func AnyMatches(targets []*Target, object *manifest.Object) bool {
	return slices.ContainsFunc(targets, func(t *Target) bool { return t.Matches(object) })
}

// String returns the target in YAML flow style, for messages.
func (t *Target) String() string {
	if t == nil {
		return "{}"
	}
	var parts []string
	for _, field := range [][2]string{
		{"group", t.group.text}, {"version", t.version.text}, {"kind", t.kind.text}, {"name", t.name.text},
		{"namespace", t.namespace.text}, {"labelSelector", t.labels.text}, {"annotationSelector", t.annotations.text},
	} {
		if field[1] != "" {
			parts = append(parts, field[0]+": "+field[1])
		}
	}
	if len(t.exclude) > 0 {
		parts = append(parts, fmt.Sprintf("exclude: %v", t.exclude))
	}
	if t.within != nil {
		return fmt.Sprintf("{%s} within %s", strings.Join(parts, ", "), t.within)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// Both returns the intersection of two targets.
func Both(t, other *Target) *Target {
	if t == nil || other == nil {
		return cmp.Or(t, other)
	}
	both := *t
	both.within = Both(t.within, other)
	return &both
}

// HasSelector reports whether the target says which objects it wants, and not only which it excludes.
func (t *Target) HasSelector() bool {
	return t != nil && cmp.Or(t.group.text, t.version.text, t.kind.text, t.name.text, t.namespace.text, t.labels.text, t.annotations.text) != ""
}

// WithoutExclusions returns the target as if it had no exclude.
func (t *Target) WithoutExclusions() *Target {
	if t == nil {
		return nil
	}
	whole := *t
	whole.exclude = nil
	return &whole
}

// IsInNamespace reports whether the target is for one namespace, and that is the given one.
func (t *Target) IsInNamespace(namespace string) bool {
	return t != nil && slices.Equal(t.namespace.literals, []string{namespace})
}

// NamesOneObject reports whether the target is for one kind and one name.
func (t *Target) NamesOneObject() bool {
	return t != nil && len(t.kind.literals) == 1 && len(t.name.literals) == 1
}
