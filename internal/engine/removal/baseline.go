package removal

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

// Baseline is the objects of a published result, as far as a target can tell them apart.
type Baseline struct {
	Objects []*manifest.Object
	// Wrapped is true if they were inside a provider's ConfigMap.
	Wrapped bool
}

// The stored form is base64 of gzip of JSON values: a head, and then an entry for each object.
// Clusters hold it, so fields may only be added.
type (
	head struct {
		Wrapped bool `json:"wrapped,omitempty"`
	}
	entry struct {
		APIVersion  string            `json:"apiVersion"`
		Kind        string            `json:"kind"`
		Namespace   string            `json:"namespace,omitempty"`
		Name        string            `json:"name"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	}
)

// mostUnpacked bounds the JSON, since whoever may write a status could put anything there.
const mostUnpacked = 8 * limit.MiB

// Encode returns the baseline in its stored form, or an error about its limit. If the last stored one
// says the same, as after most commits, it returns that: unpacking costs far less than packing.
func (b Baseline) Encode(last string) (string, error) {
	tooLarge := limit.Exceeded("the list of the result's objects is", limit.BaselineBytes>>10, "KiB")
	var text, packed bytes.Buffer
	encoder := json.NewEncoder(&text)
	err := encoder.Encode(head{Wrapped: b.Wrapped})
	for _, object := range b.Objects {
		if err = errors.Join(err, encoder.Encode(entryOf(object))); text.Len() > mostUnpacked {
			return "", tooLarge
		}
	}
	if same, lastErr := unpack(last); lastErr == nil && bytes.Equal(same, text.Bytes()) {
		return last, err
	}
	zipper := gzip.NewWriter(&packed)
	_, writeErr := text.WriteTo(zipper)
	if err = errors.Join(err, writeErr, zipper.Close()); base64.StdEncoding.EncodedLen(packed.Len()) > limit.BaselineBytes {
		return "", tooLarge
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

func entryOf(object *manifest.Object) entry {
	annotations := tokensOf(object.Annotations)
	// It holds a Secret's values, which even a digest would help to guess.
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return entry{
		APIVersion: path.Join(object.Group, object.Version), Kind: object.Kind, Namespace: object.Namespace, Name: object.Name,
		Labels: tokensOf(object.Labels), Annotations: annotations,
	}
}

func tokensOf(fields *node.Node) map[string]string {
	values := map[string]string{}
	for _, field := range fields.Entries() {
		values[field.Name] = target.Token(field.Value.Value())
	}
	return values
}

func unpack(stored string) ([]byte, error) {
	unzipper, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(stored)))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(unzipper, mostUnpacked+1))
	if err != nil || len(text) > mostUnpacked {
		return nil, errors.Join(errors.New("the list of objects is damaged"), err)
	}
	return text, nil
}

// Decode reads what Encode wrote.
func Decode(stored string, usage *limit.Usage) (Baseline, error) {
	text, err := unpack(stored)
	if err != nil {
		return Baseline{}, err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	var first head
	err = errors.Join(usage.Input.Spend(int64(len(text))), decoder.Decode(&first))
	baseline := Baseline{Wrapped: first.Wrapped}
	for err == nil && decoder.More() {
		var each entry
		if err = decoder.Decode(&each); each.Name == "" {
			return Baseline{}, errors.Join(errors.New("an object in the list has no name"), err)
		}
		const fieldsOfAny = 7
		err = errors.Join(err, usage.Values.Spend(int64(2*(fieldsOfAny+len(each.Labels)+len(each.Annotations)))))
		baseline.Objects = append(baseline.Objects, each.object())
	}
	return baseline, err
}

func (e entry) object() *manifest.Object {
	metadata := node.StringMap(map[string]string{"name": e.Name, "namespace": e.Namespace}).
		With("labels", node.StringMap(e.Labels)).With("annotations", node.StringMap(e.Annotations))
	return manifest.Describe(node.StringMap(map[string]string{"apiVersion": e.APIVersion, "kind": e.Kind}).With("metadata", metadata))
}
