// Package krm runs a PatchSet as a KRM function: a ResourceList in, and one out.
package krm

import (
	"errors"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/output/pack"
)

const listKind = "ResourceList"

// Input is what an orchestrator such as kustomize sends.
type Input struct {
	Definition *definition.Definition
	Documents  []manifest.Document
}

// Read reads a ResourceList whose functionConfig is a PatchSet.
func Read(file manifest.File) (Input, error) {
	trees, problems := manifest.Trees(file, limit.NewUsage())
	if problems.Failed() {
		return Input{}, problems
	}
	if len(trees) != 1 || trees[0].Root.Get("kind").Value() != listKind {
		return Input{}, errors.New("standard input is not a ResourceList; for plain manifests, use patchset render -")
	}
	within := func(root *node.Node) node.Parsed {
		return node.Parsed{Root: root, Start: trees[0].Start.At(root.Line())}
	}
	config := trees[0].Root.Get("functionConfig")
	if !definition.IsPatchSet(config) {
		return Input{}, errors.New("the ResourceList's functionConfig is not a PatchSet")
	}
	input := Input{Documents: []manifest.Document{{Problems: problems}}}
	for _, item := range trees[0].Root.Get("items").Elements() {
		input.Documents = append(input.Documents, manifest.FromTree(within(item)))
	}
	var err error
	input.Definition, err = definition.Decode(within(config))
	return input, err
}

// Write returns the ResourceList of a render that succeeded.
func Write(result *pack.Packed) (string, error) {
	var items []*node.Node
	for _, object := range result.Emitted {
		root, err := object.Root(limit.NewUsage())
		if err != nil {
			return "", err
		}
		items = append(items, root)
	}
	list := node.NewMap(
		node.NewField("apiVersion", node.NewString("config.kubernetes.io/v1")),
		node.NewField("kind", node.NewString(listKind)),
		node.NewField("items", node.NewList(items...)),
	)
	return list.With("results", results(slices.Concat(result.Diagnostics.Folded(), result.Notes.Folded()))).YAML(), nil
}

func results(warnings diag.List) *node.Node {
	if len(warnings) == 0 {
		return nil
	}
	items := make([]*node.Node, len(warnings))
	for i, warning := range warnings {
		severity := string(warning.Severity)
		if warning.Severity == diag.Note {
			severity = "info"
		}
		items[i] = node.NewMap(
			node.NewField("message", node.NewString(warning.Error())),
			node.NewField("severity", node.NewString(severity)),
		)
	}
	return node.NewList(items...)
}
