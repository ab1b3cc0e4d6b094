package migrate

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/jsonpatch"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/target"
	"github.com/patchset-dev/patchset/internal/engine/workload"
	"github.com/patchset-dev/patchset/internal/input/tree"
)

// addPatches adds all that becomes an entry of patches, in the order in which kustomize applies it.
func (m *migrator) addPatches(l layer) {
	var entries []*node.Node
	for _, item := range l.field("patchesStrategicMerge").Elements() {
		field := "patch"
		if _, isFile := l.local(item.Value()); isFile {
			field = "path"
		}
		entries = append(entries, m.patch(l, node.NewMap().With(field, item))...)
	}
	for _, item := range l.field("patches").Elements() {
		entries = append(entries, m.patch(l, item)...)
	}
	entries = append(entries, m.metadataPatches(l)...)
	for _, item := range l.field("patchesJson6902").Elements() {
		entries = append(entries, m.patch(l, item)...)
	}
	for _, item := range l.field("replicas").Elements() {
		name := item.Get("name").Value()
		target := node.StringMap(map[string]string{"kind": m.kindsAmong("Deployment ReplicationController ReplicaSet StatefulSet"), "name": name})
		entries = append(entries, entry(name+"-replicas", m.retargeted(target), nest(item.Get("count"), "spec.replicas")))
	}
	m.spec = m.spec.Appending("patches", entries...)
}

func entry(name string, target, patch *node.Node) *node.Node {
	return node.StringMap(map[string]string{"name": name}).With("target", node.Flow(target)).With("patch", node.NewString(patch.YAML()))
}

// nest returns a patch that puts a value at each of the dotted paths.
func nest(value *node.Node, paths ...string) (patch *node.Node) {
	var put func(into *node.Node, names []string) *node.Node
	put = func(into *node.Node, names []string) *node.Node {
		if len(names) == 0 {
			return value
		}
		return into.With(names[0], put(into.Get(names[0]), names[1:]))
	}
	for _, path := range paths {
		patch = put(patch, strings.Split(path, "."))
	}
	return patch
}

// patch returns an entry of kustomize's as ours. It is written out, a document to an entry, if it must be changed.
func (m *migrator) patch(l layer, written *node.Node) []*node.Node {
	text, mustBeInline := written.Get("patch").Value(), false
	if path := written.Get("path"); path != nil {
		// A patch's path cannot lead into a source.
		mustBeInline = !m.mayNameFiles() || !isLocal(m.location(l.dir))
		file, _ := tree.Local(filepath.Join(l.dir, path.Value())).Read(limit.NewUsage()) // rendering reports it
		written, text = written.With("path", relativeTo(m.file, filepath.Join(l.dir, path.Value())).InPlaceOf(path)), file.Data
	}
	if target := written.Get("target"); target.Is(node.Map) && len(target.Fields) == 0 {
		written = written.With("target", node.Flow(node.StringMap(map[string]string{"kind": ".*"})))
	} else if target.Is(node.Map) {
		written = written.With("target", m.retargeted(target))
	}
	documents, problems := manifest.InlineTrees(text, diag.Position{Line: 1}, limit.NewUsage())
	var entries []*node.Node
	for _, document := range documents {
		own := m.withTarget(written, document.Root)
		root := m.withReplacedLists(document.Root, own.Get("target"))
		mustBeInline = mustBeInline || root != document.Root || own != written
		if path := own.Get("path"); path != nil {
			own = node.NewMap(append([]node.Field{node.NewField("name", node.NewString(nameAfter(path.Value())))}, own.With("path", nil).Fields...)...)
		}
		entries = append(entries, own.With("patch", node.NewString(root.YAML())))
	}
	switch {
	case problems.Failed():
	case mustBeInline, len(documents) == 0 && text != "":
		return entries
	}
	return []*node.Node{written}
}

func identityOf(document *node.Node) *node.Node {
	id := manifest.Describe(document).ID
	identity := node.StringMap(map[string]string{"kind": id.Kind, "name": id.Name})
	if id.Namespace != "" {
		identity = identity.With("namespace", node.NewString(id.Namespace))
	}
	return node.Flow(identity)
}

// withTarget gives a patch that names its own object a target, if that object has another name by now.
func (m *migrator) withTarget(written, document *node.Node) *node.Node {
	if written.Get("target") != nil || !document.Is(node.Map) {
		return written
	}
	if identity := identityOf(document); m.retargeted(identity) != identity {
		return written.With("target", m.retargeted(identity))
	}
	return written
}

// retargeted corrects a target that matches nothing. Kustomize also knows an object by the name and namespace that it had
// inside a base, and by the namespace that it is about to get.
func (m *migrator) retargeted(written *node.Node) *node.Node {
	anywhere := written.With("namespace", nil)
	if len(m.matching(written)) > 0 || len(anywhere.Fields) == 0 {
		return written
	}
	if len(m.matching(anywhere)) > 0 {
		return anywhere
	}
	name := written.Get("name").Value()
	renamed := m.matching(anywhere.With("name", node.NewString(".*(?:"+name+").*")))
	if name == "" || len(renamed) == 0 {
		return written
	}
	shortest := slices.MinFunc(renamed, func(a, b *manifest.Object) int { return len(a.Name) - len(b.Name) })
	return anywhere.With("name", node.NewString(shortest.Name))
}

func (m *migrator) matching(written *node.Node) (objects []*manifest.Object) {
	var spec v1alpha1.Target
	text, _ := written.MarshalJSON() // every node has a JSON form
	err := json.Unmarshal(text, &spec)
	compiled, compileErr := target.Compile(&spec)
	for _, history := range m.upstream.Objects {
		if err == nil && compileErr == nil && compiled.Matches(history.Upstream) {
			objects = append(objects, history.Upstream)
		}
	}
	return objects
}

// withReplacedLists adds $patch: replace to each list that kustomize replaces, and that PatchSet would merge or
// refuse. It then applies the patch to the objects, since the next one may replace a list that this one writes.
func (m *migrator) withReplacedLists(patch, target *node.Node) *node.Node {
	sites := map[*manifest.Object]workload.Site{}
	for _, object := range m.matching(cmp.Or(target, identityOf(patch))) {
		site, err := m.upstream.Open(object)
		if err != nil {
			continue
		}
		site.Value = cmp.Or(m.patched[object], site.Value)
		sites[object] = site
		if patch.Is(node.Map) {
			// Kustomize knows the keys of Kubernetes' own kinds, and of those in an openapi file.
			patch = replacing(patch, site, site.Place.IsBuiltin() || m.spec.Get("schemas") != nil)
		}
	}
	if patch.Is(node.List) {
		patch = withExplicitReplaces(patch, sites)
	}
	for object, site := range sites {
		m.patched[object] = applied(patch, site, nil)
	}
	return patch
}

// withExplicitReplaces rewrites each add of a JSON patch that would lose what is there. Where only some of the objects
// have that value, replace would fail, so the value is cleared first.
func withExplicitReplaces(patch *node.Node, sites map[*manifest.Object]workload.Site) *node.Node {
	overwrites, loses := make([]int, len(patch.Items)), make([]bool, len(patch.Items))
	for _, site := range sites {
		applied(patch, site, func(i int, made change.Change) {
			var losses merge.Merger
			losses.CheckAdd(made)
			overwrites[i], loses[i] = overwrites[i]+1, loses[i] || len(losses.Problems) > 0
		})
	}
	if !slices.Contains(loses, true) {
		return patch
	}
	var items []*node.Node
	for i, item := range patch.Items {
		if loses[i] && overwrites[i] == len(sites) {
			item = item.With("op", node.NewString("replace"))
		} else if loses[i] && item.Get("value").Is(node.List) {
			items = append(items, item.With("value", node.NewList()))
		}
		items = append(items, item)
	}
	return patch.WithItems(items)
}

// applied returns an object with a merge or JSON patch applied as far as that works. Rendering reports what does not.
func applied(patch *node.Node, site workload.Site, overwrote func(int, change.Change)) *node.Node {
	usage := limit.NewUsage()
	if patch.Is(node.Map) {
		merger := merge.Merger{Options: merge.Options{Usage: usage}}
		return merger.Merge(site, patch)
	}
	operations, problems := jsonpatch.Parse(patch, "")
	if problems.Failed() {
		return site.Value
	}
	patched, _, _ := operations.Apply(site.Value, jsonpatch.Options{Place: site.Place, Growth: &usage.Growth, Overwrote: overwrote})
	return cmp.Or(patched, site.Value)
}

func replacing(patch *node.Node, have workload.Site, knowsKeys bool) *node.Node {
	isDirective := func(item *node.Node) bool { return item.Get(merge.PatchDirective) != nil }
	switch {
	case isDirective(patch):
	case patch.Is(node.Map) && have.Value.Is(node.Map):
		for _, field := range patch.Fields {
			patch = patch.With(field.Name, replacing(field.Value, have.Child(field.Name), knowsKeys))
		}
	case !patch.Is(node.List) || len(have.Value.Elements()) == 0 || slices.ContainsFunc(patch.Items, isDirective):
	case knowsKeys && have.Place.List().Keys.Known():
		return replacingInItems(patch, have)
	case !node.Equal(patch, have.Value):
		directive := node.Flow(node.StringMap(map[string]string{merge.PatchDirective: string(merge.Replace)}))
		return patch.WithItems(slices.Insert(slices.Clone(patch.Items), 0, directive.WithComment("kustomize replaced this list")))
	}
	return patch
}

func replacingInItems(patch *node.Node, have workload.Site) *node.Node {
	items, keys := slices.Clone(patch.Items), have.Place.List().Keys
	for i, item := range items {
		isSame := func(old *node.Node) bool { return have.Place.Selector(old, keys) == have.Place.Selector(item, keys) }
		if j := slices.IndexFunc(have.Value.Items, isSame); j >= 0 {
			items[i] = replacing(item, have.Item(j), true)
		}
	}
	if slices.Equal(items, patch.Items) {
		return patch
	}
	return patch.WithItems(items)
}
