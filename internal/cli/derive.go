package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/app/migrate"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

func bindWithSecrets(cmd *cobra.Command, allow *bool) {
	cmd.Flags().BoolVar(allow, "with-secrets", false, "let the PatchSet hold a Secret's values")
}

func newDeriveCommand() *cobra.Command {
	var d drafts
	var request derive.Request
	cmd := &cobra.Command{
		Use:   "derive UPSTREAM EDITED",
		Short: "Print the PatchSet that turns one set of manifests into another",
		Long: "Derive prints a PatchSet that reads UPSTREAM and gives the objects of EDITED.\n" +
			"Each is a file, a directory or a kustomization. It renders its answer first,\n" +
			"and fails rather than print a wrong one.",
		Example: "  patchset derive upstream.yaml fork.yaml > patchset.yaml\n  patchset derive base overlays/prod",
		Args:    cobra.ExactArgs(2),
		RunE: action(func(cmd *cobra.Command, args []string) (err error) {
			d.file, d.cache = project.DefaultFile, load.NewCache(limit.InputBytes)
			if request.Wanted, err = d.objectsAt(cmd, tree.Local(args[1])); err != nil {
				return err
			}
			text, err := migrate.Derived(args[0], request, d.renderer(cmd))
			if err != nil {
				return err
			}
			if err := conclude(cmd, d.renderer(cmd)(text)); err != nil {
				return err
			}
			return write(cmd, text)
		}),
	}
	bindWithSecrets(cmd, &request.WithSecrets)
	bindRemoteBases(cmd, &d.allowRemoteBases)
	return cmd
}

// drafts renders PatchSets that have not been saved.
type drafts struct {
	inputs
	// asSaved has renderAt build a kustomization just as kustomize would.
	asSaved bool
}

func (d *drafts) parse(text string) (*project.Project, error) {
	entry := tree.Local(d.file)
	return project.Parse(entry, manifest.File{Name: entry.Name, Data: text})
}

// renderer returns a function that renders a text as if it were the PatchSet's file.
func (d *drafts) renderer(cmd *cobra.Command) func(text string) *render.Result {
	return func(text string) *render.Result {
		read, err := d.parse(text)
		if err != nil {
			return render.Render(cmd.Context(), render.Failed(err))
		}
		request, _ := d.request(cmd, read)
		return render.Render(cmd.Context(), load.Load(cmd.Context(), request))
	}
}

func (d *drafts) renderAt(cmd *cobra.Command, input tree.Entry, spec v1alpha1.PatchSetSpec) *render.Result {
	return render.Render(cmd.Context(), load.Load(cmd.Context(), load.Request{
		Definition: &definition.Definition{PatchSet: &v1alpha1.PatchSet{Spec: spec}}, File: new(tree.Local(d.file)),
		Main: load.Path(input), AllowRemoteBases: d.allowRemoteBases, AsSaved: d.asSaved,
	}))
}

// objectsAt returns the objects of a file or directory, as a PatchSet without patches would output them.
func (d *drafts) objectsAt(cmd *cobra.Command, input tree.Entry) ([]*manifest.Object, error) {
	result := d.renderAt(cmd, input, v1alpha1.PatchSetSpec{})
	return result.Output, conclude(cmd, result)
}
