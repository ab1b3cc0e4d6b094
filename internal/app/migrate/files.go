// Package migrate writes a first patchset.yaml, for manifests or a chart, or from a kustomization or a HelmRelease.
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

// Create writes the files, and the schema that the first refers to unless that is there already. If
// any of the files exists, it writes none.
func Create(files []File) (written []string, err error) {
	for _, file := range files {
		if _, err := os.Lstat(file.Path); err == nil {
			return nil, fmt.Errorf("%s exists, and nothing is overwritten; move it away, or choose another place with -f", file.Path)
		}
	}
	schema := File{Path: filepath.Join(filepath.Dir(files[0].Path), SchemaFile), Text: definition.JSONSchema()}
	for _, file := range append(files, schema) {
		switch err := file.create(); {
		case err == nil:
			written = append(written, file.Path)
		case file != schema || !errors.Is(err, fs.ErrExist):
			return written, err
		}
	}
	return written, nil
}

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
	return cmp.Or(strings.Trim(notInName.ReplaceAllString(strings.ToLower(base), "-"), "-"), "patches")
}

// document returns a PatchSet that is named after a path, with its line for editors.
func document(path string, spec *node.Node) string {
	return documentWith(node.StringMap(map[string]string{"name": nameAfter(path)}), spec)
}

func documentWith(metadata, spec *node.Node) string {
	return "# yaml-language-server: $schema=" + SchemaFile + "\n" + object(v1alpha1.APIVersion, v1alpha1.Kind, metadata, spec)
}

func object(apiVersion, kind string, metadata, spec *node.Node) string {
	return node.StringMap(map[string]string{"apiVersion": apiVersion, "kind": kind}).With("metadata", metadata).With("spec", spec).YAML()
}

// relativeTo returns a path as the given file must write it.
func relativeTo(file, path string) *node.Node {
	from, fromErr := filepath.Abs(filepath.Dir(file))
	to, toErr := filepath.Abs(path)
	if relative, err := filepath.Rel(from, to); errors.Join(fromErr, toErr, err) == nil {
		to = relative
	}
	return node.NewString(filepath.ToSlash(to))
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
	for _, name := range []string{"sourceRef", "path", "resources", "schemas", "patches", "containerPatches", "namespace", "images", "validation"} {
		ordered = ordered.With(name, spec.Get(name))
	}
	return ordered
}
