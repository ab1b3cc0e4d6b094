// Package update finds what the API server would refuse when one version of an object replaces another,
// and what a change to a CRD does to its custom resources.
package update

import (
	"context"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/validation"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Checker checks updates, and compiles each schema once. Its zero value is ready. It is not for concurrent use.
type Checker struct {
	validator validation.Validator
	builtins  schema.Builtins
	// catalogs has, for each CRD, a catalog of that CRD alone.
	catalogs map[*manifest.Object]*schema.Catalog
}

// Refusal is one reason for which the API server would refuse an update.
type Refusal struct {
	validation.Fault
	// Immutable is the immutable field of a built-in kind that the fault is in, or empty.
	Immutable string
}

// Refusals checks the fields that Kubernetes lets no update change, and a custom resource's transition rules.
func (c *Checker) Refusals(id manifest.ID, old, updated workload.Site) []Refusal {
	if rules := immutableFields[id.Group+"/"+id.Kind]; rules != nil {
		return compare(old, updated, rules)
	}
	if !node.Equal(old.Value.Get("apiVersion"), updated.Value.Get("apiVersion")) {
		return nil // the old object is converted first, and only the CRD's webhook knows how
	}
	var refusals []Refusal
	for _, fault := range c.validator.ValidateTransition(context.Background(), id, old.Value, updated) {
		refusals = append(refusals, Refusal{Fault: fault})
	}
	return refusals
}

// NewWrongTypes returns the values that a change brings into one of Kubernetes' own kinds, and that cannot be decoded into their
// field's type. A render does not report those that a chart writes, even from the user's values. No version of Kubernetes accepts them.
func NewWrongTypes(id manifest.ID, old, updated workload.Site) []validation.Fault {
	if own := updated.Place.Type(); own == nil || !own.IsBuiltin() || id.IsCRD() {
		return nil
	}
	faults := slices.DeleteFunc(validation.CheckTypes(id, updated.Value, updated.Place), func(fault validation.Fault) bool {
		return fault.Kind != validation.WrongType && fault.Kind != validation.Undecodable
	})
	if len(faults) == 0 || old.Value == nil {
		return faults
	}
	return validation.Added(validation.CheckTypes(id, old.Value, old.Place), faults)
}

// NewExcessRequests returns the requests that a change puts above their limits, as a chart's value does that meets a lower default.
func NewExcessRequests(id manifest.ID, old, updated workload.Site) []validation.Fault {
	faults := validation.CheckLimits(id, updated)
	if len(faults) == 0 || old.Value == nil {
		return faults
	}
	return validation.Added(validation.CheckLimits(id, old), faults)
}

// IsHook reports whether the object is created anew each time, so that no update of it can fail.
func IsHook(object *manifest.Object) bool {
	return object.Generated || object.Annotations.Get("helm.sh/hook") != nil
}

// FluxNeverUpdates reports whether kustomize-controller replaces the object or leaves it alone.
func FluxNeverUpdates(object *manifest.Object) bool {
	has := func(name string, values ...string) bool {
		key := "kustomize.toolkit.fluxcd.io/" + name
		return slices.Contains(values, strings.ToLower(object.Annotations.Get(key).Value())) ||
			slices.Contains(values, strings.ToLower(object.Labels.Get(key).Value()))
	}
	return has("force", "enabled") || has("ssa", "ifnotpresent", "ignore") || has("reconcile", "disabled")
}

// ArgoCDNeverUpdates reports whether Argo CD replaces the object.
func ArgoCDNeverUpdates(object *manifest.Object) bool {
	return object.Annotations.Get("argocd.argoproj.io/hook") != nil || object.HasSyncOption("Force=true")
}

// Versions is an object before and after a change.
type Versions struct{ Before, After *manifest.Object }

// NewFaults returns the faults that a custom resource has under the changed CRD, and did not have under the
// old one. Before is nil for a new resource.
func (c *Checker) NewFaults(crd, resource Versions) ([]validation.Fault, error) {
	after, err := c.faults(crd.After, resource.After)
	if len(after) == 0 || err != nil {
		return nil, err
	}
	if resource.Before == nil {
		resource.Before = resource.After
	}
	before, err := c.faults(crd.Before, resource.Before)
	return validation.Added(before, after), err
}

func (c *Checker) faults(crd, resource *manifest.Object) ([]validation.Fault, error) {
	if c.catalogs == nil {
		c.catalogs = map[*manifest.Object]*schema.Catalog{}
	}
	if c.catalogs[crd] == nil {
		c.catalogs[crd] = schema.NewCatalog(&c.builtins, nil, limit.NewUsage())
		c.catalogs[crd].AddCRD(schema.FromInput, crd)
	}
	root, err := workload.Open(resource, c.catalogs[crd], limit.NewUsage())
	if err != nil {
		return nil, err
	}
	if unserved := validation.CheckServed(root); unserved != nil {
		unserved[0].Message = root.Value.Get("apiVersion").Value() + " is not served" // the caller names the CRD
		return unserved, nil
	}
	return c.validator.ValidateCustom(context.Background(), resource.ID, root).Faults, nil
}
