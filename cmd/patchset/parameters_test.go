package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/patchset-dev/patchset/internal/fixture"
)

func TestParametersFillSourcesAndTypedFields(t *testing.T) {
	command := patchset(t, fixture.Files{"east/a.yaml": fixture.ConfigMap("a", "${ZONE}"), "patchset.yaml": fixture.PatchSet("test", `
  parameters: [{name: ZONE}, {name: STRICT, default: false}, {name: TEAM, default: 7}, {name: IMAGES, default: [registry.example]}]
  sourceRef: {kind: GitRepository, name: "fleet-${ZONE}"}
  strict: ${STRICT}
  allowedImages: ${IMAGES}
  namespace:
    to: ${TEAM}
  patches: [{target: {name: a}, patch: 'data: {gone: null}'}]
`)})
	east := []string{"render", "--source", "fleet-east=east", "--set", "ZONE=east"}
	got := command.Run(t, east...)
	assert.Contains(t, got.Stdout, `namespace: "7"`, got.Stderr)
	assert.Contains(t, got.Stdout, "${ZONE}", "the input is left alone")
	assert.Contains(t, command.Run(t, append(east, "--set", "STRICT=true")...).Stderr, "error: patchset.yaml")
	assert.Regexp(t, "strict: .*boolean", command.Run(t, append(east, "--set", "STRICT=yes")...).Stderr)
	assert.Contains(t, command.Run(t, "render").Stderr, "the parameter ZONE has no value")
}

func TestValuesFromThePlugin(t *testing.T) {
	files := fixture.Files{"a.yaml": "{apiVersion: example.test/v1, kind: Pot, metadata: {name: a}}", "patchset.yaml": fixture.PatchSet("test", `
  parameters: [{name: SIZE, default: 1}, {name: ARGOCD_APP_REVISION_SHORT, default: none}]
  path: a.yaml
  patches:
  - target: {name: a}
    patch: |
      size: ${SIZE}
      revision: ${ARGOCD_APP_REVISION_SHORT}
`)}
	const fromEnv = "ARGOCD_ENV_SIZE=2"
	for want, env := range map[string][]string{
		"size: 1":             nil,
		"size: 2":             {fromEnv},
		"size: 3":             {fromEnv, `ARGOCD_APP_PARAMETERS=[{"name":"SIZE","string":"3"}]`},
		`size: "04"`:          {`ARGOCD_APP_PARAMETERS=[{"name":"variables","map":{"SIZE":"04"}},{"name":"SIZE","string":"3"}]`},
		`revision: "1234567"`: {"ARGOCD_APP_REVISION_SHORT=1234567"},
	} {
		command := patchset(t, files)
		command.Env = append(command.Env, env...)
		assert.Contains(t, command.Output(t, "cmp", "generate"), want)
	}
}
