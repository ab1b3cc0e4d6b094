package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/input/fetch/download"
)

// overlay collects what is to become one PatchSet: the locations that it will read, and the kustomizations whose
// fields it takes over.
type overlay struct {
	sources
	drafter *Drafter
	// inputs are locations, and charts are locations with helm.
	inputs, charts []*node.Node
	// layers are in the order in which kustomize applies them.
	layers []layer
	// settings are further fields of the PatchSet's spec.
	settings *node.Node
	// left names what cannot be carried over.
	left []string

	// overrides let kustomize build the original without fetching: by directory, they are the fields of its
	// kustomization with local paths in place of remote resources and charts. scratch holds the files for that.
	overrides map[string]*node.Node
	scratch   string
	standIns  int
	// chartErrors are set if a chart cannot be templated, so that the original cannot be built.
	chartErrors error
	// chartNamespaces are those of the charts' objects.
	chartNamespaces []string
}

// newOverlay returns an empty overlay. The caller must close it.
func (d *Drafter) newOverlay(metadata *node.Node) (*overlay, error) {
	scratch, err := os.MkdirTemp("", "patchset-init-")
	return &overlay{
		sources: sources{fetcher: d.Workspace.Fetcher, file: d.File, metadata: metadata},
		drafter: d, overrides: map[string]*node.Node{}, scratch: scratch,
	}, err
}

func (o *overlay) close() { _ = os.RemoveAll(o.scratch) }

func (o *overlay) text(spec *node.Node) string {
	for _, field := range o.settings.Entries() {
		spec = spec.With(field.Name, field.Value)
	}
	return o.drafter.document(o.metadata, inOrder(spec))
}

func (o *overlay) withSources(text string) string {
	return strings.Join(append([]string{text}, o.documents...), "---\n")
}

func (o *overlay) renderSpec(ctx context.Context, spec *node.Node) *render.Result {
	return o.drafter.Render(ctx, o.withSources(o.text(spec)))
}

// ancestry is what a kustomization gets from those that build on it.
type ancestry struct {
	dirs []string
	// namespace is the default for its charts.
	namespace string
}

// addKustomization takes over a kustomization's fields, and adds its resources to the input.
func (o *overlay) addKustomization(ctx context.Context, l layer, above ancestry) error {
	dir := realPath(l.dir)
	if slices.Contains(above.dirs, dir) {
		return fmt.Errorf("the kustomization in %s includes itself", l.dir)
	}
	if err := o.checkConfined(l); err != nil {
		return err
	}
	above = ancestry{append(slices.Clip(above.dirs), dir), cmp.Or(l.field("namespace").Value(), above.namespace)}
	var resources, components []*node.Node
	for _, reference := range slices.Concat(l.field("resources").Strings(), l.field("bases").Strings()) {
		path, err := o.addResource(ctx, l, reference, above)
		if err != nil {
			return err
		}
		resources = append(resources, node.NewString(relativePath(dir, realPath(path))))
	}
	for _, chart := range l.field("helmCharts").Elements() {
		path, err := o.addHelmChart(ctx, l, chart, above.namespace)
		if err != nil {
			return fmt.Errorf("the chart %s in %s: %w", chart.Get("name").Value(), l.dir, err)
		}
		resources = append(resources, node.NewString(relativePath(dir, realPath(path))))
	}
	for _, reference := range l.field("components").Strings() {
		path, err := o.addComponent(ctx, l, reference, above)
		if err != nil {
			return err
		}
		components = append(components, node.NewString(relativePath(dir, realPath(path))))
	}
	patches, err := o.fetchPatches(ctx, l)
	if err != nil {
		return err
	}
	o.layers = append(o.layers, l.with("patches", patches))
	if l.fetches() {
		o.overrides[dir] = node.NewMap().With("patches", patches).With("resources", node.NewList(resources...)).With("bases", node.NewList()).
			With("helmCharts", node.NewList()).With("components", node.NewList(components...))
	}
	return nil
}

// checkConfined fails if a kustomization of a source names a file outside that source, which init would otherwise read.
func (o *overlay) checkConfined(l layer) error {
	source := o.location(l.dir).Get("sourceRef")
	isOutside := func(reference string) bool {
		path, exists := l.local(reference)
		return exists && o.location(path).Get("sourceRef") == nil
	}
	if source != nil && slices.ContainsFunc(append(l.references(), l.files()...), isOutside) {
		return fmt.Errorf("a kustomization in the source %s names a file outside it", source.Get("name").Value())
	}
	return nil
}

// fetchPatches returns a kustomization's patches, with the text of each that a URL names. A PatchSet's cannot be remote.
func (o *overlay) fetchPatches(ctx context.Context, l layer) (*node.Node, error) {
	patches := slices.Clone(l.field("patches").Elements())
	for i, patch := range patches {
		if !l.isRemotePatch(patch) {
			continue
		}
		address := patch.Get("path").Value()
		text, err := o.fetcher.Download(ctx, address)
		if err != nil {
			return nil, err
		}
		patches[i] = patch.With("path", nil).With("patch", node.NewString(string(text)))
		o.remarks = append(o.remarks, "copied the patch at "+download.Redact(address))
	}
	return node.NewList(patches...), nil
}

// addResource adds an entry of resources, and returns the local path that kustomize can read in its place.
func (o *overlay) addResource(ctx context.Context, l layer, reference string, above ancestry) (path string, err error) {
	if !l.isRemote(reference) {
		path, _ = l.local(reference)
		return path, o.addPath(ctx, path, above)
	}
	var asFile error
	if mayBeFile(reference) {
		location, text, err := o.pinURL(ctx, reference)
		if err == nil {
			o.inputs = append(o.inputs, location)
			return o.standIn(text)
		}
		if manifest.IsManifestName(reference) {
			return "", err
		}
		asFile = err
	}
	if path, err = o.fetchDirectory(ctx, reference); err != nil {
		return "", errors.Join(asFile, err)
	}
	return path, o.addPath(ctx, path, above)
}

// addPath adds a file or directory to the input as it is, if a PatchSet can read it so.
func (o *overlay) addPath(ctx context.Context, path string, above ancestry) error {
	if l, err := readLayer(path); err == nil && l.anyLayer(layer.fetches) {
		return o.addKustomization(ctx, l, above)
	}
	o.inputs = append(o.inputs, o.location(path))
	return nil
}

func (o *overlay) addComponent(ctx context.Context, l layer, reference string, above ancestry) (path string, err error) {
	path, _ = l.local(reference)
	if l.isRemote(reference) {
		if path, err = o.fetchDirectory(ctx, reference); err != nil {
			return "", err
		}
	}
	component, err := readLayer(path)
	if err != nil {
		o.left = append(o.left, "the component "+reference)
		return path, nil
	}
	return path, o.addKustomization(ctx, component, above)
}

// addEdited adds a directory, and then the fields that Flux or Argo CD would write into its kustomization.
func (o *overlay) addEdited(ctx context.Context, dir string, edits *node.Node) (err error) {
	own := fluxLayer(dir)
	if own.anyLayer(layer.fetches) {
		err = o.addKustomization(ctx, own.with("namespace", cmp.Or(edits.Get("namespace"), own.field("namespace"))), ancestry{})
	} else {
		o.inputs = append(o.inputs, o.location(dir))
	}
	if err != nil {
		return err
	}
	var components []*node.Node
	for _, reference := range edits.Get("components").Strings() {
		path, err := o.addComponent(ctx, layer{dir: dir}, reference, ancestry{})
		if err != nil {
			return err
		}
		components = append(components, node.NewString(relativePath(realPath(dir), realPath(path))))
	}
	if override := o.overrides[realPath(dir)]; override != nil {
		o.overrides[realPath(dir)] = override.Appending("components", components...).Appending("patches", edits.Get("patches").Elements()...)
	}
	o.layers = append(o.layers, layer{dir, edits.With("images", afterRenaming(edits.Get("images"), own.field("images")))})
	return nil
}

// afterRenaming returns image entries that name each image as it is called once the earlier entries are applied.
func afterRenaming(images, earlier *node.Node) *node.Node {
	items := slices.Clone(images.Elements())
	for i, item := range items {
		for _, renaming := range earlier.Elements() {
			if node.Equal(renaming.Get("name"), item.Get("name")) && renaming.Get("newName").Value() != "" {
				items[i] = item.With("name", renaming.Get("newName"))
			}
		}
	}
	return node.NewList(items...)
}

// standIn writes objects into a new temporary kustomization, and returns its directory.
func (o *overlay) standIn(objects string) (string, error) {
	o.standIns++
	dir := filepath.Join(o.scratch, strconv.Itoa(o.standIns))
	return dir, errors.Join(
		File{Path: filepath.Join(dir, "kustomization.yaml"), Text: "resources: [objects.yaml]\n"}.create(),
		File{Path: filepath.Join(dir, "objects.yaml"), Text: objects}.create(),
	)
}
