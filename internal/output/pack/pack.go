// Package pack makes the file that is output of a render's objects.
package pack

import (
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/render"
	"github.com/patchset-dev/patchset/internal/output/provider"
)

// Packed is a render's result, and the file made of it.
type Packed struct {
	*render.Result
	// Emitted and Manifests, its text, are what is output: the result's objects, or the ConfigMap that
	// holds them. Both are empty if there is an error.
	Emitted   []*manifest.Object
	Manifests manifest.Stream
}

// Result packs a result. What goes wrong is added to its diagnostics, even if the render failed too.
func Result(result *render.Result) *Packed {
	objects, err := wrap(result)
	if err != nil {
		result.Fail(diag.From(err, result.Provider.At))
	}
	return &Packed{Result: result, Emitted: objects, Manifests: manifest.Write(objects)}
}

func wrap(result *render.Result) ([]*manifest.Object, error) {
	if result.Provider == nil {
		return result.Output, nil
	}
	configMap, err := provider.New(*result.Provider)
	if err != nil || result.Diagnostics.Failed() {
		return nil, err
	}
	wrapped, err := configMap.Wrap(manifest.Write(result.Output))
	if err != nil {
		return nil, err
	}
	result.Envelope, err = configMap.Wrap(nil)
	return []*manifest.Object{wrapped}, err
}

// ReadBaseline returns the baseline of a file that a result was packed as.
func ReadBaseline(file manifest.File, usage *limit.Usage) (removal.Baseline, error) {
	objects, err := objectsOf(file, usage)
	if err != nil || len(objects) != 1 || !provider.IsConfigMap(objects[0]) {
		return removal.BaselineOf(objects...), err
	}
	if file.Data, err = provider.Components(objects[0], usage); err != nil {
		return removal.Baseline{}, err
	}
	objects, err = objectsOf(file, usage)
	return removal.Baseline{Entries: removal.BaselineOf(objects...).Entries, Wrapped: true}, err
}

func objectsOf(file manifest.File, usage *limit.Usage) (objects []*manifest.Object, err error) {
	for _, document := range manifest.Read(file, usage) {
		if err := document.Problems.Err(); err != nil {
			return nil, err
		}
		objects = append(objects, document.Objects...)
	}
	return objects, nil
}
