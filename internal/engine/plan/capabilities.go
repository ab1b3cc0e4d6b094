package plan

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/schema"
)

// Capabilities describe the cluster that a chart will run in. Either field may be unknown.
type Capabilities struct {
	KubeVersion string
	// APIs are GROUP/VERSION or GROUP/VERSION/KIND. An empty list says that there are none, and nil says nothing.
	APIs []string
}

// CapabilitiesOf returns what a helm field states. It may be nil.
func CapabilitiesOf(spec *v1alpha1.Helm) Capabilities {
	if spec == nil {
		return Capabilities{}
	}
	return Capabilities{KubeVersion: spec.KubeVersion, APIs: spec.APIVersions}
}

// Over returns the capabilities with those of a weaker statement. APIs add up.
func (c Capabilities) Over(weaker Capabilities) Capabilities {
	c.KubeVersion = cmp.Or(c.KubeVersion, weaker.KubeVersion)
	if weaker.APIs != nil {
		c.APIs = append(slices.Clone(weaker.APIs), c.APIs...)
	}
	return c
}

// KubeMinor returns the minor number of a version of Kubernetes.
func KubeMinor(kubeVersion string) (int, error) {
	parsed, err := version.ParseGeneric(kubeVersion)
	if err != nil || parsed.Major() != 1 || parsed.Minor() < schema.OldestMinor {
		return 0, fmt.Errorf("%q is not a version of Kubernetes from 1.%d on, such as %s", kubeVersion, schema.OldestMinor, v1alpha1.DefaultKubeVersion)
	}
	return int(parsed.Minor()), nil
}

func checkCapabilities(spec *v1alpha1.Helm, origin definition.Origin) (problems diag.List) {
	if spec.KubeVersion != "" {
		_, err := KubeMinor(spec.KubeVersion)
		problems = settingProblems(origin.Field("kubeVersion").Position, "helm.kubeVersion", err)
	}
	for _, api := range spec.APIVersions {
		if !apiName.MatchString(api) {
			problems = append(problems, settingProblems(origin.Field("apiVersions").Position, "helm.apiVersions",
				fmt.Errorf("%q is neither GROUP/VERSION nor GROUP/VERSION/KIND", api))...)
		}
	}
	return problems
}

// addCapabilities compiles a helm field that describes the cluster for all charts.
func (c Compiler) addCapabilities(part *Part) {
	spec := c.Definition.Spec.Helm
	if spec == nil || spec.IsChart() {
		return
	}
	problems := checkCapabilities(spec, c.Definition.SpecOrigin().Field("helm"))
	if part.Problems = append(part.Problems, problems...); problems == nil {
		part.Capabilities = CapabilitiesOf(spec)
	}
}

// ChartRun says what one chart was templated for, and what it asked.
type ChartRun struct {
	v1alpha1.ChartStatus
	// TemplatedCRDs are the names of the CRDs that its templates gave.
	TemplatedCRDs []string
}
