package manifest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// ID identifies an object. Its JSON form is part of the report format.
type ID struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + "/" + id.Name
	}
	return id.Kind + "/" + id.Name + " in " + id.Namespace
}

// IsCRD reports whether the object is a CustomResourceDefinition.
func (id ID) IsCRD() bool {
	return id.Kind == "CustomResourceDefinition" && id.Group == "apiextensions.k8s.io"
}

// IsSecret reports whether the object's values must not be shown. It errs on the safe side, and
// takes in a Secret with a mistyped apiVersion or letter case.
func (id ID) IsSecret() bool { return strings.EqualFold(id.Kind, "Secret") }

// Object is a Kubernetes object. It never changes, so renders can share it.
type Object struct {
	ID
	Version string
	// Generated is true if Name is a generateName, which other objects may share.
	Generated bool
	// Start is where the object was read.
	Start diag.Position
	// Labels and Annotations are those of its metadata, or nil.
	Labels, Annotations *node.Node

	content
}

// NewObject returns the object that a tree describes.
func NewObject(root *node.Node, start diag.Position) (*Object, error) {
	if !root.Is(node.Map) {
		return nil, diag.Errorf(start, "the document is not a Kubernetes object: it is not a map")
	}
	object := Describe(root)
	object.Start = start
	var missing []string
	for _, field := range []string{"apiVersion", "kind"} {
		if value := root.Get(field); !value.Is(node.String) || value.Text == "" {
			missing = append(missing, field)
		}
	}
	if object.Name == "" {
		missing = append(missing, "metadata.name")
	}
	if len(missing) > 0 {
		return nil, diag.Errorf(start, "the document has no %s", strings.Join(missing, " and no ")).
			WithHint("its keys are: %s\nadd what is missing; a file that is no manifest can be left out with ignore", diag.Join(root.Names()))
	}
	return object, nil
}

// HasSyncOption reports whether the object's annotation gives Argo CD an option, such as Prune=false.
func (o *Object) HasSyncOption(option string) bool {
	return slices.Contains(strings.Split(strings.ReplaceAll(o.Annotations.Get("argocd.argoproj.io/sync-options").Value(), " ", ""), ","), option)
}

// Describe returns as much of an object's identity as the root states.
func Describe(root *node.Node) *Object {
	metadata := root.Get("metadata")
	name := metadata.Get("name").Value()
	object := &Object{Generated: name == "", Labels: metadata.Get("labels"), Annotations: metadata.Get("annotations"), content: content{root: root}}
	object.Version = root.Get("apiVersion").Value()
	if group, version, hasGroup := strings.Cut(object.Version, "/"); hasGroup {
		object.Group, object.Version = group, version
	}
	object.Kind = root.Get("kind").Value()
	object.Namespace = metadata.Get("namespace").Value()
	object.Name = cmp.Or(name, metadata.Get("generateName").Value())
	return object
}
