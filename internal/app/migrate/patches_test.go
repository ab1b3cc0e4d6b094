package migrate

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/project"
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
	d := &Drafter{Workspace: workspace.New(workspace.Options{}), File: filepath.Join(dir, project.DefaultFile)}
	l, err := readLayer(dir)
	require.NoError(t, err)
	o, err := d.overlayOf(t.Context(), l)
	require.NoError(t, err)
	defer o.close()
	migration, err := o.migrate(t.Context(), Original{}, Origin{})
	require.NoError(t, err)

	result := migration.Result
	require.Empty(t, result.Diagnostics, migration.File.Text)
	assert.Contains(t, result.Output[0].Text(), "--second")
	assert.NotContains(t, result.Output[0].Text(), "first")
}
