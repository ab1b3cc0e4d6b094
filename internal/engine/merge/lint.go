package merge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// lintField reports what is allowed in a field of the patch, but probably not meant.
func (f *fieldMerge) lintField(existing *node.Node, field node.Field, at site) {
	switch {
	case field.Value.Kind == node.Null && at.keepsNull():
	case field.Value.Kind == node.Null || field.Value.Get(PatchDirective).Value() == Delete:
		f.lintRemoval(existing, field, at)
	case existing.Is(node.String) && !field.Value.IsScalar() && !f.IfAbsent:
		if strings.Contains(strings.TrimSpace(existing.Text), "\n") {
			f.report(at, diag.Note, "%s replaces a string of several lines", field.Value.Kind).
				Hint = "to change a part of the text, write {$patch: edit, merge: ...}"
		}
	default:
		f.lintKey(existing, field)
	}
}

// lintKey looks for a key that was meant to be one that the map already has.
func (f *fieldMerge) lintKey(existing *node.Node, field node.Field) {
	at := f.at
	switch {
	case existing == nil && field.Key.Text != field.Name && f.base.Get(field.Key.Text) != nil:
		at.line = field.Key.Line()
		f.report(at, diag.Note, "Kubernetes reads the key %s as %q, which is added beside %[1]q", field.Key.Text, field.Name).Hint = "put quotes around the key"
	case !at.place.DeclaresField(field.Name) && f.base != nil:
		if f.typoCandidates == nil {
			f.typoCandidates = typoCandidates(knownKeys(f.base, at.place), f.patch.Names)
		}
		f.searchedForPossibleTypo(field.Key, field.Name, existing != nil, f.typoCandidates, at)
	}
}

func knownKeys(base *node.Node, place schema.Place) func() []string {
	return func() []string { return append(base.Names(), place.NativeFields()...) }
}

func (f *fieldMerge) lintRemoval(existing *node.Node, field node.Field, at site) {
	isBlank := field.Value.Kind == node.Null && field.Value.Text == ""
	if isBlank && !existing.Absent() && !f.IfAbsent {
		f.report(at, diag.Note, "the key is left blank, which removes it").Hint = "write null if that is meant; else give it a value, or take it out"
	}
	search := Search{Kind: FieldToRemove, Part: field.Key, Wanted: field.Name, Path: f.at.path, Present: knownKeys(f.base, f.at.place)}
	search.Found = existing != nil || f.at.place.HasField(field.Name)
	if f.at.place.IsNativeStruct() {
		search.Kind = FieldOfType
	}
	f.Searches = append(f.Searches, search)
}

// lintName looks for an item of a merged list whose name may be a typo for that of an existing item.
func (k *keyedMerge) lintName(item *node.Node, found bool, at site) {
	keys := k.keys
	name := func(value *node.Node) *node.Node {
		if keys.ByValue {
			return value
		}
		return schema.KeyOf(value, keys.Names[0])
	}
	if !name(item).Is(node.String) || k.Object.IsSecret() {
		return
	}
	namesOf := func(values []*node.Node) func() []string {
		return func() []string {
			names := make([]string, len(values))
			for i, value := range values {
				names[i] = name(value).Value()
			}
			return names
		}
	}
	if k.typoCandidates == nil {
		k.typoCandidates = typoCandidates(namesOf(k.base), namesOf(slices.Concat(k.patch.items, k.patch.deletes)))
	}
	k.searchedForPossibleTypo(name(item), name(item).Text, found, k.typoCandidates, at)
}

// noteLostSettings is for a flag that upstream repeats, or that takes KEY=VALUE, as Postgres's -c does. A patch that gives it one
// value may be meant to add to upstream's.
func (m *Merger) noteLostSettings(old []*node.Node, flag flagPatch, at site) {
	settingsOf := func(words []*node.Node) (settings []string, hasKeys bool) {
		for _, each := range words {
			setting := each.Value()
			if name, _, value := SplitFlag(setting); name == flag.name {
				setting = value
			}
			if key, _, isPair := strings.Cut(setting, "="); setting != "" {
				settings, hasKeys = append(settings, key), isPair && settingKey.MatchString(key)
			}
		}
		return settings, hasKeys
	}
	had, hadKeys := settingsOf(old)
	has, hasKeys := settingsOf(flag.written)
	isKept := len(has) == 1 && slices.Contains(had, has[0])
	if len(has) == 1 && (len(had) > 1 && !isKept || hadKeys && hasKeys && (len(had) > 1 || !isKept)) {
		m.report(at, diag.Note, "this replaces every %s, and so drops upstream's other values of it", flag.name).Hint = "to keep them, list them in the patch too"
	}
}

var settingKey = regexp.MustCompile(`^[\w.-]+$`)
