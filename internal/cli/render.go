package cli

import (
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/output/publish"
)

func newRenderCommand() *cobra.Command {
	var in inputs
	var dir string
	cmd := &cobra.Command{
		Use:        "render [INPUT]",
		SuggestFor: []string{"build", "template", "apply"},
		Short:      "Print the patched manifests",
		Long: "Render prints the patched manifests; on any error, it prints none.\n\n" +
			"INPUT is a file, a directory or - for standard input. It stands in for the\nPatchSet's main source and path.",
		Example: "  patchset render\n  patchset render -f capk.yaml --source capk=../cluster-api-provider-kubevirt\n" +
			"  helm template ./chart | patchset render -",
		Args: cobra.MaximumNArgs(1),
		RunE: action(func(cmd *cobra.Command, args []string) error {
			in.takeInput(args)
			file := filepath.Join(dir, publish.FileName)
			if dir != "" {
				in.output = file
			}
			done, err := in.renderOrFail(cmd)
			if err != nil {
				return err
			}
			if dir != "" {
				return writeFile(file, done.Manifests)
			}
			return writeTo(cmd.OutOrStdout(), done.Manifests)
		}),
	}
	in.bind(cmd)
	cmd.Flags().StringVarP(&dir, "output", "o", "", "write `DIR`/"+publish.FileName+" instead of standard output")
	return cmd
}
