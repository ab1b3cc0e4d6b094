package derive

import (
	"iter"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/image"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// proposeNamespace proposes a namespace move, if all objects that move go to one namespace.
func proposeNamespace(s *state) []*node.Node {
	var from, to []string
	for _, p := range s.pairs {
		if p.wanted != nil && p.wanted.Namespace != p.Final.Namespace {
			from, to = append(from, p.Final.Namespace), append(to, p.wanted.Namespace)
		}
	}
	from, to = slices.Compact(slices.Sorted(slices.Values(from))), slices.Compact(slices.Sorted(slices.Values(to)))
	if len(to) != 1 || s.spec.Get("namespace") != nil {
		return nil
	}
	move := node.Flow(node.StringMap(map[string]string{"to": to[0]}))
	if stated := from[len(from)-1]; stated != "" {
		move = move.With("from", node.NewString(stated))
	}
	return []*node.Node{s.spec.With("namespace", move), s.spec.With("namespace", move.With("mentions", node.NewString(string(v1alpha1.PolicyIgnore))))}
}

// proposeImages proposes an entry of images for each image that changes in the same way everywhere.
func proposeImages(s *state) []*node.Node {
	type swap struct{ have, want string }
	var swaps []swap
	for _, p := range s.pairs {
		if p.wanted == nil || p.wanted.IsCRD() {
			continue
		}
		for _, use := range image.Uses(p.Final.ID, p.have, image.InField) {
			if want := use.Path.Find(p.want.Value); want.Is(node.String) {
				swaps = append(swaps, swap{use.Image, want.Text})
			}
		}
	}
	for id, site := range s.wantedSites() {
		for _, use := range image.Uses(id, site, image.InField) {
			swaps = append(swaps, swap{use.Image, use.Image})
		}
	}
	var entries []*node.Node
	tried := map[string]bool{}
	for _, each := range swaps {
		if name := image.Parse(each.have).Name; each.have != each.want && !tried[name] {
			tried[name] = true
			entry := imageEntry(image.Parse(each.have), image.Parse(each.want))
			override, err := image.NewOverride(entry)
			if err == nil && !slices.ContainsFunc(swaps, func(other swap) bool {
				result, isFor := override.Apply(other.have)
				return isFor && result != other.want
			}) {
				entries = append(entries, node.Flow(stringMap("name", entry.Name, "newName", entry.NewName, "newTag", entry.NewTag, "digest", entry.Digest)))
			}
		}
	}
	if entries == nil {
		return nil
	}
	return []*node.Node{s.spec.Appending("images", entries...)}
}

func imageEntry(have, want image.Reference) v1alpha1.Image {
	entry := v1alpha1.Image{Name: have.Name}
	if want.Name != have.Name {
		entry.NewName = want.Name
	}
	if want.Tag != have.Tag || want.Digest != have.Digest {
		entry.NewTag, entry.Digest = want.Tag, want.Digest
	}
	return entry
}

// stringMap returns a map of the names and values, leaving out empty values.
func stringMap(namesAndValues ...string) *node.Node {
	all := node.NewMap()
	for each := range slices.Chunk(namesAndValues, 2) {
		if each[1] != "" {
			all = all.With(each[0], node.NewString(each[1]))
		}
	}
	return all
}

func (s *state) wantedSites() iter.Seq2[manifest.ID, workload.Site] {
	return func(yield func(manifest.ID, workload.Site) bool) {
		for _, p := range s.pairs {
			if p.wanted != nil && !p.wanted.IsCRD() && !yield(p.wanted.ID, p.want) {
				return
			}
		}
		for i, object := range s.addedObjects {
			if !object.IsCRD() && !yield(object.ID, s.added[i]) {
				return
			}
		}
	}
}

// sharing finds the parts of one container's patch that hold for every container.
type sharing struct {
	differ
	have, want []workload.Site
}

// proposeContainerPatch proposes a container patch for the changes that all containers share.
func proposeContainerPatch(s *state) []*node.Node {
	const mostTried = 5
	share := sharing{differ: differ{merge.Options{Workload: true, Usage: limit.NewUsage()}}}
	var patches []*node.Node
	for _, p := range s.pairs {
		for _, container := range p.have.Find(schema.Container) {
			want := container.Path.Find(p.want.Value)
			if want == nil {
				continue
			}
			share.have = append(share.have, container)
			if len(patches) < mostTried && !node.Equal(container.Value, want) {
				patches = append(patches, share.mapPatch(container, want))
			}
		}
	}
	for _, site := range s.wantedSites() {
		share.want = append(share.want, site.Find(schema.Container)...)
	}
	var largest *node.Node
	for _, patch := range patches {
		if shared := share.prune(patch, func(part *node.Node) *node.Node { return part }); shared != nil && (largest == nil || len(shared.YAML()) > len(largest.YAML())) {
			largest = shared
		}
	}
	if largest == nil {
		return nil
	}
	return []*node.Node{s.spec.Appending("containerPatches", stringMap("name", patchName("all-containers", largest), "patch", largest.YAML()))}
}

// prune returns the part of a patch that all containers share, or nil. whole wraps a part into a full patch.
func (s sharing) prune(part *node.Node, whole func(*node.Node) *node.Node) (kept *node.Node) {
	switch {
	case part == nil:
	case len(part.Fields) > 0 && part.Get(merge.PatchDirective) == nil:
		for _, field := range part.Fields {
			kept = kept.With(field.Name, s.prune(field.Value, func(inner *node.Node) *node.Node { return whole(node.NewMap(node.NewField(field.Name, inner))) }))
		}
	case len(part.Items) > 0 && part.Items[0].Get(merge.PatchDirective).Value() != string(merge.Replace):
		kept = s.pruneItems(part, whole)
	case s.isShared(whole(part)):
		kept = part
	}
	return kept
}

func (s sharing) pruneItems(list *node.Node, whole func(*node.Node) *node.Node) *node.Node {
	head, items := []*node.Node{}, list.Items
	if directive := items[0].Get(merge.PatchDirective); directive != nil && directive.Value() != merge.Delete {
		head, items = items[:1:1], items[1:]
	}
	// Trying one item costs a merge of the whole list, so a long patch is tried only as a whole.
	const mostTriedAlone = 50
	if len(items) > mostTriedAlone {
		items = nil
	}
	items = slices.DeleteFunc(slices.Clone(items), func(item *node.Node) bool { return !s.isShared(whole(node.NewList(append(head, item)...))) })
	switch {
	case len(items) > 0:
		return node.NewList(append(head, items...)...)
	case s.isShared(whole(list)):
		return list
	}
	return nil
}

// isShared is true for a patch that changes several containers, and would change none of the wanted ones.
func (s sharing) isShared(patch *node.Node) bool {
	unmet := func(container workload.Site) bool { return !s.gives(container, patch, container.Value) }
	first := slices.IndexFunc(s.have, unmet)
	return first >= 0 && slices.ContainsFunc(s.have[first+1:], unmet) && !slices.ContainsFunc(s.want, unmet)
}
