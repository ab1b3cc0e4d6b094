package derive

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// asPatched returns an object as the next patch would see it: after all patches, and before the built-in steps.
func asPatched(history *render.History) *manifest.Object {
	object := history.Final
	for _, edit := range slices.Backward(history.Edits) {
		if edit.Step.Patch != nil {
			return object
		}
		object = edit.Undo(object)
	}
	return history.Upstream
}

// targetWriter writes the shortest target that selects one object.
type targetWriter struct {
	// byKind has every version of an object that a target could match.
	byKind map[string][]version
}

type version struct {
	*manifest.Object
	of *render.History
}

func newTargetWriter(s *state) targetWriter {
	w := targetWriter{byKind: map[string][]version{}}
	add := func(object *manifest.Object, of *render.History) {
		w.byKind[object.Kind] = append(w.byKind[object.Kind], version{object, of})
	}
	for _, p := range s.pairs {
		add(asPatched(p.History), p.History)
		if p.wanted != nil && p.wanted.ID != p.Final.ID {
			add(p.wanted, p.History)
		}
	}
	for _, object := range s.addedObjects {
		add(object, nil)
	}
	return w
}

func (w targetWriter) targetOf(p pair) *node.Node {
	object := asPatched(p.History)
	// A dot is easier to read as it is, unless it would match another name.
	name := strings.ReplaceAll(regexp.QuoteMeta(object.Name), `\.`, ".")
	pattern := regexp.MustCompile("^" + name + "$")
	others := slices.DeleteFunc(slices.Clone(w.byKind[object.Kind]), func(v version) bool {
		return v.of == p.History || len(v.Name) != len(object.Name) || !pattern.MatchString(v.Name)
	})
	target := stringMap("kind", regexp.QuoteMeta(object.Kind), "name", name)
	narrow := func(field string, value *node.Node, differs func(version) bool) {
		if slices.ContainsFunc(others, differs) {
			target, others = target.With(field, value), slices.DeleteFunc(others, differs)
		}
	}
	narrow("name", node.NewString(regexp.QuoteMeta(object.Name)), func(v version) bool { return v.Name != object.Name })
	narrow("group", node.NewString(cmp.Or(regexp.QuoteMeta(object.Group), "core")), func(v version) bool { return v.Group != object.Group })
	elsewhere := func(v version) bool { return v.Namespace != object.Namespace }
	if object.Namespace == "" {
		narrow("exclude", node.NewList(stringMap("namespace", ".+")), elsewhere)
	} else {
		narrow("namespace", node.NewString(regexp.QuoteMeta(object.Namespace)), elsewhere)
	}
	const hook = "helm.sh/hook"
	isHook, selector := object.Annotations.Get(hook) != nil, hook
	if !isHook {
		selector = "!" + hook
	}
	narrow("annotationSelector", node.NewString(selector), func(v version) bool { return (v.Annotations.Get(hook) != nil) != isHook })
	return target
}
