package project

import (
	"cmp"
	"strings"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

const (
	fluxOperatorGroup = "fluxcd.controlplane.io"
	// fluxInstanceChart makes a FluxInstance of its values.
	fluxInstanceChart = "flux-instance"
)

// releasesOfValues returns a stand-in for the release of each document that has the values of the FluxInstance's chart, as
// the file of a configMapGenerator does.
func releasesOfValues(documents []node.Parsed) (releases []*manifest.Object) {
	for _, document := range documents {
		if !document.Root.Get("instance", "sync").Absent() {
			standIn := manifest.Describe(node.StringMap(map[string]string{"kind": "HelmRelease"}).With("spec", node.NewMap().With("values", document.Root)))
			standIn.Start, releases = document.Start, append(releases, standIn)
		}
	}
	return releases
}

// addFluxInstance adds the GitRepository and the Kustomization that the Flux Operator makes of a FluxInstance's sync.
// They take the place of those that flux bootstrap commits.
func (x *Index) addFluxInstance(object *manifest.Object) {
	var sync *node.Node
	switch {
	case object.Group == fluxOperatorGroup && object.Kind == "FluxInstance":
		sync = object.Header().Get("spec", "sync")
	case object.Kind == "HelmRelease":
		sync = object.Header().Get("spec", "values", "instance", "sync")
	}
	url, path := sync.Get("url").Value(), sync.Get("path").Value()
	if cmp.Or(sync.Get("kind").Value(), sourcev1.GitRepositoryKind) != sourcev1.GitRepositoryKind || url == "" || strings.Contains(url+path, "${") {
		return
	}
	namespace := cmp.Or(object.Namespace, "flux-system")
	name := cmp.Or(sync.Get("name").Value(), namespace)
	newObject := func(apiVersion, kind string, spec *node.Node) *manifest.Object {
		made := manifest.Describe(node.StringMap(map[string]string{"apiVersion": apiVersion, "kind": kind}).
			With("metadata", node.StringMap(map[string]string{"name": name, "namespace": namespace})).With("spec", spec))
		made.Start = object.Start.At(sync.Line())
		return made
	}
	x.Sources = append(x.Sources, newObject(sourcev1.GroupVersion.String(), sourcev1.GitRepositoryKind,
		node.StringMap(map[string]string{"url": url}).With("ref", node.StringMap(map[string]string{"name": sync.Get("ref").Value()}))))
	x.Syncs = append(x.Syncs, newObject(kustomizev1.GroupVersion.String(), kustomizev1.KustomizationKind,
		node.StringMap(map[string]string{"path": path}).With("sourceRef", node.StringMap(map[string]string{"kind": sourcev1.GitRepositoryKind, "name": name}))))
}
