// Package migrate writes a first patchset.yaml, for manifests or a chart, or from a kustomization or an object of
// Flux or Argo CD.
package migrate

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/derive"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// SchemaFile starts with a dot so that it is never read as a manifest.
const SchemaFile = ".patchset.schema.json"

// File is a file to create.
type File struct {
	Path, Text string
}

// Create writes a PatchSet, and the schema that it refers to unless that is there already. It overwrites nothing.
func (d *Drafter) Create(file File) (written []string, err error) {
	if err := file.create(); errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("%s exists, and nothing is overwritten; move it away, or choose another place with -f", file.Path)
	} else if err != nil {
		return nil, err
	}
	schema := File{Path: d.schemaPath(), Text: definition.JSONSchema()}
	if err := schema.create(); errors.Is(err, fs.ErrExist) {
		return []string{file.Path}, nil
	} else if err != nil {
		return []string{file.Path}, err
	}
	return []string{file.Path, schema.Path}, nil
}

func (d *Drafter) schemaPath() string {
	return cmp.Or(d.schema, filepath.Join(filepath.Dir(d.File), SchemaFile))
}

// moveTo gives one of several PatchSets its own file. They share one schema.
func (d *Drafter) moveTo(file string) { d.File, d.schema = file, d.schemaPath() }

func (f File) create() error {
	if err := os.MkdirAll(filepath.Dir(f.Path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(f.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(f.Text)
	return errors.Join(err, file.Close())
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// nameAfter returns the name of a PatchSet for a file or directory, without an archive's version.
func nameAfter(path string) string {
	absolute, _ := filepath.Abs(path) // without one, the default name will do
	base := strings.TrimSuffix(filepath.Base(absolute), filepath.Ext(absolute))
	if filepath.Ext(absolute) == ".tgz" {
		base = regexp.MustCompile(`-v?\d+\.\d+\..*`).ReplaceAllString(base, "")
	}
	return validName(base)
}

func validName(text string) string {
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(text), "-"), "-"), "patches")
}

// document returns a PatchSet, with its line for editors.
func (d *Drafter) document(metadata, spec *node.Node) string {
	return "# yaml-language-server: $schema=" + relativeTo(d.File, d.schemaPath()).Value() + "\n" + object(v1alpha1.APIVersion, v1alpha1.Kind, metadata, spec)
}

func object(apiVersion, kind string, metadata, spec *node.Node) string {
	return node.StringMap(map[string]string{"apiVersion": apiVersion, "kind": kind}).With("metadata", metadata).With("spec", spec).YAML()
}

// Derived returns a PatchSet that reads upstream, and gives the objects that are wanted.
func Derived(upstream string, request derive.Request, renderText func(string) *render.Result) (string, error) {
	text := func(spec *node.Node) string {
		return object(v1alpha1.APIVersion, v1alpha1.Kind, metadataOf(nameAfter(upstream), ""), inOrder(spec))
	}
	request.Render = func(spec *node.Node) *render.Result { return renderText(text(spec)) }
	spec, err := request.Complete(node.StringMap(map[string]string{"path": filepath.ToSlash(upstream)}))
	if err != nil {
		return "", err
	}
	return text(spec), nil
}

// inOrder returns a spec with its fields in the order in which they take effect.
func inOrder(spec *node.Node) (ordered *node.Node) {
	for _, name := range []string{
		"parameters", "sourceRef", "url", "digest", "path", "ignore", "helm", "resources", "helmReleases", "variables", "schemas",
		"patches", "containerPatches", "namespace", "images", "validation",
	} {
		ordered = ordered.With(name, spec.Get(name))
	}
	return ordered
}
