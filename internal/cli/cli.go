// Package cli is the commands of the patchset program. It holds flags and printing; the work is in app.
package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/version"
)

// The exit codes.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// Streams are the program's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// usagef returns a fault in the command line that a command finds itself.
func usagef(format string, args ...any) error { return workspace.Usagef(format, args...) }

func isUsageError(err error) bool {
	_, isUsage := errors.AsType[workspace.UsageError](err)
	return isUsage
}

// errShown fails a command whose output has said why.
var errShown = errors.New("failed")

// failure is an error from running a command, as against one from reading its arguments.
type failure struct{ cause error }

func (f failure) Error() string { return f.cause.Error() }

// action adapts a command's work to cobra, which has one kind of error for everything.
func action(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := work(cmd, args)
		if err == nil || isUsageError(err) {
			return err
		}
		return failure{err}
	}
}

// Run runs the program, and returns its exit code.
func Run(ctx context.Context, args []string, streams Streams) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...))
	root.SetIn(streams.In)
	root.SetOut(streams.Out)
	root.SetErr(streams.Err)
	cmd, err := root.ExecuteContextC(ctx)
	failed, ran := errors.AsType[failure](err)
	switch {
	case err == nil:
		return exitOK
	case !ran:
		cmd.PrintErrf("error: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	case !errors.Is(failed.cause, errShown):
		cmd.PrintErr(diag.From(failed.cause, diag.Position{}).Text())
	}
	return exitFailed
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "patchset",
		Short: "Patch Kubernetes manifests that others wrote, without forking them",
		Long: "PatchSet renders Kubernetes manifests with CRD-aware merge patches and container\n" +
			"wildcards. A patch that misses is an error.\n\n" +
			"Exit codes: 0 done, 1 failed, 2 wrong usage.",
		Example:       "  patchset init upstream.yaml\n  patchset diff\n  patchset render | kubectl apply --server-side -f -",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 80 "))
	root.AddCommand(
		newRenderCommand(), newDiffCommand(), newCheckCommand(), newExplainCommand(), newImagesCommand(), newInitCommand(), newDeriveCommand(),
		newPublishCommand(),
		newFnCommand(), newCmpCommand(), newCompletionCommand(),
		newPrintCommand("version", "Print the version", "  patchset version", "patchset "+version.String()+"\n"),
		newSchemaCommand(),
	)
	return root
}

func newPrintCommand(name, short, example, text string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: example, Args: cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error { return write(cmd, text) }),
	}
}

func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion bash|zsh|fish|powershell",
		Short:     "Print the completion script for a shell",
		Example:   "  source <(patchset completion bash)\n  patchset completion fish > ~/.config/fish/completions/patchset.fish",
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			switch root, out := cmd.Root(), cmd.OutOrStdout(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			default:
				return root.GenPowerShellCompletionWithDesc(out)
			}
		}),
	}
}

func write(cmd *cobra.Command, text string) error {
	_, err := io.WriteString(cmd.OutOrStdout(), text)
	return err
}

func isTerminal(stream io.Writer) bool {
	file, isFile := stream.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}
