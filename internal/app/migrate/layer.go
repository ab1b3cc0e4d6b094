package migrate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// layer is a kustomization or a component.
type layer struct {
	dir  string
	root *node.Node
}

// kustomizationIn returns the path of a directory's kustomization file, or "".
func kustomizationIn(dir string) string {
	entries, _ := os.ReadDir(dir) // what cannot be listed has none
	for _, entry := range entries {
		if tree.IsKustomizationName(entry.Name()) {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

func readLayer(dir string) (layer, error) {
	if _, err := tree.Local(dir).Stat(); err != nil {
		return layer{}, err
	}
	path := kustomizationIn(dir)
	if path == "" {
		return layer{}, fmt.Errorf("%s has no kustomization.yaml", dir)
	}
	root, err := readYAML(path)
	if err == nil && root == nil {
		err = fmt.Errorf("%s is empty", path)
	}
	return layer{dir, root}, err
}

// readYAML returns the first document of a file, or nil if it has none.
func readYAML(path string) (*node.Node, error) {
	usage := limit.NewUsage()
	file, err := tree.Local(path).Read(usage)
	if err != nil {
		return nil, err
	}
	trees, problems := manifest.Trees(file, usage)
	if problems.Failed() || len(trees) == 0 {
		return nil, problems.Err()
	}
	return trees[0].Root, nil
}

// key returns a field's name as the kustomization spells it. Kustomize accepts any letter case.
func (l layer) key(name string) string {
	if i := slices.IndexFunc(l.root.Names(), func(written string) bool { return strings.EqualFold(written, name) }); i >= 0 {
		return l.root.Fields[i].Name
	}
	return name
}

func (l layer) field(name string) *node.Node { return l.root.Get(l.key(name)) }

func (l layer) with(name string, value *node.Node) layer {
	return layer{l.dir, l.root.With(l.key(name), value)}
}

// local returns the path of a file that the kustomization names, and whether it exists.
func (l layer) local(reference string) (string, bool) {
	path := reference
	if !filepath.IsAbs(path) {
		path = filepath.Join(l.dir, reference)
	}
	return path, exists(path)
}

func (l layer) isRemote(reference string) bool {
	_, isLocal := l.local(reference)
	return !isLocal && remoteStart.MatchString(reference)
}

func (l layer) isRemotePatch(patch *node.Node) bool { return l.isRemote(patch.Get("path").Value()) }

// references returns the entries of resources, bases and components.
func (l layer) references() []string {
	return slices.Concat(l.field("resources").Strings(), l.field("bases").Strings(), l.field("components").Strings())
}

// fluxLayer returns a directory's kustomization, or else the one that Flux generates for it. That lists the YAML files
// and the kustomizations beneath it.
func fluxLayer(dir string) layer {
	if own, err := readLayer(dir); err == nil {
		return own
	}
	var resources []*node.Node
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error { // the build reports what cannot be read
		switch {
		case err != nil, entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir() && name != "." && kustomizationIn(filepath.Join(dir, name)) != "":
			resources = append(resources, node.NewString(name))
			return fs.SkipDir
		case !entry.IsDir() && (filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".yml"):
			resources = append(resources, node.NewString(name))
		}
		return nil
	})
	return layer{dir, node.NewMap().Appending("resources", resources...)}
}

// anyLayer reports whether the kustomization, or a local one that it builds on, passes the test.
func (l layer) anyLayer(test func(layer) bool) bool {
	seen := map[string]bool{}
	for pending := []layer{l}; len(pending) > 0; pending = pending[1:] {
		if test(pending[0]) {
			return true
		}
		for _, reference := range pending[0].references() {
			path, _ := pending[0].local(reference)
			// What cannot be read is a plain file, or building it will report the error.
			if next, err := readLayer(path); err == nil && !seen[realPath(path)] {
				pending, seen[realPath(path)] = append(pending, next), true
			}
		}
	}
	return false
}

// fetches reports whether the kustomization has remote resources, remote patches or charts. A PatchSet cannot build such a one.
func (l layer) fetches() bool {
	return len(l.field("helmCharts").Elements()) > 0 || slices.ContainsFunc(l.references(), l.isRemote) ||
		slices.ContainsFunc(l.field("patches").Elements(), l.isRemotePatch)
}

// hasEncryptedInput reports whether SOPS has encrypted a file that Flux decrypts before it builds.
func (l layer) hasEncryptedInput() bool {
	decrypted := layer{l.dir, node.NewMap().With("secretGenerator", l.field("secretGenerator")).With("patches", l.field("patches"))}
	return slices.ContainsFunc(decrypted.files(), func(reference string) bool {
		path, _ := l.local(reference)
		file, _ := tree.Local(path).Read(limit.NewUsage()) // the build reports one that cannot be read
		return strings.Contains(file.Data, "ENC[AES256_GCM,")
	})
}

// files returns what the kustomization reads besides its references. Some entries may be inline text instead.
func (l layer) files() (files []string) {
	for _, name := range []string{"patchesStrategicMerge", "transformers", "generators", "validators", "crds", "configurations"} {
		files = append(files, l.field(name).Strings()...)
	}
	entries := []*node.Node{l.field("openapi")}
	for _, name := range []string{"patches", "patchesJson6902", "replacements", "configMapGenerator", "secretGenerator"} {
		entries = append(entries, l.field(name).Elements()...)
	}
	for _, root := range entries {
		entry := layer{root: root}
		files = append(append(files, entry.field("path").Value(), entry.field("env").Value()), entry.field("envs").Strings()...)
		for _, keyed := range entry.field("files").Strings() {
			files = append(files, keyed[strings.Index(keyed, "=")+1:])
		}
	}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

// includes reports whether a file is among the kustomization's resources, at any depth.
func (l layer) includes(file string) bool {
	file = realPath(file)
	return l.anyLayer(func(each layer) bool {
		return slices.ContainsFunc(each.references(), func(reference string) bool {
			path, _ := each.local(reference)
			return realPath(path) == file
		})
	})
}
