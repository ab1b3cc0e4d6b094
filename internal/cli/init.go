package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/app/migrate"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/input/helm"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

type initCommand struct {
	drafts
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
	input := strings.Join(args, "")
	switch {
	case i.exact && i.kustomization == "", i.withSecrets && !i.exact:
		return usagef("--exact goes with --from-kustomization, and --with-secrets with --exact")
	case i.kustomization != "":
		return i.migrate(cmd, input)
	case i.helmRelease != "" && input != "":
		return usagef("--from-helmrelease takes no INPUT: the HelmRelease names its chart")
	case i.helmRelease != "":
		return i.migrateRelease(cmd)
	case input == "" || input == "-":
		return usagef("init needs manifests, a chart, --from-kustomization DIR or --from-helmrelease FILE")
	case helm.IsChart(tree.Local(input)):
		return i.startFromChart(cmd, input)
	}
	objects, err := i.objectsAt(cmd, tree.Local(input))
	if err != nil {
		return err
	}
	file, err := migrate.ForManifests(i.file, input, objects)
	if err != nil {
		return err
	}
	return create(cmd, []migrate.File{file})
}

// startFromChart writes the file even if the chart does not render yet: what it lacks goes in that file.
func (i *initCommand) startFromChart(cmd *cobra.Command, path string) error {
	if _, err := helm.Read(tree.Local(path), false, limit.NewUsage()); err != nil {
		return err
	}
	name := migrate.NameAfter(path)
	result := i.renderAt(cmd, tree.Local(path), v1alpha1.PatchSetSpec{Helm: &v1alpha1.Helm{Namespace: name, ReleaseName: name}})
	var objects []*manifest.Object
	for _, history := range result.Objects {
		objects = append(objects, history.Upstream)
	}
	file, err := migrate.ForChart(i.file, path, objects)
	if err == nil {
		err = create(cmd, []migrate.File{file})
	}
	if err == nil && result.Diagnostics.Failed() {
		cmd.Println("before it renders, settle this in " + i.file + ":\n" + result.Diagnostics.Only(diag.Error).Error())
	}
	return err
}

func (i *initCommand) migrateRelease(cmd *cobra.Command) error {
	migration, err := migrate.FromHelmRelease(i.file, i.helmRelease)
	if err == nil {
		err = create(cmd, migration.Files)
	}
	if err != nil {
		return err
	}
	for _, left := range migration.Left {
		cmd.Println("not carried over:", diag.Printable(left))
	}
	return nil
}

func create(cmd *cobra.Command, files []migrate.File) error {
	written, err := migrate.Create(files)
	for _, path := range written {
		cmd.Println("wrote", path)
	}
	return err
}
