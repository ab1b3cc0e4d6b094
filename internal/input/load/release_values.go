package load

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/apis/meta"
	"github.com/fluxcd/pkg/chartutil"
	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/release"
	"github.com/patchset-dev/patchset/internal/input/helm"
)

// valuesReader shows Flux's library the input's ConfigMaps and Secrets, as if they were in a cluster.
type valuesReader struct {
	client.Client
	// data has the keys that the release refers to, by kind and name.
	data map[manifest.ID]map[string]string
	// unknown is true if one of them is elsewhere or encrypted. secrets are the values that may not be written down.
	unknown bool
	secrets []string
}

// Get is the only method that the library calls.
func (v *valuesReader) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	switch object := object.(type) {
	case *corev1.ConfigMap:
		object.Data = v.data[manifest.ID{Kind: "ConfigMap", Name: key.Name}]
	case *corev1.Secret:
		object.Data = map[string][]byte{}
		for name, text := range v.data[manifest.ID{Kind: "Secret", Name: key.Name}] {
			object.Data[name] = []byte(text)
		}
	}
	return nil
}

// addValues composes a release's values as helm-controller does, as far as the input has them.
func addValues(ctx context.Context, request *helm.ReleaseRequest, of *release.Release, usage *limit.Usage) error {
	var given struct {
		Values     map[string]any
		ValuesFrom []meta.ValuesReference
	}
	spec := node.NewMap().With("values", asFluxReads(of.Spec.Get("values"))).With("valuesFrom", of.Spec.Get("valuesFrom"))
	text, _ := spec.MarshalJSON() // every node has a JSON form
	if json.Unmarshal(text, &given) != nil {
		return errors.New("values is not a map, or valuesFrom is not a list of references")
	}
	reader := &valuesReader{data: map[manifest.ID]map[string]string{}, unknown: spec.Any((*node.Node).IsUnresolved)}
	for _, ref := range given.ValuesFrom {
		if err := reader.add(ref, of.Input.Find(manifest.ID{Kind: ref.Kind, Namespace: of.Namespace, Name: ref.Name}), usage); err != nil {
			return err
		}
	}
	values, err := chartutil.ChartValuesFromReferences(ctx, logr.Discard(), reader, of.Namespace, given.Values, given.ValuesFrom...)
	if failure, ok := errors.AsType[*chartutil.ErrValuesReference](err); ok && failure.Kind == "Secret" {
		failure.Err = nil // it may quote the Secret
	}
	if err != nil {
		return err
	}
	text, err = json.Marshal(values)
	request.Values, request.HasUnknownValues, request.UnknownValues = []string{string(text)}, reader.unknown, reader.secrets
	return err
}

// asFluxReads returns values as kustomize-controller applies them: it takes yes and off for text, also as keys.
func asFluxReads(values *node.Node) *node.Node {
	return values.Rewrite(func(scalar *node.Node, _ bool) *node.Node {
		if scalar.IsBoolWord() {
			return node.NewString(scalar.Text)
		}
		if scalar.IsEncrypted() {
			return node.NewString("${" + helm.UnknownValue + "}")
		}
		return scalar
	})
}

// add makes one reference readable. The object is nil if the input lacks it.
func (v *valuesReader) add(ref meta.ValuesReference, object *manifest.Object, usage *limit.Usage) error {
	id, key := manifest.ID{Kind: ref.Kind, Name: ref.Name}, ref.GetValuesKey()
	if v.data[id] == nil {
		v.data[id] = map[string]string{}
	}
	var root *node.Node
	if object != nil {
		var err error
		if root, err = object.Root(usage); err != nil {
			return err
		}
	}
	text, found, known := valueOf(root, key)
	switch {
	case !known && ref.TargetPath != "":
		v.data[id][key], v.unknown, v.secrets = helm.UnknownValue, true, append(v.secrets, helm.UnknownValue)
	case !known:
		v.data[id][key], v.unknown = "", true
	case found:
		v.data[id][key], v.unknown = text, v.unknown || strings.Contains(text, "${")
		if ref.Kind == "Secret" {
			v.secrets = append(v.secrets, scalarsIn(text, ref)...)
		}
	case !ref.Optional:
		return diag.Errorf(diag.Position{}, "valuesFrom: %s has no key %s", object, key).
			WithHint("%s", diag.Suggest(key, slices.Concat(root.Get("data").Names(), root.Get("stringData").Names())))
	}
	return nil
}

// valueOf returns a key of a ConfigMap or Secret. It is not known if the object is missing, or the value is filled in later.
func valueOf(root *node.Node, key string) (text string, found, known bool) {
	plain, encoded := root.Get("stringData", key), root.Get("data", key)
	if root.Get("kind").Value() == "ConfigMap" {
		plain, encoded = encoded, nil
	}
	if plain != nil || encoded == nil {
		return plain.Value(), plain != nil, root != nil && !plain.IsEncrypted()
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded.Value())
	return string(decoded), true, err == nil
}

// scalarsIn returns the values that a Secret's key gives, as the chart gets them.
func scalarsIn(text string, ref meta.ValuesReference) (scalars []string) {
	if ref.TargetPath != "" && ref.Literal {
		return []string{text}
	}
	if ref.TargetPath != "" { // it is read as helm --set reads it, with escapes and lists
		values := map[string]any{}
		_ = chartutil.ReplacePathValue(values, "value", text) // the library reports it
		asYAML, _ := yaml.Marshal(values)                     // it has only strings, numbers and booleans
		text = string(asYAML)
	}
	documents, _ := manifest.InlineTrees(text, diag.Position{}, limit.NewUsage()) // the library reports bad YAML
	for _, document := range documents {
		document.Root.Any(func(value *node.Node) bool {
			if value.Is(node.String) || value.Is(node.Number) {
				scalars = append(scalars, value.Value())
			}
			return false
		})
	}
	return scalars
}
