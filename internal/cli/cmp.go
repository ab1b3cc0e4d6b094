package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/cmp"
)

func newCmpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "cmp discover|generate|parameters",
		Short:   "Run as the Argo CD plugin",
		Long:    "These are the commands that Argo CD's plugin server runs, in an application's\ndirectory.",
		Example: "  cd apps/web && ARGOCD_APP_SOURCE_PATH=apps/web patchset cmp generate",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return usagef("name one of discover, generate and parameters") },
	}
	var schemas []string
	generate := newPluginCommand("generate", "Print the application's manifests", func(cmd *cobra.Command, app cmp.Application) error {
		result, err := app.Generate(cmd.Context(), schemas)
		if err != nil {
			return err
		}
		if err := showDiagnostics(cmd, result.Result); err != nil {
			return err
		}
		return writeTo(cmd.OutOrStdout(), result.Manifests)
	})
	bindSchemas(generate, &schemas)
	cmd.AddCommand(
		generate,
		newPluginCommand("discover", "Print the PatchSet's file, if the application has one", func(cmd *cobra.Command, app cmp.Application) error {
			return write(cmd, app.Discover())
		}),
		newPluginCommand("parameters", "Announce the plugin's parameters", func(cmd *cobra.Command, app cmp.Application) error {
			return app.Announce(cmd.OutOrStdout())
		}),
	)
	return cmd
}

func newPluginCommand(name, short string, work func(*cobra.Command, cmp.Application) error) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Example: "  patchset cmp " + name, Args: cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			return work(cmd, cmp.Application{Dir: dir, Env: pairs(os.Environ()).byName()})
		}),
	}
}
