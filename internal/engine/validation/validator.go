// Package validation finds what the API server would refuse in an object. Kubernetes' own kinds are checked
// against their types and a table of rules, and custom resources by package crd.
package validation

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/crd"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/workload"
)

// Validator validates objects, and compiles each schema that it needs once. Its zero value is ready, and
// it may be used concurrently. A placeholder or ciphertext fits anywhere.
type Validator struct {
	lock    sync.Mutex
	schemas map[*node.Node]func() (compiledSchema, error)
	// only has, by their schema, the custom resources that NewValidatorFor was given.
	only map[*node.Node][]*node.Node
}

// NewValidatorFor returns a validator that may be used only for the given objects. It is much faster,
// since it compiles only the parts of their schemas that they use.
func NewValidatorFor(objects []workload.Site) *Validator {
	v := &Validator{only: map[*node.Node][]*node.Node{}}
	for _, root := range objects {
		if root.Value != nil && isCustom(root.Place) {
			source := root.Place.Definition().Schema
			v.only[source] = append(v.only[source], root.Value)
		}
	}
	return v
}

// compiledSchema is a schema, and the whole of its source for messages.
type compiledSchema struct {
	*crd.Schema
	source *node.Node
}

// Result is what validation found in one object.
type Result struct {
	Faults []Fault
	// Unchecked describes the parts of the object's schema that could not be used.
	Unchecked []string
}

// Scope says how much of an object to validate.
type Scope int

// The scopes.
const (
	Everything Scope = iota
	// SkipSchema leaves out the schemas in a CRD, and all but the metadata of a custom resource.
	SkipSchema
)

// ScopeOf returns how much must be validated to find the faults that a change has brought in.
func ScopeOf(id manifest.ID, before, after *node.Node) Scope {
	relevant := func(root *node.Node) *node.Node {
		if id.IsCRD() {
			return root.Get("spec", "versions")
		}
		return root.With("metadata", root.Get("metadata", "name")) // a schema sees no other metadata
	}
	if node.Equal(relevant(before), relevant(after)) {
		return SkipSchema
	}
	return Everything
}

// Validate checks an object as if it were created. The id decides whether messages may show its values.
func (v *Validator) Validate(ctx context.Context, id manifest.ID, root workload.Site, scope Scope) Result {
	if root.Value.Get("sops", "mac") != nil {
		root.Value = root.Value.With("sops", nil) // decryption removes it
	}
	var result Result
	w := walker{object: id, root: root.Value, isBuiltin: root.Place.IsBuiltin()}
	switch {
	case isCustom(root.Place):
		w.enter(step{name: "metadata"}, root.Value.Get("metadata"), root.Place.Field("metadata"))
		if scope == Everything {
			result = v.ValidateCustom(ctx, id, root)
		}
	case id.IsCRD() && scope == SkipSchema:
		w.skipped = root.Value.Get("spec", "versions")
		w.value(root.Value, root.Place)
	case id.IsCRD():
		w.value(root.Value, root.Place)
		result.Faults = lintCRD(ctx, root)
	default:
		w.value(root.Value, root.Place)
	}
	w.header(root.Place)
	result.Faults = slices.Concat(w.faults, result.Faults, rootContainers(root), customPods(id, root))
	return result
}

func isCustom(place schema.Place) bool { return !place.IsBuiltin() && place.Definition() != nil }

// ValidateCustom checks a custom resource against its schema, if it has one, and nothing else.
func (v *Validator) ValidateCustom(ctx context.Context, id manifest.ID, root workload.Site) Result {
	if !isCustom(root.Place) || ctx.Err() != nil {
		return Result{}
	}
	definition := root.Place.Definition()
	compiled, err := v.compile(definition)
	if err != nil {
		unchecked := fmt.Sprintf("all but types, enums and required fields, since the schema is not valid (%v)", err)
		return Result{Faults: CheckTypes(id, root.Value.With("metadata", nil), root.Place), Unchecked: []string{unchecked}}
	}
	errs := compiled.Validate(ctx, root.Value)
	if ctx.Err() != nil {
		return Result{} // the rules were interrupted
	}
	t := translator{object: id, root: root, schema: compiled.source}
	var faults []Fault
	if definition.Document != nil {
		// Only the document says which objects are open, and what the references to Kubernetes' types mean.
		faults = CheckTypes(id, root.Value.With("metadata", nil), root.Place)
		errs.Unknown, errs.Schema = nil, slices.DeleteFunc(errs.Schema, isCoveredByTypes)
	}
	return Result{Faults: append(faults, t.faults(errs)...), Unchecked: slices.Concat(compiled.Unchecked, errs.Unchecked)}
}

// ValidateTransition checks the update of a custom resource against the CEL rules that read oldSelf.
func (v *Validator) ValidateTransition(ctx context.Context, id manifest.ID, old *node.Node, updated workload.Site) []Fault {
	if !isCustom(updated.Place) {
		return nil
	}
	compiled, err := v.compile(updated.Place.Definition())
	if err != nil {
		return nil
	}
	t := translator{object: id, root: updated, schema: compiled.source}
	faults := t.faults(crd.Errors{Rules: compiled.ValidateTransition(ctx, old, updated.Value)})
	// A rule may compare whole maps, and a placeholder then differs from any value that it could stand for.
	return slices.DeleteFunc(faults, func(fault Fault) bool {
		return !slices.Equal(unresolvedIn(fault.Path.Find(old)), unresolvedIn(fault.Path.Find(updated.Value)))
	})
}

func unresolvedIn(value *node.Node) []string {
	var texts []string
	value.Any(func(each *node.Node) bool {
		if each.IsUnresolved() {
			texts = append(texts, each.Text)
		}
		return false
	})
	slices.Sort(texts)
	return texts
}

func (v *Validator) compile(definition *schema.Definition) (compiledSchema, error) {
	v.lock.Lock()
	compile := v.schemas[definition.Schema]
	if compile == nil {
		compile = sync.OnceValues(func() (compiledSchema, error) {
			source := definition.Schema
			if definition.Document != nil {
				source = crd.Inline(source, func(ref string) *node.Node { return schema.Resolve(definition.Document, ref) })
			}
			needed := source
			if objects := v.only[definition.Schema]; objects != nil {
				needed = crd.Reduce(source, objects)
			}
			result, err := crd.Compile(needed, definition.HasStatus)
			return compiledSchema{Schema: result, source: source}, err
		})
		if v.schemas == nil {
			v.schemas = map[*node.Node]func() (compiledSchema, error){}
		}
		v.schemas[definition.Schema] = compile
	}
	v.lock.Unlock()
	return compile()
}

// CheckServed returns a fault if the object's CRD does not serve its version.
func CheckServed(root workload.Site) []Fault {
	given, definition := root.Value.Get("apiVersion"), root.Place.Unserved()
	if definition == nil || given.IsUnresolved() {
		return nil
	}
	const kind = "%s is not served by %s"
	fault := Fault{Path: change.Path{}.Field("apiVersion"), Line: given.Line(), Message: fmt.Sprintf(kind, given.Value(), definition.Origin), Kind: kind}
	if len(definition.ServedVersions) > 0 {
		fault.Hint = "move the object to a version that it serves: " + diag.Join(definition.ServedVersions)
	}
	return []Fault{fault}
}

// lintCRD checks the schemas in a CRD.
func lintCRD(ctx context.Context, root workload.Site) []Fault {
	var faults []Fault
	versions := root.Child("spec").Child("versions")
	for i := range versions.Value.Elements() {
		source := versions.Item(i).Child("schema").Child("openAPIV3Schema")
		if source.Value.Is(node.Map) {
			faults = append(faults, translator{root: source}.verbatim(crd.Lint(ctx, source.Value))...)
		}
	}
	return faults
}
