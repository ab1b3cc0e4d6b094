package migrate_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/migrate"
	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func read(stream string) []manifest.Document {
	return manifest.Read(manifest.File{Name: "input.yaml", Data: stream}, limit.NewUsage())
}

func rendererOf(t *testing.T, upstream string) func(string) *render.Result {
	documents := read(upstream)
	return func(text string) *render.Result {
		parsed, err := project.Parse(tree.Local(project.DefaultFile), manifest.File{Name: project.DefaultFile, Data: text})
		require.NoError(t, err, text)
		request := (&project.Sources{Project: parsed}).Request()
		request.Main = load.Documents(documents)
		return render.Render(t.Context(), load.Load(t.Context(), request))
	}
}

// pairOf returns two versions of some objects. In a few, objects are also added, removed, renamed or moved.
func pairOf(t *testing.T, seed int) (upstream, edited string) {
	random := fixture.NewRandom(seed)
	before := random.Objects()
	after := random.Edited(before)
	first := random.IntN(len(before) - 1)
	before, after = before[first:first+2], after[first:first+2]
	switch i := random.IntN(len(before)); random.IntN(10) {
	case 0:
		before = slices.Delete(before, i, i+1)
	case 1:
		after = slices.Delete(after, i, i+1)
	case 2:
		metadata, _ := after[i]["metadata"].(fixture.Fields)
		metadata["name"] = fmt.Sprint("our-", metadata["name"])
	case 3:
		for _, object := range after[i:] {
			metadata, _ := object["metadata"].(fixture.Fields)
			metadata["namespace"] = "away"
		}
	}
	crd := fixture.LampCRD("a.test", "name")
	return fixture.Stream(crd, fixture.Written(t, before)), fixture.Stream(crd, fixture.Written(t, after))
}

func TestWhatIsDerivedGivesTheEditedObjects(t *testing.T) {
	const groups, pairs = 4, 500
	for group := range groups {
		t.Run(fmt.Sprint(group), func(t *testing.T) {
			t.Parallel()
			for seed := group * pairs; seed < (group+1)*pairs; seed++ {
				upstream, edited := pairOf(t, seed)
				var request derive.Request
				for _, document := range read(edited) {
					request.Wanted = append(request.Wanted, document.Objects...)
				}
				renderText := rendererOf(t, upstream)
				text, err := migrate.Derived("input.yaml", request, renderText)
				require.NoError(t, err, "seed %d\n%s\nedited:\n%s", seed, upstream, edited)
				require.ElementsMatch(t, fixture.Decoded(t, edited), fixture.Decoded(t, manifest.Write(renderText(text).Output).String()), "seed %d\n%s", seed, text)
				require.NotRegexp(t, `path: \S*/\d+\b`, text, "seed %d: an item is named by its index", seed)
			}
		})
	}
}
