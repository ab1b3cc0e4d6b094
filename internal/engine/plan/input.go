package plan

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/parameters"
)

// Input is the documents of one source of objects.
type Input struct {
	// Name is its path, or else its entry.
	Name      string
	Documents []manifest.Document
	// Entry is the entry of resources that it is, and nil for the main source.
	Entry *diag.Step
	// Own is true for objects that the PatchSet itself makes, of which every fault counts.
	Own      bool
	Optional bool
	// Chart is set if a chart gave the documents.
	Chart *Chart
	// Files are the names of those that it makes a ConfigMap of.
	Files []string
	// Parameters are those that were filled into its objects.
	Parameters parameters.Values
	// Unread is true if reading it failed, which is among the job's problems.
	Unread bool
}

// Resource returns the input of an entry of resources, with its documents if they are written in it.
func (c Compiler) Resource(index int) (Input, error) {
	spec, origin := c.Definition.Spec.Resources[index], c.Definition.SpecOrigin().Field("resources").Item(index)
	entry := &diag.Step{Name: fmt.Sprintf("%sresources[%d]", c.Prefix, index), At: origin.Position}
	input := Input{Name: entry.Name, Entry: entry, Own: spec.Objects != "" || spec.ConfigMap != nil, Optional: spec.Optional}
	switch hasLocation := spec.Location() != (v1alpha1.Location{}); {
	case spec.Objects != "" && (hasLocation || spec.Ignore != "" || spec.ConfigMap != nil || spec.Helm != nil):
		return input, errors.New("objects stands alone in its entry of resources; give the rest an entry of its own")
	case spec.Objects == "" && !hasLocation:
		return input, errors.New("an entry of resources needs objects, or else a path, a sourceRef or a url")
	case spec.ConfigMap != nil && spec.Helm != nil:
		return input, errors.New("give configMap or helm, not both")
	case spec.ConfigMap != nil && spec.ConfigMap.Name == "":
		return input, errors.New("configMap needs a name")
	case spec.Objects == "":
		return input, nil
	}
	start := diag.Position{File: cmp.Or(origin.File, entry.Name), Line: origin.Field("objects").TextLine()}
	var err error
	input.Parameters = c.Definition.Parameters
	input.Documents, err = c.objects(spec.Objects, start)
	return input, err
}

// objects keeps the bytes of each document in which no parameter is filled in.
func (c Compiler) objects(written string, start diag.Position) ([]manifest.Document, error) {
	text, err := manifest.File{Name: start.File, Data: written}.Text()
	if err != nil {
		return nil, err
	}
	documents := manifest.ReadFilled(text, start, c.fill, c.Usage)
	for _, document := range documents {
		for _, object := range document.Objects {
			root, err := object.Root(c.Usage)
			if err = cmp.Or(err, root.CheckBareKeys(object.Start)); err != nil {
				return nil, err
			}
		}
	}
	return documents, nil
}

// ConfigMap returns the document of a ConfigMap that has each file as a key. The files' bytes are kept.
func ConfigMap(name v1alpha1.ConfigMapName, files []manifest.File, at diag.Position) (manifest.Document, error) {
	var text, binary []node.Field
	size := 0
	for _, file := range files {
		key := path.Base(file.Name)
		if faults := validation.IsConfigMapKey(key); len(faults) > 0 {
			return manifest.Document{}, fmt.Errorf("%s cannot be a key of a ConfigMap, which has only letters, digits and -._; rename it, or leave it out with ignore", file.Name)
		}
		if size += len(file.Data); size > limit.ConfigMapBytes {
			return manifest.Document{}, fmt.Errorf("with %s, %w", file.Name, limit.ExceededBytes("the ConfigMap is", limit.ConfigMapBytes))
		}
		if utf8.ValidString(file.Data) && !strings.Contains(file.Data, "\x00") {
			text = append(text, node.NewField(key, node.NewString(file.Data)))
		} else {
			binary = append(binary, node.NewField(key, node.NewString(base64.StdEncoding.EncodeToString([]byte(file.Data)))))
		}
	}
	metadata := node.NewMap(node.NewField("name", node.NewString(name.Name)))
	if name.Namespace != "" {
		metadata = metadata.With("namespace", node.NewString(name.Namespace))
	}
	fields := []node.Field{
		node.NewField("apiVersion", node.NewString("v1")), node.NewField("kind", node.NewString("ConfigMap")), node.NewField("metadata", metadata),
		node.NewField("data", node.NewMap(text...)), node.NewField("binaryData", node.NewMap(binary...)),
	}
	fields = slices.DeleteFunc(fields, func(field node.Field) bool { return field.Value.Is(node.Map) && len(field.Value.Fields) == 0 })
	return manifest.FromTree(node.Parsed{Root: node.NewMap(fields...), Start: at}), nil
}
