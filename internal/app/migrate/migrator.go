package migrate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

var errChart = errors.New("a chart does not render")

// migrator turns the fields of an overlay's layers into a PatchSet's spec.
type migrator struct {
	Migration
	*overlay
	render func(spec *node.Node) *render.Result
	// upstream is what the inputs give, without any patch.
	upstream *render.Result
	// patched has the objects of upstream as the patches carried over so far leave them.
	patched map[*manifest.Object]*node.Node
	spec    *node.Node
}

// migrate drafts the PatchSet, and renders it.
func (o *overlay) migrate(ctx context.Context, original Original, from Origin) (Migration, error) {
	if len(o.inputs)+len(o.charts) == 0 {
		return Migration{}, errors.New("there are no resources, and so no upstream to patch; a PatchSet can read a kustomization as it is, with path")
	}
	m := &migrator{
		Migration: Migration{Original: original, Left: o.left, Remarks: o.remarks}, overlay: o, patched: map[*manifest.Object]*node.Node{},
		render: func(spec *node.Node) *render.Result { return o.renderSpec(ctx, spec) },
	}
	m.addInputs()
	m.upstream = m.render(m.spec)
	inputs := m.spec
	for _, each := range m.layers {
		m.listLeft(each)
		m.addPatches(each)
	}
	m.addNamespace()
	m.addImages()
	if from.Exact && original.Unknown != nil {
		return Migration{}, errors.Join(o.chartErrors, fmt.Errorf("--exact has nothing to compare with: %w", original.Unknown))
	}
	if from.Exact {
		m.dropFailingPatches(inputs)
	}
	if !from.WithSecrets {
		if err := checkSecrets(m.spec, m.render(m.spec)); err != nil {
			return Migration{}, err
		}
	}
	if from.Exact {
		if err := m.makeExact(derive.Request{Render: m.render, Wanted: original.Objects, WithSecrets: from.WithSecrets}); err != nil {
			return Migration{}, err
		}
	}
	m.Left = slices.Compact(m.Left)
	m.File = File{Path: o.file, Text: o.withSources(o.text(m.spec) + m.comments())}
	m.Result = o.drafter.Render(ctx, m.File.Text)
	m.Original.Objects, m.Applied = withoutEmptyAnnotations(original.Objects), withoutEmptyAnnotations(m.Result.Output)
	return m.Migration, nil
}

// comments returns the lines that end the spec.
func (m *migrator) comments() (text string) {
	hasRelease := slices.ContainsFunc(m.upstream.Objects, func(history *render.History) bool { return isHelmRelease(history.Upstream) })
	if hasRelease && m.settings.Get("helmReleases") == nil {
		text += "  # helmReleases: {name: .*}  # uncomment to patch the objects that the HelmReleases install\n"
	}
	remark := "Not carried over"
	if m.Derived > 0 {
		remark = "Derived patches stand in for these fields of the kustomization"
	}
	if len(m.Left) > 0 {
		text += "  # " + remark + ": " + diag.Printable(strings.Join(m.Left, ", ")) + "\n"
	}
	return text
}

func (m *migrator) listLeft(l layer) {
	carried := strings.Fields("apiversion kind metadata resources bases components patches patchesstrategicmerge patchesjson6902 openapi " +
		"namespace images replicas labels commonlabels commonannotations sortoptions helmcharts helmglobals")
	for _, field := range l.root.Entries() {
		isSet := field.Value.Value() != "" || len(field.Value.Fields)+len(field.Value.Items) > 0
		if isSet && !slices.Contains(carried, strings.ToLower(field.Name)) {
			m.Left = append(m.Left, field.Name)
		}
	}
}

// addInputs starts the spec. A resource that is empty, which kustomize allows, becomes optional and cannot be the
// main source. Neither is a chart, if there is other input: that would get the namespace of the chart's release.
func (m *migrator) addInputs() {
	var full, empty []*node.Node
	for _, location := range m.inputs {
		if len(m.inputs)+len(m.charts) > 1 && m.isEmpty(location) {
			empty = append(empty, location.With("optional", node.NewBool(true)))
		} else {
			full = append(full, location)
		}
	}
	if full = append(full, m.charts...); len(full) == 0 {
		m.spec = m.inputs[0]
	} else {
		m.spec = full[0].Appending("resources", append(full[1:], empty...)...)
	}
	for _, each := range m.layers {
		m.addSchemas(each)
	}
}

func (m *migrator) isEmpty(location *node.Node) bool {
	alone := m.render(location)
	return len(alone.Objects) == 0 && strings.Contains(alone.Diagnostics.Error(), "has no objects")
}

// mayNameFiles reports whether the PatchSet is one that reads files beside it. One in a cluster has none.
func (m *migrator) mayNameFiles() bool {
	return slices.ContainsFunc(slices.Concat(m.inputs, m.charts), isLocal)
}

func isLocal(location *node.Node) bool {
	return location.Get("sourceRef") == nil && location.Get("url") == nil
}

func (m *migrator) addSchemas(l layer) {
	openapi := l.field("openapi")
	for _, name := range openapi.With("path", nil).Names() {
		m.Left = append(m.Left, "openapi."+name)
	}
	if path := openapi.Get("path"); path != nil {
		m.spec = m.spec.Appending("schemas", m.location(filepath.Join(l.dir, path.Value())))
	}
}
