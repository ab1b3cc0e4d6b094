package kustomize

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// withFields returns a kustomization with the fields of a YAML map in place of its own, in whatever letter case it has them.
func withFields(file manifest.File, fields string) (manifest.File, error) {
	trees, problems := manifest.Trees(file, limit.NewUsage())
	if problems.Failed() || len(trees) == 0 {
		return file, problems.Err()
	}
	overrides, err := node.Parse(fields, diag.Position{}, limit.NewUsage())
	if err != nil {
		return file, err
	}
	kept := slices.DeleteFunc(slices.Clone(trees[0].Root.Entries()), func(own node.Field) bool {
		return slices.ContainsFunc(overrides.Root.Names(), func(name string) bool { return strings.EqualFold(name, own.Name) })
	})
	return manifest.File{Name: file.Name, Data: node.NewMap(append(kept, overrides.Root.Fields...)...).YAML()}, nil
}
