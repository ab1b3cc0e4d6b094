package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Layer is where a schema came from. An earlier layer wins.
type Layer int

// The layers.
const (
	FromSchemas Layer = iota
	FromInput
	FromCluster
	layers
)

// ClusterLookup returns the cluster's CRD for a kind, or nil. It may be called concurrently.
type ClusterLookup func(group, kind string) (*manifest.Object, error)

// Catalog finds the schema of a kind. A schema is converted when an object first needs it. Root
// may be called concurrently, but not while schemas are added.
type Catalog struct {
	builtins *Builtins
	usage    *limit.Usage
	cluster  ClusterLookup
	sources  [layers]map[groupKind][]source

	lock  sync.Mutex
	roots map[groupVersionKind]func() (Place, error)
}

type groupKind struct{ group, kind string }

type groupVersionKind struct {
	groupKind
	version string
}

// source is a CRD or an OpenAPI definition.
type source struct {
	scope Scope
	// define returns nil if the source says nothing about a version, not even that it is not served.
	define func(version string) (*Definition, error)
}

// NewCatalog returns a catalog of Kubernetes' own kinds. The builtins and the cluster may be nil.
func NewCatalog(builtins *Builtins, cluster ClusterLookup, usage *limit.Usage) *Catalog {
	c := &Catalog{builtins: cmp.Or(builtins, &Builtins{}).Prepared(), usage: usage, cluster: cluster, roots: map[groupVersionKind]func() (Place, error){}}
	for layer := range c.sources {
		c.sources[layer] = map[groupKind][]source{}
	}
	return c
}

func (c *Catalog) add(layer Layer, kind groupKind, from source) {
	c.sources[layer][kind] = append(c.sources[layer][kind], from)
	clear(c.roots)
}

// AddCRD adds a CRD, over any earlier one of its layer.
func (c *Catalog) AddCRD(layer Layer, crd *manifest.Object) {
	spec := crd.Header().Get("spec")
	c.add(layer, groupKind{spec.Get("group").Value(), spec.Get("names", "kind").Value()}, c.crdSource(layer, crd, spec))
}

func (c *Catalog) crdSource(layer Layer, crd *manifest.Object, spec *node.Node) source {
	where := [layers]string{"in " + crd.Start.File, "in the input", "in the cluster"}[layer]
	return source{scope: Scope(spec.Get("scope").Value()), define: func(version string) (*Definition, error) {
		root, err := crd.Root(c.usage)
		if err != nil {
			return nil, err
		}
		return crdDefinition(root, version, "the CRD "+crd.Name+" "+where), nil
	}}
}

// AddDocument adds the CRDs or the OpenAPI definitions of a document.
func (c *Catalog) AddDocument(layer Layer, document node.Parsed) {
	for _, crd := range crdsIn(document) {
		c.AddCRD(layer, crd)
	}
	for _, definition := range definitionsIn(document) {
		for _, gvk := range definition.Value.Get(gvkExtension).Elements() {
			c.addDefinition(layer, document, definition.Value, gvk)
		}
	}
}

// DescribesKinds reports whether AddDocument would find anything in a document.
func DescribesKinds(document node.Parsed) bool {
	return len(crdsIn(document)) > 0 ||
		slices.ContainsFunc(definitionsIn(document), func(definition node.Field) bool { return definition.Value.Get(gvkExtension) != nil })
}

const gvkExtension = "x-kubernetes-group-version-kind"

func crdsIn(document node.Parsed) []*manifest.Object {
	var crds []*manifest.Object
	for _, root := range manifest.Flatten(document.Root) {
		if crd, err := manifest.NewObject(root, document.Start); err == nil && crd.IsCRD() {
			crds = append(crds, crd)
		}
	}
	return crds
}

func definitionsIn(document node.Parsed) []node.Field {
	return slices.Concat(document.Root.Get("definitions").Entries(), document.Root.Get("components", "schemas").Entries())
}

func (c *Catalog) addDefinition(layer Layer, document node.Parsed, definition, gvk *node.Node) {
	c.add(layer, groupKind{gvk.Get("group").Value(), gvk.Get("kind").Value()}, source{
		define: func(version string) (*Definition, error) {
			if version != gvk.Get("version").Value() {
				return nil, nil
			}
			origin := "the OpenAPI schema in " + document.Start.File
			return &Definition{Origin: origin, Schema: definition, Document: document.Root, Listed: true, Served: true}, nil
		},
	})
}

// Root returns the place at the root of an object.
func (c *Catalog) Root(object *manifest.Object) (Place, error) {
	key := groupVersionKind{groupKind{object.Group, object.Kind}, object.Version}
	c.lock.Lock()
	root := c.roots[key]
	if root == nil {
		root = sync.OnceValues(func() (Place, error) { return c.root(key) })
		c.roots[key] = root
	}
	c.lock.Unlock()
	return root()
}

func (c *Catalog) root(key groupVersionKind) (Place, error) {
	native := c.builtins.named(strings.TrimPrefix(key.group+"/"+key.version+"/"+key.kind, "/"))
	place := Place{native: native, isBuiltin: native != nil, builtins: c.builtins, isRoot: true}
	switch {
	case manifest.ID{Group: key.group, Kind: key.kind}.IsCRD():
		place.search = searchNothing
	case key.groupKind == groupKind{kind: "Pod"}:
		place.Role = PodTemplate
	}
	var err error
	if place.kind, err = c.describe(key, native == nil); err != nil {
		return Place{}, err
	}
	if definition := place.Definition(); definition != nil {
		place.declared = newConverter(definition.Document, c.builtins).convert(definition.Schema)
	}
	return place, nil
}

// describe takes the schema from the first source that has one for the version. Whether the version is
// served is up to the input's CRD, which will replace the cluster's; without one, to the first source that lists it.
func (c *Catalog) describe(key groupVersionKind, isCustom bool) (*kindInfo, error) {
	var info kindInfo
	var inInput, listing, first *Definition
	for layer := range layers {
		if layer == FromCluster && info.definition != nil {
			break
		}
		definitions, err := c.definitionsOf(layer, key, isCustom)
		if err != nil {
			return nil, err
		}
		for _, definition := range definitions {
			first = cmp.Or(first, definition)
			if layer == FromInput {
				inInput = cmp.Or(inInput, definition)
			}
			if definition.Listed {
				listing = cmp.Or(listing, definition)
			}
			if definition.Schema.Is(node.Map) {
				info.definition = cmp.Or(info.definition, definition)
			}
		}
	}
	if decisive := cmp.Or(inInput, listing, first); decisive != nil && !decisive.Served {
		info.unserved = decisive
	}
	return &info, nil
}

// definitionsOf returns what the sources of a layer say about a version, the latest source first.
func (c *Catalog) definitionsOf(layer Layer, key groupVersionKind, isCustom bool) ([]*Definition, error) {
	sources, err := c.sourcesOf(layer, key.groupKind, isCustom)
	var definitions []*Definition
	for _, from := range slices.Backward(sources) {
		definition, err := from.define(key.version)
		if err != nil {
			return nil, err
		}
		if definition != nil {
			definitions = append(definitions, definition)
		}
	}
	return definitions, err
}

func (c *Catalog) sourcesOf(layer Layer, kind groupKind, isCustom bool) ([]source, error) {
	if layer != FromCluster || c.cluster == nil || !isCustom {
		return c.sources[layer][kind], nil
	}
	crd, err := c.cluster(kind.group, kind.kind)
	if err != nil {
		return nil, fmt.Errorf("reading the cluster's CRD for %s: %w", kind.kind, err)
	}
	if crd == nil {
		return nil, nil
	}
	return []source{c.crdSource(layer, crd, crd.Header().Get("spec"))}, nil
}
