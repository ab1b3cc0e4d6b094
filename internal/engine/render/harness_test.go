package render_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
	"github.com/patchset-dev/patchset/internal/output/pack"
)

// rule is one rule of the contract, as an example.
type rule struct {
	// spec is the PatchSet's, as the inside of a flow map. files lie beside it.
	input, spec string
	files       fixture.Files
	// want is the output as Kubernetes reads it; if it is empty, the render must fail.
	want string
	// says are texts that the diagnostics must hold. Without any, there must be no diagnostic.
	says []string
	// text is what the output must hold to the letter.
	text string
}

func renderWith(t *testing.T, input, spec string, files fixture.Files) *pack.Packed {
	t.Helper()
	dir := files.Write(t)
	fixture.Files{"patchset.yaml": fixture.PatchSet("test", "  {"+spec+"}\n")}.WriteInto(t, dir)
	read, err := project.Read(tree.Local(filepath.Join(dir, "patchset.yaml")))
	if err != nil {
		return pipeline.Failed(err).Packed
	}
	request := (&project.Sources{Project: read}).Request()
	request.Main = load.Documents(manifest.Read(manifest.File{Name: "input.yaml", Data: input}, limit.NewUsage()))
	result := render.Render(t.Context(), load.Load(t.Context(), request))
	requireExplained(t, result)
	return pack.Result(result)
}

func check(t *testing.T, rules map[string]rule) {
	t.Helper()
	for name, r := range rules {
		t.Run(name, func(t *testing.T) {
			result := renderWith(t, r.input, r.spec, r.files)
			said := result.Diagnostics.Text() + result.Notes.Text()
			require.Equal(t, r.want == "", result.Diagnostics.Failed(), "%s%s", said, result.Manifests)
			assert.Equal(t, fixture.Decoded(t, r.want), fixture.Decoded(t, result.Manifests.String()))
			assert.Contains(t, result.Manifests.String(), r.text)
			assert.Equal(t, len(r.says) == 0, said == "", said)
			for _, text := range r.says {
				assert.Contains(t, said, text)
			}
		})
	}
}

func object(apiVersion, kind, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: kiln}\n%s\n", apiVersion, kind, rest)
}

func pod(spec string) string { return object("v1", "Pod", "spec: {"+spec+"}") }
func pot(spec string) string { return object("example.test/v1", "Pot", "spec: {"+spec+"}") }

// app is a Pod with one container that has the given further fields.
func app(fields string) string { return pod("containers: [{name: app, image: i, " + fields + "}]") }

// patch is a spec with one patch for the object called kiln.
func patch(body string, settings ...string) string {
	return fmt.Sprintf("patches: [{target: {name: kiln}, patch: %q, %s}]", body, strings.Join(settings, ", "))
}

func patchSpec(fields string, settings ...string) string {
	return patch("spec: {"+fields+"}", settings...)
}

func patchApp(fields string, settings ...string) string {
	return patchSpec("containers: [{name: app, "+fields+"}]", settings...)
}

// potCRD describes a Pot whose spec has the given properties.
func potCRD(properties string) string {
	return "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: pots.example.test}\n" +
		"spec: {group: example.test, names: {kind: Pot}, versions: [{name: v1, schema: {openAPIV3Schema: " +
		"{type: object, properties: {spec: {type: object, properties: {" + properties + "}}}}}}]}\n"
}

const (
	ifAbsent        = "options: {ifAbsent: true}"
	containerSchema = "{type: object, properties: {name: {type: string}, image: {type: string}, command: {}, args: {}, env: {}, tty: {}}}"
)

func says(texts ...string) []string { return texts }
