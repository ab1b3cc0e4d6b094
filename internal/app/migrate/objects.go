package migrate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// findObjects returns the objects of a file, or of the files beneath a directory that mention an API group. Their
// headers are their whole trees. In a directory it passes over what is not an object, such as a chart's template.
func findObjects(path, group string) (objects []*manifest.Object, err error) {
	root := tree.Local(path)
	units, err := root.Manifests()
	if err != nil {
		return nil, err
	}
	for _, unit := range units {
		usage := limit.NewUsage()
		file, err := root.At(unit).Read(usage)
		if err != nil {
			return nil, err
		}
		isNamed := unit.Path == ""
		if text, _ := file.Decoded(); !isNamed && !strings.Contains(text, group) {
			continue
		}
		trees, problems := manifest.Trees(file, usage)
		for _, each := range trees {
			document := manifest.FromTree(each)
			objects, problems = append(objects, document.Objects...), append(problems, document.Problems...)
		}
		if isNamed && problems.Failed() {
			return nil, problems
		}
	}
	return objects, nil
}

func specOf(object *manifest.Object) *node.Node { return object.Header().Get("spec") }

// withSpec returns an object with another spec. It leaves out what a cluster has added, which may repeat the values
// of the old spec.
func withSpec(object *manifest.Object, spec *node.Node) File {
	root := object.Header().With("status", nil).With("operation", nil)
	metadata := root.Get("metadata")
	for _, name := range []string{"managedFields", "resourceVersion", "uid", "generation", "creationTimestamp"} {
		metadata = metadata.With(name, nil)
	}
	annotations := object.Annotations.With("kubectl.kubernetes.io/last-applied-configuration", nil)
	if len(annotations.Entries()) == 0 {
		annotations = nil
	}
	return File{Path: object.Start.File, Text: root.With("metadata", metadata.With("annotations", annotations)).With("spec", spec).YAML()}
}

// failureOf says which of several objects an error is about.
func failureOf(object *manifest.Object, err error) diag.List {
	return append(diag.List{diag.Errorf(object.Start, "no PatchSet is written for the %s %s", object.Kind, object.Name)}, diag.From(err, diag.Position{})...)
}

// errStays is wrapped by the error for an object that needs no PatchSet, or cannot have one. Among several, that is no failure.
var errStays = errors.New("it stays as it is")

func stays(object *manifest.Object, err error) Migration {
	return Migration{Remarks: []string{fmt.Sprintf("%s in %s: %v", object.Name, object.Start.File, err)}}
}

// withoutEmptyAnnotations drops an empty annotations field, as kustomize does. To Kubernetes it makes no difference.
func withoutEmptyAnnotations(objects []*manifest.Object) []*manifest.Object {
	objects = slices.Clone(objects)
	for i, object := range objects {
		if len(object.Annotations.Entries()) > 0 {
			continue
		}
		root, err := object.Root(limit.NewUsage())
		if err != nil || root.Get("metadata", "annotations") == nil {
			continue
		}
		if bare, err := manifest.NewObject(root.With("metadata", root.Get("metadata").With("annotations", nil)), object.Start); err == nil {
			objects[i] = bare
		}
	}
	return objects
}
