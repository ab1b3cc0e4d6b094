package definition

import (
	"cmp"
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

// fileValidator validates PatchSets that no API server has seen.
type fileValidator struct {
	validation.Validator
	place schema.Place
}

// ownCRD is parsed and compiled once for all PatchSets and libraries.
var ownCRD = sync.OnceValue(func() *fileValidator {
	parsed, err := node.ParseJSON(crdSchema, "", limit.NewUsage())
	if err != nil {
		panic(err) // the file is generated
	}
	return &fileValidator{place: schema.FromCRDSchema(parsed[0].Root, new(schema.Builtins))}
})

// Validate checks a PatchSet that was read from a file against the CRD. The API server has checked any other.
func (d *Definition) Validate(ctx context.Context) diag.List {
	if d.Origin.value == nil {
		return nil
	}
	root := workload.Site{Value: d.Origin.value, Place: ownCRD().place}
	return located(ownCRD().ValidateCustom(ctx, manifest.ID{}, root).Faults, d.Origin.Position)
}

// explain finds the lines, and the likely meaning, of what made decoding fail.
func explain(document node.Parsed) diag.List {
	return located(validation.CheckTypes(manifest.ID{}, document.Root, ownCRD().place), document.Start)
}

func located(faults []validation.Fault, start diag.Position) diag.List {
	var problems diag.List
	for _, fault := range faults {
		fault.Hint = cmp.Or(hintFor(fault), fault.Hint)
		problems = append(problems, fault.Diagnostic(diag.Error, "", start.At(fault.Line)))
	}
	return problems
}
