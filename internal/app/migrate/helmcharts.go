package migrate

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// addHelmChart adds an entry of a kustomization's helmCharts. It returns the path of the chart's objects, for
// kustomize to read in its place.
func (o *overlay) addHelmChart(ctx context.Context, l layer, chart *node.Node, namespace string) (path string, err error) {
	name := chart.Get("name").Value()
	home, _ := l.local(cmp.Or(l.field("helmGlobals").Get("chartHome").Value(), "charts"))
	dir := filepath.Join(home, name)
	if repository := chart.Get("repo").Value(); repository != "" {
		if dir, err = o.pinChart(ctx, repository, name, chart.Get("version").Value()); err != nil {
			return "", err
		}
	}
	helm := node.StringMap(map[string]string{
		"namespace":   cmp.Or(chart.Get("namespace").Value(), namespace, "default"),
		"releaseName": cmp.Or(chart.Get("nameTemplate").Value(), chart.Get("releaseName").Value(), "release-name"),
	})
	if helm, err = o.withChartValues(ctx, helm, l, chart, dir); err != nil {
		return "", err
	}
	if !chart.Get("includeCRDs").IsTrue() {
		helm = helm.With("skipCRDs", node.NewBool(true))
	}
	hooks := v1alpha1.PolicyKeep
	if chart.Get("skipHooks").IsTrue() {
		hooks = v1alpha1.PolicyDrop
	}
	helm = withCapabilities(helm, chart).With("hooks", node.NewString(string(hooks)))
	return o.standInForChart(o.addChart(ctx, o.location(dir).With("helm", helm)))
}

// withChartValues gives the values kustomize's precedence, in which files can win over valuesInline.
func (o *overlay) withChartValues(ctx context.Context, helm *node.Node, l layer, chart *node.Node, dir string) (*node.Node, error) {
	inline, merge := chart.Get("valuesInline"), chart.Get("valuesMerge").Value()
	additional := chart.Get("additionalValuesFiles").Strings()
	files := additional
	if first := chart.Get("valuesFile").Value(); first != "" && (merge != "replace" || len(inline.Entries()) == 0) {
		files = append([]string{first}, files...)
	} else if merge == "merge" {
		defaults, _ := readYAML(filepath.Join(dir, "values.yaml")) // a chart need not have any
		inline = withoutKeysOf(inline, defaults)
	}
	for _, reference := range files {
		location, values, err := o.valuesFile(ctx, l, reference)
		if err != nil {
			return nil, err
		}
		if merge == "merge" || slices.Contains(additional, reference) {
			inline = withoutKeysOf(inline, values)
		}
		helm = helm.Appending("valuesFrom", location)
	}
	return withValues(helm, inline), nil
}

// valuesFile returns the location and the content of a file of values, which may be a URL.
func (o *overlay) valuesFile(ctx context.Context, l layer, reference string) (location, values *node.Node, err error) {
	path, _ := l.local(reference)
	location = o.location(path)
	if l.isRemote(reference) {
		var text string
		if location, text, err = o.pinURL(ctx, reference); err != nil {
			return nil, nil, err
		}
		values, err = parseValues(text)
		return location, values, err
	}
	values, err = readYAML(path)
	return location, values, err
}

// withCapabilities copies the fields that kustomize and Argo CD name as a PatchSet does.
func withCapabilities(helm, from *node.Node) *node.Node {
	if version := from.Get("kubeVersion"); version.Value() != "" {
		helm = helm.With("kubeVersion", node.NewString(version.Text))
	}
	return helm.Appending("apiVersions", from.Get("apiVersions").Elements()...)
}

// addChart adds a chart to the input, and returns its objects.
func (o *overlay) addChart(ctx context.Context, location *node.Node) []*manifest.Object {
	o.charts = append(o.charts, location)
	result := o.renderSpec(ctx, location)
	if result.Diagnostics.Failed() {
		o.chartErrors = errors.Join(o.chartErrors, result.Diagnostics)
	}
	return result.Output
}

// standInForChart marks a chart's objects as kustomize does, which keeps them out of its namespace transformer.
func (o *overlay) standInForChart(objects []*manifest.Object) (string, error) {
	var documents []string
	for _, object := range objects {
		root, err := object.Root(limit.NewUsage())
		if err != nil {
			return "", err
		}
		annotations := object.Annotations.With(konfig.HelmGeneratedAnnotation, node.NewString("true"))
		documents = append(documents, root.With("metadata", root.Get("metadata").With("annotations", annotations)).YAML())
		if object.Namespace != "" && !slices.Contains(o.chartNamespaces, object.Namespace) {
			o.chartNamespaces = append(o.chartNamespaces, object.Namespace)
		}
	}
	return o.standIn(strings.Join(documents, "---\n"))
}
