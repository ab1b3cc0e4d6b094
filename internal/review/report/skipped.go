package report

import (
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/render"
)

// Skipped is a field that an optional patch passed over, since the object's operator has no place for it.
type Skipped struct {
	Object manifest.ID `json:"object"`
	// Pod is the map of the object that stands for the Pod, and Field the path in a pod template.
	Pod   change.Path `json:"pod"`
	Field change.Path `json:"field"`
}

func skippedBy(result *render.Result, outcome *render.Outcome) []Skipped {
	var skipped []Skipped
	for _, field := range outcome.Skipped {
		skipped = append(skipped, Skipped{Object: result.ShownID(field.Object), Pod: field.Pod, Field: field.Field})
	}
	return skipped
}
