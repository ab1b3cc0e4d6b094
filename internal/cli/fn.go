package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/cli/krm"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func newFnCommand() *cobra.Command {
	var schemas []string
	cmd := &cobra.Command{
		Use:   "fn",
		Short: "Run as a KRM function, inside kustomize build",
		Long: "Fn reads a ResourceList whose functionConfig is a PatchSet, and writes it back\n" +
			"patched. The items stand in for the main source. Paths are relative to the\n" +
			"working directory, which under kustomize is the kustomization's.",
		Example: "  kustomize build --enable-alpha-plugins --enable-exec .\n  patchset fn < resource-list.yaml",
		Args:    cobra.NoArgs,
		RunE:    action(func(cmd *cobra.Command, _ []string) error { return runFunction(cmd, schemas) }),
	}
	bindSchemas(cmd, &schemas)
	return cmd
}

func runFunction(cmd *cobra.Command, schemas []string) error {
	file, err := tree.ReadAll(cmd.InOrStdin(), load.StdinName, 0, limit.NewUsage())
	if err != nil {
		return err
	}
	input, err := krm.Read(file)
	if err != nil {
		return err
	}
	files := workspace.New(workspace.Options{Fetcher: newFetcher(cmd), Schemas: schemas})
	request, _ := files.Request(&project.Project{Definition: input.Definition, File: tree.Local("functionConfig")})
	request.Main, request.Destination = load.Documents(input.Documents), render.KRMFunction
	result, err := pipeline.Run(cmd.Context(), request)
	if err != nil {
		return err
	}
	if err := showDiagnostics(cmd, result.Result); err != nil {
		return err
	}
	output, err := krm.Write(result.Packed)
	if err != nil {
		return err
	}
	return write(cmd, output)
}
