package v1alpha1_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

// everyField is also what this version promises to go on reading.
const everyField = `
  sourceRef: {kind: GitRepository, name: a, namespace: b}
  path: ./config
  ignore: metadata.yaml
  interval: 1h30m
  timeout: 90s
  suspend: true
  patches:
  - name: a
    patch: "a: b"
    optional: true
    options: {allowNameChange: true, allowKindChange: true, createParents: true, ifAbsent: true, notes: Fail}
    target:
      {group: a, version: b, kind: c, name: d, namespace: e, labelSelector: f, annotationSelector: g, exclude: [{kind: h, exclude: [{name: i}]}]}
  podPatches: [{name: b, patch: "a: b", optional: true, parentTarget: {kind: a}, options: {ifAbsent: true}}]
  containerPatches:
  - {name: c, patch: "a: b", optional: true, parentTarget: {kind: a}, options: {ifAbsent: true},
     containers: {names: [a], excludeNames: [b], images: [c], fields: [d], index: 0}}
  patchesFrom: [{sourceRef: {kind: Bucket, name: a}, path: a, restrictTo: {kind: a}, with: {A: [1, {b: c}]}}]
  resources:
  - {sourceRef: {kind: Bucket, name: a}, path: a, ignore: b, optional: true, configMap: {name: c, namespace: d}}
  - {url: "https://a.example/b", digest: DIGEST}
  - {objects: "a: b"}
  namespace: {to: a, from: b, exclude: [{kind: c}], mentions: Rewrite}
  images: [{name: a, newName: b, newTag: c, digest: DIGEST, optional: true}]
  allowedImages: [a]
  restartOnConfigChange: true
  notes: Ignore
  schemas: [{url: "https://a.example/b", digest: DIGEST, path: c}]
  clusterSchemas: true
  listRules: [{target: {kind: a}, path: b, keys: [c], strategy: append}]
  listLoss: Warn
  variables: {values: {A: b}, keep: [C], target: {kind: d}}
  imageMirrors: [{from: a, to: b, everywhere: true}]
  workloads: [{target: {kind: a}, at: spec.a, pod: {spec.nodeSelector: b}, containers: {c: {env: d}}}]
  podSecurity: {level: restricted, version: v1.33, fix: true, exclude: [{kind: a}]}
  validation: Ignore
  strict: true
  output:
    clusterAPIProvider: {version: v1.2.3, name: a, namespace: b, labels: {c: d}, metadata: {sourceRef: {kind: OCIRepository, name: e}}}
`

func TestTheAPIServerValidates(t *testing.T) {
	cluster := stack.NewCluster(t)
	tenant := cluster.NewNamespace(t, nil)
	digest := fixture.Digest("")

	t.Run("every field is stored", func(t *testing.T) {
		written := fixture.PatchSet("all", strings.ReplaceAll(everyField, "DIGEST", digest))
		tenant.Apply(written)
		stored := stack.Objects(t, tenant.Kubectl(t, "-n", tenant.Name, "get", "patchset/all", "-o", "yaml"))[0]
		assert.Equal(t, stack.Objects(t, written)[0].Object["spec"], stored.Object["spec"])
		assert.Regexp(t, `^NAME +STATE +READY +MESSAGE +AGE\nall +`+string(v1alpha1.StatePending), tenant.Kubectl(t, "-n", tenant.Name, "get", "patchsets"))
	})

	t.Run("server-side apply may empty any map", func(t *testing.T) {
		const ref = "sourceRef: {kind: GitRepository, name: a}"
		const source = "  " + ref + "\n"
		for full, emptied := range map[string]string{
			"removals: {allow: [{kind: A}]}":                                           "removals: {}",
			"removals: {maxPercent: 1}":                                                "removals: null",
			"variables: {values: {A: b}}":                                              "variables: {values: {}}",
			"variables: {keep: [A]}":                                                   "variables: {}",
			"helm: {namespace: a, values: {disk: {size: 1}}}":                          "helm: {namespace: a, values: {disk: {}}}",
			"helm: {namespace: a, values: {disk: 1}}":                                  "helm: {namespace: a, values: {}}",
			"patchesFrom: [{" + ref + ", with: {A: {b: c}}}]":                          "patchesFrom: [{" + ref + ", with: {A: {}}}]",
			"output: {clusterAPIProvider: {version: v1.2.3, metadata: {" + ref + "}}}": "output: {}",
		} {
			tenant.Apply(fixture.PatchSet("emptied", source+"  "+full+"\n"))
			written := fixture.PatchSet("emptied", source+"  "+emptied+"\n")
			require.NoError(t, tenant.TryApply(written))
			stored := stack.Objects(t, tenant.Kubectl(t, "-n", tenant.Name, "get", "patchset/emptied", "-o", "yaml"))[0]
			assert.Equal(t, stack.Objects(t, written)[0].Object["spec"], stored.Object["spec"], emptied)
		}
	})

	t.Run("patterns let a placeholder through", func(t *testing.T) {
		require.NoError(t, tenant.TryApply(fixture.PatchSet("open", "  {parameters: [{name: A}], url: '${A}', digest: 'sha256:${A}', "+
			"helm: {namespace: 'team-${A}'}, podSecurity: {level: baseline, version: '${A}'}}\n")))
	})

	t.Run("helm may only describe the cluster", func(t *testing.T) {
		require.NoError(t, tenant.TryApply(fixture.PatchSet("described", "  {sourceRef: {kind: GitRepository, name: a}, ignore: a, helm: {apiVersions: []}}\n")))
	})

	t.Run("faults are refused", func(t *testing.T) {
		const source = "sourceRef: {kind: GitRepository, name: a}, "
		for spec, says := range map[string]string{
			"path: a": "exactly one of sourceRef and url",
			source + "url: 'https://a.example', digest: '" + digest + "'": "exactly one of sourceRef and url",
			"url: 'https://a.example'":                                    "a url is always pinned",
			"url: 'https://a.example', digest: 'md5:00'":                  "spec.digest",
			"url: 'file:///a', digest: '" + digest + "'":                  "spec.url",
			"sourceRef: {kind: HelmRepository, name: a}":                  "Unsupported value",
			source + "patches: [{path: a.yaml}]":                          "use patchesFrom",
			source + "podPatches: [{path: a.yaml}]":                       "use patchesFrom",
			source + "containerPatches: [{name: a}]":                      "patch is required",
			source + "patchesFrom: [{path: a}]":                           "exactly one of sourceRef and url",
			source + "schemas: [{path: a}]":                               "exactly one of sourceRef and url",
			source + "resources: [{path: a}]":                             "exactly one of sourceRef, url and objects",
			source + "resources: [{objects: a, path: b}]":                 "objects goes with none",
			source + "helm: {kubeVersion: 1.30.0, skipCRDs: true}":        "namespace is required",
			source + "interval: soon":                                     "spec.interval",
			source + "listLoss: Ignore":                                   "Unsupported value",
			source + "listRules: [{path: a, strategy: shuffle}]":          "Unsupported value",
			source + "podSecurity: {version: v1.33}":                      "level is required",
			source + "podSecurity: {level: baseline, fix: true}":          "fix needs level restricted",
			source + "patchs: []":                                         "patchs",
		} {
			assert.ErrorContains(t, tenant.TryApply(fixture.PatchSet("bad", fmt.Sprintf("  {%s}\n", spec))), says, spec)
		}
	})

	t.Run("the samples are accepted", func(t *testing.T) {
		for _, pattern := range []string{"*.yaml", "library/clusters/*.yaml", "cluster-api-operator/patchset.yaml"} {
			samples, err := filepath.Glob(fixture.Root("config", "samples", pattern))
			require.NoError(t, err)
			require.NotEmpty(t, samples)
			for _, sample := range samples {
				assert.Contains(t, cluster.Kubectl(t, "apply", "--dry-run=server", "-f", sample), "patchset.patchset.dev/")
			}
		}
	})
}
