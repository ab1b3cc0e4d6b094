// Package plan compiles what a PatchSet and its libraries ask for. All that can be checked without
// the input is checked here.
package plan

import (
	"cmp"
	"slices"

	"github.com/patchset-dev/patchset/api/v1alpha1"
	"github.com/patchset-dev/patchset/internal/engine/definition"
	"github.com/patchset-dev/patchset/internal/engine/diag"
	"github.com/patchset-dev/patchset/internal/engine/manifest"
	"github.com/patchset-dev/patchset/internal/engine/merge"
	"github.com/patchset-dev/patchset/internal/engine/namespace"
	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/podsecurity"
	"github.com/patchset-dev/patchset/internal/engine/removal"
	"github.com/patchset-dev/patchset/internal/engine/target"
	"github.com/patchset-dev/patchset/internal/engine/variables"
)

// Part is what a PatchSet, a library or a patch file brings to a render.
type Part struct {
	Inputs        []Input
	Patches       []*Patch
	Rules         []Rule
	Workloads     []Workload
	Schemas       []node.Parsed
	Images        []Image
	Mirrors       []Mirror
	AllowedImages []AllowedImage
	// RestartOnConfigChange is where that is asked for, or nil.
	RestartOnConfigChange *diag.Position
	PodSecurity           *PodSecurity
	Problems              diag.List
	// Capabilities are stated for all charts. Charts has an entry for each that was templated.
	Capabilities Capabilities
	Charts       []ChartRun
	// Definitions are the PatchSet and the libraries that the part comes from.
	Definitions []*definition.Definition
}

// Join adds a later part, which wins where the two compete.
func (p *Part) Join(later Part) {
	p.Inputs = append(p.Inputs, later.Inputs...)
	p.Patches = append(p.Patches, later.Patches...)
	p.Rules = append(p.Rules, later.Rules...)
	p.Workloads = append(p.Workloads, later.Workloads...)
	p.Schemas = append(p.Schemas, later.Schemas...)
	p.Images = append(p.Images, later.Images...)
	p.AllowedImages = append(p.AllowedImages, later.AllowedImages...)
	p.Mirrors = append(p.Mirrors, later.Mirrors...)
	p.Problems = append(p.Problems, later.Problems...)
	p.Definitions = append(p.Definitions, later.Definitions...)
	p.PodSecurity = p.PodSecurity.join(later.PodSecurity)
	p.Capabilities, p.Charts = later.Capabilities.Over(p.Capabilities), append(p.Charts, later.Charts...)
	p.RestartOnConfigChange = cmp.Or(later.RestartOnConfigChange, p.RestartOnConfigChange)
}

// Settings is what only the PatchSet itself decides.
type Settings struct {
	Namespace                   *namespace.Request
	Variables                   *Variables
	ListLoss, Validation, Notes v1alpha1.Policy
	Strict                      bool
	Removals                    removal.Guard
	HelmReleases                *HelmReleases
}

// Stated says where a setting was written.
type Stated struct {
	At diag.Position
	// InLibrary is true for one that serves many PatchSets, and so need not be used by this one.
	InLibrary bool
}

// Rule is a list rule and the objects that it holds for.
type Rule struct {
	*merge.Rule
	Target *target.Target
	Stated
}

// PodSecurity is the pod security check and the objects that it passes over.
type PodSecurity struct {
	// Policy is nil if no level is stated.
	*podsecurity.Policy
	Exclude []*target.Target
	At      diag.Position
}

// join returns the later of two checks, either of which may be nil. One without a level only adds its exclusions.
func (p *PodSecurity) join(later *PodSecurity) *PodSecurity {
	if p == nil || later == nil || p.Policy != nil && later.Policy != nil {
		return cmp.Or(later, p)
	}
	joined := *later
	if later.Policy == nil {
		joined = *p
	}
	joined.Exclude = slices.Concat(p.Exclude, later.Exclude)
	return &joined
}

// Variables is the variables and the objects that they are substituted in.
type Variables struct {
	*variables.Set
	Target *target.Target
	At     diag.Position
}

// Provider is the ConfigMap for cluster-api-operator that the result is to be packed in.
type Provider struct {
	v1alpha1.ClusterAPIProviderOutput
	MetadataFile manifest.File
	At           diag.Position
}
