package released_test

import (
	"encoding"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// TestAllThatWasOfferedStillExists compares lists of facts, one to a line. A release may add lines.
func TestAllThatWasOfferedStillExists(t *testing.T) {
	var crd apiextensionsv1.CustomResourceDefinition
	require.NoError(t, yaml.Unmarshal([]byte(fixture.Read(t, fixture.Root("config", "crd", "patchset.dev_patchsets.yaml"))), &crd))
	offered := slices.Concat(
		flagsOf(t, cli), flagsOf(t, controller), jsonFields("report ", reflect.TypeFor[report.Report]()),
		crdFields("crd "+crd.Spec.Versions[0].Name, *crd.Spec.Versions[0].Schema.OpenAPIV3Schema),
	)
	slices.Sort(offered)
	if *record != "" {
		require.NoError(t, os.WriteFile(filepath.Join("testdata", *record, "surface.txt"), []byte(strings.Join(offered, "\n")+"\n"), 0o644))
	}
	for _, path := range recorded(t, "surface.txt") {
		gone := slices.DeleteFunc(strings.Split(strings.TrimSpace(fixture.Read(t, path)), "\n"), func(fact string) bool {
			return slices.Contains(offered, fact)
		})
		assert.Empty(t, gone, path)
	}
}

var (
	flagInHelp     = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)`)
	commandsInHelp = regexp.MustCompile(`Available Commands:\n((?:  .+\n)+)`)
)

// flagsOf returns the flags of a command, and those of its subcommands.
func flagsOf(t *testing.T, program string, command ...string) []string {
	outcome := fixture.Command{Path: program}.Run(t, append(command, "--help")...)
	help, name := outcome.Stdout+outcome.Stderr, strings.Join(append([]string{"flag", filepath.Base(program)}, command...), " ")
	var facts []string
	for _, found := range flagInHelp.FindAllStringSubmatch(help, -1) {
		if facts = append(facts, name+" "+found[2]); found[1] != "" {
			facts = append(facts, name+" "+found[1])
		}
	}
	if listed := commandsInHelp.FindStringSubmatch(help); listed != nil {
		for line := range strings.Lines(listed[1]) {
			facts = append(facts, flagsOf(t, program, append(slices.Clip(command), strings.Fields(line)[0])...)...)
		}
	}
	return facts
}

// crdFields states what is allowed, so that a field that became required shows as a missing line.
func crdFields(path string, schema apiextensionsv1.JSONSchemaProps) []string {
	facts := []string{path + " " + schema.Type}
	for _, value := range schema.Enum {
		facts = append(facts, path+" = "+string(value.Raw))
	}
	for name, property := range schema.Properties {
		facts = append(facts, crdFields(path+"."+name, property)...)
		if !slices.Contains(schema.Required, name) {
			facts = append(facts, path+"."+name+" is optional")
		}
	}
	if schema.Items != nil {
		facts = append(facts, crdFields(path+"[]", *schema.Items.Schema)...)
	}
	return facts
}

func jsonFields(path string, goType reflect.Type) []string {
	switch {
	case goType.Implements(reflect.TypeFor[json.Marshaler]()), goType.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return []string{path}
	case goType.Kind() == reflect.Pointer:
		return jsonFields(path, goType.Elem())
	case goType.Kind() == reflect.Slice:
		return jsonFields(path+"[]", goType.Elem())
	case goType.Kind() != reflect.Struct:
		return []string{path + " " + goType.Kind().String()}
	}
	var facts []string
	for field := range goType.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			facts = append(facts, jsonFields(path, field.Type)...)
		case name != "" && name != "-":
			facts = append(facts, jsonFields(path+"."+name, field.Type)...)
		}
	}
	return facts
}
