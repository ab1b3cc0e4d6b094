package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/internal/fixture"
)

// chart has its files in the directory "chart".
type chart struct {
	name  string
	files fixture.Files
}

const asChart = "  path: chart\n  helm: {releaseName: bench, namespace: bench}\n"

// readCharts returns those in the subdirectories of dir, or else one of ten Deployments and 1 MB of CRDs.
func readCharts(t fixture.T, dir string) []chart {
	var charts []chart
	metadata, err := filepath.Glob(filepath.Join(dir, "*", "Chart.yaml"))
	require.NoError(t, err)
	for _, file := range metadata {
		root, files := filepath.Dir(file), fixture.Files{}
		require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files["chart/"+name] = fixture.Read(t, filepath.Join(root, name))
			}
			return err
		}))
		charts = append(charts, chart{filepath.Base(root), files})
	}
	if dir != "" && charts != nil {
		return charts
	}
	files := fixture.Files{"chart/templates/crds.yaml": fixture.Bundle("lantern", 1_000_000)}
	for name, text := range fixture.Chart("1.0.0") {
		files[strings.Replace(name, "lantern", "chart", 1)] = text
	}
	for i := range 8 {
		files[fmt.Sprintf("chart/templates/%d.yaml", i)] = fixture.Deployment(fmt.Sprint("{{ .Release.Name }}-", i))
	}
	return []chart{{"generated", files}}
}

func (b *bench) template() []string {
	return []string{b.helm, "template", "bench", "chart", "--namespace=bench", "--include-crds", "--skip-tests", "--kube-version=1.34.0"}
}

// chartProject returns a directory in which kustomize patches what Helm gave, and PatchSet the chart.
func (b *bench) chartProject(input chart) string {
	dir := input.files.Write(b.t)
	templated := fixture.Command{Path: b.helm, Dir: dir}.Output(b.t, b.template()[1:]...)
	patches, _ := b.eachContainer(templated)
	fixture.Files{
		"patchset.yaml": fixture.PatchSet("bench", asChart+proxyEverywhere), "templated.yaml": templated, "kustomization.yaml": "resources: [templated.yaml]\n" + patches,
	}.WriteInto(b.t, dir)
	return dir
}

func (b *bench) chartJob() {
	table("Charts", "Chart", "PatchSet, patching every container", "helm template alone", "Speed-up")
	for _, input := range b.charts {
		dir := b.chartProject(input)
		b.requireAlike(dir, b.render(), b.build(), "HTTPS_PROXY", "\nkind: ")
		costs := b.measure(dir, 21, b.render(), b.template())
		row(input.name, ms(costs[0].seconds), ms(costs[1].seconds), times(costs[1].seconds, costs[0].seconds))
	}
}
