package migrate

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// release is a Flux HelmRelease that is being carried over.
type release struct {
	Migration
	*manifest.Object
	spec *node.Node
	// beside are the objects of its file, and sources the documents that follow the PatchSet.
	beside  []*manifest.Object
	sources []string
}

// FromHelmRelease returns the PatchSet, to be saved as file, that renders what the HelmRelease in
// another file installs, and the sources that it needs.
func FromHelmRelease(file, from string) (Migration, error) {
	objects, err := readObjects(from)
	if err != nil {
		return Migration{}, err
	}
	releases := slices.DeleteFunc(slices.Clone(objects), func(object *manifest.Object) bool {
		return object.Kind != "HelmRelease" || object.Group != "helm.toolkit.fluxcd.io"
	})
	if len(releases) != 1 {
		return Migration{}, fmt.Errorf("%s has %s; name a file that has one", from, diag.Count(len(releases), "HelmRelease"))
	}
	r := release{Object: releases[0], spec: releases[0].Header().Get("spec"), beside: objects}
	spec, valuesFrom, err := r.location()
	if err != nil {
		return Migration{}, diag.Errorf(r.Start, "%w", err)
	}
	spec = r.withPostRenderers(spec.With("helm", r.helm().With("valuesFrom", valuesFrom)))
	for _, name := range []string{"interval", "suspend"} {
		spec = spec.With(name, r.spec.Get(name))
	}
	r.listLeft()
	text := documentWith(metadataOf(r.Name, r.Namespace), spec)
	for _, left := range r.Left {
		text += "  # Not carried over from the HelmRelease: " + diag.Printable(left) + "\n"
	}
	r.Files = []File{{Path: file, Text: strings.Join(append([]string{text}, r.sources...), "---\n")}}
	return r.Migration, nil
}

// readObjects returns objects whose headers are their whole trees.
func readObjects(path string) (objects []*manifest.Object, err error) {
	usage := limit.NewUsage()
	file, err := tree.Local(path).Read(usage)
	if err != nil {
		return nil, err
	}
	trees, problems := manifest.Trees(file, usage)
	for _, each := range trees {
		document := manifest.FromTree(each)
		objects, problems = append(objects, document.Objects...), append(problems, document.Problems...)
	}
	return objects, problems.Err()
}

func metadataOf(name, namespace string) *node.Node {
	metadata := node.StringMap(map[string]string{"name": name})
	if namespace != "" {
		metadata = metadata.With("namespace", node.NewString(namespace))
	}
	return metadata
}

// location returns the start of the spec, and the chart's files of values if they lie in its source.
func (r *release) location() (spec, valuesFrom *node.Node, err error) {
	chart := r.spec.Get("chart", "spec")
	ref := cmp.Or(r.spec.Get("chartRef"), chart.Get("sourceRef")).With("apiVersion", nil)
	if ref.Get("name") == nil {
		return nil, nil, errors.New("the HelmRelease has neither chartRef nor chart.spec.sourceRef")
	}
	r.copySource(ref)
	switch {
	case r.spec.Get("chartRef") != nil:
		return spec.With("sourceRef", ref), nil, nil
	case ref.Get("kind").Value() == sourcev1.HelmRepositoryKind:
		return spec.With("sourceRef", r.addHelmChart(chart, ref)), nil, nil
	}
	var files []*node.Node
	for _, file := range chart.Get("valuesFiles").Elements() {
		files = append(files, node.NewMap(node.NewField("sourceRef", ref), node.NewField("path", file)))
	}
	if files != nil {
		valuesFrom = node.NewList(files...)
		if path.Clean(files[0].Get("path").Value()) != path.Join(chart.Get("chart").Value(), "values.yaml") {
			r.Left = append(r.Left, "that valuesFiles replace the chart's defaults (valuesFrom adds to them)")
		}
	}
	return spec.With("sourceRef", ref).With("path", chart.Get("chart")), valuesFrom, nil
}

// addHelmChart writes out the HelmChart that helm-controller would make, beside its repository as that does.
func (r *release) addHelmChart(chart, repository *node.Node) (ref *node.Node) {
	namespace, name := cmp.Or(repository.Get("namespace").Value(), r.Namespace), r.Name
	spec := chart.With("sourceRef", repository.With("namespace", nil)).
		With("interval", cmp.Or(chart.Get("interval"), r.spec.Get("interval"), node.NewString("10m")))
	r.sources = append(r.sources, object(sourcev1.GroupVersion.String(), sourcev1.HelmChartKind, metadataOf(name, namespace), spec))
	ref = node.StringMap(map[string]string{"kind": sourcev1.HelmChartKind, "name": name})
	if namespace != r.Namespace {
		ref = ref.With("namespace", node.NewString(namespace))
	}
	return ref
}

func (r *release) copySource(ref *node.Node) {
	kind, name := ref.Get("kind").Value(), ref.Get("name").Value()
	i := slices.IndexFunc(r.beside, func(object *manifest.Object) bool { return object.Kind == kind && object.Name == name })
	if i < 0 {
		r.Left = append(r.Left, fmt.Sprintf("the %s %s, which is not in the file (add it, to render outside a cluster)", kind, name))
		return
	}
	if r.sources = append(r.sources, r.beside[i].Text()); kind == sourcev1.HelmChartKind {
		if own := r.beside[i].Header().Get("spec", "sourceRef"); own.Get("kind").Value() != kind {
			r.copySource(own)
		}
	}
}

func (r *release) helm() *node.Node {
	target := r.spec.Get("targetNamespace").Value()
	name := cmp.Or(r.spec.Get("releaseName").Value(), strings.TrimPrefix(target+"-"+r.Name, "-"))
	const longest, hashed = 53, 12
	if len(name) > longest { // as helm-controller shortens it
		name = name[:longest-hashed-1] + "-" + fmt.Sprintf("%x", sha256.Sum256([]byte(name)))[:hashed]
	}
	helm := node.StringMap(map[string]string{"namespace": cmp.Or(target, r.Namespace, "default"), "releaseName": name})
	if target == "" && r.Namespace == "" {
		r.Left = append(r.Left, "its namespace, which it does not state (check helm.namespace)")
	}
	install := r.spec.Get("install")
	if install.Get("crds").Value() == "Skip" || install.Get("skipCRDs").IsTrue() {
		helm = helm.With("skipCRDs", node.NewBool(true))
	}
	if install.Get("disableHooks").IsTrue() {
		helm = helm.With("hooks", node.NewString(string(v1alpha1.PolicyDrop)))
	}
	return helm.With("values", r.spec.Get("values"))
}

func (r *release) withPostRenderers(spec *node.Node) *node.Node {
	var patches, images []*node.Node
	for i, renderer := range r.spec.Get("postRenderers").Elements() {
		kustomize, before := renderer.Get("kustomize"), len(patches)
		for _, patch := range kustomize.Get("patchesStrategicMerge").Elements() {
			patches = append(patches, node.StringMap(map[string]string{"patch": patch.YAML()}))
		}
		for _, entry := range slices.Concat(kustomize.Get("patches").Elements(), kustomize.Get("patchesJson6902").Elements()) {
			if written := entry.Get("patch"); written.Is(node.List) {
				entry = entry.With("patch", node.NewString(written.YAML()))
			}
			patches = append(patches, entry)
		}
		if len(images) > 0 && len(patches) > before {
			r.Left = append(r.Left, fmt.Sprintf("that postRenderers[%d] patches after images are set (here all patches come first)", i))
		}
		images = append(images, kustomize.Get("images").Elements()...)
	}
	if patches != nil {
		spec = spec.With("patches", node.NewList(patches...))
	}
	if images != nil {
		spec = spec.With("images", node.NewList(images...))
	}
	return spec
}

func (r *release) listLeft() {
	for _, from := range r.spec.Get("valuesFrom").Elements() {
		r.Left = append(r.Left, fmt.Sprintf("the values from the %s %s (valuesFrom)", from.Get("kind").Value(), from.Get("name").Value()))
	}
	carried := []string{"chart", "chartRef", "releaseName", "targetNamespace", "values", "valuesFrom", "postRenderers", "interval", "suspend", "install"}
	left := slices.DeleteFunc(r.spec.Names(), func(name string) bool { return slices.Contains(carried, name) })
	for _, name := range r.spec.Get("install").Names() {
		if !slices.Contains([]string{"crds", "skipCRDs", "disableHooks"}, name) {
			left = append(left, "install."+name)
		}
	}
	if len(left) > 0 {
		r.Left = append(r.Left, strings.Join(left, ", "))
	}
}
