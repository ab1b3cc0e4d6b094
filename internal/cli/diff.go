package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

type diffCommand struct {
	inputs
	review
	format          *format
	against         string
	exitCode, group bool
}

func newDiffCommand() *cobra.Command {
	var d diffCommand
	cmd := &cobra.Command{
		Use:   "diff [INPUT]",
		Short: "Show what the patches change, or what an upgrade or a branch does",
		Long: "Diff compares upstream with the result, object by object.\n\n" +
			"With --against it renders another version of the source too, and says for each\n" +
			"patch whether it still applies, is broken, has no effect any more, or overwrites\n" +
			"a value that upstream changed. It then exits 1 if that version does not render,\n" +
			"or lacks objects that spec.removals guards.\n\n" +
			"With --since it compares the result where HEAD left that ref with the one now.",
		Example: "  patchset diff\n  patchset diff --format markdown > comment.md\n" +
			"  patchset diff --against v0.2.0\n  patchset diff old.yaml --against new.yaml\n  patchset diff --since origin/main",
		Args: cobra.MaximumNArgs(1),
		RunE: action(d.run),
	}
	d.bind(cmd)
	d.format = bindFormat(cmd, formatText, formatMarkdown, formatJSON)
	cmd.Flags().StringVar(&d.against, "against", "", "compare with the source at this `REF_OR_PATH`")
	d.bindReview(cmd)
	cmd.MarkFlagsMutuallyExclusive("against", "since")
	cmd.Flags().BoolVar(&d.exitCode, "exit-code", false, "exit 1 if there are differences")
	cmd.Flags().BoolVar(&d.group, "group", false, "show a repeated diff once (default on a terminal and in Markdown)")
	return cmd
}

func (d *diffCommand) run(cmd *cobra.Command, args []string) error {
	d.takeInput(args)
	compares := d.against != "" || d.since != ""
	if err := cmp.Or(d.checkUsage(), d.checkReview(cmd, compares)); err != nil {
		return err
	}
	if d.input == "-" && (d.against == "-" || d.since != "") {
		return usagef("standard input can be read only once, and so cannot be on both sides")
	}
	compare := d.compareWithUpstream
	if d.since != "" {
		compare = d.compareWithCommit
	}
	if d.input != workspace.Stdin && d.against != workspace.Stdin { // a read of standard input cannot be cancelled
		defer cancelOnInterrupt(cmd)()
	}
	result, facts, err := compare(cmd)
	if err = cmp.Or(context.Cause(cmd.Context()), err); err != nil {
		return err
	}
	failed := d.finish(cmd, result, func() *report.Report { return facts })
	if facts.OK || facts.Upgrade != nil || d.format.value == formatJSON {
		err = write(cmd, d.text(cmd, facts))
	}
	if d.failOn.Fails(facts.Upgrade) || d.exitCode && differs(facts) {
		failed = cmp.Or(failed, errShown)
	}
	return cmp.Or(err, failed)
}

func (d *diffCommand) compareWithUpstream(cmd *cobra.Command) (*render.Result, *report.Report, error) {
	files := d.workspace(cmd)
	current, err := d.render(cmd, files)
	if err != nil {
		return nil, nil, err
	}
	facts := reportOn(current.Result)
	if facts.OK && d.against != "" {
		facts.Upgrade, err = files.Against(cmd.Context(), d.selection(cmd), current, d.against)
	} else if facts.OK {
		err = facts.AddDiffs(current.Packed.Result)
	}
	return current.Packed.Result, facts, err
}

// compareWithCommit leaves the diagnostics to the comparison, which has those that are new.
func (d *diffCommand) compareWithCommit(cmd *cobra.Command) (*render.Result, *report.Report, error) {
	now, upgrade, err := d.workspace(cmd).Since(cmd.Context(), d.selection(cmd), d.since)
	if err != nil {
		return nil, nil, err
	}
	if now == nil {
		now = pipeline.Failed(nil) // a deleted PatchSet has neither objects nor diagnostics
	}
	facts := reportOn(now)
	facts.Upgrade = upgrade
	return &render.Result{Notes: now.Notes}, facts, nil
}

func differs(facts *report.Report) bool {
	if facts.Upgrade != nil {
		return len(facts.Upgrade.Objects) > 0
	}
	return slices.ContainsFunc(facts.Objects, func(object report.Object) bool { return object.Diff != "" })
}

func (d *diffCommand) text(cmd *cobra.Command, facts *report.Report) string {
	options, markdown := viewOptions(cmd), d.format.value == formatMarkdown
	options.Full = cmd.Flags().Changed("group") && !d.group
	if options.Group = d.group; !cmd.Flags().Changed("group") {
		options.Group = markdown || isTerminal(cmd.OutOrStdout())
	}
	switch {
	case d.format.value == formatJSON:
		return asJSON(facts).String()
	case facts.Upgrade != nil && markdown:
		return view.UpgradeMarkdown(facts.Upgrade, options)
	case facts.Upgrade != nil:
		return view.Upgrade(facts.Upgrade, options)
	case markdown:
		return view.DiffMarkdown(facts, options)
	}
	return view.Diff(facts.Objects, view.Sides{Before: "upstream", After: "rendered"}, options)
}
