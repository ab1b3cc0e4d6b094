package removal_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/removal"
)

// objects reads words such as Kind/name, to which a word can add metadata: Kind/name,namespace:a.
func objects(t *testing.T, words string) (all []*manifest.Object) {
	for word := range strings.FieldsSeq(words) {
		kind, name, _ := strings.Cut(word, "/")
		text := fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s}}", kind, strings.ReplaceAll(name, ":", ": "))
		document := manifest.Read(manifest.File{Name: "a.yaml", Data: text}, limit.NewUsage())[0]
		require.Empty(t, document.Problems)
		all = append(all, document.Objects...)
	}
	return all
}

func compile(t *testing.T, removals string) (removal.Guard, error) {
	var patchSet v1alpha1.PatchSet
	require.NoError(t, yaml.UnmarshalStrict([]byte("spec:\n  removals: "+removals), &patchSet))
	settings, problems := plan.Compiler{Definition: &definition.Definition{PatchSet: &patchSet}}.Settings(nil)
	return settings.Removals, problems.Err()
}

// check compares as the controller does: with a baseline that has been stored.
func check(t *testing.T, removals, last, next string) error {
	guard, err := compile(t, removals)
	require.NoError(t, err)
	baseline, err := removal.Decode(baselineOf(t, last).Encode(guard), limit.NewUsage())
	require.NoError(t, err)
	return guard.Check(baseline, baselineOf(t, next), func(id manifest.ID) manifest.ID {
		if id.Kind == "Namespace" {
			id.Namespace = ""
		}
		return id
	})
}

// baselineOf takes objects of the kind Own to be from resources.
func baselineOf(t *testing.T, words string) removal.Baseline {
	baseline := removal.BaselineOf(objects(t, words)...)
	for i, entry := range baseline.Entries {
		baseline.Entries[i].FromResources = entry.Kind == "Own"
	}
	return baseline
}

func TestGuard(t *testing.T) {
	const six = "A/1 A/2 A/3 A/4 A/5 A/6"
	for _, row := range []struct{ removals, last, next, want string }{
		{"{}", "Namespace/a A/1", "A/1", "1 protected object: Namespace/a"},
		{"{}", "StatefulSet/a,namespace:old", "StatefulSet/a,namespace:new", "StatefulSet/a in old"},
		{"{}", "A/1 A/2", "B/1", ""},
		{"{}", six, "A/1 A/2 A/3", ""},
		{"{}", six, "A/1 A/2 B/1 B/2 B/3 B/4", "4 of its 6 objects, which is over 50%"},
		{"{}", "A/1 A/1 A/1 A/2", "B/1", ""},
		{"{maxPercent: 0}", six, "A/1 A/2 A/3", "over 0%"},
		{"{maxPercent: 100}", six, "B/1", ""},
		{"{allow: [{name: '3'}]}", six, "A/1 A/2", ""},
		{"{protect: []}", "Namespace/a A/1", "A/1", "1 protected object: Namespace/a"},
		{"{protect: [{labelSelector: keep=it}]}", "Namespace/a A/1,labels:{keep:it} A/2", "A/2", "2 protected objects: Namespace/a, A/1"},
		{`{protect: [{annotationSelector: 'a=b/c'}]}`, "A/1,annotations:{a:b/c} A/2,annotations:{a:b/d}", "B/1", "1 protected object: A/1"},
		{"null", six, "B/1", "6 of its 6"},
		{"null", "PersistentVolume/a Secret/b,annotations:{helm.sh/resource-policy:keep}", "B/1", "2 protected objects"},
		{"{allow: [{kind: .*}]}", six + " Namespace/a", "B/1", ""},
		{"{}", "Namespace/a,namespace:stray", "Namespace/a", ""},
		{"{}", "Namespace/a,annotations:{kustomize.toolkit.fluxcd.io/prune:Disabled}", "B/1", ""},
		{"{}", "Namespace/a,labels:{kustomize.toolkit.fluxcd.io/reconcile:disabled}", "B/1", ""},
		{"{}", "A/1 A/2 A/3 A/4 Own/1 Own/2 Own/3", "A/1 Own/1 Own/2 Own/3", "3 of the main source's 4 objects"},
		{"{}", "A/1 A/2 Own/1 Own/2 Own/3 Own/4 Own/5", "A/1 A/2 Own/1 Own/2", ""},
	} {
		if err := check(t, row.removals, row.last, row.next); row.want == "" {
			assert.NoError(t, err, row)
		} else {
			assert.ErrorContains(t, err, row.want, row)
		}
	}
}

func TestTheOfferedEntriesLetTheObjectsGo(t *testing.T) {
	var scattered string
	for i := range 100 {
		scattered += fmt.Sprintf(" A/a,namespace:n%d", i)
	}
	for _, last := range []string{"Namespace/a.b", "Namespace/'a+b' Namespace/'1' StatefulSet/a,namespace:no", "A/1 A/2 A/3 A/4 A/5 A/6 Namespace/a", scattered} {
		refusal := check(t, "{}", last, "B/1")
		require.Error(t, refusal)
		_, entries, _ := strings.Cut(refusal.Error(), "removals.allow:\n")
		require.NoError(t, check(t, "\n    allow:\n    "+strings.ReplaceAll(entries, "\n", "\n    "), last, "B/1"), entries)
		assert.Less(t, len(refusal.Error()), 1000)
	}
}

func TestMistakenSettings(t *testing.T) {
	for removals, want := range map[string]string{"{allow: [{}]}": "kind: .*", "{maxPercent: 101}": "0 to 100", "{protect: [{name: '*'}]}": "removals.protect[0]"} {
		_, err := compile(t, removals)
		assert.ErrorContains(t, err, want)
	}
}

func TestTheStoredForm(t *testing.T) {
	const stored = "H4sIAAAAAAAAA6tWKi9KLChITVGyKikqTa3lqlZKLMgMSy0qzszPU7ICcgqK9csMlXSUsjPzgIqUgksSS1LTSnOCU0uAgnmJuanFBYnJqSClUD6QmaRUywUA+AJeDloAAAA="
	baseline, err := removal.Decode(stored, limit.NewUsage())
	require.NoError(t, err)
	require.Len(t, baseline.Entries, 1)
	assert.True(t, baseline.Wrapped)
	assert.Equal(t, manifest.ID{Group: "apps", Kind: "StatefulSet", Namespace: "a", Name: "b"}, baseline.Entries[0].ID)

	for _, damaged := range []string{"", "too large", stored[:60]} {
		_, err = removal.Decode(damaged, limit.NewUsage())
		require.Error(t, err, damaged)
	}
}

func TestAResultThatIsTooLargeToStoreIsStillGuarded(t *testing.T) {
	many := func(kind string, count int) string {
		var words strings.Builder
		for i := range count {
			fmt.Fprintf(&words, " %s/n%x", kind, sha256.Sum256(fmt.Append(nil, i)))
		}
		return words.String()
	}
	last := many("A", 8000) + " Namespace/a"
	require.NoError(t, check(t, "{}", last, many("A", 4500)+" Namespace/a"))
	require.ErrorContains(t, check(t, "{}", last, many("A", 3500)+" Namespace/a"), "over 50%")
	require.ErrorContains(t, check(t, "{}", last, many("A", 8000)), "1 protected object: Namespace/a")
	assert.Empty(t, baselineOf(t, many("Namespace", 8000)).Encode(removal.Guard{}), "a protected object is never left out")
}
