package report

import (
	"cmp"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/privilege"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/engine/update"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// ObjectUpgrade is an object that the other version adds, changes or removes.
type ObjectUpgrade struct {
	manifest.ID
	// Release names the HelmRelease that installs the object, if one does.
	Release string `json:"release,omitempty"`
	State   State  `json:"state"`
	// Destructive is true for the removal of an object that the guard protects.
	Destructive bool `json:"destructive,omitempty"`
	// Immutable are changed fields that Kubernetes does not let an update change.
	Immutable []string `json:"immutable,omitempty"`
	// Diff leaves out a CRD's schemas, which Schema sums up.
	Diff   Hunks                `json:"diff,omitempty"`
	Schema *update.SchemaChange `json:"schema,omitempty"`
	// Before and After are the texts that Diff compares, for views that compare them otherwise. They may be empty.
	Before, After string `json:"-"`
}

// String names the object, and its release.
func (o ObjectUpgrade) String() string { return withRelease(o.ID, o.Release) }

// comparison compares the objects of two renders.
type comparison struct {
	*Upgrade
	current, other *render.Result
	checker        update.Checker
	// endangered are the objects that the guard protects, and that Flux would prune if other lacked them.
	endangered map[manifest.ID]bool
	// releases has the HelmRelease of each object that one installs.
	releases map[manifest.ID]*release.Templated
	// leftBehind are the objects that other lacks, but that stay in the cluster.
	leftBehind map[manifest.ID]bool
	// shortLived are the objects that an upgrade or a reinstall of their release deletes.
	shortLived map[manifest.ID]bool
	// workloads are the new and changed objects that may have pods.
	workloads []privilege.Workload
}

func (u *Upgrade) compareObjects(current, other *render.Result) error {
	if len(other.Output) > 0 { // it has neither failed nor been deleted
		if err := other.CheckRemovals(current.Baseline()); err != nil {
			u.failed, u.Diagnostics = true, append(u.Diagnostics, diag.From(err, other.Guard.At)...)
		}
	}
	u.Pruner = "Flux"
	if current.AppliedBy == render.ArgoCD {
		u.Pruner = "Argo CD"
	}
	c := &comparison{Upgrade: u, current: current, other: other, endangered: endangeredBy(current, other)}
	c.addReleases()
	pairs := pairResults(current, other)
	if err := eachDifference(pairs, c.addObject); err != nil {
		return err
	}
	c.excuseUnreadableValues()
	c.addDepartures()
	c.addReinstalls()
	c.addUnopenedReinstalls(pairs)
	return cmp.Or(u.checkOwnResources(&c.checker, pairs), c.addPrivileges())
}

func pairResults(current, other *render.Result) []pair {
	return pairUp(finals(current, other), finals(other, current), func(id manifest.ID) manifest.ID { return other.Identify(current.Identify(id)) })
}

func (c *comparison) addObject(p pair, state State, old, updated *node.Node) (err error) {
	if state == Removed && c.leftBehind[p.id] {
		return nil
	}
	object := ObjectUpgrade{ID: p.id, State: state, Destructive: c.endangered[p.id] && state == Removed}
	if of := c.releases[p.id]; of != nil {
		object.Release = of.String()
	}
	if state != Removed {
		if object.Immutable, err = c.checkUpdate(p); err != nil {
			return err
		}
		if p.id.IsCRD() {
			object.Schema, old, updated = update.CompareSchemas(old, updated), withoutSchemas(old), withoutSchemas(updated)
		}
		before, after := maskedTexts(p.id, old, updated, true)
		object.Diff, err = diffOf(before, after)
		hide := hideSecretsOf(c.current, c.other)
		object.Diff = Hunks(hide(string(object.Diff)))
		if state == Changed && hide(before) == before && hide(after) == after { // once hidden, two secrets would look the same
			object.Before, object.After = before, after
		}
	}
	c.Objects = append(c.Objects, object)
	return err
}

// checkUpdate records the refusals of a new or changed object, and returns the immutable fields among them.
func (c *comparison) checkUpdate(p pair) (immutable []string, err error) {
	opened := privilege.Workload{ID: p.id}
	if opened.After, err = c.other.Open(p.after); err == nil && p.before != nil {
		opened.Before, err = c.current.Open(p.before)
	}
	c.workloads = append(c.workloads, opened)
	if err != nil {
		return nil, err
	}
	c.addInvalidValues(opened)
	if p.before == nil {
		return nil, nil
	}
	isExcused := c.isNeverUpdated(p.after) || c.other.Guard.Allows(p.after) || c.other.Guard.Allows(p.before)
	for _, refusal := range c.checker.Refusals(p.id, opened.Before, opened.After) {
		if refusal.Immutable != "" {
			immutable = append(immutable, refusal.Immutable)
		}
		if !isExcused {
			c.Refusals = append(c.Refusals, Refusal{Object: p.id, Path: refusal.Path, Message: refusal.Message, release: c.releaseName(p.id)})
		}
	}
	return immutable, nil
}

// addInvalidValues records what the API server would refuse in a new object too.
func (c *comparison) addInvalidValues(object privilege.Workload) {
	var faults []validation.Fault
	// Where a release's values are not all known, a field may have a stand-in or a default that Helm will not use.
	isKnown := c.releases[object.ID] == nil || !c.releases[object.ID].HasUnknownValues
	if isKnown || object.Before.Value != nil {
		faults = update.NewWrongTypes(object.ID, object.Before, object.After)
	}
	if isKnown && !object.ID.IsCRD() {
		faults = append(faults, update.NewExcessRequests(object.ID, object.Before, object.After)...)
	}
	for _, fault := range faults {
		if c.other.AppliedBy != render.ArgoCD && isQuotedByKustomize(fault.Path, object.After.Value) {
			continue
		}
		message := hideSecretsOf(c.current, c.other)(fault.Message)
		c.Refusals = append(c.Refusals, Refusal{Object: object.ID, Invalid: true, Path: fault.Path, Message: message, release: c.releaseName(object.ID)})
	}
}

// isQuotedByKustomize is true for a yes or off, and for one of the object's own annotations. Flux applies those as text.
func isQuotedByKustomize(path change.Path, root *node.Node) bool {
	value := path.Find(root)
	isAnnotation := len(path) == 3 && path[0].Name == "metadata" && path[1].Name == "annotations"
	return isAnnotation && value.IsScalar() || value.IsBoolWord()
}

// isNeverUpdated reports whether the program that applies an object replaces it or leaves it alone. Each reads only its own annotations.
func (c *comparison) isNeverUpdated(object *manifest.Object) bool {
	// cluster-api-operator deletes a provider's objects before it installs a new version, all but the CRDs.
	if update.IsHook(object) || c.shortLived[object.ID] || c.other.Envelope != nil && !object.IsCRD() {
		return true
	}
	by := c.other.AppliedBy
	return c.releases[object.ID] == nil && (by != render.ArgoCD && update.FluxNeverUpdates(object) || by != render.Flux && update.ArgoCDNeverUpdates(object))
}

func (c *comparison) addPrivileges() (err error) {
	c.Privileges, err = privilege.InPods(c.workloads, func() []workload.Site {
		var roots []workload.Site
		for _, object := range finals(c.current, c.other) {
			if object.IsCRD() {
				continue
			}
			if root, err := c.current.Open(object); err == nil {
				roots = append(roots, root)
			}
		}
		return roots
	})
	if err != nil || !slices.ContainsFunc(c.Objects, func(object ObjectUpgrade) bool { return object.Group == rbacv1.GroupName }) {
		return err
	}
	gains, err := privilege.InRBAC(finals(c.current, c.other), finals(c.other, c.current))
	c.Privileges = append(c.Privileges, gains...)
	return err
}

func endangeredBy(current, other *render.Result) map[manifest.ID]bool {
	guard := other.Guard
	if len(other.Objects) == 0 { // the PatchSet is deleted
		guard = current.Guard
	}
	endangered := map[manifest.ID]bool{}
	for _, object := range current.Output {
		endangered[object.ID] = guard.Protects(object) && (current.Provider != nil || removal.IsPrunable(object))
	}
	return endangered
}

// finals returns the objects that a render puts into the cluster, for a comparison with another.
func finals(result, other *render.Result) []*manifest.Object {
	var objects []*manifest.Object
	for _, deployed := range result.DeployedBeside(other) {
		objects = append(objects, deployed.Object)
	}
	return objects
}

func withoutSchemas(crd *node.Node) *node.Node {
	versions := crd.Get("spec", "versions")
	if !versions.Is(node.List) {
		return crd
	}
	bare := make([]*node.Node, len(versions.Items))
	for i, version := range versions.Items {
		bare[i] = version.With("schema", nil)
	}
	return crd.With("spec", crd.Get("spec").With("versions", versions.WithItems(bare)))
}
