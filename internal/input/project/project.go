// Package project reads a patchset.yaml: a PatchSet, and the Flux sources that share its file.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"sigs.k8s.io/json"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// DefaultFile is the name of a project's file unless another is given.
const DefaultFile = "patchset.yaml"

// Project is a PatchSet and its file.
type Project struct {
	Definition *definition.Definition
	File       tree.Entry
	// Warnings are about the file itself.
	Warnings diag.List

	// set has the values that With was given by name, of which some may be for variables.
	set map[string]string
	// sources are those of its own file. others, which may be nil, returns those of the files around it.
	sources []*manifest.Object
	others  func() []*manifest.Object
}

// Read reads a project's file. Documents other than the PatchSet and sources are passed over, so
// that the file can also hold the Kustomization that applies it.
func Read(entry tree.Entry) (*Project, error) {
	file, err := entry.Read(limit.NewUsage())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.From(err, diag.Position{})[0].WithHint("name the PatchSet's file, or write one with patchset init")
	}
	if err != nil {
		return nil, err
	}
	return Parse(entry, file)
}

// Parse is Read for content that need not have been saved there.
func Parse(entry tree.Entry, file manifest.File) (*Project, error) {
	trees, problems := manifest.Trees(file, limit.NewUsage())
	p := &Project{File: entry}
	for _, document := range flattened(trees) {
		problems = append(problems, diag.From(p.add(document), document.Start)...)
	}
	if p.Definition == nil && !problems.Failed() {
		problems = append(problems, diag.Errorf(diag.Position{File: file.Name}, "the file has no PatchSet").
			WithHint("one starts with apiVersion: %s and kind: %s", v1alpha1.APIVersion, v1alpha1.Kind))
	}
	p.Warnings = problems
	return p, problems.Err()
}

func flattened(trees []node.Parsed) []node.Parsed {
	var documents []node.Parsed
	for _, tree := range trees {
		for _, root := range manifest.Flatten(tree.Root) {
			documents = append(documents, node.Parsed{Root: root, Start: tree.Start.At(root.Line())})
		}
	}
	return documents
}

func (p *Project) add(document node.Parsed) (err error) {
	switch {
	case !definition.IsPatchSet(document.Root):
		object, err := manifest.NewObject(document.Root, document.Start)
		if err != nil {
			return diag.From(err, document.Start)[0].WithHint("each document of this file is a Kubernetes object")
		}
		if object.Group == sourcev1.GroupVersion.Group {
			p.sources = append(p.sources, object)
		}
		return nil
	case p.Definition != nil:
		return diag.Errorf(document.Start, "the file has a second PatchSet").WithHint("give each its own file")
	}
	p.Definition, err = definition.Decode(document)
	return err
}

// MainKey returns the key of the main source, which is the zero value if there is none.
func (p *Project) MainKey() source.Key {
	return source.KeyOf(p.Definition.PatchSet, p.Definition.Spec.Location)
}

func hasKey(object *manifest.Object, key source.Key) bool {
	sameNamespace := object.Namespace == key.Namespace || object.Namespace == "" || key.Namespace == ""
	return object.Kind == key.Kind && object.Name == key.Name && sameNamespace
}

// decodeSpec reads a source's spec. A mistyped ref must not quietly fetch the default branch.
func decodeSpec[Spec any](object *manifest.Object) (spec Spec, err error) {
	text, _ := specOf(object).MarshalJSON() // every node has a JSON form
	unknown, err := json.UnmarshalStrict(text, &spec)
	if err = errors.Join(append(unknown, err)...); err != nil {
		return spec, fmt.Errorf("spec: %s", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return spec, nil
}

// specOf may use the header, which for an object made from a tree is that whole tree.
func specOf(object *manifest.Object) *node.Node { return object.Header().Get("spec") }
