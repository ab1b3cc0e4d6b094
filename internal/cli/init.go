package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/migrate"
	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

type initCommand struct {
	inputs
	kustomization, helmRelease, application string
	exact, withSecrets                      bool
}

func newInitCommand() *cobra.Command {
	var i initCommand
	cmd := &cobra.Command{
		Use:   "init [INPUT]",
		Short: "Write a first patchset.yaml",
		Long: "Init writes a commented patchset.yaml for the manifests or the chart in INPUT,\n" +
			"and the schema that editors check it with. It overwrites nothing.\n\n" +
			"With a --from flag it carries over what you have, names what it cannot carry\n" +
			"over, and shows where the two results differ; --exact closes that gap. It\n" +
			"fetches and pins remote resources and charts. For Flux and Argo CD it prints\n" +
			"each Kustomization or Application as it must become. A HelmRelease is kept.",
		Example: "  patchset init upstream.yaml\n  patchset init charts/keda\n  patchset init --from-kustomization overlays/prod --exact\n" +
			"  patchset init --from-kustomization clusters/prod\n  patchset init --from-helmrelease apps/keda.yaml\n" +
			"  patchset init --from-application apps/keda.yaml -f keda/patchset.yaml",
		Args: cobra.MaximumNArgs(1),
		RunE: action(i.run),
	}
	flags := cmd.Flags()
	flags.StringVarP(&i.file, "file", "f", project.DefaultFile, "the `FILE` to write")
	flags.StringVar(&i.kustomization, "from-kustomization", "", "carry over the kustomization, or the Flux Kustomizations, at `PATH`")
	flags.StringVar(&i.helmRelease, "from-helmrelease", "", "patch inside the Flux HelmRelease in `FILE`")
	flags.StringVar(&i.application, "from-application", "", "carry over the Argo CD Applications at `PATH`")
	cmd.MarkFlagsMutuallyExclusive("from-kustomization", "from-helmrelease", "from-application")
	flags.BoolVar(&i.exact, "exact", false, "add derived patches until the objects are the same")
	bindWithSecrets(cmd, &i.withSecrets)
	bindRemoteBases(cmd, &i.allowRemoteBases)
	return cmd
}

// run goes on after a failure, since the other PatchSets do not depend on the one that failed.
func (i *initCommand) run(cmd *cobra.Command, args []string) error {
	drafter := &migrate.Drafter{Workspace: i.workspace(cmd), File: i.file}
	migrations, err := i.draft(cmd.Context(), drafter, strings.Join(args, ""))
	if isUsageError(err) {
		return err
	}
	failures := diag.From(err, diag.Position{})
	var shown error
	var consumers strings.Builder
	for _, migration := range migrations {
		if err := save(cmd, drafter, migration); err != nil {
			failures = append(failures, diag.From(err, diag.Position{})...)
			continue
		}
		shown = cmp.Or(shown, showComparison(cmd, migration))
		consumers.WriteString(consumerText(migration.Consumer))
	}
	if consumers.Len() > 0 {
		cmd.Print("to switch over, commit what was written, together with:\n", consumers.String())
	}
	return cmp.Or(failures.Err(), shown)
}

func consumerText(consumer migrate.File) string {
	switch {
	case consumer.Text == "":
		return ""
	case consumer.Path == "":
		return "---\n" + consumer.Text
	}
	return "---\n# replaces the one in " + diag.Printable(consumer.Path) + "\n" + consumer.Text
}

func (i *initCommand) draft(ctx context.Context, drafter *migrate.Drafter, input string) ([]migrate.Migration, error) {
	from := migrate.Origin{Path: i.kustomization + i.helmRelease + i.application, Input: input, Exact: i.exact, WithSecrets: i.withSecrets}
	switch {
	case from.Path == "" && (i.exact || i.withSecrets):
		return nil, usagef("--exact and --with-secrets go with a --from flag")
	case i.kustomization != "":
		return drafter.FromKustomization(ctx, from)
	case i.application != "":
		return drafter.FromApplication(ctx, from)
	case i.helmRelease != "" && input != "":
		return nil, usagef("--from-helmrelease takes no INPUT: the HelmRelease names its chart")
	case i.helmRelease != "":
		return drafter.FromHelmRelease(ctx, from)
	case input == "" || input == workspace.Stdin:
		return nil, usagef("init needs manifests, a chart, --from-kustomization, --from-helmrelease or --from-application")
	}
	migration, err := drafter.FromInput(ctx, input)
	if err != nil {
		return nil, err
	}
	return []migrate.Migration{migration}, nil
}

func save(cmd *cobra.Command, drafter *migrate.Drafter, migration migrate.Migration) error {
	cmd.PrintErr(migration.Warnings.Text())
	if migration.File.Path != "" {
		written, err := drafter.Create(migration.File)
		for _, path := range written {
			cmd.Println("wrote", path)
		}
		if err != nil {
			return err
		}
	}
	for _, remark := range migration.Remarks {
		for line := range strings.SplitSeq(remark, "\n") {
			cmd.Println(diag.Printable(line))
		}
	}
	if len(migration.Left) > 0 {
		cmd.Println("not carried over:", diag.Printable(strings.Join(migration.Left, ", ")))
	}
	if migration.Derived > 0 {
		cmd.Println("derived to close the gap:", diag.Count(migration.Derived, "step"))
	}
	return nil
}

// showComparison says how the PatchSet's result compares with the original's.
func showComparison(cmd *cobra.Command, migration migrate.Migration) error {
	original := migration.Original
	if migration.Result != nil {
		if err := showDiagnostics(cmd, migration.Result); err != nil {
			cmd.Println(failureAdvice(migration))
			return err
		}
	}
	switch {
	case original.Unknown != nil:
		return write(cmd, fmt.Sprintf("the results were not compared: %v\n", original.Unknown))
	case migration.Result == nil:
		return nil
	case original.Tool == "":
		return write(cmd, "the PatchSet gives "+diag.Count(len(migration.Applied), "object")+"\n")
	}
	different, err := report.Compare(original.Objects, migration.Applied)
	if err != nil {
		return err
	}
	if len(different) == 0 {
		return write(cmd, original.Tool+" and the PatchSet give the same objects\n")
	}
	return write(cmd, "the results differ in "+diag.Count(len(different), "object")+"; --exact would close that:\n"+
		view.Diff(different, view.Sides{Before: original.Tool, After: "patchset"}, viewOptions(cmd)))
}

func failureAdvice(migration migrate.Migration) string {
	original := migration.Original
	if original.Tool == "" || original.Unknown != nil || migration.Result.Incomplete {
		return "the PatchSet has errors to fix"
	}
	return "the results differ: " + original.Tool + " builds this, but the PatchSet has errors to fix; try --exact"
}
