package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/fixture"
	"github.com/patchset-dev/patchset/internal/input/fetch"
)

// release is what the benchmark takes of a HelmRelease.
type release struct {
	name, chart string
	values      map[string]any
}

// fleet is releases whose charts are served on loopback. Each comes through an OCIRepository, which costs the most:
// Flux adds the digest to such a chart's version, so it is templated a second time to see what depends on that.
type fleet struct {
	*bench
	releases []release
	// sources has the OCIRepository of each chart, which is named as the chart is.
	sources map[string]string
}

func (b *bench) newFleet() *fleet {
	f := &fleet{bench: b, sources: map[string]string{}}
	if b.fleetDir == "" {
		f.releases = []release{{name: "app", chart: b.charts[0].name}}
	} else {
		f.releases = readReleases(b.t, b.fleetDir)
	}
	for _, each := range b.charts {
		registry := fixture.NewRegistry(b.t)
		registry.PushChart("1.0.0", each.files)
		f.sources[each.name] = fmt.Sprintf("apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: %s}\n"+
			"spec: {interval: 1h, url: '%s', insecure: true, ref: {tag: 1.0.0}, layerSelector: {operation: copy}}\n", each.name, registry.Repository)
	}
	f.releases = slices.DeleteFunc(f.releases, func(each release) bool { return f.sources[each.chart] == "" })
	require.NotEmpty(b.t, f.releases, "no HelmRelease has its chart in BUNDLES")
	return f
}

// readReleases returns the HelmReleases of a repository.
func readReleases(t fixture.T, dir string) (releases []release) {
	var found []*unstructured.Unstructured
	chartOfSource := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".yaml" {
			return err
		}
		if text := fixture.Read(t, filepath.Join(dir, name)); strings.Contains(text, "\nkind: HelmRelease\n") || strings.Contains(text, "\nkind: OCIRepository\n") {
			found = append(found, stack.Objects(t, text)...)
		}
		return nil
	}))
	text := func(object *unstructured.Unstructured, fields ...string) string {
		value, _, _ := unstructured.NestedString(object.Object, fields...) // it may be absent
		return value
	}
	for _, object := range found {
		if object.GetKind() == "OCIRepository" {
			chartOfSource[object.GetName()] = path.Base(text(object, "spec", "url"))
		}
	}
	for _, object := range found {
		if values, _, _ := unstructured.NestedMap(object.Object, "spec", "values"); object.GetKind() == "HelmRelease" {
			chart := text(object, "spec", "chart", "spec", "chart") + chartOfSource[text(object, "spec", "chartRef", "name")] // it has one of them
			releases = append(releases, release{object.GetName(), chart, values})
		}
	}
	return releases
}

// take returns a number of releases. Where the fleet has fewer, they repeat under other names, so that none is cached.
func (f *fleet) take(count int, suffix string) (releases []release) {
	for i := range count {
		each := f.releases[i%len(f.releases)]
		if round := i / len(f.releases); round > 0 {
			each.name += fmt.Sprint("-", round)
		}
		each.name += suffix
		releases = append(releases, each)
	}
	return releases
}

func (f *fleet) yaml(value any) string {
	text, err := yaml.Marshal(value)
	require.NoError(f.t, err)
	return string(text)
}

func (f *fleet) helmRelease(of release, namespace string) string {
	return fmt.Sprintf("apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: %s, namespace: %s}\n", of.name, namespace) +
		f.yaml(map[string]any{"spec": map[string]any{"interval": "1h", "chartRef": map[string]string{"kind": "OCIRepository", "name": of.chart}, "values": of.values}})
}

// changed returns the release with a value that the common charts read.
func (r release) changed(round int) release {
	values := map[string]any{}
	maps.Copy(values, r.values)
	values["global"] = map[string]any{"labels": map[string]any{"round": fmt.Sprint("r", round)}}
	r.values = values
	return r
}

const insideReleases = "  helmReleases: {name: .*}\n"

const fromRepository = "sourceRef: {kind: GitRepository, name: flux-system}"

func kustomization(name, spec string) string {
	return "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: " + name + ", namespace: flux-system}\n" +
		"spec: {interval: 1h, prune: true, " + spec + "}\n"
}

// application returns the files of one release in a cluster, with a PatchSet that takes the fleet's library.
func (f *fleet) application(cluster string, of release) fixture.Files {
	inNamespace := func(namespace, object string) string {
		return strings.Replace(object, "metadata: {", "metadata: {namespace: "+namespace+", ", 1)
	}
	dir := path.Join("apps", cluster, of.name)
	spec := fmt.Sprintf("  %s\n  path: %s\n  patchesFrom: [{%[1]s, path: library.yaml}]\n%[3]s", fromRepository, dir, insideReleases)
	return fixture.Files{
		dir + "/release.yaml": fixture.Stream(f.helmRelease(of, of.name), inNamespace(of.name, f.sources[of.chart])),
		path.Join("clusters", cluster, of.name+".yaml"): fixture.Stream(inNamespace("flux-system", fixture.PatchSet(of.name, spec)),
			kustomization(of.name, "sourceRef: {kind: ExternalArtifact, name: "+of.name+"}")),
	}
}

// repository returns one that is laid out as flux bootstrap does it, whose charts have been fetched.
func (f *fleet) repository(clusters, releases int) *fixture.Repository {
	repository, files := fixture.NewRepository(f.t, fixture.Files{"library.yaml": fixture.PatchSet("library", proxyEverywhere)}), fixture.Files{}
	for i := range clusters {
		cluster := fmt.Sprint("c", i)
		files["clusters/"+cluster+"/flux-system/gotk-sync.yaml"] = fixture.Stream(kustomization("flux-system", fromRepository+", path: clusters/"+cluster),
			"apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: flux-system, namespace: flux-system}\nspec: {url: '"+repository.URL+"'}\n")
		for _, each := range f.take(releases, strings.TrimSuffix("-"+cluster, "-c0")) {
			maps.Copy(files, f.application(cluster, each))
		}
	}
	repository.Commit(files)
	said := fixture.Command{Path: f.patchset, Dir: repository.Dir, Env: []string{fetch.CacheVariable + "=" + f.cache}}.Output(f.t, "check")
	require.Equal(f.t, clusters*releases, strings.Count("\n"+said, "\nok "), said)
	return repository
}

func (b *bench) check(args ...string) []string { return append([]string{b.patchset, "check"}, args...) }

func (b *bench) fleetJob() {
	f := b.newFleet()
	table("A fleet", "Work", "PatchSet", "Compared with", "Ratio")
	f.againstHelm()
	f.sinceOneChange()
	large, small := f.repository(20, 15), f.repository(2, 15)
	f.scaling("`check` of 300 releases in 20 clusters", 3, f.check(large.Dir), f.check(small.Dir))
}

func (f *fleet) againstHelm() {
	const rounds, least = 5, 30
	releases, files := f.take(max(least, len(f.releases)), ""), fixture.Files{}
	var templates [][]string
	for _, each := range f.charts {
		for name, text := range each.files {
			files[path.Join(each.name, name)] = text
		}
	}
	for _, each := range releases {
		files[each.name+".yaml"] = f.yaml(each.values)
		// Helm would fetch what a chart's schema refers to, so it is spared that check, which PatchSet makes.
		templates = append(templates, []string{f.helm, "template", each.name, each.chart + "/chart", "--values=" + each.name + ".yaml",
			"--namespace=" + each.name, "--include-crds", "--kube-version=1.34.0", "--skip-schema-validation"})
	}
	costs := f.measure(files.Write(f.t), rounds, append(templates, f.check(f.repository(1, len(releases)).Dir))...)
	var helm float64
	for _, each := range costs[:len(releases)] {
		helm += each.processor
	}
	own := costs[len(releases)]
	row(fmt.Sprintf("`check` of %d releases", len(releases)), ms(own.processor)+" of processor time, "+ms(own.seconds)+" elapsed",
		"`helm template` on each: "+ms(helm), times(own.processor, helm)+" the processor time")
}

func (f *fleet) sinceOneChange() {
	repository := f.repository(1, 60)
	repository.Commit(f.application("c0", f.releases[len(f.releases)/2].changed(0)))
	costs := f.measure(repository.Dir, 5, f.check("--since", "HEAD~1"), f.check())
	row("`check --since`, one of 60 changed", ms(costs[0].seconds), "`check`: "+ms(costs[1].seconds), times(costs[0].seconds, costs[1].seconds)+" the time")
}

func (b *bench) fleetInController() {
	f := b.newFleet()
	b, cluster, closeCluster := b.withCluster()
	defer closeCluster()
	cluster.StartFlux(b.t)
	cluster.InstallCRDs(b.t, "helm-crds")
	cluster.StartController(b.t, b.controller)
	l := newLatency(b.t, cluster)
	releases := f.take(60, "")
	for _, each := range releases {
		l.Apply(f.sources[each.chart])
		stack.AwaitObject(l.Namespace, each.chart, func(source *sourcev1.OCIRepository) bool { return source.Status.Artifact != nil })
	}
	commit := func() meta.Artifact {
		files := fixture.Files{}
		for _, each := range releases {
			files[each.name+".yaml"] = f.helmRelease(each, l.Name)
		}
		return l.Serve(files)
	}
	l.Apply(fixture.PatchSet("bench", "  sourceRef: {kind: ExternalArtifact, name: upstream}\n"+insideReleases+proxyEverywhere))
	time.Sleep(time.Second) // it waits for its source
	first := l.await("upstream", commit())
	var later []float64
	for round := range rounds {
		i := round * len(releases) / rounds
		releases[i] = releases[i].changed(round)
		later = append(later, l.await("upstream", commit()))
	}
	table("A fleet in the controller", "Work", "PatchSet", "Compared with", "Ratio")
	row("A commit to one of 60 releases", ms(median(later)), "the first render: "+ms(first), fmt.Sprintf("%.2fx the time", median(later)/first))
}
