package migrate

import (
	"path"
	"path/filepath"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

func (k fluxKustomization) readsArtifact() bool {
	return k.sourceRef().Get("kind").Value() == sourcev1.ExternalArtifactKind
}

// pastGenerator returns the Kustomization as if it read the source that an ArtifactGenerator in its directory copies
// from. It stays as it is if there is none, or if that does more than pick directories.
func (k fluxKustomization) pastGenerator(generators []*manifest.Object) fluxKustomization {
	for _, generator := range generators {
		spec := specOf(generator)
		artifact := spec.Get("artifacts").ItemWith("name", k.sourceRef().Get("name").Value())
		if realPath(filepath.Dir(generator.Start.File)) != realPath(filepath.Dir(k.Start.File)) {
			continue
		}
		alias, dir, _ := strings.Cut(originOf(artifact, k.spec.Get("path").Value()), "/")
		if source := spec.Get("sources").ItemWith("alias", strings.TrimPrefix(alias, "@")); source != nil {
			k.spec = k.spec.With("sourceRef", source.With("alias", nil)).With("path", node.NewString(path.Clean(dir)))
			k.isNameTaken = spec.Get("artifacts").ItemWith("name", k.Name) != nil
			break
		}
	}
	return k
}

// originOf returns a directory of an artifact as @ALIAS/PATH, or "" unless it is copied whole, and all copies keep their places.
func originOf(artifact *node.Node, dir string) string {
	roots, isCopied := map[string]bool{}, false
	var root string
	for _, operation := range artifact.Get("copy").Elements() {
		from, isDirectory := strings.CutSuffix(operation.Get("from").Value(), "/**")
		to := strings.TrimSuffix(strings.TrimPrefix(operation.Get("to").Value(), "@artifact"), "/")
		if !isDirectory || !strings.HasSuffix(from, to) || strings.ContainsAny(from, "*?[{") || !operation.Get("exclude").Absent() {
			return ""
		}
		root = strings.TrimSuffix(from, to)
		roots[root], isCopied = true, isCopied || strings.HasPrefix(path.Clean("/"+dir)+"/", to+"/")
	}
	if len(roots) != 1 || !isCopied {
		return ""
	}
	return root + path.Clean("/"+dir)
}
