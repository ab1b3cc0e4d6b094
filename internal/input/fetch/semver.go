package fetch

import (
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"
	"github.com/fluxcd/pkg/version"

	"github.com/patchset-dev/patchset/internal/engine/diag"
)

// highestVersions returns the tags of the highest version within a range. There are several if they
// differ only in build metadata or a leading v.
func highestVersions(tags []string, within string) ([]string, error) {
	constraint, err := semver.NewConstraint(within)
	if err != nil {
		return nil, fmt.Errorf("semver %q is not a range: %w", within, err)
	}
	var highest *semver.Version
	var tied []string
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		switch found, err := version.ParseVersion(tag); {
		case err != nil || !constraint.Check(found):
		case highest == nil || found.GreaterThan(highest):
			highest, tied = found, []string{tag}
		case found.Equal(highest):
			tied = append(tied, tag)
		}
	}
	if highest == nil {
		return nil, fmt.Errorf("no version is within %s; %s", within, diag.Suggest(within, tags))
	}
	return tied, nil
}
