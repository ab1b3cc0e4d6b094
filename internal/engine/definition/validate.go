package definition

import (
	"context"
	_ "embed"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// crdSchema is the CRD's schema without what only a cluster demands.
//
//go:embed patchset.crd.json
var crdSchema string

// fileValidator checks each map or list of a spec against its own part of the schema, so that only the
// parts in use are compiled. Compiling them all would add a fifth to a typical render.
type fileValidator struct {
	validation.Validator
	// place has the whole schema. In outline, the spec's maps and lists may hold anything, and parts has the schema of each.
	place, outline schema.Place
	parts          map[string]schema.Place
}

// ownCRD is shared by all PatchSets and libraries that are read.
var ownCRD = sync.OnceValue(func() *fileValidator {
	parsed, err := node.ParseJSON(crdSchema, "", limit.NewUsage())
	if err != nil {
		panic(err) // the file is generated
	}
	whole, builtins := parsed[0].Root, new(schema.Builtins)
	withSpec := func(spec *node.Node) schema.Place {
		return schema.FromCRDSchema(whole.With("properties", whole.Get("properties").With("spec", spec)), builtins)
	}
	spec := whole.Get("properties", "spec")
	v := &fileValidator{place: withSpec(spec), parts: map[string]schema.Place{}}
	outline := spec.Get("properties")
	for _, field := range outline.Fields {
		if kind := field.Value.Get("type"); kind.Value() == "object" || kind.Value() == "array" {
			v.parts[field.Name] = withSpec(node.NewMap(node.NewField("properties", node.NewMap(field))))
			outline = outline.With(field.Name, holdingAnything(field.Value))
		}
	}
	v.outline = withSpec(spec.With("properties", outline))
	return v
})

// compileInBackground lets the first PatchSet compile the schema while its input is read, which leaves a core idle.
var compileInBackground sync.Once

func holdingAnything(field *node.Node) *node.Node {
	bare := node.NewMap(node.NewField("type", field.Get("type")))
	if items := field.Get("items"); items != nil {
		return bare.With("items", holdingAnything(items))
	}
	return bare.With("x-kubernetes-preserve-unknown-fields", node.NewBool(true))
}

// Validate checks a PatchSet that was read from a file against the CRD. The API server has checked any other.
func (d *Definition) Validate(ctx context.Context) diag.List { return d.Origin.validate(ctx) }

func (o Origin) validate(ctx context.Context) diag.List {
	root := o.value
	if root == nil {
		return nil
	}
	own := ownCRD()
	faults := own.ValidateCustom(ctx, manifest.ID{}, workload.Site{Value: root, Place: own.outline}).Faults
	for _, field := range root.Get("spec").Entries() {
		if place, isPart := own.parts[field.Name]; isPart {
			part := workload.Site{Value: node.NewMap(node.NewField("spec", node.NewMap(field))), Place: place}
			faults = append(faults, own.ValidateCustom(ctx, manifest.ID{}, part).Faults...)
		}
	}
	return located(faults, o.Position)
}

// explain finds the lines, and the likely meaning, of what made decoding fail.
func explain(document node.Parsed) diag.List {
	return located(validation.CheckTypes(manifest.ID{}, document.Root, ownCRD().place), document.Start)
}

func located(faults []validation.Fault, start diag.Position) diag.List {
	var problems diag.List
	for _, fault := range faults {
		if fault.Path.Last().Name == "patch" && fault.Hint == "" {
			fault.Hint = "a patch is text: write patch: | and indent it below"
		}
		problems = append(problems, fault.Diagnostic(diag.Error, "", start.At(fault.Line)))
	}
	return problems
}
