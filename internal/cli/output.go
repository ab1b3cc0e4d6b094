package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

// The values of --format.
const (
	formatText     = "text"
	formatMarkdown = "markdown"
	formatJSON     = "json"
)

// format is a --format flag.
type format struct {
	value   string
	allowed []string
}

func bindFormat(cmd *cobra.Command, allowed ...string) *format {
	f := &format{value: formatText, allowed: allowed}
	cmd.Flags().Var(f, "format", "one of: "+strings.Join(allowed, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
	return f
}

func (f *format) String() string { return f.value }
func (f *format) Type() string   { return "FORMAT" }

func (f *format) Set(value string) error {
	if !slices.Contains(f.allowed, value) {
		return fmt.Errorf("it is one of: %s", strings.Join(f.allowed, ", "))
	}
	f.value = value
	return nil
}

func viewOptions(cmd *cobra.Command) view.Options {
	return view.Options{Color: isTerminal(cmd.OutOrStdout()) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// showDiagnostics shows a render's diagnostics, and fails if one is an error.
func showDiagnostics(cmd *cobra.Command, result *render.Result) error {
	cmd.PrintErr(result.Diagnostics.Text() + result.Notes.Text())
	if result.Diagnostics.Failed() {
		return errShown
	}
	return nil
}

// finish is showDiagnostics, and writes --report. The report is made only if it is asked for.
func (in *inputs) finish(cmd *cobra.Command, result *render.Result, facts func() *report.Report) error {
	failed := showDiagnostics(cmd, result)
	if in.report != "" {
		if err := writeFile(in.report, asJSON(facts())); err != nil {
			return err
		}
	}
	return failed
}

func reportOn(result *pipeline.Result) *report.Report {
	facts := report.New(result.Result, result.Manifests)
	for _, chart := range result.Charts {
		facts.Charts = append(facts.Charts, chart.ChartStatus)
	}
	return facts
}

func asJSON[Facts *report.Report | *report.Images | *report.Check](facts Facts) *bytes.Buffer {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(facts) // a report holds nothing that has no JSON form
	return &text
}

func writeTo(out io.Writer, content io.WriterTo) error {
	_, err := content.WriteTo(out)
	return err
}

// writeFile replaces a file whole or not at all. What is not a plain file, such as a pipe, is written to.
func writeFile(path string, content io.WriterTo) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
		if err != nil {
			return err
		}
		return errors.Join(writeTo(file, content), file.Close())
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".patchset-")
	if err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	defer os.Remove(temporary.Name())
	if err := errors.Join(writeTo(temporary, content), temporary.Chmod(0o644), temporary.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return os.Rename(temporary.Name(), path)
}
