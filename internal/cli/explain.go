package cli

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

type explainCommand struct {
	inputs
	format        *format
	object, field string
}

func newExplainCommand() *cobra.Command {
	var e explainCommand
	cmd := &cobra.Command{
		Use:   "explain [INPUT] [KIND/NAME [FIELD]]",
		Short: "Show which patch changed each field, and how each list was merged",
		Long: "Explain shows each changed field before and after, the patch that changed it,\n" +
			"and the strategy and keys of each merged list.\n\n" +
			"KIND/NAME, or KIND/NAMESPACE/NAME, narrows that to one object, and FIELD to one\n" +
			"part of it. A first argument that is - or an existing path is INPUT.",
		Example: "  patchset explain\n  patchset explain Deployment/web\n" +
			"  patchset explain Deployment/web 'spec.template.spec.containers[name=app].env'",
		Args: cobra.MaximumNArgs(3),
		RunE: action(e.run),
	}
	e.bind(cmd)
	e.format = bindFormat(cmd, formatText, formatJSON)
	return cmd
}

func (e *explainCommand) takeArgs(args []string) error {
	isInput := func(arg string) bool {
		_, err := os.Stat(arg)
		return err == nil || arg == "-"
	}
	// INPUT may also come last, unless it could be a FIELD such as spec.
	if last := len(args) - 1; last >= 0 && isInput(args[0]) {
		e.input, args = args[0], args[1:]
	} else if last > 0 && isInput(args[last]) && (last == 2 || strings.ContainsAny(args[last], "./-")) {
		e.input, args = args[last], args[:last]
	}
	if len(args) > 2 || len(args) > 0 && !strings.Contains(args[0], "/") {
		return usagef("%q is neither KIND/NAME nor a file or directory", args[0])
	}
	args = append(slices.Clone(args), "", "")
	e.object, e.field = args[0], args[1]
	return nil
}

func (e *explainCommand) run(cmd *cobra.Command, args []string) error {
	if err := e.takeArgs(args); err != nil {
		return err
	}
	done, err := e.render(cmd, e.workspace(cmd))
	if err != nil {
		return err
	}
	facts := reportOn(done.Result)
	failed := e.finish(cmd, done.Packed.Result, func() *report.Report { return facts })
	if failed == nil && e.object != "" {
		if err := facts.Select(e.object, e.field); err != nil {
			return err
		}
	}
	switch {
	case e.format.value == formatJSON:
		return cmp.Or(write(cmd, asJSON(facts).String()), failed)
	case failed != nil:
		return failed
	case e.object != "":
		return write(cmd, view.ExplainObjects(facts.Objects, viewOptions(cmd)))
	}
	return write(cmd, view.Explain(facts, viewOptions(cmd)))
}
