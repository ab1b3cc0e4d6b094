package migrate

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

func (a *application) addKustomize(ctx context.Context, settings *node.Node, dir string) error {
	own, err := readLayer(dir)
	if err != nil {
		return err
	}
	edits := kustomizeEdits(settings, own)
	if err := a.addEdited(ctx, dir, edits); err != nil {
		return err
	}
	if fields := mergeValues(edited(own, edits), a.overrides[realPath(dir)]); fields != nil {
		a.overrides[realPath(dir)] = fields
	}
	built, err := a.build(ctx, dir)
	a.original.Tool, a.original.Objects = built.Tool, append(a.original.Objects, built.Objects...)
	return err
}

// kustomizeEdits returns an Application's kustomize settings as the fields of a kustomization.
func kustomizeEdits(settings *node.Node, own layer) (edits *node.Node) {
	for _, name := range []string{"namePrefix", "nameSuffix", "namespace", "commonAnnotations", "patches"} {
		edits = edits.With(name, settings.Get(name))
	}
	for _, component := range settings.Get("components").Elements() {
		if !settings.Get("ignoreMissingComponents").IsTrue() || exists(filepath.Join(own.dir, component.Value())) {
			edits = edits.Appending("components", component)
		}
	}
	if pairs := settings.Get("commonLabels"); len(pairs.Entries()) > 0 {
		edits = edits.Appending("labels", node.NewMap().With("pairs", pairs).With("includeTemplates", settings.Get("labelIncludeTemplates")).
			With("includeSelectors", node.NewBool(!settings.Get("labelWithoutSelector").IsTrue())))
	}
	for _, replicas := range settings.Get("replicas").Elements() {
		edits = edits.Appending("replicas", replicas.With("count", node.NewPlain(replicas.Get("count").Value())))
	}
	for _, image := range settings.Get("images").Strings() {
		edits = edits.Appending("images", imageEntry(image, own.field("images")))
	}
	return edits
}

// imageEntry parses [OLD=]NAME[:TAG][@DIGEST], as kustomize edit set image does. It replaces the kustomization's own
// entry for that image, except where it has a *.
func imageEntry(text string, own *node.Node) *node.Node {
	old, image, isRenamed := strings.Cut(text, "=")
	if !isRenamed {
		image = old
	}
	name, digest, _ := strings.Cut(image, "@")
	tag := ""
	if i := strings.LastIndex(name, ":"); i > strings.LastIndex(name, "/") {
		name, tag = name[:i], name[i+1:]
	}
	if !isRenamed {
		old = name
	}
	entry := node.StringMap(map[string]string{"name": old})
	var earlier *node.Node
	if i := indexByName(own, entry); i >= 0 {
		earlier = own.Items[i]
	}
	if name == old && earlier.Get("newName") == nil {
		name = ""
	}
	for _, field := range [][2]string{{"newName", name}, {"newTag", tag}, {"digest", digest}} {
		if field[1] == "*" {
			entry = entry.With(field[0], earlier.Get(field[0]))
		} else if field[1] != "" {
			entry = entry.With(field[0], node.NewString(field[1]))
		}
	}
	return node.Flow(entry)
}

func indexByName(list, item *node.Node) int {
	return slices.IndexFunc(list.Elements(), func(other *node.Node) bool { return node.Equal(other.Get("name"), item.Get("name")) })
}

// edited returns the fields of a kustomization that Argo CD changes before it builds, with their new values.
func edited(own layer, edits *node.Node) (fields *node.Node) {
	for _, edit := range edits.Entries() {
		value, old := edit.Value, own.field(edit.Name)
		switch {
		case edit.Name == "images" || edit.Name == "replicas":
			kept := slices.DeleteFunc(slices.Clone(old.Elements()), func(item *node.Node) bool { return indexByName(value, item) >= 0 })
			kept = append(kept, value.Elements()...)
			// kustomize edit sorts the entries, which decides whether one sees an image that another has renamed.
			slices.SortStableFunc(kept, func(a, b *node.Node) int { return cmp.Compare(a.Get("name").Value(), b.Get("name").Value()) })
			value = node.NewList(kept...)
		case value.Is(node.List):
			value = node.NewList(slices.Concat(old.Elements(), value.Items)...)
		case value.Is(node.Map):
			value = cmp.Or(mergeValues(old, value), value)
		}
		fields = fields.With(edit.Name, value)
	}
	return fields
}
