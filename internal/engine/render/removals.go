package render

import (
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Identify returns what a cluster knows an object by. A cluster-scoped object may state a namespace, which is ignored.
func (r *Result) Identify(id manifest.ID) manifest.ID {
	if id.Namespace == "" || r.catalog == nil {
		return id
	}
	kind := manifest.ID{Group: id.Group, Kind: id.Kind}
	scope, known := r.scopes.Load(kind)
	if !known {
		scope, _ = r.catalog.Scope(kind) // a scope that cannot be had counts as namespaced, which is the safe side
		r.scopes.Store(kind, scope)
	}
	if scope == schema.ClusterWide {
		id.Namespace = ""
	}
	return id
}

// Baseline returns what later results are compared with, once this one is applied.
func (r *Result) Baseline() removal.Baseline {
	baseline := removal.Baseline{Wrapped: r.Provider != nil}
	for _, history := range r.Objects {
		if history.Final != nil && history.Release == nil {
			baseline.Entries = append(baseline.Entries, removal.Entry{Object: history.Final, FromResources: history.fromResources})
		}
	}
	return baseline
}

// CheckRemovals returns an error if the result lacks more of the last one than its guard allows.
func (r *Result) CheckRemovals(last removal.Baseline) error {
	if r.Envelope != nil && !last.Wrapped { // for Flux, what moves into the provider's ConfigMap is gone
		return r.Guard.Check(last, removal.BaselineOf(r.Envelope), r.Identify)
	}
	return r.Guard.Check(last, r.Baseline(), r.Identify)
}
