// Command suite compares validation with a real API server on another project's examples: suite CRDS OBJECTS...
// Each argument is a YAML file, or a directory of them.
package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/patchset-dev/patchset/e2e/stack"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
	"github.com/patchset-dev/patchset/internal/fixture"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	t := fixture.NewStandalone(ctx)
	defer t.Close()
	require.Greater(t, len(os.Args), 2, "usage: suite CRDS OBJECTS...")

	cluster, catalog := stack.NewCluster(t), schema.NewCatalog(nil, nil, limit.NewUsage())
	for _, crd := range read(t, os.Args[1]) {
		if crd.IsCRD() {
			catalog.AddCRD(schema.FromInput, crd)
			require.NoError(t, cluster.Create(ctx, stack.Objects(t, crd.Text())[0]))
		}
	}
	cluster.Kubectl(t, "wait", "--for=condition=Established", "crd", "--all")

	var accepted, wronglyRefused, refused, missed int
	for _, object := range read(t, os.Args[2:]...) {
		root, err := workload.Open(object, catalog, limit.NewUsage())
		require.NoError(t, err)
		if root.Place.Definition() == nil {
			continue
		}
		validator := validation.NewValidatorFor([]workload.Site{root})
		ours := append(validation.CheckServed(root), validator.Validate(ctx, object.ID, root, validation.Everything).Faults...)
		sent := stack.Objects(t, object.Text())[0]
		sent.SetNamespace("default")
		theirs := cluster.Create(ctx, sent, client.DryRunAll, client.FieldValidation("Strict"))
		if theirs == nil {
			accepted++
		} else {
			refused++
		}
		switch {
		case theirs == nil && len(ours) > 0:
			wronglyRefused++
			fmt.Printf("%s: %s: only we refuse it: %s\n", object.Start, object, ours[0].Message)
		case theirs != nil && len(ours) == 0:
			missed++
			fmt.Printf("%s: %s: only the server refuses it: %v\n", object.Start, object, theirs)
		}
	}
	fmt.Printf("The server accepts %d objects, of which we refuse %d. It refuses %d, of which we miss %d.\n", accepted, wronglyRefused, refused, missed)
}

// read returns the objects in the YAML files at or beneath the paths.
func read(t fixture.T, paths ...string) []*manifest.Object {
	var objects []*manifest.Object
	for _, root := range paths {
		require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && filepath.Ext(path) == ".yaml" {
				for _, document := range manifest.Read(manifest.File{Name: path, Data: fixture.Read(t, path)}, limit.NewUsage()) {
					objects = append(objects, document.Objects...)
				}
			}
			return err
		}))
	}
	return objects
}
