package release

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// Templated is what a release's chart gives, after the release's own post-renderers.
type Templated struct {
	*Release
	Install, Upgrade Run
	// CRDs are the objects of crds directories, which no post-renderer sees.
	CRDs []*manifest.Object
	// ChartName and Version are those of Chart.yaml, and ChartSourceKind is the kind of source that it really comes from.
	ChartName, Version, ChartSourceKind string
	// HasUnknownValues is true if helm-controller will get values that the render could not read.
	HasUnknownValues bool
	// SecretTexts are the values that came from Secrets, and what the chart made of them. SecretLines are the lines of
	// keys and values that have one.
	SecretTexts, SecretLines []string
}

// MayBeFromSecret reports whether a text of one of the objects is part of a line that depends on a Secret.
func (t *Templated) MayBeFromSecret(text string) bool {
	return t != nil && slices.ContainsFunc(t.SecretLines, func(line string) bool { return strings.Contains(line, text) })
}

// ReinstallCause names the setting whose change makes helm-controller uninstall an earlier version of the release first. It is "" for an upgrade.
func (t *Templated) ReinstallCause(earlier *Templated) string {
	if t.ChartName != earlier.ChartName && t.Spec.Get("upgrade", "chartNameChangeStrategy").Value() != "InPlaceUpdate" {
		return cmp.Or(t.renamedBy(earlier.Release), "chart's name")
	}
	return t.renamedBy(earlier.Release)
}

// ReinstallCause is that of Templated for two versions of a HelmRelease whose chart is not known. It is also "" if
// a placeholder, or the namespace that a Kustomization gives the HelmRelease, may make up for the difference.
func ReinstallCause(earlier, now *manifest.Object) string {
	was, is := named(earlier, rootOf(earlier).Get("spec")), named(now, rootOf(now).Get("spec"))
	cause := is.renamedBy(was)
	if cause == "" || was.Spec.Get(cause).IsPlaceholder() || is.Spec.Get(cause).IsPlaceholder() || now.Namespace == "" && cause != "releaseName" {
		return ""
	}
	return cause
}

// renamedBy returns the setting that gives the Helm release another identity than it had, or "".
func (r *Release) renamedBy(earlier *Release) string {
	storage := func(of *Release) string { return cmp.Or(of.Spec.Get("storageNamespace").Value(), of.Namespace) }
	switch {
	case r.ReleaseNamespace != earlier.ReleaseNamespace:
		return "targetNamespace"
	case r.ReleaseName != earlier.ReleaseName:
		return "releaseName"
	case storage(r) != storage(earlier):
		return "storageNamespace"
	}
	return ""
}

// Run is an install or an upgrade. An object that is the same in several runs is one pointer.
type Run struct {
	Objects []*manifest.Object
	// Varied is the same run with everything changed that is random, secret or unknown. What differs there
	// cannot be relied on. It is nil if there is nothing to change.
	Varied []*manifest.Object
	// Renamed are the objects that the next upgrade gives another name, and Optional those that an unknown value can turn off.
	Renamed, Optional []*manifest.Object
}

// Updates reports whether an upgrade can update one of the objects. It cannot if it deletes it, or names it anew.
func (t *Templated) Updates(object *manifest.Object) bool {
	return slices.Contains(t.Upgrade.Objects, object) && !slices.Contains(t.Upgrade.Renamed, object)
}

// Member is an object that a release's post-renderers get.
type Member struct {
	*manifest.Object
	OnInstall, OnUpgrade bool
	// Varied are its counterparts in the varied runs. Twin is its counterpart in the other real run, if that differs.
	Varied []*manifest.Object
	Twin   *manifest.Object
	// Optional is true if it may be missing with the real values.
	Optional bool
}

// Members returns the objects of an upgrade, and then those of an install that differ from them.
func (t *Templated) Members() []*Member {
	var members []*Member
	byObject := map[*manifest.Object]*Member{}
	add := func(run Run, other []*manifest.Object) {
		varied, twins := counterparts(run.Objects, run.Varied), counterparts(run.Objects, other)
		for _, object := range slices.DeleteFunc(slices.Clone(run.Objects), t.neverRuns) {
			if byObject[object] == nil {
				byObject[object] = &Member{Object: object}
				members = append(members, byObject[object])
			}
			member := byObject[object]
			if twins[object] != object {
				member.Twin = twins[object]
			}
			member.Optional = member.Optional || run.Varied != nil && varied[object] == nil || slices.Contains(run.Optional, object)
			if varied[object] != nil && varied[object] != object {
				member.Varied = append(member.Varied, varied[object])
			}
		}
	}
	add(t.Upgrade, t.Install.Objects)
	add(t.Install, t.Upgrade.Objects)
	for _, member := range members {
		member.OnInstall, member.OnUpgrade = slices.Contains(t.Install.Objects, member.Object), slices.Contains(t.Upgrade.Objects, member.Object)
	}
	return members
}

// neverRuns is true for a test hook that neither a post-renderer nor the cluster will see.
func (t *Templated) neverRuns(object *manifest.Object) bool {
	events := strings.Split(object.Annotations.Get(hookAnnotation).Value(), ",")
	isTest := !slices.ContainsFunc(events, func(event string) bool { return !strings.HasPrefix(strings.TrimSpace(event), "test") })
	return isTest && t.Strategy() == NoHooks && !t.Spec.Get("test", "enable").IsTrue()
}

// counterparts finds each object in another run: by its identity or, since a name may be random, by its place in its template.
func counterparts(objects, others []*manifest.Object) map[*manifest.Object]*manifest.Object {
	type key struct {
		id     manifest.ID
		isHook bool
		file   string
	}
	found, taken := map[*manifest.Object]*manifest.Object{}, map[*manifest.Object]bool{}
	for _, keyOf := range []func(*manifest.Object) key{
		func(o *manifest.Object) key { return key{id: o.ID, isHook: IsHook(o)} },
		func(o *manifest.Object) key {
			return key{id: manifest.ID{Group: o.Group, Kind: o.Kind, Name: o.Annotations.Get(hookAnnotation).Value()}, file: o.Start.File}
		},
	} {
		waiting := map[key][]*manifest.Object{}
		for _, other := range others {
			if !taken[other] {
				waiting[keyOf(other)] = append(waiting[keyOf(other)], other)
			}
		}
		for _, object := range objects {
			if queue := waiting[keyOf(object)]; found[object] == nil && len(queue) > 0 {
				found[object], taken[queue[0]], waiting[keyOf(object)] = queue[0], true, queue[1:]
			}
		}
	}
	return found
}

// versions returns the object's counterparts in every other run.
func (m *Member) versions() []*manifest.Object {
	if m.Twin == nil {
		return m.Varied
	}
	return append(slices.Clip(m.Varied), m.Twin)
}
