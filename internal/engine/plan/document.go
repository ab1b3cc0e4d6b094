package plan

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/jsonpatch"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

func compileDocument(patch *Patch, picks *target.Target, tree node.Parsed) ([]Document, diag.List) {
	document := Document{Start: tree.Start, Target: picks, Written: tree.Root}
	var err error
	switch {
	case tree.Root.Kind == node.List && patch.Scope == Objects:
		return compileOperations(patch, document, tree.Root)
	case tree.Root.Kind != node.Map:
		err = diag.Errorf(tree.Start, "a merge patch is a map, not %s", tree.Root.Kind).
			WithHint("a file is named with path; a JSON patch goes under patches, with a target")
	case patch.Scope == Pods:
		document.Merge, err = podFragment(tree)
	case patch.Scope == Containers:
		document.Merge, err = containerFragment(tree)
	case picks == nil:
		return identifyingDocuments(tree)
	default:
		document.Merge = withoutIdentity(tree.Root, patch.Options.AllowNameChange, patch.Options.AllowKindChange)
	}
	return []Document{document}, diag.From(err, tree.Start)
}

func compileOperations(patch *Patch, document Document, list *node.Node) ([]Document, diag.List) {
	var problems diag.List
	document.Operations, problems = jsonpatch.Parse(list, document.Start.File)
	if document.Target == nil {
		problems = append(problems, diag.Errorf(document.Start, "a JSON patch needs a target").
			WithHint("list it under a PatchSet's patches, with target: {kind: KIND, name: NAME}"))
	}
	if patch.Options.IfAbsent {
		problems = append(problems, diag.Errorf(patch.At, "ifAbsent is for merge patches, and this is a JSON patch"))
	}
	return []Document{document}, problems
}

func identifyingDocuments(tree node.Parsed) (documents []Document, problems diag.List) {
	for _, root := range manifest.Flatten(tree.Root) {
		at := tree.Start.At(root.Line())
		object, err := manifest.NewObject(root, at)
		if err != nil {
			problem := diag.From(err, at)[0]
			problems = append(problems, problem.WithHint("give the patch a target, or let it name its object by apiVersion, kind and metadata.name"))
			continue
		}
		documents = append(documents, Document{
			Start: at, Target: target.Exactly(object.ID), Identifies: true, Merge: withoutIdentity(root, false, false), Written: root,
		})
	}
	return documents, problems
}

// withoutIdentity takes out the fields that only say which object a patch is for.
func withoutIdentity(patch *node.Node, keepName, keepKind bool) *node.Node {
	patch = patch.With("apiVersion", nil)
	if !keepKind {
		patch = patch.With("kind", nil)
	}
	metadata := patch.Get("metadata")
	if !metadata.Is(node.Map) {
		return patch
	}
	metadata = metadata.With("namespace", nil)
	if !keepName {
		metadata = metadata.With("name", nil)
	}
	if len(metadata.Fields) == 0 {
		metadata = nil
	}
	return patch.With("metadata", metadata)
}

func podFragment(tree node.Parsed) (*node.Node, error) {
	fragment := withoutIdentity(tree.Root, false, false)
	for _, field := range fragment.Fields {
		isDelete := field.Name == merge.PatchDirective && field.Value.Value() == merge.Delete
		if isDelete || !slices.Contains([]string{"metadata", "spec"}, field.Name) && !strings.HasPrefix(field.Name, "$") {
			return nil, diag.Errorf(tree.Start.At(field.Key.Line()), "a pod patch has metadata and spec at its top, not %q", field.Name).
				WithHint("write it as a Pod: spec: {tolerations: [...]}")
		}
	}
	if template := fragment.Get("spec").Field("template"); template.Value != nil {
		return nil, diag.Errorf(tree.Start.At(template.Key.Line()), "a pod patch starts inside the template").
			WithHint("leave out spec.template, and write it as a Pod: spec: {tolerations: [...]}")
	}
	return fragment, nil
}

func containerFragment(tree node.Parsed) (*node.Node, error) {
	fragment := tree.Root
	if kind := fragment.Get("kind"); kind != nil || fragment.Get("apiVersion") != nil {
		unknown := func(name string) bool {
			return !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec"}, name)
		}
		if kind.Value() != "Container" || !fragment.Get("spec").Is(node.Map) || slices.ContainsFunc(fragment.Names(), unknown) {
			return nil, diag.Errorf(tree.Start, "this is not a container patch").
				WithHint("write a fragment of a container, or {apiVersion: core/v1, kind: Container, spec: FRAGMENT}")
		}
		fragment = fragment.Get("spec")
	}
	if spec := fragment.Field("spec"); spec.Value != nil {
		return nil, diag.Errorf(tree.Start.At(spec.Key.Line()), "a container patch starts inside the container").
			WithHint("write only its fields, as in env: [...], and pick containers with containers.names")
	}
	if name := fragment.Field("name"); name.Value != nil {
		return nil, diag.Errorf(tree.Start.At(name.Key.Line()), "a container patch may not set name").
			WithHint("pick containers with containers.names; to rename one, use a JSON patch")
	}
	return fragment, nil
}
