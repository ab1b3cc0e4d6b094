package release

import (
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Trials returns the objects of each distinct run of the post-renderers, as far as this one can select them.
func (p *PostRenderer) Trials() (trials [][]Patched) {
	// Kustomize follows a new name in the objects that refer to it.
	renames := slices.ContainsFunc(p.Members, func(m Patched) bool { return m.After != nil && m.After.ID != m.Before.ID })
	for _, isInRun := range []func(Patched) bool{func(m Patched) bool { return m.OnUpgrade }, func(m Patched) bool { return m.OnInstall }} {
		var hooks, others []Patched
		for _, m := range p.Members {
			switch {
			case !isInRun(m) || !renames && !p.kinds[m.Kind]:
			case !IsHook(m.Object) || p.Strategy() == Combined:
				others = append(others, m)
			case p.Strategy() == Separate:
				hooks = append(hooks, m)
			}
		}
		for _, trial := range [][]Patched{others, hooks} {
			isSame := func(earlier []Patched) bool {
				return slices.EqualFunc(earlier, trial, func(a, b Patched) bool { return a.Member == b.Member })
			}
			if len(trial) > 0 && !slices.ContainsFunc(trials, isSame) {
				trials = append(trials, trial)
			}
		}
	}
	return trials
}

// Verify returns an error unless what kustomize made of a trial's objects is what the steps made of them.
func (p *PostRenderer) Verify(trial []Patched, got []*manifest.Object) error {
	const hint = "exclude the object from the step, or the release in helmReleases"
	trial = slices.DeleteFunc(slices.Clone(trial), func(m Patched) bool { return m.After == nil })
	if len(trial) != len(got) {
		return p.Errorf("the post-renderer would give %d objects, and the steps give %d", len(got), len(trial)).WithHint(hint)
	}
	for i, m := range trial {
		want := asKustomizeSees(m.After)
		if m.Namespace == "" && m.After.Namespace == m.Before.Namespace {
			want = want.With("metadata", want.Get("metadata").With("namespace", nil))
		}
		for _, difference := range change.Between(nil, want, asKustomizeSees(got[i])) {
			if !isRespelling(difference.Before, difference.After) {
				return p.Errorf("the post-renderer would not give what the steps give, in %s at %s", m.ID, difference.Path).WithHint(hint)
			}
		}
	}
	return nil
}

// CheckKept returns an error if the HelmRelease lacks this post-renderer after a Kustomization's patches.
func (p *PostRenderer) CheckKept(patched *manifest.Object, kustomization string, at diag.Position) diag.List {
	root, _ := patched.Root(limit.NewUsage()) // kustomize has written it
	isOwn := func(entry *node.Node) bool { return slices.Equal(targetsOf(entry), targetsOf(p.Entry)) }
	if slices.ContainsFunc(root.Get("spec", "postRenderers").Elements(), isOwn) {
		return nil
	}
	problem := diag.Errorf(at, "a patch of the Kustomization %s replaces its postRenderers, so it would run unpatched", kustomization)
	problem.Object = patched.ID.String()
	return diag.List{problem.WithHint("move that patch into the PatchSet")}
}

// targetsOf identifies a post-renderer, whose patches postBuild may change.
func targetsOf(postRenderer *node.Node) (targets []string) {
	for _, patch := range postRenderer.Get("kustomize", "patches").Elements() {
		targets = append(targets, patch.Get("target", "kind").Value()+"/"+patch.Get("target", "name").Value())
	}
	return targets
}

// isRespelling is true for what kustomize does to any object that passes through it, as all do in helm-controller:
// it reads yes as text, completes a date, and may drop what is empty.
func isRespelling(want, got *node.Node) bool {
	isEmpty := func(value *node.Node) bool { return value.Absent() || value.Is(node.Map) && len(value.Fields) == 0 }
	const dateLength = len("2006-01-02")
	return isEmpty(want) && isEmpty(got) || node.Equal(want, got) ||
		want.IsPlain() && got.IsScalar() && (got.Text == want.Text || len(want.Text) == dateLength && strings.HasPrefix(got.Text, want.Text+"T"))
}
