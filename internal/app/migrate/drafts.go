package migrate

import (
	"context"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/app/pipeline"
	"github.com/patchset-dev/patchset/internal/app/workspace"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/helm"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// Migration is a PatchSet that has been drafted, but not saved.
type Migration struct {
	// File is the PatchSet's. It is empty if there is only something to remark.
	File File
	// Consumer is the Kustomization or Application as it must become, and the file that has it, if any does.
	Consumer File
	// Left names the fields that could not be carried over, and Derived counts what makes up for that.
	Left    []string
	Derived int
	// Warnings and notes about the input.
	Warnings diag.List
	// Remarks say what was assumed, or what is left to do.
	Remarks []string

	Original Original
	// Result is the PatchSet's, if it was rendered. Applied is its output after what the consumer still does to that.
	Result  *render.Result
	Applied []*manifest.Object
}

// Original is what a PatchSet is meant to give.
type Original struct {
	// Tool names what built the objects. It is empty if they are a chart's, as the PatchSet itself templates it.
	Tool    string
	Objects []*manifest.Object
	// Unknown says why the objects are not known.
	Unknown error
}

// Drafter drafts PatchSets, and renders them before they are saved.
type Drafter struct {
	Workspace *workspace.Workspace
	// File is where the PatchSet is to be saved.
	File string
	// set gives a draft's parameters other values than their defaults.
	set map[string]string
	// schema is where the schema is to be saved, if not beside the PatchSet.
	schema string
}

func (d *Drafter) parse(text string) (*project.Project, error) {
	entry := tree.Local(d.File)
	return project.Parse(entry, manifest.File{Name: entry.Name, Data: text})
}

// Render renders a text as if it were the PatchSet's file.
func (d *Drafter) Render(ctx context.Context, text string) *render.Result {
	patchSet, err := d.parse(text)
	if err != nil {
		return pipeline.Failed(err).Result
	}
	if len(d.set) > 0 {
		patchSet = patchSet.With(project.Arguments{Set: d.set})
	}
	request, _ := d.Workspace.Request(patchSet)
	return run(ctx, request)
}

func (d *Drafter) renderer(ctx context.Context) func(string) *render.Result {
	return func(text string) *render.Result { return d.Render(ctx, text) }
}

func (d *Drafter) renderInput(ctx context.Context, input load.StandIn, spec v1alpha1.PatchSetSpec) *render.Result {
	request, _ := d.Workspace.Request(&project.Project{Definition: &definition.Definition{PatchSet: &v1alpha1.PatchSet{Spec: spec}}, File: tree.Local(d.File)})
	request.Main = input
	return run(ctx, request)
}

// run makes no second try, so a failure of the machine is as final as any other.
func run(ctx context.Context, request load.Request) *render.Result {
	result, err := pipeline.Run(ctx, request)
	if err != nil {
		result = pipeline.Failed(err)
	}
	return result.Result
}

// objectsOf returns the objects of an input, as a PatchSet without patches would output them.
func (d *Drafter) objectsOf(ctx context.Context, input load.StandIn) (objects []*manifest.Object, warnings diag.List, err error) {
	result := d.renderInput(ctx, input, v1alpha1.PatchSetSpec{})
	warnings = slices.Concat(result.Diagnostics, result.Notes)
	return result.Output, warnings, warnings.Err()
}

// FromInput drafts a commented PatchSet for the manifests or the chart at a path.
func (d *Drafter) FromInput(ctx context.Context, path string) (Migration, error) {
	if helm.IsChart(tree.Local(path)) {
		return d.fromChart(ctx, path)
	}
	objects, warnings, err := d.objectsOf(ctx, load.Path(tree.Local(path)))
	if err != nil {
		return Migration{}, err
	}
	file, err := d.forManifests(path, objects)
	return Migration{File: file, Warnings: warnings}, err
}

// fromChart succeeds even if the chart does not render yet: what it lacks goes in the new file.
func (d *Drafter) fromChart(ctx context.Context, path string) (Migration, error) {
	if _, err := helm.Read(tree.Local(path), false, limit.NewUsage()); err != nil {
		return Migration{}, err
	}
	name := nameAfter(path)
	result := d.renderInput(ctx, load.Path(tree.Local(path)), v1alpha1.PatchSetSpec{Helm: &v1alpha1.Helm{Namespace: name, ReleaseName: name}})
	var objects []*manifest.Object
	for _, history := range result.Objects {
		objects = append(objects, history.Upstream)
	}
	file, err := d.forChart(path, objects)
	migration := Migration{File: file}
	if result.Diagnostics.Failed() {
		migration.Remarks = []string{"before it renders, settle this in " + d.File + ":\n" + result.Diagnostics.Only(diag.Error).Error()}
	}
	return migration, err
}

// Derive drafts the PatchSet that reads the manifests at upstream, and gives those at edited.
func (d *Drafter) Derive(ctx context.Context, upstream, edited string, withSecrets bool) (Migration, error) {
	wanted, warnings, err := d.objectsOf(ctx, load.Path(tree.Local(edited)))
	if err != nil {
		return Migration{}, err
	}
	text, err := Derived(upstream, derive.Request{Wanted: wanted, WithSecrets: withSecrets}, d.renderer(ctx))
	if err != nil {
		return Migration{}, err
	}
	result := d.Render(ctx, text)
	warnings = slices.Concat(warnings, result.Diagnostics, result.Notes)
	return Migration{File: File{Path: d.File, Text: text}, Warnings: warnings}, warnings.Err()
}
