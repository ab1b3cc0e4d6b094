package update

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// SchemaChange sums up how the versions of a CRD differ. A field is named as in "v1 spec.ports[].name".
// Its JSON form is part of the report format.
type SchemaChange struct {
	AddedVersions   []string `json:"addedVersions,omitempty"`
	RemovedVersions []string `json:"removedVersions,omitempty"`
	// UnservedVersions are still listed, but no longer served.
	UnservedVersions []string `json:"unservedVersions,omitempty"`
	AddedFields      []string `json:"addedFields,omitempty"`
	RemovedFields    []string `json:"removedFields,omitempty"`
	// ChangedFields have another type, default or rule. A description does not count.
	ChangedFields []string `json:"changedFields,omitempty"`
	// Narrowed are the changes that could make the API server refuse or prune a stored object.
	Narrowed []Narrowing `json:"narrowed,omitempty"`
}

// Narrowing is one way in which a field allows less than it did.
type Narrowing struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// CompareSchemas compares two versions of a CRD. Before is nil for a new one.
func CompareSchemas(before, after *node.Node) *SchemaChange {
	byName := func(crd *node.Node) *node.Node {
		var versions *node.Node
		for _, version := range schema.CRDVersions(crd) {
			versions = versions.With(version.Get("name").Value(), version)
		}
		return versions
	}
	schemaOf := func(version *node.Node) *node.Node {
		return cmp.Or(version.Get("schema", "openAPIV3Schema"), node.NewMap())
	}
	old, updated := byName(before), byName(after)
	summary := &SchemaChange{AddedVersions: onlyIn(updated, old), RemovedVersions: onlyIn(old, updated)}
	for _, version := range updated.Entries() {
		was := old.Get(version.Name)
		if was == nil {
			continue
		}
		if schema.IsServed(was) && !schema.IsServed(version.Value) {
			summary.UnservedVersions = append(summary.UnservedVersions, version.Name)
		}
		summary.compare(version.Name+" ", schemaOf(was), schemaOf(version.Value))
	}
	return summary
}

// onlyIn returns the keys of one map that the other lacks.
func onlyIn(one, other *node.Node) []string {
	others := other.Edit()
	return slices.DeleteFunc(one.Names(), func(name string) bool { return others.Field(name).Value != nil })
}

func childOf(field, name string) string { return strings.Replace(field+"."+name, " .", " ", 1) }

func (s *SchemaChange) compare(field string, before, after *node.Node) {
	s.Narrowed = append(s.Narrowed, narrowings(field, before, after)...)
	old, updated := before.Get("properties"), after.Get("properties")
	for _, name := range onlyIn(updated, old) {
		s.AddedFields = append(s.AddedFields, childOf(field, name))
	}
	for _, name := range onlyIn(old, updated) {
		s.RemovedFields = append(s.RemovedFields, childOf(field, name))
	}
	before, after = before.With("properties", nil).With("description", nil), after.With("properties", nil).With("description", nil)
	for _, inner := range []struct{ keyword, field string }{{"items", field + "[]"}, {"additionalProperties", childOf(field, "*")}} {
		if before.Get(inner.keyword).Is(node.Map) && after.Get(inner.keyword).Is(node.Map) {
			s.compare(inner.field, before.Get(inner.keyword), after.Get(inner.keyword))
			before, after = before.With(inner.keyword, nil), after.With(inner.keyword, nil)
		}
	}
	if !node.Equal(before, after) {
		s.ChangedFields = append(s.ChangedFields, strings.TrimSpace(field))
	}
	oldProperties := old.Edit()
	for _, property := range updated.Entries() {
		if was := oldProperties.Field(property.Name).Value; was != nil {
			s.compare(childOf(field, property.Name), was, property.Value)
		}
	}
}
