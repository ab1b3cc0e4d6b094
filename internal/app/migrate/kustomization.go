package migrate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// baseDir holds a kustomization that only gathers remote resources, which a PatchSet cannot name.
const baseDir = "patchset-base"

// overlay is a kustomization that is to become a PatchSet.
type overlay struct {
	// file is where the PatchSet is to be saved.
	file string
	// renderText renders a PatchSet's text as if it were saved there.
	renderText func(text string) *render.Result
	// input, if not empty, is read instead of the kustomization's resources.
	input string

	dir  string
	root *node.Node
	// metadata is the PatchSet's, and sources the documents that follow it.
	metadata *node.Node
	sources  []string
	// sourceRef is set if paths lie in a source, whose directory is top.
	sourceRef *node.Node
	top       string
}

// layer is the kustomization, or one of its components.
type layer struct {
	dir  string
	root *node.Node
}

type migrator struct {
	Migration
	*overlay
	layers []layer
	// upstream is what the resources give, without any patch.
	upstream *render.Result
	// patched has the objects of upstream as the patches carried over so far leave them.
	patched map[*manifest.Object]*node.Node
	spec    *node.Node
	// remotes is the kustomization of baseDir, and scratch where it lies until the PatchSet is saved.
	remotes, scratch string
}

// readKustomization makes the overlay the kustomization in a directory.
func (o *overlay) readKustomization(dir string) (err error) {
	o.dir, o.metadata = dir, metadataOf(nameAfter(dir), "")
	o.root, err = readKustomization(dir)
	return err
}

func readKustomization(dir string) (*node.Node, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(entries, func(entry os.DirEntry) bool { return tree.IsKustomizationName(entry.Name()) })
	if i < 0 {
		return nil, fmt.Errorf("%s has no kustomization.yaml", dir)
	}
	usage := limit.NewUsage()
	file, err := tree.Local(filepath.Join(dir, entries[i].Name())).Read(usage)
	if err != nil {
		return nil, err
	}
	trees, problems := manifest.Trees(file, usage)
	if len(trees) == 0 && !problems.Failed() {
		return nil, fmt.Errorf("%s is empty", file.Name)
	}
	if problems.Failed() {
		return nil, problems
	}
	return trees[0].Root, nil
}

// field finds a kustomization's field in any letter case, as kustomize does.
func (l layer) field(name string) *node.Node {
	if i := slices.IndexFunc(l.root.Names(), func(written string) bool { return strings.EqualFold(written, name) }); i >= 0 {
		return l.root.Fields[i].Value
	}
	return nil
}

// local returns the path of a file that the kustomization names, if it is one.
func (l layer) local(reference string) (string, bool) {
	path := filepath.Join(l.dir, reference)
	_, err := os.Stat(path)
	return path, err == nil
}

// migrate carries the overlay over. With exact, it adds what is needed to give those very objects.
func (o *overlay) migrate(start Migration, exact *derive.Request) (_ Migration, err error) {
	m := &migrator{Migration: start, overlay: o, patched: map[*manifest.Object]*node.Node{}}
	m.addLayers(layer{o.dir, o.root}, 0)
	err = m.addInputs()
	defer os.RemoveAll(m.scratch)
	if err != nil {
		return Migration{}, err
	}
	m.upstream = m.render(m.spec)
	inputs := m.spec
	for _, each := range m.layers {
		m.addPatches(each)
	}
	m.addNamespace()
	m.addImages()
	if exact != nil {
		if err := m.makeExact(*exact, inputs); err != nil {
			return Migration{}, err
		}
	}
	return m.finish(), nil
}

func (m *migrator) text(spec *node.Node) string { return documentWith(m.metadata, inOrder(spec)) }

func (m *migrator) render(spec *node.Node) *render.Result {
	return m.renderText(strings.Join(append([]string{m.text(spec)}, m.sources...), "---\n"))
}

func (m *migrator) finish() Migration {
	text := m.text(m.spec)
	remark := "Not carried over from the kustomization"
	if m.Derived > 0 {
		remark = "Derived patches stand in for these fields of the kustomization"
	}
	if m.Left = slices.Compact(m.Left); len(m.Left) > 0 {
		text += "  # " + remark + ": " + diag.Printable(strings.Join(m.Left, ", ")) + "\n"
	}
	if m.remotes != "" {
		text = strings.ReplaceAll(text, relativeTo(m.file, m.scratch).String(), baseDir)
		m.Files = []File{{Path: filepath.Join(filepath.Dir(m.file), baseDir, "kustomization.yaml"), Text: m.remotes}}
	}
	m.Files = append([]File{{Path: m.file, Text: strings.Join(append([]string{text}, m.sources...), "---\n")}}, m.Files...)
	return m.Migration
}

// addLayers puts components before the kustomization that lists them, as they are applied.
func (m *migrator) addLayers(l layer, depth int) {
	const deepest = 20
	for _, reference := range l.field("components").Strings() {
		dir, _ := l.local(reference)
		if root, err := readKustomization(dir); err == nil && depth < deepest {
			m.addLayers(layer{dir, root}, depth+1)
		} else {
			m.Left = append(m.Left, "the component "+reference)
		}
	}
	carried := strings.Fields("apiversion kind metadata resources bases components patches patchesstrategicmerge patchesjson6902 openapi " +
		"namespace images replicas labels commonlabels commonannotations sortoptions")
	for _, field := range l.root.Entries() {
		if !slices.Contains(carried, strings.ToLower(field.Name)) && (field.Value.Value() != "" && !field.Value.Absent() || len(field.Value.Fields)+len(field.Value.Items) > 0) {
			m.Left = append(m.Left, field.Name)
		}
	}
	m.layers = append(m.layers, l)
}

// location returns a path as the PatchSet must write it.
func (m *migrator) location(path string) *node.Node {
	if m.sourceRef == nil {
		return node.NewMap().With("path", relativeTo(m.file, path))
	}
	return node.NewMap().With("sourceRef", m.sourceRef).With("path", relativeTo(filepath.Join(m.top, "file"), path))
}

func (m *migrator) addInputs() (err error) {
	var locations, remotes []*node.Node
	last := len(m.layers) - 1
	for i, each := range slices.Concat(m.layers[last:], m.layers[:last]) {
		if i == 0 && m.input != "" {
			locations = append(locations, m.location(m.input))
			continue
		}
		for _, resource := range slices.Concat(each.field("resources").Elements(), each.field("bases").Elements()) {
			if path, isLocal := each.local(resource.Value()); isLocal {
				locations = append(locations, m.location(path))
			} else {
				remotes = append(remotes, resource)
			}
		}
	}
	if remotes != nil {
		m.remotes = node.NewMap().With("resources", node.NewList(remotes...)).YAML()
		if m.scratch, err = os.MkdirTemp("", baseDir); err == nil {
			err = File{Path: filepath.Join(m.scratch, "kustomization.yaml"), Text: m.remotes}.create()
		}
		locations = slices.Insert(locations, 0, m.location(m.scratch))
	}
	if locations == nil {
		return fmt.Errorf("%s has no resources, so there is no upstream to patch; a PatchSet can read it as it is, with path", m.dir)
	}
	m.spec = m.withInputs(locations)
	m.addSchemas(m.layers[last])
	return err
}

// withInputs lets a resource be empty where it is, as kustomize does. The main source may not be.
func (m *migrator) withInputs(locations []*node.Node) *node.Node {
	var full, empty []*node.Node
	for _, location := range locations {
		if alone := m.render(location); len(locations) > 1 && len(alone.Objects) == 0 && strings.Contains(alone.Diagnostics.Error(), "has no objects") {
			empty = append(empty, location.With("optional", node.NewBool(true)))
		} else {
			full = append(full, location)
		}
	}
	if full == nil {
		return locations[0]
	}
	return full[0].Appending("resources", append(full[1:], empty...)...)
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
