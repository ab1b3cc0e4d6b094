package controllers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"

	"github.com/fluxcd/pkg/apis/meta"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/limit"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/output/pack"
	"github.com/patchset-dev/patchset/internal/output/publish"
)

const (
	// baselineKey is in an artifact's metadata, and so is written in one step with the revision that it describes.
	baselineKey = v1alpha1.Group + "/objects"
	// tooManyObjects stands for a baseline past its limit.
	tooManyObjects = "too many"
)

// guard gives the candidate its baseline, and holds it to that of the last artifact.
func (r *reconciliation) guard(made *candidate, result *pack.Packed, usage *limit.Usage) error {
	published := cmp.Or(r.patchSet.Status.Artifact, &meta.Artifact{})
	var err error
	if made.baseline, err = result.Baseline().Encode(published.Metadata[baselineKey]); err != nil {
		if made.baseline = tooManyObjects; result.Guard.Enforced {
			return stall(v1alpha1.RemovalBlockedReason, "removals cannot guard this result: %w; split the PatchSet, or take removals out", err)
		}
		return nil
	}
	if r.patchSet.Status.Artifact == nil || published.HasRevision(made.revision()) || published.Metadata[baselineKey] == made.baseline {
		return nil
	}
	last, err := removal.Decode(published.Metadata[baselineKey], usage.Apart())
	if err != nil && result.Guard.Enforced {
		if last, err = r.baselineOfFile(usage); err != nil {
			return stall(v1alpha1.RemovalBlockedReason,
				"the objects of the last artifact are not known (%w); check that nothing is missing, and take removals out for one revision", err)
		}
	}
	if made.removal = result.CheckRemovals(last); made.removal != nil && result.Guard.Enforced {
		return stall(v1alpha1.RemovalBlockedReason, "%w", made.removal)
	}
	return nil
}

// learnBaseline is for an artifact that was published without one, while its file is still there.
func (r *reconciliation) learnBaseline(usage *limit.Usage) {
	artifact := r.patchSet.Status.Artifact
	if artifact.Metadata[baselineKey] != "" {
		return
	}
	baseline, err := r.baselineOfFile(usage)
	if err != nil {
		return // the guard tries again with a render's memory, and says why if it cannot
	}
	learned := map[string]string{}
	maps.Copy(learned, artifact.Metadata)
	if learned[baselineKey], err = baseline.Encode(""); err != nil {
		learned[baselineKey] = tooManyObjects
	}
	artifact.Metadata = learned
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
