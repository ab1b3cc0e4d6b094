// Package provider wraps a render as the ConfigMap that cluster-api-operator's fetchConfig.selector reads.
package provider

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/plan"
	"github.com/patchset-dev/patchset/internal/engine/variables"
)

const versionLabel = "provider.cluster.x-k8s.io/version"

// ConfigMap is a provider's ConfigMap without its components.
type ConfigMap struct {
	spec     plan.Provider
	metadata string
}

// New checks the settings and the provider's metadata.yaml.
func New(spec plan.Provider) (*ConfigMap, error) {
	metadata := spec.MetadataFile
	if faults := append(validation.IsDNS1123Subdomain(spec.Name), validation.IsValidLabelValue(spec.Name)...); len(faults) > 0 {
		return nil, fmt.Errorf("%q cannot name the ConfigMap; set output.clusterAPIProvider.name: %s", spec.Name, faults[0])
	}
	wanted, err := version.ParseSemantic(spec.Version)
	if err != nil || !strings.HasPrefix(spec.Version, "v") || strings.Contains(spec.Version, "+") {
		return nil, fmt.Errorf("output.clusterAPIProvider.version %q is not a version such as v2.11.1", spec.Version)
	}
	documents, problems := manifest.Trees(metadata, limit.NewUsage())
	if problems.Failed() {
		return nil, problems
	}
	if len(documents) != 1 || !documents[0].Root.Get("releaseSeries").Is(node.List) {
		return nil, fmt.Errorf("%s is not a provider's metadata.yaml, which is one document with releaseSeries", metadata.Name)
	}
	if err := checkSeries(documents[0], wanted); err != nil {
		return nil, err
	}
	text, err := metadata.Text()
	return &ConfigMap{spec: spec, metadata: text}, err
}

// checkSeries refuses a version that the operator would not install.
func checkSeries(metadata node.Parsed, wanted *version.Version) error {
	var have []string
	for _, series := range metadata.Root.Get("releaseSeries").Items {
		at, major, minor := metadata.Start.At(series.Line()), series.Get("major"), series.Get("minor")
		if major != nil && !major.IsInteger() || minor != nil && !minor.IsInteger() {
			return diag.Errorf(at, "a release series has major and minor as whole numbers, without quotes")
		}
		name := "v" + cmp.Or(major.Value(), "0") + "." + cmp.Or(minor.Value(), "0")
		if have = append(have, name); name != fmt.Sprintf("v%d.%d", wanted.Major(), wanted.Minor()) {
			continue
		}
		if contract := series.Get("contract").Value(); contract != "v1beta1" && contract != "v1beta2" {
			return diag.Errorf(at, "the series %s has the contract %q, and the operator installs only v1beta1 and v1beta2", name, contract).
				WithHint("take a later version of the provider")
		}
		return nil
	}
	return diag.Errorf(diag.Position{}, "the operator would refuse v%s, which is in none of the releaseSeries of %s", wanted, metadata.Start.File).
		WithHint("correct output.clusterAPIProvider.version, or take that version's metadata.yaml; this one has: %s", cmp.Or(diag.Join(have), "none"))
}

// Wrap returns the ConfigMap with the components, compressed if they would not fit otherwise.
func (c *ConfigMap) Wrap(components manifest.Stream) (*manifest.Object, error) {
	labels := map[string]string{}
	maps.Copy(labels, c.spec.Labels)
	labels[v1alpha1.ProviderLabel], labels[versionLabel] = c.spec.Name, c.spec.Version
	annotations := map[string]string{
		// The placeholders are the operator's to fill, and client-side apply cannot hold an object this large.
		variables.OptOutKey:               "disabled",
		"argocd.argoproj.io/sync-options": "ServerSideApply=true",
	}
	data := map[string]string{"metadata": c.metadata}
	var binaryData *node.Node
	if room := limit.ConfigMapBytes - len(c.metadata); components.Size() <= int64(room) {
		data["components"] = components.String()
	} else {
		compressed, err := compress(components, room)
		if err != nil {
			return nil, err
		}
		annotations["provider.cluster.x-k8s.io/compressed"] = "true"
		binaryData = node.StringMap(map[string]string{"components": base64.StdEncoding.EncodeToString(compressed)})
	}
	metadata := node.StringMap(map[string]string{"name": c.spec.Name, "namespace": c.spec.Namespace}).
		With("labels", node.StringMap(labels)).With("annotations", node.StringMap(annotations))
	if c.spec.Namespace == "" {
		metadata = metadata.With("namespace", nil)
	}
	root := node.StringMap(map[string]string{"apiVersion": "v1", "kind": "ConfigMap"}).
		With("metadata", metadata).With("data", node.StringMap(data)).With("binaryData", binaryData)
	return manifest.NewObject(root, c.spec.At)
}

func compress(components manifest.Stream, room int) ([]byte, error) {
	var compressed bytes.Buffer
	zipper := gzip.NewWriter(&compressed)
	_, err := components.WriteTo(zipper)
	if err = errors.Join(err, zipper.Close()); err == nil && compressed.Len() > room {
		err = limit.ExceededBytes("even compressed, the provider's ConfigMap is", limit.ConfigMapBytes)
	}
	return compressed.Bytes(), err
}

// IsConfigMap reports whether an object is one that Wrap made.
func IsConfigMap(object *manifest.Object) bool {
	return object.Kind == "ConfigMap" && object.Labels.Get(versionLabel) != nil && object.Annotations.Get(variables.OptOutKey) != nil
}

// Components returns what Wrap was given.
func Components(configMap *manifest.Object, usage *limit.Usage) (string, error) {
	root, err := configMap.Root(usage)
	compressed := root.Get("binaryData", "components")
	if err != nil || compressed == nil {
		return root.Get("data", "components").Value(), err
	}
	unzipper, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(compressed.Value())))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(io.LimitReader(unzipper, usage.Input.Left()+1))
	return string(text), errors.Join(err, usage.Input.Spend(int64(len(text))))
}
