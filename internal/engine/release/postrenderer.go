package release

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Patched is an object of a release, and what the steps made of it.
type Patched struct {
	*Member
	// Before is the member with the release's namespace filled in. After is nil if a step deleted it.
	Before, After *manifest.Object
	// States reports whether a patch of this object has that very scalar, and sets it whatever was there.
	States func(scalar *node.Node) bool
	// StepAt returns the step that changed a field, or nil.
	StepAt func(change.Path) *diag.Step
	// ContainerLists may have no container that the render did not see. ReliedOn are values that must be as it saw them.
	ContainerLists, ReliedOn []change.Path
}

const (
	// seenAnnotation marks, only while the post-renderer runs, the workloads that the render saw.
	seenAnnotation = "patchset.dev/seen"
	// otherAnnotation marks, only while one patch runs, the other objects that the pattern of its target matches.
	otherAnnotation = "patchset.dev/other"
	// expectedSuffix is added to an object's kind while its presence is checked. That puts PatchSet's name into
	// kustomize's error, and keeps kustomize from merging the object's lists.
	expectedSuffix = "ExpectedByPatchSet"
)

// PostRenderer is an entry of a HelmRelease's postRenderers.
type PostRenderer struct {
	*Templated
	Members []Patched
	// Entry is nil if there is nothing to change or to check.
	Entry *node.Node
	// ChangesHooks is true if it must be given the hooks.
	ChangesHooks bool
	// kinds are those of the objects that it can select.
	kinds map[string]bool
}

// builder collects the patches of a post-renderer.
type builder struct {
	*PostRenderer
	// workloadKinds are those of which no unseen object may pass.
	workloadKinds []string
	unknownTexts  []string
	writer        patchWriter
	patches       []*node.Node
	// byTarget has the patch for each target, since an object's twin has the same target.
	byTarget map[string]string
	expected []*manifest.Object
	marks    bool
	problems diag.List
}

// NewPostRenderer returns the post-renderer that does to a release's objects what the steps did. If a step is meant for
// every workload, workloadKinds lists the kinds of which an object that the render did not see fails the release.
func NewPostRenderer(t *Templated, members []Patched, workloadKinds []string) (*PostRenderer, diag.List) {
	b := builder{
		PostRenderer: &PostRenderer{Templated: t, Members: members, kinds: map[string]bool{}}, workloadKinds: workloadKinds,
		unknownTexts: unknownTextsOf(t, members, rootOf), writer: newPatchWriter(members), byTarget: map[string]string{},
	}
	for _, member := range members {
		b.addObject(member)
	}
	b.addPresenceCheck()
	b.addUnseenCheck()
	if len(b.patches) > 0 {
		b.Entry = node.NewMap().With("kustomize", node.NewMap().With("patches", node.NewList(b.patches...)))
	}
	return b.PostRenderer, b.problems
}

// rootOf returns an object's tree as kustomize reads it. The render has paid for parsing the objects of a release.
func rootOf(object *manifest.Object) *node.Node {
	root, _ := object.Root(limit.NewUsage())
	return root
}

// asKustomizeSees returns a tree with annotations, since Helm and kustomize add some of their own while they work.
func asKustomizeSees(object *manifest.Object) *node.Node {
	root := rootOf(object).KeysAsSpelled()
	if metadata := root.Get("metadata"); metadata.Get("annotations").Absent() {
		return root.With("metadata", metadata.With("annotations", node.NewMap()))
	}
	return root
}

func (b *builder) addObject(p Patched) {
	if IsHook(p.Object) && b.Strategy() == NoHooks {
		b.refuseChangedHook(p)
		return
	}
	isWorkload := slices.Contains(b.workloadKinds, p.Kind)
	if p.After == p.Before && !isWorkload && len(p.ContainerLists)+len(p.ReliedOn) == 0 {
		b.addPatch(p, "")
		return
	}
	b.ChangesHooks = b.ChangesHooks || IsHook(p.Object) && p.After != p.Before
	if p.After == nil {
		b.addPatch(p, node.StringMap(map[string]string{"$patch": "delete", "kind": p.Kind}).With("metadata", node.StringMap(map[string]string{"name": "any"})).YAML())
		return
	}
	d := differ{hasUnknownValues: b.HasUnknownValues, checks: &checks{patched: p, unknownTexts: b.unknownTexts, tested: map[string]bool{}}}
	for _, version := range p.versions() {
		d.versions = append(d.versions, asKustomizeSees(version))
	}
	before := asKustomizeSees(p.Before)
	d.addGuards(before)
	d.value(pointer{}, before, asKustomizeSees(p.After))
	b.problems = append(b.problems, d.problems...)
	var marks []operation
	if isWorkload {
		marks, b.marks = append(marks, operation{op: "add", at: annotationPointer(seenAnnotation), value: node.NewString("true")}), true
	}
	if len(d.changes) > 0 && b.isInEveryRun(p) {
		marks = append(marks, operation{op: "replace", at: pointer{}.field("kind"), value: node.NewString(p.Kind + expectedSuffix)})
		b.expected = append(b.expected, p.Object)
	}
	b.addPatch(p, b.writer.objectPatch(p.Kind+" "+strings.ReplaceAll(namePattern(p.Member), `\`, ""), d.tests, d.changes, marks))
}

func annotationPointer(name string) pointer {
	return pointer{}.field("metadata").field("annotations").field(name)
}

func (b *builder) refuseChangedHook(p Patched) {
	if p.After != p.Before {
		problem := b.Errorf("a step changes the hook %s, which no post-renderer gets under postRenderStrategy: nohooks", p.ID).
			WithHint("set the release's postRenderStrategy to combined or separate, or exclude the hook from the step")
		b.problems = append(b.problems, problem)
	}
}

// addPatch adds the patch of one object, unless it is empty or the object's twin has added the same.
func (b *builder) addPatch(p Patched, patch string) {
	target, others := b.targetOf(p)
	earlier, seen := b.byTarget[target.String()]
	switch {
	case seen && earlier != patch:
		b.problems = append(b.problems, b.Errorf("%s needs one patch on install and another on upgrade, or cannot be told from another object", p.ID).
			WithHint("exclude the object from the step, or the release in helmReleases"))
	case !seen && patch != "":
		b.kinds[p.Kind] = true
		if others != nil {
			b.add(node.StringMap(map[string]string{"kind": p.Kind, "name": strings.Join(others, "|")}), "# The next patch is not for these.\n"+
				b.writer.operations(operation{op: "add", at: annotationPointer(otherAnnotation), value: node.NewString("true")}))
			defer b.unmark(otherAnnotation)
		}
		b.add(target, patch)
	}
	b.byTarget[target.String()] = patch
}

func (b *builder) add(target *node.Node, patch string) {
	entry := node.NewMap()
	if target != nil {
		entry = entry.With("target", node.Flow(target))
	}
	b.patches = append(b.patches, entry.With("patch", node.NewString(patch)))
}

// targetOf returns the shortest kustomize target that tells the object from the others. Since a pattern cannot leave a name
// out, it also returns the names of the objects that must have otherAnnotation for that.
func (b *builder) targetOf(p Patched) (target *node.Node, others []string) {
	target = node.StringMap(map[string]string{"kind": p.Kind, "name": namePattern(p.Member)})
	var selectors []string
	for _, other := range b.Members {
		if other.Kind != p.Kind || !p.mayBeNamed(other.Name) {
			continue
		}
		if !other.mayBeNamed(p.Name) {
			others, selectors = append(others, namePattern(other.Member)), append(selectors, "!"+otherAnnotation)
			continue
		}
		if other.Group != p.Group {
			target = target.With("group", node.NewString(cmp.Or(regexp.QuoteMeta(p.Group), "^$")))
		}
		if other.Namespace != p.Namespace {
			target = target.With("namespace", node.NewString(cmp.Or(p.Namespace, "default"))) // as kustomize calls an unstated one
		}
		if IsHook(p.Object) != IsHook(other.Object) {
			selectors = append(selectors, hookSelector(p.Object))
		}
	}
	if slices.Sort(selectors); selectors != nil {
		target = target.With("annotationSelector", node.NewString(strings.Join(slices.Compact(selectors), ",")))
	}
	return target, slices.Compact(others)
}

func hookSelector(object *manifest.Object) string {
	if IsHook(object) {
		return hookAnnotation
	}
	return "!" + hookAnnotation
}

// mayBeNamed reports whether the object's namePattern matches a name.
func (m *Member) mayBeNamed(name string) bool {
	if !slices.ContainsFunc(m.versions(), func(version *manifest.Object) bool { return version.Name != m.Name }) {
		return name == m.Name
	}
	matches, _ := regexp.MatchString("^"+namePattern(m)+"$", name) // its words are quoted
	return matches
}

// namePattern returns a regular expression for an object's name, with .* for the words that differ between runs.
func namePattern(m *Member) string {
	words := strings.Split(m.Name, "-")
	start, end, varies := len(words), len(words), false
	for _, version := range m.versions() {
		if others := strings.Split(version.Name, "-"); version.Name != m.Name {
			start, varies = min(start, commonWords(words, others)), true
			end = min(end, commonWords(reversed(words), reversed(others)))
		}
	}
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	if !varies {
		return strings.Join(words, "-")
	}
	return strings.Join(slices.Concat(words[:start], []string{".*"}, words[max(start, len(words)-end):]), "-")
}

func commonWords(a, b []string) (count int) {
	for count < min(len(a), len(b))-1 && a[count] == b[count] {
		count++
	}
	return count
}

func reversed(words []string) []string {
	words = slices.Clone(words)
	slices.Reverse(words)
	return words
}

// isInEveryRun reports whether each run of the post-renderers must have the object under this very identity.
func (b *builder) isInEveryRun(p Patched) bool {
	hasOtherID := func(version *manifest.Object) bool { return version.ID != p.ID || version.Version != p.Version }
	return b.Strategy() != Separate && !IsHook(p.Object) && !p.Optional && p.After.ID == p.Before.ID &&
		(p.OnInstall && p.OnUpgrade || p.Twin != nil) && !slices.ContainsFunc(p.versions(), hasOtherID)
}

// addPresenceCheck relies on a merge patch without a target failing if its object is missing. One with a target would not.
func (b *builder) addPresenceCheck() {
	var documents []string
	kinds := map[string]bool{}
	for _, object := range b.expected {
		metadata := node.StringMap(map[string]string{"name": object.Name})
		if object.Namespace != "" {
			metadata = metadata.With("namespace", node.NewString(object.Namespace))
		}
		document := node.NewMap().With("apiVersion", rootOf(object).Get("apiVersion").InPlaceOf(nil)).
			With("kind", node.NewString(object.Kind+expectedSuffix)).With("metadata", node.Flow(metadata)).YAML()
		if kinds[object.Kind] = true; !slices.Contains(documents, document) {
			documents = append(documents, document)
		}
	}
	if len(documents) > 0 {
		b.add(nil, "# These objects must exist.\n"+strings.Join(documents, "---\n"))
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		b.add(node.StringMap(map[string]string{"kind": kind + expectedSuffix}),
			b.writer.operations(operation{op: "replace", at: pointer{}.field("kind"), value: node.NewString(kind)}))
	}
}

// addUnseenCheck takes the name of a workload that has no marker. Kustomize's error then shows the annotation
// and the old name, where a failed test would name no object.
func (b *builder) addUnseenCheck() {
	if len(b.workloadKinds) == 0 {
		return
	}
	for _, kind := range b.workloadKinds {
		b.kinds[kind] = true
	}
	reason := node.StringMap(map[string]string{"PatchSet": "did not see this workload, so it would run unpatched"})
	b.add(node.StringMap(map[string]string{"kind": strings.Join(b.workloadKinds, "|"), "annotationSelector": "!" + seenAnnotation}),
		"# A workload that the render did not see fails the release.\n"+
			b.writer.operations(operation{op: "replace", at: pointer{}.field("metadata"), value: node.NewMap().With("annotations", reason)}))
	if b.marks {
		b.unmark(seenAnnotation)
	}
}

func (b *builder) unmark(annotation string) {
	b.add(node.StringMap(map[string]string{"annotationSelector": annotation}), b.writer.operations(operation{op: "remove", at: annotationPointer(annotation)}))
}
