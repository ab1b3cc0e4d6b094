package cli

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/input/history"
	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

const formatGitHub = "github"

type checkCommand struct {
	inputs
	review
	format *format
}

func newCheckCommand() *cobra.Command {
	var c checkCommand
	cmd := &cobra.Command{
		Use:   "check [PATH]...",
		Short: "Render every PatchSet beneath the paths",
		Long: "Check renders the PatchSets beneath the paths (by default, .) as each cluster\n" +
			"gets them from Flux Kustomizations and Argo CD Applications, or else as files.\n" +
			"Sources are looked up in the whole repository, and a GitRepository that names it\n" +
			"is the working tree. Libraries are checked through their users.\n\n" +
			"With --since it shows what has changed in the results since HEAD left that ref.",
		Example: "  patchset check\n  patchset check clusters --since origin/main --format markdown > comment.md\n" +
			"  patchset check --since origin/main --fail-on overwrites --format github",
		RunE: action(c.run),
	}
	c.bindCommon(cmd)
	cmd.Flags().StringArrayVar((*[]string)(&c.set), "set", nil, "give a value that the repository leaves open: `NAME=VALUE`")
	c.bindReview(cmd)
	c.format = bindFormat(cmd, formatText, formatMarkdown, formatJSON, formatGitHub)
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, paths []string) error {
	if err := cmp.Or(c.checkUsage(), c.checkReview(cmd, c.since != "")); err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	defer cancelOnInterrupt(cmd)()
	files, err := c.workspace(cmd).InRepositoryOf(cmd.Context(), paths[0])
	if err != nil && (c.since != "" || !errors.Is(err, history.ErrNoRepository)) {
		return err
	}
	show, erase := progress(cmd)
	facts, err := files.Check(cmd.Context(), workspace.CheckRequest{Paths: paths, Since: c.since, FailOn: c.failOn, Progress: show})
	erase()
	if err == nil {
		err = write(cmd, c.text(cmd, facts, files))
	}
	if err == nil && !facts.OK {
		return errShown
	}
	return err
}

// progress counts on a terminal, and leaves nothing behind.
func progress(cmd *cobra.Command) (show func(done, total int), erase func()) {
	if !isTerminal(cmd.ErrOrStderr()) {
		return func(int, int) {}, func() {}
	}
	const clearLine = "\r\x1b[K"
	return func(done, total int) { cmd.PrintErrf(clearLine+"checked %d of %d", done, total) }, func() { cmd.PrintErr(clearLine) }
}

func (c *checkCommand) text(cmd *cobra.Command, facts *report.Check, files *workspace.Workspace) string {
	switch c.format.value {
	case formatJSON:
		return asJSON(facts).String()
	case formatMarkdown:
		return view.CheckMarkdown(facts)
	case formatGitHub:
		return view.Annotations(facts, files.PathInRepository)
	}
	return view.Check(facts, viewOptions(cmd))
}
