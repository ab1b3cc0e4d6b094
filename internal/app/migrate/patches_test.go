package migrate

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func TestAListThatAnEarlierPatchWroteIsReplaced(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: kiln}\nspec: {containers: [{name: app, image: i}]}\n"
	dir := fixture.Files{"pod.yaml": pod, "kustomization.yaml": `
resources: [pod.yaml]
patches:
- {target: {kind: Pod}, patch: 'spec: {containers: [{name: app, args: [--first]}]}'}
- {target: {kind: Pod}, patch: '[{"op": "add", "path": "/spec/containers/0/command", "value": ["first"]}]'}
- {target: {kind: Pod}, patch: 'spec: {containers: [{name: app, args: [--second], command: [second]}]}'}
`}.Write(t)
	o := &overlay{file: filepath.Join(dir, project.DefaultFile)}
	o.renderText = func(text string) *render.Result {
		parsed, err := project.Parse(tree.Local(o.file), manifest.File{Name: o.file, Data: text})
		require.NoError(t, err, text)
		return render.Render(t.Context(), load.Load(t.Context(), (&project.Sources{Project: parsed}).Request()))
	}
	require.NoError(t, o.readKustomization(dir))
	migration, err := o.migrate(Migration{}, nil)
	require.NoError(t, err)

	result := o.renderText(migration.Files[0].Text)
	require.Empty(t, result.Diagnostics, migration.Files[0].Text)
	assert.Contains(t, result.Output[0].Text(), "--second")
	assert.NotContains(t, result.Output[0].Text(), "first")
}
