package plan

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/change"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
)

// Release is the settings of a chart, except for its values.
type Release struct {
	Name, Namespace, KubeVersion string
	KubeMinor                    int
	// Discovered is all that a cluster says it serves. If it is nil, the version's default APIs take its place.
	Discovered []string
	// APIs are served beside those, as GROUP/VERSION for all kinds or GROUP/VERSION/KIND.
	APIs []string
	// APIsAreKnown is true if a cluster or the user has said which APIs there are.
	APIsAreKnown bool
	Hooks        v1alpha1.Policy
	// RunsDeleteHooks is true if whoever applies the objects does.
	RunsDeleteHooks bool
}

// Chart is what a render must know of an input that a chart gave.
type Chart struct {
	At diag.Position
	// Namespace is for the objects that state none.
	Namespace string
	// SkippedCRDs are not input, but describe it.
	SkippedCRDs []manifest.Document
	// IsRandom is true if the chart gives SecondRun with other random values, at another time.
	IsRandom  bool
	SecondRun []manifest.Document
	// Unread are the given values that nothing in the chart reads.
	Unread []change.Path
	// DroppedHooks are what hooks: Drop left out. They have no group.
	DroppedHooks []manifest.ID
	// HookErrors are those of hooks: Fail. They are reported last, so that every other check still runs.
	HookErrors diag.List
}

var apiName = regexp.MustCompile(`^(v1|[a-z0-9.-]+/[a-z0-9-]+)(/[A-Z]\w*)?$`)

// CompileRelease checks a helm field. The release is named after the PatchSet, unless it has a name.
// What it knows of its cluster is left to the caller.
func CompileRelease(spec *v1alpha1.Helm, origin definition.Origin, patchSetName string) (Release, error) {
	release := Release{Name: cmp.Or(spec.ReleaseName, patchSetName), Namespace: spec.Namespace, Hooks: cmp.Or(spec.Hooks, v1alpha1.PolicyFail)}
	var problems diag.List
	check := func(field string, err error) {
		problems = append(problems, settingProblems(origin.Field(field).Position, "helm."+field, err)...)
	}
	if spec.Namespace == "" {
		check("namespace", errors.New("it is required: give the namespace to install the chart in"))
	} else {
		check("namespace", checkNamespaceName(spec.Namespace))
	}
	const longestName = 53
	if len(release.Name) > longestName || len(validation.IsDNS1123Subdomain(release.Name)) > 0 {
		check("releaseName", fmt.Errorf("%q cannot name a release; give one of up to %d lower-case letters, digits and dashes", release.Name, longestName))
	}
	problems = append(problems, checkCapabilities(spec, origin)...)
	check("hooks", oneOf(spec.Hooks, v1alpha1.PolicyFail, v1alpha1.PolicyKeep, v1alpha1.PolicyDrop))
	check("lookup", oneOf(spec.Lookup, v1alpha1.PolicyWarn, v1alpha1.PolicyIgnore))
	return release, problems.Err()
}
