package derive

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// entry is a patch, and the objects that it is for.
type entry struct {
	subject string
	patch   *node.Node
	target  *node.Node
	names   []string
}

// patches returns the entries of spec.patches that give the wanted objects. Objects of a kind that get the same patch
// share one.
func (s *state) patches(onlyJSON bool) []*node.Node {
	var entries []*entry
	alike, targets := map[string]*entry{}, newTargetWriter(s)
	for _, p := range s.pairs {
		for _, patch := range p.patches(onlyJSON) {
			target := targets.targetOf(p)
			key := fmt.Sprint(patch.Kind, target.With("name", nil).Fingerprint(), patch.Fingerprint())
			if alike[key] == nil || patch.Is(node.List) { // the order of an object's own patches must hold
				alike[key] = &entry{subject: asPatched(p.History).Name, patch: patch, target: target}
				entries = append(entries, alike[key])
			} else {
				alike[key].subject = p.Final.Kind + "s"
			}
			alike[key].names = append(alike[key].names, target.Get("name").Value())
		}
	}
	if s.isForEveryObject(entries) {
		entries = []*entry{{subject: "everything", patch: entries[0].patch, target: stringMap("kind", ".*")}}
	}
	written, uses := make([]*node.Node, len(entries)), map[string]int{}
	for i, e := range entries {
		name := patchName(e.subject, e.patch)
		uses[name]++
		if uses[name] > 1 {
			name = fmt.Sprint(name, "-", uses[name])
		}
		if e.names != nil {
			e.target = e.target.With("name", node.NewString(strings.Join(e.names, "|")))
		}
		written[i] = stringMap("name", name).With("target", node.Flow(e.target)).With("patch", node.NewString(e.patch.YAML()))
	}
	return written
}

func (s *state) isForEveryObject(entries []*entry) bool {
	count := 0
	for _, e := range entries {
		count += len(e.names)
		if !node.Equal(e.patch, entries[0].patch) || e.patch.Get(merge.PatchDirective) != nil {
			return false
		}
	}
	return count == len(s.pairs) && count > 1 && len(s.added) == 0
}

// patches returns a merge patch for all that one can express, and a JSON patch for the rest.
func (p pair) patches(onlyJSON bool) (patches []*node.Node) {
	if p.wanted == nil {
		return []*node.Node{stringMap(merge.PatchDirective, merge.Delete)}
	}
	d, have := differ{merge.Options{Object: p.Final.ID, Usage: limit.NewUsage()}}, p.have
	// A merge patch does not change an identity.
	metadata, own := p.want.Value.Get("metadata"), have.Value.Get("metadata")
	inPlace := p.want.Value.With("apiVersion", have.Value.Get("apiVersion")).With("metadata", metadata.With("name", own.Get("name")).With("namespace", own.Get("namespace")))
	if patch := d.mapPatch(have, inPlace); patch != nil && !onlyJSON {
		if merged, ok := d.apply(have, patch); ok && !node.Equal(merged, have.Value) {
			patches, have.Value = append(patches, patch), merged
		}
	}
	if rest := operations("", have, p.want.Value); rest != nil {
		patches = append(patches, node.NewList(rest...))
	}
	return patches
}

// patchName names a patch after its subject and the first fields that it changes.
func patchName(subject string, patch *node.Node) string {
	if patch.Get(merge.PatchDirective) != nil {
		return "remove-" + strings.ToLower(subject)
	}
	topics := topicsOf(patch)
	for _, operation := range patch.Items {
		topics = append(topics, path.Base(operation.Get("path").Value()))
	}
	topics = slices.Compact(topics)
	return strings.ToLower(strings.Join(append([]string{subject}, topics[:min(2, len(topics))]...), "-"))
}

func topicsOf(patch *node.Node) (topics []string) {
	for _, field := range patch.Entries() {
		switch name := field.Name; {
		case slices.Contains([]string{"metadata", "spec", "template", "jobTemplate"}, name) && len(field.Value.Fields) > 0:
			topics = append(topics, topicsOf(field.Value)...)
		case name == "containers" && len(field.Value.Items) == 1 && field.Value.Items[0].Get(merge.PatchDirective) == nil:
			topics = append(topics, topicsOf(field.Value.Items[0].With("name", nil))...)
		case !merge.IsDirective(name):
			topics = append(topics, name)
		}
	}
	return topics
}
