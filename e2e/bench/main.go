// Command bench measures PatchSet beside kustomize and Helm, and prints the tables of docs/performance.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
)

type bench struct {
	t                                            fixture.T
	patchset, controller, kustomize, helm, probe string
	// cache is where the command line keeps what it fetches, and fleetDir a repository of HelmReleases, or "".
	cache, fleetDir string
	bundles         []*bundle
	charts          []chart
}

// bundle is a file of manifests, and a Deployment in it to patch.
type bundle struct{ name, text, deployment string }

func main() {
	bin := flag.String("bin", "bin", "the directory of PatchSet's binaries")
	bundles := flag.String("bundles", "", "a directory of real bundles and charts, to use instead of generated ones")
	fleetDir := flag.String("fleet", "", "a repository whose HelmReleases to take, if their charts are among the bundles")
	only := flag.String("only", "", "run only the parts whose names have this text")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	t := fixture.NewStandalone(ctx)
	defer t.Close()

	// Copies, as the other tools' are: a file that the linker has just written takes milliseconds longer to map.
	binaries := t.TempDir()
	fixture.Command{Path: "cp"}.Output(t, filepath.Join(*bin, "patchset"), filepath.Join(*bin, "patchset-controller"), binaries)
	b := bench{
		t: t, patchset: filepath.Join(binaries, "patchset"), controller: filepath.Join(binaries, "patchset-controller"),
		kustomize: filepath.Join(fixture.Tool(t, "kustomize"), "kustomize"), cache: t.TempDir(), fleetDir: *fleetDir,
		probe: filepath.Join(t.TempDir(), "probe"), helm: filepath.Join(fixture.Tool(t, "helm"), "helm"),
		bundles: readBundles(t, *bundles), charts: readCharts(t, *bundles),
	}
	fixture.Command{Path: "go", Dir: fixture.Root(), Env: []string{"CGO_ENABLED=0"}}.Output(t, "build", "-o", b.probe, "./e2e/bench/probe")
	for _, part := range []struct {
		name string
		run  func()
	}{
		{"fleet-check", b.fleetJob}, {"fleet-commit", b.fleetInController},
		{"whole-job", b.wholeJob}, {"charts", b.chartJob}, {"size", b.size}, {"shared-sources", b.repository},
		{"controller", b.latencies}, {"cold-start", b.coldStart}, {"fairness", b.fairness},
	} {
		if strings.Contains(part.name, *only) {
			part.run()
		}
	}
}

func readBundles(t fixture.T, dir string) []*bundle {
	texts := map[string]string{"generated, 1.2 MB": fixture.Bundle("lantern", 1_200_000), "generated, 5.6 MB": fixture.Bundle("lantern", 5_600_000)}
	if dir != "" {
		paths, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
		require.NoError(t, err)
		clear(texts)
		for _, path := range paths {
			texts[filepath.Base(path)] = fixture.Read(t, path)
		}
	}
	var bundles []*bundle
	for name, text := range texts {
		for _, object := range stack.Objects(t, text) {
			if object.GetKind() == "Deployment" {
				bundles = append(bundles, &bundle{name: name, text: text, deployment: object.GetName()})
				break
			}
		}
	}
	require.NotEmpty(t, bundles, "no bundle has a Deployment")
	slices.SortFunc(bundles, func(a, b *bundle) int { return strings.Compare(a.name, b.name) })
	return bundles
}

func table(title string, columns ...string) {
	fmt.Printf("\n%s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat(" --- |", len(columns)))
}

func row(cells ...string) { fmt.Printf("| %s |\n", strings.Join(cells, " | ")) }

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func ms(seconds float64) string { return fmt.Sprintf("%.0f ms", seconds*1000) }
func mib(bytes float64) string  { return fmt.Sprintf("%.0f MiB", bytes/(1<<20)) }
func times(a, b float64) string { return fmt.Sprintf("%.1fx", a/b) }
