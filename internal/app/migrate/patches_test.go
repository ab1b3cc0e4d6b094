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

func migrated(t *testing.T, dir string) Migration {
	d := &Drafter{Workspace: workspace.New(workspace.Options{}), File: filepath.Join(dir, project.DefaultFile)}
	l, err := readLayer(dir)
	require.NoError(t, err)
	o, err := d.overlayOf(t.Context(), l)
	require.NoError(t, err)
	defer o.close()
	migration, err := o.migrate(t.Context(), Original{}, Origin{})
	require.NoError(t, err)
	require.Empty(t, migration.Result.Diagnostics, migration.File.Text)
	return migration
}

func TestAListThatAnEarlierPatchWroteIsReplaced(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: kiln}\nspec: {containers: [{name: app, image: i}]}\n"
	dir := fixture.Files{"pod.yaml": pod, "kustomization.yaml": `
resources: [pod.yaml]
patches:
- {target: {kind: Pod}, patch: 'spec: {containers: [{name: app, args: [--first]}]}'}
- {target: {kind: Pod}, patch: '[{"op": "add", "path": "/spec/containers/0/command", "value": ["first"]}]'}
- {target: {kind: Pod}, patch: 'spec: {containers: [{name: app, args: [--second], command: [second]}]}'}
`}.Write(t)
	result := migrated(t, dir).Result
	assert.Contains(t, result.Output[0].Text(), "--second")
	assert.NotContains(t, result.Output[0].Text(), "first")
}

func TestAnAddOverAListStillReplacesIt(t *testing.T) {
	const pods = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: app, image: i, args: [old], command: [old]}]}}\n---\n" +
		"{apiVersion: v1, kind: Pod, metadata: {name: b}, spec: {containers: [{name: app, image: i, args: [old]}]}}\n"
	migration := migrated(t, fixture.Files{"pods.yaml": pods, "kustomization.yaml": `
resources: [pods.yaml]
patches:
- target: {kind: Pod}
  patch: |
    - {op: add, path: /spec/containers/0/args, value: [new]}
    - {op: add, path: /spec/containers/0/command, value: [new]}
`}.Write(t))
	assert.Contains(t, migration.File.Text, "{op: replace, path: /spec/containers/0/args")
	assert.NotContains(t, migration.Result.Output[0].Text(), "old")
}
