package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/kustomize"
	"github.com/patchset-dev/patchset/internal/input/project"
	"github.com/patchset-dev/patchset/internal/input/source"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// errOtherRepository is for a source that has nothing of this repository.
var errOtherRepository = errors.New("it is made of other sources")

// errNotFollowed is for a copy operation that only source-watcher can do.
var errNotFollowed = errors.New("in a way that is not followed here")

// generated is the artifact that an ArtifactGenerator copies together from this repository.
type generated struct {
	root tree.Entry
	// origins has the name in the repository of each of its files, by their names in the artifact.
	origins map[string]string
	err     error
}

// generatedFor returns the artifact of a source that an ArtifactGenerator makes, unless --source stands in for it.
func (c *cluster) generatedFor(key source.Key, k *kustomization) (_ generated, isGenerated bool) {
	generator, entry := c.generatorOf(key, k)
	if _, isGiven := c.Dirs.For(key); generator == nil || isGiven {
		return generated{}, false
	}
	return c.generateArtifact(generator, entry, k), true
}

// generatorOf returns the ArtifactGenerator that gives an ExternalArtifact, and that artifact's entry.
func (c *cluster) generatorOf(key source.Key, k *kustomization) (generator *manifest.Object, artifact *node.Node) {
	entryIn := func(object *manifest.Object) *node.Node {
		if key.Kind != "ExternalArtifact" || !project.IsArtifactGenerator(object.ID) || object.Namespace != key.Namespace && object.Namespace != "" {
			return nil
		}
		return object.Header().Get("spec", "artifacts").ItemWith("name", key.Name)
	}
	for _, object := range c.objects {
		if entry := entryIn(object.Object); entry != nil && object.err == nil {
			return object.Object, entry
		}
	}
	for _, object := range c.index().ArtifactGenerators { // nothing applies those beside the starts before bootstrap
		if entry := entryIn(object); entry != nil && isBeneath(object.Start.File, c.dir) && k.remote() == "" {
			return object, entry
		}
	}
	return nil, nil
}

// generateArtifact follows the copy operations of whole directories, and of single files. Globs and merges are refused.
func (c *cluster) generateArtifact(generator *manifest.Object, artifact *node.Node, k *kustomization) generated {
	roots, cacheKey := map[string]tree.Entry{}, "generate"+artifact.Fingerprint()
	for _, entry := range generator.Header().Get("spec", "sources").Elements() {
		alias := "@" + entry.Get("alias").Value()
		if !strings.Contains(artifact.String(), alias+"/") {
			continue
		}
		root, err := c.openOwn(keyOf(entry, generator.Namespace), k)
		if err != nil && !errors.Is(err, errOtherRepository) {
			return generated{err: err}
		}
		if err == nil {
			roots[alias], cacheKey = root, cacheKey+alias+root.CacheKey()
		}
	}
	if len(roots) == 0 {
		return generated{err: errOtherRepository}
	}
	return cached(&c.builds, cacheKey, func() generated {
		made := generated{origins: map[string]string{}}
		dir, err := os.MkdirTemp(c.artifacts, "")
		if err == nil {
			made.root, err = tree.Open(dir, "@"+artifact.Get("name").Value())
		}
		for _, operation := range artifact.Get("copy").Elements() {
			if err == nil {
				err = made.copy(roots, operation)
			}
		}
		made.err = err
		return made
	})
}

func (g generated) copy(roots map[string]tree.Entry, operation *node.Node) error {
	alias, pattern, _ := strings.Cut(operation.Get("from").Value(), "/")
	to := strings.TrimPrefix(operation.Get("to").Value(), "@artifact")
	name, isDirectory := strings.CutSuffix("/"+pattern, "/**")
	root, isOwn := roots[alias]
	from := root.Child("." + name)
	isPlain := operation.Get("exclude").Absent() && slices.Contains([]string{"", "Overwrite"}, operation.Get("strategy").Value())
	if !isOwn || !isPlain || strings.ContainsAny(name, "*?[{") {
		return fmt.Errorf("its ArtifactGenerator copies %s %w", operation.Get("from").Value(), errNotFollowed)
	}
	if !isDirectory {
		if strings.HasSuffix(to, "/") {
			to += path.Base(name)
		}
		return g.copyFile(from, to)
	}
	files, err := from.Walk(func(_ string, info fs.FileInfo) bool { return info.Name() == ".git" }, limit.NewUsage())
	for i := 0; i < len(files) && err == nil; i++ {
		err = g.copyFile(from.Child(files[i].Path), path.Join(to, files[i].Path))
	}
	return err
}

func (g generated) copyFile(from tree.Entry, to string) error {
	file, err := from.Read(limit.NewUsage())
	if err != nil {
		return err
	}
	name := "." + path.Clean("/"+to)
	g.origins[g.root.Child(name).Name] = from.Name
	target := filepath.Join(g.root.Identity(), name)
	return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.WriteFile(target, []byte(file.Data), 0o600))
}

// inRepository returns a build of the artifact with the names that its files have in the repository.
func (g generated) inRepository(built kustomize.FluxBuild) kustomize.FluxBuild {
	built.Files, built.Objects = slices.Clone(built.Files), slices.Clone(built.Objects)
	for i, file := range built.Files {
		built.Files[i] = g.origins[file]
	}
	for i, object := range built.Objects {
		built.Objects[i].File = g.origins[object.File]
	}
	return built
}

// originOf returns the directory of the repository that one of the artifact's was copied from, or else itself.
func (g generated) originOf(dir string) string {
	origin := dir
	for name, file := range g.origins {
		if rest, isInside := strings.CutPrefix(name, dir+"/"); isInside && strings.HasSuffix(file, "/"+rest) {
			if candidate := strings.TrimSuffix(file, "/"+rest); origin == dir || candidate < origin {
				origin = candidate
			}
		}
	}
	return origin
}
