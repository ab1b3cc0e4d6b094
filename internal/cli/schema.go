package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/known"
)

func newSchemaCommand() *cobra.Command {
	var showKnown bool
	cmd := &cobra.Command{
		Use:     "schema",
		Short:   "Print the JSON Schema of patchset.yaml, for editors",
		Example: "  patchset schema > .patchset.schema.json\n  patchset schema --known",
		Args:    cobra.NoArgs,
		RunE: action(func(cmd *cobra.Command, _ []string) error {
			if !showKnown {
				return write(cmd, definition.JSONSchema())
			}
			library, err := known.Library()
			if err != nil {
				return err
			}
			return write(cmd, library)
		}),
	}
	cmd.Flags().BoolVar(&showKnown, "known", false, "instead print the listRules and workloads of the known kinds")
	return cmd
}
