package crd

import (
	"context"
	"slices"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Errors are what the API server would say about an object, by the check that says it.
type Errors struct {
	// Unknown are the paths of fields that the schema does not have.
	Unknown []string
	// Schema are from the OpenAPI schema and the list types. They take a placeholder for a string.
	Schema field.ErrorList
	// Embedded are about the apiVersion, kind and metadata of embedded resources.
	Embedded field.ErrorList
	// Rules are from the CEL rules, except those that read a placeholder.
	Rules field.ErrorList
	// Unchecked describes the rules that do not compile.
	Unchecked []string
}

// Validate checks an object as the API server does when it is created. It leaves out the object's own metadata.
func (s *Schema) Validate(ctx context.Context, object *node.Node) Errors {
	value, errs := s.decode(object)
	errs.Schema = append(validation.ValidateCustomResource(nil, value, s.values), listtype.ValidateListSetsAndMaps(nil, s.structural, value)...)
	errs.Embedded = append(errs.Embedded, objectmeta.Validate(nil, value, s.structural, false)...)
	// The server runs no rule on an object that fails the schema. That would let a fault of upstream's hide
	// the user's, so they run here, and only those that cannot be evaluated on such an object are dropped.
	for _, err := range s.evaluate(ctx, hideUnresolved(value), nil) {
		switch {
		case strings.HasPrefix(err.Detail, "rule compile"):
			errs.Unchecked = append(errs.Unchecked, strings.TrimSuffix("a CEL rule that does not compile, at "+withoutIndexes(err.Field), ", at <nil>"))
		case !isEvaluationError(err) || len(errs.Schema) == 0:
			errs.Rules = append(errs.Rules, err)
		}
	}
	return errs
}

// ValidateTransition returns the errors of the CEL rules that compare an object with its earlier version.
func (s *Schema) ValidateTransition(ctx context.Context, old, updated *node.Node) field.ErrorList {
	before, _ := s.decode(old)
	after, _ := s.decode(updated)
	oldValue, newValue := hideUnresolved(before), hideUnresolved(after)
	onCreate := sets.New[string]()
	for _, err := range s.evaluate(ctx, newValue, nil) {
		onCreate.Insert(err.Error())
	}
	return slices.DeleteFunc(s.evaluate(ctx, newValue, oldValue), func(err *field.Error) bool { return onCreate.Has(err.Error()) })
}

// decode returns an object as the server holds it before validation: pruned, and with its defaults.
func (s *Schema) decode(object *node.Node) (map[string]any, Errors) {
	value := toObject(object)
	var errs Errors
	errs.Unknown = pruning.PruneWithOptions(value, s.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true})
	defaulting.PruneNonNullableNullsWithoutDefaults(value, s.structural)
	err, unknown := objectmeta.CoerceWithOptions(nil, value, s.structural, false, objectmeta.CoerceOptions{ReturnUnknownFieldPaths: true})
	if err != nil {
		errs.Embedded = field.ErrorList{err}
	}
	errs.Unknown = append(errs.Unknown, unknown...)
	defaulting.Default(value, s.structural)
	if s.hasStatus {
		delete(value, "status")
	}
	return value, errs
}

func (s *Schema) evaluate(ctx context.Context, value, old any) field.ErrorList {
	rules := s.rules()
	if rules == nil {
		return nil
	}
	errs, _ := rules.Validate(ctx, nil, s.structural, value, old, celconfig.RuntimeCELCostBudget)
	// A rule that reads a placeholder, or a value of the wrong type, stops with this error.
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		return isEvaluationError(err) && strings.Contains(err.Detail, "invalid data")
	})
}

func isEvaluationError(err *field.Error) bool {
	return strings.Contains(err.Detail, " evaluating rule: ") || strings.HasPrefix(err.Detail, "'no such overload")
}

// withoutIndexes turns spec.rules[0].name into spec.rules[].name.
func withoutIndexes(path string) string {
	parts := strings.Split(path, "[")
	for i, part := range parts[1:] {
		_, rest, _ := strings.Cut(part, "]")
		parts[i+1] = "]" + rest
	}
	return strings.Join(parts, "[")
}
