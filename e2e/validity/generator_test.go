package validity_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// habits are merge patches as people write them, right and mistaken, by what they are for.
type habits map[string][]json.RawMessage

func readHabits(t *testing.T) habits {
	var read habits
	require.NoError(t, yaml.Unmarshal([]byte(fixture.Read(t, "testdata/habits.yaml")), &read))
	return read
}

// generator makes patches. Most change one random place of the object, with no regard to what
// validation knows.
type generator struct {
	*rand.Rand
	t      *testing.T
	habits habits
}

func (g generator) patchFor(object string) (spec v1alpha1.PatchSetSpec, written string) {
	root := stack.Objects(g.t, object)[0]
	scope := root.GetKind()
	if strings.Contains(object, "containers:") {
		scope = []string{scope, "pod", "container"}[g.IntN(3)]
	}
	if choices := g.habits[scope]; len(choices) > 0 && g.IntN(3) == 0 {
		written = string(choices[g.IntN(len(choices))])
	} else {
		all := places("/metadata/labels/app", "kiln")
		for _, name := range []string{"spec", "webhooks", "rules", "subjects", "roleRef", "data"} {
			if value, has := root.Object[name]; has {
				all = append(all, places("/"+name, value)...)
			}
		}
		text, err := json.Marshal(g.operations(all[g.IntN(len(all))]))
		require.NoError(g.t, err)
		scope, written = "", string(text)
	}
	switch body := (v1alpha1.PatchBody{Patch: written}); scope {
	case "pod":
		spec.PodPatches = []v1alpha1.PodPatch{{PatchBody: body}}
	case "container":
		spec.ContainerPatches = []v1alpha1.ContainerPatch{{PatchBody: body}}
	default:
		spec.Patches = []v1alpha1.Patch{{PatchBody: body, Target: &v1alpha1.Target{Selector: v1alpha1.Selector{Kind: ".*"}}}}
	}
	return spec, root.GetKind() + " " + written
}

type place struct {
	pointer string
	value   any
}

func places(pointer string, value any) []place {
	found := []place{{pointer, value}}
	switch typed := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(typed)) {
			found = append(found, places(pointer+"/"+strings.ReplaceAll(name, "/", "~1"), typed[name])...)
		}
	case []any:
		for i, item := range typed {
			found = append(found, places(fmt.Sprint(pointer, "/", i), item)...)
		}
	}
	return found
}

func (g generator) operations(at place) []map[string]any {
	_, notAnIndex := strconv.Atoi(path.Base(at.pointer))
	switch roll := g.IntN(10); {
	case roll < 2:
		return []map[string]any{{"op": "remove", "path": at.pointer}}
	case roll == 2 && notAnIndex == nil:
		return []map[string]any{{"op": "add", "path": at.pointer, "value": at.value}}
	case roll == 2:
		return []map[string]any{{"op": "move", "from": at.pointer, "path": at.pointer + "s"}}
	}
	return []map[string]any{{"op": "replace", "path": at.pointer, "value": g.other(at.value)}}
}

// other returns a value that someone might write in the place of another.
func (g generator) other(value any) any {
	var choices []any
	switch typed := value.(type) {
	case string:
		choices = []any{strings.ToLower(typed), strings.ToUpper(typed), typed + "x", typed + "_2", "other", "two words", "", 8080, true}
	case bool:
		choices = []any{!typed, !typed, "true"}
	case []any:
		choices = []any{[]any{}, typed[:len(typed)/2], "a", map[string]any{}}
	case map[string]any:
		choices = []any{map[string]any{}, map[string]any{}, []any{typed}, "a"}
	default:
		choices = []any{0, 1, 2, 20, -1, 100000, 1.5, "2"}
	}
	return choices[g.IntN(len(choices))]
}
