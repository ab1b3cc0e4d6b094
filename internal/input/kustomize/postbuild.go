package kustomize

import (
	"context"

	"github.com/fluxcd/pkg/envsubst"
	flux "github.com/fluxcd/pkg/kustomize"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/kustomize/api/resource"
)

// PostBuild fills the variables into a built object, as kustomize-controller does. A variable that has neither a
// value nor a default is an error.
func PostBuild(ctx context.Context, object string, variables map[string]string) (string, error) {
	parsed, err := resource.NewFactory(nil).FromBytes([]byte(object))
	if err != nil {
		return "", err
	}
	kustomization := unstructured.Unstructured{Object: map[string]any{}}
	if err := unstructured.SetNestedStringMap(kustomization.Object, variables, "spec", "postBuild", "substitute"); err != nil {
		return "", err
	}
	filled, err := flux.SubstituteVariables(ctx, nil, kustomization, parsed,
		flux.SubstituteWithDryRun(true), flux.SubstituteWithStrict(true), flux.SubstituteWithAlways(true))
	if err != nil || filled == nil { // nil means that the object opts out
		return object, err
	}
	text, err := filled.AsYAML()
	return string(text), err
}

// Variables returns the names that postBuild would look up in a built object, with repeats.
func Variables(object string) []string {
	var names []string
	_, _ = envsubst.Eval(object, func(name string) (string, bool) { // PostBuild reports bad syntax
		names = append(names, name)
		return "", true
	})
	return names
}
