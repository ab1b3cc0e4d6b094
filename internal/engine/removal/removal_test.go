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
	stored, err := removal.Baseline{Objects: objects(t, last)}.Encode("")
	require.NoError(t, err)
	baseline, err := removal.Decode(stored, limit.NewUsage())
	require.NoError(t, err)
	return guard.Check(baseline.Objects, objects(t, next))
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
		{"{protect: []}", "Namespace/a A/1", "A/1", ""},
		{"{protect: [{labelSelector: keep=it}]}", "Namespace/a A/1,labels:{keep:it} A/2", "A/2", "1 protected object: A/1"},
		{`{protect: [{annotationSelector: 'a=b/c'}]}`, "A/1,annotations:{a:b/c} A/2,annotations:{a:b/d}", "B/1", "1 protected object: A/1"},
		{"null", six, "B/1", ""},
		{"null", "Namespace/a", "B/1", "set spec.removals"},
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
	require.Len(t, baseline.Objects, 1)
	assert.True(t, baseline.Wrapped)
	assert.Equal(t, manifest.ID{Group: "apps", Kind: "StatefulSet", Namespace: "a", Name: "b"}, baseline.Objects[0].ID)

	for _, damaged := range []string{"", "too large", stored[:60]} {
		_, err = removal.Decode(damaged, limit.NewUsage())
		require.Error(t, err, damaged)
	}

	var many strings.Builder
	for i := range 8000 {
		fmt.Fprintf(&many, " A/n%x", sha256.Sum256(fmt.Append(nil, i)))
	}
	_, err = removal.Baseline{Objects: objects(t, many.String())}.Encode("")
	assert.ErrorIs(t, err, limit.ErrExceeded)
}

func TestABaselineIsTheSameWhateverWasStoredBefore(t *testing.T) {
	encode := func(baseline removal.Baseline, last string) string {
		stored, err := baseline.Encode(last)
		require.NoError(t, err)
		return stored
	}
	baseline := removal.Baseline{Objects: objects(t, "A/1 A/2")}
	want := encode(baseline, "")
	for _, last := range []string{
		want, want[:len(want)-4], "too many",
		encode(removal.Baseline{Objects: baseline.Objects[:1]}, ""),
		encode(removal.Baseline{Objects: baseline.Objects, Wrapped: true}, ""),
		encode(removal.Baseline{Objects: objects(t, "A/1 A/2,labels:{a:b}")}, ""),
	} {
		assert.Equal(t, want, encode(baseline, last))
	}
}
