package change_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

func masked(t *testing.T, text string) (before, after *node.Node) {
	parsed, err := node.Parse(text, diag.Position{}, limit.NewUsage())
	require.NoError(t, err)
	return parsed.Root, change.Mask(manifest.ID{Kind: "ConfigMap"}, nil, parsed.Root)
}

func TestASecretInsideAnotherObjectIsMasked(t *testing.T) {
	for name, text := range map[string]string{
		"a provider's components": `data: {components: "kind: Service\n---\nkind: Secret\n# was hunter2\nstringData: {a: hunter2}\n"}`,
		"compressed components":   `binaryData: {components: hunter2}`,
		"a list":                  `data: {a: "kind: List\nitems: [{kind: Secret, data: {a: hunter2}}]"}`,
		"JSON":                    `data: {a: '{"kind": "Secret", "data": {"a": "hunter2"}}'}`,
		"a template":              `data: {a: "kind: Secret\nmetadata: {{ .x }}\ndata: {a: hunter2}"}`,
		"a chart's values":        `spec: {values: {extraObjects: [{kind: Secret, stringData: {a: hunter2}}]}}`,
	} {
		_, after := masked(t, text)
		assert.NotContains(t, after.YAML(), "hunter2", name)
		assert.Contains(t, after.YAML(), change.Masked, name)
	}
}

func TestAReferenceToASecretIsShown(t *testing.T) {
	before, after := masked(t, `{valuesFrom: [{kind: Secret, name: a}], data: {a: "data: {ref: {kind: Secret, name: a}}"}}`)
	assert.Same(t, before, after)
}

func TestALineOfAnEnvFileThatBecameAKeyIsMasked(t *testing.T) {
	secret, _ := masked(t, `{data: {"PASSWORD: hunter2": YQ==, hunter2: "", lasthunter2: PQ==, USER: YQ==}}`)
	shown := change.Mask(manifest.ID{Kind: "Secret"}, nil, secret).YAML()
	assert.NotContains(t, shown, "hunter2")
	assert.Contains(t, shown, "USER")
}
