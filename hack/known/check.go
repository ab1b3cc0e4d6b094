package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/known"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// result is the outcome of checking one project.
type result struct {
	// versions counts the served versions of the project's kinds. rules and places count the checks made in them.
	versions, rules, places int
	mistakes                []string
	// unchecked names the rules and workloads that hold for none of the given CRDs.
	unchecked []string
}

func (r result) String() string {
	if r.versions == 0 {
		return "no CRD was given"
	}
	lines := []string{fmt.Sprintf("checked %d rules and %d places in %d versions of its kinds", r.rules, r.places, r.versions)}
	for _, name := range r.unchecked {
		lines = append(lines, "not checked: "+name)
	}
	for _, mistake := range r.mistakes {
		lines = append(lines, "MISTAKE: "+mistake)
	}
	return strings.Join(lines, "\n  ")
}

// servedKind is one served version of a CRD.
type servedKind struct {
	object *manifest.Object
	scope  schema.Scope
	root   *schema.Type
}

func (k servedKind) String() string { return k.object.Kind + " " + k.object.Version }

func check(project *known.Project, crds []*manifest.Object) (result, error) {
	part, err := plan.CompileKnown(project)
	if err != nil {
		return result{}, err
	}
	kinds, err := servedKinds(project, crds)
	if err != nil {
		return result{}, err
	}
	r := result{versions: len(kinds)}
	for _, kind := range kinds {
		r.checkScope(project, kind)
	}
	for i, rule := range part.Rules {
		before := r.rules
		for _, kind := range kinds {
			if rule.Target.Matches(kind.object) {
				r.rules++
				r.add(kind, rule.Path(), checkList(typeAt(kind.root, rule.Shape()), project.ListRules[i].Keys))
			}
		}
		if r.rules == before {
			r.unchecked = append(r.unchecked, fmt.Sprintf("%s of %s", rule.Path(), rule.Target))
		}
	}
	podTemplate := schema.NewCatalog(nil, nil, limit.NewUsage()).PodTemplate()
	for _, entry := range part.Workloads {
		r.checkWorkload(entry, entry.Places(podTemplate), kinds)
	}
	return r, nil
}

func servedKinds(project *known.Project, crds []*manifest.Object) ([]servedKind, error) {
	var kinds []servedKind
	for _, crd := range crds {
		usage := limit.NewUsage()
		root, err := crd.Root(usage)
		if err != nil {
			return nil, err
		}
		spec := root.Get("spec")
		id := manifest.ID{Group: spec.Get("group").Value(), Kind: spec.Get("names", "kind").Value()}
		_, hasGroup := project.Groups[id.Group]
		// Two projects may share a group, as Argo CD and Argo Rollouts do.
		if owner := known.ProjectOf(id.Group, id.Kind); !hasGroup || owner != nil && owner != project {
			continue
		}
		catalog := schema.NewCatalog(nil, nil, usage)
		catalog.AddCRD(schema.FromSchemas, crd)
		for _, version := range spec.Get("versions").Elements() {
			object := &manifest.Object{ID: id, Version: version.Get("name").Value()}
			place, err := catalog.Root(object)
			if err != nil {
				return nil, err
			}
			if version.Get("served").IsTrue() {
				kinds = append(kinds, servedKind{object: object, scope: schema.Scope(spec.Get("scope").Value()), root: place.Type()})
			}
		}
	}
	return kinds, nil
}

func (r *result) add(kind servedKind, subject, mistake string) {
	if mistake != "" {
		r.mistakes = append(r.mistakes, fmt.Sprintf("%s: %s: %s", kind, subject, mistake))
	}
}

func (r *result) checkScope(project *known.Project, kind servedKind) {
	group := project.Groups[kind.object.Group]
	name, listed := "namespaced", group.Namespaced
	if kind.scope == schema.ClusterWide {
		name, listed = "clusterScoped", group.ClusterScoped
	}
	if !slices.Contains(listed, kind.object.Kind) {
		r.add(kind, "scope", "the kind is not listed as "+name)
	}
}

func (r *result) checkWorkload(entry plan.Workload, places []workload.Place, kinds []servedKind) {
	isChecked := false
	for _, kind := range kinds {
		if !entry.Target.Matches(kind.object) {
			continue
		}
		isChecked = true
		for _, place := range places {
			r.places++
			r.add(kind, fmt.Sprintf("%s at %s", place.Field, place.Path), checkPlace(typeAt(kind.root, place.Path), place.Type))
		}
	}
	if !isChecked {
		r.unchecked = append(r.unchecked, fmt.Sprintf("a workload of %s", entry.Target))
	}
}

// typeAt returns the type at a path, or nil. A list item in the path may also be a condition on a map.
func typeAt(t *schema.Type, path change.Path) *schema.Type {
	for _, step := range path {
		if !step.IsItem {
			t = t.Field(step.Name)
			continue
		}
		key, _, _ := strings.Cut(step.Name, "=")
		if t.Item() != nil || key == "" {
			t = t.Item()
		}
		if key != "" && !t.Declares(key) {
			return nil
		}
	}
	return t
}

func checkList(list *schema.Type, keys []string) string {
	switch {
	case list == nil:
		return "the CRD has no such field"
	case list.Kind != schema.Array:
		return "it is not a list"
	case len(keys) == 0 && list.Items.Kind == schema.Object:
		return "its items are maps, and the rule has no keys"
	}
	for _, key := range keys {
		t := list.Items
		for name := range strings.SplitSeq(key, ".") {
			t = t.Field(name)
		}
		if t == nil {
			return "its items have no field " + key
		}
	}
	return ""
}

// checkPlace compares a place's type with Kubernetes' own. The place may have fewer fields or more, but
// not others in their stead.
func checkPlace(have, want *schema.Type) string {
	switch {
	case want == nil:
		return "Kubernetes has no such field"
	case have == nil:
		return "the CRD has no such field"
	case have.Kind != want.Kind && have.Kind != schema.Any:
		return fmt.Sprintf("its type is %s, and Kubernetes' is %s", have.Kind, want.Kind)
	case want.Kind == schema.Array:
		return checkPlace(have.Items, want.Items)
	}
	hasAll := have.Declares(slices.Collect(maps.Keys(want.Fields))...)
	for _, name := range slices.Sorted(maps.Keys(have.Fields)) {
		if want.Field(name) == nil && !hasAll {
			return fmt.Sprintf("it has a field %s, which Kubernetes' type lacks", name)
		}
	}
	return ""
}
