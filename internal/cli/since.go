package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/review/report"
)

// review is the flags of the commands that compare with an earlier commit.
type review struct {
	since  string
	failOn workspace.FailOn
}

func verdictNames() []string {
	var names []string
	for _, verdict := range report.Verdicts() {
		names = append(names, string(verdict))
	}
	return names
}

func (r *review) bindReview(cmd *cobra.Command) {
	cmd.Flags().StringVar(&r.since, "since", "", "compare with the result at the merge base of `REF` and HEAD")
	cmd.Flags().StringSliceVar((*[]string)(&r.failOn), "fail-on", nil, "exit 1 if a patch has this `VERDICT`: "+strings.Join(verdictNames(), ", "))
	_ = cmd.RegisterFlagCompletionFunc("fail-on", cobra.FixedCompletions(verdictNames(), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (r *review) checkReview(cmd *cobra.Command, compares bool) error {
	for _, verdict := range r.failOn {
		if !slices.Contains(verdictNames(), verdict) {
			return usagef("--fail-on %s is not a verdict; %s", verdict, diag.Suggest(verdict, verdictNames()))
		}
	}
	switch {
	case cmd.Flags().Changed("since") && r.since == "":
		return usagef("--since is empty; give it a branch, tag or commit")
	case len(r.failOn) > 0 && !compares:
		return usagef("--fail-on needs a comparison, such as --since REF")
	}
	return nil
}
