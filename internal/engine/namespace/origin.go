package namespace

import (
	"maps"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// candidates are the namespaces that from could default to. The value says whether any object there can move.
type candidates map[string]bool

func (c candidates) add(name string, movable bool) {
	if name != "" {
		c[name] = c[name] || movable
	}
}

// names returns the candidates that have an object which can move, or all of them if none has.
func (c candidates) names() []string {
	all := slices.Sorted(maps.Keys(c))
	if movable := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !c[name] }); len(movable) > 0 {
		return movable
	}
	return all
}

// origin returns the namespace to move from. It is empty if the input names none at all.
func origin(request Request, members []member, byAccount map[string]candidates) (string, error) {
	defined, stated, all := candidates{}, candidates{}, candidates{}
	for _, each := range members {
		if isNamespace(each.Object) {
			defined.add(each.Name, !each.pinned)
		} else if each.scope != schema.ClusterWide {
			stated.add(each.Namespace, !each.pinned)
		}
	}
	assumed, hasNamesakes := candidates{}, false
	for _, found := range byAccount {
		maps.Copy(assumed, found)
		hasNamesakes = hasNamesakes || len(found) > 1
	}
	for _, found := range []candidates{defined, stated, assumed} {
		maps.Copy(all, found)
	}
	if _, isThere := all[request.From]; request.From != "" && !isThere {
		return "", diag.Errorf(request.At, "namespace.from is %s, and nothing is in that namespace", request.From).
			WithHint("%s", diag.Suggest(request.From, slices.Collect(maps.Keys(all))))
	}
	if request.ToIsNew && len(defined) == 1 {
		delete(defined, request.To) // the user added this Namespace as the destination
	}
	names := defined.names()
	if len(names) == 0 && slices.Contains(slices.Collect(maps.Values(stated)), true) {
		names = stated.names()
	}
	// Of the subjects that share a name, only one can be the input's account, and from must say which.
	if len(names) == 0 && (len(assumed) == 1 || hasNamesakes) {
		names = assumed.names()
	}
	switch {
	case request.From != "":
		return request.From, nil
	case len(names) > 1:
		return "", diag.Errorf(request.At, "the input has several namespaces: %s", diag.Join(names)).WithHint("say which one moves with namespace.from")
	}
	return strings.Join(names, ""), nil
}

// assumedBySubjects returns the namespaces that bindings give for each ServiceAccount which has none in the input.
func assumedBySubjects(members []member) map[string]candidates {
	assumed := map[string]candidates{}
	for _, each := range members {
		if each.Group == "" && each.Kind == "ServiceAccount" && each.Namespace == "" {
			assumed[each.Name] = candidates{}
		}
	}
	for _, each := range members {
		for _, subject := range each.root.Get("subjects").Elements() {
			if found := assumed[subject.Get("name").Value()]; found != nil && subject.Get("kind").Value() == "ServiceAccount" {
				found.add(subject.Get("namespace").Value(), true)
			}
		}
	}
	return assumed
}
