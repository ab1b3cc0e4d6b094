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

// asPatched returns an object as a further entry of patches would find it: before the built-in steps.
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

// aim writes the shortest target that picks one object.
type aim struct {
	// byKind has every object that a patch could meet, and the history of which it is a version.
	byKind map[string][]version
}

type version struct {
	*manifest.Object
	of *render.History
}

func newAim(s *state) aim {
	a := aim{byKind: map[string][]version{}}
	add := func(object *manifest.Object, of *render.History) {
		a.byKind[object.Kind] = append(a.byKind[object.Kind], version{object, of})
	}
	for _, p := range s.pairs {
		if add(asPatched(p.History), p.History); p.wanted != nil && p.wanted.ID != p.Final.ID {
			add(p.wanted, p.History)
		}
	}
	for _, object := range s.newcomers {
		add(object, nil)
	}
	return a
}

func (a aim) at(p pair) *node.Node {
	object := asPatched(p.History)
	// A dot is easier to read as it is, unless it would match another name.
	name := strings.ReplaceAll(regexp.QuoteMeta(object.Name), `\.`, ".")
	pattern := regexp.MustCompile("^" + name + "$")
	rivals := slices.DeleteFunc(slices.Clone(a.byKind[object.Kind]), func(v version) bool {
		return v.of == p.History || len(v.Name) != len(object.Name) || !pattern.MatchString(v.Name)
	})
	target := stated("kind", regexp.QuoteMeta(object.Kind), "name", name)
	narrow := func(field string, value *node.Node, differs func(version) bool) {
		if slices.ContainsFunc(rivals, differs) {
			target, rivals = target.With(field, value), slices.DeleteFunc(rivals, differs)
		}
	}
	narrow("name", node.NewString(regexp.QuoteMeta(object.Name)), func(v version) bool { return v.Name != object.Name })
	narrow("group", node.NewString(cmp.Or(regexp.QuoteMeta(object.Group), "core")), func(v version) bool { return v.Group != object.Group })
	elsewhere := func(v version) bool { return v.Namespace != object.Namespace }
	if object.Namespace == "" {
		narrow("exclude", node.NewList(stated("namespace", ".+")), elsewhere)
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
