package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

var update = flag.Bool("update", false, "rewrite the outputs in the docs and transcripts")

// TestTranscripts runs the examples of the docs, and the transcripts in testdata. A page starts in a
// copy of the quick start. A fenced block marked file=NAME is written there, and each $ line of a
// console block is run, and must print all that follows it and nothing else. A block marked "yaml spec"
// is a part of the spec of patchset.yaml, for upstream.yaml, and must render without a word.
func TestTranscripts(t *testing.T) {
	transcripts, err := filepath.Glob("testdata/transcripts/*.md")
	require.NoError(t, err)
	docs, err := filepath.Glob(fixture.Root("docs", "*.md"))
	require.NoError(t, err)
	for _, path := range slices.Concat(transcripts, docs, []string{fixture.Root("README.md")}) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			shell := patchset(t, nil)
			require.NoError(t, os.CopyFS(shell.Dir, os.DirFS(fixture.Root("config", "samples", "quickstart"))))
			shell.Path, shell.Env = "sh", append(shell.Env, fixture.OnPath(binary),
				"GIT_AUTHOR_NAME=test", "GIT_COMMITTER_NAME=test", "EMAIL=test@example.test")
			page := fixture.Read(t, path)
			played := play(t, shell, page)
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(played), 0o644))
				return
			}
			assert.Equal(t, page, played, "if the change is meant, run: go test ./cmd/patchset -run Transcripts -update")
		})
	}
}

// play returns the page with the outputs that its commands have now.
func play(t *testing.T, shell fixture.Command, page string) string {
	var played, body strings.Builder
	var fence, info string
	for line := range strings.Lines(page) {
		switch {
		case fence == "" && strings.HasPrefix(line, "```"):
			info = strings.TrimLeft(line, "`")
			fence, info = line[:len(line)-len(info)]+"\n", strings.TrimSpace(info)
		case line == fence:
			played.WriteString(playBlock(t, shell, info, body.String()))
			fence = ""
			body.Reset()
		case fence != "":
			body.WriteString(line)
			continue
		}
		played.WriteString(line)
	}
	return played.String()
}

func playBlock(t *testing.T, shell fixture.Command, info, body string) string {
	if _, name, isFile := strings.Cut(info, " file="); isFile {
		fixture.Files{name: body}.WriteInto(t, shell.Dir)
	}
	if info == "yaml spec" {
		spec := strings.ReplaceAll("\npath: upstream.yaml\n"+strings.TrimSpace(body), "\n", "\n  ")
		fixture.Files{"patchset.yaml": fixture.PatchSet("lantern", spec[1:]+"\n")}.WriteInto(t, shell.Dir)
		assert.Empty(t, shell.Output(t, "-c", "patchset render 2>&1 >/dev/null"), body)
	}
	if info != "console" {
		return body
	}
	var transcript strings.Builder
	for line := range strings.Lines(body) {
		if command, isCommand := strings.CutPrefix(line, "$ "); isCommand {
			outcome := shell.Run(t, "-c", "exec 2>&1; "+command)
			transcript.WriteString(line + outcome.Stdout)
			if outcome.Code != 0 {
				fmt.Fprintf(&transcript, "[exit %d]\n", outcome.Code)
			}
		}
	}
	return transcript.String()
}

func TestEveryCommandHasExamples(t *testing.T) {
	command := patchset(t, nil)
	for _, name := range []string{
		"", "render", "diff", "check", "derive", "explain", "images", "init", "publish", "fn", "schema", "version", "completion", "cmp", "cmp generate", "cmp parameters", "cmp discover",
	} {
		assert.Contains(t, command.Output(t, strings.Fields(name+" --help")...), "Examples:\n", name)
	}
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		assert.Contains(t, command.Output(t, "completion", shell), "__complete")
	}
	assert.Regexp(t, `^patchset \S+\n$`, command.Output(t, "version"))
}

func TestTheREADMEShowsSamplesThatRender(t *testing.T) {
	for sample, patched := range map[string]string{
		"quickstart":  "HTTPS_PROXY",
		"chart":       "(?s)replicas: 2.*mirror.example.*pool: infra",
		"cluster-api": `(?s)/etc/hosts.*90-maps.*swapoff -a, sysctl.*external}, {name: max-pods, value: "250"}]`,
	} {
		file := fixture.Root("config", "samples", sample, "patchset.yaml")
		assert.Contains(t, fixture.Read(t, fixture.Root("README.md")), fixture.Read(t, file))
		assert.Regexp(t, patched, patchset(t, nil).Output(t, "render", "--strict", "-f", file))
	}
}
