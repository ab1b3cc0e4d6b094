package helm

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/patchset-dev/patchset/internal/engine/change"
)

// scalar is a string, number, boolean or null among values.
type scalar struct {
	path  change.Path
	value any
}

func (s scalar) isAmong(others []scalar) bool {
	return slices.ContainsFunc(others, func(other scalar) bool { return slices.Equal(other.path, s.path) })
}

// mapScalars returns a copy of a value with each scalar replaced.
func mapScalars(value any, at change.Path, replace func(scalar) any) any {
	switch value := value.(type) {
	case map[string]any:
		mapped := map[string]any{}
		for _, key := range sortedKeys(value) {
			mapped[key] = mapScalars(value[key], at.Field(key), replace)
		}
		return mapped
	case []any:
		mapped := make([]any, len(value))
		for i, item := range value {
			mapped[i] = mapScalars(item, at.Item(strconv.Itoa(i)), replace)
		}
		return mapped
	}
	return replace(scalar{at, value})
}

func scalarsOf(value any) (all []scalar) {
	mapScalars(value, nil, func(each scalar) any {
		all = append(all, each)
		return nil
	})
	return all
}

// valuesWith returns the given values with some scalars replaced.
func (t *templater) valuesWith(replaced []scalar, replace func(scalar) any) map[string]any {
	byPath := map[string]any{}
	for _, each := range replaced {
		byPath[each.path.String()] = replace(each)
	}
	values, _ := mapScalars(t.values, nil, func(each scalar) any {
		if replacement, isReplaced := byPath[each.path.String()]; isReplaced {
			return replacement
		}
		return each.value
	}).(map[string]any)
	return values
}

// valueAt follows map keys, and returns nil if there is no such value.
func valueAt(value any, path change.Path) any {
	for _, step := range path {
		entries, _ := value.(map[string]any)
		value = entries[step.Name]
	}
	return value
}

func (t *templater) hasDefault(path change.Path) bool {
	siblings, _ := valueAt(t.defaults, path[:len(path)-1]).(map[string]any)
	_, has := siblings[path.Last().Name]
	return has
}

// leaves returns the paths beneath a value at which there is no map, or an empty one.
func leaves(value any, at change.Path) []change.Path {
	inner, _ := value.(map[string]any)
	if len(inner) == 0 {
		return []change.Path{at}
	}
	var paths []change.Path
	for _, key := range sortedKeys(inner) {
		paths = append(paths, leaves(inner[key], at.Field(key))...)
	}
	return paths
}

// dependenciesOf returns a chart's dependencies, enabled or not, by the keys that their values are under.
func dependenciesOf(parent *chart.Chart) map[string]*chart.Chart {
	byKey := map[string]*chart.Chart{}
	for _, dependency := range parent.Dependencies() {
		isThis := func(declared *chart.Dependency) bool { return declared.Name == dependency.Name() }
		for _, declared := range parent.Metadata.Dependencies {
			if isThis(declared) {
				byKey[cmp.Or(declared.Alias, declared.Name)] = dependency
			}
		}
		if !slices.ContainsFunc(parent.Metadata.Dependencies, isThis) {
			byKey[dependency.Name()] = dependency
		}
	}
	return byKey
}

// switchesOf returns the dotted paths of the conditions and tags that turn a chart's dependencies on and off.
func switchesOf(parent *chart.Chart) (paths []string) {
	for _, declared := range parent.Metadata.Dependencies {
		for condition := range strings.SplitSeq(declared.Condition, ",") {
			paths = append(paths, strings.TrimSpace(condition))
		}
		for _, tag := range declared.Tags {
			paths = append(paths, "tags."+tag)
		}
	}
	return paths
}

// defaultsOf returns a chart's defaults with those of its dependencies, enabled or not.
func defaultsOf(of *chart.Chart) map[string]any {
	all, dependencies := map[string]any{}, dependenciesOf(of)
	for _, key := range slices.Sorted(maps.Keys(dependencies)) {
		own := defaultsOf(dependencies[key])
		all[key] = own
		if global, has := own["global"]; has {
			all = loader.MergeMaps(all, map[string]any{"global": global})
		}
	}
	return loader.MergeMaps(all, of.Values)
}

// bisect returns the values that each cause a fault, with few tests if they are few.
func bisect(candidates []scalar, anyIsFaulty func([]scalar) bool) []scalar {
	if len(candidates) == 0 || !anyIsFaulty(candidates) {
		return nil
	}
	if len(candidates) == 1 {
		return candidates
	}
	half := len(candidates) / 2
	return slices.Concat(bisect(candidates[:half], anyIsFaulty), bisect(candidates[half:], anyIsFaulty))
}
