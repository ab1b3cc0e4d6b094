package render

import (
	"cmp"
	"strings"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/variables"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Result is the output of a render, with its diagnostics and the record of its changes.
type Result struct {
	// Output is empty if there is an error.
	Output []*manifest.Object
	// Provider, Guard and AppliedBy are the job's, for whoever packs, publishes or reviews the result.
	AppliedBy Destination
	Provider  *plan.Provider
	Guard     removal.Guard
	// Envelope is the ConfigMap that the result was packed in, without the components, or nil.
	Envelope *manifest.Object
	// Objects has an entry for each input object, in order.
	Objects []*History
	// Outcomes has an entry for each step that was tried, in order.
	Outcomes []*Outcome
	// Diagnostics are the errors and warnings.
	Diagnostics diag.List
	Notes       diag.List
	// UnreadValues are the given values that the main source's chart does not read, as far as that was asked.
	UnreadValues []change.Path
	// PostRenderers are those that were added to HelmReleases.
	PostRenderers []*release.PostRenderer
	// Secrets are what releases took from Secrets, to be masked in all that is shown. A chart may put them anywhere.
	Secrets change.Secrets
	// Incomplete is true if some of the input could not be read.
	Incomplete bool

	catalog      *schema.Catalog
	workloads    []plan.Workload
	known        plan.Known
	helmReleases *plan.HelmReleases
	releases     []*release.Templated
	// valuesConfigMaps has the names of the ConfigMaps that those releases read values from.
	valuesConfigMaps map[string]bool
	// scopes has the schema.Scope of each kind that Identify was asked about, since a cluster may have to be asked.
	scopes sync.Map
}

// Fail adds errors that were found after the render, if there are any.
func (r *Result) Fail(problems diag.List) {
	if len(problems) > 0 {
		r.Diagnostics, r.Output = append(r.Diagnostics, r.withoutSecrets(problems)...), nil
	}
}

// Open returns the root of one of the objects, as its schema describes it.
func (r *Result) Open(object *manifest.Object) (workload.Site, error) {
	return r.openWith(object, limit.NewUsage())
}

// History is what happened to one object.
type History struct {
	// Upstream is the object as it was read. Final is nil if it was deleted.
	Upstream, Final *manifest.Object
	// Added is true for an object that the PatchSet itself makes. Its first edit says so.
	Added bool
	Edits []Edit

	// Release is set for an object that a HelmRelease would install, and that is therefore not output itself.
	Release *release.Templated
	member  *release.Member
	// withoutPostRenderer is set for a HelmRelease that was patched inside.
	withoutPostRenderer *manifest.Object
	// fromResources is false for an object of the main source.
	fromResources bool
	// chart is set if one gave the object.
	chart *plan.Chart
	// files are set for a ConfigMap that was made of them.
	files []string
	// escaper is set if the values of its parameters need escaping before variables are substituted.
	escaper *strings.Replacer
	// unpatched is the version whose faults are upstream's. failed is true if a patch could not be applied to it.
	unpatched *manifest.Object
	failed    bool
	// importedBy has the keys of a ConfigMap that an edit of a container's env has started from, and that patch.
	importedBy map[string]*plan.Patch
	// matchedBy and changedBy are the last steps that counted it.
	matchedBy, changedBy *Outcome
	// substituted is the object with its variables filled, if it could be read only so, and written its
	// document before that.
	substituted *manifest.Object
	written     string
}

// placeholders returns the names of the variables that the object was written with.
func (h *History) placeholders() []string {
	if h.substituted != nil {
		return variables.NamesIn(h.written)
	}
	return variables.NamesIn(h.Upstream.Text())
}

// ID returns the object's last identity.
func (h *History) ID() manifest.ID {
	if h.Final != nil {
		return h.Final.ID
	}
	return h.Upstream.ID
}

// Masked returns the identity that decides whether values are masked. An object that was a Secret upstream stays
// masked.
func (h *History) Masked() manifest.ID {
	if h.Upstream.IsSecret() {
		return h.Upstream.ID
	}
	return h.ID()
}

// Before returns what there would be without the PatchSet, which is nil for an object that it adds.
func (h *History) Before() *manifest.Object {
	if h.Added {
		return nil
	}
	return h.Upstream
}

// Changed reports whether the output differs from what there would be without the PatchSet.
func (h *History) Changed() bool { return h.Added || h.Final != h.Upstream }

// Edit is what one step did to one object.
type Edit struct {
	Step *Outcome
	// File is the file that the lines of the changes are in.
	File string
	// Changes includes the redundant ones.
	Changes []change.Change
	Lists   []change.ListMerge
	Picks   []change.Pick

	// The object before the edit is either kept in before, or rebuilt with delta. If both are nil, it did not change.
	before *manifest.Object
	delta  *node.Delta
}

// Undo returns the object as it was before the edit, given the object after it. Undoing a history's edits
// in reverse, from Final, gives each earlier version.
func (e Edit) Undo(after *manifest.Object) *manifest.Object {
	if e.delta == nil {
		return cmp.Or(e.before, after)
	}
	root, _ := after.Root(limit.NewUsage()) // an edited object already has its tree
	before := manifest.Describe(e.delta.Apply(root))
	before.Start = after.Start
	return before
}

// Position returns where the patch asks for a change.
func (e Edit) Position(c change.Change) diag.Position {
	if c.Line == 0 {
		return e.Step.At
	}
	return diag.Position{File: e.File, Line: c.Line}
}

// Outcome sums up what one step did.
type Outcome struct {
	*diag.Step
	// Patch is nil for a built-in step.
	Patch *plan.Patch
	// Order is its position among the outcomes.
	Order int
	// Matched and Changed count objects.
	Matched, Changed int
	Skipped          []SkippedField
}
