// Package merge applies merge patches. It is Kubernetes' strategic merge for any kind, except that losing a list item
// is an error. docs/merging.md has the rules.
package merge

import (
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Options say how one patch is applied to one object.
type Options struct {
	Object manifest.ID
	// IfAbsent adds what is missing, and changes nothing that exists.
	IfAbsent bool
	// Workload is true for a pod or container patch.
	Workload bool
	// WarnOnLoss makes the loss of items from a replaced list a warning.
	WarnOnLoss bool
	// CreateParents is for JSON operations inside an edit.
	CreateParents bool
	Usage         *limit.Usage
	// Rules are the list rules that hold for the object, and KnownRules those that PatchSet has for its kind.
	Rules, KnownRules []*Rule
	// ProjectRules are the known rules for all kinds and versions of the object's project.
	ProjectRules []*Rule
	// ClaimTemplates are the object's volumeClaimTemplates, each of which gives its pods a volume.
	ClaimTemplates []*node.Node
	// Defaults are what the container that is being patched inherits, such as a Tekton Task's stepTemplate.
	Defaults *node.Node
	// FindEnvSources returns the ConfigMaps or Secrets of the input that an envFrom entry may refer to. It may be nil.
	FindEnvSources func(reference manifest.ID) []*manifest.Object
}

// Merger applies one patch to one object, perhaps at several sites, and records what it does.
type Merger struct {
	Options
	Changes  []change.Change
	Lists    []change.ListMerge
	Searches []Search
	// UsedRules are the rules that matched a list of the patch.
	UsedRules []*Rule
	// Imports are the variables from envFrom whose values edits have started from.
	Imports []ImportedVariable
	// Unplaced are the fields that were left out, since the object's operator has no place for them.
	Unplaced []UnplacedField
	// Problems have the patch's line and the field, but not yet the file, patch or object.
	Problems diag.List
}

// site is where in the object a part of the patch applies.
type site struct {
	place schema.Place
	path  change.Path
	// operator is set inside a Pod that an operator makes. The path is then that in its pod template.
	operator *workload.OperatorPod
	// line is the line of that part of the patch.
	line int
	// comments are those on the field, the patch's first.
	comments []string
	// keys are the fields that identify the list item here.
	keys []string
	// podContext is the nearest securityContext around a container before the patch, and podUser the runAsUser that the patch gives its pod.
	podContext, podUser *node.Node
	// envFrom is the list beside a container's env.
	envFrom *node.Node
	// pendingFlags collects the flags for a command or args, which are applied to both together.
	pendingFlags *[]flagPatch
	// imported is the value that a new item of env would hide, if an edit starts from it.
	imported *node.Node
	// inNewMap is true if the parent map is being created, and inNewItem if an enclosing list item is.
	inNewMap, inNewItem bool
	// reordered is true for a list that the patch gives a $setElementOrder.
	reordered bool
	// inReplacement is true beneath a $patch: replace, and inValues beneath the key of Helm values.
	inReplacement, inValues bool
	// muted turns off recording, for the parts of a value that is recorded as a whole.
	muted bool
}

func (s site) field(base, patch node.Field) site {
	s.place = s.place.Field(patch.Name, base.Value, patch.Value)
	s.inValues = s.inValues || !s.place.IsBuiltin() && len(s.path) > 0 && isValuesKey(s.path.Last())
	s.path, s.line, s.keys = s.path.Field(patch.Name), patch.Key.Line(), nil
	if patch.Value.Is(node.List) {
		s.comments = slices.Concat(patch.Comments(), base.Comments())
	}
	return s
}

func (s site) item(selector string, base, patch *node.Node) site {
	s.place = s.place.Item(base, patch)
	s.path, s.line, s.comments, s.pendingFlags = s.path.Item(selector), patch.Line(), nil, nil
	s.inNewItem = s.inNewItem || base == nil
	return s
}

func isValuesKey(step change.Step) bool {
	return !step.IsItem && (step.Name == "values" || step.Name == "valuesObject")
}

// Merge returns the value at a site with the patch applied: the same pointer if nothing changes, and nil
// if the patch deletes it.
func (m *Merger) Merge(base workload.Site, patch *node.Node) *node.Node {
	at := site{place: base.Place, path: base.Path, line: patch.Line(), podContext: base.PodContext}
	if m.IfAbsent {
		if patch = withoutInherited(patch, base.Value, m.Defaults); patch == nil {
			return base.Value
		}
	}
	if base.Operator != nil {
		return m.mergeOperatorPod(base, patch, at)
	}
	return m.merge(base.Value, patch, at)
}

func (m *Merger) merge(base, patch *node.Node, at site) *node.Node {
	switch patch.Kind {
	case node.Null:
		if at.keepsNull() {
			return patch
		}
		return m.set(base, nil, at)
	case node.Map:
		return m.mergeMap(base, patch, at)
	case node.List:
		return m.mergeList(base, patch, at)
	default:
		return m.overwrite(base, at.place.SpellBooleans(patch), at)
	}
}

// keepsNull is true where null tells Helm to drop a chart's default, and so is data.
func (s site) keepsNull() bool { return s.inReplacement && s.inValues }

// set records a change to a value, where nil removes it. It returns the value that results, which under ifAbsent may
// be base.
func (m *Merger) set(base, value *node.Node, at site) *node.Node {
	if m.IfAbsent && (!base.Absent() || value == nil) {
		value = base
	}
	m.record(base, value, at)
	switch {
	case node.Identical(base, value):
		return base
	case value == nil:
		return nil
	}
	return value.InPlaceOf(base)
}

// overwrite sets a scalar or a map, and reports the loss if that replaces a list with items.
func (m *Merger) overwrite(base, value *node.Node, at site) *node.Node {
	if len(base.Elements()) > 0 && !m.IfAbsent {
		m.report(at, m.lossSeverity(), "the patch has %s where the object has a list of %s", value.Kind, diag.Count(len(base.Items), "item")).
			Hint = "write a list, with a - before each item; to put something else in its place, remove it with null in an earlier patch"
	}
	return m.set(base, value, at)
}

// build turns a part of the patch into a new value, with its directives resolved.
func (m *Merger) build(patch *node.Node, at site) *node.Node {
	at.muted, at.inNewItem, at.inNewMap, at.pendingFlags = true, true, true, nil
	var built *node.Node
	switch patch.Kind {
	case node.Map:
		built = m.mergeFields(nil, patch, at)
	case node.List:
		built = m.mergeList(nil, patch, at)
	default:
		return at.place.SpellBooleans(patch).InPlaceOf(nil)
	}
	if built == nil {
		return &node.Node{Kind: patch.Kind}
	}
	return built
}

func (m *Merger) record(before, after *node.Node, at site) {
	if !at.muted {
		m.Changes = append(m.Changes, change.Change{Path: at.path, Before: before, After: after, Line: at.line})
	}
}

// report adds a problem, and returns it so that it can be given a hint.
func (m *Merger) report(at site, severity diag.Severity, format string, args ...any) *diag.Diagnostic {
	problem := diag.Warnf(diag.Position{Line: at.line}, format, args...)
	problem.Severity, problem.Field = severity, at.objectPath().String()
	m.Problems = append(m.Problems, problem)
	return &m.Problems[len(m.Problems)-1]
}

func (m *Merger) fail(at site, format string, args ...any) *diag.Diagnostic {
	return m.report(at, diag.Error, format, args...)
}

func (m *Merger) show(value *node.Node, at site) string {
	return change.Show(m.Object, at.path, value)
}
