package project

import (
	"context"
	"errors"
	"io/fs"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/input/helm"
	"github.com/patchset-dev/patchset/internal/input/load"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// resolveChart finds a HelmRelease's chart. Its source is looked up in the render's input first.
func (s *Sources) resolveChart(ctx context.Context, of *release.Release) (load.ChartSource, error) {
	within := *s
	within.Ref, within.input = "", of.Input
	id, spec := of.ChartSource(), of.ChartTemplate()
	if _, isGiven := s.Dirs.For(source.KeyOfObject(id)); id.Kind == sourcev1.HelmChartKind && !isGiven {
		chart, err := within.find(source.KeyOfObject(id))
		if err != nil {
			return load.ChartSource{}, err
		}
		if chart != nil {
			id, spec = release.SourceID(specOf(chart).Get("sourceRef"), chart.Namespace), specOf(chart)
		}
	}
	found := load.ChartSource{Kind: id.Kind}
	var err error
	if _, isGiven := s.Dirs.For(source.KeyOfObject(id)); id.Kind == sourcev1.HelmRepositoryKind && !isGiven {
		found.Root, err = within.fetchChart(ctx, of, id, spec, &found)
		return found, err
	}
	found.Root, err = within.open(ctx, source.KeyOfObject(id), fetching{Sources: &within, notes: &found.Notes})
	if err != nil || spec == nil {
		return found, err
	}
	return chartInside(found, spec)
}

// fetchChart fetches a chart from a HelmRepository, through the HelmChart that helm-controller would make.
func (s *Sources) fetchChart(ctx context.Context, of *release.Release, repository manifest.ID, spec *node.Node, found *load.ChartSource) (tree.Entry, error) {
	spec = spec.With("sourceRef", node.StringMap(map[string]string{"kind": repository.Kind, "name": repository.Name}))
	metadata := node.StringMap(map[string]string{"name": repository.Name, "namespace": repository.Namespace})
	chart := manifest.Describe(node.StringMap(map[string]string{"kind": sourcev1.HelmChartKind}).With("metadata", metadata).With("spec", spec))
	chart.Start = of.Start
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	return fetching{Sources: s, notes: &found.Notes}.object(ctx, chart)
}

// chartInside returns the chart that a HelmChart's spec names in a source of files. A directory that is given for a
// HelmRepository may also be the chart itself.
func chartInside(found load.ChartSource, spec *node.Node) (_ load.ChartSource, err error) {
	top := found.Root
	if found.Kind != sourcev1.HelmRepositoryKind || !helm.IsChart(top) {
		if found.Root, err = top.Join(spec.Get("chart").Value()); err != nil {
			return found, err
		}
	}
	if found.Kind == sourcev1.HelmRepositoryKind {
		top = found.Root
	}
	for _, name := range spec.Get("valuesFiles").Strings() {
		file, err := top.Join(name)
		if err != nil {
			return found, err
		}
		if _, err := file.Stat(); !errors.Is(err, fs.ErrNotExist) || !spec.Get("ignoreMissingValuesFiles").IsTrue() {
			found.ValuesFiles = append(found.ValuesFiles, file)
		}
	}
	return found, nil
}

// find returns the source that has the key, or nil.
func (s *Sources) find(key source.Key) (*manifest.Object, error) {
	if s.input != nil {
		if object := s.input.Find(manifest.ID{Group: release.SourceGroup, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name}); object != nil {
			root, err := object.Root(limit.NewUsage())
			if err != nil {
				return nil, err
			}
			return manifest.NewObject(root, object.Start) // whose header is the whole tree, as specOf needs
		}
	}
	return s.Source(key)
}
