package crd

import (
	"context"
	"maps"
	"slices"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/patchset-dev/patchset/internal/engine/node"
)

// Lint returns what the API server would refuse in an openAPIV3Schema itself: that it is not structural,
// has a default that does not fit, or has a CEL rule that does not compile.
func Lint(ctx context.Context, source *node.Node) field.ErrorList {
	_, structural, err := convert(source)
	if err != nil {
		return field.ErrorList{field.Invalid(nil, field.OmitValueType{}, err.Error())}
	}
	if errs := structuralschema.ValidateStructural(nil, structural); len(errs) > 0 {
		return errs
	}
	if errs := lintRules(nil, structural, true); len(errs) > 0 {
		return errs
	}
	errs, err := defaulting.ValidateDefaults(ctx, nil, structural, true, true)
	if err != nil {
		errs = append(errs, field.Invalid(nil, field.OmitValueType{}, err.Error()))
	}
	return errs
}

func lintRules(path *field.Path, schema *structuralschema.Structural, isRoot bool) field.ErrorList {
	if schema == nil {
		return nil
	}
	var errs field.ErrorList
	if len(schema.XValidations) > 0 {
		at := path.Child("x-kubernetes-validations")
		rules, err := cel.Compile(schema, model.SchemaDeclType(schema, isRoot || schema.XEmbeddedResource), celconfig.PerCallLimit,
			environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()), cel.StoredExpressionsEnvLoader())
		if err != nil {
			errs = append(errs, field.Invalid(at, field.OmitValueType{}, err.Error()))
		}
		for i, rule := range rules {
			if rule.Error != nil {
				errs = append(errs, field.Invalid(at.Index(i).Child("rule"), field.OmitValueType{}, rule.Error.Detail))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		errs = append(errs, lintRules(path.Child("properties").Key(name), new(schema.Properties[name]), false)...)
	}
	if schema.AdditionalProperties != nil {
		errs = append(errs, lintRules(path.Child("additionalProperties"), schema.AdditionalProperties.Structural, false)...)
	}
	return append(errs, lintRules(path.Child("items"), schema.Items, false)...)
}
