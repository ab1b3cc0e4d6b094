package cli

import (
	"context"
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
	kustomization, helmRelease string
	exact, withSecrets         bool
}

func newInitCommand() *cobra.Command {
	var i initCommand
	cmd := &cobra.Command{
		Use:   "init [INPUT]",
		Short: "Write a first patchset.yaml",
		Long: "Init writes a commented patchset.yaml for the manifests or the chart in INPUT,\n" +
			"and the schema that editors check it with. It overwrites nothing.\n\n" +
			"With --from-kustomization it carries over that kustomization, names\n" +
			"what it cannot carry over, and shows where the two results differ; --exact\n" +
			"closes that gap. With --from-helmrelease it carries over a HelmRelease's chart,\n" +
			"release name, values and post-renderers.",
		Example: "  patchset init upstream.yaml\n  patchset init charts/keda\n" +
			"  patchset init --from-kustomization overlays/prod --exact\n  patchset init --from-helmrelease keda.yaml",
		Args: cobra.MaximumNArgs(1),
		RunE: action(i.run),
	}
	cmd.Flags().StringVarP(&i.file, "file", "f", project.DefaultFile, "the `FILE` to write")
	cmd.Flags().StringVar(&i.kustomization, "from-kustomization", "", "carry over the kustomization in `DIR`, or a Flux Kustomization's file")
	cmd.Flags().BoolVar(&i.exact, "exact", false, "add derived patches, so as to give kustomize's very objects")
	bindWithSecrets(cmd, &i.withSecrets)
	cmd.Flags().StringVar(&i.helmRelease, "from-helmrelease", "", "carry over the Flux HelmRelease in `FILE`")
	cmd.MarkFlagsMutuallyExclusive("from-kustomization", "from-helmrelease")
	bindRemoteBases(cmd, &i.allowRemoteBases)
	return cmd
}

func (i *initCommand) run(cmd *cobra.Command, args []string) error {
	drafter := &migrate.Drafter{Workspace: i.workspace(cmd), File: i.file}
	migration, err := i.draft(cmd.Context(), drafter, strings.Join(args, ""))
	if err != nil {
		return err
	}
	cmd.PrintErr(migration.Warnings.Text())
	written, err := migrate.Create(migration.Files)
	for _, path := range written {
		cmd.Println("wrote", path)
	}
	if err != nil {
		return err
	}
	for _, remark := range migration.Remarks {
		cmd.Println(remark)
	}
	if len(migration.Left) > 0 {
		cmd.Println("not carried over:", diag.Printable(strings.Join(migration.Left, ", ")))
	}
	if migration.Derived > 0 {
		cmd.Println("derived to close the gap:", diag.Count(migration.Derived, "step"))
	}
	if i.kustomization == "" {
		return nil
	}
	return showComparison(cmd, drafter, migration)
}

func (i *initCommand) draft(ctx context.Context, drafter *migrate.Drafter, input string) (migrate.Migration, error) {
	var err error
	switch {
	case i.exact && i.kustomization == "", i.withSecrets && !i.exact:
		err = usagef("--exact goes with --from-kustomization, and --with-secrets with --exact")
	case i.kustomization != "":
		return drafter.FromKustomization(ctx, migrate.Kustomization{Path: i.kustomization, Input: input, Exact: i.exact, WithSecrets: i.withSecrets})
	case i.helmRelease != "" && input != "":
		err = usagef("--from-helmrelease takes no INPUT: the HelmRelease names its chart")
	case i.helmRelease != "":
		return migrate.FromHelmRelease(i.file, i.helmRelease)
	case input == "" || input == workspace.Stdin:
		err = usagef("init needs manifests, a chart, --from-kustomization DIR or --from-helmrelease FILE")
	default:
		return drafter.FromInput(ctx, input)
	}
	return migrate.Migration{}, err
}

// showComparison says how the saved PatchSet's result compares with kustomize's.
func showComparison(cmd *cobra.Command, drafter *migrate.Drafter, migration migrate.Migration) error {
	if migration.Reference == nil {
		return write(cmd, "the results were not compared: add the source to the file, or give its directory as INPUT\n")
	}
	result := drafter.Render(cmd.Context(), migration.Files[0].Text)
	if err := showDiagnostics(cmd, result); err != nil {
		cmd.Println("the results differ: kustomize builds this, but the PatchSet has errors to fix; --exact does that")
		return err
	}
	different, err := report.Compare(migration.Reference, result.Output)
	if err != nil {
		return err
	}
	if len(different) == 0 {
		return write(cmd, "kustomize and the PatchSet give the same objects\n")
	}
	return write(cmd, "the results differ in "+diag.Count(len(different), "object")+"; --exact would close that:\n"+
		view.Diff(different, view.Sides{Before: "kustomize", After: "patchset"}, viewOptions(cmd)))
}
