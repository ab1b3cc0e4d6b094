package released_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// gave starts the names of the parts of an archive that hold what the release made of the others.
const gave = "gave."

func TestStoredPatchSetsGiveTheirObjectsAndReports(t *testing.T) {
	for _, path := range recorded(t, "*.txtar") {
		t.Run(path, func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			files, then := fixture.Files{}, fixture.Files{}
			for _, part := range archive.Files {
				if name, isResult := strings.CutPrefix(part.Name, gave); isResult {
					then[name] = string(part.Data)
				} else {
					files[part.Name] = string(part.Data)
				}
			}
			now := results(t, files)
			if filepath.Base(filepath.Dir(path)) == *record {
				save(t, path, archive, now)
				return
			}
			assert.Equal(t, fixture.Decoded(t, then["stdout"]), fixture.Decoded(t, now["stdout"]))
			var oldReport, newReport any
			require.NoError(t, json.Unmarshal([]byte(then["report"]), &oldReport))
			require.NoError(t, json.Unmarshal([]byte(now["report"]), &newReport))
			assertExtends(t, "report", oldReport, newReport)
		})
	}
}

func results(t *testing.T, files fixture.Files) fixture.Files {
	command := fixture.Command{Path: cli, Dir: files.Write(t)}
	reportFile := filepath.Join(t.TempDir(), "report.json")
	rendered := command.Run(t, "render", "--report", reportFile)
	require.Zero(t, rendered.Code, rendered.Stderr)
	report := fixture.Read(t, reportFile)
	compact, err := json.Marshal(json.RawMessage(report))
	require.NoError(t, err)
	return fixture.Files{"stdout": rendered.Stdout, "report": string(compact) + "\n"}
}

func save(t *testing.T, path string, archive *txtar.Archive, results fixture.Files) {
	archive.Files = slices.DeleteFunc(archive.Files, func(part txtar.File) bool { return strings.HasPrefix(part.Name, gave) })
	for _, name := range []string{"stdout", "report"} {
		archive.Files = append(archive.Files, txtar.File{Name: gave + name, Data: []byte(results[name])})
	}
	require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o644))
}

// assertExtends lets JSON gain fields, and items at the end of a list, and lets wording and layout change.
func assertExtends(t *testing.T, path string, then, now any) {
	switch old := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range old {
			if !slices.Contains([]string{"message", "hint", "origin", "digest"}, name) {
				assertExtends(t, path+"."+name, value, fields[name])
			}
		}
	case []any:
		items, _ := now.([]any)
		require.GreaterOrEqual(t, len(items), len(old), path)
		for i, item := range old {
			assertExtends(t, fmt.Sprintf("%s[%d]", path, i), item, items[i])
		}
	default:
		assert.Equal(t, then, now, path)
	}
}
