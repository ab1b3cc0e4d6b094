// Command known checks PatchSet's known kinds against the CRDs in the files and directories that it is given.
// It names the projects for which it was given none, and exits 1 if it finds a mistake.
package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/patchset-dev/patchset/internal/engine/known"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: go run ./hack/known PATH...")
	}
	var crds []*manifest.Object
	for _, root := range os.Args[1:] {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || !manifest.IsManifestName(path) {
				return err
			}
			found, err := readCRDs(path)
			crds = append(crds, found...)
			return err
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	failed := false
	for _, project := range known.Projects() {
		result, err := check(project, crds)
		if err != nil {
			log.Fatalf("%s: %v", project.Name, err)
		}
		fmt.Printf("%s: %s\n", project.Name, result)
		failed = failed || len(result.mistakes) > 0
	}
	if failed {
		os.Exit(1)
	}
}

func readCRDs(path string) ([]*manifest.Object, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	trees, problems := manifest.Trees(manifest.File{Name: path, Data: string(data)}, limit.NewUsage())
	if problems.Failed() {
		return nil, problems
	}
	var crds []*manifest.Object
	for _, tree := range trees {
		if object, err := manifest.NewObject(tree.Root, tree.Start); err == nil && object.IsCRD() {
			crds = append(crds, object)
		}
	}
	return crds, nil
}
