package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/migrate"
	"github.com/patchset-dev/patchset/internal/input/project"
)

func bindWithSecrets(cmd *cobra.Command, allow *bool) {
	cmd.Flags().BoolVar(allow, "with-secrets", false, "let the PatchSet hold a Secret's values")
}

func newDeriveCommand() *cobra.Command {
	var in inputs
	var withSecrets bool
	cmd := &cobra.Command{
		Use:   "derive UPSTREAM EDITED",
		Short: "Print the PatchSet that turns one set of manifests into another",
		Long: "Derive prints a PatchSet that reads UPSTREAM and gives the objects of EDITED.\n" +
			"Each is a file, a directory or a kustomization. It renders its answer first,\n" +
			"and fails rather than print a wrong one.",
		Example: "  patchset derive upstream.yaml fork.yaml > patchset.yaml\n  patchset derive base overlays/prod",
		Args:    cobra.ExactArgs(2),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			drafter := migrate.Drafter{Workspace: in.workspace(cmd), File: project.DefaultFile}
			derived, err := drafter.Derive(cmd.Context(), args[0], args[1], withSecrets)
			if err != nil {
				return err
			}
			cmd.PrintErr(derived.Warnings.Text())
			return write(cmd, derived.File.Text)
		}),
	}
	bindWithSecrets(cmd, &withSecrets)
	bindRemoteBases(cmd, &in.allowRemoteBases)
	return cmd
}
