package controllers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/output/pack"
	"github.com/patchset-dev/patchset/internal/output/publish"
)

const (
	// baselineKey is in an artifact's metadata, and so is written in one step with the revision that it describes.
	baselineKey = v1alpha1.Group + "/objects"
	// tooManyObjects stands for a baseline whose protected objects alone are too many to store.
	tooManyObjects = "too many"
)

func encodeBaseline(baseline removal.Baseline, guard removal.Guard) string {
	return cmp.Or(baseline.Encode(guard), tooManyObjects)
}

// guard blocks a candidate that lacks too much of the last artifact.
func (r *reconciliation) guard(built *candidate, usage *limit.Usage) error {
	published := r.patchSet.Status.Artifact
	if published == nil || published.HasRevision(built.revision()) || built.Guard.Off {
		return nil
	}
	last, err := removal.Decode(published.Metadata[baselineKey], usage.Apart())
	if err != nil || last.Sampled {
		// The file has every object, but does not outlive the Pod.
		whole, fileErr := r.baselineOfFile(usage)
		if fileErr == nil {
			last = whole
		} else if err != nil {
			return stall(v1alpha1.RemovalBlockedReason, "the objects of the last artifact are not known (%w); "+
				"check that nothing is missing, and set removals.allow: [{kind: .*}] for one revision", fileErr)
		}
	}
	if err := built.CheckRemovals(last); err != nil {
		return stall(v1alpha1.RemovalBlockedReason, "%w", err)
	}
	return nil
}

// migrateBaseline gives an artifact that was published without a baseline the one of its file.
func (r *reconciliation) migrateBaseline(usage *limit.Usage) {
	artifact := r.patchSet.Status.Artifact
	if artifact.Metadata[baselineKey] != "" {
		return
	}
	baseline, err := r.baselineOfFile(usage)
	if err != nil {
		return // the guard tries again with a render's memory, and says why if it cannot
	}
	metadata := map[string]string{}
	maps.Copy(metadata, artifact.Metadata)
	metadata[baselineKey] = encodeBaseline(baseline, removal.Guard{})
	artifact.Metadata = metadata
}

func (r *reconciliation) baselineOfFile(usage *limit.Usage) (removal.Baseline, error) {
	archive, err := r.store.Open(*r.patchSet.Status.Artifact)
	if err != nil {
		return removal.Baseline{}, errors.New("its file is lost")
	}
	defer archive.Close()
	file, err := publish.Extract(archive, usage)
	if err != nil {
		return removal.Baseline{}, fmt.Errorf("reading its file: %w", err)
	}
	return pack.ReadBaseline(file, usage)
}
