package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/review/report"
	"github.com/patchset-dev/patchset/internal/review/view"
)

func newImagesCommand() *cobra.Command {
	var in inputs
	cmd := &cobra.Command{
		Use:   "images [INPUT]",
		Short: "Print every image of the patched manifests",
		Long: "Images prints each image of the result once, sorted, for a mirroring job. Those\n" +
			"outside containers count too. As JSON it adds where each stands, and what it was\nupstream.",
		Example: "  patchset images\n  patchset images --format json",
		Args:    cobra.MaximumNArgs(1),
	}
	in.bind(cmd)
	format := bindFormat(cmd, formatText, formatJSON)
	cmd.RunE = action(func(cmd *cobra.Command, args []string) error {
		in.takeInput(args)
		done, err := in.renderOrFail(cmd)
		if err != nil {
			return err
		}
		list, err := report.ImagesOf(done.Packed.Result)
		if err != nil {
			return err
		}
		if format.value == formatJSON {
			return writeTo(cmd.OutOrStdout(), asJSON(list))
		}
		return write(cmd, view.Images(list))
	})
	return cmd
}
