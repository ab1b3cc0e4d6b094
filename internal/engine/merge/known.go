package merge

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// withKnownMethod applies what PatchSet knows about a list to the method that the user and the schemas give it.
func (m *Merger) withKnownMethod(how method, base *node.Node, patch listPatch, at site) method {
	known, found := m.knownMethod(base, patch, at)
	if !found {
		return how
	}
	fromSchema := at.place.List().Keys
	keysFromSchema := fromSchema.Known() && !how.chosenKeys
	if keysFromSchema {
		if !includesKeys(fromSchema, known.keys) {
			return how
		}
		// The schema's other keys still tell apart items that agree on these, such as a flag that is given twice.
		known.keys.Ties = slices.DeleteFunc(slices.Concat(fromSchema.Names, fromSchema.Ties), func(key string) bool {
			return slices.Contains(known.keys.Names, key)
		})
	}
	switch {
	case how.chosen:
		needsKeys := how.strategy == Merge && !how.keys.Known() || keysFromSchema && how.keys.Known()
		if needsKeys && known.keys.Known() {
			how.keys, how.origin = known.keys, how.chosenBy+", with keys from "+known.origin
		}
		return how
	case how.strategy == Append:
		return how // the default of a pod patch, which never replaces a list
	case len(patch.items) == 0 && len(patch.deletes) == 0, !statesKeys(patch.deletes, known.keys):
		return how // [] clears the list, and an item may be deleted by any of its fields
	case m.restatesList(base, patch, at):
		return method{strategy: Replace, origin: known.origin + ", since the patch has every item of the list"}
	}
	return known
}

// knownMethod returns the method of the known rule for a list, or else that of the list of a Pod that it looks like.
func (m *Merger) knownMethod(base *node.Node, patch listPatch, at site) (method, bool) {
	if at.operator != nil {
		return method{}, false
	}
	for _, rule := range m.KnownRules {
		if rule.matches(at.path) {
			keys := schema.Keys{Names: rule.keys, ByValue: rule.strategy == Merge && len(rule.keys) == 0}
			return method{strategy: Append, keys: keys, origin: rule.origin}, true
		}
	}
	if list, found := podListAt(at, base, patch); found {
		keys := list.List().Keys
		return method{strategy: Append, keys: keys, origin: "its likeness to a Pod's " + at.path.Last().Name, asPodList: true}, true
	}
	return method{}, false
}

// isListInOtherVersion reports whether the project has a rule for the site that does not hold for this object.
// Cluster API's kubeletExtraArgs is a map in v1beta1 and a list in v1beta2.
func (m *Merger) isListInOtherVersion(at site) bool {
	matches := func(rule *Rule) bool { return rule.matches(at.path) }
	return slices.ContainsFunc(m.ProjectRules, matches) && !slices.ContainsFunc(m.KnownRules, matches)
}

// podListAt returns the place of a custom resource's list as that of the Pod's list of the same name, if no schema
// gives it keys and all its items fit.
func podListAt(at site, base *node.Node, patch listPatch) (schema.Place, bool) {
	name := at.path.Last().Name
	required, isPodList := map[string][]string{
		"tolerations": {"key", "operator", "effect"}, "imagePullSecrets": {"name"}, "volumes": {"name"},
		"env": {"name"}, "envFrom": {"configMapRef", "secretRef"}, "volumeMounts": {"mountPath"},
	}[name]
	if !isPodList || at.path.Last().IsItem || !at.place.InCustomResource() || at.place.List().Keys.Known() {
		return at.place, false
	}
	list := at.place.AsPodList(name)
	differs := func(item *node.Node) bool {
		hasRequired := slices.ContainsFunc(required, func(field string) bool { return item.Get(field) != nil })
		return !hasRequired || slices.ContainsFunc(item.Names(), func(field string) bool {
			return !IsDirective(field) && !list.Shape().Item().Declares(field)
		})
	}
	return list, !slices.ContainsFunc(slices.Concat(base.Elements(), patch.items), differs)
}

func includesKeys(all, some schema.Keys) bool {
	if !some.Known() || some.ByValue {
		return all.ByValue && some.ByValue
	}
	return !slices.ContainsFunc(some.Names, func(key string) bool { return !slices.Contains(all.Names, key) })
}

// statesKeys reports whether each item has one of the keys, if there are any.
func statesKeys(items []*node.Node, keys schema.Keys) bool {
	return len(keys.Names) == 0 || !slices.ContainsFunc(items, func(item *node.Node) bool {
		return !slices.ContainsFunc(keys.Names, func(key string) bool { return schema.KeyOf(item, key) != nil })
	})
}

// restatesList reports whether the patch's list holds every item that is there, and so can replace the list.
func (m *Merger) restatesList(base *node.Node, patch listPatch, at site) bool {
	refersToItems := func(item *node.Node) bool {
		return item.Get(globDirective) != nil || item.Get(PatchDirective) != nil || item.Any(isEdit) || workload.IsGlob(nameOf(item))
	}
	if len(patch.deletes) > 0 || m.IfAbsent && !base.Absent() || len(patch.items) < len(base.Elements()) || slices.ContainsFunc(patch.items, refersToItems) {
		return false
	}
	if len(base.Elements()) == 0 {
		return true
	}
	trial := Merger{Options: m.Options} // its problems are reported when the list is merged
	built := make([]*node.Node, len(patch.items))
	for i, item := range patch.items {
		built[i] = trial.build(item, at.item("", nil, item))
	}
	return len(missingFrom(built, base.Elements())) == 0
}
