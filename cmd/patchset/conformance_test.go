package main

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// TestConformance runs the contract's cases. CONTRIBUTING.md describes their parts.
func TestConformance(t *testing.T) {
	cases, err := filepath.Glob("testdata/conformance/*/*.txtar")
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(cases), 219)
	for _, path := range cases {
		t.Run(strings.TrimPrefix(path, "testdata/conformance/"), func(t *testing.T) {
			t.Parallel()
			files, steering := readCase(t, path)
			command := patchset(t, files)
			command.Stdin, command.Env = steering["run.stdin"], append(command.Env, lines(steering["run.env"])...)
			got := command.Run(t, strings.Fields(cmp.Or(steering["run.command"], "render")+" "+steering["run.args"])...)

			said := got.Stderr
			if code, isReport := steering["want.exit"]; isReport {
				said += got.Stdout
				assert.Equal(t, strings.TrimSpace(code), strconv.Itoa(got.Code), said)
				assertMentions(t, said, steering["want.text"])
			} else {
				assertRendered(t, steering, got)
			}
			for _, line := range lines(steering["want.lacks"]) {
				assert.NotContains(t, said, line)
			}
		})
	}
}

func assertRendered(t *testing.T, steering fixture.Files, got fixture.Outcome) {
	if _, fails := steering["want.error"]; fails {
		assert.Equal(t, 1, got.Code, got.Stderr)
		assert.Empty(t, got.Stdout)
		assertMentions(t, got.Stderr, steering["want.error"])
		return
	}
	require.Zero(t, got.Code, got.Stderr)
	assert.Equal(t, objects(t, steering["want.yaml"]), objects(t, got.Stdout))
	for _, text := range append(lines(steering["want.text"]), steering["want.verbatim"]) {
		assert.Contains(t, got.Stdout, text)
	}
	_, warns := steering["want.warning"]
	assert.Equal(t, warns, strings.Contains(got.Stderr, "warning:"), got.Stderr)
	if notes, judged := steering["want.note"]; judged {
		assert.Equal(t, notes != "", strings.Contains(got.Stderr, "note:"), got.Stderr)
	}
	assertMentions(t, got.Stderr, steering["want.warning"]+steering["want.note"])
}

func assertMentions(t *testing.T, said, wanted string) {
	t.Helper()
	for _, line := range lines(wanted) {
		assert.Contains(t, strings.ToLower(said), strings.ToLower(line))
	}
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func readCase(t *testing.T, path string) (files, steering fixture.Files) {
	archive, err := txtar.ParseFile(path)
	require.NoError(t, err)
	files, steering = fixture.Files{}, fixture.Files{}
	for _, part := range archive.Files {
		if strings.HasPrefix(part.Name, "want.") || strings.HasPrefix(part.Name, "run.") {
			steering[part.Name] = string(part.Data)
		} else {
			files[part.Name] = string(part.Data)
		}
	}
	for name := range files {
		files[name] = savedAs(t, files[name], steering["run.saved-as"])
	}
	return files, steering
}

func savedAs(t *testing.T, text, forms string) string {
	if strings.Contains(forms, "crlf") {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if strings.Contains(forms, "bom") {
		text = "\ufeff" + text
	}
	if !strings.Contains(forms, "utf-16") {
		return text
	}
	encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

// objects reads a stream as Kubernetes does.
func objects(t *testing.T, stream string) []any {
	t.Helper()
	var all []any
	for _, document := range regexp.MustCompile(`(?m)^---( .*)?$`).Split(stream, -1) {
		var object any
		require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object))
		if object != nil {
			all = append(all, object)
		}
	}
	return all
}
