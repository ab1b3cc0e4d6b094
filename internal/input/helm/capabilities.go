package helm

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/parallel"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

func (t *templater) newCapabilities() (*common.Capabilities, error) {
	version, err := common.ParseKubeVersion(t.Release.KubeVersion)
	if err != nil {
		return nil, err
	}
	if wanted := t.loaded.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, version.String()) {
		return nil, fmt.Errorf("the chart is for Kubernetes %s, and not %s; if the cluster has another version, set helm.kubeVersion to that", wanted, t.Release.KubeVersion)
	}
	capabilities := &common.Capabilities{KubeVersion: *version, APIVersions: t.apiVersions()}
	capabilities.HelmVersion.Version = common.DefaultCapabilities.HelmVersion.Version // the rest says how this program was built
	return capabilities, nil
}

// apiVersions has each GROUP/VERSION/KIND, and each GROUP/VERSION.
func (t *templater) apiVersions() []string {
	texts := t.texts()
	all := slices.Concat(t.Release.Discovered, t.Release.APIs)
	if t.Release.Discovered == nil {
		all = append(all, schema.ServedByDefault(t.Release.KubeMinor)...)
	}
	for _, api := range t.Release.APIs {
		all = append(all, kindsOf(api, texts)...)
	}
	// CRDs take long to parse, and many charts never ask.
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "APIVersions") }) {
		all = append(all, slices.Concat(parallel.Map(t.crds(t.enabled), servedByFile)...)...)
	}
	for _, api := range all {
		if schema.NamesKind(api) {
			all = append(all, path.Dir(api))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// texts returns all that may ask about an API: the templates, and the values, which tpl runs.
func (t *templater) texts() []string {
	texts := slices.Clone(t.Values)
	for each := range withSubcharts(t.enabled) {
		for _, file := range each.Raw {
			if !strings.HasPrefix(file.Name, "crds/") && !strings.HasPrefix(file.Name, "charts/") {
				texts = append(texts, string(file.Data))
			}
		}
	}
	return texts
}

// kindsOf returns the kinds of a GROUP/VERSION: Kubernetes' own, and any other that the chart asks for.
func kindsOf(api string, texts []string) []string {
	if schema.NamesKind(api) {
		return nil
	}
	kinds, asked := schema.KindsOf(api), regexp.MustCompile(regexp.QuoteMeta(api)+`/[A-Z]\w*`)
	for _, text := range texts {
		kinds = append(kinds, asked.FindAllString(text, -1)...)
	}
	return kinds
}

// servedByFile ignores errors, which are reported when the file is read as input.
func servedByFile(file manifest.File) []string {
	documents, _ := manifest.Trees(file, limit.NewUsage())
	return schema.ServedBy(documents)
}
