package removal

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/target"
)

// Baseline is the objects of a published result, as far as a target can tell them apart.
type Baseline struct {
	Entries []Entry
	// Wrapped is true if they were inside a provider's ConfigMap.
	Wrapped bool
	// Sampled is true if the entries are the protected objects and only a sample of the others.
	Sampled bool
}

// Entry is an object of a baseline.
type Entry struct {
	*manifest.Object
	// FromResources is false for an object of the main source.
	FromResources bool
}

// BaselineOf returns the baseline of objects of which it is not known where they came from.
func BaselineOf(objects ...*manifest.Object) Baseline {
	entries := make([]Entry, len(objects))
	for i, object := range objects {
		entries[i].Object = object
	}
	return Baseline{Entries: entries}
}

// The stored form is base64 of gzip of JSON values: a head, and then an entry for each object.
// Clusters hold it, so fields may only be added.
type (
	head struct {
		Wrapped bool `json:"wrapped,omitempty"`
		Sampled bool `json:"sampled,omitempty"`
	}
	storedEntry struct {
		APIVersion    string            `json:"apiVersion"`
		Kind          string            `json:"kind"`
		Namespace     string            `json:"namespace,omitempty"`
		Name          string            `json:"name"`
		Labels        map[string]string `json:"labels,omitempty"`
		Annotations   map[string]string `json:"annotations,omitempty"`
		FromResources bool              `json:"fromResources,omitempty"`
	}
)

// mostUnpacked bounds the JSON, since whoever may write a status could put anything there.
const mostUnpacked = 8 * limit.MiB

// Encode returns the baseline in its stored form. If that is too large for an object of the cluster, it
// keeps the objects that the guard protects and an even sample of the others. If even the protected
// ones are too many, it returns "".
func (b Baseline) Encode(guard Guard) string {
	for {
		if stored, fits := b.encode(); fits {
			return stored
		}
		keep := true
		halved := slices.DeleteFunc(slices.Clone(b.Entries), func(entry Entry) bool {
			if guard.Protects(entry.Object) {
				return false
			}
			keep = !keep
			return !keep
		})
		if len(halved) == len(b.Entries) {
			return ""
		}
		b.Entries, b.Sampled = halved, true
	}
}

// encode writes strings to memory, which cannot fail.
func (b Baseline) encode() (stored string, fits bool) {
	var text, packed bytes.Buffer
	encoder := json.NewEncoder(&text)
	_ = encoder.Encode(head{Wrapped: b.Wrapped, Sampled: b.Sampled})
	for _, entry := range b.Entries {
		_ = encoder.Encode(entry.stored())
		if text.Len() > mostUnpacked {
			return "", false
		}
	}
	zipper := gzip.NewWriter(&packed)
	_, _ = text.WriteTo(zipper)
	_ = zipper.Close()
	stored = base64.StdEncoding.EncodeToString(packed.Bytes())
	return stored, len(stored) <= limit.BaselineBytes
}

func (e Entry) stored() storedEntry {
	annotations := tokensOf(e.Annotations)
	// It holds a Secret's values, which even a digest would help to guess.
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	return storedEntry{
		APIVersion: path.Join(e.Group, e.Version), Kind: e.Kind, Namespace: e.Namespace, Name: e.Name,
		Labels: tokensOf(e.Labels), Annotations: annotations, FromResources: e.FromResources,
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
	baseline := Baseline{Wrapped: first.Wrapped, Sampled: first.Sampled}
	for err == nil && decoder.More() {
		var each storedEntry
		if err = decoder.Decode(&each); each.Name == "" {
			return Baseline{}, errors.Join(errors.New("an object in the list has no name"), err)
		}
		const fieldsOfAny = 7
		err = errors.Join(err, usage.Values.Spend(int64(2*(fieldsOfAny+len(each.Labels)+len(each.Annotations)))))
		baseline.Entries = append(baseline.Entries, Entry{Object: each.object(), FromResources: each.FromResources})
	}
	return baseline, err
}

func (e storedEntry) object() *manifest.Object {
	metadata := node.StringMap(map[string]string{"name": e.Name, "namespace": e.Namespace}).
		With("labels", node.StringMap(e.Labels)).With("annotations", node.StringMap(e.Annotations))
	return manifest.Describe(node.StringMap(map[string]string{"apiVersion": e.APIVersion, "kind": e.Kind}).With("metadata", metadata))
}
